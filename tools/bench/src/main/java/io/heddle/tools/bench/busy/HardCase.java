package io.heddle.tools.bench.busy;

import io.heddle.tools.cluster.Scheme;
import java.util.Locale;

/** Jobs and events that could cost a scheduler far more than a steady backlog does. */
enum HardCase {
  RULE("ms a second", WaitingCases::jobsUnderARule),
  LIKE_ASKS("ms a second", (scheme, shape, steps) -> WaitingCases.asks(scheme, shape, steps, true)),
  UNLIKE_ASKS(
      "ms a second", (scheme, shape, steps) -> WaitingCases.asks(scheme, shape, steps, false)),
  GANGS("ms a second", WaitingCases::gangs),
  LARGE_GANG("ms in all", (scheme, shape, steps) -> WaitingCases.largeJob(scheme, shape, true)),
  LARGE_JOB("ms in all", (scheme, shape, steps) -> WaitingCases.largeJob(scheme, shape, false)),
  LAZY("ms a container", EventCases::lazyPreemption),
  ACTIVITIES("ms a container", EventCases::activities),
  DRAINING("ms a container", EventCases::draining),
  JOINING("ms in all", (scheme, shape, steps) -> EventCases.joining(scheme, shape)),
  FAILOVER("ms in all", (scheme, shape, steps) -> EventCases.failover(scheme, shape));

  /** A play's CPU in the case's unit, and the most that one hold of the write lock took. */
  record Cost(double cpu, double longestHoldMillis) {}

  interface Play {
    Cost cost(Scheme scheme, Shape shape, int steps);
  }

  final String unit;

  @SuppressWarnings("ImmutableEnumChecker") // No play holds any state.
  final Play play;

  HardCase(String unit, Play play) {
    this.unit = unit;
    this.play = play;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}

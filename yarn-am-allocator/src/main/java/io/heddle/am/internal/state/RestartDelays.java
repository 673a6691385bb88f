package io.heddle.am.internal.state;

import io.heddle.am.internal.model.GroupRules;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import org.apache.hadoop.yarn.api.records.ContainerId;

/**
 * Delays the replacement of containers that keep failing.
 *
 * <p>A replacement inherits the count of failures in a row from the container that it replaces. So
 * many containers that fail once are all replaced at once, and one that always fails is not.
 */
final class RestartDelays {
  private final GroupRules rules;

  /** The replacements that are held up, each with the end of its delay. */
  private final PriorityQueue<Streak> delayed =
      new PriorityQueue<>(Comparator.comparingLong(streak -> streak.time));

  /** The failures that the next containers inherit. */
  private final Deque<Integer> due = new ArrayDeque<>();

  /** The replacements that run, each with its start. */
  private final Map<ContainerId, Streak> running = new HashMap<>();

  RestartDelays(GroupRules rules) {
    this.rules = rules;
  }

  /** Returns how many replacements are held up. */
  int delayed() {
    return delayed.size();
  }

  void onStart(ContainerId id, long now) {
    Integer failures = due.poll();
    if (failures != null) {
      running.put(id, new Streak(failures, now));
    }
  }

  /** Notes a loss that is to be replaced, and whether the container itself failed. */
  void onLoss(ContainerId id, boolean failed, long now) {
    Streak streak = running.remove(id);
    int before =
        streak == null || now - streak.time >= rules.longestRestartMillis ? 0 : streak.failures;
    if (failed && before > 0) {
      // A replacement keeps at least half of its deadline for being placed.
      long longest =
          Math.min(
              rules.longestRestartMillis,
              rules.keepTrying ? Long.MAX_VALUE : rules.deadlineMillis / 2);
      double delay = Math.scalb((double) rules.firstRestartMillis, before - 1);
      delayed.add(new Streak(before + 1, now + (long) Math.min((double) longest, delay)));
    } else if (failed || before > 0) {
      due.add(Math.max(1, before));
    }
  }

  void forget(ContainerId id) {
    running.remove(id);
  }

  /** Ends the delays that are over, and returns whether there were any. */
  boolean advance(long now) {
    int before = delayed.size();
    while (!delayed.isEmpty() && delayed.element().time <= now) {
      due.add(delayed.remove().failures);
    }
    return delayed.size() < before;
  }

  /** Notes that one container fewer is wanted. One that keeps failing is the first to go. */
  void dropOne(int stillOwed) {
    if (delayed.poll() == null && due.size() > stillOwed) {
      due.remove();
    }
  }

  /** Says why the next replacement is held up. */
  String describe(long now) {
    Streak next = delayed.element();
    return "backing off for "
        + Diagnosis.duration(Math.max(0, next.time - now))
        + " more after "
        + next.failures
        + " failures in a row";
  }

  private static final class Streak {
    final int failures;
    final long time;

    Streak(int failures, long time) {
      this.failures = failures;
      this.time = time;
    }
  }
}

package io.heddle.am.internal.state;

import io.heddle.am.internal.model.GroupRules;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.Predicate;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.jspecify.annotations.Nullable;

/**
 * Delays the replacement of containers that keep failing.
 *
 * <p>A replacement inherits the count of failures in a row from the container that it replaces. So
 * many containers that fail once are all replaced at once, and one that always fails is not.
 *
 * <p>Where containers have places of their own, such as a host each, the count stays with the
 * place.
 */
final class RestartDelays {
  /** The place of containers that can stand in for each other. */
  static final String ANYWHERE = "";

  private final GroupRules rules;

  /** The replacements that are held up, each with the end of its delay. */
  private final PriorityQueue<Streak> delayed =
      new PriorityQueue<>(Comparator.comparingLong(streak -> streak.time));

  /** How many of those each place has. */
  private final Map<String, Integer> resting = new HashMap<>();

  /** By place, the failures that the next containers inherit. */
  private final Map<String, Deque<Integer>> due = new HashMap<>();

  /** The replacements that run, each with its start. */
  private final Map<ContainerId, Streak> running = new HashMap<>();

  RestartDelays(GroupRules rules) {
    this.rules = rules;
  }

  /** Returns how many replacements are held up. */
  int delayed() {
    return delayed.size();
  }

  /** Returns whether a place of its own must not get its next container yet. */
  boolean isResting(String place) {
    return !place.equals(ANYWHERE) && resting.containsKey(place);
  }

  void onStart(ContainerId id, String place, long now) {
    Integer failures = takeDue(place);
    if (failures != null) {
      running.put(id, new Streak(place, failures, now));
    }
  }

  /** Notes a loss that is to be replaced, and whether the container itself failed. */
  void onLoss(ContainerId id, String place, boolean failed, long now) {
    int own = failuresOf(running.remove(id), now);
    // A gang that restarts together has one streak, whichever member breaks it.
    int before =
        rules.restartTogether
            ? running.values().stream()
                .mapToInt(each -> failuresOf(each, now))
                .reduce(own, Math::max)
            : own;
    if (failed && before > 0) {
      // A replacement keeps at least half of its deadline for being placed.
      long longest =
          Math.min(
              rules.longestRestartMillis,
              rules.keepTrying ? Long.MAX_VALUE : rules.deadlineMillis / 2);
      double delay = Math.scalb((double) rules.firstRestartMillis, before - 1);
      delayed.add(new Streak(place, before + 1, now + (long) Math.min((double) longest, delay)));
      resting.merge(place, 1, Integer::sum);
    } else if (failed || before > 0) {
      addDue(place, Math.max(1, before));
    }
  }

  private int failuresOf(@Nullable Streak streak, long now) {
    return streak == null || now - streak.time >= rules.longestRestartMillis ? 0 : streak.failures;
  }

  void forget(ContainerId id) {
    running.remove(id);
  }

  /** Ends the delays that are over, and returns whether there were any. */
  boolean advance(long now) {
    int before = delayed.size();
    while (!delayed.isEmpty() && delayed.element().time <= now) {
      Streak over = endDelay();
      addDue(over.place, over.failures);
    }
    return delayed.size() < before;
  }

  /** Notes that one container fewer is wanted. One that keeps failing is the first to go. */
  void dropOne(int stillOwed) {
    if (resting.containsKey(ANYWHERE) || delayed.size() > stillOwed) {
      endDelay();
    } else if (due.containsKey(ANYWHERE) && due.get(ANYWHERE).size() > stillOwed) {
      takeDue(ANYWHERE);
    }
  }

  /** Forgets the failures at places that the group no longer has. */
  void retain(Predicate<String> places) {
    delayed.removeIf(streak -> !places.test(streak.place));
    resting.keySet().removeIf(places.negate());
    due.keySet().removeIf(places.negate());
  }

  private Streak endDelay() {
    Streak first = delayed.remove();
    resting.merge(first.place, -1, Integer::sum);
    resting.remove(first.place, 0);
    return first;
  }

  private void addDue(String place, int failures) {
    due.computeIfAbsent(place, unused -> new ArrayDeque<>()).add(failures);
  }

  private @Nullable Integer takeDue(String place) {
    Deque<Integer> waiting = due.get(place);
    if (waiting != null && waiting.size() == 1) {
      due.remove(place);
    }
    return waiting == null ? null : waiting.poll();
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
    final String place;
    final int failures;
    final long time;

    Streak(String place, int failures, long time) {
      this.place = place;
      this.failures = failures;
      this.time = time;
    }
  }
}

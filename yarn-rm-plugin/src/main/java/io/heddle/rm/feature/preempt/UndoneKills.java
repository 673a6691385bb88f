package io.heddle.rm.feature.preempt;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Finds kills that go in circles. Debts between queues, users and priorities are worked out apart,
 * in each resource type, and can contradict each other. Any circle has a job that gains by kills
 * and soon loses the gain to kills, again and again, without finishing a task.
 *
 * @param <J> the caller's handle on a job
 */
final class UndoneKills<J> {
  /** For so long, nothing is killed for such a job. */
  static final long PAUSE_MILLIS = 600_000;

  /** A container that has run for so long was worth its kill. */
  private static final long YOUNG_MILLIS = 300_000;

  private static final int TIMES = 3;

  private final class Gains {
    /** The fewest containers that each loser has been left with. */
    final Map<J, Integer> leastKept = new HashMap<>();

    final long firstAt;
    long changedAt;
    long undoneAt;
    int undone;

    /** How many containers the job held before its latest gain. */
    int before;

    /** Whether the latest gain has yet to be undone. Many losses undo one gain only once. */
    boolean stands;

    Gains(long now) {
      firstAt = now;
    }
  }

  private final Map<J, Gains> byJob = new ConcurrentHashMap<>();

  /**
   * A container has been killed for a job that holds so many. A loser that keeps fewer than ever
   * has not had its room back, so that is passing down a chain, which comes to an end.
   */
  void gained(J job, int holds, J loser, int loserKeeps, long now) {
    Gains gains = byJob.computeIfAbsent(job, none -> new Gains(now));
    if (loserKeeps < gains.leastKept.getOrDefault(loser, 0)) {
      gains.undone = 0;
    }
    gains.leastKept.merge(loser, loserKeeps, Math::min);
    gains.changedAt = now;
    gains.stands = true;
    gains.before = holds;
  }

  /** The job has lost a container, and {@code keeps} so many. */
  void lost(J job, int keeps, long startedAt, long now) {
    Gains gains = byJob.get(job);
    if (gains != null
        && gains.stands
        && keeps <= gains.before
        && startedAt >= gains.firstAt
        && now - startedAt < YOUNG_MILLIS) {
      gains.stands = false;
      gains.undone++;
      gains.undoneAt = now;
      gains.changedAt = now;
    }
  }

  /** One of the job's containers has ended by itself, or has been released. Needs no lock. */
  void finishedTask(J job) {
    byJob.remove(job);
  }

  boolean isPaused(J job, long now) {
    Gains gains = byJob.get(job);
    return gains != null && gains.undone >= TIMES && now - gains.undoneAt < PAUSE_MILLIS;
  }

  /** A job is remembered beyond its pause, so that one more turn of the circle brings the next. */
  void forgetOld(long now) {
    byJob.values().removeIf(gains -> now - gains.changedAt >= 2 * PAUSE_MILLIS);
  }
}

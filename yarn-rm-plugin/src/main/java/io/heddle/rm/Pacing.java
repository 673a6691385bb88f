package io.heddle.rm;

import java.util.concurrent.atomic.AtomicBoolean;

/**
 * When a scheduling pass is worth running: after a change, at a deadline, and now and then in case
 * something changed unannounced. In between, a heartbeat does no scheduling at all. Thread-safe.
 */
final class Pacing {
  static final long SHORTEST_REST_MILLIS = 50;
  static final long LONGEST_REST_MILLIS = 1000;

  /** Passes that nothing called for take about one part in this many of the scheduler's time. */
  private static final int REST_PER_WORK = 50;

  private static final long WATCH_MILLIS = 10_000;

  private final AtomicBoolean changed = new AtomicBoolean(true);
  private volatile boolean unfinished;
  private volatile long dueAt;
  private volatile long watchedUntil = Long.MIN_VALUE;

  /** Something happened that may let a waiting ask be placed. */
  void wake() {
    changed.set(true);
  }

  /** Someone has turned to the activities API, which has only passes to report on. */
  void watch(long now) {
    watchedUntil = now + WATCH_MILLIS;
    changed.set(true);
  }

  boolean isWatched(long now) {
    return now < watchedUntil;
  }

  boolean isDue(long now) {
    return changed.get() || unfinished || now >= dueAt;
  }

  /** A pass has reached its limit with work left. */
  void cutShort() {
    unfinished = true;
  }

  /**
   * Called before a pass reads anything, so that a change during the pass is not lost.
   *
   * @return false if nothing is new, so that the pass can carry on where the last one was cut short
   */
  boolean passBegins(long now) {
    boolean afresh = changed.getAndSet(false) || !unfinished || now >= dueAt;
    unfinished = false;
    return afresh;
  }

  /**
   * Sets the time of the next pass.
   *
   * @param tookMillis how long this one took
   * @param deadline the earliest time at which a waiting ask will settle for more nodes
   */
  void passEnded(long now, long tookMillis, long deadline) {
    long rest =
        Math.max(SHORTEST_REST_MILLIS, Math.min(tookMillis * REST_PER_WORK, LONGEST_REST_MILLIS));
    dueAt = Math.min(now + rest, deadline);
  }
}

package io.heddle.rm;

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

  private volatile boolean changed = true;
  private volatile long dueAt;
  private volatile long watchedUntil = Long.MIN_VALUE;

  /** Something happened that may let a waiting ask be placed. */
  void wake() {
    changed = true;
  }

  /** Someone has turned to the activities API, which has only passes to report on. */
  void watch(long now) {
    watchedUntil = now + WATCH_MILLIS;
    changed = true;
  }

  boolean isWatched(long now) {
    return now < watchedUntil;
  }

  boolean isDue(long now) {
    return changed || now >= dueAt;
  }

  /** Called before a pass reads anything, so that a change during the pass is not lost. */
  void passBegins() {
    changed = false;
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

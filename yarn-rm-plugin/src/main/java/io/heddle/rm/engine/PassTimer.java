package io.heddle.rm.engine;

/**
 * When a pass is due although nothing has woken the loop: to carry on one that was cut short, at a
 * deadline, and now and then in case something changed unannounced. Thread-safe.
 */
final class PassTimer {
  private static final long SHORTEST_REST_MILLIS = 50;
  private static final long LONGEST_REST_MILLIS = 1000;

  /** Passes that nothing called for take about one part in this many of the scheduler's time. */
  private static final int REST_PER_WORK = 50;

  private static final long WATCH_MILLIS = 10_000;

  private static final long RECORDING_MILLIS = 200;

  private volatile long recordAt = Long.MIN_VALUE;
  private volatile boolean unfinished;
  private volatile long dueAt = Long.MIN_VALUE;
  private volatile long watchedUntil = Long.MIN_VALUE;

  /** Someone has turned to the activities API, which has only passes to report on. */
  void watch(long now) {
    watchedUntil = now + WATCH_MILLIS;
  }

  boolean isWatched(long now) {
    return now < watchedUntil;
  }

  /** Whether to look through all applications for those whose activities are asked for. */
  boolean takeRecording(long now) {
    boolean due = isWatched(now) && now >= recordAt;
    if (due) {
      recordAt = now + RECORDING_MILLIS;
    }
    return due;
  }

  boolean isDue(long now) {
    return unfinished || now >= dueAt;
  }

  /** Whether a pass that begins now only carries on where the last one was cut short. */
  boolean carriesOn(long now) {
    return unfinished && now < dueAt;
  }

  /**
   * Sets the time of the next pass.
   *
   * @param tookMillis how long this one took
   * @param deadline the earliest time at which some ask's wait ends
   * @param cutShort whether this one reached its limit with work left
   */
  void passEnded(long now, long tookMillis, long deadline, boolean cutShort) {
    long rest =
        Math.max(SHORTEST_REST_MILLIS, Math.min(tookMillis * REST_PER_WORK, LONGEST_REST_MILLIS));
    dueAt = Math.min(now + rest, deadline);
    unfinished = cutShort;
  }
}

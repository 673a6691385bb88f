package io.heddle.rm.feature.ramp;

/** How many containers one partition's heartbeats would have let stock place. */
final class Heartbeats {
  /** One heartbeat of every node. */
  double round;

  /** Those that have come. */
  double heard;

  private double due;
  private long countedAt = Long.MAX_VALUE;

  /** Counts those that were due by now, since a replay leaves out any that would change nothing. */
  void catchUp(long intervalMillis, long now) {
    due += (double) (now - Math.min(countedAt, now)) * round / (double) intervalMillis;
    countedAt = now;
  }

  /** All so far. */
  double offered() {
    return Math.max(heard, due);
  }
}

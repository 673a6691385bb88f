package io.heddle.rm.feature.lending;

import java.util.Arrays;

/** How fast a machine's use of memory keeps rising. One jump is no climb. */
final class Climb {
  /** How many samples in a row must each be higher. */
  private static final int SAMPLES = 3;

  /** A level that has stood for so long has ended the climb. */
  private static final long STANDING_MILLIS = 5000;

  private final long[] rises = new long[SAMPLES];
  private int next;
  private long usedMb;
  private long changedAt;

  /** While victims leave, the machine may be {@code relieved} by more than the others grow. */
  void observe(long latestMb, boolean relieved, long now) {
    if (usedMb == 0 || now - changedAt > STANDING_MILLIS) {
      Arrays.fill(rises, 0);
    } else if (latestMb != usedMb && !(relieved && latestMb - usedMb < mbPerSample())) {
      rises[next] = latestMb - usedMb;
      next = (next + 1) % SAMPLES;
    }
    if (latestMb != usedMb) {
      usedMb = latestMb;
      changedAt = now;
    }
  }

  /** The least of the latest rises; never negative. */
  long mbPerSample() {
    long least = Long.MAX_VALUE;
    for (long rise : rises) {
      least = Math.min(least, rise);
    }
    return Math.max(0, least);
  }
}

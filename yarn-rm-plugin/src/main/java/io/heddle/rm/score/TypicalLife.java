package io.heddle.rm.score;

import org.apache.hadoop.classification.InterfaceAudience;

/**
 * How long containers of one kind live: the geometric mean of those that have ended, which a few
 * very long ones do not sway. It starts from zero, and follows the last thousand or so.
 * Thread-safe.
 */
@InterfaceAudience.Private
public final class TypicalLife {
  private static final int REMEMBERED = 1000;
  private static final double MILLIS_PER_SECOND = 1000;

  private int count = 1;
  private double meanOfLogs;
  private volatile long millis;

  public synchronized void add(long livedMillis) {
    count = Math.min(count + 1, REMEMBERED);
    meanOfLogs += (Math.log1p(Math.max(0, livedMillis) / MILLIS_PER_SECOND) - meanOfLogs) / count;
    millis = Math.round(Math.expm1(meanOfLogs) * MILLIS_PER_SECOND);
  }

  public long millis() {
    return millis;
  }
}

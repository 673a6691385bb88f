package io.heddle.rm.feature.ramp;

/**
 * How far one queue or user may have grown beyond its guarantee. Amounts are shares of a partition.
 *
 * <p>The level rises while its owner waits at it, and sinks at the same rate while its owner uses
 * less. So a container that ends is replaced at once, and idleness earns nothing.
 */
final class Ramp {
  private static final long SHORTEST_WAIT_MILLIS = 100;
  private static final long LONGEST_WAIT_MILLIS = 1000;

  /** Whoever has not asked for this long has stopped waiting. */
  private static final long FORGOTTEN_MILLIS = 5000;

  /** Hadoop keeps guarantees as floats. */
  private static final double ROUNDING = 1e-6;

  private double level = Double.NaN;
  private long askedAt;
  private boolean waiting;

  /**
   * When the owner may have another container; {@code now} if at once.
   *
   * @param rampMillis the time to grow by a whole partition
   */
  long readyAt(double used, double guarantee, long rampMillis, long now) {
    long elapsed = now - askedAt;
    double change = (double) elapsed / rampMillis;
    if (Double.isNaN(level)) {
      level = used;
    } else if (elapsed > FORGOTTEN_MILLIS) {
      level = Math.max(used, level - change);
    } else {
      level = waiting ? level + change : Math.max(Math.min(level, used), level - change);
    }
    level = Math.max(level, guarantee);
    askedAt = now;
    waiting = used >= level - ROUNDING;
    long wait = (long) Math.ceil((used - level) * rampMillis);
    return waiting
        ? now + Math.max(SHORTEST_WAIT_MILLIS, Math.min(wait, LONGEST_WAIT_MILLIS))
        : now;
  }

  /** Another ramp holds the owner back, so this one must not sink meanwhile. */
  void waitsElsewhere() {
    waiting = true;
  }

  /** Whether the owner was lately made to wait, and has not shrunk since. */
  boolean holdsBack(double used, long now) {
    return waiting && now - askedAt <= FORGOTTEN_MILLIS && used >= level - ROUNDING;
  }
}

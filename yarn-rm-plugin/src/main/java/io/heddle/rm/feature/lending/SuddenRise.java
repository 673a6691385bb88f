package io.heddle.rm.feature.lending;

/**
 * The memory that a machine must keep free if its NodeManager does not guard it. Every container
 * may climb to its full size within 10 s. The ResourceManager sees that at the next sample, and its
 * victims live for about one more: 6 s in all, and so 60% of the climb.
 */
final class SuddenRise {
  private static final long CLIMB_MILLIS = 10_000;
  private static final double UNSEEN_SHARE = 0.6;

  // The least share of their size that containers have used, in two spans of a climb's length.
  private double lowest = 1;
  private double lowestBefore = 1;
  private long spanEnds = Long.MIN_VALUE;

  /** How far containers can rise before any is gone, from this use and with no climb under way. */
  static double fromRestMb(double allocatedMb, double usedMb) {
    return UNSEEN_SHARE * Math.max(0, allocatedMb - usedMb);
  }

  void observe(double usedShare, long now) {
    if (now >= spanEnds) {
      lowestBefore = lowest;
      lowest = 1;
      spanEnds = now + CLIMB_MILLIS;
    }
    lowest = Math.min(lowest, usedShare);
  }

  /** The same now, when a climb may have begun at their lowest recent use. */
  double aheadMb(double allocatedMb, double usedMb) {
    double fromLowest = fromRestMb(allocatedMb, Math.min(lowest, lowestBefore) * allocatedMb);
    return Math.min(fromLowest, Math.max(0, allocatedMb - usedMb));
  }
}

package io.heddle.rm.feature.ramp;

/**
 * How many containers an application, a queue or a partition may hold. That is what stock would
 * have given it by now, which is never more than one round of heartbeats ahead of what it holds, so
 * idleness earns nothing. Or else it is what it has lately held, so a container that ends is
 * replaced at once.
 */
final class Allowance {
  private double level = Double.POSITIVE_INFINITY;
  private double peak;
  private double offered;

  /**
   * Whether one more container is within it.
   *
   * @param offeredNow how many containers all heartbeats so far would have let stock place
   * @param round how many one heartbeat of every node does
   */
  boolean allowsMore(int held, double offeredNow, double round) {
    return Math.max(levelAt(held, offeredNow, round), peakAt(held, offeredNow, round)) >= held + 1;
  }

  /** Takes in the heartbeats since the last call. To be called before each grant. */
  void advance(int held, double offeredNow, double round) {
    level = levelAt(held, offeredNow, round);
    peak = peakAt(held, offeredNow, round);
    offered = offeredNow;
  }

  /** After a grant, of which stock would not have counted the share that is {@code free}. */
  void granted(int held, double free) {
    level += free;
    peak = Math.max(peak, held);
  }

  /** Forgets that so many containers came sooner than under stock. */
  void cover(int held) {
    level = Math.max(level, held);
  }

  private double levelAt(int held, double offeredNow, double round) {
    return Math.min(level + offeredNow - offered, held + round);
  }

  private double peakAt(int held, double offeredNow, double round) {
    return Math.max(peak - (offeredNow - offered), Math.min(peak, held + round));
  }
}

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
  private double heard;

  /**
   * Whether one more container is within it.
   *
   * @param offeredNow how many containers all heartbeats so far would have let stock place
   * @param heardNow the same for those that really came, which alone wear down what it has held
   * @param round how many one heartbeat of every node does
   */
  boolean allowsMore(int held, double offeredNow, double heardNow, double round) {
    return Math.max(levelAt(held, offeredNow, round), peakAt(held, heardNow, round)) >= held + 1;
  }

  /** Takes in the heartbeats since the last call. To be called before each grant. */
  void advance(int held, double offeredNow, double heardNow, double round) {
    level = levelAt(held, offeredNow, round);
    peak = peakAt(held, heardNow, round);
    offered = offeredNow;
    heard = heardNow;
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

  private double peakAt(int held, double heardNow, double round) {
    return Math.max(peak - (heardNow - heard), Math.min(peak, held + round));
  }
}

package io.heddle.rm.feature.ramp;

/**
 * How many containers an application, a queue or a partition may hold. That is what stock would
 * have given it by now, which is never more than one round of heartbeats ahead of what it holds, so
 * idleness earns nothing. Or else it is what it has lately held, so a container that ends is
 * replaced at once.
 */
final class Allowance {
  private final Heartbeats heartbeats;
  private double level = Double.POSITIVE_INFINITY;
  private double peak;

  // The heartbeats that have been taken in.
  private double offered;
  private double heard;

  Allowance(Heartbeats heartbeats) {
    this.heartbeats = heartbeats;
  }

  /** Whether one more container is within it. */
  boolean allowsMore(int held) {
    return Math.max(levelAt(held), peakAt(held)) >= held + 1;
  }

  /** Takes in the heartbeats since the last call. To be called before each grant. */
  void advance(int held) {
    level = levelAt(held);
    peak = peakAt(held);
    offered = heartbeats.offered();
    heard = heartbeats.heard;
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

  private double levelAt(int held) {
    return Math.min(level + heartbeats.offered() - offered, held + heartbeats.round);
  }

  /** Only heartbeats that really came wear down what it has held. */
  private double peakAt(int held) {
    return Math.max(peak - (heartbeats.heard - heard), Math.min(peak, held + heartbeats.round));
  }
}

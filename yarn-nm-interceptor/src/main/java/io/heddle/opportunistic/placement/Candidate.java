package io.heddle.opportunistic.placement;

import io.heddle.opportunistic.model.NodeLoad;

/** A node during one round of placement. */
final class Candidate {
  final long ageMillis;

  /** The reported load plus what has been placed since. */
  NodeLoad load;

  Candidate(NodeLoad load, long ageMillis) {
    this.load = load;
    this.ageMillis = ageMillis;
  }
}

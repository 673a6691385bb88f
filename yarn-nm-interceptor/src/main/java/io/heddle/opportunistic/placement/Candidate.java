package io.heddle.opportunistic.placement;

import io.heddle.opportunistic.model.NodeLoad;

/** A node during one round of placement. */
final class Candidate {
  final long ageMillis;

  /** Breaks ties by chance, so that NodeManagers with the same sample choose differently. */
  final int lot;

  /** The reported load plus what has been placed since. */
  NodeLoad load;

  Candidate(NodeLoad load, long ageMillis, int lot) {
    this.load = load;
    this.ageMillis = ageMillis;
    this.lot = lot;
  }
}

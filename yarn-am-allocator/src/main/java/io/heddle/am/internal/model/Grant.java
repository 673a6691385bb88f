package io.heddle.am.internal.model;

import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;

/** A container, with what its token says about how long it can be launched. */
@InterfaceAudience.Private
public final class Grant {
  public final Container container;
  public final ContainerId id;
  public final String host;

  /** The id of the round that asked for it. */
  public final long round;

  public final int rank;

  /** After this time on the allocator's clock, too little of the token's life is left. */
  public final long usableUntil;

  /** Identifies the run of the RM that made the grant. NodeManagers refuse an earlier run's. */
  public final long issuer;

  public Grant(Container container, long usableUntil, long issuer) {
    this.container = container;
    this.id = container.getId();
    this.host = Host.keyOf(container.getNodeId().getHost());
    this.round = RequestIds.roundIn(container.getAllocationRequestId());
    this.rank = RequestIds.rankIn(container.getAllocationRequestId());
    this.usableUntil = usableUntil;
    this.issuer = issuer;
  }
}

package io.heddle.am;

import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;

/** A container, with what its token says about how long it can be launched. */
final class Grant {
  final Container container;
  final ContainerId id;
  final String host;

  /** After this time on the allocator's clock, too little of the token's life is left. */
  final long usableUntil;

  /** Identifies the run of the RM that made the grant. NodeManagers refuse an earlier run's. */
  final long issuer;

  Grant(Container container, long usableUntil, long issuer) {
    this.container = container;
    this.id = container.getId();
    this.host = Host.keyOf(container.getNodeId().getHost());
    this.usableUntil = usableUntil;
    this.issuer = issuer;
  }
}

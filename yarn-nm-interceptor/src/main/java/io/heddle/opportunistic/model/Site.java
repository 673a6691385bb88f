package io.heddle.opportunistic.model;

import org.apache.hadoop.classification.InterfaceAudience;

/** Which NodeManager a node is, and the names by which asks and blacklists reach it. */
@InterfaceAudience.Private
public final class Site {
  /** {@code host:port}; unique even where a host has several NodeManagers. */
  public final String id;

  /** The scheduler's name for the node: the host, or the id if ports are part of node names. */
  public final String name;

  public final String rack;

  /** The node's label; empty for the default partition. */
  public final String partition;

  /** Whether the partition is a non-exclusive one, which lends idle room to unlabelled asks. */
  public final boolean lends;

  public Site(String id, String name, String rack, String partition, boolean lends) {
    this.id = id;
    this.name = name;
    this.rack = rack;
    this.partition = partition;
    this.lends = lends;
  }
}

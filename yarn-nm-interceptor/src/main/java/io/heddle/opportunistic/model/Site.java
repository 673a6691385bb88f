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

  /** Whether the partition lets unlabelled asks use its idle room. */
  public final boolean nonExclusive;

  public Site(String id, String name, String rack, String partition, boolean nonExclusive) {
    this.id = id;
    this.name = name;
    this.rack = rack;
    this.partition = partition;
    this.nonExclusive = nonExclusive;
  }
}

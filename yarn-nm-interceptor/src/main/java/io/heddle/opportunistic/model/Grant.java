package io.heddle.opportunistic.model;

import org.apache.hadoop.classification.InterfaceAudience;

/** A container that the ResourceManager has recorded, in the terms of the asks that it answers. */
@InterfaceAudience.Private
public final class Grant {
  public final AskKey key;
  public final String nodeId;
  public final String nodeName;
  public final String rack;

  public Grant(AskKey key, String nodeId, String nodeName, String rack) {
    this.key = key;
    this.nodeId = nodeId;
    this.nodeName = nodeName;
    this.rack = rack;
  }
}

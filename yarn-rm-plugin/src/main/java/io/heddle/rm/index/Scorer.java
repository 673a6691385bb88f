package io.heddle.rm.index;

import org.apache.hadoop.classification.InterfaceAudience;

/**
 * A policy's arithmetic: pure functions of a node's captured state. Lower is better throughout, and
 * no result may be NaN.
 */
@InterfaceAudience.Private
public interface Scorer {
  /** The coarse part of the node's place in the order: no score outweighs it. */
  default double group(NodeState node) {
    return 0;
  }

  /** Divides a group further, and likewise outweighs any score. */
  default double subgroup(NodeState node) {
    return 0;
  }

  /** Where the node stands within its subgroup, whatever the request. */
  double score(NodeState node);

  /** Orders nodes that are equal in score and in their opportunistic containers. */
  double tieBreak(NodeState node);

  /**
   * How much of a type the policy likes to give out on this node. Nodes where a request stays
   * within this amount come before those where it merely fits.
   */
  default long preferredRoom(NodeState node, int type) {
    return node.room(type);
  }

  /**
   * The harm, 0 or more, of placing this request here. The least harmful of the first few nodes in
   * the order is offered first, and the search stops at the first harmless one.
   */
  default double harm(NodeState node, long[] request) {
    return 0;
  }
}

package io.heddle.rm.placement;

import io.heddle.rm.api.NodeView;
import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/** A node as placement sees it. */
@InterfaceAudience.Private
public interface Candidate extends NodeView {
  /** What asks and blacklists call the node: its host, with the port if the cluster says so. */
  String name();

  @Nullable NodeHold hold();

  /** The filter that a feature has put on this node alone, if any. */
  @Nullable Filter filter();

  boolean hasFree(long[] size);

  /** Whether the node has this much free or killable. */
  boolean hasRoom(long[] size);

  boolean isLargeEnough(long[] size);

  /** Whether lazy preemption has marked some container here. */
  boolean hasKillable();

  /** Whether the partition is non-exclusive, so that asks for no label may use the node. */
  boolean isNonExclusive();

  /** Whether the node is running, is not marked for draining, and has reported lately. */
  boolean isLive(long now);

  /**
   * Takes a node that is not live out of the searches until its next heartbeat. No event tells the
   * scheduler that a node fell silent or began to decommission, so the first search to meet it
   * does.
   */
  void close();

  /** Whether the node has not been live for so long that it is no longer worth waiting for. */
  boolean isGone(long now);

  /** When a container last finished here. */
  long releasedAt();
}

package io.heddle.rm.select;

import io.heddle.rm.filter.Node;
import org.apache.hadoop.classification.InterfaceAudience;

/** A node as the selection sees it. */
@InterfaceAudience.Private
public interface Candidate extends Node {
  boolean hasFree(long[] size);

  /** Whether the node has this much free or killable. */
  boolean hasRoom(long[] size);

  boolean isLargeEnough(long[] size);

  /** Whether lazy preemption has marked some container here. */
  boolean hasKillable();

  /** Whether the partition is non-exclusive, so that asks for no label may borrow the node. */
  boolean isNonExclusive();

  /** Whether the node is running and has reported lately. */
  boolean isLive(long now);

  /**
   * Like {@link #isLive}, but also closes a node that is not. No event tells the scheduler that a
   * node fell silent or began to decommission, so the first lookup to meet it does.
   */
  boolean confirmLive(long now);

  /** Whether the node has not been live for so long that it is no longer worth waiting for. */
  boolean isGone(long now);

  /** When a container last finished here. */
  long releasedAt();
}

package io.heddle.rm.queues;

import io.heddle.rm.placement.WakeCondition;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.util.resource.Resources;

/** One application's turn: what its asks are held against, and what they come to wait for. */
@InterfaceAudience.Private
public final class Turn {
  final WakeCondition wake;

  /** With less headroom than this, one of the asks would have the queue save up for it. */
  Resource largest = Resources.none();

  /** Whether more headroom, or less use by the user, might have led to a container. */
  boolean limited;

  private final Limits limits;
  private final Resource headroom;

  Turn(WakeCondition wake, Limits limits, Resource headroom) {
    this.wake = wake;
    this.limits = limits;
    this.headroom = headroom;
  }

  /** Whether Hadoop would refuse an ask on any node, so that a search would be in vain. */
  public boolean lacksHeadroom(Resource size) {
    boolean lacks = limits.exceeds(size, headroom);
    limited |= lacks;
    return lacks;
  }

  /** An ask has come up that Hadoop holds against the headroom. */
  public void reached(Resource size) {
    if (!limits.fits(size, largest)) {
      largest = Resources.componentwiseMax(largest, size);
    }
  }

  /** An ask sleeps. */
  public void waits(WakeCondition until) {
    wake.include(until);
  }

  /** Hadoop is shown a node. If nothing comes of that, the ask is tried again by {@code retry}. */
  public void shown(long[] size, long retry) {
    limited = true;
    wake.untilRoom(size).endBy(retry);
  }
}

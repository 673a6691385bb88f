package io.heddle.rm.walk;

import io.heddle.rm.seam.QueueLimits;
import io.heddle.rm.sleep.Sleep;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.util.resource.Resources;

/** One application's turn: what its asks are held against, and what they come to wait for. */
@InterfaceAudience.Private
public final class Turn {
  final Sleep sleep;

  /** With less headroom than this, one of the asks would have the queue save up for it. */
  Resource largest = Resources.none();

  /** Whether more headroom, or less use by the user, might have led to a container. */
  boolean limited;

  private final QueueLimits limits;
  private final Resource headroom;

  Turn(Sleep sleep, QueueLimits limits, Resource headroom) {
    this.sleep = sleep;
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
  public void waits(Sleep until) {
    sleep.include(until);
  }

  /** Hadoop is shown a node. If nothing comes of that, the ask is tried again by {@code retry}. */
  public void shown(long[] size, long retry) {
    limited = true;
    sleep.untilRoom(size).endBy(retry);
  }
}

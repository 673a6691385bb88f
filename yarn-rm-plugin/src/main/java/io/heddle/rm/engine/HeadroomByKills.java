package io.heddle.rm.engine;

import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.queues.Limits;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * One search for an ask that lacks headroom under lazy preemption. Hadoop kills a node's marked
 * containers only until the ask fits there, and its commit wants headroom for all the rest.
 */
final class HeadroomByKills {
  private final Ask ask;
  private final Limits limits;
  private final SchedulingMode mode;
  private Resource leastNeeded;

  HeadroomByKills(Ask ask, Limits limits, SchedulingMode mode) {
    this.ask = ask;
    this.limits = limits;
    this.mode = mode;
    this.leastNeeded = ask.resource;
  }

  boolean sufficesOn(TrackedNode node) {
    Resource rest = Resources.clone(ask.resource);
    for (RMContainer victim : node.node.getKillableContainers().values()) {
      Resources.subtractFrom(rest, victim.getAllocatedResource());
      if (limits.fits(rest, node.node.getUnallocatedResource())) {
        break;
      }
    }
    leastNeeded = Resources.componentwiseMin(leastNeeded, rest);
    return !limits.lacksHeadroom(ask.app, rest, ask.reservations() > 0, mode);
  }

  /** With less headroom, none of the nodes that were tried will do. */
  Resource leastNeeded() {
    return leastNeeded;
  }
}

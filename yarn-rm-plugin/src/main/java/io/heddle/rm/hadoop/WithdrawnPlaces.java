package io.heddle.rm.hadoop;

import java.util.Collection;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.NodeType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.AppPlacementAllocator;

/**
 * Takes the hosts and racks that an AM no longer wants out of its ask. Hadoop keeps each with a
 * count of 0, so a long job's ask comes to name the whole cluster, and every search reads it all.
 */
final class WithdrawnPlaces {
  private WithdrawnPlaces() {}

  /** Follows an update. A strict line stays, since it closes its rack whatever its count. */
  static void forget(Collection<ResourceRequest> update, AppPlacementAllocator<?> books) {
    for (ResourceRequest line : update) {
      if (line.getNumContainers() == 0
          && line.getRelaxLocality()
          && !ResourceRequest.ANY.equals(line.getResourceName())) {
        books.getResourceRequests().remove(line.getResourceName());
      }
    }
  }

  /**
   * The locality under which a container can still be counted. An AM may withdraw its host or rack
   * between the two halves of a commit, and Hadoop would fail on the missing line.
   */
  static NodeType stillWanted(NodeType type, SchedulerNode node, AppPlacementAllocator<?> books) {
    if (type == NodeType.OFF_SWITCH || books.canAllocate(type, node)) {
      return type;
    }
    return books.canAllocate(NodeType.RACK_LOCAL, node) ? NodeType.RACK_LOCAL : NodeType.OFF_SWITCH;
  }
}

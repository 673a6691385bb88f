package io.heddle.rm;

import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.PendingAsk;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.AppPlacementAllocator;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.jspecify.annotations.Nullable;

/** One ask as it stands now, and the nodes that Hadoop's rules let it have. */
final class Ask {
  final FiCaSchedulerApp app;
  final SchedulerRequestKey key;
  final Resource size;
  final int wanted;

  /** By host, rack or {@code *}. Live: the AM may change it at any time. */
  final Map<String, ResourceRequest> requests;

  final HeddleAllocator allocator;

  Ask(FiCaSchedulerApp app, SchedulerRequestKey key, HeddleAllocator allocator) {
    this.app = app;
    this.key = key;
    this.allocator = allocator;
    PendingAsk pending = allocator.getPendingAsk(ResourceRequest.ANY);
    size = pending.getPerAllocationResource();
    wanted = pending.getCount();
    requests = allocator.getResourceRequests();
  }

  /** The ask that a container was made for, unless it is gone. */
  static @Nullable Ask of(FiCaSchedulerApp app, SchedulerRequestKey key) {
    AppPlacementAllocator<SchedulerNode> allocator =
        app.getAppSchedulingInfo().getAppPlacementAllocator(key);
    return allocator instanceof HeddleAllocator
        ? new Ask(app, key, (HeddleAllocator) allocator)
        : null;
  }

  AskHistory history() {
    return allocator.history;
  }

  String partition() {
    return allocator.getPrimaryRequestedNodePartition();
  }

  boolean namesPlaces() {
    return requests.size() > 1;
  }

  /** Hadoop counts a host only together with its rack. */
  boolean wantsHost(SchedulerNode node) {
    return wants(node.getNodeName()) && wants(node.getRackName());
  }

  boolean wantsRack(SchedulerNode node) {
    return wants(node.getRackName());
  }

  /** Whether the ask may take any node in this rack, or anywhere for {@code *}. */
  boolean relaxesTo(String place) {
    ResourceRequest request = requests.get(place);
    return request == null || request.getRelaxLocality();
  }

  /** Whether the ask may ever have this node of the partition that it asks for or borrows. */
  boolean allows(SchedulerNode node) {
    return localityAllows(node) && !hasBlacklisted(node) && constraintsAllow(node);
  }

  boolean localityAllows(SchedulerNode node) {
    if (key.getContainerToUpdate() != null) {
      // An increase names its container's host, where other NodeManagers may run too.
      RMContainer container = app.getRMContainer(key.getContainerToUpdate());
      if (container != null && !container.getNodeId().equals(node.getNodeID())) {
        return false;
      }
    }
    if (namesPlaces() && wantsRack(node)) {
      return wants(node.getNodeName()) || relaxesTo(node.getRackName());
    }
    return relaxesTo(ResourceRequest.ANY);
  }

  boolean hasBlacklisted(SchedulerNode node) {
    return app.isPlaceBlacklisted(node.getNodeName()) || app.isPlaceBlacklisted(node.getRackName());
  }

  boolean constraintsAllow(SchedulerNode node) {
    if (allocator.isUnconstrained()) {
      return true;
    }
    SchedulingMode mode =
        partition().equals(node.getPartition())
            ? SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY
            : SchedulingMode.IGNORE_PARTITION_EXCLUSIVITY;
    return app.getAppSchedulingInfo().precheckNode(key, node, mode, Optional.empty());
  }

  /** Whether one more reservation would leave the ask and its application within their limits. */
  boolean mayReserve(int applicationLimit) {
    return app.getNumReservedContainers(key) < wanted
        && app.getReservedContainers().size() < applicationLimit;
  }

  private boolean wants(String place) {
    ResourceRequest request = requests.get(place);
    return request != null && request.getNumContainers() > 0;
  }

  @Override
  public String toString() {
    return app.getApplicationAttemptId() + " at priority " + key.getPriority();
  }
}

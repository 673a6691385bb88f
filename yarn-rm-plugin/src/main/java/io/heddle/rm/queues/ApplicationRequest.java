package io.heddle.rm.queues;

import io.heddle.rm.api.NodeView;
import io.heddle.rm.api.RequestView;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.TrackedNode;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.jspecify.annotations.Nullable;

/** A container that an application wants, as a plugin sees it. */
class ApplicationRequest implements RequestView {
  /** About as many as a node runs. */
  private static final int CONTAINERS_PER_NODE = 8;

  public final FiCaSchedulerApp app;
  public final Resource resource;

  final NodeTable nodes;
  private final @Nullable RMContainer reservation;
  private @Nullable Map<String, Integer> inRacks;

  /** {@code reservation} is the one made for this very container, if any. */
  ApplicationRequest(
      FiCaSchedulerApp app, Resource resource, NodeTable nodes, @Nullable RMContainer reservation) {
    this.app = app;
    this.resource = resource;
    this.nodes = nodes;
    this.reservation = reservation;
  }

  @Override
  public String application() {
    return app.getApplicationId().toString();
  }

  @Override
  public String user() {
    return app.getUser();
  }

  @Override
  public String queue() {
    return ((CSQueue) app.getQueue()).getQueuePath();
  }

  @Override
  public boolean isMaster() {
    RMContainer updated = updated();
    return updated == null ? app.isWaitingForAMContainer() : updated.isAMContainer();
  }

  @Override
  public long amount(String type) {
    return Amounts.of(resource, type);
  }

  /** Counted afresh, so that it is right after any recovery, move or new attempt. */
  @Override
  public int containersOnHost(NodeView view) {
    return isGrowth() ? 0 : countOn(nodes.onHost(view.host()));
  }

  /** Counted once for each search, from the rack's containers or the application's, if fewer. */
  @Override
  public int containersInRack(NodeView view) {
    if (isGrowth()) {
      return 0;
    } else if (inRacks == null) {
      inRacks = new HashMap<>(4);
    }
    return inRacks.computeIfAbsent(view.rack(), this::countIn);
  }

  /** The container that this request would grow or promote, if any. */
  @Nullable RMContainer updated() {
    return null;
  }

  /** Growth adds no container. */
  private boolean isGrowth() {
    RMContainer updated = updated();
    return updated != null && updated.getExecutionType() == ExecutionType.GUARANTEED;
  }

  private int countIn(String rack) {
    List<TrackedNode> members = nodes.inRack(rack);
    Collection<RMContainer> live = app.getLiveContainersMap().values();
    if (live.size() > members.size() * CONTAINERS_PER_NODE) {
      return countOn(members);
    }
    return countIn(rack, live) + countIn(rack, app.getReservedContainers());
  }

  private int countIn(String rack, Collection<RMContainer> containers) {
    int count = 0;
    for (RMContainer container : containers) {
      TrackedNode node = nodes.get(container.getAllocatedNode());
      count += node != null && node.rack().equals(rack) && counts(container) ? 1 : 0;
    }
    return count;
  }

  private int countOn(List<TrackedNode> members) {
    int count = 0;
    for (TrackedNode tracked : members) {
      for (RMContainer container : tracked.node.getCopiedListOfRunningContainers()) {
        count += counts(container) ? 1 : 0;
      }
      RMContainer reserved = tracked.node.getReservedContainer();
      count += reserved != null && counts(reserved) ? 1 : 0;
    }
    return count;
  }

  private boolean counts(RMContainer container) {
    if (!container.getApplicationAttemptId().getApplicationId().equals(app.getApplicationId())
        || container.getExecutionType() != ExecutionType.GUARANTEED
        || container.isAMContainer()
        // A container that was given back stays on its node until the NodeManager has stopped it.
        || container.completed()
        || (reservation != null
            && container.getContainerId().equals(reservation.getContainerId()))) {
      return false;
    }
    // Hadoop holds the room for an update in a container of its own. Only a promotion's adds one.
    ContainerId target = container.getAllocatedSchedulerKey().getContainerToUpdate();
    RMContainer updated = target == null ? null : app.getRMContainer(target);
    return target == null
        || (updated != null && updated.getExecutionType() != ExecutionType.GUARANTEED);
  }
}

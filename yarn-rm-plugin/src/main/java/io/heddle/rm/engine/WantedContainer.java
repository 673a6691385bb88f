package io.heddle.rm.engine;

import io.heddle.rm.api.NodeView;
import io.heddle.rm.api.RequestView;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.ApplicationRules;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.Fit;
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
class WantedContainer implements RequestView {
  public final FiCaSchedulerApp app;
  public final Resource resource;

  final Asks asks;
  private final NodeTable nodes;
  private final @Nullable RMContainer reservation;
  private @Nullable ApplicationRules rules;

  /** The counts of the racks that have been asked about. */
  private @Nullable Map<String, Integer> inRacks;

  /** {@code reservation} is the one made for this very container, if any. */
  WantedContainer(
      FiCaSchedulerApp app, Resource resource, Asks asks, @Nullable RMContainer reservation) {
    this.app = app;
    this.resource = resource;
    this.asks = asks;
    this.nodes = asks.nodes;
    this.reservation = reservation;
  }

  /** Whether the container may use a node, room apart. */
  public Fit fit(TrackedNode node, long now) {
    return rules().check.fit(this, node, now);
  }

  /** Likewise, as if the node were live, not marked, and held for no one. */
  public Fit fitInService(TrackedNode node) {
    return rules().check.fitInService(this, node);
  }

  public ApplicationRules rules() {
    if (rules == null) {
      rules = asks.rulesOf(app);
    }
    return rules;
  }

  @Override
  public String application() {
    return app.getApplicationId().toString();
  }

  @Override
  public String user() {
    return app.getUser();
  }

  /** Whether its queue serves the least work left first. */
  public boolean isOrderedByWork() {
    return asks.order.goesByWork((CSQueue) app.getQueue());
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

  @Override
  public int containersOnHost(NodeView view) {
    if (isGrowth()) {
      return 0;
    }
    int count = count(asks.byPlace.onHost(app, view.host()));
    for (TrackedNode tracked : nodes.onHost(view.host())) {
      RMContainer reserved = tracked.node.getReservedContainer();
      count += reserved != null && counts(reserved) ? 1 : 0;
    }
    return count;
  }

  @Override
  public int containersInRack(NodeView view) {
    if (isGrowth()) {
      return 0;
    } else if (inRacks == null) {
      inRacks = new HashMap<>();
    }
    return inRacks.computeIfAbsent(view.rack(), this::countIn);
  }

  /** The container that this ask would grow or promote, if any. */
  @Nullable RMContainer updated() {
    return null;
  }

  /** Growth adds no container. */
  private boolean isGrowth() {
    RMContainer updated = updated();
    return updated != null && updated.getExecutionType() == ExecutionType.GUARANTEED;
  }

  private int countIn(String rack) {
    int count = count(asks.byPlace.inRack(app, rack));
    for (RMContainer reserved : app.getReservedContainers()) {
      TrackedNode node = nodes.get(reserved.getAllocatedNode());
      count += node != null && node.rack().equals(rack) && counts(reserved) ? 1 : 0;
    }
    return count;
  }

  private int count(List<RMContainer> containers) {
    int count = 0;
    for (RMContainer container : containers) {
      count += counts(container) ? 1 : 0;
    }
    return count;
  }

  /** Whether caps count one of the application's containers or reservations. */
  boolean counts(RMContainer container) {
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

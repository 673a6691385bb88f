package io.heddle.rm.queues;

import io.heddle.rm.api.NodeView;
import io.heddle.rm.api.RequestView;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.TrackedNode;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.jspecify.annotations.Nullable;

/** A container that an application wants, as a plugin sees it. */
class ApplicationRequest implements RequestView {
  public final FiCaSchedulerApp app;
  public final Resource resource;

  private final NodeTable nodes;
  private final @Nullable RMContainer reservation;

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
    return app.isWaitingForAMContainer();
  }

  @Override
  public long amount(String type) {
    return Amounts.of(resource, type);
  }

  /** Counted afresh, so that it is right after any recovery, move or new attempt. */
  @Override
  public int containersOnHost(NodeView view) {
    int count = 0;
    for (TrackedNode tracked : nodes.onHost(view.host())) {
      for (RMContainer container : tracked.node.getCopiedListOfRunningContainers()) {
        count += counts(container) ? 1 : 0;
      }
      RMContainer reserved = tracked.node.getReservedContainer();
      if (reserved != null
          && (reservation == null
              || !reserved.getContainerId().equals(reservation.getContainerId()))
          && reserved.getReservedSchedulerKey().getContainerToUpdate() == null
          && counts(reserved)) {
        count++;
      }
    }
    return count;
  }

  private boolean counts(RMContainer container) {
    return container.getApplicationAttemptId().getApplicationId().equals(app.getApplicationId())
        && container.getExecutionType() == ExecutionType.GUARANTEED
        && !container.isAMContainer()
        // A container that was given back stays on its node until the NodeManager has stopped it.
        && !container.completed();
  }
}

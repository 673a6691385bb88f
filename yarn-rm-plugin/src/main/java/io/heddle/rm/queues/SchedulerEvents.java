package io.heddle.rm.queues;

import io.heddle.rm.nodes.ChangeTracker;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.seam.QueueBooks;
import java.util.Collection;
import java.util.Collections;
import java.util.stream.Collectors;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ClusterNodeTracker;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAttemptRemovedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerPreemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeAttributesUpdateSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeLabelsUpdateSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeRemovedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;

/** Tells the node table and the {@link ChangeTracker} what Hadoop's events and calls change. */
@InterfaceAudience.Private
public final class SchedulerEvents {
  private final SchedulerParts parts;
  private final ChangeTracker changes;

  /**
   * Most clusters never see a request to grow or promote a container, and need not look for any.
   */
  private volatile boolean anyUpdates;

  public SchedulerEvents(SchedulerParts parts) {
    this.parts = parts;
    this.changes = parts.changes;
  }

  /** Has Hadoop {@code handle} any event but a heartbeat. Needs the lock. */
  public void track(SchedulerEvent event, Runnable handle) {
    if (event instanceof AppAttemptRemovedSchedulerEvent) {
      ApplicationAttemptId id = ((AppAttemptRemovedSchedulerEvent) event).getApplicationAttemptID();
      changes.applicationChanged(parts.scheduler.getApplicationAttempt(id), true);
    }
    handle.run();
    switch (event.getType()) {
      case RELEASE_CONTAINER:
      case CONTAINER_EXPIRED:
      case KILL_RESERVED_CONTAINER:
      case MARK_CONTAINER_FOR_PREEMPTION:
        break;
      case APP_ADDED:
      case APP_REMOVED:
      case APP_ATTEMPT_ADDED:
      case APP_ATTEMPT_REMOVED:
        // It may have created a queue, or let applications of other queues run.
        changes.queuesChanged();
        break;
      default:
        changes.everythingChanged();
    }
    ClusterNodeTracker<FiCaSchedulerNode> tracker = parts.scheduler.getNodeTracker();
    nodesOf(event, tracker).forEach(id -> parts.nodes.track(id, tracker.getNode(id)));
  }

  /** Has Hadoop {@code end} a container or a reservation. An AM calls this without the lock. */
  public void trackEnd(RMContainer container, Runnable end) {
    boolean reservation = container.getState() == RMContainerState.RESERVED;
    // The ask of a container that its AM never saw is put back.
    boolean asksChange = reservation || container.getState() == RMContainerState.ALLOCATED;
    FiCaSchedulerApp app =
        parts.scheduler.getCurrentAttemptForContainer(container.getContainerId());
    end.run();
    asksChange |= app != null && withdrawDeadUpdates(app);
    changes.applicationChanged(app, asksChange);
    TrackedNode node = parts.nodes.get(container.getContainer().getNodeId());
    if (reservation) {
      changes.nodeChanged(node);
    } else {
      parts.nodes.lifetimes.ended(container);
      changes.containerEnded(container, node, parts.clock.millis());
    }
  }

  /** To be called before Hadoop takes in a request to grow or promote a container. */
  public void expectUpdates() {
    anyUpdates = true;
  }

  /** Cancels the updates of containers that have ended, and says whether there were any. */
  public boolean withdrawDeadUpdates(FiCaSchedulerApp app) {
    return anyUpdates && QueueBooks.withdrawDeadUpdates(app);
  }

  private static Collection<NodeId> nodesOf(SchedulerEvent event, ClusterNodeTracker<?> tracker) {
    if (event instanceof NodeAddedSchedulerEvent) {
      return Collections.singleton(((NodeAddedSchedulerEvent) event).getAddedRMNode().getNodeID());
    } else if (event instanceof NodeRemovedSchedulerEvent) {
      return Collections.singleton(
          ((NodeRemovedSchedulerEvent) event).getRemovedRMNode().getNodeID());
    } else if (event instanceof NodeLabelsUpdateSchedulerEvent) {
      return ((NodeLabelsUpdateSchedulerEvent) event).getUpdatedNodeToLabels().keySet();
    } else if (event instanceof NodeAttributesUpdateSchedulerEvent) {
      return ((NodeAttributesUpdateSchedulerEvent) event)
          .getUpdatedNodeToAttributes().keySet().stream()
              .flatMap(host -> tracker.getNodeIdsByResourceName(host).stream())
              .collect(Collectors.toList());
    } else if (event instanceof ContainerPreemptEvent) {
      return Collections.singleton(
          ((ContainerPreemptEvent) event).getContainer().getAllocatedNode());
    }
    return Collections.emptySet();
  }
}

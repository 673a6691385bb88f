package io.heddle.rm.engine;

import io.heddle.rm.hadoop.PreemptionGuard;
import io.heddle.rm.hadoop.QueueBooks;
import io.heddle.rm.hadoop.ReservationMove;
import io.heddle.rm.hadoop.ResizeBooks;
import io.heddle.rm.nodes.ChangeTracker;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.Fit;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.ResourceOption;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.api.records.UpdateContainerRequest;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ClusterNodeTracker;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ContainerUpdates;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.ContainerAllocationProposal;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.ResourceCommitRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.SchedulerContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAttemptAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAttemptRemovedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppRemovedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerPreemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeAttributesUpdateSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeLabelsUpdateSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeRemovedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;
import org.jspecify.annotations.Nullable;

/**
 * Tells the node table, the {@link ChangeTracker} and the features what Hadoop's events and calls
 * change.
 */
@InterfaceAudience.Private
public final class SchedulerEvents {
  private static final Set<SchedulerEventType> ABOUT_CONTAINERS =
      EnumSet.of(
          SchedulerEventType.RELEASE_CONTAINER,
          SchedulerEventType.CONTAINER_EXPIRED,
          SchedulerEventType.KILL_RESERVED_CONTAINER,
          SchedulerEventType.MARK_CONTAINER_FOR_PREEMPTION,
          SchedulerEventType.MARK_CONTAINER_FOR_KILLABLE,
          SchedulerEventType.MARK_CONTAINER_FOR_NONKILLABLE);
  private static final Set<SchedulerEventType> ABOUT_APPLICATIONS =
      EnumSet.of(
          SchedulerEventType.APP_ADDED,
          SchedulerEventType.APP_REMOVED,
          SchedulerEventType.APP_ATTEMPT_ADDED,
          SchedulerEventType.APP_ATTEMPT_REMOVED);

  private final CapacityScheduler scheduler;
  private final Asks asks;
  private final ChangeTracker changes;
  private final Features features;
  private final Clock clock;
  private final NodeTable nodes;

  /**
   * Most clusters never see a request to grow or promote a container, and need not look for any.
   */
  private volatile boolean anyUpdates;

  private final Set<FiCaSchedulerApp> resizers =
      Collections.newSetFromMap(Collections.synchronizedMap(new WeakHashMap<>()));
  private volatile boolean anyResizer;
  private final Set<FiCaSchedulerNode> draining = Collections.newSetFromMap(new WeakHashMap<>());

  public SchedulerEvents(
      CapacityScheduler scheduler,
      Asks asks,
      ChangeTracker changes,
      Features features,
      Clock clock) {
    this.scheduler = scheduler;
    this.asks = asks;
    this.changes = changes;
    this.features = features;
    this.clock = clock;
    this.nodes = asks.nodes;
  }

  /** Has Hadoop {@code handle} any event but a heartbeat, unless a feature drops it. */
  public void handle(SchedulerEvent event, Runnable handle) {
    features.around((feature, next) -> feature.onEvent(event, next), () -> track(event, handle));
  }

  /**
   * Has Hadoop {@code resize} a node. This is also how the scheduler hears that one was
   * recommissioned.
   */
  public void resize(NodeId id, ResourceOption size, Runnable resize) {
    features.around((feature, next) -> feature.onResize(id, size, next), resize);
    // Hadoop's own loop counts on the restated labels, which NodeEvents drops, to end a
    // reservation.
    FiCaSchedulerNode node = scheduler.getNodeTracker().getNode(id);
    RMContainer reservation = node == null ? null : node.getReservedContainer();
    if (reservation != null && !features.offSwitch.isOn()) {
      scheduler.killReservedContainer(reservation);
    }
    nodes.track(id, node);
    if (node == null || node.getRMNode().getState() != NodeState.DECOMMISSIONING) {
      draining.remove(node);
      changes.everythingChanged();
    } else if (draining.add(node)) {
      // From now on it shrinks as each container ends, which gives no ask a node.
      nodes.trackAfresh(id, node);
    }
  }

  /** Moves a reservation, as preemption also does, if its ask may use the other node. */
  public boolean move(RMContainer reservation, FiCaSchedulerNode target) {
    Ask ask = asks.ofReservation(reservation);
    TrackedNode tracked = nodes.get(target.getNodeID());
    changes.nodeChanged(nodes.get(reservation.getAllocatedNode()));
    changes.nodeChanged(tracked);
    return ask != null
        && tracked != null
        && ask.fit(tracked, clock.millis()).suits()
        && ReservationMove.to(target, reservation, scheduler);
  }

  /**
   * Says whether Hadoop's constraint processor may place a container on the node that it has
   * chosen. A silent node is left to Hadoop: after a few refusals the processor would fail the ask.
   */
  public boolean beforePlacing(FiCaSchedulerApp app, SchedulingRequest request, NodeId id) {
    TrackedNode node = nodes.get(id);
    if (node == null || request.getResourceSizing() == null) {
      return false;
    }
    nodes.read(node);
    changes.nodeChanged(node);
    changes.applicationChanged(app, false);
    changes.tagsChanged(request.getAllocationTags());
    features.forEach(feature -> feature.bypassed(app, node));
    Fit fit =
        new WantedContainer(app, request.getResourceSizing().getResources(), asks, null)
            .fit(node, clock.millis());
    return fit.isUsable()
        || (fit.hurdle == Fit.Hurdle.LIVENESS && !node.isMarked())
        || !features.offSwitch.isOn();
  }

  /** Whether an event may change nodes, queues or what they have to give. An unknown one may. */
  public static boolean mayChangeShares(SchedulerEvent event) {
    return !ABOUT_CONTAINERS.contains(event.getType())
        && !ABOUT_APPLICATIONS.contains(event.getType());
  }

  private void track(SchedulerEvent event, Runnable handle) {
    if (event instanceof AppAttemptRemovedSchedulerEvent) {
      ApplicationAttemptId id = ((AppAttemptRemovedSchedulerEvent) event).getApplicationAttemptID();
      changes.applicationChanged(scheduler.getApplicationAttempt(id), true);
    }
    CSQueue before = leafOf(event);
    handle.run();
    if (ABOUT_APPLICATIONS.contains(event.getType())) {
      CSQueue leaf = before != null ? before : leafOf(event);
      if (leaf != null) {
        changes.applicationsChanged(leaf);
      } else {
        changes.queuesChanged();
      }
    } else if (event instanceof ContainerPreemptEvent) {
      // A mark of lazy preemption is headroom for the queues above the victim.
      changes.applicationChanged(
          asks.applicationOf(((ContainerPreemptEvent) event).getContainer()), false);
    } else if (mayChangeShares(event)
        && !concernsOnlyItsNodes(event)
        && event.getType() != SchedulerEventType.NODE_RESOURCE_UPDATE) {
      asks.byPlace.forget();
      changes.everythingChanged();
    }
    ClusterNodeTracker<FiCaSchedulerNode> tracker = scheduler.getNodeTracker();
    for (NodeId id : nodesOf(event)) {
      if (concernsOnlyItsNodes(event)) {
        nodes.trackAfresh(id, tracker.getNode(id));
      } else {
        nodes.track(id, tracker.getNode(id));
      }
    }
  }

  /** The containers that a node brings back may bear on constraints anywhere in its rack. */
  private static boolean concernsOnlyItsNodes(SchedulerEvent event) {
    if (event instanceof NodeAddedSchedulerEvent) {
      List<?> recovered = ((NodeAddedSchedulerEvent) event).getContainerReports();
      return recovered == null || recovered.isEmpty();
    }
    return event instanceof NodeRemovedSchedulerEvent
        || event instanceof NodeAttributesUpdateSchedulerEvent;
  }

  /** Follows a commit that Hadoop has accepted, whoever chose the node. */
  public void committed(ResourceCommitRequest<?, ?> commit) {
    PreemptionGuard.killSurvivors(scheduler, commit);
    for (ContainerAllocationProposal<?, ?> grant : commit.getContainersToAllocate()) {
      SchedulerContainer<?, ?> placed = grant.getAllocatedOrReservedContainer();
      FiCaSchedulerApp app = (FiCaSchedulerApp) placed.getSchedulerApplicationAttempt();
      asks.byPlace.committed(app, placed.getRmContainer());
      features.committed(app, placed.getRmContainer());
    }
  }

  /** Has Hadoop {@code end} a container or a reservation. An AM calls this without the lock. */
  public void trackEnd(RMContainer container, Runnable end) {
    boolean reservation = container.getState() == RMContainerState.RESERVED;
    // The ask of a container that its AM never saw is put back.
    boolean asksChange = reservation || container.getState() == RMContainerState.ALLOCATED;
    FiCaSchedulerApp app = scheduler.getCurrentAttemptForContainer(container.getContainerId());
    end.run();
    ResizeBooks.afterEnd(container);
    asksChange |= app != null && withdrawDeadUpdates(app);
    changes.applicationChanged(app, asksChange);
    TrackedNode node = nodes.get(container.getContainer().getNodeId());
    if (reservation) {
      changes.nodeChanged(node);
    } else {
      nodes.lifetimes.ended(container);
      changes.containerEnded(container, node, clock.millis());
    }
  }

  /** To be called before Hadoop takes updates in. Says whether any asks for more room. */
  public boolean beforeUpdates(ContainerUpdates updates) {
    Consumer<UpdateContainerRequest> unmark =
        update ->
            PreemptionGuard.unmark(scheduler, scheduler.getRMContainer(update.getContainerId()));
    updates.getDecreaseRequests().forEach(unmark);
    updates.getDemotionRequests().forEach(unmark);
    boolean grows =
        !updates.getIncreaseRequests().isEmpty() || !updates.getPromotionRequests().isEmpty();
    if (grows) {
      anyUpdates = true;
    }
    return grows;
  }

  /**
   * Whether an application has ever resized a container, counting this call. Its calls must then
   * take the lock: any of them may change a container's size, while that is being credited.
   */
  public boolean resizes(FiCaSchedulerApp app, ContainerUpdates updates) {
    if (!updates.getIncreaseRequests().isEmpty() || !updates.getDecreaseRequests().isEmpty()) {
      resizers.add(app);
      anyResizer = true;
    }
    return anyResizer && resizers.contains(app);
  }

  /** Cancels the updates of containers that have ended, and says whether there were any. */
  public boolean withdrawDeadUpdates(FiCaSchedulerApp app) {
    return anyUpdates && QueueBooks.withdrawDeadUpdates(app);
  }

  /** The queue of the application that an event adds or removes, while the scheduler knows that. */
  private @Nullable CSQueue leafOf(SchedulerEvent event) {
    ApplicationId id;
    if (event instanceof AppAddedSchedulerEvent) {
      id = ((AppAddedSchedulerEvent) event).getApplicationId();
    } else if (event instanceof AppRemovedSchedulerEvent) {
      id = ((AppRemovedSchedulerEvent) event).getApplicationID();
    } else if (event instanceof AppAttemptAddedSchedulerEvent) {
      id = ((AppAttemptAddedSchedulerEvent) event).getApplicationAttemptId().getApplicationId();
    } else if (event instanceof AppAttemptRemovedSchedulerEvent) {
      id = ((AppAttemptRemovedSchedulerEvent) event).getApplicationAttemptID().getApplicationId();
    } else {
      return null;
    }
    SchedulerApplication<FiCaSchedulerApp> app = scheduler.getSchedulerApplications().get(id);
    return app == null ? null : (CSQueue) app.getQueue();
  }

  private Collection<NodeId> nodesOf(SchedulerEvent event) {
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
              .flatMap(host -> nodes.onHost(host).stream())
              .map(node -> node.node.getNodeID())
              .collect(Collectors.toList());
    } else if (event instanceof ContainerPreemptEvent) {
      return Collections.singleton(
          ((ContainerPreemptEvent) event).getContainer().getAllocatedNode());
    }
    return Collections.emptySet();
  }
}

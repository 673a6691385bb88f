package io.heddle.rm;

import io.heddle.rm.gang.Gangs;
import io.heddle.rm.lending.Lending;
import io.heddle.rm.loop.PassRunner;
import io.heddle.rm.nodes.ActiveConfig;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.ChangeTracker;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.HeddleSortingManager;
import io.heddle.rm.nodes.Liveness;
import io.heddle.rm.nodes.Loans;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.preempt.Clearings;
import io.heddle.rm.preempt.PreemptionOrders;
import io.heddle.rm.queues.ChosenNodes;
import io.heddle.rm.queues.RequestHook;
import io.heddle.rm.queues.RequestPlacer;
import io.heddle.rm.queues.SchedulerEvents;
import io.heddle.rm.queues.SchedulerParts;
import io.heddle.rm.queues.Submissions;
import io.heddle.rm.report.SchedulerLog;
import io.heddle.rm.report.SchedulerMetrics;
import io.heddle.rm.scaling.ScalingAdvice;
import io.heddle.rm.seam.AllocatorSeam;
import io.heddle.rm.seam.EventBatches;
import io.heddle.rm.seam.LentTotals;
import io.heddle.rm.seam.LocalityDelayBypass;
import io.heddle.rm.seam.LostContainerGuard;
import io.heddle.rm.seam.PreemptionGuard;
import io.heddle.rm.seam.QueueBooks;
import io.heddle.rm.seam.ReservationMove;
import io.heddle.rm.seam.SeamCheck;
import io.heddle.rm.seam.StockLoopSwitch;
import io.heddle.rm.seam.WithheldGrants;
import io.heddle.rm.web.Pages;
import io.heddle.rm.why.WaitingWork;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceOption;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.api.records.UpdateContainerRequest;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.Allocation;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ContainerUpdates;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivitiesManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.QueueEntitlement;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAttemptAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerPreemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeLabelsUpdateSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;
import org.jspecify.annotations.Nullable;

/**
 * The Capacity Scheduler, choosing for each container the best node in the cluster, in the call
 * that asked for it. Name it in {@code yarn.resourcemanager.scheduler.class}.
 *
 * <p>Queues, limits, ordering, preemption and commit stay Hadoop's. This class silences Hadoop's
 * scheduling loop, runs Heddle's passes in its place, and tells them what changed.
 */
@InterfaceAudience.Public
@SuppressWarnings("NullAway.Init") // serviceInit sets the parts before any other thread sees them.
public final class HeddleScheduler extends CapacityScheduler {
  private final SchedulerMetrics metrics = new SchedulerMetrics();
  private final ChangeTracker changes = new ChangeTracker();
  private final StockLoopSwitch stockLoop = new StockLoopSwitch(writeLock);
  private final LocalityDelayBypass localityDelay = new LocalityDelayBypass();
  private final LostContainerGuard lostContainers = new LostContainerGuard();
  private final LentTotals lentTotals = new LentTotals(this);
  private final Loans loans = new Loans(this, lentTotals);

  private final Pages pages = new Pages();

  private Clock clock;
  private SchedulerParts parts;
  private EventBatches events;
  private NodeTable nodes;
  private HeddleSortingManager manager;
  private SchedulerEvents tracker;
  private ChosenNodes chosenNodes;
  private Gangs gangs;
  private PreemptionOrders preemption;
  private PassRunner passes;
  private Lending lending;
  private WaitingWork waiting;
  private @Nullable ScalingAdvice scaling;

  private boolean refreshing;
  private @Nullable ActiveConfig refreshed;

  @Override
  public void setRMContext(RMContext context) {
    super.setRMContext(context);
    lostContainers.register(context);
  }

  @Override
  public void serviceInit(Configuration conf) throws Exception {
    SeamCheck.checkMethods(() -> Arrays.asList(HeddleScheduler.class, HeddleSortingManager.class));
    clock = Clock.of(this);
    events = new EventBatches(rmContext);
    super.serviceInit(conf);
    SeamCheck.require(
        manager != null && getNumAsyncSchedulerThreads() == 0,
        "its asynchronous scheduling could not be turned off");
    parts = new SchedulerParts(this, manager, nodes, changes, metrics, clock);
    tracker = new SchedulerEvents(parts);
    chosenNodes = new ChosenNodes(parts);
    gangs = new Gangs(parts);
    Clearings clearings = new Clearings(parts, gangs);
    preemption = new PreemptionOrders(parts, clearings);
    RequestPlacer placer = new RequestPlacer(parts, activitiesManager, localityDelay, gangs);
    lending = new Lending(parts, lentTotals, placer, localityDelay);
    passes = new PassRunner(parts, placer, clearings, gangs, writeLock);

    waiting = new WaitingWork(parts, gangs, writeLock);
    stockLoop.check(rmContext, super::nodeUpdate);
    manager.init(conf);
  }

  /**
   * Hadoop calls this once it has loaded the scheduler's configuration, and before it acts on it.
   */
  @Override
  protected void initMaximumResourceCapability(Resource maximumAllocation) {
    super.initMaximumResourceCapability(maximumAllocation);
    CapacitySchedulerConfiguration conf = getConfiguration();
    StockLoopSwitch.turnOffThreads(conf);
    ActiveConfig config = new ActiveConfig(conf, rmContext, metrics, clock, null);
    int types = Amounts.typesOf(conf.getResourceCalculator());
    nodes =
        new NodeTable(
            Amounts.toArray(getMinimumResourceCapability(), types),
            new Liveness(getConfig()),
            rmContext.getNodeLabelManager(),
            config,
            changes,
            loans,
            clock);
    manager = new HeddleSortingManager(config, nodes, metrics, writeLock);
    rmContext.setMultiNodeSortingManager(manager);
  }

  @Override
  public void serviceStart() throws Exception {
    super.serviceStart();
    manager.start();
    metrics.register();
    waiting.start();
    scaling = new ScalingAdvice(this, metrics, clock);
    pages.addJson("/hosts", scaling::toJson);
    pages.mount(parts, waiting);
    String version = HeddleScheduler.class.getPackage().getImplementationVersion();
    SchedulerLog.LOG.info(
        "HeddleScheduler {} started: {}",
        version == null ? "(unpackaged)" : version,
        manager.config());
  }

  @Override
  public void serviceStop() throws Exception {
    metrics.unregister();
    pages.clear();
    if (scaling != null) {
      scaling.stop();
    }
    if (manager != null) {
      manager.stop();
    }
    // Hadoop's own stop fails, and buries the cause, if the start got no further than the settings.
    if (waiting != null) {
      waiting.stop();
      super.serviceStop();
    }
  }

  @Override
  public void reinitialize(Configuration conf, RMContext context, boolean validation)
      throws IOException {
    writeLock.lock();
    try {
      refreshing = true;
      super.reinitialize(conf, context, validation);
      if (refreshed != null && !validation) {
        manager.replace(refreshed);
        SchedulerLog.LOG.info("HeddleScheduler refreshed: {}", manager.config());
      }
    } finally {
      refreshing = false;
      refreshed = null;
      writeLock.unlock();
      passes.startAfresh();
    }
  }

  /**
   * In a refresh, Hadoop calls this once it has loaded the new configuration and before it changes
   * the queues. If it throws, Hadoop goes back to the old one and refuses the refresh.
   */
  @Override
  protected void refreshMaximumAllocation(Resource maximumAllocation) {
    if (refreshing) {
      refreshing = false;
      refreshed = new ActiveConfig(getConfiguration(), rmContext, metrics, clock, manager.config());
    }
    super.refreshMaximumAllocation(maximumAllocation);
  }

  @Override
  public Allocation allocate(
      ApplicationAttemptId attemptId,
      List<ResourceRequest> asks,
      @Nullable List<SchedulingRequest> constrainedAsks,
      List<ContainerId> releases,
      @Nullable List<String> blacklistAdditions,
      @Nullable List<String> blacklistRemovals,
      ContainerUpdates updates) {
    FiCaSchedulerApp app = getApplicationAttempt(attemptId);
    boolean current = app != null && app.getApplicationAttemptId().equals(attemptId);
    // The ResourceManager itself asks for the AM's container, on its central dispatcher.
    boolean fromAm = current && !app.isWaitingForAMContainer();
    if (current && constrainedAsks != null && !constrainedAsks.isEmpty()) {
      constrainedAsks = AllocatorSeam.withAllocators(app, constrainedAsks);
    }
    boolean grows = hasAny(updates.getIncreaseRequests()) || hasAny(updates.getPromotionRequests());
    if (grows) {
      tracker.expectUpdates();
    }
    updates.getDecreaseRequests().forEach(this::beforeShrinking);
    updates.getDemotionRequests().forEach(this::beforeShrinking);
    // No pass may add to a gang, nor preemption take from it, between its count and the pull.
    boolean gang = fromAm && gangs.isWaiting(app);
    if (gang) {
      writeLock.lock();
    }
    EventBatches.Batch batch = events.open();
    try {
      Allocation reply;
      if (gang && withholds(app, asks, hasAny(constrainedAsks))) {
        handleContainerUpdates(app, updates);
        releaseContainers(releases, app);
        reply = WithheldGrants.takeIn(app, asks, blacklistAdditions, blacklistRemovals);
      } else {
        reply =
            super.allocate(
                attemptId,
                asks,
                constrainedAsks,
                releases,
                blacklistAdditions,
                blacklistRemovals,
                updates);
      }
      boolean asked =
          hasAny(asks)
              || hasAny(constrainedAsks)
              || hasAny(blacklistAdditions)
              || hasAny(blacklistRemovals)
              || grows;
      // An opportunistic container, or a victim of lazy preemption, ends unannounced.
      asked |= current && tracker.withdrawDeadUpdates(app);
      return current ? passes.afterCall(app, reply, asked, hasAny(releases), fromAm) : reply;
    } finally {
      batch.close();
      if (gang) {
        writeLock.unlock();
      }
    }
  }

  /** Hadoop could not restore an ask with constraints, so a job that makes one has no gang. */
  private boolean withholds(FiCaSchedulerApp app, List<ResourceRequest> asks, boolean constrained) {
    normalizeResourceRequests(asks);
    boolean withholds = gangs.withholdsFrom(app, asks);
    if (constrained) {
      gangs.dissolve(app);
    }
    return withholds && !constrained;
  }

  private void beforeShrinking(UpdateContainerRequest update) {
    PreemptionGuard.unmark(this, getRMContainer(update.getContainerId()));
  }

  private static boolean hasAny(@Nullable List<?> list) {
    return list != null && !list.isEmpty();
  }

  @Override
  protected void nodeUpdate(RMNode node) {
    stockLoop.heartbeat(lending.forHeartbeat(node), super::nodeUpdate);
    writeLock.lock();
    try {
      passes.afterHeartbeat(node.getNodeID());
      if (lending.isActive()) {
        lending.heard(node.getNodeID());
      }
    } finally {
      writeLock.unlock();
    }
  }

  @Override
  public Resource getClusterResource() {
    return lentTotals.including(super.getClusterResource());
  }

  /**
   * No pass may take a borrowed container's room for the node's own, before its loan is settled.
   */
  @Override
  protected void releaseContainers(List<ContainerId> ids, SchedulerApplicationAttempt attempt) {
    boolean locks = loans.any() && ids.stream().anyMatch(this::isUnlaunchedOnLender);
    if (locks) {
      writeLock.lock();
    }
    try {
      super.releaseContainers(ids, attempt);
    } finally {
      if (locks) {
        writeLock.unlock();
      }
    }
  }

  /** The room of a container that has run comes free only with a heartbeat. */
  private boolean isUnlaunchedOnLender(ContainerId id) {
    RMContainer container = getRMContainer(id);
    TrackedNode node =
        container == null || container.getState() == RMContainerState.RUNNING
            ? null
            : nodes.get(container.getNodeId());
    return node != null && node.loan.borrowed().getMemorySize() > 0;
  }

  @Override
  public @Nullable FiCaSchedulerNode getNode(@Nullable NodeId id) {
    if (stockLoop.hidesNode()) {
      return null;
    }
    // Hadoop looks a node up several times for each container, and its own table takes a lock.
    TrackedNode tracked = id == null ? null : nodes.get(id);
    return tracked != null ? tracked.node : super.getNode(id);
  }

  @Override
  public int getNumClusterNodes() {
    return localityDelay.isOnThisThread() ? 1 : super.getNumClusterNodes();
  }

  @Override
  public void handle(SchedulerEvent event) {
    EventBatches.Batch batch = events.open();
    try {
      if (event.getType() == SchedulerEventType.NODE_UPDATE) {
        super.handle(event);
      } else if (!lentTotals.isEcho(event)) {
        if (event instanceof ContainerPreemptEvent) {
          preemption.readRound();
        }
        passes.handle(
            event,
            () -> lending.around(event, () -> tracker.track(event, () -> handleInHadoop(event))));
      }
    } finally {
      batch.close();
    }
  }

  private void handleInHadoop(SchedulerEvent event) {
    if (event instanceof AppAddedSchedulerEvent
        && Submissions.rejects((AppAddedSchedulerEvent) event, rmContext)) {
      return;
    }
    if (event instanceof AppAttemptAddedSchedulerEvent) {
      addAttempt((AppAttemptAddedSchedulerEvent) event);
    } else if (event instanceof ContainerPreemptEvent) {
      preemption.handle((ContainerPreemptEvent) event, () -> super.handle(event));
    } else if (event instanceof NodeLabelsUpdateSchedulerEvent) {
      Set<NodeId> ids = ((NodeLabelsUpdateSchedulerEvent) event).getUpdatedNodeToLabels().keySet();
      QueueBooks.relabel(this, ids, () -> super.handle(event));
    } else {
      super.handle(event);
    }
  }

  /** The new attempt keeps the context that the scheduler has at this moment. */
  private void addAttempt(AppAttemptAddedSchedulerEvent event) {
    ApplicationAttemptId id = event.getApplicationAttemptId();
    RMContext real = rmContext;
    RMApp submitted = real.getRMApps().get(id.getApplicationId());
    if (submitted == null) {
      super.handle(event);
      return;
    }
    setRMContext(events.context());
    try {
      AllocatorSeam.whileAddingAttempt(
          submitted, RequestHook.class, getConfig(), () -> super.handle(event));
    } finally {
      setRMContext(real);
    }
    FiCaSchedulerApp app = getApplicationAttempt(id);
    if (app != null) {
      gangs.attemptAdded(app, event.getIsAttemptRecovering());
    }
  }

  @Override
  public void updateNodeResource(RMNode node, ResourceOption option) {
    writeLock.lock();
    try {
      lending.resize(node.getNodeID(), option, () -> super.updateNodeResource(node, option));
      // This is also how the scheduler hears that a node was recommissioned.
      nodes.track(node.getNodeID(), nodeTracker.getNode(node.getNodeID()));
      changes.everythingChanged();
    } finally {
      writeLock.unlock();
    }
  }

  /** May be called without the lock, by an AM that releases a container. */
  @Override
  protected void completedContainerInternal(
      RMContainer container, ContainerStatus status, RMContainerEventType event) {
    tracker.trackEnd(container, () -> super.completedContainerInternal(container, status, event));
  }

  @Override
  public boolean moveReservedContainer(RMContainer reservation, FiCaSchedulerNode target) {
    writeLock.lock();
    try {
      changes.nodeChanged(nodes.get(reservation.getAllocatedNode()));
      changes.nodeChanged(nodes.get(target.getNodeID()));
      return chosenNodes.mayMove(reservation, target)
          && ReservationMove.to(target, reservation, this);
    } finally {
      writeLock.unlock();
    }
  }

  /** The placement constraint processor chooses its own nodes, and commits on its own threads. */
  @Override
  public boolean attemptAllocationOnNode(
      SchedulerApplicationAttempt app, SchedulingRequest request, SchedulerNode node) {
    writeLock.lock();
    try {
      TrackedNode tracked = nodes.get(node.getNodeID());
      if (tracked != null) {
        // Room that a borrowed container has just left must be gone before Hadoop looks.
        nodes.read(tracked);
        tracked.arrivals.missedSome();
      }
      changes.nodeChanged(tracked);
      changes.applicationChanged((FiCaSchedulerApp) app, false);
      changes.tagsChanged(request.getAllocationTags());
      gangs.dissolve((FiCaSchedulerApp) app);
      return chosenNodes.mayPlace(app, request, node)
          && super.attemptAllocationOnNode(app, request, node);
    } finally {
      writeLock.unlock();
    }
  }

  @Override
  public String moveApplication(ApplicationId id, String queue) throws YarnException {
    writeLock.lock();
    try {
      passes.startAfresh();
      SchedulerApplication<FiCaSchedulerApp> moved = applications.get(id);
      FiCaSchedulerApp app = moved == null ? null : moved.getCurrentAppAttempt();
      if (app == null) {
        return super.moveApplication(id, queue);
      }
      CSQueue from = (CSQueue) app.getQueue();
      String path = super.moveApplication(id, queue);
      QueueBooks.afterMove(this, app, from);
      loans.recount();
      return path;
    } finally {
      writeLock.unlock();
    }
  }

  /** Hadoop calls this under the lock only when it is about to change a priority. */
  @Override
  public Priority checkAndGetApplicationPriority(
      Priority priority, UserGroupInformation user, String queue, ApplicationId id)
      throws YarnException {
    if (writeLock.isHeldByCurrentThread()) {
      changes.queuesChanged();
      changes.wake();
    }
    return super.checkAndGetApplicationPriority(priority, user, queue, id);
  }

  /** The reservation system resizes its queues here. */
  @Override
  public void setEntitlement(String queue, QueueEntitlement entitlement) throws YarnException {
    super.setEntitlement(queue, entitlement);
    changes.queuesChanged();
    changes.wake();
  }

  /** Once the scheduler runs, only the activities API asks for this. */
  @Override
  public ActivitiesManager getActivitiesManager() {
    if (isInState(STATE.STARTED) && !writeLock.isHeldByCurrentThread()) {
      passes.watch();
    }
    return super.getActivitiesManager();
  }
}

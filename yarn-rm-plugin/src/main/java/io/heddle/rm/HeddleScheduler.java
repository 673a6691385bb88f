package io.heddle.rm;

import java.io.IOException;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.util.Time;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceOption;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.Allocation;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ContainerUpdates;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivitiesManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAttemptAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerPreemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeLabelsUpdateSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeRemovedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The Capacity Scheduler, choosing for each container the best node in the cluster, in the call
 * that asked for it. Name it in {@code yarn.resourcemanager.scheduler.class}.
 *
 * <p>Queues, limits, ordering, preemption and commit stay Hadoop's. This class silences Hadoop's
 * scheduling loop, runs {@link Passes} in its place, and tells the {@link NodeTable} what changed.
 */
@InterfaceAudience.Public
public final class HeddleScheduler extends CapacityScheduler {
  private static final Logger LOG = LoggerFactory.getLogger(HeddleScheduler.class);

  /** An allocate call waits for the lock this fraction of the time that a pass may hold it. */
  private static final int LOCK_WAIT_DIVISOR = 4;

  private final Pacing pacing = new Pacing();
  private final SchedulerMetrics metrics = new SchedulerMetrics();
  private final AtomicBoolean passRequested = new AtomicBoolean();
  private final ThreadLocal<Boolean> inStockHeartbeat = ThreadLocal.withInitial(() -> false);

  // Set once by serviceInit, before any other thread knows of the scheduler.
  @SuppressWarnings("NullAway.Init")
  private NodeTable nodes;

  @SuppressWarnings("NullAway.Init")
  private HeddleSortingManager manager;

  @SuppressWarnings("NullAway.Init")
  private Passes passes;

  @SuppressWarnings("NullAway.Init")
  private EventBatches events;

  private boolean stockLoopSilenced;
  private boolean refreshing;
  private @Nullable Setup refreshed;

  @Override
  public void serviceInit(Configuration conf) throws Exception {
    HadoopSeams.checkMethods();
    events = new EventBatches(rmContext);
    super.serviceInit(conf);
    HadoopSeams.require(
        manager != null && getNumAsyncSchedulerThreads() == 0,
        "its asynchronous scheduling could not be turned off");
    passes = new Passes(this, activitiesManager, manager, nodes, pacing, metrics);
    stockHeartbeat(HadoopSeams.unknownNode(rmContext));
    HadoopSeams.require(stockLoopSilenced, "its scheduling on heartbeats could not be turned off");
    manager.init(conf);
  }

  /**
   * Hadoop calls this once it has loaded the scheduler's configuration, and before it acts on it.
   */
  @Override
  protected void initMaximumResourceCapability(Resource maximumAllocation) {
    super.initMaximumResourceCapability(maximumAllocation);
    CapacitySchedulerConfiguration conf = getConfiguration();
    conf.setBoolean(CapacitySchedulerConfiguration.SCHEDULE_ASYNCHRONOUSLY_ENABLE, false);
    Setup setup = new Setup(conf, rmContext, null);
    nodes =
        new NodeTable(
            conf.getResourceCalculator(),
            getMinimumResourceCapability(),
            HadoopSeams.silenceMillis(getConfig()),
            setup,
            pacing::wake);
    manager = new HeddleSortingManager(setup, nodes, metrics, writeLock);
    rmContext.setMultiNodeSortingManager(manager);
  }

  @Override
  public void serviceStart() throws Exception {
    super.serviceStart();
    manager.start();
    metrics.register();
    String version = HeddleScheduler.class.getPackage().getImplementationVersion();
    LOG.info(
        "HeddleScheduler {} started: {}",
        version == null ? "(unpackaged)" : version,
        manager.setup());
  }

  @Override
  public void serviceStop() throws Exception {
    metrics.unregister();
    if (manager != null) {
      manager.stop();
    }
    // Hadoop's own stop fails, and buries the cause, if the start got no further than the settings.
    if (passes != null) {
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
        nodes.reserved().forEach(nodes::markDirty);
        LOG.info("HeddleScheduler refreshed: {}", manager.setup());
      }
    } finally {
      refreshing = false;
      refreshed = null;
      writeLock.unlock();
    }
    requestPass();
  }

  /**
   * In a refresh, Hadoop calls this once it has loaded the new configuration and before it changes
   * the queues. If it throws, Hadoop goes back to the old one and refuses the refresh.
   */
  @Override
  protected void refreshMaximumAllocation(Resource maximumAllocation) {
    if (refreshing) {
      refreshing = false;
      refreshed = new Setup(getConfiguration(), rmContext, manager.setup());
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
    EventBatches.Batch batch = events.open();
    try {
      return allocateAndPlace(
          attemptId,
          asks,
          constrainedAsks,
          releases,
          blacklistAdditions,
          blacklistRemovals,
          updates);
    } finally {
      batch.close();
    }
  }

  private Allocation allocateAndPlace(
      ApplicationAttemptId attemptId,
      List<ResourceRequest> asks,
      @Nullable List<SchedulingRequest> constrainedAsks,
      List<ContainerId> releases,
      @Nullable List<String> blacklistAdditions,
      @Nullable List<String> blacklistRemovals,
      ContainerUpdates updates) {
    FiCaSchedulerApp app = getApplicationAttempt(attemptId);
    boolean current = app != null && app.getApplicationAttemptId().equals(attemptId);
    // The ResourceManager itself asks for the AM's container, on its central dispatcher, and drops
    // the reply. A container pulled into that reply would be lost.
    boolean fromAm = current && !app.isWaitingForAMContainer();
    if (current && constrainedAsks != null && !constrainedAsks.isEmpty()) {
      constrainedAsks = AllocatorSeam.withAllocators(app, constrainedAsks);
    }
    Allocation reply =
        super.allocate(
            attemptId,
            asks,
            constrainedAsks,
            releases,
            blacklistAdditions,
            blacklistRemovals,
            updates);
    if (!current) {
      return reply;
    }
    if (hasAny(asks)
        || hasAny(constrainedAsks)
        || hasAny(blacklistAdditions)
        || hasAny(blacklistRemovals)
        || hasAny(updates.getIncreaseRequests())
        || hasAny(updates.getPromotionRequests())) {
      app.getReservedContainers().forEach(reserved -> nodes.markDirty(reserved.getReservedNode()));
      pacing.wake();
    } else if (releases.isEmpty()
        && (app.getSchedulerKeys().isEmpty() || !pacing.isDue(Time.monotonicNow()))) {
      return reply;
    }
    if (!fromAm || !manager.setup().settings.sameCallGrants) {
      requestPass();
      return reply;
    }
    boolean unfinished = passInCall();
    reply = SameCall.addNewGrants(reply, app, metrics);
    if (unfinished) {
      queuePass();
    }
    return reply;
  }

  private static boolean hasAny(@Nullable List<?> list) {
    return list != null && !list.isEmpty();
  }

  /** Runs a pass on an AM's thread, if the lock can be had soon. Says whether work is left. */
  private boolean passInCall() {
    long start = System.nanoTime();
    long patience = manager.setup().settings.passMaxTime.toNanos() / LOCK_WAIT_DIVISOR;
    try {
      if (!writeLock.tryLock(patience, TimeUnit.NANOSECONDS)) {
        metrics.lockTimeouts.incr();
        return true;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return true;
    }
    try {
      metrics.waitedForLock(System.nanoTime() - start);
      return passes.runIfDue();
    } finally {
      writeLock.unlock();
    }
  }

  private void requestPass() {
    pacing.wake();
    queuePass();
  }

  /** Has the scheduler's thread run the pass that is due. Needs no lock. */
  private void queuePass() {
    if (isInState(STATE.STARTED) && passRequested.compareAndSet(false, true)) {
      rmContext.getDispatcher().getEventHandler().handle(new PassEvent());
    }
  }

  @Override
  protected void nodeUpdate(RMNode node) {
    stockHeartbeat(node);
    boolean unfinished;
    writeLock.lock();
    try {
      unfinished = passes.heartbeat(node.getNodeID());
    } finally {
      writeLock.unlock();
    }
    if (unfinished) {
      queuePass();
    }
  }

  private void stockHeartbeat(RMNode node) {
    inStockHeartbeat.set(true);
    try {
      super.nodeUpdate(node);
    } finally {
      inStockHeartbeat.set(false);
    }
  }

  /**
   * Hadoop takes in a heartbeat under the read lock, then takes the write lock and looks the node
   * up again to schedule on it. Finding none, it stops.
   */
  @Override
  public @Nullable FiCaSchedulerNode getNode(@Nullable NodeId id) {
    if (writeLock.isHeldByCurrentThread() && inStockHeartbeat.get()) {
      stockLoopSilenced = true;
      return null;
    }
    // Hadoop looks a node up several times for each container, and its own table takes a lock.
    TrackedNode tracked = id == null ? null : nodes.get(id);
    return tracked != null ? tracked.node : super.getNode(id);
  }

  /**
   * Hadoop delays an ask, for locality and before it borrows from a partition, by counting nodes
   * visited, up to the size of the cluster. Heddle visits one node and has done the waiting itself.
   */
  @Override
  public int getNumClusterNodes() {
    return passes != null && passes.isInRound() ? 1 : super.getNumClusterNodes();
  }

  @Override
  public void handle(SchedulerEvent event) {
    EventBatches.Batch batch = events.open();
    try {
      if (event.getType() == SchedulerEventType.NODE_UPDATE) {
        super.handle(event);
      } else {
        handleLocked(event);
      }
    } finally {
      batch.close();
    }
  }

  private void handleLocked(SchedulerEvent event) {
    boolean needsPass;
    // Hadoop leaves some events unlocked, since its own loop runs on the thread that handles them.
    writeLock.lock();
    try {
      if (event instanceof PassEvent) {
        passRequested.set(false);
        needsPass = passes.runIfDue();
      } else {
        handleAndTrack(event);
        pacing.wake();
        needsPass = passes.isAnythingPending();
      }
    } finally {
      writeLock.unlock();
    }
    if (needsPass) {
      queuePass();
    }
  }

  private void handleAndTrack(SchedulerEvent event) {
    if (event instanceof AppAttemptAddedSchedulerEvent) {
      ApplicationAttemptId id = ((AppAttemptAddedSchedulerEvent) event).getApplicationAttemptId();
      RMApp app = rmContext.getRMApps().get(id.getApplicationId());
      if (app != null) {
        AllocatorSeam.whileAddingAttempt(app, getConfig(), () -> addAttempt(event));
        return;
      }
    }
    if (event instanceof ContainerPreemptEvent) {
      Victims.handle(this, (ContainerPreemptEvent) event, () -> super.handle(event));
    } else {
      super.handle(event);
    }
    for (NodeId id : nodesChangedBy(event)) {
      nodes.track(id, nodeTracker.getNode(id));
    }
  }

  /** The new attempt keeps the context that the scheduler has at this moment. */
  private void addAttempt(SchedulerEvent event) {
    RMContext real = rmContext;
    setRMContext(events.context());
    try {
      super.handle(event);
    } finally {
      setRMContext(real);
    }
  }

  private static Collection<NodeId> nodesChangedBy(SchedulerEvent event) {
    if (event instanceof NodeAddedSchedulerEvent) {
      return Collections.singleton(((NodeAddedSchedulerEvent) event).getAddedRMNode().getNodeID());
    } else if (event instanceof NodeRemovedSchedulerEvent) {
      return Collections.singleton(
          ((NodeRemovedSchedulerEvent) event).getRemovedRMNode().getNodeID());
    } else if (event instanceof NodeLabelsUpdateSchedulerEvent) {
      return ((NodeLabelsUpdateSchedulerEvent) event).getUpdatedNodeToLabels().keySet();
    } else if (event instanceof ContainerPreemptEvent) {
      return Collections.singleton(((ContainerPreemptEvent) event).getContainer().getNodeId());
    }
    return Collections.emptySet();
  }

  @Override
  public void updateNodeResource(RMNode node, ResourceOption option) {
    writeLock.lock();
    try {
      super.updateNodeResource(node, option);
      // This is also how the scheduler hears that a node was recommissioned.
      nodes.track(node.getNodeID(), nodeTracker.getNode(node.getNodeID()));
    } finally {
      writeLock.unlock();
    }
  }

  /** May be called without the lock, by an AM that releases a container. */
  @Override
  protected void completedContainerInternal(
      RMContainer container, ContainerStatus status, RMContainerEventType event) {
    boolean wasReservation = container.getState() == RMContainerState.RESERVED;
    super.completedContainerInternal(container, status, event);
    TrackedNode tracked = nodes.get(container.getContainer().getNodeId());
    if (tracked != null) {
      if (!wasReservation) {
        tracked.releasedAt = Time.monotonicNow();
      }
      nodes.markDirty(tracked);
    }
    pacing.wake();
  }

  @Override
  public boolean moveReservedContainer(RMContainer reservation, FiCaSchedulerNode target) {
    writeLock.lock();
    try {
      changed(reservation.getNodeId());
      changed(target.getNodeID());
      return super.moveReservedContainer(reservation, target);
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
      changed(node.getNodeID());
      return super.attemptAllocationOnNode(app, request, node);
    } finally {
      writeLock.unlock();
    }
  }

  @Override
  public String moveApplication(ApplicationId id, String queue) throws YarnException {
    String movedTo = super.moveApplication(id, queue);
    requestPass();
    return movedTo;
  }

  /** Once the scheduler runs, only the activities API asks for this. */
  @Override
  public ActivitiesManager getActivitiesManager() {
    if (isInState(STATE.STARTED) && !writeLock.isHeldByCurrentThread()) {
      pacing.watch(Time.monotonicNow());
    }
    return super.getActivitiesManager();
  }

  private void changed(NodeId id) {
    nodes.markDirty(id);
    pacing.wake();
  }
}

package io.heddle.rm;

import io.heddle.common.borrow.BorrowedTag;
import io.heddle.rm.engine.AskHook;
import io.heddle.rm.engine.EventRepairs;
import io.heddle.rm.engine.Feature;
import io.heddle.rm.engine.Features;
import io.heddle.rm.engine.OffSwitch;
import io.heddle.rm.engine.QueuedHeartbeats;
import io.heddle.rm.engine.Submissions;
import io.heddle.rm.engine.UseReports;
import io.heddle.rm.explain.ConstraintWatch;
import io.heddle.rm.feature.autoscale.HostAdvice;
import io.heddle.rm.feature.autoscale.OpportunisticDrain;
import io.heddle.rm.hadoop.AddedTags;
import io.heddle.rm.hadoop.AllocatorSeam;
import io.heddle.rm.hadoop.EventBatches;
import io.heddle.rm.hadoop.LocalityDelayBypass;
import io.heddle.rm.hadoop.LostContainerGuard;
import io.heddle.rm.hadoop.NodeBatch;
import io.heddle.rm.hadoop.NodeBooks;
import io.heddle.rm.hadoop.PreemptionPolicy;
import io.heddle.rm.hadoop.QueueBooks;
import io.heddle.rm.hadoop.ResizeBooks;
import io.heddle.rm.hadoop.SeamCheck;
import io.heddle.rm.hadoop.StockLoopSwitch;
import io.heddle.rm.hadoop.WithheldGrants;
import io.heddle.rm.nodes.ActiveConfig;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.ChangeTracker;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.HeddleSortingManager;
import io.heddle.rm.nodes.Liveness;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.SchedulerLock;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.queues.HadoopLedger;
import io.heddle.rm.report.SchedulerLog;
import io.heddle.rm.report.SchedulerMetrics;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Priority;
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
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivitiesManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.QueueEntitlement;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.ResourceCommitRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAttemptAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;
import org.jspecify.annotations.Nullable;

/**
 * The Capacity Scheduler, choosing for each container the best node in the cluster, in the call
 * that asked for it. Name it in {@code yarn.resourcemanager.scheduler.class}.
 *
 * <p>This class silences Hadoop's scheduling loop, runs Heddle's passes in its place, and tells
 * them what changed. Queues keep their meaning, and every placement passes Hadoop's commit.
 */
@InterfaceAudience.Public
@SuppressWarnings("NullAway.Init") // serviceInit sets the parts before any other thread sees them.
public final class HeddleScheduler extends CapacityScheduler
    implements Features.Owner,
        BiConsumer<
            Function<ApplicationAttemptId, List<ResourceRequest>>,
            Function<ApplicationAttemptId, Map<String, String>>> {
  private final SchedulerMetrics metrics = new SchedulerMetrics();
  private final SchedulerLock lock = new SchedulerLock(writeLock);
  private final Features features =
      new Features(lock, new HadoopLedger(this), new OffSwitch(metrics));
  private final ChangeTracker changes = new ChangeTracker();
  private final StockLoopSwitch stockLoop = new StockLoopSwitch(writeLock);
  private final LocalityDelayBypass localityDelay = new LocalityDelayBypass();
  private final LostContainerGuard lostContainers = new LostContainerGuard();

  private final UseReports useReports = new UseReports();
  private final QueuedHeartbeats heartbeats = new QueuedHeartbeats();
  private final NodeBatch nodeBatch = new NodeBatch();

  private Clock clock;

  private EventBatches events;
  private NodeTable nodes;
  private HeddleSortingManager manager;

  private SchedulerParts parts;

  private boolean stockIsAsynchronous;
  private boolean refreshing;
  private @Nullable ActiveConfig refreshed;

  @Override
  public void setRMContext(RMContext context) {
    // Later calls only swap the context while an attempt is added.
    if (rmContext == null) {
      lostContainers.register(context);
      useReports.register(context);
      heartbeats.register(context);
    }
    super.setRMContext(context);
  }

  @Override
  public void serviceInit(Configuration conf) throws Exception {
    SeamCheck.checkMethods(
        () ->
            Arrays.asList(
                HeddleScheduler.class, HeddleSortingManager.class, PreemptionPolicy.class));
    clock = Clock.of(this);
    events = new EventBatches(rmContext);
    schedulingMonitorManager = PreemptionPolicy.newManager();
    super.serviceInit(conf);
    SeamCheck.require(
        manager != null && getNumAsyncSchedulerThreads() == 0,
        "its asynchronous scheduling could not be turned off");
    parts =
        new SchedulerParts(
            this,
            manager,
            nodes,
            changes,
            features,
            nodeBatch,
            localityDelay,
            stockIsAsynchronous,
            lock,
            metrics,
            clock);
    stockLoop.check(rmContext, super::nodeUpdate);
    manager.init(conf);
    ConstraintWatch.addTo(conf);
    OpportunisticDrain.addTo(conf);
  }

  /**
   * Takes a way to read the asks that a processor of AMs' calls keeps from the scheduler, and the
   * settings that would lift its caps for an attempt. It has only Java's and Hadoop's types,
   * because the interceptor's jar calls it and must work without this one.
   */
  @Override
  @SeamCheck.Own
  @InterfaceAudience.Private
  public void accept(
      Function<ApplicationAttemptId, List<ResourceRequest>> asksElsewhere,
      Function<ApplicationAttemptId, Map<String, String>> capsReached) {
    parts.elsewhere.add(asksElsewhere, capsReached);
  }

  @Override
  @SeamCheck.Own
  @InterfaceAudience.Private
  public Features features() {
    return features;
  }

  /** What {@code /heddle/hosts} would say, for a replay. */
  @SeamCheck.Own
  @InterfaceAudience.Private
  public HostAdvice adviseOnHosts() {
    return parts.scaling.advise();
  }

  /**
   * Hadoop calls this once it has loaded the scheduler's configuration, and before it acts on it.
   */
  @Override
  protected void initMaximumResourceCapability(Resource maximumAllocation) {
    super.initMaximumResourceCapability(maximumAllocation);
    CapacitySchedulerConfiguration conf = getConfiguration();
    stockIsAsynchronous = StockLoopSwitch.confineToHeartbeats(conf);
    ActiveConfig config = new ActiveConfig(conf, HeddleSchema.ALL, rmContext, metrics, clock, null);
    int types = Amounts.typesOf(conf.getResourceCalculator());
    nodes =
        new NodeTable(
            Amounts.toArray(getMinimumResourceCapability(), types),
            new Liveness(getConfig()),
            rmContext.getNodeLabelManager(),
            config,
            changes,
            features,
            lock,
            clock);
    manager = new HeddleSortingManager(config, nodes, metrics, lock);
    rmContext.setMultiNodeSortingManager(manager);
  }

  @Override
  public void serviceStart() throws Exception {
    super.serviceStart();
    manager.start();
    metrics.register();
    parts.waiting.start();
    features.forEach(Feature::start);
    useReports.deliverTo(nodes, features, clock);
    parts.pages.mount(rmContext);
    String version = HeddleScheduler.class.getPackage().getImplementationVersion();
    SchedulerLog.LOG.info(
        "HeddleScheduler {} started: {}",
        version == null ? "(unpackaged)" : version,
        manager.config());
  }

  @Override
  public void serviceStop() throws Exception {
    metrics.unregister();
    features.forEach(Feature::stop);
    if (manager != null) {
      manager.stop();
    }
    // Hadoop's own stop fails, and buries the cause, if the start got no further than the settings.
    if (parts != null) {
      parts.pages.clear();
      parts.waiting.stop();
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
        QueueBooks.afterRefresh(this);
        manager.replace(refreshed);
        features.configure(manager.settings());
        SchedulerLog.LOG.info("HeddleScheduler refreshed: {}", manager.config());
      }
    } finally {
      refreshing = false;
      refreshed = null;
      // The next pass must not walk the ordering policies that the refresh has replaced.
      parts.passes.startAfresh();
      writeLock.unlock();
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
      refreshed =
          new ActiveConfig(
              getConfiguration(), HeddleSchema.ALL, rmContext, metrics, clock, manager.config());
    }
    super.refreshMaximumAllocation(maximumAllocation);
  }

  @Override
  public Resource getMaximumResourceCapability() {
    Resource ofHadoop = super.getMaximumResourceCapability();
    return parts == null ? ofHadoop : parts.scaling.maximumAllocation(ofHadoop);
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
    if (app == null || !app.getApplicationAttemptId().equals(attemptId)) {
      return super.allocate(
          attemptId,
          asks,
          constrainedAsks,
          releases,
          blacklistAdditions,
          blacklistRemovals,
          updates);
    }
    // The ResourceManager itself asks for the AM's container, on its central dispatcher.
    boolean fromAm = !app.isWaitingForAMContainer();
    parts.elsewhere.inCallOf(app);
    boolean constrained = hasAny(constrainedAsks);
    if (constrainedAsks != null) {
      constrainedAsks.forEach(ask -> AddedTags.refuse(ask, BorrowedTag::is));
    }
    boolean asked =
        parts.tracker.beforeUpdates(updates)
            || hasAny(asks)
            || constrained
            || hasAny(blacklistAdditions)
            || hasAny(blacklistRemovals);
    boolean resizes = parts.tracker.resizes(app, updates);
    boolean locked = resizes || features.locksCall(app, releases);
    Supplier<Allocation> call =
        () -> {
          if (resizes) {
            ResizeBooks.beforeCall(this, app, updates);
          }
          Allocation reply;
          if (locked && withholdsGrants(app, asks, constrained)) {
            handleContainerUpdates(app, updates);
            releaseContainers(releases, app);
            reply = WithheldGrants.takeIn(app, asks, blacklistAdditions, blacklistRemovals);
          } else {
            reply =
                super.allocate(
                    attemptId,
                    asks,
                    AllocatorSeam.withAllocators(app, constrainedAsks),
                    releases,
                    blacklistAdditions,
                    blacklistRemovals,
                    updates);
          }
          // An opportunistic container, or a victim of lazy preemption, ends unannounced.
          boolean withdrew = parts.tracker.withdrawDeadUpdates(app);
          Allocation whole =
              parts.passes.afterCall(app, reply, asked || withdrew, hasAny(releases), fromAm);
          if (resizes) {
            features.forEach(feature -> feature.mayHaveResized(app));
          }
          return whole;
        };
    lock.assertMayTake(app, null);
    EventBatches.Batch batch = events.open();
    try {
      Allocation reply = locked ? lock.call(call) : call.get();
      if (hasAny(reply.getContainers())) {
        features.forEach(feature -> feature.granting(reply.getContainers()));
      }
      return parts.headroom.correct(app, reply);
    } finally {
      batch.close();
    }
  }

  private boolean withholdsGrants(
      FiCaSchedulerApp app, List<ResourceRequest> asks, boolean constrained) {
    normalizeResourceRequests(asks);
    return features.withholdsGrants(app, asks, constrained);
  }

  private static boolean hasAny(@Nullable List<?> list) {
    return list != null && !list.isEmpty();
  }

  @Override
  protected void nodeUpdate(RMNode node) {
    stockLoop.heartbeat(features.beforeHeartbeat(node), super::nodeUpdate);
    parts.passes.afterHeartbeat(node.getNodeID(), heartbeats.any());
  }

  @Override
  public Resource getClusterResource() {
    return features.clusterTotal(super.getClusterResource());
  }

  @Override
  public @Nullable FiCaSchedulerNode getNode(@Nullable NodeId id) {
    // Hadoop looks a node up several times for each container, and its own table takes a lock.
    TrackedNode tracked = id == null ? null : nodes.get(id);
    if (stockLoop.isAboutToSchedule()) {
      if (tracked == null || features.offSwitch.isOn()) {
        return null;
      }
      // Lent room that has just come free must be gone before Hadoop can hand it out.
      nodes.read(tracked);
    }
    return tracked != null ? tracked.node : super.getNode(id);
  }

  @Override
  public @Nullable CSQueue getQueue(@Nullable String name) {
    CSQueue queue = super.getQueue(name);
    return queue != null ? queue : super.getQueue(PreemptionPolicy.pathInRound(name));
  }

  @Override
  public CSQueue getRootQueue() {
    return nodeBatch.rootFor(super.getRootQueue());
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
        heartbeats.taken(event);
        super.handle(event);
      } else {
        parts.passes.handle(
            event,
            () ->
                parts.tracker.handle(
                    event, () -> parts.nodeEvents.handle(event, () -> handleInHadoop(event))));
      }
    } finally {
      batch.close();
    }
  }

  private void handleInHadoop(SchedulerEvent event) {
    if (event instanceof AppAddedSchedulerEvent) {
      if (!Submissions.rejects((AppAddedSchedulerEvent) event, HeddleSchema.ALL, rmContext)) {
        super.handle(event);
        NodeBooks.afterSubmission(this, ((AppAddedSchedulerEvent) event).getApplicationId());
      }
    } else if (event instanceof AppAttemptAddedSchedulerEvent) {
      addAttempt((AppAttemptAddedSchedulerEvent) event);
    } else {
      EventRepairs.around(event, this, lock, () -> super.handle(event));
    }
  }

  /** The new attempt keeps the context that the scheduler has at this moment. */
  private void addAttempt(AppAttemptAddedSchedulerEvent event) {

    RMContext real = rmContext;
    RMApp submitted = real.getRMApps().get(event.getApplicationAttemptId().getApplicationId());
    if (submitted == null) {
      super.handle(event);
      return;
    }
    setRMContext(events.context());
    try {
      AllocatorSeam.whileAddingAttempt(
          submitted, AskHook.class, getConfig(), () -> super.handle(event));
    } finally {
      setRMContext(real);
    }
  }

  @Override
  public void updateNodeResource(RMNode node, ResourceOption option) {
    lock.run(
        () ->
            parts.tracker.resize(
                node.getNodeID(), option, () -> super.updateNodeResource(node, option)));
  }

  @Override
  public void completedContainer(
      @Nullable RMContainer container, ContainerStatus status, RMContainerEventType event) {
    if (container != null && container.getExecutionType() == ExecutionType.OPPORTUNISTIC) {
      features.forEach(feature -> feature.beforeOpportunisticEnd(container));
    }
    super.completedContainer(container, status, event);
  }

  /** May be called without the lock, by an AM that releases a container. */
  @Override
  protected void completedContainerInternal(
      RMContainer container, ContainerStatus status, RMContainerEventType event) {
    if (event == RMContainerEventType.FINISHED || event == RMContainerEventType.RELEASED) {
      features.exited(container, status.getExitStatus());
    } else if (container.getState() == RMContainerState.ALLOCATED) {
      features.forEach(feature -> feature.takenBack(container));
    }
    QueueBooks.beforeEnd(container);
    parts.tracker.trackEnd(
        container,
        () -> lock.runEnd(() -> super.completedContainerInternal(container, status, event)));
  }

  /** Growth that its node has not confirmed in time is taken back, unless more has come. */
  @Override
  protected void rollbackContainerUpdate(ContainerId id) {
    FiCaSchedulerApp app = getCurrentAttemptForContainer(id);
    if (app != null && !ResizeBooks.hasUnseenGrowth(app, id)) {
      ResizeBooks.beforeResize(app, id);
      super.rollbackContainerUpdate(id);
    }
  }

  @Override
  @SuppressWarnings("rawtypes") // As Hadoop declares it.
  public boolean tryCommit(Resource cluster, ResourceCommitRequest commit, boolean updatePending) {
    boolean committed = super.tryCommit(cluster, commit, updatePending);
    if (committed) {
      parts.tracker.committed(commit);
    }
    return committed;
  }

  @Override
  public boolean moveReservedContainer(RMContainer reservation, FiCaSchedulerNode target) {
    lock.assertMayTake(getApplicationAttempt(reservation.getApplicationAttemptId()), target);
    return lock.call(() -> parts.tracker.move(reservation, target));
  }

  /** The placement constraint processor chooses its own nodes, and commits on its own threads. */
  @Override
  public boolean attemptAllocationOnNode(
      SchedulerApplicationAttempt app, SchedulingRequest request, SchedulerNode node) {
    lock.assertMayTake(app, node);
    AddedTags.refuse(request, BorrowedTag::is);
    return lock.call(
        () ->
            parts.tracker.beforePlacing((FiCaSchedulerApp) app, request, node.getNodeID())
                && super.attemptAllocationOnNode(app, request, node));
  }

  @Override
  public String moveApplication(ApplicationId id, String queue) throws YarnException {
    writeLock.lock();
    lock.holdEnds();
    try {
      parts.passes.startAfresh();
      SchedulerApplication<FiCaSchedulerApp> moved = applications.get(id);
      FiCaSchedulerApp app = moved == null ? null : moved.getCurrentAppAttempt();
      String path =
          app == null
              ? super.moveApplication(id, queue)
              : QueueBooks.move(this, app, queue, () -> super.moveApplication(id, queue));
      features.forEach(feature -> feature.moved(id));
      features.forEach(Feature::queuesChanged);
      return path;
    } finally {
      lock.resumeEnds();
      writeLock.unlock();
    }
  }

  /** Hadoop calls this under the lock only when it is about to change a priority. */
  @Override
  public Priority checkAndGetApplicationPriority(
      Priority priority, UserGroupInformation user, String queue, ApplicationId id)
      throws YarnException {
    if (lock.isHeld()) {
      changes.queuesChanged();
      changes.wake();
    }
    return super.checkAndGetApplicationPriority(priority, user, queue, id);
  }

  /** The reservation system resizes its queues here. */
  @Override
  public void setEntitlement(String queue, QueueEntitlement entitlement) throws YarnException {
    super.setEntitlement(queue, entitlement);
    lock.run(() -> features.forEach(Feature::queuesChanged));
    changes.queuesChanged();
    changes.wake();
  }

  /** Once the scheduler runs, only the activities API asks for this. */
  @Override
  public ActivitiesManager getActivitiesManager() {
    if (isInState(STATE.STARTED) && !lock.isHeld()) {
      parts.passes.watch();
      // A survey knows who is ahead. Where no node reports, no pass would record anything.
      parts.waiting.report();
      lock.run(parts.recordActivities);
    }
    return super.getActivitiesManager();
  }
}

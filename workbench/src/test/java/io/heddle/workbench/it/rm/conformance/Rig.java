package io.heddle.workbench.it.rm.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.heddle.workbench.cluster.sim.SimApp;
import io.heddle.workbench.cluster.sim.SimCluster;
import io.heddle.workbench.cluster.sim.SimNode;
import io.heddle.workbench.cluster.sim.SimRacks;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.hadoop.ha.HAServiceProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.MoveApplicationAcrossQueuesRequest;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceOption;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.event.Event;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.api.protocolrecords.UpdateNodeResourceRequest;
import org.apache.hadoop.yarn.server.api.records.NodeHealthStatus;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeDecommissioningEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeEventType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceUsage;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.jspecify.annotations.Nullable;

/**
 * A simulated cluster with the verbs that the scenarios are written in. Its queues are {@code a}
 * (50%), {@code p.b} and {@code p.c} (25% each), in every partition, with no limits in force.
 */
final class Rig implements AutoCloseable {
  static final String STOCK = CapacityScheduler.class.getName();
  static final String HEDDLE = "io.heddle.rm.HeddleScheduler";

  /** Name the stock scheduler here to see whether a scenario expects the right thing. */
  static final String UNDER_TEST = System.getProperty("heddle.conformance.scheduler", HEDDLE);

  static final String EXCLUSIVE = "gpu";
  static final String SHARED = "spare";

  private static final Duration PATIENCE =
      Duration.ofSeconds(Long.getLong("heddle.conformance.patience", 30));
  private static final int SETTLING_ROUNDS = 6;
  private static final HAServiceProtocol.StateChangeRequestInfo BY_HAND =
      new HAServiceProtocol.StateChangeRequestInfo(HAServiceProtocol.RequestSource.REQUEST_BY_USER);

  private final PluginLog log = new PluginLog();
  private final SimCluster cluster;
  private final Map<String, String> baseline;
  private final List<SimNode> nodes = new ArrayList<>();
  private final List<Job> jobs = new ArrayList<>();
  private final Map<ApplicationId, SimApp> apps = new LinkedHashMap<>();
  private Map<String, String> overrides = Map.of();

  /** Starts a cluster, with {@code extras} written as for {@link #configure}. */
  Rig(SimCluster.Builder builder, String scheduler, Mode mode, String... extras)
      throws IOException {
    List<String> lines = RigSettings.baseline();
    lines.add(YarnConfiguration.RM_SCHEDULER + "=" + scheduler);
    lines.addAll(mode.settings(scheduler));
    lines.addAll(List.of(extras));
    baseline = RigSettings.parse(lines);
    cluster = builder.setAll(baseline).start();
    if (cluster.context().isHAEnabled()) {
      becomeActive();
    }
    cluster
        .context()
        .getNodeLabelManager()
        .addToCluserNodeLabels(
            List.of(NodeLabel.newInstance(EXCLUSIVE, true), NodeLabel.newInstance(SHARED, false)));
  }

  SimCluster cluster() {
    return cluster;
  }

  ResourceManager rm() {
    return cluster.rm();
  }

  CapacityScheduler scheduler() {
    return cluster.scheduler();
  }

  /**
   * Refreshes the queues with these {@code key=value} lines in place of the last call's. A key that
   * does not start with {@code yarn.} or {@code heddle.} gets the Capacity Scheduler's prefix.
   */
  void configure(String... lines) throws IOException, YarnException {
    Map<String, String> wanted = RigSettings.parse(List.of(lines));
    Map<String, String> changes = new HashMap<>();
    overrides.keySet().forEach(key -> changes.put(key, baseline.getOrDefault(key, "")));
    changes.putAll(wanted);
    cluster.refreshQueues(changes);
    overrides = wanted;
  }

  void becomeActive() throws IOException {
    cluster.context().getRMAdminService().transitionToActive(BY_HAND);
    cluster.drain();
  }

  void becomeStandby() throws IOException {
    cluster.context().getRMAdminService().transitionToStandby(BY_HAND);
  }

  /** Registers every job's master again, as each does when it finds a new ResourceManager. */
  void reconnect() {
    jobs.forEach(job -> job.app().register());
  }

  NodeId node(int gb) {
    return nodes(1, gb).get(0);
  }

  NodeId node(int gb, String label) throws IOException {
    // Labelled by host before it joins, so that it is never in the default partition.
    NodeId id = NodeId.newInstance(SimRacks.host(900, nodes.size()), SimCluster.NODE_PORT);
    label(id, label);
    nodes.add(cluster.addNode(id.getHost(), id.getPort(), capacity(gb)));
    return id;
  }

  List<NodeId> nodes(int count, int gb) {
    return nodes(count, capacity(gb));
  }

  List<NodeId> nodes(int count, Resource capacity) {
    List<SimNode> added = cluster.addNodes(count, capacity);
    nodes.addAll(added);
    return added.stream().map(SimNode::id).toList();
  }

  void label(NodeId node, String label) throws IOException {
    cluster
        .context()
        .getNodeLabelManager()
        .replaceLabelsOnNode(
            Map.of(
                NodeId.newInstance(node.getHost(), 0), label.isEmpty() ? Set.of() : Set.of(label)));
    cluster.drain();
  }

  void shutDown(NodeId node) {
    cluster.node(node).unregister();
    cluster.drain();
  }

  void rejoin(NodeId node, int gb) {
    nodes.remove(cluster.node(node));
    nodes.add(cluster.addNode(node.getHost(), node.getPort(), capacity(gb)));
  }

  void setHealthy(NodeId node, boolean healthy) {
    SimNode reporter = cluster.node(node);
    reporter.report(
        status -> status.setNodeHealthStatus(NodeHealthStatus.newInstance(healthy, "", 0)));
    reporter.heartbeat();
    cluster.drain();
  }

  void resize(NodeId node, int gb) throws IOException, YarnException {
    cluster
        .context()
        .getRMAdminService()
        .updateNodeResource(
            UpdateNodeResourceRequest.newInstance(
                Map.of(node, ResourceOption.newInstance(capacity(gb), -1))));
    cluster.drain();
  }

  /** Starts a graceful decommission with no deadline. */
  void decommission(NodeId node) {
    dispatch(new RMNodeDecommissioningEvent(node, -1));
  }

  void recommission(NodeId node) {
    dispatch(new RMNodeEvent(node, RMNodeEventType.RECOMMISSION));
  }

  Job job(String queue) {
    return job(queue, "user");
  }

  Job job(String queue, String user) {
    return start(submit(queue, user, app -> {}));
  }

  Job job(String queue, Consumer<ApplicationSubmissionContext> customise) {
    return start(submit(queue, "user", customise));
  }

  /** A new job with one container of this size on each of these nodes. */
  Job fill(String queue, List<NodeId> where, int gb) {
    Job job = job(queue);
    where.forEach(node -> job.ask(Ask.of(1, gb).onlyOn(node.getHost())));
    until("the nodes are filled", () -> job.live().size() == where.size());
    assertThat(job.nodes()).containsExactlyInAnyOrderElementsOf(where);
    // Until its node has reported a container, the RM refuses to update it.
    round();
    return job;
  }

  ApplicationId submitManaged(String queue, Ask master) {
    return submit(
        queue,
        "user",
        app -> {
          app.setUnmanagedAM(false);
          app.setKeepContainersAcrossApplicationAttempts(true);
          app.setAMContainerResourceRequests(master.requests(-1));
        });
  }

  /** Waits for the application's current attempt and registers its master. */
  Job start(ApplicationId id) {
    SimApp app = apps.get(id);
    if (!app.rmApp().getApplicationSubmissionContext().getUnmanagedAM()) {
      until("the master has a container", () -> masterOf(id) != null);
    }
    app.register();
    Job job = new Job(cluster, app);
    jobs.add(job);
    return job;
  }

  @Nullable Container masterOf(ApplicationId id) {
    return apps.get(id).rmApp().getCurrentAppAttempt().getMasterContainer();
  }

  /** Ends a managed master with an error, and returns its successor. */
  Job failMaster(Job job) {
    jobs.remove(job);
    ApplicationAttemptId failed = job.app().attemptId();
    Container master = masterOf(job.id());
    cluster.node(master.getNodeId()).finish(master.getId(), 1);
    until("there is a new attempt", () -> !job.app().attemptId().equals(failed));
    return start(job.id());
  }

  void move(Job job, String queue) throws YarnException {
    rm().getClientRMService()
        .moveApplicationAcrossQueues(
            MoveApplicationAcrossQueuesRequest.newInstance(job.id(), queue));
  }

  void kill(Job job) {
    jobs.remove(job);
    kill(List.of(job.id()));
    apps.remove(job.id());
  }

  void killAll() {
    jobs.clear();
    List<ApplicationId> ids = List.copyOf(apps.keySet());
    apps.clear();
    kill(ids);
  }

  /** Ends containers on their nodes, which say so in their next heartbeats. */
  void finish(List<Container> containers) {
    containers.forEach(
        container -> cluster.node(container.getNodeId()).finish(container.getId(), 0));
  }

  /** Runs the preemption policy once. It warns in one round and kills in the next. */
  void preempt() {
    scheduler().getSchedulingMonitorManager().getAvailableSchedulingMonitor().invokePolicy();
    cluster.drain();
  }

  /** A heartbeat from every node, then a call from every job. */
  void round() {
    nodes.forEach(SimNode::heartbeat);
    cluster.drain();
    jobs.forEach(Job::poll);
    cluster.drain();
  }

  void until(String what, BooleanSupplier condition) {
    if (!eventually(condition)) {
      fail("Gave up waiting until %s. Containers by job: %s", what, census());
    }
  }

  /** Plays rounds until the condition holds. Returns false if patience runs out first. */
  boolean eventually(BooleanSupplier condition) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    for (int rounds = 0; !condition.getAsBoolean(); rounds++) {
      if (System.nanoTime() - deadline > 0) {
        return false;
      }
      if (rounds > nodes.size()) {
        pause();
      }
      round();
    }
    return true;
  }

  /** Gives the scheduler further chances to do what it should not. */
  void settle() {
    for (int i = 0; i < SETTLING_ROUNDS; i++) {
      pause();
      round();
    }
  }

  /** Waits until the job runs this many containers, and checks that it then gets no more. */
  void expect(Job job, int containers) {
    until(job.id() + " runs " + containers + " containers", () -> job.live().size() >= containers);
    settle();
    assertThat(job.live().size()).as("containers; by job: %s", census()).isEqualTo(containers);
  }

  NodeId awaitReservation() {
    AtomicReference<NodeId> reserved = new AtomicReference<>();
    until(
        "a node is reserved",
        () -> {
          scheduler().getAllNodes().stream()
              .filter(node -> node.getReservedContainer() != null)
              .forEach(node -> reserved.set(node.getNodeID()));
          return reserved.get() != null;
        });
    return reserved.get();
  }

  /** What the plugin has logged as a warning since the last call. */
  List<String> warnings() {
    return log.take();
  }

  long freeGb(NodeId node) {
    return scheduler().getNode(node).getUnallocatedResource().getMemorySize() / 1024;
  }

  /** What a queue uses and has reserved in a partition. */
  long usedGb(String queue, String partition) {
    ResourceUsage usage = scheduler().getQueue(queue).getQueueResourceUsage();
    return usage.getUsed(partition).getMemorySize() / 1024;
  }

  /** Ends every application, checks that nothing is left charged, and removes every node. */
  void reset() throws IOException, YarnException {
    try {
      killAll();
      for (FiCaSchedulerNode node : scheduler().getAllNodes()) {
        assertThat(node.getReservedContainer()).as("reservation on %s", node).isNull();
        // A node's room is free only once it has reported that the containers are gone.
        until(node + " is empty", () -> node.getAllocatedResource().getMemorySize() == 0);
      }
      for (String partition : List.of("", EXCLUSIVE, SHARED)) {
        assertThat(usedGb("root", partition)).as("use of partition '%s'", partition).isZero();
      }
      assertThat(warnings()).isEmpty();
    } finally {
      nodes.forEach(SimNode::unregister);
      nodes.clear();
      cluster.drain();
      if (!overrides.isEmpty()) {
        configure();
      }
    }
  }

  @Override
  public void close() {
    cluster.close();
    log.close();
  }

  private ApplicationId submit(
      String queue, String user, Consumer<ApplicationSubmissionContext> customise) {
    SimApp app = cluster.submit(user, customise.andThen(submission -> submission.setQueue(queue)));
    apps.put(app.id(), app);
    return app.id();
  }

  private void kill(List<ApplicationId> ids) {
    ids.forEach(id -> dispatch(new RMAppEvent(id, RMAppEventType.KILL, "The scenario is over")));
    until(
        "the applications have ended",
        () -> ids.stream().noneMatch(scheduler().getSchedulerApplications()::containsKey));
    cluster.drain();
  }

  void dispatch(Event<?> event) {
    cluster.context().getDispatcher().getEventHandler().handle(event);
    cluster.drain();
  }

  private List<Integer> census() {
    return jobs.stream().map(job -> job.live().size()).toList();
  }

  private static Resource capacity(int gb) {
    return Resource.newInstance(gb * 1024, 64);
  }

  /** Leaves the processor to the scheduler's own threads. */
  private static void pause() {
    LockSupport.parkNanos(1_000_000);
  }
}

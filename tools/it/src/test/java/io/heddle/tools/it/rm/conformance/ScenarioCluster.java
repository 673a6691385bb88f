package io.heddle.tools.it.rm.conformance;

import static io.heddle.tools.it.rm.conformance.ScenarioSettings.EXCLUSIVE;
import static io.heddle.tools.it.rm.conformance.ScenarioSettings.SHARED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.heddle.tools.cluster.sim.SimAdmin;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.cluster.sim.SimRacks;
import io.heddle.tools.it.fixture.LogWatch;
import io.heddle.tools.it.fixture.TestCluster;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceUsage;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.log4j.Level;
import org.jspecify.annotations.Nullable;

/**
 * The jobs of one scenario, and the rounds in which they and the nodes report. Nodes are sized in
 * gigabytes, and the queues are those of {@link ScenarioSettings}.
 */
final class ScenarioCluster {
  private static final Duration PATIENCE =
      Duration.ofSeconds(Long.getLong("heddle.conformance.patience", 30));
  private static final int SETTLING_ROUNDS = 6;

  private final TestCluster fixture;
  private final SimCluster cluster;

  /** The plugin survives its own faults, so only its log shows them. */
  private final LogWatch log;

  private final List<Job> jobs = new ArrayList<>();
  private final Map<ApplicationId, SimApp> apps = new HashMap<>();

  /** Joins the cluster that {@link ScenarioSettings#start} has started, until the test ends. */
  ScenarioCluster(TestCluster fixture) {
    this.fixture = fixture;
    this.cluster = fixture.sim();
    this.log = fixture.closeLater(new LogWatch("io.heddle.rm", Level.WARN));
  }

  /** Starts a cluster for one test, as {@link ScenarioSettings#start} does. */
  static ScenarioCluster start(TestCluster fixture, SimCluster.Builder builder, String... extras)
      throws IOException {
    ScenarioSettings.start(fixture, builder, extras);
    return new ScenarioCluster(fixture);
  }

  SimCluster sim() {
    return cluster;
  }

  SimAdmin admin() {
    return cluster.admin();
  }

  CapacityScheduler scheduler() {
    return cluster.scheduler();
  }

  /**
   * Refreshes the queues with these {@code key=value} lines in place of the last call's. A key that
   * does not start with {@code yarn.} or {@code heddle.} gets the Capacity Scheduler's prefix.
   */
  void configure(String... lines) throws IOException, YarnException {
    fixture.configure(ScenarioSettings.parse(List.of(lines)));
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
    NodeId id =
        NodeId.newInstance(SimRacks.host(900, cluster.nodes().size()), SimCluster.NODE_PORT);
    admin().label(id.getHost(), label);
    cluster.addNode(id.getHost(), id.getPort(), capacity(gb));
    return id;
  }

  List<NodeId> nodes(int count, int gb) {
    return nodes(count, capacity(gb));
  }

  List<NodeId> nodes(int count, Resource capacity) {
    return cluster.addNodes(count, capacity).stream().map(SimNode::id).toList();
  }

  void shutDown(NodeId node) {
    cluster.node(node).unregister();
    cluster.drain();
  }

  void rejoin(NodeId node, int gb) {
    cluster.addNode(node.getHost(), node.getPort(), capacity(gb));
  }

  void setHealthy(NodeId node, boolean healthy) {
    cluster.node(node).reportHealth(healthy);
    cluster.drain();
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

  void kill(Job job) {
    jobs.remove(job);
    admin().kill(List.of(apps.remove(job.id()).rmApp()));
  }

  void killAll() {
    jobs.clear();
    apps.clear();
    admin().killAll();
  }

  /** Ends containers on their nodes, which say so in their next heartbeats. */
  void finish(List<Container> containers) {
    containers.forEach(
        container -> cluster.node(container.getNodeId()).finish(container.getId(), 0));
  }

  /** Runs the preemption policy once. It warns in one round and kills in the next. */
  void preempt() {
    cluster.runPreemptionPolicy();
    cluster.drain();
  }

  /** A heartbeat from every node, then a call from every job. */
  void round() {
    cluster.heartbeatAll();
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
      if (rounds > cluster.nodes().size()) {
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
    List<NodeId> reserved = new ArrayList<>();
    until("a node is reserved", () -> reserved.addAll(cluster.reservedNodes()));
    return reserved.get(reserved.size() - 1);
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

  /** Ends every application, checks that nothing is left charged, and empties the cluster. */
  void reset() throws IOException, YarnException {
    killAll();
    for (FiCaSchedulerNode node : scheduler().getAllNodes()) {
      assertThat(node.getReservedContainer()).as("reservation on %s", node).isNull();
      // A node's room is free only once it has reported that the containers are gone.
      until(node + " is empty", () -> node.getAllocatedResource().getMemorySize() == 0);
    }
    for (String partition : List.of("", EXCLUSIVE, SHARED)) {
      assertThat(usedGb("root", partition)).as("use of partition '%s'", partition).isZero();
    }
    fixture.reset();
    assertThat(warnings()).isEmpty();
  }

  private ApplicationId submit(
      String queue, String user, Consumer<ApplicationSubmissionContext> customise) {
    SimApp app = cluster.submit(user, customise.andThen(submission -> submission.setQueue(queue)));
    apps.put(app.id(), app);
    return app.id();
  }

  private List<Integer> census() {
    return jobs.stream().map(job -> job.live().size()).toList();
  }

  static Resource capacity(int gb) {
    return Resource.newInstance(gb * 1024, 64);
  }

  /** Leaves the processor to the scheduler's own threads. */
  private static void pause() {
    LockSupport.parkNanos(1_000_000);
  }
}

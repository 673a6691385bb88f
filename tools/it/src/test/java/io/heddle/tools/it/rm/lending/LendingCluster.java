package io.heddle.tools.it.rm.lending;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.fixture.Grants.ids;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.Await;
import io.heddle.tools.cluster.sim.Metrics;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.cluster.sim.VirtualClock;
import io.heddle.tools.it.fixture.TestCluster;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.ResourceUtilization;
import org.apache.hadoop.yarn.server.api.records.NodeStatus;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.jspecify.annotations.Nullable;

/**
 * Four nodes of 64 GB that report a guard, and the use that a test gives them, and the queues
 * {@code a}, {@code b} and {@code c}, of which only {@code b} may borrow.
 */
final class LendingCluster {
  static final String CAPACITY = "yarn.scheduler.capacity.";
  static final String LENDING = "heddle.scheduler.lending.";
  static final int NODE_MB = 64 * 1024;
  static final int NODE_VCORES = 32;

  final SimCluster sim;
  final List<SimNode> nodes;

  /** Null for a cluster that restarts, which runs in real time. */
  private final @Nullable VirtualClock clock;

  private final Map<SimApp, List<Container>> granted = new LinkedHashMap<>();
  private final Map<SimApp, List<ContainerStatus>> ended = new HashMap<>();
  private long now;

  private LendingCluster(SimCluster sim, @Nullable VirtualClock clock) {
    this.sim = sim;
    this.clock = clock;
    this.nodes = sim.addNodes(4, nodeSize());
    nodes.forEach(node -> use(node, 0.4, 0.1));
  }

  static SimCluster.Builder settings() {
    SimCluster.Builder builder =
        SimCluster.builder()
            .heddle()
            .set("heddle.scheduler.pass.max-time", "1m")
            .set(LENDING + "enabled", true)
            .set(LENDING + "window", "1s")
            .set(CAPACITY + "root.queues", "a,b,c")
            .set(CAPACITY + "root.b.heddle.use-lent-room", true);
    Map.of("a", 50, "b", 25, "c", 25)
        .forEach(
            (queue, share) ->
                builder
                    .set(CAPACITY + "root." + queue + ".capacity", share)
                    .set(CAPACITY + "root." + queue + ".user-limit-factor", 100));
    return builder;
  }

  static LendingCluster start(TestCluster fixture, SimCluster.Builder settings) {
    VirtualClock clock = new VirtualClock();
    return new LendingCluster(fixture.start(settings.onClock(clock)), clock);
  }

  static LendingCluster startInRealTime(TestCluster fixture, SimCluster.Builder settings) {
    return new LendingCluster(fixture.start(settings), null);
  }

  static Resource nodeSize() {
    return Resource.newInstance(NODE_MB, NODE_VCORES);
  }

  static long metric(String name) {
    return Metrics.read("HeddleScheduler", name);
  }

  /** Has a node report these shares of its memory and processors as used by its containers. */
  void use(SimNode node, double memory, double cpu) {
    use(node, memory, cpu, status -> {});
  }

  void use(SimNode node, double memory, double cpu, Consumer<NodeStatus> more) {
    node.claimGuard();
    ResourceUtilization used =
        ResourceUtilization.newInstance((int) (memory * NODE_MB), 0, (float) cpu * NODE_VCORES);
    node.report(
        status -> {
          status.setNodeUtilization(used);
          status.setContainersUtilization(used);
          more.accept(status);
        });
  }

  /** Starts an application that asks for containers of 4 GB. */
  SimApp ask(String queue, int count, String... tags) {
    SimApp app = start(queue, tags);
    call(app, anywhere(count, 4));
    return app;
  }

  SimApp start(String queue, String... tags) {
    SimApp app =
        sim.submit(
            "user",
            submission -> {
              submission.setQueue(queue);
              submission.setApplicationTags(Set.of(tags));
            });
    app.register();
    granted.put(app, new ArrayList<>());
    ended.put(app, new ArrayList<>());
    return app;
  }

  /** Fills all own room from one queue. */
  SimApp fill(String queue) {
    SimApp app = ask(queue, 64);
    assertThat(running(app)).hasSize(64);
    return app;
  }

  void call(SimApp app, ResourceRequest... asks) {
    takeIn(app, app.allocate(List.of(asks), List.of()));
  }

  void release(SimApp app, List<Container> containers) {
    takeIn(app, app.allocate(List.of(), ids(containers)));
  }

  private void takeIn(SimApp app, AllocateResponse reply) {
    requireNonNull(granted.get(app)).addAll(reply.getAllocatedContainers());
    ended(app).addAll(reply.getCompletedContainersStatuses());
    if (clock != null) {
      reply.getAllocatedContainers().forEach(container -> clock.started(container.getId()));
    }
    sim.drain();
  }

  /** Lets time pass, with a heartbeat of every node and AM each quarter of a second. */
  void run(double seconds) {
    for (int beat = 0; beat < seconds * 4; beat++) {
      now += 250;
      requireNonNull(clock).moveTo(now);
      beat();
    }
  }

  void runUntil(String what, BooleanSupplier condition) {
    Await.until(
        what,
        () -> {
          beat();
          return condition.getAsBoolean();
        });
  }

  private void beat() {
    sim.heartbeatAll();
    granted.keySet().forEach(this::call);
  }

  List<Container> running(SimApp app) {
    Set<ContainerId> over =
        ended(app).stream().map(ContainerStatus::getContainerId).collect(Collectors.toSet());
    return requireNonNull(granted.get(app)).stream()
        .filter(one -> !over.contains(one.getId()))
        .toList();
  }

  List<Container> running(SimApp app, SimNode node) {
    return running(app).stream().filter(one -> one.getNodeId().equals(node.id())).toList();
  }

  List<ContainerStatus> ended(SimApp app) {
    return requireNonNull(ended.get(app));
  }

  void kill(SimApp app) {
    granted.remove(app);
    sim.admin().kill(List.of(app.rmApp()));
  }

  long totalGb(SimNode node) {
    return requireNonNull(node.inScheduler()).getTotalResource().getMemorySize() / 1024;
  }

  /** The cluster's total, which its partitions' must add up to. */
  long totalGb() {
    long total = sim.scheduler().getClusterResource().getMemorySize();
    RMNodeLabelsManager labels = sim.context().getNodeLabelManager();
    assertThat(
            labels.pullRMNodeLabelsInfo().stream()
                .mapToLong(label -> label.getResource().getMemorySize())
                .sum())
        .isEqualTo(total);
    return total / 1024;
  }
}

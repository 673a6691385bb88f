package io.heddle.tools.it.rm.lending;

import static io.heddle.tools.it.fixture.Asks.request;
import static io.heddle.tools.it.rm.lending.LendingCluster.LENDING;
import static io.heddle.tools.it.rm.lending.LendingCluster.NODE_MB;
import static io.heddle.tools.it.rm.lending.LendingCluster.metric;
import static io.heddle.tools.it.rm.lending.LendingCluster.nodeSize;
import static io.heddle.tools.it.rm.lending.LendingCluster.settings;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.it.fixture.TestCluster;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random histories, after each step of which the sizes must add up. */
@Tag("every-version")
class LendingHistoryTest {
  @RegisterExtension static final TestCluster FIXTURE = new TestCluster();

  private LendingCluster cluster;
  private Random dice;
  private final List<SimApp> borrowers = new ArrayList<>();
  private final List<SimApp> others = new ArrayList<>();
  private int asks;

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void ownRoomAndTotalsStayTrue(int seed) throws Exception {
    dice = new Random(seed);
    cluster =
        LendingCluster.start(FIXTURE, seed % 2 == 0 ? settings() : settings().dominantResources());
    others.addAll(List.of(cluster.ask("a", 50), cluster.ask("c", 50)));
    borrowers.addAll(
        List.of(cluster.ask("b", 50), cluster.ask("c", 50, "heddle.use-lent-room=true")));
    for (int step = 0; step < 200; step++) {
      step();
      cluster.run(1);
      check();
    }
    assertThat(metric("BorrowedContainers")).isGreaterThan(20);
    assertThat(metric("TakenBackContainers")).isPositive();
    assertThat(metric("PassFailures") + metric("PolicyFailures")).isZero();

    cluster.sim.nodes().stream()
        .filter(LendingHistoryTest::drains)
        .forEach(node -> cluster.sim.admin().recommission(node.id()));
    Stream.concat(borrowers.stream(), others.stream()).forEach(cluster::kill);
    cluster.run(2);
    assertThat(cluster.totalGb()).isEqualTo(64L * cluster.sim.scheduler().getNumClusterNodes());
    assertThat(cluster.sim.scheduler().getRootQueue().getUsedResources().getMemorySize()).isZero();
  }

  private void step() throws IOException, YarnException {
    SimNode node = pick(cluster.sim.nodes());
    SimApp app = pick(dice.nextBoolean() ? borrowers : others);
    switch (dice.nextInt(16)) {
      case 0, 1, 2 ->
          cluster.call(
              app,
              request(
                  1,
                  ++asks,
                  ResourceRequest.ANY,
                  1 + dice.nextInt(20),
                  2 << dice.nextInt(3),
                  true));
      case 3, 4, 5 ->
          node.containers().stream()
              .filter(any -> dice.nextInt(3) == 0)
              .forEach(one -> node.finish(one.getId(), 0));
      case 6 ->
          cluster.release(
              app, cluster.running(app).stream().filter(any -> dice.nextInt(4) == 0).toList());
      case 7 -> cluster.use(node, 0.99, 0.1);
      case 8, 9, 10 ->
          cluster.sim.nodes().forEach(each -> cluster.use(each, 0.3 + dice.nextDouble() / 5, 0.1));
      case 11 -> {
        if (drains(node)) {
          cluster.sim.admin().recommission(node.id());
        } else if (node.inScheduler() != null) {
          cluster.sim.admin().decommission(node.id());
        }
      }
      case 12 -> {
        cluster.sim.remove(List.of(node));
        cluster.use(cluster.sim.addNode(nodeSize()), 0.4, 0.1);
      }
      case 13 ->
          cluster
              .sim
              .admin()
              .move(
                  borrowers.get(1).id(),
                  borrowers.get(1).rmApp().getQueue().endsWith("c") ? "a" : "c");
      case 14 -> cluster.sim.refreshQueues(Map.of(LENDING + "enabled", "" + (dice.nextInt(5) > 0)));
      default -> {
        cluster.kill(borrowers.get(0));
        borrowers.set(0, cluster.ask("b", 50));
      }
    }
  }

  private void check() {
    Set<ApplicationAttemptId> notBorrowing =
        others.stream().map(SimApp::attemptId).collect(Collectors.toSet());

    for (SchedulerNode node : cluster.sim.scheduler().getAllNodes()) {
      long theirs =
          node.getCopiedListOfRunningContainers().stream()
              .filter(one -> notBorrowing.contains(one.getApplicationAttemptId()))
              .mapToLong(one -> one.getAllocatedResource().getMemorySize())
              .sum();
      assertThat(theirs).isLessThanOrEqualTo(NODE_MB);
      assertThat(node.getTotalResource().getMemorySize())
          .isBetween(node.getAllocatedResource().getMemorySize(), Math.round(1.3 * NODE_MB));
      assertThat(node.getRMNode().getTotalCapability().getMemorySize())
          .isLessThanOrEqualTo(NODE_MB);
    }
    if (cluster.totalGb() != nodesGb()) {
      // An exit that is reported after a round leaves the cluster's total in the next.
      cluster.run(0.25);
    }
    assertThat(cluster.totalGb()).isEqualTo(nodesGb());
    assertThat(cluster.sim.scheduler().getMaximumResourceCapability().getMemorySize())
        .isLessThanOrEqualTo(NODE_MB);
    others.forEach(
        app ->
            assertThat(cluster.ended(app))
                .noneMatch(end -> end.getExitStatus() == ContainerExitStatus.PREEMPTED));
  }

  private long nodesGb() {
    return cluster.sim.scheduler().getAllNodes().stream()
            .mapToLong(node -> node.getTotalResource().getMemorySize())
            .sum()
        / 1024;
  }

  private static boolean drains(SimNode node) {
    SchedulerNode known = node.inScheduler();
    return known != null && known.getRMNode().getState() == NodeState.DECOMMISSIONING;
  }

  private <T> T pick(List<T> all) {
    return all.get(dice.nextInt(all.size()));
  }
}

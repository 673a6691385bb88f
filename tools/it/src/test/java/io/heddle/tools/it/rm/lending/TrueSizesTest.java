package io.heddle.tools.it.rm.lending;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.rm.lending.LendingCluster.CAPACITY;
import static io.heddle.tools.it.rm.lending.LendingCluster.LENDING;
import static io.heddle.tools.it.rm.lending.LendingCluster.metric;
import static io.heddle.tools.it.rm.lending.LendingCluster.nodeSize;
import static io.heddle.tools.it.rm.lending.LendingCluster.settings;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.it.fixture.TestCluster;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceOption;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeResourceUpdateEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Lending leaves no trace in what nodes, and the cluster, are known to have. */
@Tag("every-version")
class TrueSizesTest {
  @RegisterExtension static final TestCluster FIXTURE = new TestCluster();

  private LendingCluster cluster;
  private SimApp a;
  private SimApp b;
  private SimNode first;

  private void borrowAll(LendingCluster started) {
    cluster = started;
    first = cluster.nodes.get(0);
    a = cluster.fill("a");
    b = cluster.ask("b", 400);
  }

  private void borrowAll(SimCluster.Builder settings) {
    borrowAll(LendingCluster.start(FIXTURE, settings));
    cluster.run(3);
    assertThat(cluster.totalGb()).isEqualTo(320);
  }

  private long reportedGb(SimNode node) {
    return requireNonNull(cluster.sim.context().getRMNodes().get(node.id()))
            .getTotalCapability()
            .getMemorySize()
        / 1024;
  }

  private long maximumGb() {
    return cluster.sim.scheduler().getMaximumResourceCapability().getMemorySize() / 1024;
  }

  @Test
  void theMaximumAllocationStaysTrueAsNodesLeaveAndLendingNeverCompounds() {
    borrowAll(settings());
    cluster.run(20);
    assertThat(cluster.running(b)).hasSize(16);
    assertThat(maximumGb()).isEqualTo(64);
    assertThat(reportedGb(first)).isEqualTo(64);

    cluster.sim.remove(List.of(first));
    assertThat(maximumGb()).isEqualTo(64);
    assertThat(cluster.totalGb()).isEqualTo(240);

    cluster.kill(b);
    cluster.run(2);
    assertThat(cluster.totalGb()).isEqualTo(192);
    assertThat(metric("BorrowedMB")).isZero();
  }

  @Test
  void aResizeIsTheNewTrueSizeAndItsTimeoutKillsNothingThatFits() throws Exception {
    borrowAll(settings());
    cluster.sim.dispatch(
        new RMNodeResourceUpdateEvent(
            first.id(), ResourceOption.newInstance(Resource.newInstance(68 * 1024, 32), 0)));
    cluster.run(3);

    // One more in its own room, and one in the 20.4 GB that it now lends.
    assertThat(cluster.running(b, first)).hasSize(6);
    assertThat(cluster.totalGb(first)).isEqualTo(68 + 20);
    assertThat(cluster.totalGb()).isEqualTo(260 + 68);
    assertThat(maximumGb()).isEqualTo(68);

    cluster.running(b, first).subList(0, 2).forEach(cluster.sim::finish);
    cluster.run(3);
    assertThat(cluster.ended(a)).isEmpty();
    assertThat(cluster.ended(b)).hasSize(2);

    cluster.sim.admin().resize(first.id(), nodeSize());
    assertThat(maximumGb()).isEqualTo(64);
  }

  @Test
  void aNodeThatWasMadeTooSmallLendsNoMore() throws Exception {
    borrowAll(settings());
    cluster.sim.admin().resize(first.id(), Resource.newInstance(60 * 1024, 32));
    cluster.running(b, first).forEach(cluster.sim::finish);
    cluster.run(3);

    assertThat(cluster.running(b, first)).isEmpty();
    assertThat(cluster.totalGb(first)).isEqualTo(60);
    assertThat(cluster.ended(a)).isEmpty();
  }

  @Test
  void aDrainingNodeNeverGrowsAndComesBackAtItsSizeWithNothingKilled() {
    borrowAll(settings());
    cluster.sim.admin().decommission(first.id());
    cluster.run(2);
    assertThat(reportedGb(first)).isEqualTo(64);

    cluster.sim.finish(cluster.running(a, first).get(0));
    cluster.sim.finish(cluster.running(b, first).get(0));
    cluster.run(2);
    assertThat(reportedGb(first)).isEqualTo(60);
    assertThat(cluster.totalGb(first)).isEqualTo(72);
    assertThat(maximumGb()).isEqualTo(64);

    cluster.sim.admin().recommission(first.id());
    cluster.run(3);
    assertThat(reportedGb(first)).isEqualTo(64);
    assertThat(cluster.totalGb()).isEqualTo(320);
    assertThat(cluster.ended(a)).hasSize(1);
    assertThat(cluster.ended(b)).hasSize(1);
  }

  @Test
  void aNodeManagersRestartChangesNothing() {
    borrowAll(settings());
    first.register();
    cluster.run(3);

    assertThat(cluster.running(b)).hasSize(16);
    assertThat(cluster.totalGb(first)).isEqualTo(80);
    assertThat(reportedGb(first)).isEqualTo(64);
  }

  @Test
  void borrowedRoomFollowsItsNodeToAnotherPartitionAndItsJobToAnotherQueue() throws Exception {
    borrowAll(
        settings()
            .set(YarnConfiguration.NODE_LABELS_ENABLED, true)
            .set(CAPACITY + "root.accessible-node-labels", "*"));
    cluster.sim.admin().addLabel("x", true);
    cluster.sim.admin().label(first.host(), "x");
    cluster.sim.admin().move(b.id(), "c");
    cluster.run(2);
    assertThat(
            cluster
                .sim
                .context()
                .getNodeLabelManager()
                .getResourceByLabel("x", nodeSize())
                .getMemorySize())
        .isEqualTo(80 * 1024);
    assertThat(cluster.totalGb()).isEqualTo(320);

    cluster.running(b).forEach(cluster.sim::finish);
    cluster.run(2);
    assertThat(cluster.running(b)).isEmpty();
    assertThat(cluster.sim.context().getNodeLabelManager().getResourceByLabel("x", nodeSize()))
        .isEqualTo(nodeSize());
    assertThat(cluster.totalGb()).isEqualTo(256);
  }

  @Test
  void switchedOffItKillsNothingButStillGuardsWhatIsBorrowed() throws Exception {
    borrowAll(settings());
    cluster.sim.refreshQueues(Map.of(LENDING + "enabled", "false"));
    cluster.run(3);
    assertThat(cluster.running(b)).hasSize(16);

    cluster.use(first, 0.99, 0.1);
    cluster.run(1);
    assertThat(cluster.running(b)).hasSize(14);

    cluster.running(b).forEach(cluster.sim::finish);
    cluster.run(2);
    assertThat(cluster.running(b)).isEmpty();
    assertThat(cluster.totalGb()).isEqualTo(256);
    assertThat(metric("LentMB")).isZero();
  }

  @Test
  void aRestartedRmGuardsWhatWasBorrowedAndStockLetsItRunOut() {
    borrowAll(
        LendingCluster.startInRealTime(
            FIXTURE, settings().recoverable().set(LENDING + "window", "100ms")));
    cluster.runUntil("all lent room to be borrowed", () -> cluster.running(b).size() == 16);

    restart(Map.of());
    cluster.call(b, anywhere(400, 4));
    assertThat(cluster.totalGb()).isEqualTo(320);
    assertThat(reportedGb(first)).isEqualTo(64);
    assertThat(maximumGb()).isEqualTo(64);
    cluster.use(first, 0.99, 0.1);
    cluster.runUntil("room to be taken back", () -> cluster.running(b, first).size() <= 2);
    assertThat(cluster.running(b).size() - cluster.running(b, first).size()).isEqualTo(12);

    restart(Map.of(YarnConfiguration.RM_SCHEDULER, CapacityScheduler.class.getName()));
    assertThat(cluster.totalGb()).isEqualTo(256);
    assertThat(cluster.nodes.get(1).containers()).hasSize(20);
    assertThat(requireNonNull(cluster.nodes.get(1).inScheduler()).getNumContainers()).isEqualTo(20);
    assertThat(cluster.ended(a)).isEmpty();
  }

  @Test
  void anRmThatRestartsWithLendingOffKnowsExactlyWhatWasBorrowed() {
    borrowAll(
        LendingCluster.startInRealTime(
            FIXTURE, settings().recoverable().set(LENDING + "window", "100ms")));
    cluster.runUntil("all lent room to be borrowed", () -> cluster.running(b).size() == 16);
    // The node's containers now fit its size, which so says nothing of who borrowed.
    cluster.running(a, first).subList(0, 4).forEach(one -> first.finish(one.getId(), 0));

    restart(Map.of(LENDING + "enabled", "false"));
    assertThat(cluster.totalGb(first)).isEqualTo(80);
    cluster.use(first, 1.3, 0.1);
    cluster.runUntil("room to be taken back", () -> cluster.running(b, first).isEmpty());
    assertThat(cluster.ended(a)).allMatch(end -> end.getExitStatus() == 0);
  }

  private void restart(Map<String, String> changes) {
    cluster.sim.restart(changes);
    cluster.sim.heartbeatAll();
    cluster.sim.heartbeatAll();
    a.register();
    b.register();
  }
}

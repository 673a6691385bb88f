package io.heddle.tools.it.rm.policy;

import static io.heddle.tools.it.rm.policy.Policies.GPU;
import static io.heddle.tools.it.rm.policy.Policies.configure;
import static io.heddle.tools.it.rm.policy.Policies.memory;
import static io.heddle.tools.it.rm.policy.Policies.occupy;
import static io.heddle.tools.it.rm.policy.Policies.place;
import static io.heddle.tools.it.rm.policy.Policies.placeOne;
import static io.heddle.tools.it.rm.policy.Policies.size;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.it.fixture.TestCluster;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.ResourceUtilization;
import org.apache.hadoop.yarn.server.api.records.OpportunisticContainersStatus;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeImpl;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What both policies promise under either scheduler. */
abstract class RankingCases {
  SimCluster cluster;

  @BeforeEach
  void join(TestCluster fixture) {
    cluster = fixture.sim();
  }

  @Test
  void spreadGivesEveryContainerItsOwnNode() {
    cluster.addNodes(1000, memory(64));

    assertThat(place(cluster.startApp("spread"), 200, size(4, 1)))
        .hasSize(200)
        .doesNotHaveDuplicates();
  }

  @Test
  void spreadFillsSmallAndLargeNodesToTheSameShare() {
    List<SimNode> small = cluster.addNodes(2, size(32, 64));
    List<SimNode> large = cluster.addNodes(2, size(256, 64));

    place(cluster.startApp("spread"), 36, size(4, 1));

    assertThat(small).extracting(Policies::usedGb).containsOnly(8L);
    assertThat(large).extracting(Policies::usedGb).containsOnly(64L);
  }

  @Test
  void spreadCountsEveryTypeByItsWeight() throws Exception {
    List<SimNode> nodes = cluster.addNodes(3, size(100, 100, 10));
    SimApp app = cluster.startApp("spread");
    occupy(app, nodes.get(0), size(30, 1, 0));
    occupy(app, nodes.get(1), size(1, 40, 0));
    occupy(app, nodes.get(2), size(1, 1, 5));
    assertThat(placeOne(app, size(1, 1))).isSameAs(nodes.get(0));

    configure(cluster, Map.of("spread.weights", "memory-mb=2"));
    assertThat(placeOne(app, size(1, 1))).isSameAs(nodes.get(1));

    configure(cluster, Map.of("spread.weights", GPU + "=0"));
    assertThat(placeOne(app, size(1, 1))).isSameAs(nodes.get(2));
  }

  @Test
  void packKeepsLargeRequestsPlaceableAndHostsEmpty() {
    cluster.addNodes(100, memory(64));
    SimApp app = cluster.startApp("pack");

    assertThat(new HashSet<>(place(app, 1000, size(2, 1)))).hasSize(32);
    assertThat(place(app, 50, size(48, 1))).hasSize(50);
  }

  @Test
  void packKeepsWorkWithoutGpusOffNodesWithFreeGpus() {
    SimNode gpuNode = cluster.addNodes(1, size(64, 16, 4)).get(0);
    SimNode plain = cluster.addNodes(1, size(256, 64, 0)).get(0);
    SimApp app = cluster.startApp("pack");
    place(app, 1, size(16, 4, 1));

    assertThat(place(app, 6, size(8, 4))).containsOnly(plain);
    assertThat(place(app, 3, size(16, 4, 1))).containsOnly(gpuNode);
  }

  @Test
  void packKeepsWholeGpuNodesForLargeRequests() {
    SimNode large = cluster.addNodes(1, size(256, 64, 8)).get(0);
    List<SimNode> small = cluster.addNodes(2, size(256, 64, 2));
    SimApp app = cluster.startApp("pack");

    assertThat(place(app, 4, size(16, 4, 1))).isSubsetOf(small);
    assertThat(placeOne(app, size(128, 32, 8))).isSameAs(large);
  }

  @Test
  void packStopsAtItsThresholdAndThenSharesOutTheRest() throws Exception {
    configure(cluster, Map.of("pack.threshold", "0.5"));
    List<SimNode> nodes = cluster.addNodes(4, memory(64));
    SimApp app = cluster.startApp("pack");

    place(app, 20, size(4, 1));
    assertThat(nodes).extracting(Policies::usedGb).containsExactlyInAnyOrder(32L, 32L, 16L, 0L);

    place(app, 20, size(4, 1));
    assertThat(nodes).extracting(Policies::usedGb).containsOnly(40L);
  }

  @Test
  void theLoadGuardPutsBusyMachinesLast() throws Exception {
    configure(
        cluster,
        Map.of(
            "pack.load-guard.cpu-threshold", "0.8",
            "pack.load-guard.memory-threshold", "0.9",
            "pack.load-guard.warm-up", "0"));
    List<SimNode> nodes = cluster.addNodes(3, size(64, 16));
    SimApp app = cluster.startApp("pack");
    occupy(app, nodes.get(0), size(32, 1));
    occupy(app, nodes.get(1), size(16, 1));
    measure(nodes.get(0), 1, 13);
    measure(nodes.get(1), 58, 1);

    assertThat(placeOne(app, size(8, 1))).isSameAs(nodes.get(2));

    measure(nodes.get(1), 57, 1);
    assertThat(placeOne(app, size(48, 1))).isSameAs(nodes.get(1));
    assertThat(placeOne(app, size(32, 1))).isSameAs(nodes.get(2));
    assertThat(placeOne(app, size(32, 1))).as("the last resort").isSameAs(nodes.get(0));
  }

  @Test
  void theLoadGuardCountsContainersTooNewToBeMeasured() throws Exception {
    configure(
        cluster,
        Map.of("pack.load-guard.memory-threshold", "0.6", "pack.load-guard.warm-up", "1h"));
    List<SimNode> nodes = cluster.addNodes(2, memory(64));
    measure(nodes.get(0), 24, 0);
    SimApp app = cluster.startApp("pack");
    occupy(app, nodes.get(0), size(8, 1));

    // 24 GB measured and 16 GB new are over 60%.
    assertThat(Collections.frequency(place(app, 5, size(8, 1)), nodes.get(0))).isOne();

    configure(cluster, Map.of("pack.load-guard.warm-up", "0"));
    measure(nodes.get(1), 60, 0);
    assertThat(place(app, 4, size(8, 1))).containsOnly(nodes.get(0));
  }

  @Test
  void theLoadGuardMeasuresAgainstTheMachineAndNotYarnsPartOfIt() throws Exception {
    configure(cluster, Map.of("spread.load-guard.cpu-threshold", "0.5"));
    SimNode large = cluster.addNodes(1, size(64, 16)).get(0);
    SimNode small = cluster.addNodes(1, size(128, 64)).get(0);
    Map<NodeId, RMNode> registered = cluster.context().getRMNodes();
    ((RMNodeImpl) registered.get(large.id())).setPhysicalResource(size(256, 128));
    ((RMNodeImpl) registered.get(small.id())).setPhysicalResource(size(256, 16));
    measure(large, 0, 12);
    measure(small, 0, 12);

    assertThat(place(cluster.startApp("spread"), 4, size(4, 1))).containsOnly(large);
  }

  @Test
  void betweenEqualNodesOpportunisticContainersAreSpared() {
    List<SimNode> nodes = cluster.addNodes(3, memory(64));
    runOpportunistic(nodes.get(0), 60);
    runOpportunistic(nodes.get(1), 8);
    runOpportunistic(nodes.get(2), 50);

    assertThat(placeOne(cluster.startApp("spread"), size(16, 1))).isSameAs(nodes.get(1));
  }

  /** Has the node report this use of its machine. */
  void measure(SimNode node, int gb, float cores) {
    node.report(
        status -> status.setNodeUtilization(ResourceUtilization.newInstance(gb * 1024, 0, cores)));
    cluster.heartbeatAll();
  }

  /** A NodeManager reports this memory in GB. */
  private void runOpportunistic(SimNode node, int gb) {
    OpportunisticContainersStatus running = OpportunisticContainersStatus.newInstance();
    running.setRunningOpportContainers(1);
    running.setOpportMemoryUsed(gb);
    running.setOpportCoresUsed(1);
    node.report(status -> status.setOpportunisticContainersStatus(running));
    cluster.heartbeatAll();
  }
}

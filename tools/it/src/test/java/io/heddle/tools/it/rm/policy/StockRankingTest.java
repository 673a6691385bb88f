package io.heddle.tools.it.rm.policy;

import static io.heddle.tools.it.rm.policy.Policies.GPU;
import static io.heddle.tools.it.rm.policy.Policies.configure;
import static io.heddle.tools.it.rm.policy.Policies.memory;
import static io.heddle.tools.it.rm.policy.Policies.occupy;
import static io.heddle.tools.it.rm.policy.Policies.place;
import static io.heddle.tools.it.rm.policy.Policies.placeOne;
import static io.heddle.tools.it.rm.policy.Policies.size;
import static io.heddle.tools.it.rm.policy.Policies.stock;
import static io.heddle.tools.it.rm.policy.Policies.usedGb;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.it.fixture.TestCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.util.VersionUtil;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.util.YarnVersionInfo;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The policies under the stock scheduler, and the faults of Hadoop's policy that they avoid. */
@Tag("every-version")
class StockRankingTest extends RankingCases {
  @RegisterExtension
  static final TestCluster FIXTURE = new TestCluster(stock().dominantResources(GPU));

  /** Before 3.4.3, the policies reserve no node: Hadoop might never return to it. */
  private static final boolean RESERVES =
      VersionUtil.compareVersions(YarnVersionInfo.getVersion(), "3.4.3") >= 0;

  @ParameterizedTest
  @ValueSource(strings = {"spread", "pack"})
  void onlyTheNodeClosestToFittingIsReservedAndItsRoomIsThenUsed(String queue) {
    List<SimNode> nodes = cluster.addNodes(4, memory(64));
    SimApp filler = cluster.startApp(queue);
    Container blocker = occupy(filler, nodes.get(0), size(50, 1));
    for (int i = 1; i < 4; i++) {
      occupy(filler, nodes.get(i), size(50 + 4 * i, 1));
    }
    SimApp app = cluster.startApp(queue);

    app.allocate(SimApp.ask(1, size(16, 1), 1));
    nodes.get(3).heartbeat();
    cluster.drain();
    assertThat(nodes)
        .filteredOn(this::isReserved)
        .isEqualTo(RESERVES ? List.of(nodes.get(0)) : List.of());

    filler.allocate(List.of(), List.of(blocker.getId()));
    cluster.heartbeatUntil("the grant", () -> !app.allocate().isEmpty());
    assertThat(usedGb(nodes.get(0))).isEqualTo(16);
  }

  @Test
  void aRequestForGpusReservesANodeThatHasThem() {
    assumeTrue(RESERVES, "the policies reserve nothing on this version");
    List<SimNode> gpuNodes = cluster.addNodes(2, size(64, 16, 2));
    cluster.addNodes(2, size(256, 64, 0));
    SimApp app = cluster.startApp("pack");
    gpuNodes.forEach(node -> occupy(app, node, size(8, 1, 1)));

    cluster.startApp("spread").allocate(SimApp.ask(1, size(8, 1, 2), 1));

    cluster.heartbeatUntil(
        "the reservation",
        () -> cluster.scheduler().getRootQueueMetrics().getReservedContainers() > 0);
    assertThat(gpuNodes).anyMatch(this::isReserved);
  }

  /** With 200 nodes, a policy no longer reads all of them for every request. */
  @ParameterizedTest(name = "{0} among {1} nodes")
  @CsvSource({"removed, 4", "removed, 200", "decommissioning, 4", "decommissioning, 200"})
  void losingTheBestNodeBlocksNothing(String fate, int count) {
    cluster.addNodes(count, memory(64));
    SimApp app = cluster.startApp("pack");
    SimNode best = placeOne(app, size(2, 1));

    if (fate.equals("removed")) {
      cluster.remove(List.of(best));
      cluster.addNodes(1, memory(64));
    } else {
      cluster.admin().decommission(best.id());
    }

    assertThat(place(app, 3, size(2, 1))).doesNotContain(best);
  }

  @ParameterizedTest
  @ValueSource(strings = {"spread", "pack"})
  void aReservationOnTheBestNodeBlocksNothing(String queue) {
    assumeTrue(RESERVES, "the policies reserve nothing on this version");
    List<SimNode> nodes = cluster.addNodes(3, memory(64));
    SimApp app = cluster.startApp(queue);
    nodes.forEach(node -> occupy(app, node, size(40, 1)));
    cluster.startApp(queue).allocate(SimApp.ask(1, size(60, 1), 1));
    nodes.get(0).heartbeat();
    cluster.drain();
    List<SimNode> reserved = nodes.stream().filter(this::isReserved).toList();
    assertThat(reserved).hasSize(1);

    assertThat(place(app, 3, size(2, 1))).doesNotContainAnyElementsOf(reserved);
  }

  @Test
  void roomThatWasFreedIsFoundWithoutWaitingForTheSorter() {
    cluster.addNodes(200, memory(8));
    SimApp app = cluster.startApp("pack");
    SimNode freed = place(app, 200, size(8, 1)).get(77);

    app.allocate(List.of(), List.of(freed.containers().get(0).getId()));

    assertThat(placeOne(app, size(8, 1))).isSameAs(freed);
  }

  @Test
  void aBacklogOnANearlyFullClusterRunsToItsEnd() {
    cluster.addNodes(4, memory(64));
    SimApp app = cluster.startApp("spread");
    List<Container> running = new ArrayList<>(app.allocate(SimApp.ask(1, size(40, 1), 12)));
    List<ContainerId> ended = new ArrayList<>();

    cluster.heartbeatUntil(
        "three waves of containers",
        () -> {
          List<ContainerId> releases = running.stream().map(Container::getId).toList();
          ended.addAll(releases);
          running.clear();
          running.addAll(app.allocate(List.of(), releases).getAllocatedContainers());
          return ended.size() >= 12;
        });

    assertThat(ended).hasSize(12).doesNotHaveDuplicates();
  }

  @Test
  void aBadSettingLeavesTheOldOnesInForce() throws Exception {
    configure(cluster, Map.of("pack.threshold", "0.25"));
    List<SimNode> nodes = cluster.addNodes(2, memory(64));
    SimApp app = cluster.startApp("pack");
    place(app, 1, size(8, 1));

    configure(cluster, Map.of("pack.threshold", "lots"));
    place(app, 3, size(8, 1));

    assertThat(nodes).extracting(Policies::usedGb).containsOnly(16L);
  }

  private boolean isReserved(SimNode node) {
    return node.inScheduler().getReservedContainer() != null;
  }
}

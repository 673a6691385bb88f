package io.heddle.tools.it.rm.policy;

import static io.heddle.rm.config.PolicySettings.PREFIX;
import static io.heddle.tools.it.rm.policy.Policies.CAPACITY;
import static io.heddle.tools.it.rm.policy.Policies.GPU;
import static io.heddle.tools.it.rm.policy.Policies.configure;
import static io.heddle.tools.it.rm.policy.Policies.heddle;
import static io.heddle.tools.it.rm.policy.Policies.memory;
import static io.heddle.tools.it.rm.policy.Policies.occupy;
import static io.heddle.tools.it.rm.policy.Policies.place;
import static io.heddle.tools.it.rm.policy.Policies.placeOne;
import static io.heddle.tools.it.rm.policy.Policies.size;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.heddle.rm.policy.PackPolicy;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.it.fixture.TestCluster;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.ResourceUsageMultiNodeLookupPolicy;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The policies under HeddleScheduler, and what they can do only because they see the request. */
@Tag("every-version")
class HeddleRankingTest extends RankingCases {
  @RegisterExtension
  static final TestCluster FIXTURE = new TestCluster(heddle().dominantResources(GPU));

  @Test
  void aThresholdIsNotOvershot() throws Exception {
    configure(cluster, Map.of("pack.threshold", "0.75"));
    List<SimNode> nodes = cluster.addNodes(2, memory(64));
    SimApp app = cluster.startApp("pack");

    place(app, 3, size(20, 1));
    place(app, 1, size(8, 1));

    assertThat(nodes).extracting(Policies::usedGb).containsExactly(48L, 20L);
  }

  @Test
  void packPutsHeavyWorkWhereItStrandsNoGpu() {
    List<SimNode> nodes = cluster.addNodes(2, size(64, 64, 8));
    SimApp app = cluster.startApp("pack");
    occupy(app, nodes.get(0), size(48, 48, 6));
    occupy(app, nodes.get(1), size(8, 8, 5));

    assertThat(placeOne(app, size(8, 16, 0))).isSameAs(nodes.get(1));
    assertThat(place(app, 5, size(8, 8, 1))).hasSize(5);
  }

  @Test
  void twoNamesOfOneClassKeepTheirOwnSettings() throws Exception {
    giveTheDefaultQueue(
        "gentle", Map.of("gentle.class", PackPolicy.class.getName(), "gentle.threshold", "0.25"));

    cluster.addNodes(8, memory(64));

    assertThat(new HashSet<>(place(cluster.startApp("default"), 8, size(8, 1)))).hasSize(4);
    assertThat(new HashSet<>(place(cluster.startApp("pack"), 6, size(8, 1)))).hasSize(1);
  }

  @Test
  void theLoadGuardWorksForHadoopsOwnPolicy() throws Exception {
    giveTheDefaultQueue(
        "hadoop",
        Map.of(
            "hadoop.class",
            ResourceUsageMultiNodeLookupPolicy.class.getName(),
            "hadoop.sorting-interval.ms",
            "0",
            "hadoop.load-guard.cpu-threshold",
            "0.5"));

    List<SimNode> nodes = cluster.addNodes(3, size(64, 100));
    measure(nodes.get(0), 0, 90);
    measure(nodes.get(2), 0, 90);

    assertThat(place(cluster.startApp("default"), 4, size(4, 1))).containsOnly(nodes.get(1));
  }

  @Test
  void aBadSettingRefusesTheRefresh() {
    assertThatThrownBy(() -> configure(cluster, Map.of("pack.treshold", "0.5")))
        .hasMessageContaining("did you mean " + PREFIX + "pack.threshold?");
  }

  private void giveTheDefaultQueue(String name, Map<String, String> settings) throws Exception {
    String queueKey = CAPACITY + "root.default.multi-node-sorting.policy";
    configure(cluster, settings);
    cluster.refreshQueues(Map.of(PREFIX + "names", "spread,pack," + name, queueKey, name));
  }
}

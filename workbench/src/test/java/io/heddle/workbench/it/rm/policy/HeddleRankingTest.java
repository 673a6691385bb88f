package io.heddle.workbench.it.rm.policy;

import static io.heddle.rm.policy.PolicySettings.PREFIX;
import static io.heddle.workbench.it.rm.policy.PolicyCluster.CAPACITY;
import static io.heddle.workbench.it.rm.policy.PolicyCluster.size;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.heddle.rm.policy.PackPolicy;
import io.heddle.workbench.cluster.sim.SimApp;
import io.heddle.workbench.cluster.sim.SimCluster;
import io.heddle.workbench.cluster.sim.SimNode;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.ResourceUsageMultiNodeLookupPolicy;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The policies under HeddleScheduler, and what they can do only because they see the request. */
@Tag("every-version")
class HeddleRankingTest extends RankingCases {
  @Override
  SimCluster.Builder scheduler() {
    return SimCluster.builder().heddle();
  }

  @Test
  void aThresholdIsNotOvershot() throws Exception {
    cluster.configure(Map.of("pack.threshold", "0.75"));
    List<SimNode> nodes = cluster.addNodes(2, 64);
    SimApp app = cluster.startApp("pack");

    cluster.place(app, 3, size(20, 1));
    cluster.place(app, 1, size(8, 1));

    assertThat(nodes).extracting(cluster::usedGb).containsExactly(48L, 20L);
  }

  @Test
  void packPutsHeavyWorkWhereItStrandsNoGpu() {
    List<SimNode> nodes = cluster.addNodes(2, size(64, 64, 8));
    SimApp app = cluster.startApp("pack");
    cluster.occupy(app, nodes.get(0), size(48, 48, 6));
    cluster.occupy(app, nodes.get(1), size(8, 8, 5));

    assertThat(cluster.placeOne(app, size(8, 16, 0))).isSameAs(nodes.get(1));
    assertThat(cluster.place(app, 5, size(8, 8, 1))).hasSize(5);
  }

  @Test
  void twoNamesOfOneClassKeepTheirOwnSettings() throws Exception {
    withPolicyOfDefaultQueue(
        "gentle",
        Map.of("gentle.class", PackPolicy.class.getName(), "gentle.threshold", "0.25"),
        () -> {
          cluster.addNodes(8, 64);

          assertThat(new HashSet<>(cluster.place(cluster.startApp("default"), 8, size(8, 1))))
              .hasSize(4);
          assertThat(new HashSet<>(cluster.place(cluster.startApp("pack"), 6, size(8, 1))))
              .hasSize(1);
        });
  }

  @Test
  void theLoadGuardWorksForHadoopsOwnPolicy() throws Exception {
    withPolicyOfDefaultQueue(
        "hadoop",
        Map.of(
            "hadoop.class",
            ResourceUsageMultiNodeLookupPolicy.class.getName(),
            "hadoop.sorting-interval.ms",
            "0",
            "hadoop.load-guard.cpu-threshold",
            "0.5"),
        () -> {
          List<SimNode> nodes = cluster.addNodes(3, size(64, 100));
          cluster.measure(nodes.get(0), 0, 90);
          cluster.measure(nodes.get(2), 0, 90);

          assertThat(cluster.place(cluster.startApp("default"), 4, size(4, 1)))
              .containsOnly(nodes.get(1));
        });
  }

  @Test
  void aBadSettingRefusesTheRefresh() {
    assertThatThrownBy(() -> cluster.configure(Map.of("pack.treshold", "0.5")))
        .hasMessageContaining("did you mean " + PREFIX + "pack.threshold?");
  }

  private void withPolicyOfDefaultQueue(String name, Map<String, String> settings, Runnable test)
      throws Exception {
    String queueKey = CAPACITY + "root.default.multi-node-sorting.policy";
    cluster.configure(settings);
    cluster.sim.refreshQueues(Map.of(PREFIX + "names", "spread,pack," + name, queueKey, name));
    try {
      test.run();
    } finally {
      cluster.sim.refreshQueues(Map.of(PREFIX + "names", "spread,pack", queueKey, ""));
    }
  }
}

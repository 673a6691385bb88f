package io.heddle.workbench.it.rm.policy;

import static io.heddle.workbench.it.rm.policy.PolicyCluster.CAPACITY;
import static io.heddle.workbench.it.rm.policy.PolicyCluster.size;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.workbench.cluster.sim.SimApp;
import io.heddle.workbench.cluster.sim.SimNode;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.util.Time;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The policies under the stock scheduler's other settings, with its default calculator. */
@Tag("every-version")
class StockModesTest {
  @Test
  void asynchronousProposalsDoNotPileOntoOneNode() {
    try (PolicyCluster cluster =
        new PolicyCluster(
            PolicyCluster.stock().set(CAPACITY + "schedule-asynchronously.enable", true))) {
      cluster.addNodes(1000, 64);

      List<SimNode> spread = cluster.place(cluster.startApp("spread"), 200, size(4, 1));
      assertThat(new HashSet<>(spread)).hasSizeGreaterThan(150);

      assertThat(new HashSet<>(cluster.place(cluster.startApp("pack"), 60, size(4, 1))))
          .hasSizeLessThanOrEqualTo(5);
    }
  }

  @Test
  void aSilentNodeGetsNothing() {
    try (PolicyCluster cluster =
        new PolicyCluster(
            PolicyCluster.stock().set(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, 250))) {
      cluster.addNodes(3, 64);
      SimApp app = cluster.startApp("pack");
      SimNode best = cluster.placeOne(app, size(2, 1));

      best.silence();
      cluster.sim.heartbeatUntil(
          "two missed heartbeats",
          () ->
              Time.monotonicNow() - cluster.inScheduler(best).getLastHeartbeatMonotonicTime()
                  > 500);

      assertThat(cluster.place(app, 3, size(2, 1))).doesNotContain(best);
    }
  }

  @Test
  void vcoresDoNotCountWhereTheCalculatorIgnoresThem() {
    try (PolicyCluster cluster = new PolicyCluster(PolicyCluster.stock())) {
      SimNode small = cluster.addNodes(1, size(32, 64)).get(0);
      SimNode large = cluster.addNodes(1, size(256, 2)).get(0);

      cluster.place(cluster.startApp("spread"), 18, size(4, 1));

      assertThat(List.of(small, large)).extracting(cluster::usedGb).containsExactly(8L, 64L);
    }
  }

  @Test
  void aRelabelledNodeLeavesItsOldPartition() throws Exception {
    try (PolicyCluster cluster =
        new PolicyCluster(PolicyCluster.stock().set(YarnConfiguration.NODE_LABELS_ENABLED, true))) {
      cluster.addNodes(200, 64);
      SimApp app = cluster.startApp("pack");
      SimNode best = cluster.placeOne(app, size(2, 1));

      var labels = cluster.sim.context().getNodeLabelManager();
      labels.addToCluserNodeLabels(List.of(NodeLabel.newInstance("blue")));
      labels.replaceLabelsOnNode(Map.of(best.id(), Set.of("blue")));
      cluster.addNodes(1, 64);

      assertThat(cluster.place(app, 3, size(2, 1))).doesNotContain(best);
    }
  }
}

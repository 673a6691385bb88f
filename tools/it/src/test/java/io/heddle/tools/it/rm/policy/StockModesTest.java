package io.heddle.tools.it.rm.policy;

import static io.heddle.tools.it.rm.policy.Policies.CAPACITY;
import static io.heddle.tools.it.rm.policy.Policies.memory;
import static io.heddle.tools.it.rm.policy.Policies.place;
import static io.heddle.tools.it.rm.policy.Policies.placeOne;
import static io.heddle.tools.it.rm.policy.Policies.size;
import static io.heddle.tools.it.rm.policy.Policies.stock;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The policies under the stock scheduler's other settings, with its default calculator. */
@Tag("every-version")
class StockModesTest {
  @Test
  void asynchronousProposalsDoNotPileOntoOneNode() {
    try (SimCluster cluster =
        stock().set(CAPACITY + "schedule-asynchronously.enable", true).start()) {
      cluster.addNodes(1000, memory(64));

      List<SimNode> spread = place(cluster.startApp("spread"), 200, size(4, 1));
      assertThat(new HashSet<>(spread)).hasSizeGreaterThan(150);

      assertThat(new HashSet<>(place(cluster.startApp("pack"), 60, size(4, 1))))
          .hasSizeLessThanOrEqualTo(5);
    }
  }

  @Test
  void aSilentNodeGetsNothing() throws IllegalAccessException {
    try (SimCluster cluster =
        stock().set(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, 250).start()) {
      cluster.addNodes(3, memory(64));
      SimApp app = cluster.startApp("pack");
      SimNode best = placeOne(app, size(2, 1));

      best.silence();
      best.backdateHeartbeat(Duration.ofSeconds(3));

      assertThat(place(app, 3, size(2, 1))).doesNotContain(best);
    }
  }

  @Test
  void vcoresDoNotCountWhereTheCalculatorIgnoresThem() {
    try (SimCluster cluster = stock().start()) {
      SimNode small = cluster.addNodes(1, size(32, 64)).get(0);
      SimNode large = cluster.addNodes(1, size(256, 2)).get(0);

      place(cluster.startApp("spread"), 18, size(4, 1));

      assertThat(List.of(small, large)).extracting(Policies::usedGb).containsExactly(8L, 64L);
    }
  }

  @Test
  void aRelabelledNodeLeavesItsOldPartition() throws Exception {
    try (SimCluster cluster = stock().set(YarnConfiguration.NODE_LABELS_ENABLED, true).start()) {
      cluster.addNodes(200, memory(64));
      SimApp app = cluster.startApp("pack");
      SimNode best = placeOne(app, size(2, 1));

      cluster.admin().addLabel("blue", true);
      cluster.admin().label(best.host(), "blue");
      cluster.addNodes(1, memory(64));

      assertThat(place(app, 3, size(2, 1))).doesNotContain(best);
    }
  }
}

package io.heddle.workbench.it.opportunistic;

import static io.heddle.workbench.cluster.Master.ask;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.workbench.cluster.sim.SimNode;
import java.util.List;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Test;

/** A dead node, which the ResourceManager takes for running until it expires. */
class SilentNodeTest {
  @Test
  void getsNoContainersUntilItReportsAgain() {
    try (Stage stage =
        new Stage(builder -> builder.set(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, 100))) {
      List<SimNode> nodes = stage.addNodes(0, 2);
      SimNode dead = nodes.get(0);
      dead.silence();
      long since = System.nanoTime();
      ProxiedMaster am = stage.start();
      stage.cluster.heartbeatUntil(
          "three seconds of silence", () -> System.nanoTime() - since > 3.1e9);

      assertThat(Stage.perHost(am.await(9, ask(1, 1024, 12))))
          .containsOnlyKeys(nodes.get(1).host());

      dead.resume();
      assertThat(Stage.perHost(am.await(3))).containsOnlyKeys(dead.host());
    }
  }
}

package io.heddle.tools.it.opportunistic;

import static io.heddle.tools.cluster.Master.ask;
import static io.heddle.tools.it.fixture.Grants.perHost;
import static io.heddle.tools.it.opportunistic.NodeManagers.withProcessor;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import java.time.Duration;
import java.util.List;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Test;

/** A dead node, which the ResourceManager takes for running until it expires. */
class SilentNodeTest {
  @Test
  void getsNoContainersUntilItReportsAgain() throws Exception {
    try (SimCluster cluster =
        withProcessor().set(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, 100).start()) {
      NodeManagers nms = new NodeManagers(cluster);
      List<SimNode> nodes = nms.addNodes(0, 2);
      SimNode dead = nodes.get(0);
      dead.silence();
      dead.backdateHeartbeat(Duration.ofMinutes(1));
      ProxiedMaster am = nms.startMaster();

      assertThat(perHost(am.await(9, ask(1, 1024, 12)))).containsOnlyKeys(nodes.get(1).host());

      dead.resume();
      assertThat(perHost(am.await(3))).containsOnlyKeys(dead.host());
    }
  }

  @Test
  void norDoesAMarkedHostUntilItsMarkIsTakenOff() {
    try (SimCluster cluster = withProcessor().start()) {
      NodeManagers nms = new NodeManagers(cluster);
      List<SimNode> nodes = nms.addNodes(0, 2);
      ProxiedMaster am = nms.startMaster();
      // The master's NodeManager already has a sample with both nodes.
      am.await(1, ask(2, 1024, 1));
      cluster.admin().mark(nodes.get(0).host(), true);

      assertThat(perHost(am.await(6, ask(1, 1024, 12)))).containsOnlyKeys(nodes.get(1).host());

      cluster.admin().mark(nodes.get(0).host(), false);
      assertThat(perHost(am.await(3))).containsKey(nodes.get(0).host());
    }
  }

  @Test
  void aPauseOfTheResourceManagerSilencesNoNode() throws Exception {
    try (SimCluster cluster =
        withProcessor().set(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, 500).start()) {
      NodeManagers nms = new NodeManagers(cluster);
      List<SimNode> nodes = nms.addNodes(0, 8);
      ProxiedMaster am = nms.startMaster();
      cluster.heartbeatAll();
      nodes.subList(1, 8).forEach(SimNode::silence);

      Thread.sleep(3500);

      assertThat(perHost(am.await(8, ask(1, 1024, 8)))).hasSize(8);
    }
  }
}

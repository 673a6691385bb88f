package io.heddle.tools.it.rm.scheduler;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.fixture.Asks.gb;
import static io.heddle.tools.it.fixture.Grants.perNode;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.CAPACITY;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.heddle;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.twoQueues;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.it.fixture.TestCluster;
import java.time.Duration;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerMetrics;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Who comes first, after an idle night or a pause of the ResourceManager, does not take all. */
class FirstComerTest {
  @RegisterExtension static final TestCluster FIXTURE = new TestCluster();

  @ParameterizedTest
  @ValueSource(strings = {"b", "a"})
  void withARampTheSecondQueueOrUserFindsItsGuarantee(String secondQueue) {
    SimCluster.Builder builder = twoQueues().set("heddle.scheduler.ramp", "24h");
    if (secondQueue.equals("a")) {
      builder
          .set(CAPACITY + "root.a.capacity", 100)
          .set(CAPACITY + "root.b.capacity", 0)
          .set(CAPACITY + "root.a.minimum-user-limit-percent", 50);
    }
    SimCluster cluster = FIXTURE.start(builder);
    cluster.addNodes(10, gb(20));
    SimApp first = cluster.startApp("a", "ann");
    SimApp second = cluster.startApp(secondQueue, "bob");

    assertThat(first.allocate(anywhere(1000, 1))).hasSize(100);
    cluster.heartbeatAll();

    assertThat(second.allocate(anywhere(1000, 1))).hasSizeBetween(99, 100);
  }

  @Test
  void aloneItGrowsToTheWholeCluster() {
    SimCluster cluster = FIXTURE.start(twoQueues().set("heddle.scheduler.ramp", "1s"));
    cluster.addNodes(10, gb(20));

    assertThat(cluster.startApp("a").await(200, anywhere(1000, 1))).hasSize(200);
  }

  @Test
  void afterAPauseTheFirstNodesToReportDoNotGetEverything() throws Exception {
    SimCluster cluster =
        FIXTURE.start(heddle().set(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, 1000));
    SimApp app = cluster.startApp("default");
    List<SimNode> nodes = cluster.addNodes(200, gb(64));
    cluster.heartbeatAll();

    Thread.sleep(3000);
    nodes.subList(0, 5).forEach(SimNode::heartbeat);
    cluster.drain();

    assertThat(perNode(app.allocate(anywhere(80, 4)))).hasSize(80);
  }

  @Test
  @Tag("every-version")
  void silenceIsJudgedByTheIntervalThatARefreshHasSet() throws Exception {
    SimCluster cluster =
        FIXTURE.start(heddle().set(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, 1000));
    SimApp app = cluster.startApp("default");
    List<SimNode> nodes = cluster.addNodes(2, gb(64));
    Configuration slower = new Configuration(cluster.conf());
    slower.setInt(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, 600_000);
    cluster.rm().getResourceTrackerService().updateHeartBeatConfiguration(slower);
    cluster.heartbeatAll();

    nodes.get(0).backdateHeartbeat(Duration.ofSeconds(30));

    assertThat(app.allocate(anywhere(2, 64))).hasSize(2);
  }

  /** From 3.4 on, Hadoop's own multi-node placement would skip the node. */
  @Test
  @Tag("every-version")
  void aNodeThatMissesThreeQuickHeartbeatsIsNotSilent() {
    SimCluster cluster =
        FIXTURE.start(
            heddle()
                .set(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, 250)
                .set(CAPACITY + "multi-node-placement-enabled", true));
    SimApp app = cluster.startApp("default");
    SimNode stalled = cluster.addNodes(2, gb(64)).get(0);
    cluster.heartbeatAll();
    long since = System.nanoTime();
    stalled.silence();
    cluster.heartbeatUntil("three intervals", () -> System.nanoTime() - since > 750_000_000);

    assertThat(app.allocate(anywhere(2, 64))).hasSize(2);
  }

  @Test
  @Tag("every-version")
  void theStartUpCheckIsNoHeartbeat() {
    CapacitySchedulerMetrics.destroy();
    SimCluster cluster = FIXTURE.start(heddle());
    cluster.addNode(gb(64));

    cluster.heartbeatAll();

    assertThat(CapacitySchedulerMetrics.getMetrics().getNumOfNodeUpdate()).isEqualTo(1);
  }
}

package io.heddle.tools.it.rm.scheduler;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.fixture.Asks.gb;
import static io.heddle.tools.it.fixture.Asks.request;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.CAPACITY;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.metric;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.twoQueues;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.it.fixture.TestCluster;
import io.heddle.tools.it.fixture.Why;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Where features meet each other, a nested queue or a partition. Nodes have 64 GB. */
@Tag("every-version")
class FeaturesTogetherTest {
  private static final String PREEMPTION = "yarn.resourcemanager.monitor.capacity.preemption.";

  @RegisterExtension static final TestCluster FIXTURE = new TestCluster();

  private SimCluster cluster;

  private static SimCluster.Builder preempting(SimCluster.Builder builder) {
    return builder
        .set(YarnConfiguration.RM_SCHEDULER_ENABLE_MONITORS, true)
        .set(PREEMPTION + "monitoring_interval", 3_600_000)
        .set(PREEMPTION + "max_wait_before_kill", 0)
        .set(PREEMPTION + "total_preemption_per_round", 1)
        .set(PREEMPTION + "natural_termination_factor", 1);
  }

  private SimApp job(String queue, String user, String... tags) {
    SimApp app =
        cluster.submit(
            user,
            submission -> {
              submission.setQueue(queue);
              submission.setApplicationTags(Set.of(tags));
            });
    app.register();
    return app;
  }

  /** Runs rounds of preemption, and returns what the owed application got. */
  private List<Container> preemptFor(SimApp owed, int rounds) {
    List<Container> granted = new ArrayList<>();
    for (int round = 0; round < rounds; round++) {
      cluster.runPreemptionPolicy();
      cluster.drain();
      cluster.heartbeatAll();
      cluster.heartbeatAll();
      granted.addAll(owed.allocate());
    }
    return granted;
  }

  private static int killsOf(SimApp app) {
    return app.rmApp().getRMAppMetrics().getNumNonAMContainersPreempted();
  }

  @Test
  void preemptionMakesHeadroomUnderAParentsMaximumAndHoldsNoFreeNode() {
    cluster =
        FIXTURE.start(
            preempting(twoQueues())
                .set(CAPACITY + "root.a.capacity", 75)
                .set(CAPACITY + "root.a.maximum-capacity", 75)
                .set(CAPACITY + "root.b.capacity", 25)
                .set(CAPACITY + "root.a.queues", "x,y")
                .set(CAPACITY + "root.a.x.capacity", 50)
                .set(CAPACITY + "root.a.x.user-limit-factor", 2)
                .set(CAPACITY + "root.a.y.capacity", 50));
    cluster.addNodes(4, gb(64));
    SimApp holder = job("x", "ada");
    assertThat(holder.allocate(anywhere(48, 4))).hasSize(48);
    SimApp owed = job("y", "bob");
    owed.allocate(anywhere(2, 24));

    assertThat(preemptFor(owed, 12)).hasSize(2);
    assertThat(killsOf(holder)).isBetween(12, 16);
  }

  @ParameterizedTest
  @CsvSource({"heddle.max-per-rack=1, 1", "heddle.max-per-rack=2, 2"})
  void noMoreNodesAreClearedThanACapLetsTheAskUse(String cap, int containers) {
    cluster = FIXTURE.start(preempting(twoQueues()).hostsPerRack(8));
    cluster.addNodes(8, gb(64));
    SimApp holder = job("a", "ada");
    holder.allocate(anywhere(128, 4));
    SimApp owed = job("b", "bob", cap);
    owed.allocate(anywhere(6, 32));

    assertThat(preemptFor(owed, 6)).hasSize(containers);
    assertThat(killsOf(holder)).isEqualTo(8 * containers);
    assertThat(metric("NodesCleared")).isEqualTo(containers);
  }

  @Test
  void aGangWithoutALabelRunsWhereEveryNodeHasANonExclusiveOne() throws Exception {
    cluster = FIXTURE.start(twoQueues().set(YarnConfiguration.NODE_LABELS_ENABLED, true));
    cluster.admin().addLabel("spare", false);
    for (SimNode node : cluster.addNodes(4, gb(64))) {
      cluster.admin().label(node.host(), "spare");
    }
    cluster.drain();

    assertThat(job("a", "ada", "heddle.gang=4").await(4, anywhere(4, 32))).hasSize(4);
  }

  @ParameterizedTest(name = "weight {0}")
  @CsvSource({"0.5, 0", "1, 6"})
  void aGangHoldsNothingThatItsUsersWeightWouldNeverLetItComplete(double weight, int granted) {
    cluster =
        FIXTURE.start(
            twoQueues()
                .set(CAPACITY + "root.a.user-limit-factor", 1)
                .set(CAPACITY + "root.a.user-settings.ada.weight", weight));
    cluster.addNodes(4, gb(64));

    assertThat(job("a", "ada", "heddle.gang=6").allocate(anywhere(6, 16))).hasSize(granted);
    assertThat(cluster.scheduler().getQueue("a").getUsedResources().getMemorySize())
        .isEqualTo(granted * 16 * 1024L);
  }

  @Test
  void theLargestAsksAddUpToATrueCount() {
    cluster = FIXTURE.start(twoQueues());
    cluster.addNodes(1, gb(64));
    SimApp app = job("a", "ada");

    app.allocate(
        request(1, 1, "*", Integer.MAX_VALUE, 1, true),
        request(1, 2, "*", Integer.MAX_VALUE, 1, true));

    assertThat(Why.in(cluster).explain(app.id()).containers).isEqualTo(2L * Integer.MAX_VALUE - 64);
  }
}

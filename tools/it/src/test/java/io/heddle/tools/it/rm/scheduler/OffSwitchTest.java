package io.heddle.tools.it.rm.scheduler;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.fixture.Asks.gb;
import static io.heddle.tools.it.fixture.Grants.nodesOf;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.CAPACITY;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.metric;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.twoQueues;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.rm.placement.Cause;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.cluster.sim.VirtualClock;
import io.heddle.tools.it.fixture.TestCluster;
import io.heddle.tools.it.fixture.Why;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.FifoOrderingPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.IteratorSelector;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Handing placement to Hadoop's own loop, and taking it back. Nodes have 64 GB. */
@Tag("every-version")
class OffSwitchTest {
  private static final String ENABLED = "heddle.scheduler.enabled";

  @RegisterExtension static final TestCluster FIXTURE = new TestCluster();

  private static volatile boolean passesFail;

  private SimCluster cluster;

  /** Stands for a fault in Heddle, so Hadoop's own loop does not meet it. */
  public static final class FaultyOrder extends FifoOrderingPolicy<FiCaSchedulerApp> {
    @Override
    public Iterator<FiCaSchedulerApp> getAssignmentIterator(IteratorSelector selector) {
      if (passesFail
          && StackWalker.getInstance()
              .walk(
                  frames ->
                      frames.anyMatch(one -> one.getClassName().endsWith(".SchedulingLoop")))) {
        throw new IllegalStateException("a fault");
      }
      return super.getAssignmentIterator(selector);
    }
  }

  @AfterEach
  void mend() {
    passesFail = false;
  }

  private void turn(boolean on) throws Exception {
    FIXTURE.configure(Map.of(ENABLED, String.valueOf(on)));
  }

  private SimApp job(String queue, String... tags) {
    SimApp app =
        cluster.submit(
            "ada",
            submission -> {
              submission.setQueue(queue);
              submission.setApplicationTags(Set.of(tags));
            });
    app.register();
    return app;
  }

  @ParameterizedTest(name = "multi-node placement {0}")
  @ValueSource(booleans = {false, true})
  void hadoopPlacesOnHeartbeatsAndHeddleCarriesOnFromThere(boolean multiNode) throws Exception {
    cluster = FIXTURE.start(twoQueues().set(CAPACITY + "multi-node-placement-enabled", multiNode));
    cluster.addNodes(2, gb(64));
    SimApp before = job("a");
    assertThat(before.allocate(anywhere(2, 64))).hasSize(2);

    turn(false);
    SimNode joined = cluster.addNodes(1, gb(64)).get(0);
    SimApp meanwhile = job("b", "heddle.max-per-host=1");
    assertThat(meanwhile.allocate(anywhere(3, 16))).as("not in the call").isEmpty();
    assertThat(Why.firstAskOf(meanwhile).cause).isEqualTo(Cause.OFF);
    assertThat(nodesOf(meanwhile.await(3))).as("and with no rule").containsOnly(joined.id());
    assertThat(List.of(metric("SwitchedOff"), metric("Placements"))).containsExactly(1L, 2L);

    turn(true);
    assertThat(meanwhile.allocate(anywhere(1, 4))).as("its cap holds again").isEmpty();
    assertThat(job("b").allocate(anywhere(2, 16))).hasSize(1);
    assertThat(before.allocate(List.of(), List.of()).getCompletedContainersStatuses()).isEmpty();
    assertThat(metric("SwitchedOff") + metric("PassFailures")).isZero();
  }

  @Test
  void itMayStartSwitchedOff() throws Exception {
    cluster = FIXTURE.start(twoQueues().set(ENABLED, false));
    cluster.addNodes(2, gb(64));
    SimApp app = job("a");

    assertThat(app.await(2, anywhere(2, 4))).hasSize(2);
    assertThat(metric("Placements")).isZero();
    turn(true);
    assertThat(app.allocate(anywhere(2, 4))).hasSize(2);
  }

  @Test
  void aGangGetsWhatItHeldAndTheRestSingly() throws Exception {
    cluster = FIXTURE.start(twoQueues());
    cluster.addNodes(4, gb(64));
    List<Container> fillers = job("b").allocate(anywhere(2, 64));
    SimApp gang = job("a", "heddle.gang=3");
    assertThat(gang.allocate(anywhere(3, 64))).isEmpty();

    turn(false);

    assertThat(gang.allocate()).hasSize(2);
    cluster.finish(fillers.get(0));
    assertThat(gang.await(1)).hasSize(1);
  }

  @ParameterizedTest(name = "made while on is {0}")
  @ValueSource(booleans = {true, false})
  void eachFulfilsTheOthersReservation(boolean on) throws Exception {
    cluster = FIXTURE.start(twoQueues());
    cluster.addNodes(2, gb(64));
    List<Container> fillers = job("b").allocate(anywhere(2, 40));
    turn(on);
    SimApp large = job("a");
    large.allocate(anywhere(1, 40));
    cluster.heartbeatUntil(
        "a reservation",
        () -> cluster.scheduler().getRootQueueMetrics().getReservedContainers() == 1);

    turn(!on);
    fillers.forEach(cluster::finish);

    assertThat(large.await(1)).hasSize(1);
    cluster.heartbeatAll();
    assertThat(cluster.scheduler().getRootQueueMetrics().getReservedContainers()).isZero();
  }

  @Test
  void passesThatKeepFailingSwitchItOffUntilARefresh() throws Exception {
    VirtualClock clock = new VirtualClock();
    cluster =
        FIXTURE.start(
            twoQueues()
                .onClock(clock)
                .set(CAPACITY + "root.a.ordering-policy", FaultyOrder.class.getName()));
    cluster.addNodes(2, gb(64));
    SimApp app = job("a");
    passesFail = true;
    List<Container> granted = new ArrayList<>(app.allocate(anywhere(2, 4)));

    for (int second = 1; second <= 13; second++) {
      assertThat(second > 10 || granted.isEmpty()).as("it tries for 10 s").isTrue();
      clock.moveTo(second * 1000L);
      cluster.heartbeatAll();
      granted.addAll(app.allocate());
    }

    assertThat(granted).hasSize(2);
    assertThat(metric("SwitchedOffByFailures")).isEqualTo(1);
    passesFail = false;
    turn(true);
    assertThat(app.allocate(anywhere(2, 4))).hasSize(2);
    assertThat(metric("SwitchedOffByFailures")).isZero();
  }
}

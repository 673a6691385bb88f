package io.heddle.tools.it.rm.scheduler;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.fixture.Asks.gb;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.CAPACITY;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.twoQueues;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.rm.api.NodeFilter;
import io.heddle.rm.api.NodeView;
import io.heddle.rm.api.RequestView;
import io.heddle.rm.api.Verdict;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.cluster.sim.VirtualClock;
import io.heddle.tools.it.fixture.Asks;
import io.heddle.tools.it.fixture.TestCluster;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeRemovedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.FifoOrderingPolicy;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Counts what nodes that join, leave and drain cost. Events wait in one line until a drain. */
@Tag("every-version")
class NodeBatchTest {
  @RegisterExtension static final TestCluster FIXTURE = new TestCluster();

  /** Hadoop reads a leaf's applications each time that it works the queues' limits out. */
  public static final class CountingOrder extends FifoOrderingPolicy<FiCaSchedulerApp> {
    static final AtomicInteger READS = new AtomicInteger();

    @Override
    public Collection<FiCaSchedulerApp> getSchedulableEntities() {
      READS.incrementAndGet();
      return super.getSchedulableEntities();
    }
  }

  /** Refuses every node to the user "barred". */
  public static final class CountingFilter implements NodeFilter {
    static final AtomicInteger REFUSALS = new AtomicInteger();

    @Override
    public Verdict filter(RequestView request, NodeView node) {
      if (!request.user().equals("barred")) {
        return Verdict.ALLOW;
      }
      REFUSALS.incrementAndGet();
      return Verdict.never("barred");
    }
  }

  private final VirtualClock clock = new VirtualClock();
  private SimCluster cluster;

  private void start(SimCluster.Builder builder) {
    cluster =
        FIXTURE.start(
            builder
                .onClock(clock)
                .set(CAPACITY + "root.a.ordering-policy", CountingOrder.class.getName()));
    cluster.addNode(gb(16));
  }

  private long guaranteedGb() {
    return cluster.scheduler().getQueue("a").getEffectiveCapacity("").getMemorySize() / 1024;
  }

  @ParameterizedTest
  @CsvSource({"true, 1, 4", "false, 99, 1000"})
  void queuesAreWorkedOutOnceForManyNodesUnlessHeddleIsSwitchedOff(
      boolean on, int least, int most) {
    start(twoQueues().set("heddle.scheduler.enabled", on));

    CountingOrder.READS.set(0);
    List<SimNode> nodes = cluster.addNodes(199, gb(16));
    assertThat(CountingOrder.READS).hasValueBetween(least, most);
    assertThat(guaranteedGb()).isEqualTo(100 * 16);

    CountingOrder.READS.set(0);
    cluster.remove(nodes.subList(0, 100));
    assertThat(CountingOrder.READS).hasValueBetween(least, most);
    assertThat(guaranteedGb()).isEqualTo(50 * 16);
  }

  @ParameterizedTest
  @CsvSource({"249, 0", "250, 2"})
  void aPassWaitsForABatchAWhileAndThenKeepsToTheNewMaximum(long millisLater, int granted) {
    start(twoQueues().set(CAPACITY + "root.a.maximum-capacity", 50));
    List<SimNode> nodes = cluster.addNodes(7, gb(16));
    SimApp app = cluster.startApp("a");

    // The event that would end the batch stays in the line, as behind a backlog.
    for (SimNode node : nodes.subList(0, 4)) {
      cluster
          .scheduler()
          .handle(new NodeRemovedSchedulerEvent(cluster.context().getRMNodes().get(node.id())));
    }
    clock.moveTo(millisLater);

    assertThat(app.allocate(anywhere(8, 16))).hasSize(granted);
    cluster.drain();
    assertThat(app.allocate()).hasSize(2 - granted);
  }

  @Test
  void tinyLossesOfRoomAreWorkedOutOnceASecondAndHoldUpNoGrant() throws Exception {
    start(twoQueues());
    List<SimNode> nodes = cluster.addNodes(5, gb(2000));
    SimApp app = cluster.startApp("b");
    long before = guaranteedGb();
    CountingOrder.READS.set(0);

    for (SimNode node : nodes.subList(0, 4)) {
      cluster.admin().resize(node.id(), gb(1998));
    }

    assertThat(app.allocate(anywhere(1, 1))).hasSize(1);
    assertThat(CountingOrder.READS).hasValue(0);
    clock.moveTo(1000);
    cluster.heartbeatAll();
    assertThat(guaranteedGb()).isEqualTo(before - 4);

    cluster.admin().resize(nodes.get(4).id(), gb(1980));
    assertThat(guaranteedGb()).as("after a larger loss").isEqualTo(before - 14);
  }

  @Test
  void aNodeThatAddsLittleIsUsedAtOnceAndCountsForGuaranteesWithinASecond() {
    start(twoQueues());
    cluster.addNodes(5, gb(2000));
    SimApp app = cluster.startApp("b");
    long before = guaranteedGb();
    CountingOrder.READS.set(0);

    SimNode small = cluster.addNode(gb(4));

    assertThat(Asks.fill(app, small, 1, 4)).hasSize(1);
    assertThat(CountingOrder.READS).hasValue(0);
    clock.moveTo(1000);
    small.heartbeat();
    cluster.drain();
    assertThat(guaranteedGb()).isEqualTo(before + 2);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aNodeThatBecomesTooSmallLosesItsReservationWhoeverSchedules(boolean on) throws Exception {
    start(twoQueues().set("heddle.scheduler.enabled", on));
    cluster.addNodes(4, gb(8));
    SimNode large = cluster.nodes().get(0);
    cluster.startApp("b").await(1, anywhere(1, 10));
    cluster.startApp("a").allocate(anywhere(1, 14));
    cluster.heartbeatAll();
    assertThat(cluster.reservedNodes()).containsExactly(large.id());

    cluster.admin().resize(large.id(), gb(12));

    assertThat(cluster.reservedNodes()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aNewNodeWakesNoAskThatRequiresAttributesUntilItsOwnAreKnown(boolean getsAny) {
    start(
        twoQueues()
            .set("heddle.scheduler.attribute-wait", "1s")
            .set(CAPACITY + "root.b.heddle.nodes.require", "lifecycle!=retiring"));
    clock.moveTo(1000);
    cluster.heartbeatAll();
    cluster.startApp("a").await(1, anywhere(1, 16));
    // Room that is too small for the ask gives its queue headroom.
    List<SimNode> small = cluster.addNodes(8, gb(2));
    cluster.admin().setAttribute(small.stream().map(SimNode::host).toList(), "lifecycle", "spot");
    SimApp app = cluster.startApp("b");
    assertThat(app.allocate(anywhere(1, 8))).isEmpty();
    // A job's first turn is given by Hadoop's leaf, and puts no job to sleep.
    app.allocate(anywhere(1, 8));
    long turns = SchedulerSettings.metric("AskTurns");

    SimNode node = cluster.addNode(gb(16));
    assertThat(SchedulerSettings.metric("AskTurns")).isEqualTo(turns);

    if (getsAny) {
      cluster.admin().setAttribute(List.of(node.host()), "lifecycle", "spot");
    } else {
      // The node's wait ends in the first second, and the ask tries it in the next.
      for (long millis : List.of(2000L, 3000L)) {
        clock.moveTo(millis);
        cluster.heartbeatAll();
      }
    }
    assertThat(node.inScheduler()).extracting(SchedulerNode::getNumContainers).isEqualTo(1);
  }

  @Test
  void aNodeThatShrinksAsItDrainsWakesNoAsk() {
    start(
        twoQueues()
            .set("heddle.scheduler.plugins", "counting")
            .set("heddle.scheduler.plugins.counting.class", CountingFilter.class.getName()));
    SimNode draining = cluster.nodes().get(0);
    List<Container> running = cluster.startApp("b").allocate(anywhere(8, 1));
    cluster.addNodes(3, gb(16));
    cluster.startApp("a", "barred").allocate(anywhere(1, 1));
    cluster.heartbeatAll();
    cluster.admin().decommission(draining.id());
    cluster.heartbeatAll();
    assertThat(CountingFilter.REFUSALS.getAndSet(0)).isPositive();

    running.subList(0, 6).forEach(cluster::finish);
    cluster.heartbeatAll();

    assertThat(guaranteedGb()).isEqualTo((3 * 16 + 2) / 2);
    assertThat(CountingFilter.REFUSALS).hasValue(0);
  }
}

package io.heddle.tools.it.rm.scheduler;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.fixture.Asks.fill;
import static io.heddle.tools.it.fixture.Asks.gb;
import static io.heddle.tools.it.fixture.Asks.onHosts;
import static io.heddle.tools.it.fixture.Asks.request;
import static io.heddle.tools.it.fixture.Grants.nodesOf;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.CAPACITY;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.MAX_RESERVATIONS;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.heddle;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.metric;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.twoQueues;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.it.fixture.TestCluster;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** When and where nodes are reserved, and how reservations end. Nodes have 64 GB. */
@Tag("every-version")
class ReservationTest {
  @RegisterExtension static final TestCluster FIXTURE = new TestCluster();

  private SimCluster cluster;
  private List<SimNode> nodes;
  private SimApp other;
  private SimApp app;
  private final List<Container> fillers = new ArrayList<>();

  private void start(SimCluster.Builder builder, int... usedGb) {
    cluster = FIXTURE.start(builder);
    nodes = cluster.addNodes(usedGb.length, gb(64));
    other = cluster.startApp("default");
    app = cluster.startApp("default");
    for (int i = 0; i < usedGb.length; i++) {
      fillers.addAll(fill(other, nodes.get(i), 1, usedGb[i]));
    }
  }

  @Test
  void theNodeClosestToFittingIsReservedAndNoOther() {
    start(heddle(), 50, 54, 58, 62);

    assertThat(app.allocate(anywhere(1, 16))).isEmpty();
    for (int round = 0; round < 20; round++) {
      cluster.heartbeatAll();
      assertThat(cluster.reservedNodes()).containsExactly(nodes.get(0).id());
    }
    assertThat(other.allocate(anywhere(3, 4))).as("the room on other nodes").hasSize(3);
    cluster.finish(fillers.get(0));
    assertThat(nodesOf(app.allocate())).containsExactly(nodes.get(0).id());
    assertThat(cluster.reservedNodes()).isEmpty();
    assertThat(metric("ReservationsMade")).isEqualTo(1);
    assertThat(metric("ReservationsFulfilled")).isEqualTo(1);
  }

  @Test
  void thereAreNeverMoreThanAreWantedOrThanTheCapAllows() throws Exception {
    start(heddle().set(MAX_RESERVATIONS, 3), 49, 50, 51, 52, 53, 53, 53, 53);
    List<NodeId> closest = nodes.stream().map(SimNode::id).toList();

    app.allocate(anywhere(2, 16));
    assertThat(cluster.reservedNodes()).containsExactlyInAnyOrderElementsOf(closest.subList(0, 2));
    app.allocate(anywhere(5, 16));
    assertThat(cluster.reservedNodes()).containsExactlyInAnyOrderElementsOf(closest.subList(0, 3));
    app.allocate(request(1, 9, ResourceRequest.ANY, 1, 20, true));
    assertThat(cluster.reservedNodes()).as("the cap is for all its asks").hasSize(3);

    cluster.refreshQueues(Map.of(MAX_RESERVATIONS, "2"));
    assertThat(cluster.reservedNodes()).containsExactlyInAnyOrderElementsOf(closest.subList(0, 2));
    app.allocate(anywhere(1, 16), request(1, 9, ResourceRequest.ANY, 0, 20, true));
    assertThat(cluster.reservedNodes()).containsExactly(closest.get(0));
    app.allocate(anywhere(0, 16));
    assertThat(cluster.reservedNodes()).isEmpty();
    assertThat(cluster.scheduler().getRootQueueMetrics().getReservedMB()).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void itIsDroppedWhenItsAskIsPlacedElsewhere(boolean continueLooking) {
    start(
        heddle().set(CAPACITY + "reservations-continue-look-all-nodes", continueLooking),
        50,
        54,
        58,
        62);
    app.allocate(anywhere(1, 16));

    cluster.finish(fillers.get(2));

    assertThat(nodesOf(app.await(1))).containsExactly(nodes.get(2).id());
    assertThat(cluster.reservedNodes()).isEmpty();
  }

  @Test
  void itLeavesANodeThatIsBlacklisted() {
    start(heddle(), 50, 54, 58, 62);
    app.allocate(anywhere(1, 16));

    app.blacklist(List.of(nodes.get(0).host()), List.of());

    assertThat(cluster.reservedNodes()).containsExactly(nodes.get(1).id());
  }

  @Test
  void itIsMadeAnewWhenTheAskChangesItsSizeOrItsHost() {
    start(heddle(), 50, 54, 58, 50, 50);
    app.allocate(onHosts(1, 1, 16, false, List.of(nodes.get(2))));
    assertThat(cluster.reservedNodes()).containsExactly(nodes.get(2).id());

    List<ResourceRequest> moved = new ArrayList<>(onHosts(1, 1, 16, false, List.of(nodes.get(1))));
    moved.add(request(1, 1, nodes.get(2).host(), 0, 16, true));
    app.allocate(moved);
    assertThat(cluster.reservedNodes()).containsExactly(nodes.get(1).id());

    app.allocate(onHosts(1, 1, 20, false, List.of(nodes.get(1))));
    cluster.finish(fillers.get(1));
    assertThat(app.allocate()).extracting(Container::getResource).containsExactly(gb(20));
  }

  @Test
  void aLargeAskIsNotStarvedByAStreamOfSmallOnes() {
    cluster = FIXTURE.start(twoQueues());
    nodes = cluster.addNodes(4, gb(64));
    SimApp small = cluster.startApp("a");
    SimApp large = cluster.startApp("b");
    Deque<Container> running = new ArrayDeque<>(small.await(128, anywhere(1000, 2)));
    assertThat(running).hasSize(128);
    List<Container> granted = new ArrayList<>(large.allocate(anywhere(1, 48)));

    for (int ended = 0; ended < 128 && granted.isEmpty(); ended++) {
      cluster.finish(running.remove());
      running.addAll(small.allocate());
      granted.addAll(large.allocate());
    }

    assertThat(granted).as("within one lifetime of the small containers").hasSize(1);
  }

  @Test
  void itMovesOffANodeWhereNothingEverFinishes() {
    start(heddle().set("heddle.scheduler.reservations.patience", "200ms"), 50, 52, 52);
    SimNode lively = cluster.addNode(gb(64));
    Deque<Container> running = new ArrayDeque<>(fill(other, lively, 32, 2));
    app.allocate(anywhere(1, 16));
    assertThat(cluster.reservedNodes()).containsExactly(nodes.get(0).id());
    // From now on, whatever ends on the lively node is replaced at once, unless it is reserved.
    other.allocate(onHosts(1, 100_000, 2, false, List.of(lively)));

    List<Container> granted = new ArrayList<>();
    cluster.heartbeatUntil(
        "the large container",
        () -> {
          cluster.finish(running.remove());
          running.addAll(other.allocate());
          return granted.addAll(app.allocate());
        });

    assertThat(nodesOf(granted)).containsExactly(lively.id());
    assertThat(granted.get(0).getNodeHttpAddress()).startsWith(lively.host() + ":");
    assertThat(metric("ReservationsMoved")).isEqualTo(1);
  }
}

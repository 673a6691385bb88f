package io.heddle.tools.it.rm.scheduler;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.fixture.Asks.constrained;
import static io.heddle.tools.it.fixture.Asks.fill;
import static io.heddle.tools.it.fixture.Asks.gb;
import static io.heddle.tools.it.fixture.Asks.request;
import static io.heddle.tools.it.fixture.Grants.nodesOf;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.CAPACITY;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.twoQueues;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.PlacementTargets.allocationTag;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.it.fixture.TestCluster;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerUpdateType;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.UpdateContainerRequest;
import org.apache.hadoop.yarn.api.resource.PlacementConstraint;
import org.apache.hadoop.yarn.api.resource.PlacementConstraints;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceUsage;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerExpiredSchedulerEvent;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No ask waits while it could run, and no room is held for one that cannot. Nodes have 64 GB. */
@Tag("every-version")
class StrandedRoomTest {
  @RegisterExtension static final TestCluster FIXTURE = new TestCluster(labelled());

  private SimCluster cluster;

  private static SimCluster.Builder labelled() {
    SimCluster.Builder builder =
        twoQueues()
            .set(YarnConfiguration.NODE_LABELS_ENABLED, true)
            .set(YarnConfiguration.RM_PLACEMENT_CONSTRAINTS_HANDLER, "scheduler");
    for (String label : List.of("own", "lent")) {
      builder.set(CAPACITY + "root.accessible-node-labels." + label + ".capacity", 100);
      for (String queue : List.of("root.a", "root.b")) {
        builder.set(CAPACITY + queue + ".accessible-node-labels", "*");
        builder.set(CAPACITY + queue + ".accessible-node-labels." + label + ".capacity", 50);
      }
    }
    return builder;
  }

  @BeforeAll
  static void addLabels() throws IOException {
    FIXTURE.sim().admin().addLabel("own", true);
    FIXTURE.sim().admin().addLabel("lent", false);
  }

  @BeforeEach
  void join() {
    cluster = FIXTURE.sim();
  }

  private List<SimNode> twoNodes(String label) throws IOException {
    List<SimNode> nodes = cluster.addNodes(2, gb(64));
    for (SimNode node : nodes) {
      cluster.admin().label(node.host(), label);
    }
    return nodes;
  }

  private static ResourceRequest in(String label, int count, int gigabytes) {
    ResourceRequest ask = anywhere(count, gigabytes);
    ask.setNodeLabelExpression(label);
    return ask;
  }

  @Test
  void aReservationThatFillsItsQueuesMaximumRunsOnAnotherNodeThatEmpties() throws Exception {
    String share = CAPACITY + "root.%s.accessible-node-labels.own.%s";
    FIXTURE.configure(
        Map.of(
            share.formatted("a", "capacity"), "75",
            share.formatted("b", "capacity"), "25",
            share.formatted("b", "maximum-capacity"), "25"));
    twoNodes("own");
    List<Container> fillers = cluster.startApp("a").allocate(in("own", 2, 40));
    SimApp app = cluster.startApp("b");
    app.allocate(in("own", 1, 32));
    NodeId reserved = cluster.reservedNodes().get(0);
    Container other = fillers.get(1 - nodesOf(fillers).indexOf(reserved));

    cluster.finish(other);

    assertThat(nodesOf(app.allocate())).containsExactly(other.getNodeId());
    assertThat(cluster.reservedNodes()).isEmpty();
  }

  @Test
  void aPartitionGetsItsRoomBackFromAStreamOfBorrowers() throws Exception {
    twoNodes("lent");
    SimApp borrower = cluster.startApp("a");
    Deque<Container> running = new ArrayDeque<>(borrower.allocate(anywhere(1000, 4)));
    assertThat(running).hasSize(32);
    SimApp owner = cluster.startApp("b");
    List<Container> granted = new ArrayList<>(owner.allocate(in("lent", 2, 16)));

    for (int ended = 0; ended < 16; ended++) {
      cluster.finish(running.remove());
      running.addAll(borrower.allocate());
      granted.addAll(owner.allocate());
    }

    assertThat(granted).hasSize(2);
    assertThat(running).as("the borrowers have all the rest").hasSize(24);
  }

  @ParameterizedTest
  @ValueSource(strings = {"blacklisted", "unknown host", "too large", "constrained"})
  void anAskThatNoNodeMayServeHoldsNothingBack(String kind) {
    List<SimNode> nodes = cluster.addNodes(2, gb(64));
    SimApp small = cluster.startApp("a");
    List<Container> running = small.allocate(anywhere(1000, 4));
    SimApp hopeless = cluster.startApp("b");
    switch (kind) {
      case "blacklisted" -> {
        hopeless.blacklist(nodes.stream().map(SimNode::host).toList(), List.of());
        hopeless.allocate(anywhere(1, 16));
      }
      case "unknown host" ->
          hopeless.allocate(
              request(1, 1, "127.255.0.1", 1, 16, true),
              request(1, 1, nodes.get(0).rack(), 1, 16, false),
              request(1, 1, ResourceRequest.ANY, 1, 16, false));
      case "too large" -> {
        SimNode large = cluster.addNode(gb(128));
        hopeless.blacklist(List.of(large.host()), List.of());
        small.await(32);
        hopeless.allocate(anywhere(1, 100));
      }
      default ->
          hopeless.send(
              constrained(1, 16, PlacementConstraints.targetIn("node", allocationTag("absent"))));
    }

    running.subList(0, 2).forEach(cluster::finish);

    assertThat(small.allocate()).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"expires", "ends", "is released"})
  void growthEndsWithItsContainer(String how) {
    SimNode node = cluster.addNode(gb(64));
    SimNode spare = cluster.addNode(gb(64));
    SimApp other = cluster.startApp("a");
    SimApp app = cluster.startApp("b");
    fill(other, node, 1, 40);
    fill(other, spare, 1, 40);
    Container growing = fill(app, node, 1, 16).get(0);
    cluster.heartbeatAll();
    UpdateContainerRequest growth =
        UpdateContainerRequest.newInstance(
            0, growing.getId(), ContainerUpdateType.INCREASE_RESOURCE, gb(36), null);
    app.send(AllocateRequest.newBuilder().updateRequests(List.of(growth)).build());
    assertThat(cluster.reservedNodes()).containsExactly(node.id());

    switch (how) {
      case "expires" -> cluster.dispatch(new ContainerExpiredSchedulerEvent(growing.getId()));
      case "ends" -> cluster.finish(growing);
      default -> app.allocate(List.of(), List.of(growing.getId()));
    }
    cluster.finish(growing);

    ResourceUsage usage = cluster.scheduler().getQueue("b").getQueueResourceUsage();
    assertThat(usage.getUsed().getMemorySize()).isZero();
    assertThat(usage.getPending().getMemorySize()).isZero();
    fill(other, node, 1, 24);
  }

  @Test
  void aReservationCanBeMovedAgainAndAgain() {
    List<SimNode> nodes = cluster.addNodes(3, gb(64));
    SimApp other = cluster.startApp("a");
    List<Container> fillers = other.allocate(anywhere(3, 50));
    SimApp app = cluster.startApp("b");
    app.allocate(anywhere(1, 16));
    RMContainer reservation =
        cluster.scheduler().getApplicationAttempt(app.attemptId()).getReservedContainers().get(0);

    for (SimNode node : List.of(nodes.get(1), nodes.get(2), nodes.get(1))) {
      cluster
          .scheduler()
          .moveReservedContainer(reservation, cluster.scheduler().getNode(node.id()));
      assertThat(cluster.reservedNodes()).containsExactly(node.id());
    }
    cluster.finish(fillers.get(nodesOf(fillers).indexOf(nodes.get(1).id())));

    assertThat(nodesOf(app.allocate())).containsExactly(nodes.get(1).id());
  }

  @Test
  void grantedConstrainedAsksArePendingNoMore() {
    cluster.addNodes(4, gb(64));
    SimApp app = cluster.startApp("b");
    PlacementConstraint.AbstractConstraint apart =
        PlacementConstraints.targetNotIn("node", allocationTag("mine"));

    assertThat(app.send(constrained(3, 4, apart)).getAllocatedContainers()).hasSize(3);

    CSQueue queue = cluster.scheduler().getQueue("b");
    assertThat(queue.getQueueResourceUsage().getPending().getMemorySize()).isZero();
    assertThat(queue.getAbstractUsersManager().getNumActiveUsers()).isZero();
    assertThat(app.send(constrained(1, 4, apart)).getAllocatedContainers()).hasSize(1);
  }
}

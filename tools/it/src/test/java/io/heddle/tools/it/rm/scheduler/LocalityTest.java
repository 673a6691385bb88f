package io.heddle.tools.it.rm.scheduler;

import static io.heddle.tools.it.fixture.Asks.fill;
import static io.heddle.tools.it.fixture.Asks.gb;
import static io.heddle.tools.it.fixture.Asks.onHosts;
import static io.heddle.tools.it.fixture.Asks.request;
import static io.heddle.tools.it.fixture.Grants.nodesOf;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.LOCALITY_WAIT;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.heddle;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.metric;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.it.fixture.TestCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.NodeType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.ContainerRequest;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Wanted hosts and racks, strict asks and blacklists, on three racks of two 64 GB nodes. */
@Tag("every-version")
class LocalityTest {
  @RegisterExtension static final TestCluster FIXTURE = new TestCluster();

  private SimCluster cluster;
  private List<SimNode> nodes;
  private SimApp other;
  private SimApp app;

  private void start(String localityWait) {
    cluster = FIXTURE.start(heddle().hostsPerRack(2).set(LOCALITY_WAIT, localityWait));
    nodes = cluster.addNodes(6, gb(64));
    other = cluster.startApp("default");
    app = cluster.startApp("default");
  }

  private List<NodeId> ids(int... indexes) {
    return Arrays.stream(indexes).mapToObj(index -> nodes.get(index).id()).toList();
  }

  @Test
  void anAskHoldsOutForItsHostWithoutReservingOrBlockingItsEquals() {
    start("1h");
    Container blocker = fill(other, nodes.get(0), 1, 62).get(0);
    List<ResourceRequest> asks = new ArrayList<>(onHosts(1, 1, 4, true, List.of(nodes.get(0))));
    asks.add(request(1, 2, ResourceRequest.ANY, 1, 4, true));
    asks.add(request(2, 3, ResourceRequest.ANY, 1, 4, true));

    assertThat(app.allocate(asks))
        .extracting(Container::getAllocationRequestId)
        .containsExactly(2L);
    for (int round = 0; round < 50; round++) {
      cluster.heartbeatAll();
    }
    assertThat(app.allocate()).as("neither it nor the less urgent ask").isEmpty();
    assertThat(cluster.reservedNodes()).isEmpty();

    cluster.finish(blocker);

    List<Container> granted = app.allocate();
    assertThat(granted).extracting(Container::getAllocationRequestId).containsExactly(1L, 3L);
    assertThat(granted.get(0).getNodeId()).isEqualTo(nodes.get(0).id());
  }

  @Test
  void afterTheWaitItTakesItsRackAndThenAnyNode() {
    start("300ms");
    fill(other, nodes.get(0), 1, 64);
    fill(other, nodes.get(1), 1, 56);
    long asked = System.nanoTime();

    List<Container> granted =
        new ArrayList<>(app.allocate(onHosts(1, 3, 4, true, List.of(nodes.get(0)))));
    granted.addAll(app.await(3 - granted.size()));

    assertThat(Duration.ofNanos(System.nanoTime() - asked)).isGreaterThan(Duration.ofMillis(298));
    assertThat(nodesOf(granted)).containsExactly(ids(1, 1, 2).toArray(NodeId[]::new));
    assertThat(metric("PlacementsRackLocal")).isEqualTo(2);
  }

  @Test
  void strictAsksGetTheirHostOrRackOrNothing() {
    start("0");
    List<Container> blockers = fill(other, nodes.get(0), 2, 32);

    assertThat(app.allocate(onHosts(1, 1, 4, false, List.of(nodes.get(0))))).isEmpty();
    List<Container> inRack =
        app.allocate(
            request(1, 2, nodes.get(2).rack(), 5, 32, true),
            request(1, 2, ResourceRequest.ANY, 5, 32, false));
    assertThat(nodesOf(inRack)).containsExactlyInAnyOrderElementsOf(ids(2, 2, 3, 3));

    cluster.finish(blockers.get(0));

    assertThat(nodesOf(app.allocate())).isEqualTo(ids(0));
  }

  @Test
  void aBlacklistBeatsAWantedHostAndEndsWhenItIsLifted() {
    start("0");
    app.blacklist(
        List.of(nodes.get(0).rack(), nodes.get(2).rack(), nodes.get(4).host()), List.of());

    List<Container> granted = app.allocate(onHosts(1, 3, 32, true, List.of(nodes.get(0))));
    assertThat(nodesOf(granted)).isEqualTo(ids(5, 5));

    AllocateResponse lifted = app.blacklist(List.of(), List.of(nodes.get(0).rack()));
    assertThat(nodesOf(lifted.getAllocatedContainers())).isEqualTo(ids(0));
  }

  @Test
  void anAskForHundredsOfHostsGetsEachOfThem() {
    start("1h");
    List<SimNode> wanted = cluster.addNodes(400, gb(64)).subList(100, 400);
    List<ResourceRequest> asks = new ArrayList<>(onHosts(1, 300, 4, true, wanted));
    asks.subList(0, 300).forEach(host -> host.setNumContainers(1));

    assertThat(nodesOf(app.allocate(asks)))
        .containsExactlyInAnyOrderElementsOf(wanted.stream().map(SimNode::id).toList());
  }

  @Test
  void anAskKeepsOnlyThePlacesThatStillMatter() {
    start("1h");
    fill(other, nodes.get(0), 1, 64);
    fill(other, nodes.get(2), 1, 64);
    fill(other, nodes.get(4), 1, 64);
    app.allocate(onHosts(1, 1, 4, true, List.of(nodes.get(0), nodes.get(2), nodes.get(4))));

    app.allocate(
        request(1, 1, nodes.get(2).host(), 0, 4, true),
        request(1, 1, nodes.get(2).rack(), 0, 4, true),
        request(1, 1, nodes.get(4).host(), 0, 4, true),
        request(1, 1, nodes.get(4).rack(), 0, 4, false));

    assertThat(cluster.scheduler().getPendingResourceRequestsForAttempt(app.attemptId()))
        .extracting(ResourceRequest::getResourceName)
        .containsExactlyInAnyOrder(
            nodes.get(0).host(), nodes.get(0).rack(), nodes.get(4).rack(), ResourceRequest.ANY);
  }

  /** Hadoop lets go of the application between checking a proposal and booking it. */
  @ParameterizedTest
  @CsvSource({"1, 2", "0, 1"})
  void aContainerIsBookedThoughItsHostWasJustWithdrawn(int leftInRack, int linesCounted) {
    start("1h");
    SimNode node = nodes.get(0);
    nodes.forEach(each -> fill(other, each, 1, 64));
    app.allocate(onHosts(1, 2, 4, true, List.of(node)));
    ResourceRequest host = request(1, 1, node.host(), 0, 4, true);
    app.allocate(host, request(1, 1, node.rack(), leftInRack, 4, true));

    ContainerRequest booked =
        cluster
            .scheduler()
            .getApplicationAttempt(app.attemptId())
            .getAppSchedulingInfo()
            .allocate(
                NodeType.NODE_LOCAL, node.inScheduler(), SchedulerRequestKey.create(host), null);

    assertThat(booked.getResourceRequests()).hasSize(linesCounted);
    assertThat(cluster.scheduler().getPendingResourceRequestsForAttempt(app.attemptId()))
        .extracting(ResourceRequest::getResourceName, ResourceRequest::getNumContainers)
        .containsExactly(tuple(ResourceRequest.ANY, 1));
  }
}

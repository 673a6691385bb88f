package io.heddle.tools.it.rm.scheduler;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.fixture.Asks.gb;
import static io.heddle.tools.it.fixture.Asks.request;
import static io.heddle.tools.it.fixture.Grants.nodesOf;
import static io.heddle.tools.it.fixture.Grants.perHost;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.CAPACITY;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.POLICY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.heddle.tools.cluster.Master;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.cluster.sim.SimRacks;
import io.heddle.tools.it.fixture.Why;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerUpdateType;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.UpdateContainerRequest;
import org.apache.hadoop.yarn.api.records.UpdatedContainer;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Caps and attributes, from a queue's keys and from a job's tags. */
@Tag("every-version")
class JobRulesTest extends RuledCluster {
  private void rule(String queue, String rule, String value) throws Exception {
    cluster.refreshQueues(Map.of(CAPACITY + queue + ".heddle." + rule, value));
  }

  private void lifecycle(String value, List<SimNode> nodes) {
    cluster.admin().setAttribute(nodes.stream().map(SimNode::host).toList(), "LifeCycle", value);
  }

  @Test
  void aQueuesCapHoldsOverAllAsksAndLeavesTheRestToOthers() throws Exception {
    rule("root.a", "max-per-host", "2");
    cluster.addNodes(4, gb(64));
    SimApp app = job("a");

    List<Container> granted =
        app.allocate(anywhere(6, 4), request(1, 2, ResourceRequest.ANY, 6, 4, true));

    assertThat(perHost(granted).values()).containsExactly(2L, 2L, 2L, 2L);
    assertThat(whyWaits(app)).contains("max-per-host allows 2 on a host");
    assertThat(job("b").allocate(anywhere(12, 4))).hasSize(12);
    assertThat(cluster.reservedNodes()).isEmpty();

    cluster.finish(granted.get(0));
    assertThat(nodesOf(app.allocate())).containsExactly(granted.get(0).getNodeId());
    app.allocate(anywhere(0, 4), request(1, 2, ResourceRequest.ANY, 0, 4, true));
    assertThat(Why.asksOf(app)).isEmpty();
  }

  @Test
  void aTagCapsHostsOrRacksAndNeverLoosens() throws Exception {
    for (int host = 0; host < 6; host++) {
      cluster.addNode(SimRacks.host(500 + host / 3, host), SimCluster.NODE_PORT, gb(64));
    }

    assertThat(perHost(job("a", "max-per-host=1").allocate(anywhere(6, 4)))).hasSize(6);
    assertThat(job("a", "max-per-rack=2").allocate(anywhere(6, 4))).hasSize(4);
    rule("root", "max-per-host", "1");
    assertThat(job("b", "max-per-host=3").allocate(anywhere(9, 4))).hasSize(6);
  }

  @Test
  void mastersStayOnTheOnDemandNodeAndWorkersPreferSpot() throws Exception {
    rule("root", "am.nodes.require", "lifecycle=on-demand");
    List<SimNode> nodes = cluster.addNodes(6, gb(64));
    lifecycle("Spot", nodes.subList(0, 5));
    lifecycle("On-Demand", nodes.subList(5, 6));

    for (int i = 0; i < 6; i++) {
      SimApp app = managed("a", "nodes.prefer=lifecycle=spot");
      app.register();
      assertThat(masterOf(app).getNodeId()).isEqualTo(nodes.get(5).id());
      assertThat(nodesOf(app.allocate(anywhere(2, 4))))
          .hasSize(2)
          .doesNotContain(nodes.get(5).id());
    }
  }

  @Test
  void aNewNodeGetsNoMasterUntilItsAttributesHaveHadTimeToArrive() throws Exception {
    cluster.refreshQueues(Map.of("heddle.scheduler.attribute-wait", "1h"));
    rule("root", "am.nodes.require", "lifecycle!=spot");
    SimApp app = managed("a");
    SimNode spot = cluster.addNode(SimRacks.host(600, 1), SimCluster.NODE_PORT, gb(32));
    SimNode bare = cluster.addNode(SimRacks.host(600, 2), SimCluster.NODE_PORT, gb(64));
    cluster.heartbeatAll();
    assertThat(masterOf(app)).isNull();
    assertThat(whyWaits(app)).contains("am.nodes.require", "lifecycle!=spot");

    lifecycle("spot", List.of(spot));
    cluster.refreshQueues(Map.of("heddle.scheduler.attribute-wait", "0"));
    app.register();

    assertThat(masterOf(app).getNodeId()).isEqualTo(bare.id());
  }

  @Test
  void aReservationCountsAndLeavesANodeThatStopsQualifying() throws Exception {
    List<SimNode> nodes =
        IntStream.range(0, 3)
            .mapToObj(
                host -> cluster.addNode(SimRacks.host(700, host), SimCluster.NODE_PORT, gb(64)))
            .toList();
    lifecycle("on-demand", nodes);
    List<Container> fillers = job("b").allocate(anywhere(3, 50));
    SimApp app = job("a", "max-per-rack=1", "nodes.require=lifecycle=on-demand");
    app.allocate(anywhere(2, 16));
    SimNode reserved = cluster.node(cluster.reservedNodes().get(0));
    assertThat(cluster.reservedNodes()).hasSize(1);

    lifecycle("spot", List.of(reserved));
    fillers.forEach(cluster::finish);

    assertThat(nodesOf(app.await(1))).hasSize(1).doesNotContain(reserved.id());
  }

  @Test
  void aRackCapHoldsWhileContainersComeAndGo() {
    cluster.addNodes(2, gb(64));
    SimApp app = job("a", "max-per-rack=2");
    List<Container> granted = app.allocate(anywhere(100, 4));
    assertThat(granted).hasSize(2);

    for (int i = 0; i < 50; i++) {
      cluster.finish(granted.get(0));
      granted = app.allocate();
      assertThat(granted).hasSize(1);
    }
  }

  @Test
  void aRackCapCountsTheContainersThatALateNodeBringsBack() {
    SimNode late = cluster.addNode(SimRacks.host(800, 0), SimCluster.NODE_PORT, gb(64));
    SimApp app = job("a", "max-per-rack=3");
    assertThat(app.allocate(anywhere(2, 4))).hasSize(2);
    SimNode early = cluster.addNode(SimRacks.host(800, 1), SimCluster.NODE_PORT, gb(64));
    cluster.heartbeatAll();
    cluster.restart(Map.of());
    early.register();
    cluster.drain();
    app.register();
    assertThat(app.allocate(anywhere(1, 4))).hasSize(1);

    late.register();
    cluster.drain();

    assertThat(app.allocate(anywhere(1, 4))).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"max-per-host=1", "max-per-rack=1"})
  void aContainerAtTheCapMayGrowButNoOtherIsPromotedBesideIt(String cap) {
    SimNode node = cluster.addNode(gb(64));
    SimApp app = job("a", cap);
    List<Container> two = new ArrayList<>(app.allocate(anywhere(1, 4)));
    cluster.heartbeatAll();
    assertThat(update(app, two.get(0), 0, ContainerUpdateType.DEMOTE_EXECUTION_TYPE)).hasSize(1);
    cluster.heartbeatAll();
    two.addAll(app.await(1, anywhere(1, 4)));
    cluster.heartbeatAll();

    assertThat(update(app, two.get(0), 1, ContainerUpdateType.PROMOTE_EXECUTION_TYPE)).isEmpty();
    assertThat(update(app, two.get(1), 0, ContainerUpdateType.INCREASE_RESOURCE)).hasSize(1);

    cluster.finish(two.get(1));
    assertThat(app.send(Master.request()).getUpdatedContainers())
        .extracting(UpdatedContainer::getUpdateType)
        .containsExactly(ContainerUpdateType.PROMOTE_EXECUTION_TYPE);
    assertThat(node.containers()).hasSize(1);
  }

  private static List<UpdatedContainer> update(
      SimApp app, Container container, int version, ContainerUpdateType type) {
    boolean grows = type == ContainerUpdateType.INCREASE_RESOURCE;
    ExecutionType target =
        type == ContainerUpdateType.DEMOTE_EXECUTION_TYPE
            ? ExecutionType.OPPORTUNISTIC
            : ExecutionType.GUARANTEED;
    UpdateContainerRequest update =
        UpdateContainerRequest.newInstance(
            version, container.getId(), type, grows ? gb(8) : null, grows ? null : target);
    AllocateResponse reply =
        app.send(AllocateRequest.newBuilder().updateRequests(List.of(update)).build());
    assertThat(reply.getUpdateErrors()).isEmpty();
    return reply.getUpdatedContainers();
  }

  @ParameterizedTest
  @ValueSource(strings = {"move", "refresh", "restart", "new master"})
  void capsHoldAfterwardsAndKillNothing(String event) throws Exception {
    rule("root.a", "max-per-host", event.equals("refresh") ? "none" : "2");
    List<SimNode> nodes = cluster.addNodes(2, gb(64));
    SimApp app = managed(event.equals("move") ? "b" : "a");
    app.register();
    int running = app.allocate(anywhere(3, 4)).size();
    cluster.heartbeatAll();

    switch (event) {
      case "move" -> cluster.admin().move(app.id(), "a");
      case "refresh" -> rule("root.a", "max-per-host", "2");
      case "restart" -> restart(app);
      default -> failMaster(app);
    }
    running += app.allocate(anywhere(9, 4)).size();

    // Three that were placed without the rule share a host, and two more go to the other.
    assertThat(running).isEqualTo(event.equals("move") || event.equals("refresh") ? 5 : 4);
    assertThat(nodes.stream().mapToInt(node -> node.containers().size()).sum())
        .isEqualTo(running + 1);
  }

  @Test
  void aPolicyIsInheritedUnlessAQueueNamesAnother() throws Exception {
    cluster.refreshQueues(Map.of(POLICY, "", CAPACITY + "root.multi-node-sorting.policy", "pack"));
    cluster.addNodes(4, gb(64));
    assertThat(perHost(job("a").allocate(anywhere(4, 4)))).hasSize(1);

    cluster.refreshQueues(
        Map.of(
            POLICY + ".names",
            "pack,spread",
            POLICY + ".spread.class",
            SchedulerSettings.SPREAD,
            CAPACITY + "root.a.multi-node-sorting.policy",
            "spread"));

    assertThat(perHost(job("a").allocate(anywhere(3, 4)))).hasSize(3);
  }

  @Test
  void aBadRuleRefusesTheRefreshAndABadTagTheSubmission() {
    assertThatThrownBy(() -> rule("root.a", "max-per-host", "0"))
        .hasMessageContaining("root.a.heddle.max-per-host = '0'");
    assertThatThrownBy(() -> job("a", "max-per-hots=1"))
        .hasMessageContaining("did you mean heddle.max-per-host?");
  }

  @Test
  void aJobThatStockAcceptedWithABadTagIsRecoveredWithItsGoodOnes() {
    String heddle = cluster.settings().get(YarnConfiguration.RM_SCHEDULER);
    cluster.restart(Map.of(YarnConfiguration.RM_SCHEDULER, CapacityScheduler.class.getName()));
    cluster.addNodes(2, gb(64));
    SimApp app = job("a", "nonsense", "max-per-host=1");

    cluster.edit(Map.of(YarnConfiguration.RM_SCHEDULER, heddle));
    restart(app);

    assertThat(app.allocate(anywhere(4, 4))).hasSize(2);
  }
}

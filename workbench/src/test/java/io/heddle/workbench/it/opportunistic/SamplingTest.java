package io.heddle.workbench.it.opportunistic;

import static io.heddle.workbench.cluster.Master.ask;
import static io.heddle.workbench.it.opportunistic.Stage.at;
import static io.heddle.workbench.it.opportunistic.Stage.perHost;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.workbench.cluster.sim.SimCluster;
import io.heddle.workbench.cluster.sim.SimNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Clusters that are larger than a sample, here of 8 nodes, and NodeManagers that compete. */
@Tag("every-version")
class SamplingTest extends SharedStage {
  @Override
  SimCluster.Builder configure(SimCluster.Builder builder) {
    return builder.set("heddle.opportunistic.sample-size", 8);
  }

  @Test
  void nodeManagersThatDecideAtTheSameMomentChooseDifferentNodes() throws Exception {
    stage.addNodes(0, 80);
    List<ProxiedMaster> masters = Stream.generate(stage::start).limit(5).toList();

    List<Container> granted = Together.allocate(masters, () -> ask(1, 4096, 8));

    assertThat(perHost(granted)).hasSize(40);
    assertThat(granted).hasSize(40);
  }

  @Test
  void nodeManagersWithTheSameSampleNeverOverfillANode() throws Exception {
    stage.addNodes(0, 2);
    List<ProxiedMaster> masters = Stream.generate(stage::start).limit(8).toList();

    List<Container> granted = new ArrayList<>(Together.allocate(masters, () -> ask(1, 1024, 30)));
    masters.forEach(master -> granted.addAll(master.drain()));

    assertThat(perHost(granted).values()).containsExactly(9L, 9L);
  }

  @Test
  void aStandInTakesThePlaceOfAContainerWhoseRoomWasTaken() {
    List<SimNode> nodes = stage.addNodes(0, 2);
    ProxiedMaster slow = stage.start();
    String taken = nodes.get(0).host();
    stage.start().allocate(at(taken, 4, true), at("*", 4, true));

    assertThat(perHost(slow.allocate(at(taken, 1, true), at("*", 1, true))))
        .isEqualTo(Map.of(nodes.get(1).host(), 1L));
    assertThat(slow.drain()).isEmpty();
    assertThat(stage.recorded(slow.app)).hasSize(1);
  }

  @Test
  void amsOnOneNodeManagerCountEachOthersGrants() {
    stage.addNodes(0, 2);
    ProxiedMaster first = stage.start();
    ProxiedMaster second = stage.start(stage.submit("user", submission -> {}), first.proxy);

    Container one = first.allocate(ask(1, 4096, 1)).get(0);

    assertThat(second.allocate(ask(1, 4096, 1)))
        .singleElement()
        .matches(c -> !c.getNodeId().equals(one.getNodeId()));
    assertThat(Stage.nmMetric("Refused")).isZero();
  }

  @Test
  void aBurstLargerThanASampleWaitsForIdleNodesInsteadOfQueueing() {
    stage.addNodes(0, 40);
    ProxiedMaster am = stage.start();

    assertThat(perHost(am.await(100, ask(1, 1024, 100))).values()).allMatch(count -> count <= 4);
  }

  @Test
  void aNamedHostOrRackThatTheSampleLacksWaitsOneCall() {
    stage.addNodes(0, 60);
    ProxiedMaster am = stage.start();
    String host = stage.addNodes(1, 1).get(0).host();
    assertThat(am.allocate(at(host, 1, true), at("/rack-1", 1, true), at("*", 1, true))).isEmpty();
    assertThat(perHost(am.allocate())).containsOnlyKeys(host);

    String inRack = stage.addNodes(2, 1).get(0).host();
    assertThat(am.allocate(at("/rack-2", 1, true), at("*", 1, false))).isEmpty();
    assertThat(perHost(am.allocate())).containsOnlyKeys(inRack);
  }

  @Test
  void aHostThatDoesNotExistCostsOneCallHoweverOftenItIsNamed() {
    stage.addNodes(0, 20);
    ProxiedMaster am = stage.start();

    assertThat(am.allocate(at("127.9.9.9", 1, true), at("*", 1, true))).isEmpty();
    assertThat(am.allocate(at("127.9.9.9", 1, true), at("*", 1, true))).hasSize(1);
  }

  @Test
  void aStrictOfferOfMoreHostsThanOneCallCanNameIsFilledOnePerHost() {
    List<ResourceRequest> offer = new ArrayList<>(List.of(at("*", 600, false)));
    for (int rack = 0; rack < 3; rack++) {
      offer.add(at("/rack-" + rack, 200, false));
      stage.addNodes(rack, 200).forEach(node -> offer.add(at(node.host(), 1, true)));
    }
    ProxiedMaster am = stage.start();

    List<Container> granted = new ArrayList<>(am.allocate(offer.toArray(ResourceRequest[]::new)));
    granted.addAll(am.allocate());
    granted.addAll(am.allocate());

    assertThat(granted).hasSize(600);
    assertThat(perHost(granted)).hasSize(600);
  }

  @Test
  void messagesDoNotGrowWithTheCluster() {
    stage.addNodes(0, 20);
    long small = bytesOfOneCall();
    stage.addNodes(1, 250);

    // Only the digits of the hosts' names differ.
    assertThat(bytesOfOneCall()).isBetween(small * 9 / 10, small * 11 / 10);
  }

  private long bytesOfOneCall() {
    ProxiedMaster am = stage.start();
    assertThat(am.allocate(ask(1, 1024, 2))).hasSize(2);
    return am.link.bytes();
  }
}

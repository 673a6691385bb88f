package io.heddle.tools.it.opportunistic;

import static io.heddle.tools.cluster.Master.ask;
import static io.heddle.tools.it.fixture.Grants.perHost;
import static io.heddle.tools.it.opportunistic.NodeManagers.at;
import static io.heddle.tools.it.opportunistic.NodeManagers.withProcessor;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.it.fixture.TestCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Clusters that are larger than a sample, here of 8 nodes, and NodeManagers that compete. */
@Tag("every-version")
class SamplingTest {
  @RegisterExtension
  static final TestCluster FIXTURE =
      new TestCluster(withProcessor().set("heddle.opportunistic.sample-size", 8));

  private final SimCluster cluster = FIXTURE.sim();
  private final NodeManagers nms = new NodeManagers(cluster);

  @Test
  void nodeManagersThatDecideAtTheSameMomentChooseDifferentNodes() throws Exception {
    nms.addNodes(0, 80);
    List<ProxiedMaster> masters = Stream.generate(nms::startMaster).limit(5).toList();

    List<Container> granted = Together.allocate(masters, () -> ask(1, 4096, 8));

    assertThat(perHost(granted)).hasSize(40);
    assertThat(granted).hasSize(40);
  }

  @Test
  void nodeManagersWithTheSameSampleNeverOverfillANode() throws Exception {
    nms.addNodes(0, 2);
    List<ProxiedMaster> masters = Stream.generate(nms::startMaster).limit(8).toList();

    List<Container> granted = new ArrayList<>(Together.allocate(masters, () -> ask(1, 1024, 30)));
    masters.forEach(master -> granted.addAll(master.drain()));

    assertThat(perHost(granted).values()).containsExactly(9L, 9L);
  }

  @Test
  void aStandInTakesThePlaceOfAContainerWhoseRoomWasTaken() {
    List<SimNode> nodes = nms.addNodes(0, 2);
    ProxiedMaster slow = nms.startMaster();
    String taken = nodes.get(0).host();
    nms.startMaster().allocate(at(taken, 4, true), at("*", 4, true));

    assertThat(perHost(slow.allocate(at(taken, 1, true), at("*", 1, true))))
        .isEqualTo(Map.of(nodes.get(1).host(), 1L));
    assertThat(slow.drain()).isEmpty();
    assertThat(nms.recorded(slow.app)).hasSize(1);
  }

  @Test
  void amsOnOneNodeManagerCountEachOthersGrants() {
    nms.addNodes(0, 2);
    ProxiedMaster first = nms.startMaster();
    ProxiedMaster second = nms.startMaster(cluster.submit("user", submission -> {}), first.proxy);

    Container one = first.allocate(ask(1, 4096, 1)).get(0);

    assertThat(second.allocate(ask(1, 4096, 1)))
        .singleElement()
        .matches(c -> !c.getNodeId().equals(one.getNodeId()));
    assertThat(NodeManagers.nmMetric("Refused")).isZero();
  }

  @Test
  void aBurstLargerThanASampleWaitsForIdleNodesInsteadOfQueueing() {
    nms.addNodes(0, 40);
    ProxiedMaster am = nms.startMaster();

    assertThat(perHost(am.await(100, ask(1, 1024, 100))).values()).allMatch(count -> count <= 4);
  }

  @Test
  void aNamedHostOrRackThatTheSampleLacksWaitsOneCall() {
    nms.addNodes(0, 60);
    ProxiedMaster am = nms.startMaster();
    String host = nms.addNodes(1, 1).get(0).host();
    assertThat(am.allocate(at(host, 1, true), at("/rack-1", 1, true), at("*", 1, true))).isEmpty();
    assertThat(perHost(am.allocate())).containsOnlyKeys(host);

    String inRack = nms.addNodes(2, 1).get(0).host();
    assertThat(am.allocate(at("/rack-2", 1, true), at("*", 1, false))).isEmpty();
    assertThat(perHost(am.allocate())).containsOnlyKeys(inRack);
  }

  @Test
  void aHostThatDoesNotExistCostsOneCallHoweverOftenItIsNamed() {
    nms.addNodes(0, 20);
    ProxiedMaster am = nms.startMaster();

    assertThat(am.allocate(at("127.9.9.9", 1, true), at("*", 1, true))).isEmpty();
    assertThat(am.allocate(at("127.9.9.9", 1, true), at("*", 1, true))).hasSize(1);
  }

  @Test
  void aStrictOfferOfMoreHostsThanOneCallCanNameIsFilledOnePerHost() {
    List<ResourceRequest> offer = new ArrayList<>(List.of(at("*", 600, false)));
    for (int rack = 0; rack < 3; rack++) {
      offer.add(at("/rack-" + rack, 200, false));
      nms.addNodes(rack, 200).forEach(node -> offer.add(at(node.host(), 1, true)));
    }
    ProxiedMaster am = nms.startMaster();

    List<Container> granted = new ArrayList<>(am.allocate(offer.toArray(ResourceRequest[]::new)));
    granted.addAll(am.allocate());
    granted.addAll(am.allocate());

    assertThat(granted).hasSize(600);
    assertThat(perHost(granted)).hasSize(600);
  }

  @Test
  void messagesDoNotGrowWithTheCluster() {
    nms.addNodes(0, 20);
    long small = bytesOfOneCall();
    nms.addNodes(1, 250);

    // Only the digits of the hosts' names differ.
    assertThat(bytesOfOneCall()).isBetween(small * 9 / 10, small * 11 / 10);
  }

  private long bytesOfOneCall() {
    ProxiedMaster am = nms.startMaster();
    assertThat(am.allocate(ask(1, 1024, 2))).hasSize(2);
    return am.link.bytes();
  }
}

package io.heddle.tools.it.rm.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.junit.jupiter.api.Test;

/** Nodes that join, leave, fall ill, are resized or are decommissioned. */
abstract class NodeScenarios extends Scenarios {
  @Test
  void aNewNodeServesTheBacklog() throws Exception {
    cluster.node(4);
    Job job = cluster.job("a").ask(10, 1);
    cluster.expect(job, 4);

    cluster.node(4);
    cluster.expect(job, 8);
  }

  @Test
  void aNodeThatLeavesTakesItsContainersAndItsRoom() throws Exception {
    NodeId stays = cluster.node(4);
    NodeId leaves = cluster.node(64);
    Job job = cluster.fill("a", List.of(leaves), 2);
    cluster.shutDown(leaves);
    cluster.until("the container is reported lost", () -> job.live().isEmpty());
    assertThat(job.exitStatuses()).containsExactly(ContainerExitStatus.ABORTED);

    cluster.expect(job.ask(6, 1), 4);
    assertThat(job.nodes()).containsOnly(stays);
  }

  @Test
  void aContainerLostBeforeItsMasterHeardOfItIsGrantedAgain() throws Exception {
    Job job = cluster.job("a").ask(1, 1);
    NodeId doomed = cluster.node(8);
    cluster.sim().heartbeatUntil("a container is placed", () -> cluster.freeGb(doomed) == 7);
    List<NodeId> others = cluster.nodes(2, 8);

    cluster.shutDown(doomed);

    cluster.expect(job, 1);
    assertThat(job.nodes()).isSubsetOf(others);
  }

  @Test
  void anUnhealthyNodeIsUsedAgainOnceItIsWell() throws Exception {
    NodeId well = cluster.node(4);
    NodeId ill = cluster.node(8);
    cluster.setHealthy(ill, false);
    Job job = cluster.job("a").ask(20, 1);
    cluster.expect(job, 4);
    assertThat(job.nodes()).containsOnly(well);

    cluster.setHealthy(ill, true);
    cluster.expect(job, 12);
  }

  @Test
  void aNodeThatComesBackLargerIsUsedInFull() throws Exception {
    cluster.node(4);
    NodeId upgraded = cluster.node(4);
    cluster.rejoin(upgraded, 12);

    cluster.expect(cluster.job("a").ask(20, 1), 16);
  }

  @Test
  void aNodeThatGrowsServesTheBacklog() throws Exception {
    NodeId node = cluster.nodes(2, 4).get(0);
    Job job = cluster.job("a").ask(20, 1);
    cluster.expect(job, 8);

    cluster.admin().resize(node, ScenarioCluster.capacity(10));
    cluster.expect(job, 14);
  }

  @Test
  void aNodeShrunkBelowItsUseGetsNothingUntilItHasRoomAgain() throws Exception {
    NodeId shrunk = cluster.node(16);
    NodeId other = cluster.node(4);
    Job filler = cluster.fill("a", List.of(shrunk), 6);
    cluster.admin().resize(shrunk, ScenarioCluster.capacity(4));

    // The cluster now has 8 GB, of which 6 are in use.
    Job job = cluster.job("b").ask(8, 1);
    cluster.expect(job, 2);
    assertThat(job.nodes()).containsOnly(other);

    cluster.finish(filler.live());
    cluster.expect(job, 8);
  }

  @Test
  void aDecommissioningNodeKeepsItsWorkAndGetsNoMoreUntilItIsRecommissioned() throws Exception {
    NodeId other = cluster.node(4);
    NodeId draining = cluster.node(16);
    Job resident = cluster.fill("a", List.of(draining), 2);
    cluster.admin().decommission(draining);

    Job job = cluster.job("b").ask(20, 1);
    cluster.expect(job, 4);
    assertThat(job.nodes()).containsOnly(other);
    assertThat(resident.live()).hasSize(1);

    cluster.admin().recommission(draining);
    cluster.expect(job, 4 + 14);
  }

  @Test
  void aReservationOnANodeThatLeavesIsMadeGoodElsewhere() throws Exception {
    Job filler = cluster.fill("a", cluster.nodes(3, 8), 4);
    Job large = cluster.job("b").ask(1, 6);

    cluster.shutDown(cluster.awaitReservation());
    cluster.finish(filler.live());

    cluster.expect(large, 1);
  }

  @Test
  void aReservationOnADecommissioningNodeIsMadeGoodElsewhere() throws Exception {
    Job filler = cluster.fill("a", cluster.nodes(3, 8), 4);
    Job large = cluster.job("b").ask(1, 6);
    NodeId reserved = cluster.awaitReservation();

    cluster.admin().decommission(reserved);
    cluster.finish(filler.live().stream().filter(c -> !c.getNodeId().equals(reserved)).toList());

    cluster.expect(large, 1);
    assertThat(large.nodes()).doesNotContain(reserved);
  }

  @Test
  void aReservationOnANodeShrunkBelowItsSizeIsMadeGoodElsewhere() throws Exception {
    Job filler = cluster.fill("a", cluster.nodes(3, 8), 4);
    Job large = cluster.job("b").ask(1, 6);
    NodeId reserved = cluster.awaitReservation();

    cluster.admin().resize(reserved, ScenarioCluster.capacity(5));
    cluster.finish(filler.live());

    cluster.expect(large, 1);
    assertThat(large.nodes()).doesNotContain(reserved);
  }

  @Test
  void aNodeReservedForAnAskThatIsCancelledServesOthers() throws Exception {
    cluster.fill("a", cluster.nodes(3, 8), 4);
    Job large = cluster.job("b").ask(1, 6);
    cluster.awaitReservation();

    large.cancelAsks();

    cluster.expect(cluster.job("c").ask(20, 1), 12);
  }

  @Test
  void theOnlyNodeOffTheBlacklistIsFoundAmongMany() throws Exception {
    List<NodeId> barred = cluster.nodes(80, 8);
    NodeId allowed = cluster.node(8);
    cluster.fill("b", List.of(allowed), 4);

    Job job = cluster.job("a").blacklist(barred).ask(6, 1);
    cluster.expect(job, 4);
    assertThat(job.nodes()).containsOnly(allowed);

    job.clearBlacklist(barred.subList(0, 1));
    cluster.expect(job, 6);
  }
}

package io.heddle.workbench.it.rm.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.junit.jupiter.api.Test;

/** Nodes that join, leave, fall ill, are resized or are decommissioned. */
abstract class NodeScenarios extends Scenarios {
  NodeScenarios(Rig rig) {
    super(rig);
  }

  @Test
  void aNewNodeServesTheBacklog() throws Exception {
    rig.node(4);
    Job job = rig.job("a").ask(10, 1);
    rig.expect(job, 4);

    rig.node(4);
    rig.expect(job, 8);
  }

  @Test
  void aNodeThatLeavesTakesItsContainersAndItsRoom() throws Exception {
    NodeId stays = rig.node(4);
    NodeId leaves = rig.node(64);
    Job job = rig.fill("a", List.of(leaves), 2);
    rig.shutDown(leaves);
    rig.until("the container is reported lost", () -> job.live().isEmpty());
    assertThat(job.exitStatuses()).containsExactly(ContainerExitStatus.ABORTED);

    rig.expect(job.ask(6, 1), 4);
    assertThat(job.nodes()).containsOnly(stays);
  }

  @Test
  void aContainerLostBeforeItsMasterHeardOfItIsGrantedAgain() throws Exception {
    Job job = rig.job("a").ask(1, 1);
    NodeId doomed = rig.node(8);
    rig.cluster().heartbeatUntil("a container is placed", () -> rig.freeGb(doomed) == 7);
    List<NodeId> others = rig.nodes(2, 8);

    rig.shutDown(doomed);

    rig.expect(job, 1);
    assertThat(job.nodes()).isSubsetOf(others);
  }

  @Test
  void anUnhealthyNodeIsUsedAgainOnceItIsWell() throws Exception {
    NodeId well = rig.node(4);
    NodeId ill = rig.node(8);
    rig.setHealthy(ill, false);
    Job job = rig.job("a").ask(20, 1);
    rig.expect(job, 4);
    assertThat(job.nodes()).containsOnly(well);

    rig.setHealthy(ill, true);
    rig.expect(job, 12);
  }

  @Test
  void aNodeThatComesBackLargerIsUsedInFull() throws Exception {
    rig.node(4);
    NodeId upgraded = rig.node(4);
    rig.rejoin(upgraded, 12);

    rig.expect(rig.job("a").ask(20, 1), 16);
  }

  @Test
  void aNodeThatGrowsServesTheBacklog() throws Exception {
    NodeId node = rig.nodes(2, 4).get(0);
    Job job = rig.job("a").ask(20, 1);
    rig.expect(job, 8);

    rig.resize(node, 10);
    rig.expect(job, 14);
  }

  @Test
  void aNodeShrunkBelowItsUseGetsNothingUntilItHasRoomAgain() throws Exception {
    NodeId shrunk = rig.node(16);
    NodeId other = rig.node(4);
    Job filler = rig.fill("a", List.of(shrunk), 6);
    rig.resize(shrunk, 4);

    // The cluster now has 8 GB, of which 6 are in use.
    Job job = rig.job("b").ask(8, 1);
    rig.expect(job, 2);
    assertThat(job.nodes()).containsOnly(other);

    rig.finish(filler.live());
    rig.expect(job, 8);
  }

  @Test
  void aDecommissioningNodeKeepsItsWorkAndGetsNoMoreUntilItIsRecommissioned() throws Exception {
    NodeId other = rig.node(4);
    NodeId draining = rig.node(16);
    Job resident = rig.fill("a", List.of(draining), 2);
    rig.decommission(draining);

    Job job = rig.job("b").ask(20, 1);
    rig.expect(job, 4);
    assertThat(job.nodes()).containsOnly(other);
    assertThat(resident.live()).hasSize(1);

    rig.recommission(draining);
    rig.expect(job, 4 + 14);
  }

  @Test
  void aReservationOnANodeThatLeavesIsMadeGoodElsewhere() throws Exception {
    Job filler = rig.fill("a", rig.nodes(3, 8), 4);
    Job large = rig.job("b").ask(1, 6);

    rig.shutDown(rig.awaitReservation());
    rig.finish(filler.live());

    rig.expect(large, 1);
  }

  @Test
  void aReservationOnADecommissioningNodeIsMadeGoodElsewhere() throws Exception {
    Job filler = rig.fill("a", rig.nodes(3, 8), 4);
    Job large = rig.job("b").ask(1, 6);
    NodeId reserved = rig.awaitReservation();

    rig.decommission(reserved);
    rig.finish(filler.live().stream().filter(c -> !c.getNodeId().equals(reserved)).toList());

    rig.expect(large, 1);
    assertThat(large.nodes()).doesNotContain(reserved);
  }

  @Test
  void aReservationOnANodeShrunkBelowItsSizeIsMadeGoodElsewhere() throws Exception {
    Job filler = rig.fill("a", rig.nodes(3, 8), 4);
    Job large = rig.job("b").ask(1, 6);
    NodeId reserved = rig.awaitReservation();

    rig.resize(reserved, 5);
    rig.finish(filler.live());

    rig.expect(large, 1);
    assertThat(large.nodes()).doesNotContain(reserved);
  }

  @Test
  void aNodeReservedForAnAskThatIsCancelledServesOthers() throws Exception {
    rig.fill("a", rig.nodes(3, 8), 4);
    Job large = rig.job("b").ask(1, 6);
    rig.awaitReservation();

    large.cancelAsks();

    rig.expect(rig.job("c").ask(20, 1), 12);
  }

  @Test
  void theOnlyNodeOffTheBlacklistIsFoundAmongMany() throws Exception {
    List<NodeId> barred = rig.nodes(80, 8);
    NodeId allowed = rig.node(8);
    rig.fill("b", List.of(allowed), 4);

    Job job = rig.job("a").blacklist(barred).ask(6, 1);
    rig.expect(job, 4);
    assertThat(job.nodes()).containsOnly(allowed);

    job.clearBlacklist(barred.subList(0, 1));
    rig.expect(job, 6);
  }
}

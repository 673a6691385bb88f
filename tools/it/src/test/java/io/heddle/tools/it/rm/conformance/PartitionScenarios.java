package io.heddle.tools.it.rm.conformance;

import static io.heddle.tools.it.rm.conformance.ScenarioSettings.EXCLUSIVE;
import static io.heddle.tools.it.rm.conformance.ScenarioSettings.SHARED;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.junit.jupiter.api.Test;

/** Exclusive and non-exclusive partitions, and nodes that move between them. */
abstract class PartitionScenarios extends Scenarios {
  @Test
  void anExclusivePartitionServesOnlyThoseWhoNameIt() throws Exception {
    NodeId plain = cluster.node(4);
    NodeId labelled = cluster.node(8, EXCLUSIVE);

    Job unlabelled = cluster.job("a").ask(12, 1);
    cluster.expect(unlabelled, 4);
    assertThat(unlabelled.nodes()).containsOnly(plain);

    Job named = cluster.job("b").ask(Ask.of(12, 1).label(EXCLUSIVE));
    cluster.expect(named, 8);
    assertThat(named.nodes()).containsOnly(labelled);
  }

  @Test
  void aLabelledAskNeverFallsBackToTheDefaultPartition() throws Exception {
    cluster.nodes(2, 8);
    cluster.node(2, SHARED);

    cluster.expect(cluster.job("a").ask(Ask.of(6, 1).label(SHARED)), 2);
  }

  @Test
  void aQueueHasItsOwnMaximumInEachPartition() throws Exception {
    cluster.configure("root.a.accessible-node-labels.gpu.maximum-capacity=50");
    cluster.node(8);
    cluster.node(8, EXCLUSIVE);

    cluster.expect(cluster.job("a").ask(Ask.of(8, 1).label(EXCLUSIVE)), 4);
    cluster.expect(cluster.job("a").ask(8, 1), 8);
  }

  @Test
  void aQueuesDefaultLabelApplies() throws Exception {
    cluster.configure("root.a.default-node-label-expression=" + EXCLUSIVE);
    cluster.node(16);
    NodeId labelled = cluster.node(8, EXCLUSIVE);

    Job job = cluster.job("a").ask(3, 1);
    cluster.expect(job, 3);
    assertThat(job.nodes()).containsOnly(labelled);
  }

  @Test
  void aWantedHostInAnotherExclusivePartitionIsPassedOver() throws Exception {
    NodeId plain = cluster.node(8);
    NodeId labelled = cluster.node(8, EXCLUSIVE);

    Job job = cluster.job("a").ask(Ask.of(2, 1).preferring(labelled.getHost()));
    cluster.expect(job, 2);
    assertThat(job.nodes()).containsOnly(plain);
  }

  @Test
  void aNonExclusivePartitionIsLentOnceTheDefaultOneIsFull() throws Exception {
    List<NodeId> plain = cluster.nodes(2, 4);
    NodeId shared = cluster.node(16, SHARED);
    Job job = cluster.job("a").ask(8, 1);
    cluster.expect(job, 8);
    assertThat(job.nodes()).isSubsetOf(plain);

    cluster.expect(job.ask(5, 1), 13);
    assertThat(job.nodes()).filteredOn(shared::equals).hasSize(5);
  }

  @Test
  void aQueueAtItsMaximumMayStillBorrowFromANonExclusivePartition() throws Exception {
    cluster.configure("root.a.maximum-capacity=50");
    cluster.node(8);
    NodeId shared = cluster.node(4, SHARED);

    Job job = cluster.job("a").ask(12, 1);
    cluster.expect(job, 8);
    assertThat(job.nodes()).filteredOn(shared::equals).hasSize(4);
  }

  @Test
  void aStrictAskMayBorrowItsHostFromANonExclusivePartition() throws Exception {
    cluster.nodes(2, 8);
    NodeId shared = cluster.node(8, SHARED);

    Job job = cluster.job("a").ask(Ask.of(2, 1).onlyOn(shared.getHost()));
    cluster.expect(job, 2);
    assertThat(job.nodes()).containsOnly(shared);
  }

  @Test
  void aNonExclusivePartitionServesItsOwnAsksBeforeItLends() throws Exception {
    cluster.node(2);
    cluster.node(1, SHARED);
    Job borrower = cluster.job("a").ask(20, 1);
    cluster.expect(borrower, 3);
    Job owner = cluster.job("b").ask(Ask.of(6, 1).label(SHARED));

    cluster.node(8, SHARED);
    cluster.expect(owner, 6);
    cluster.expect(borrower, 5);
  }

  @Test
  void aRelabelledNodeServesItsNewPartitionOnly() throws Exception {
    cluster.node(2);
    cluster.node(2, EXCLUSIVE);
    NodeId moving = cluster.node(8);
    Job labelled = cluster.job("b").ask(Ask.of(5, 1).label(EXCLUSIVE));
    cluster.expect(labelled, 2);

    cluster.admin().label(moving.getHost(), EXCLUSIVE);
    cluster.expect(labelled, 5);
    Job plain = cluster.job("a").ask(20, 1);
    cluster.expect(plain, 2);

    // Its three containers stay, and now count against the default partition.
    cluster.admin().label(moving.getHost(), "");
    cluster.expect(plain, 2 + 5);
    assertThat(cluster.usedGb("b", "")).isEqualTo(3);
    assertThat(cluster.usedGb("b", EXCLUSIVE)).isEqualTo(2);
  }

  @Test
  void aPartitionThatLostItsLastNodeGrantsNothing() throws Exception {
    cluster.node(8);
    NodeId only = cluster.node(8, EXCLUSIVE);
    Job job = cluster.job("a").ask(Ask.of(1, 1).label(EXCLUSIVE));
    cluster.expect(job, 1);

    cluster.admin().label(only.getHost(), "");
    cluster.expect(job.ask(Ask.of(1, 1).label(EXCLUSIVE)), 1);

    cluster.admin().label(only.getHost(), EXCLUSIVE);
    cluster.expect(job, 2);
  }

  @Test
  void relabellingAReservedNodeMovesTheReservationOn() throws Exception {
    List<NodeId> nodes = cluster.nodes(3, 8);
    Job filler = cluster.fill("a", nodes, 4);
    Job large = cluster.job("b").ask(1, 6);
    NodeId reserved = cluster.awaitReservation();

    cluster.admin().label(reserved.getHost(), EXCLUSIVE);
    cluster.finish(filler.live());

    cluster.expect(large, 1);
    assertThat(large.nodes()).doesNotContain(reserved);
  }
}

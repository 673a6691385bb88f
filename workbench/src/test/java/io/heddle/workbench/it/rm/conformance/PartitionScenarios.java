package io.heddle.workbench.it.rm.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.junit.jupiter.api.Test;

/** Exclusive and non-exclusive partitions, and nodes that move between them. */
abstract class PartitionScenarios extends Scenarios {
  PartitionScenarios(Rig rig) {
    super(rig);
  }

  @Test
  void anExclusivePartitionServesOnlyThoseWhoNameIt() throws Exception {
    NodeId plain = rig.node(4);
    NodeId labelled = rig.node(8, Rig.EXCLUSIVE);

    Job unlabelled = rig.job("a").ask(12, 1);
    rig.expect(unlabelled, 4);
    assertThat(unlabelled.nodes()).containsOnly(plain);

    Job named = rig.job("b").ask(Ask.of(12, 1).label(Rig.EXCLUSIVE));
    rig.expect(named, 8);
    assertThat(named.nodes()).containsOnly(labelled);
  }

  @Test
  void aLabelledAskNeverFallsBackToTheDefaultPartition() throws Exception {
    rig.nodes(2, 8);
    rig.node(2, Rig.SHARED);

    rig.expect(rig.job("a").ask(Ask.of(6, 1).label(Rig.SHARED)), 2);
  }

  @Test
  void aQueueHasItsOwnMaximumInEachPartition() throws Exception {
    rig.configure("root.a.accessible-node-labels.gpu.maximum-capacity=50");
    rig.node(8);
    rig.node(8, Rig.EXCLUSIVE);

    rig.expect(rig.job("a").ask(Ask.of(8, 1).label(Rig.EXCLUSIVE)), 4);
    rig.expect(rig.job("a").ask(8, 1), 8);
  }

  @Test
  void aQueuesDefaultLabelApplies() throws Exception {
    rig.configure("root.a.default-node-label-expression=" + Rig.EXCLUSIVE);
    rig.node(16);
    NodeId labelled = rig.node(8, Rig.EXCLUSIVE);

    Job job = rig.job("a").ask(3, 1);
    rig.expect(job, 3);
    assertThat(job.nodes()).containsOnly(labelled);
  }

  @Test
  void aWantedHostInAnotherExclusivePartitionIsPassedOver() throws Exception {
    NodeId plain = rig.node(8);
    NodeId labelled = rig.node(8, Rig.EXCLUSIVE);

    Job job = rig.job("a").ask(Ask.of(2, 1).preferring(labelled.getHost()));
    rig.expect(job, 2);
    assertThat(job.nodes()).containsOnly(plain);
  }

  @Test
  void aNonExclusivePartitionIsLentOnceTheDefaultOneIsFull() throws Exception {
    List<NodeId> plain = rig.nodes(2, 4);
    NodeId shared = rig.node(16, Rig.SHARED);
    Job job = rig.job("a").ask(8, 1);
    rig.expect(job, 8);
    assertThat(job.nodes()).isSubsetOf(plain);

    rig.expect(job.ask(5, 1), 13);
    assertThat(job.nodes()).filteredOn(shared::equals).hasSize(5);
  }

  @Test
  void aQueueAtItsMaximumMayStillBorrowFromANonExclusivePartition() throws Exception {
    rig.configure("root.a.maximum-capacity=50");
    rig.node(8);
    NodeId shared = rig.node(4, Rig.SHARED);

    Job job = rig.job("a").ask(12, 1);
    rig.expect(job, 8);
    assertThat(job.nodes()).filteredOn(shared::equals).hasSize(4);
  }

  @Test
  void aStrictAskMayBorrowItsHostFromANonExclusivePartition() throws Exception {
    rig.nodes(2, 8);
    NodeId shared = rig.node(8, Rig.SHARED);

    Job job = rig.job("a").ask(Ask.of(2, 1).onlyOn(shared.getHost()));
    rig.expect(job, 2);
    assertThat(job.nodes()).containsOnly(shared);
  }

  @Test
  void aNonExclusivePartitionServesItsOwnAsksBeforeItLends() throws Exception {
    rig.node(2);
    rig.node(1, Rig.SHARED);
    Job borrower = rig.job("a").ask(20, 1);
    rig.expect(borrower, 3);
    Job owner = rig.job("b").ask(Ask.of(6, 1).label(Rig.SHARED));

    rig.node(8, Rig.SHARED);
    rig.expect(owner, 6);
    rig.expect(borrower, 5);
  }

  @Test
  void aRelabelledNodeServesItsNewPartitionOnly() throws Exception {
    rig.node(2);
    rig.node(2, Rig.EXCLUSIVE);
    NodeId moving = rig.node(8);
    Job labelled = rig.job("b").ask(Ask.of(5, 1).label(Rig.EXCLUSIVE));
    rig.expect(labelled, 2);

    rig.label(moving, Rig.EXCLUSIVE);
    rig.expect(labelled, 5);
    Job plain = rig.job("a").ask(20, 1);
    rig.expect(plain, 2);

    // Its three containers stay, and now count against the default partition.
    rig.label(moving, "");
    rig.expect(plain, 2 + 5);
    assertThat(rig.usedGb("b", "")).isEqualTo(3);
    assertThat(rig.usedGb("b", Rig.EXCLUSIVE)).isEqualTo(2);
  }

  @Test
  void aPartitionThatLostItsLastNodeGrantsNothing() throws Exception {
    rig.node(8);
    NodeId only = rig.node(8, Rig.EXCLUSIVE);
    Job job = rig.job("a").ask(Ask.of(1, 1).label(Rig.EXCLUSIVE));
    rig.expect(job, 1);

    rig.label(only, "");
    rig.expect(job.ask(Ask.of(1, 1).label(Rig.EXCLUSIVE)), 1);

    rig.label(only, Rig.EXCLUSIVE);
    rig.expect(job, 2);
  }

  @Test
  void relabellingAReservedNodeMovesTheReservationOn() throws Exception {
    List<NodeId> nodes = rig.nodes(3, 8);
    Job filler = rig.fill("a", nodes, 4);
    Job large = rig.job("b").ask(1, 6);
    NodeId reserved = rig.awaitReservation();

    rig.label(reserved, Rig.EXCLUSIVE);
    rig.finish(filler.live());

    rig.expect(large, 1);
    assertThat(large.nodes()).doesNotContain(reserved);
  }
}

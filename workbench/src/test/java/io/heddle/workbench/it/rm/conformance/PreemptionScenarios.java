package io.heddle.workbench.it.rm.conformance;

import static io.heddle.workbench.it.rm.conformance.RigSettings.PREEMPTION;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.junit.jupiter.api.Test;

/** Hadoop's preemption policy, run one round at a time. */
abstract class PreemptionScenarios extends Scenarios {
  PreemptionScenarios(Rig rig) {
    super(rig);
  }

  @Test
  void aBorrowerIsWarnedAndThenGivesBackWhatIsOwed() throws Exception {
    rig.nodes(2, 8);
    Job borrower = rig.job("b").ask(32, 1);
    rig.expect(borrower, 16);
    Job owed = rig.job("a").ask(6, 1);

    rig.preempt();
    rig.until("the borrower is warned", () -> borrower.warnings().size() == 6);
    assertThat(borrower.live()).hasSize(16);

    rig.preempt();
    rig.expect(owed, 6);
    assertThat(borrower.live()).hasSize(10);
    assertThat(borrower.exitStatuses()).hasSize(6).containsOnly(ContainerExitStatus.PREEMPTED);
  }

  @Test
  void aQueueThatOptsOutKeepsWhatItBorrowed() throws Exception {
    rig.configure("root.p.b.disable_preemption=true");
    rig.nodes(2, 8);
    Job borrower = rig.job("b").ask(16, 1);
    rig.expect(borrower, 16);
    Job owed = rig.job("a").ask(6, 1);

    rig.preempt();
    rig.preempt();

    rig.expect(owed, 0);
    assertThat(borrower.live()).hasSize(16);
  }

  @Test
  void lazyPreemptionKillsOnlyToMakeAGrant() throws Exception {
    rig.configure("lazy-preemption-enabled=true");
    List<NodeId> nodes = rig.nodes(2, 8);
    Job borrower = rig.job("b").ask(16, 1);
    rig.expect(borrower, 16);
    Job owed = rig.job("a").blacklist(nodes).ask(4, 1);

    rig.preempt();
    rig.preempt();
    rig.expect(owed, 0);
    assertThat(killableGb(nodes)).isEqualTo(4);
    assertThat(borrower.live()).hasSize(16);

    owed.clearBlacklist(nodes);
    rig.expect(owed, 4);
    assertThat(borrower.exitStatuses()).hasSize(4).containsOnly(ContainerExitStatus.PREEMPTED);
  }

  @Test
  void lazyPreemptionFindsTheOneKillableContainerAmongManyFullNodes() throws Exception {
    rig.configure("lazy-preemption-enabled=true");
    rig.nodes(60, 2);
    Job borrower = rig.job("b").ask(60, 2);
    rig.expect(borrower, 60);
    Job owed = rig.job("a").ask(1, 2);
    rig.settle();

    rig.preempt();
    rig.preempt();

    rig.expect(owed, 1);
    assertThat(borrower.live()).hasSize(59);
  }

  @Test
  void killableContainersDoNotHideFreeRoomFromAQueueThatMayNotKill() throws Exception {
    rig.configure("lazy-preemption-enabled=true");
    List<NodeId> nodes = rig.nodes(40, 2);
    Job borrower = rig.job("b").ask(40, 2);
    rig.expect(borrower, 40);
    rig.job("a").ask(Ask.of(20, 2).onlyOn("127.255.0.1"));
    rig.preempt();
    rig.preempt();
    assertThat(killableGb(nodes)).isEqualTo(40);

    NodeId fresh = rig.node(2);

    Job other = rig.job("b").ask(1, 2);

    rig.expect(other, 1);
    assertThat(other.nodes()).containsExactly(fresh);
    assertThat(borrower.live()).hasSize(40);
  }

  /** Hadoop counts their room as free, and then does not kill them. */
  @Test
  void aQueuesOwnKillableContainersNeverLetItOverfillANode() throws Exception {
    rig.configure("lazy-preemption-enabled=true");
    List<NodeId> nodes = rig.nodes(2, 8);
    Job borrower = rig.job("b").ask(16, 1);
    rig.expect(borrower, 16);
    Job owed = rig.job("a").blacklist(nodes).ask(4, 1);
    rig.preempt();
    rig.preempt();
    assertThat(killableGb(nodes)).isEqualTo(4);
    rig.kill(owed);

    // The cluster grows, and so the queue is now below its share and may preempt.
    NodeId large = rig.node(64);
    Job sibling = rig.job("b").blacklist(List.of(large)).ask(2, 1);
    rig.settle();

    assertThat(borrower.gb() + sibling.gb()).isEqualTo(16);
  }

  @Test
  void preemptionClearsTheNodeThatALargeAskHasReserved() throws Exception {
    rig.configure(PREEMPTION + "select_based_on_reserved_containers=true");
    List<NodeId> nodes = rig.nodes(3, 8);
    Job borrower = rig.job("b");
    for (NodeId node : nodes) {
      borrower.ask(Ask.of(7, 1).onlyOn(node.getHost()));
    }
    rig.expect(borrower, 21);
    Job large = rig.job("a").ask(1, 3);
    NodeId reserved = rig.awaitReservation();

    rig.preempt();
    rig.preempt();

    rig.expect(large, 1);
    assertThat(large.nodes()).containsExactly(reserved);
    assertThat(borrower.live()).hasSize(19);
  }

  @Test
  void anUrgentApplicationPreemptsInsideItsQueue() throws Exception {
    rig.configure(
        PREEMPTION + "intra-queue-preemption.enabled=true",
        PREEMPTION + "intra-queue-preemption.max-allowable-limit=1",
        PREEMPTION + "intra-queue-preemption.preemption-order-policy=priority_first");
    rig.nodes(2, 8);
    Job routine = rig.job("a").ask(16, 1);
    rig.expect(routine, 16);
    Job urgent = rig.job("a", app -> app.setPriority(Priority.newInstance(5))).ask(4, 1);

    rig.preempt();
    rig.preempt();

    rig.expect(urgent, 4);
    assertThat(routine.live()).hasSize(12);
  }

  @Test
  void aPartitionTakesBackWhatItLent() throws Exception {
    rig.node(2);
    NodeId shared = rig.node(8, Rig.SHARED);
    Job borrower = rig.job("b").ask(10, 1);
    rig.expect(borrower, 10);
    Job owner = rig.job("a").ask(Ask.of(3, 1).label(Rig.SHARED));

    rig.preempt();
    rig.preempt();

    rig.expect(owner, 3);
    assertThat(owner.nodes()).containsOnly(shared);
    assertThat(borrower.live()).hasSize(7);
  }

  private long killableGb(List<NodeId> nodes) {
    return nodes.stream()
            .mapToLong(
                id -> rig.scheduler().getNode(id).getTotalKillableResources().getMemorySize())
            .sum()
        / 1024;
  }
}

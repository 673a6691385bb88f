package io.heddle.tools.it.rm.conformance;

import static io.heddle.tools.it.rm.conformance.ScenarioSettings.PREEMPTION;
import static io.heddle.tools.it.rm.conformance.ScenarioSettings.SHARED;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.junit.jupiter.api.Test;

/** Hadoop's preemption policy, run one round at a time. */
abstract class PreemptionScenarios extends Scenarios {
  @Test
  void aBorrowerIsWarnedAndThenGivesBackWhatIsOwed() throws Exception {
    cluster.nodes(2, 8);
    Job borrower = cluster.job("b").ask(32, 1);
    cluster.expect(borrower, 16);
    Job owed = cluster.job("a").ask(6, 1);

    cluster.preempt();
    cluster.until("the borrower is warned", () -> borrower.warnings().size() == 6);
    assertThat(borrower.live()).hasSize(16);

    cluster.preempt();
    cluster.expect(owed, 6);
    assertThat(borrower.live()).hasSize(10);
    assertThat(borrower.exitStatuses()).hasSize(6).containsOnly(ContainerExitStatus.PREEMPTED);
  }

  @Test
  void aQueueThatOptsOutKeepsWhatItBorrowed() throws Exception {
    cluster.configure("root.p.b.disable_preemption=true");
    cluster.nodes(2, 8);
    Job borrower = cluster.job("b").ask(16, 1);
    cluster.expect(borrower, 16);
    Job owed = cluster.job("a").ask(6, 1);

    cluster.preempt();
    cluster.preempt();

    cluster.expect(owed, 0);
    assertThat(borrower.live()).hasSize(16);
  }

  @Test
  void lazyPreemptionKillsOnlyToMakeAGrant() throws Exception {
    cluster.configure("lazy-preemption-enabled=true");
    List<NodeId> nodes = cluster.nodes(2, 8);
    Job borrower = cluster.job("b").ask(16, 1);
    cluster.expect(borrower, 16);
    Job owed = cluster.job("a").blacklist(nodes).ask(4, 1);

    cluster.preempt();
    cluster.preempt();
    cluster.expect(owed, 0);
    assertThat(killableGb(nodes)).isEqualTo(4);
    assertThat(borrower.live()).hasSize(16);

    owed.clearBlacklist(nodes);
    cluster.expect(owed, 4);
    assertThat(borrower.exitStatuses()).hasSize(4).containsOnly(ContainerExitStatus.PREEMPTED);
  }

  @Test
  void lazyPreemptionFindsTheOneKillableContainerAmongManyFullNodes() throws Exception {
    cluster.configure("lazy-preemption-enabled=true");
    cluster.nodes(60, 2);
    Job borrower = cluster.job("b").ask(60, 2);
    cluster.expect(borrower, 60);
    Job owed = cluster.job("a").ask(1, 2);
    cluster.settle();

    cluster.preempt();
    cluster.preempt();

    cluster.expect(owed, 1);
    assertThat(borrower.live()).hasSize(59);
  }

  @Test
  void killableContainersDoNotHideFreeRoomFromAQueueThatMayNotKill() throws Exception {
    cluster.configure("lazy-preemption-enabled=true");
    List<NodeId> nodes = cluster.nodes(40, 2);
    Job borrower = cluster.job("b").ask(40, 2);
    cluster.expect(borrower, 40);
    cluster.job("a").ask(Ask.of(20, 2).onlyOn("127.255.0.1"));
    cluster.preempt();
    cluster.preempt();
    assertThat(killableGb(nodes)).isEqualTo(40);

    NodeId fresh = cluster.node(2);

    Job other = cluster.job("b").ask(1, 2);

    cluster.expect(other, 1);
    assertThat(other.nodes()).containsExactly(fresh);
    assertThat(borrower.live()).hasSize(40);
  }

  /** Hadoop counts their room as free, and then does not kill them. */
  @Test
  void aQueuesOwnKillableContainersNeverLetItOverfillANode() throws Exception {
    cluster.configure("lazy-preemption-enabled=true");
    List<NodeId> nodes = cluster.nodes(2, 8);
    Job borrower = cluster.job("b").ask(16, 1);
    cluster.expect(borrower, 16);
    Job owed = cluster.job("a").blacklist(nodes).ask(4, 1);
    cluster.preempt();
    cluster.preempt();
    assertThat(killableGb(nodes)).isEqualTo(4);
    cluster.kill(owed);

    // The cluster grows, and so the queue is now below its share and may preempt.
    NodeId large = cluster.node(64);
    Job sibling = cluster.job("b").blacklist(List.of(large)).ask(2, 1);
    cluster.settle();

    assertThat(borrower.gb() + sibling.gb()).isEqualTo(16);
  }

  @Test
  void preemptionClearsTheNodeThatALargeAskHasReserved() throws Exception {
    cluster.configure(PREEMPTION + "select_based_on_reserved_containers=true");
    List<NodeId> nodes = cluster.nodes(3, 8);
    Job borrower = cluster.job("b");
    for (NodeId node : nodes) {
      borrower.ask(Ask.of(7, 1).onlyOn(node.getHost()));
    }
    cluster.expect(borrower, 21);
    Job large = cluster.job("a").ask(1, 3);
    NodeId reserved = cluster.awaitReservation();

    cluster.preempt();
    cluster.preempt();

    cluster.expect(large, 1);
    assertThat(large.nodes()).containsExactly(reserved);
    assertThat(borrower.live()).hasSize(19);
  }

  @Test
  void anUrgentApplicationPreemptsInsideItsQueue() throws Exception {
    cluster.configure(
        PREEMPTION + "intra-queue-preemption.enabled=true",
        PREEMPTION + "intra-queue-preemption.max-allowable-limit=1",
        PREEMPTION + "intra-queue-preemption.preemption-order-policy=priority_first");
    cluster.nodes(2, 8);
    Job routine = cluster.job("a").ask(16, 1);
    cluster.expect(routine, 16);
    Job urgent = cluster.job("a", app -> app.setPriority(Priority.newInstance(5))).ask(4, 1);

    cluster.preempt();
    cluster.preempt();

    cluster.expect(urgent, 4);
    assertThat(routine.live()).hasSize(12);
  }

  @Test
  void aPartitionTakesBackWhatItLent() throws Exception {
    cluster.node(2);
    NodeId shared = cluster.node(8, SHARED);
    Job borrower = cluster.job("b").ask(10, 1);
    cluster.expect(borrower, 10);
    Job owner = cluster.job("a").ask(Ask.of(3, 1).label(SHARED));

    cluster.preempt();
    cluster.preempt();

    cluster.expect(owner, 3);
    assertThat(owner.nodes()).containsOnly(shared);
    assertThat(borrower.live()).hasSize(7);
  }

  private long killableGb(List<NodeId> nodes) {
    return nodes.stream()
            .mapToLong(
                id -> cluster.scheduler().getNode(id).getTotalKillableResources().getMemorySize())
            .sum()
        / 1024;
  }
}

package io.heddle.workbench.it.rm.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.junit.jupiter.api.Test;

/** Queue, user and application limits. */
abstract class LimitScenarios extends Scenarios {
  LimitScenarios(Rig rig) {
    super(rig);
  }

  @Test
  void aQueueStopsAtItsMaximumUntilARefreshRaisesIt() throws Exception {
    rig.configure("root.a.maximum-capacity=50");
    rig.nodes(4, 8);
    Job job = rig.job("a").ask(32, 1);
    rig.expect(job, 16);

    rig.configure("root.a.maximum-capacity=75");
    rig.expect(job, 24);
  }

  @Test
  void aParentsMaximumBindsItsChildrenTogether() throws Exception {
    rig.configure("root.p.maximum-capacity=50");
    rig.nodes(4, 8);
    Job first = rig.job("b").ask(10, 1);
    rig.expect(first, 10);

    rig.expect(rig.job("c").ask(10, 1), 6);
  }

  @Test
  void aQueueJustShortOfItsMaximumHoldsNobodyElseUp() throws Exception {
    rig.configure("root.a.maximum-capacity=50");
    rig.nodes(4, 8);
    // Five fit under the maximum. Queue a stays below its share, and so is always asked first.
    rig.expect(rig.job("a").ask(10, 3), 5);

    // Hadoop keeps the sixteenth gigabyte for it.
    rig.expect(rig.job("b").ask(17, 1), 16);
  }

  @Test
  void aQueueAtItsMaximumIsServedAgainWhenItsOwnContainersEnd() throws Exception {
    rig.configure("root.a.maximum-capacity=50");
    rig.nodes(4, 8);
    Job first = rig.job("a").ask(16, 1);
    rig.expect(first, 16);
    Job second = rig.job("a").ask(8, 1);
    rig.expect(second, 0);

    rig.finish(first.live().subList(0, 3));
    rig.expect(second, 3);
  }

  @Test
  void borrowedRoomGoesBackToTheQueueThatIsOwedIt() throws Exception {
    rig.nodes(2, 8);
    Job borrower = rig.job("b").ask(16, 1);
    rig.expect(borrower, 16);
    Job owed = rig.job("a").ask(8, 1);
    rig.expect(owed, 0);

    borrower.releaseAndAsk(borrower.live().subList(0, 8), Ask.of(8, 1));

    rig.expect(owed, 8);
    assertThat(borrower.live()).hasSize(8);
  }

  @Test
  void theUserLimitFactorBindsEachUserSeparately() throws Exception {
    rig.configure("root.p.b.user-limit-factor=1");
    rig.nodes(4, 8);

    // The queue's share is 8 GB. Hadoop stops a user once over the limit, not on reaching it.
    rig.expect(rig.job("b", "ann").ask(32, 1), 9);
    rig.expect(rig.job("b", "ann").ask(32, 1), 0);
    rig.expect(rig.job("b", "bob").ask(5, 1), 5);
  }

  @Test
  void theMinimumUserLimitKeepsHalfForASecondUser() throws Exception {
    rig.configure("root.a.minimum-user-limit-percent=50", "root.a.maximum-capacity=50");
    List<NodeId> node = rig.nodes(1, 32);
    Job late = rig.job("a", "bob").blacklist(node).ask(32, 1);

    rig.expect(rig.job("a", "ann").ask(32, 1), 9);
    rig.expect(late.clearBlacklist(node), 7);
  }

  @Test
  void aUserLimitRisesWhenTheOtherUserLeaves() throws Exception {
    // In a queue of its own. Where an attempt has kept its predecessor's containers, Hadoop's sum
    // of active users' resources stays too low, under the stock scheduler too.
    rig.configure(
        "root.a.capacity=0",
        "root.unused.capacity=50",
        "root.unused.maximum-capacity=50",
        "root.unused.minimum-user-limit-percent=50",
        "root.unused.user-limit-factor=100");
    rig.node(32);
    Job stuck = rig.job("unused", "bob").ask(Ask.of(1, 1).onlyOn("127.255.0.1"));
    Job greedy = rig.job("unused", "ann").ask(32, 1);
    rig.expect(greedy, 9);

    rig.kill(stuck);
    rig.expect(greedy, 16);
  }

  @Test
  void theHeadroomCountsTheContainersInTheSameReply() throws Exception {
    rig.configure("root.a.maximum-capacity=50");
    rig.nodes(4, 8);
    Job job = rig.job("a").ask(3, 2);
    rig.expect(job, 3);

    assertThat(job.headroomAtLastGrant().getMemorySize()).isEqualTo((16 - 6) * 1024);
  }

  @Test
  void anApplicationOverTheParallelLimitWaitsForAnotherToEnd() throws Exception {
    rig.configure("root.a.max-parallel-apps=1");
    rig.nodes(2, 8);
    Job first = rig.job("a").ask(1, 1);
    Job second = rig.job("a").ask(1, 1);
    rig.expect(first, 1);
    rig.expect(second, 0);

    rig.kill(first);
    rig.expect(second, 1);
  }

  @Test
  void aStoppedQueueStillServesItsRunningApplications() throws Exception {
    rig.nodes(2, 8);
    Job job = rig.job("a");
    rig.configure("root.a.state=STOPPED");

    rig.expect(job.ask(4, 1), 4);
  }

  @Test
  void aRefusedRefreshLeavesTheOldLimitsInForce() throws Exception {
    rig.configure("root.a.maximum-capacity=50");
    rig.nodes(4, 8);
    Job job = rig.job("a");

    assertThatThrownBy(() -> rig.configure("root.a.capacity=90")).hasMessageContaining("capacity");

    rig.expect(job.ask(32, 1), 16);
  }
}

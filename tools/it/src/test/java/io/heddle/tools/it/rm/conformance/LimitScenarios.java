package io.heddle.tools.it.rm.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.junit.jupiter.api.Test;

/** Queue, user and application limits. */
abstract class LimitScenarios extends Scenarios {
  @Test
  void aQueueStopsAtItsMaximumUntilARefreshRaisesIt() throws Exception {
    cluster.configure("root.a.maximum-capacity=50");
    cluster.nodes(4, 8);
    Job job = cluster.job("a").ask(32, 1);
    cluster.expect(job, 16);

    cluster.configure("root.a.maximum-capacity=75");
    cluster.expect(job, 24);
  }

  @Test
  void aParentsMaximumBindsItsChildrenTogether() throws Exception {
    cluster.configure("root.p.maximum-capacity=50");
    cluster.nodes(4, 8);
    Job first = cluster.job("b").ask(10, 1);
    cluster.expect(first, 10);

    cluster.expect(cluster.job("c").ask(10, 1), 6);
  }

  @Test
  void aQueueJustShortOfItsMaximumHoldsNobodyElseUp() throws Exception {
    cluster.configure("root.a.maximum-capacity=50");
    cluster.nodes(4, 8);
    // Five fit under the maximum. Queue a stays below its share, and so is always asked first.
    cluster.expect(cluster.job("a").ask(10, 3), 5);

    // Hadoop keeps the sixteenth gigabyte for it.
    cluster.expect(cluster.job("b").ask(17, 1), 16);
  }

  @Test
  void aQueueAtItsMaximumIsServedAgainWhenItsOwnContainersEnd() throws Exception {
    cluster.configure("root.a.maximum-capacity=50");
    cluster.nodes(4, 8);
    Job first = cluster.job("a").ask(16, 1);
    cluster.expect(first, 16);
    Job second = cluster.job("a").ask(8, 1);
    cluster.expect(second, 0);

    cluster.finish(first.live().subList(0, 3));
    cluster.expect(second, 3);
  }

  @Test
  void borrowedRoomGoesBackToTheQueueThatIsOwedIt() throws Exception {
    cluster.nodes(2, 8);
    Job borrower = cluster.job("b").ask(16, 1);
    cluster.expect(borrower, 16);
    Job owed = cluster.job("a").ask(8, 1);
    cluster.expect(owed, 0);

    borrower.releaseAndAsk(borrower.live().subList(0, 8), Ask.of(8, 1));

    cluster.expect(owed, 8);
    assertThat(borrower.live()).hasSize(8);
  }

  @Test
  void theUserLimitFactorBindsEachUserSeparately() throws Exception {
    cluster.configure("root.p.b.user-limit-factor=1");
    cluster.nodes(4, 8);

    // The queue's share is 8 GB. Hadoop stops a user once over the limit, not on reaching it.
    cluster.expect(cluster.job("b", "ann").ask(32, 1), 9);
    cluster.expect(cluster.job("b", "ann").ask(32, 1), 0);
    cluster.expect(cluster.job("b", "bob").ask(5, 1), 5);
  }

  @Test
  void theMinimumUserLimitKeepsHalfForASecondUser() throws Exception {
    cluster.configure("root.a.minimum-user-limit-percent=50", "root.a.maximum-capacity=50");
    List<NodeId> node = cluster.nodes(1, 32);
    Job late = cluster.job("a", "bob").blacklist(node).ask(32, 1);

    cluster.expect(cluster.job("a", "ann").ask(32, 1), 9);
    cluster.expect(late.clearBlacklist(node), 7);
  }

  @Test
  void aUserLimitRisesWhenTheOtherUserLeaves() throws Exception {
    // In a queue of its own. Where an attempt has kept its predecessor's containers, Hadoop's sum
    // of active users' resources stays too low, under the stock scheduler too.
    cluster.configure(
        "root.a.capacity=0",
        "root.unused.capacity=50",
        "root.unused.maximum-capacity=50",
        "root.unused.minimum-user-limit-percent=50",
        "root.unused.user-limit-factor=100");
    cluster.node(32);
    Job stuck = cluster.job("unused", "bob").ask(Ask.of(1, 1).onlyOn("127.255.0.1"));
    Job greedy = cluster.job("unused", "ann").ask(32, 1);
    cluster.expect(greedy, 9);

    cluster.kill(stuck);
    cluster.expect(greedy, 16);
  }

  @Test
  void theHeadroomCountsTheContainersInTheSameReply() throws Exception {
    cluster.configure("root.a.maximum-capacity=50");
    cluster.nodes(4, 8);
    Job job = cluster.job("a").ask(3, 2);
    cluster.expect(job, 3);

    assertThat(job.headroomAtLastGrant().getMemorySize()).isEqualTo((16 - 6) * 1024);
  }

  @Test
  void anApplicationOverTheParallelLimitWaitsForAnotherToEnd() throws Exception {
    cluster.configure("root.a.max-parallel-apps=1");
    cluster.nodes(2, 8);
    Job first = cluster.job("a").ask(1, 1);
    Job second = cluster.job("a").ask(1, 1);
    cluster.expect(first, 1);
    cluster.expect(second, 0);

    cluster.kill(first);
    cluster.expect(second, 1);
  }

  @Test
  void aStoppedQueueStillServesItsRunningApplications() throws Exception {
    cluster.nodes(2, 8);
    Job job = cluster.job("a");
    cluster.configure("root.a.state=STOPPED");

    cluster.expect(job.ask(4, 1), 4);
  }

  @Test
  void aRefusedRefreshLeavesTheOldLimitsInForce() throws Exception {
    cluster.configure("root.a.maximum-capacity=50");
    cluster.nodes(4, 8);
    Job job = cluster.job("a");

    assertThatThrownBy(() -> cluster.configure("root.a.capacity=90"))
        .hasMessageContaining("capacity");

    cluster.expect(job.ask(32, 1), 16);
  }
}

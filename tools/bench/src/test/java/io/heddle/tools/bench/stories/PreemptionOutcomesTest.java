package io.heddle.tools.bench.stories;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Who is killed for whom, and when no one is. */
class PreemptionOutcomesTest extends Outcomes {

  @Test
  void aMasterGetsRoomOnItsOnlyNodeThoughAnotherHasSomeIdle() throws IOException {
    settle(
        PREEMPTION,
        TWO_QUEUES,
        """
        queue root heddle.am.nodes.require=kind=firm
        node n1 kind=firm
        node n2 kind=spot mb=67584
        job j1 queue=root.a
        ask j1 count=32
        job j2 queue=root.b am=2048
        """);

    assertThat(stage.allJobs().get(1).isRegistered()).isTrue();
    assertThat(stage.ledger.kills).hasSize(1);
  }

  @Test
  void aNodesGpusAreClearedForAQueueThatIsGuaranteedThem() throws IOException {
    settle(
        PREEMPTION,
        nodes(4, "gpus=8"),
        """
        set dominant=true
        queue root.a capacity=75 user-limit-factor=100
        queue root.b capacity=25
        job j1 queue=root.a
        ask j1 count=32 gpus=1
        job j2 queue=root.b
        ask j2 count=1 gpus=8
        """);

    assertThat(held()).containsExactly(24, 1);
    assertThat(stage.ledger.kills).hasSize(8);
  }

  @ParameterizedTest
  @CsvSource({
    "observe_only=false, 7, 1",
    "observe_only=true, 8, 0",
    "total_preemption_per_round=0, 8, 0",
    "natural_termination_factor=0, 8, 0"
  })
  void aVictimMayBeLargerThanARoundAllowsUnlessThatIsNothing(String setting, int kept, int granted)
      throws IOException {
    settle(
        PREEMPTION,
        TWO_QUEUES,
        nodes(4, ""),
        "set preemption." + setting,
        """
        job j1 queue=root.a
        ask j1 count=8 mb=32768
        job j2 queue=root.b
        ask j2 count=1 mb=32768
        """);

    assertThat(held()).containsExactly(kept, granted);
    assertThat(stage.ledger.kills).hasSize(granted);
  }

  @Test
  void noOneIsKilledWhoseQueueWouldBeServedFirstAfterwards() throws IOException {
    settle(
        PREEMPTION,
        nodes(6, "mb=32768"),
        """
        queue root.a capacity=10
        queue root.a.aa capacity=10 user-limit-factor=100
        queue root.a.ab capacity=90
        queue root.b capacity=90
        job j1 queue=root.a.aa
        ask j1 count=96 mb=2048
        job j2 queue=root.b
        ask j2 count=96 mb=2048
        """);

    assertThat(held()).containsExactly(10, 86);
    assertThat(stage.ledger.kills).hasSize(86);
  }

  @Test
  void withinAQueueEvenHadoopsOwnPreemptionOverlooksAJobThatIsHeldBack() throws IOException {
    settle(
        PREEMPTION,
        nodes(2, ""),
        """
        set heddle.scheduler.steer-preemption=false preemption.intra-queue-preemption.enabled=true
        job j1
        ask j1 count=32
        job j2 priority=5 heddle.gang=3 heddle.max-per-host=1
        ask j2 count=3
        """);

    assertThat(stage.ledger.kills).isEmpty();
  }

  @Test
  void aUserOverTheLimitLosesSeveralSmallJobsContainersToOneLargeAsk() throws IOException {
    settle(
        PREEMPTION,
        nodes(4, ""),
        """
        set preemption.intra-queue-preemption.enabled=true maximum-am-resource-percent=1
        queue root.a capacity=100 minimum-user-limit-percent=25
        """,
        repeated(16, "job a# queue=root.a\nask a# count=4"),
        "job large queue=root.a user=bob",
        "ask large count=8 mb=16384");

    assertThat(held()).endsWith(8);
    assertThat(stage.ledger.kills).hasSize(32);
  }

  @Test
  void aLeafBeyondItsGuaranteeGainsWhatItsParentIsOwed() throws IOException {
    settle(
        PREEMPTION,
        nodes(4, ""),
        """
        queue root.a capacity=50 user-limit-factor=100
        queue root.b capacity=50
        queue root.b.small capacity=25 user-limit-factor=100
        queue root.b.idle capacity=75
        job j1 queue=root.b.small
        ask j1 count=8
        job j2 queue=root.a
        ask j2 count=56
        ask j1 count=12
        """);

    assertThat(held()).containsExactly(12, 52);
  }

  @Test
  void noOneIsKilledForAnAskThatAMoreUrgentOneHoldsUp() throws IOException {
    settle(
        PREEMPTION,
        nodes(4, ""),
        """
        queue root.a capacity=80 user-limit-factor=100
        queue root.b capacity=20 maximum-capacity=20
        job j1 queue=root.a
        ask j1 count=64
        job j2 queue=root.b
        ask j2 count=1 mb=65536
        ask j2 id=2 priority=2 count=2 mb=16384
        """);

    assertThat(stage.ledger.kills).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "'', 16, 8192",
    "heddle.am.nodes.require=kind!=spot, 32, 4096",
    "heddle.max-per-host=16, 32, 4096"
  })
  void aFastPaceIsNotSlowedToOneContainerANode(String rule, int count, int mb) throws IOException {
    play(
        PREEMPTION,
        "queue root " + rule,
        TWO_QUEUES,
        nodes(4, ""),
        """
        set preemption.total_preemption_per_round=1 preemption.natural_termination_factor=1
        job j1 queue=root.a
        ask j1 count=64
        job j2 queue=root.b
        """,
        "ask j2 count=" + count + " mb=" + mb,
        repeated(22, "wait seconds=1"));

    assertThat(held()).containsExactly(32, count);
  }

  @ParameterizedTest
  @CsvSource({"100, 0", "140, 2"})
  void balancingHasItsOwnWait(int seconds, int kills) throws IOException {
    String balance = "set preemption.preemption-to-balance-queue-after-satisfied.";
    play(
        PREEMPTION,
        nodes(4, ""),
        balance + "enabled=true",
        balance + "max-wait-before-kill=120000",
        """
        queue root.a capacity=10 user-limit-factor=100
        queue root.b capacity=10 user-limit-factor=100
        queue root.c capacity=80
        job j1 queue=root.b
        ask j1 count=8
        job j2 queue=root.a
        ask j2 count=56
        job j3 queue=root.b user=bob
        ask j3 count=1 mb=8192
        """,
        repeated(seconds / 10, "wait seconds=10"));

    assertThat(stage.ledger.kills).hasSize(kills);
  }

  @ParameterizedTest
  @CsvSource({"30s, 0", "10m, 8"})
  void nothingIsKilledForAGangThatWouldTimeOutFirst(String timeout, int granted)
      throws IOException {
    settle(
        PREEMPTION,
        TWO_QUEUES,
        nodes(4, ""),
        "job j1 queue=root.a",
        "ask j1 count=64",
        "job j2 queue=root.b heddle.gang=8 heddle.gang.timeout=" + timeout,
        "ask j2 count=8 mb=16384");

    assertThat(held()).containsExactly(64 - 4 * granted, granted);
    assertThat(stage.ledger.kills).hasSize(4 * granted);
  }

  @Test
  void aGangThatNodesAreBeingClearedForHasNotStalled() throws IOException {
    play(
        PREEMPTION,
        TWO_QUEUES,
        nodes(2, ""),
        """
        set preemption.max_wait_before_kill=40000
        job j1 queue=root.a
        ask j1 count=32
        job j2 queue=root.b heddle.gang=4
        ask j2 count=4 mb=16384
        job j3 queue=root.b heddle.gang=2
        ask j3 count=2 mb=16384
        """,
        repeated(12, "wait seconds=10"));

    assertThat(held()).containsExactly(16, 4, 0);
  }

  @Test
  void preemptionGoesOnBesideAManagedParentWithNoChildren() throws IOException {
    settle(
        PREEMPTION,
        nodes(2, ""),
        """
        queue root.a capacity=25 user-limit-factor=100
        queue root.b capacity=50
        queue root.c capacity=25 auto-create-child-queue.enabled=true leaf-queue-template.capacity=50
        job j1 queue=root.a
        ask j1 count=32
        job j2 queue=root.b
        ask j2 count=4
        """);

    assertThat(held()).containsExactly(28, 4);
  }

  @Test
  void preemptionGoesOnWhenAQueueHasBorrowedTwoPartitions() throws IOException {
    settle(
        PREEMPTION,
        TWO_QUEUES,
        """
        label x exclusive=false
        label y exclusive=false
        node n1 label=x
        node n2 label=y
        node n3
        job j1 queue=root.a
        ask j1 count=48
        job j2 queue=root.b
        ask j2 count=4 label=x
        ask j2 id=2 count=4 label=y
        """);

    assertThat(held()).containsExactly(40, 8);
  }

  @Test
  void preemptionGoesOnWhenTwoLeavesHaveOneName() throws IOException {
    settle(
        PREEMPTION,
        nodes(2, ""),
        """
        set preemption.intra-queue-preemption.enabled=true
        queue root.a capacity=50
        queue root.a.etl capacity=100 user-limit-factor=100
        queue root.b capacity=50
        queue root.b.etl capacity=100
        job j1 queue=root.a.etl
        ask j1 count=32
        job j2 queue=root.b.etl
        ask j2 count=4
        """);

    assertThat(held()).containsExactly(28, 4);
  }

  @Test
  void preemptionGoesOnWhenABorrowedNodeIsRelabelledAndLeaves() throws IOException {
    settle(
        PREEMPTION,
        TWO_QUEUES,
        """
        label x exclusive=false
        node n1 label=x
        node n2 label=x
        job j1 queue=root.a
        ask j1 count=32
        wait seconds=2
        relabel n2
        leave n2
        job j2 queue=root.b
        ask j2 count=4 label=x
        """);

    assertThat(held()).containsExactly(12, 4);
  }

  @Test
  void noOneIsKilledForHeadroomThatTheDebtsWouldNotMakeEnough() throws IOException {
    settle(
        PREEMPTION,
        """
        queue root.a capacity=25
        queue root.b capacity=75 maximum-capacity=75
        queue root.b.ba capacity=10
        queue root.b.bb capacity=90
        node n1
        job j1 queue=root.b.bb
        ask j1 count=8 mb=8192
        job j2 queue=root.b.ba
        ask j2 count=1 mb=16384
        """);

    assertThat(stage.ledger.kills).isEmpty();
  }

  @Test
  void headroomIsMadeOnSeveralNodesIfNoOneNodeHasEnoughVictims() throws IOException {
    settle(
        PREEMPTION,
        nodes(8, ""),
        """
        queue root.a capacity=75
        queue root.b capacity=25 maximum-capacity=25
        queue root.b.ba capacity=50
        queue root.b.bb capacity=50 user-limit-factor=2
        job j1 queue=root.b.bb
        ask j1 count=32
        job j2 queue=root.b.ba
        ask j2 count=1 mb=32768
        """);

    assertThat(held()).containsExactly(24, 1);
    assertThat(stage.ledger.kills).hasSize(8);
  }

  @Test
  void noOneWithoutGpusIsKilledForHeadroomInGpus() throws IOException {
    settle(
        PREEMPTION,
        """
        set dominant=true preemption.intra-queue-preemption.enabled=true
        set preemption.total_preemption_per_round=1 preemption.intra-queue-preemption.max-allowable-limit=1
        queue root.a capacity=50 maximum-capacity=50
        queue root.b capacity=50
        node n1 mb=16384 gpus=8
        job j1 queue=root.a
        ask j1 count=3 mb=1024
        job j2 queue=root.a priority=3
        ask j2 count=1 mb=1024 gpus=1
        job j3 queue=root.a priority=6
        ask j3 count=6 mb=1024 gpus=1
        """);

    assertThat(held().get(0)).isEqualTo(3);
    assertThat(stage.ledger.kills).noneMatch(kill -> kill.job().name.equals("j1"));
  }

  @Test
  void twoUsersDoNotTakeTheLastContainerFromEachOtherInTurn() throws IOException {
    settle(
        PREEMPTION,
        """
        set preemption.total_preemption_per_round=1 preemption.intra-queue-preemption.enabled=true
        set preemption.intra-queue-preemption.preemption-order-policy=priority_first
        queue root.a capacity=100 minimum-user-limit-percent=25
        node n1 mb=32768
        job j1 queue=root.a am=1024
        ask j1 count=16 mb=2048
        job j2 queue=root.a user=bob am=1024
        ask j2 count=8 mb=2048
        """);

    assertThat(held()).containsExactlyInAnyOrder(8, 7);
    assertThat(stage.ledger.kills).hasSize(held().get(1));
  }

  @Test
  void lazyPreemptionKillsNoMoreThanTheGrantsNeed() throws IOException {
    settle(
        PREEMPTION,
        nodes(2, "mb=16384 gpus=8"),
        """
        set dominant=true policy=pack lazy-preemption-enabled=true
        set preemption.total_preemption_per_round=1 preemption.natural_termination_factor=1
        queue root.a capacity=25 user-limit-factor=100
        queue root.b capacity=75
        job j1 queue=root.a
        ask j1 count=24 mb=1024 gpus=1
        job j2 queue=root.b
        ask j2 count=6 mb=1024 gpus=2
        """);

    assertThat(held()).containsExactly(4, 6);
    assertThat(stage.ledger.kills).hasSize(12);
  }

  @Test
  void lazyPreemptionKillsNoOneForPartOfAGang() throws IOException {
    settle(
        PREEMPTION,
        nodes(5, ""),
        """
        set lazy-preemption-enabled=true
        queue root.a capacity=10
        queue root.b capacity=90
        job j1 queue=root.b
        ask j1 count=16 mb=32768
        job j2 queue=root.a heddle.gang=2
        ask j2 count=2 mb=32768
        """);

    assertThat(stage.ledger.kills).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aQueueWhoseTasksAreShorterThanTheWarningGetsItsGuarantee(boolean lazy) throws IOException {
    play(
        PREEMPTION,
        "set lazy-preemption-enabled=" + lazy,
        TWO_QUEUES,
        nodes(4, ""),
        "job j1 queue=root.a\nask j1 count=200",
        "job j2 queue=root.b\nask j2 count=16 mb=8192",
        repeated(36, "finish j2 count=16\nask j2 count=16\nwait seconds=10"));

    // The rest is within what Hadoop ignores.
    assertThat(held()).containsExactly(34, 15);
    assertThat(stage.ledger.kills).hasSize(30);
  }

  @Test
  void aThirdQueueDoesNotReserveTheRoomOfAKill() throws IOException {
    settle(
        PREEMPTION,
        AT_ONCE,
        nodes(3, ""),
        """
        queue root.a capacity=70 user-limit-factor=100
        queue root.b capacity=20 user-limit-factor=100 minimum-user-limit-percent=50
        queue root.c capacity=10 user-limit-factor=100
        job j1 queue=root.a am=2048
        ask j1 count=200 mb=8192
        wait seconds=18
        job j2 queue=root.b am=2048
        ask j2 count=6
        wait seconds=10
        job j3 queue=root.c am=2048
        ask j3 count=40 mb=12288
        """);

    assertThat(held()).containsExactly(18, 6, 1);
  }

  @Test
  void aLaterAskVoidsNoKillsThatAreDueForAnother() throws IOException {
    play(
        PREEMPTION,
        AT_ONCE,
        nodes(6, ""),
        """
        queue root.a capacity=34 user-limit-factor=100
        queue root.b capacity=33 user-limit-factor=100
        queue root.c capacity=33 user-limit-factor=100
        job j1 queue=root.a
        ask j1 count=96
        job j2 queue=root.b
        ask j2 count=16
        wait seconds=10
        job j3 queue=root.c
        ask j3 count=6 mb=8192
        """,
        repeated(3, "wait seconds=10"));

    assertThat(held()).containsExactly(68, 16, 6);
  }

  @Test
  void anAskTakesTheRoomOfItsKillsWithoutWaitingForItsHost() throws IOException {
    settle(
        PREEMPTION,
        AT_ONCE,
        TWO_QUEUES,
        nodes(4, ""),
        "job j1 queue=root.a\nask j1 count=200",
        "job j2 queue=root.b\nask j2 count=16 near=n1");

    assertThat(held()).containsExactly(48, 16);
    assertThat(stage.ledger.kills).hasSize(16);
  }

  @Test
  void victimsOfTwoSizesKeepTheOrderInWhichTheDebtPaidForThem() throws IOException {
    settle(
        PREEMPTION,
        nodes(7, ""),
        """
        queue root.a capacity=50
        queue root.b capacity=50
        queue root.b.ba capacity=50
        queue root.b.bb capacity=50 user-limit-factor=100
        job j1 queue=root.b.bb
        ask j1 count=7 mb=22528
        job j2 queue=root.b.bb heddle.gang=2
        ask j2 count=7 mb=32768
        job j3 queue=root.b.ba
        ask j3 count=3 mb=45056
        """);

    assertThat(held().get(2)).isGreaterThanOrEqualTo(2);
  }
}

package io.heddle.tools.bench.stories;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.IntSummaryStatistics;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Who gets room, and who loses it, in a queue that serves the least work left first. */
class OrderOutcomesTest extends Outcomes {
  private static final String BY_WORK = "set root.heddle.order=least-work";

  /** On one node. The large job keeps 8 containers of 16, which is more than its least share. */
  private static final String LARGE_THEN_SMALL =
      """
      node n1
      job large queue=root.a
      ask large count=200
      wait seconds=5
      job medium queue=root.a
      ask medium count=40
      job small queue=root.a
      ask small count=6
      wait seconds=1
      """;

  private static final String EIGHT_END = "finish large count=8\nwait seconds=2";

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "root.a.heddle.order=none, 16, 0, 0",
    "root.a.ordering-policy=fair, 8, 4, 4",
    "root.a.heddle.order=least-work, 8, 2, 6",
    "root.heddle.order=Least-Work, 8, 2, 6",
    "root.heddle.order=least-work root.a.ordering-policy=fair, 8, 2, 6",
    "root.heddle.order=least-work root.a.heddle.order=none, 16, 0, 0",
    "root.b.heddle.order=least-work, 16, 0, 0"
  })
  void freedRoomGoesToTheLeastWork(String keys, int large, int medium, int small)
      throws IOException {
    play("set " + keys, TWO_QUEUES, LARGE_THEN_SMALL, EIGHT_END);

    assertThat(held()).containsExactly(large, medium, small);
  }

  @ParameterizedTest(name = "{0} and {1}")
  @CsvSource(
      delimiter = '|',
      value = {
        "none | refresh root.heddle.order=least-work | 8 | 6",
        "least-work | refresh root.heddle.order=none | 16 | 0",
        "least-work | refresh root.heddle.order=shortest | 8 | 6",
        "least-work | restart;wait seconds=15 | 8 | 6",
        "least-work | refresh heddle.scheduler.enabled=false | 16 | 0",
        "least-work | refresh heddle.scheduler.enabled=false;wait seconds=2;refresh heddle.scheduler.enabled=true | 8 | 6"
      })
  void theOrderInForceCounts(String first, String events, int large, int small) throws IOException {
    play(
        "set root.heddle.order=" + first,
        TWO_QUEUES,
        LARGE_THEN_SMALL,
        events.replace(';', '\n'),
        EIGHT_END,
        "wait seconds=10");

    assertThat(held()).startsWith(large).endsWith(small);
    if (events.contains("shortest")) {
      assertThat(stage.ledger.refusals.values())
          .singleElement()
          .asString()
          .contains("root.heddle.order", "shortest", "least-work or none");
    }
  }

  @ParameterizedTest
  @CsvSource({"a, 16, 0", "b, 8, 6"})
  void movedJobsTakeTheOrderOfTheirNewQueue(String byWork, int large, int small)
      throws IOException {
    play(
        "set root." + byWork + ".heddle.order=least-work",
        TWO_QUEUES,
        LARGE_THEN_SMALL,
        "move large queue=root.b\nmove medium queue=root.b\nmove small queue=root.b",
        EIGHT_END);

    assertThat(held()).startsWith(large).endsWith(small);
  }

  @ParameterizedTest
  @ValueSource(strings = {"fifo", "fair"})
  void priorityComesFirst(String policy) throws IOException {
    play(
        BY_WORK,
        "set root.a.ordering-policy=" + policy,
        TWO_QUEUES,
        LARGE_THEN_SMALL,
        "job urgent queue=root.a priority=1\nask urgent count=1000\nwait seconds=1",
        EIGHT_END);

    assertThat(held()).containsExactly(8, 0, 0, 8);
  }

  @Test
  void aUserAtTheLimitIsPassedOver() throws IOException {
    settle(
        BY_WORK,
        "queue root.a capacity=100 user-limit-factor=0.5",
        "node n1",
        "job first queue=root.a\nask first count=9",
        "job small queue=root.a\nask small count=2",
        "job large queue=root.a user=bob\nask large count=200");

    assertThat(held()).containsExactly(9, 0, 7);
  }

  @Test
  void aNewJobsFirstTurnGivesNothingToAnOlderOne() throws IOException {
    play(
        BY_WORK,
        TWO_QUEUES,
        "node n1",
        "job large queue=root.a\nask large count=200\nwait seconds=5",
        "job small queue=root.a am=4096\nfinish large count=1\nwait seconds=2");

    assertThat(held().get(0)).isEqualTo(15);
    assertThat(stage.allJobs().get(1).inScheduler().getLiveContainers()).hasSize(1);
  }

  /**
   * A twentieth of 160 containers is 8, and a fortieth 4, each to within a container. The backlog
   * of small jobs only grows.
   */
  @Test
  void underAStreamOfSmallJobsTheLargeOnesKeepTheirLeastShares() throws IOException {
    play(
        BY_WORK,
        TWO_QUEUES,
        nodes(10, ""),
        repeated(2, "job large# queue=root.a\nask large# count=100000 life=10"));
    IntSummaryStatistics ofOldest = new IntSummaryStatistics();
    IntSummaryStatistics ofSecond = new IntSummaryStatistics();
    for (int job = 0; job < 20; job++) {
      then("job small%d queue=root.a", job);
      then("ask small%d count=200 life=10", job);
      then("wait seconds=%d", 6);
      if (job % 2 == 1) {
        then("kill small%d", job / 2);
        then("wait seconds=%d", 2);
      }
      if (job >= 5) {
        ofOldest.accept(held().get(0));
        ofSecond.accept(held().get(1));
      }
    }

    assertThat(ofOldest.getAverage()).isBetween(7.0, 8.0);
    assertThat(ofSecond.getAverage()).isBetween(3.0, 4.0);
  }

  /** A twentieth of 4 containers is a fifth of one, so it has one after five typical lives. */
  @Test
  void aShareOfLessThanOneContainerComesInTurns() throws IOException {
    play(
        BY_WORK,
        TWO_QUEUES,
        "node n1 mb=16384",
        "job large queue=root.a\nask large count=100000 life=5",
        "job small queue=root.a\nask small count=50 life=5",
        repeated(30, "wait seconds=10"));

    List<Ledger.Grant> grants = stage.ledger.grantsAfter(20);
    double ofLarge = grants.stream().filter(grant -> grant.job().name.equals("large")).count();
    assertThat(ofLarge / grants.size()).isBetween(0.03, 0.06);
  }

  /** The queue holds nothing, and 64 GB of its guarantee are idle, of which a fortieth is 1.6. */
  @Test
  void aJobThatSavesUpInVainLeavesAnotherItsLeastShare() throws IOException {
    settle(
        BY_WORK,
        TWO_QUEUES,
        nodes(2, "mb=98304"),
        "set yarn.scheduler.maximum-allocation-mb=98304",
        "job other queue=root.b\nask other count=2 mb=65536",
        "job saver queue=root.a\nask saver count=1 mb=98304",
        "job many queue=root.a\nask many count=1000 mb=1024");

    assertThat(held()).containsExactly(2, 0, 2);
  }

  /**
   * Each job has endless work, and shows 16 or 64 containers of it. Once they have run for long
   * enough, what they have had is all that counts.
   */
  @Test
  void askingInSmallPiecesGainsNoMoreThanAHeadStart() throws IOException {
    play(
        BY_WORK,
        TWO_QUEUES,
        "node n1",
        "job pieces queue=root.a\nask pieces count=16 life=5",
        "job whole queue=root.a\nask whole count=64 life=5",
        repeated(20, "wait seconds=10"));

    double ofPieces =
        stage.ledger.grants.stream().filter(grant -> grant.job().name.equals("pieces")).count();
    assertThat(ofPieces / stage.ledger.grants.size()).isBetween(0.45, 0.55);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "restart\nwait seconds=15"})
  void aJobWithLongLivedExecutorsIsNotSmallForAskingForFewMore(String event) throws IOException {
    play(
        BY_WORK,
        TWO_QUEUES,
        "node n1",
        "job spark queue=root.a\nask spark count=8\nwait seconds=600",
        "job batch queue=root.a\nask batch count=100\nwait seconds=5",
        "ask spark count=10",
        event,
        "wait seconds=1\nfinish batch count=8\nwait seconds=2");

    assertThat(held()).containsExactly(8, 8);
  }

  @Test
  void aNewJobsExecutorsLeaveARunningJobWhatFairOrderWould() throws IOException {
    play(
        BY_WORK,
        TWO_QUEUES,
        "node n1",
        "job batch queue=root.a\nask batch count=100 life=10\nwait seconds=10\nwait seconds=10",
        "job spark queue=root.a\nask spark count=16",
        repeated(6, "wait seconds=10"));

    assertThat(held().get(1)).isEqualTo(8);
  }

  @Test
  void aGangStartsUnderAStreamOfSmallJobs() throws IOException {
    play(
        BY_WORK,
        TWO_QUEUES,
        nodes(3, ""),
        repeated(8, "job small# queue=root.a\nask small# count=6 life=5"),
        "wait seconds=3\njob gang queue=root.a heddle.gang=16\nask gang count=16");
    for (int job = 9; job < 120 && held().get(8) == 0; job++) {
      then("job small%d queue=root.a", job);
      then("ask small%d count=6 life=5", job);
      then("kill small%d", job - 8);
      then("wait seconds=%d", 2);
    }

    assertThat(held().get(8)).isEqualTo(16);
  }

  /** It holds reducers, or runs tasks in another partition. */
  @ParameterizedTest
  @ValueSource(strings = {"count=4 priority=0", "count=16 life=5 label=x priority=3"})
  void aJobsOtherAsksDoNotUseUpItsLeastShare(String other) throws IOException {
    play(
        BY_WORK,
        "label x",
        TWO_QUEUES,
        "node n1\nnode n2 label=x",
        "job large queue=root.a\nask large id=2 " + other,
        "job small queue=root.a\nask small count=16 life=5\nwait seconds=3",
        "ask large id=1 count=100000 life=5 priority=2",
        repeated(10, "wait seconds=10"));

    assertThat(stage.ledger.grantsAfter(20))
        .filteredOn(grant -> grant.job().name.equals("large") && grant.ask() == 1)
        .hasSizeGreaterThan(5);
  }

  @Test
  void theOldestJobKeepsItsLeastShareThroughPreemption() throws IOException {
    settle(
        PREEMPTION,
        AT_ONCE,
        BY_WORK,
        TWO_QUEUES,
        nodes(5, ""),
        "job large queue=root.a\nask large count=30\nwait seconds=60",
        "job small queue=root.a\nask small count=50\nwait seconds=2\nask large count=5000",
        "job owed queue=root.b\nask owed count=40");

    assertThat(held().get(0)).isBetween(2, 4);
    assertThat(held().get(2)).isEqualTo(40);
  }

  @Test
  void theOrderHoldsOnTheNodesOfASharedPartition() throws IOException {
    play(
        BY_WORK,
        "label x exclusive=false",
        TWO_QUEUES,
        "node n0 mb=24576",
        nodes(5, "label=x"),
        repeated(20, "job large# queue=root.a\nask large# count=5000 life=10"),
        "wait seconds=10\nwait seconds=10\njob small queue=root.a\nask small count=60 life=10",
        repeated(3, "wait seconds=10"));

    assertThat(held().get(20)).isGreaterThan(40);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "fail pieces",
        "refresh heddle.scheduler.enabled=false\nwait seconds=1\nrefresh heddle.scheduler.enabled=true"
      })
  void theWorkThatAJobHasHadOutlastsItsAttemptAndTheSwitch(String event) throws IOException {
    play(
        BY_WORK,
        TWO_QUEUES,
        "node n1",
        "job pieces queue=root.a am=1024 keep=true\nwait seconds=3\nask pieces count=16 life=5",
        repeated(15, "wait seconds=10"),
        "job whole queue=root.a\nask whole count=100 life=5\nwait seconds=10",
        event,
        repeated(2, "wait seconds=10"));

    assertThat(held().get(1)).isGreaterThan(12);
  }

  /** Hadoop would take the newest job's containers. An ask for 16 GB has a node cleared. */
  @ParameterizedTest(name = "{0}, {1}")
  @CsvSource({
    "none, count=4, 12, 0",
    "least-work, count=4, 8, 4",
    "none, count=1 mb=16384, 12, 0",
    "least-work, count=1 mb=16384, 8, 4"
  })
  void theLastJobLosesToAnotherQueue(String order, String ask, int large, int small)
      throws IOException {
    settle(
        PREEMPTION,
        AT_ONCE,
        "set root.heddle.order=" + order,
        TWO_QUEUES,
        "node n1",
        "job large queue=root.a\nask large count=12\nwait seconds=60",
        "job small queue=root.a\nask small count=4\nwait seconds=1\nask large count=2000",
        "job owed queue=root.b\nask owed " + ask);

    assertThat(held()).startsWith(large, small);
    assertThat(stage.ledger.kills).hasSize(4);
  }

  @Test
  void aUserBeyondTheLimitLosesFromTheLastJob() throws IOException {
    settle(
        PREEMPTION,
        AT_ONCE,
        BY_WORK,
        "set preemption.intra-queue-preemption.enabled=true",
        "queue root.a capacity=100 minimum-user-limit-percent=50",
        "node n1",
        "job large queue=root.a\nask large count=12\nwait seconds=60",
        "job small queue=root.a\nask small count=4\nwait seconds=1\nask large count=2000",
        "job other queue=root.a user=bob\nask other count=3");

    assertThat(held()).containsExactly(9, 4, 3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"userlimit_first", "priority_first"})
  void usersAndPrioritiesAreServedWithNoKillToSpare(String policy) throws IOException {
    settle(
        PREEMPTION,
        AT_ONCE,
        BY_WORK,
        "set preemption.intra-queue-preemption.enabled=true",
        "set preemption.intra-queue-preemption.preemption-order-policy=" + policy,
        "queue root.a capacity=100 minimum-user-limit-percent=30",
        nodes(3, ""),
        "job large queue=root.a\nask large count=5000\nwait seconds=30",
        "job medium queue=root.a user=bob\nask medium count=900",
        "job small queue=root.a user=bob\nask small count=10",
        "job third queue=root.a user=cy\nask third count=30",
        "job urgent queue=root.a priority=2\nask urgent count=8",
        repeated(15, "wait seconds=10"));

    assertThat(held()).containsExactly(8, 6, 10, 16, 8);
    assertThat(stage.ledger.kills).hasSize(40);
  }

  @Test
  void preemptionClearsANodeForTheLeastWork() throws IOException {
    play(
        PREEMPTION,
        AT_ONCE,
        BY_WORK,
        TWO_QUEUES,
        "node n1",
        "job hog queue=root.b\nask hog count=16\nwait seconds=5",
        "job large queue=root.a\nask large count=50 mb=32768",
        "job small queue=root.a\nask small count=1 mb=32768",
        repeated(4, "wait seconds=10"));

    assertThat(held()).containsExactly(8, 0, 1);
  }

  @Test
  void aFairQueuesOwnPreemptionDoesNotUndoTheOrder() throws IOException {
    settle(
        PREEMPTION,
        AT_ONCE,
        BY_WORK,
        "set preemption.intra-queue-preemption.enabled=true",
        "queue root.a capacity=100 ordering-policy=fair",
        "node n1",
        "job small queue=root.a\nask small count=15",
        "job large queue=root.a\nwait seconds=1\nask large count=2000");

    assertThat(stage.ledger.kills).isEmpty();
    assertThat(held()).containsExactly(15, 1);
  }

  private void then(String line, int number) throws IOException {
    stage.play(Line.parse(line.formatted(number)));
  }
}

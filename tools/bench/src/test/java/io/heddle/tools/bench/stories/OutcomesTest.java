package io.heddle.tools.bench.stories;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Stories whose right end is known to the container. Nodes have 64 GB, and containers 4. */
class OutcomesTest {
  private static final String TWO_QUEUES =
      """
      queue root.a capacity=50 user-limit-factor=100
      queue root.b capacity=50 user-limit-factor=100
      """;
  private static final String PREEMPTION = "set preemption=true\n";

  private Stage stage;

  @AfterEach
  void booksAddUpAndNothingThrew() {
    try (Stage played = stage) {
      Books.addUp(played);
      played.countFailures();
      assertThat(played.ledger.failures).isEmpty();
    }
  }

  private void play(String... parts) throws IOException {
    Story story = Story.parse(String.join("\n", parts));
    stage = new Stage(story, true);
    stage.play(story.events());
  }

  private void settle(String... parts) throws IOException {
    play(parts);
    assertThat(stage.settle()).isTrue();
  }

  private static String nodes(int count, String options) {
    return repeated(count, "node n# " + options);
  }

  /** With each copy's number in place of {@code #}. */
  private static String repeated(int count, String lines) {
    return IntStream.rangeClosed(1, count)
        .mapToObj(number -> lines.replace("#", "" + number))
        .collect(Collectors.joining("\n"));
  }

  /** The containers of each job, in the order of their submission. */
  private List<Integer> held() {
    return stage.allJobs().stream().map(job -> job.held().size()).toList();
  }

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

  @ParameterizedTest
  @ValueSource(strings = {"root.a", "root.b"})
  void anAskForAGpuKeepsNoOtherRoomIdle(String queue) throws IOException {
    settle(
        TWO_QUEUES,
        nodes(3, ""),
        """
        set dominant=true maximum-am-resource-percent=1
        node gpu gpus=8
        job j1 queue=root.b
        ask j1 count=8 gpus=1
        """,
        repeated(12, "job a# queue=root.a\nask a# count=1 gpus=1 mb=32768"),
        "job j3 queue=" + queue,
        "ask j3 count=8");

    assertThat(held()).startsWith(8, 0).endsWith(0, 8);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({"each wants a whole node, 4, 1", "gangs want nearly all nodes, 2, 3"})
  void mastersLeaveWholeNodesForOneJob(String name, int jobs, int count) throws IOException {
    StringBuilder submissions = new StringBuilder();
    StringBuilder asks = new StringBuilder();
    for (int job = 1; job <= jobs; job++) {
      submissions.append("job j%d am=2048 heddle.gang=%d%n".formatted(job, count));
      asks.append("ask j%d count=%d mb=65536%n".formatted(job, count));
    }

    settle(nodes(4, ""), submissions.toString(), "wait seconds=2", asks.toString());

    assertThat(held()).containsOnlyOnce(count);
  }

  @ParameterizedTest(name = "{0} after {2} s")
  @CsvSource({
    "another queue, '', 1, 100",
    "another queue, '', 8, 100",
    "another queue, '', 15, 40",
    "another user, '', 1, 100",
    "another user, root.a.ordering-policy=fair root.a.minimum-user-limit-percent=100, 1, 100",
    "another queue, preemption=true preemption.observe_only=true, 1, 100",
    "another queue, heddle.scheduler.ramp=0, 1, 0",
    "another queue, per-node-heartbeat.maximum-offswitch-assignments=100, 1, 0"
  })
  void theFirstAskerLeavesWhatStockWould(String second, String setting, int seconds, int left)
      throws IOException {
    boolean user = second.equals("another user");
    settle(
        user ? "queue root.a capacity=100 minimum-user-limit-percent=50" : TWO_QUEUES,
        "set " + setting,
        nodes(10, "mb=20480"),
        "job j1 queue=root.a",
        "job j2 user=bob queue=" + (user ? "root.a" : "root.b"),
        "ask j1 count=1000 mb=1024",
        repeated(seconds, "wait seconds=1"),
        "ask j2 count=1000 mb=1024");

    assertThat(held().get(1)).isBetween(left - 1, left + 1);
  }

  @ParameterizedTest
  @CsvSource({
    "'', '', 200",
    "job j2 queue=root.b, preemption=true, 200",
    "job j2 queue=root.b, '', 100"
  })
  void theFirstCallGetsAllUnlessItWouldTakeAnothersGuaranteeForGood(
      String other, String setting, int granted) throws IOException {
    play(
        TWO_QUEUES,
        "set " + setting,
        nodes(10, "mb=20480"),
        "job j1 queue=root.a",
        other,
        "ask j1 count=1000 mb=1024");

    assertThat(held().get(0)).isEqualTo(granted);
  }

  @ParameterizedTest
  @CsvSource({"10, ''", "1, near=n1"})
  void neitherManyJobsNorAWantedHostGetPastThePace(int jobs, String place) throws IOException {
    settle(
        TWO_QUEUES,
        nodes(10, "mb=20480"),
        "set maximum-am-resource-percent=1",
        repeated(jobs, "job a# queue=root.a"),
        "job second queue=root.b",
        repeated(jobs, "ask a# count=1000 mb=1024 " + place),
        "wait seconds=4",
        "ask second count=1000 mb=1024");

    assertThat(held().get(jobs)).isBetween(99, 101);
  }

  @Test
  void aMoreUrgentJobOfTheQueueFindsWhatStockWouldLeave() throws IOException {
    settle(
        nodes(10, "mb=20480"),
        "job j1",
        "job j2 priority=5",
        "ask j1 count=1000 mb=1024",
        "ask j2 count=1000 mb=1024");

    assertThat(held()).containsExactly(10, 190);
  }

  @Test
  void aQueueThatHasItsGpusMayStillWantItsMemory() throws IOException {
    play(
        TWO_QUEUES,
        nodes(10, "mb=20480"),
        """
        set dominant=true
        node gpu mb=2048 gpus=8
        job j1 queue=root.b
        ask j1 count=1 mb=1024 gpus=4
        job j2 queue=root.a
        ask j2 count=1000 mb=1024
        """);

    assertThat(held()).containsExactly(1, 101);
  }

  @Test
  void aJobInTwoPartitionsIsNoSlowerThanUnderStock() throws IOException {
    play(
        TWO_QUEUES,
        "label x",
        nodes(10, "mb=20480"),
        repeated(10, "node x# mb=20480 label=x"),
        """
        job j1 queue=root.a
        job j2 queue=root.b
        ask j1 count=150 mb=1024
        ask j1 id=2 count=150 mb=1024 label=x
        """,
        repeated(15, "wait seconds=1"));

    assertThat(held()).containsExactly(300, 0);
  }

  @Test
  void gangsOnDifferentNodesGatherAtTheSameTime() throws IOException {
    play(
        """
        node n1 kind=firm
        node n2 kind=firm
        node n3 kind=spot
        node n4 kind=spot
        job j1 heddle.nodes.require=kind=firm
        ask j1 count=1 mb=65536
        job j2 heddle.nodes.require=kind=spot
        ask j2 count=1 mb=65536
        job j3 heddle.gang=2 heddle.nodes.require=kind=firm
        ask j3 count=2 mb=65536
        job j4 heddle.gang=2 heddle.nodes.require=kind=spot
        ask j4 count=2 mb=65536
        job j5 heddle.nodes.require=kind=spot
        ask j5 count=2 mb=65536
        wait seconds=2
        finish j2 count=1
        wait seconds=2
        """);

    assertThat(held()).containsExactly(1, 0, 0, 2, 0);
  }

  @ParameterizedTest
  @CsvSource({"20, 0", "40, 2"})
  void aStalledGangYieldsToOneThatItsRoomMakesWhole(int seconds, int granted) throws IOException {
    play(
        nodes(4, ""),
        """
        queue root.a capacity=100
        job j1 queue=root.a
        ask j1 count=2 mb=65536
        job j2 queue=root.a heddle.gang=4
        ask j2 count=4 mb=65536
        job j3 queue=root.a heddle.gang=2
        ask j3 count=2 mb=65536
        """,
        "wait seconds=" + seconds);

    assertThat(held()).containsExactly(2, 0, granted);
  }

  @Test
  void aFairQueueKnowsWhatItsJobsHoldAfterARestart() throws IOException {
    settle(
        """
        queue root.a capacity=100 ordering-policy=fair
        node n1
        job j1 queue=root.a
        ask j1 count=15
        wait seconds=1
        ask j1 id=2 count=1 mb=8192
        restart
        wait seconds=1
        job j2 queue=root.a
        ask j2 count=1
        """);

    assertThat(held()).containsExactly(15, 1);
  }

  @ParameterizedTest
  @CsvSource({
    "true, false, auto-create-child-queue, leaf-queue-template",
    "true, true, auto-create-child-queue, leaf-queue-template",
    "false, false, auto-create-child-queue, leaf-queue-template",
    "false, true, auto-queue-creation-v2, auto-queue-creation-v2.leaf-template"
  })
  void anAbsoluteQueueThatIsCreatedBeforeAnyNodeJoinsGetsItsGuarantee(
      boolean legacy, boolean dominant, String creation, String template) throws IOException {
    settle(
        "set legacy-queue-mode.enabled=" + legacy + " dominant=" + dominant,
        "queue root.a capacity=[memory=131072,vcores=128] %s.enabled=true %s.capacity=[memory=65536,vcores=64]"
            .formatted(creation, template),
        """
        queue root.b capacity=[memory=131072,vcores=128]
        set queue-mappings=u:dan:a.dan
        job j1 user=dan
        """,
        nodes(4, ""),
        "ask j1 count=16");

    assertThat(stage.allJobs().get(0).queue().getEffectiveCapacity("").getMemorySize())
        .isEqualTo(65_536);
    assertThat(held()).containsExactly(16);
  }
}

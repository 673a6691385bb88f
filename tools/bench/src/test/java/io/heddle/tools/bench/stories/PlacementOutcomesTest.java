package io.heddle.tools.bench.stories;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Room that GPUs, masters, gangs or a restart would leave idle. */
class PlacementOutcomesTest extends Outcomes {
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

  @Test
  void noRoomIsSavedUpBehindAMasterThatWaitsForIt() throws IOException {
    settle(
        TWO_QUEUES,
        """
        node n1 kind=firm
        node n2 mb=32768
        job j1 queue=root.a
        job j2 queue=root.b am=2048 heddle.am.nodes.require=kind=firm heddle.nodes.require=kind=firm
        ask j1 count=1 mb=65536
        ask j2 count=1 mb=16384
        """);

    assertThat(held()).containsExactly(0, 1);
  }

  @Test
  void aReservationGivesWayToAMoreUrgentAskOfItsJob() throws IOException {
    settle(
        nodes(2, ""),
        """
        set maximum-am-resource-percent=1
        job j1
        ask j1 count=2 mb=57344
        job j2
        ask j2 count=2 mb=9216 priority=2
        ask j2 id=2 count=2 mb=4096 priority=1
        """);

    assertThat(held()).containsExactly(2, 2);
  }

  @Test
  void aUserOverTheLimitInAPartitionKeepsNoOtherFromIt() throws IOException {
    settle(
        "label x",
        nodes(2, "label=x"),
        """
        set maximum-am-resource-percent=1 heddle.scheduler.ramp=0
        queue root.a capacity=25
        queue root.b capacity=75
        node n3
        job j1 queue=root.a user=bob
        ask j1 count=2 mb=65536 label=x
        job j2 queue=root.a
        ask j2 count=8 label=x
        """);

    assertThat(held()).containsExactly(1, 8);
  }
}

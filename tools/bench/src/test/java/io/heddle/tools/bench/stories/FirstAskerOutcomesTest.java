package io.heddle.tools.bench.stories;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Without preemption, the first job leaves the second what stock would, and is no slower. */
class FirstAskerOutcomesTest extends Outcomes {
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
}

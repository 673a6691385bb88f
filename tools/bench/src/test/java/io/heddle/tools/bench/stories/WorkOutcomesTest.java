package io.heddle.tools.bench.stories;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What an event costs beside many jobs that it does not concern, in turns and looks at nodes. */
class WorkOutcomesTest extends Outcomes {
  /** Each node has 1 GB left, which is too little for anyone. */
  private static final String FULL =
      String.join(
          "\n",
          "set heddle.scheduler.reservations.max-per-application=0 maximum-am-resource-percent=100",
          "set heddle.scheduler.ramp=0",
          TWO_QUEUES,
          nodes(8, "mb=66560"),
          "job big queue=root.a\nask big count=16 mb=32768",
          repeated(40, "job j# queue=root.a\nask j# count=1 mb=2048"));

  private long cost(String counter, String events) throws IOException {
    long before = stage.metric(counter);
    for (String event : events.split(";")) {
      stage.play(Line.parse(event));
    }
    return stage.metric(counter) - before;
  }

  @ParameterizedTest
  @CsvSource({
    "node small mb=1024,                                 0",
    "drain n8,                                           0",
    "leave n8,                                           0",
    "job late queue=root.b; end late,                    0",
    "job late queue=root.b; ask late count=1 mb=2048,    2",
    "end j20,                                            0",
    "wait seconds=3,                                     0"
  })
  void anEventWakesOnlyWhomItConcerns(String events, long mostTurns) throws IOException {
    // The first wait is for the big job's master to hear of its containers.
    play(FULL, "wait seconds=2");

    assertThat(cost("AskTurns", events)).isLessThanOrEqualTo(mostTurns);
    assertThat(cost("Placements", "node large mb=81920"))
        .as("they all still wait")
        .isGreaterThan(38);
  }

  @Test
  void anAskThatOnlyTheNodeWhichLeftCouldHoldStopsHoldingUpItsJobsOthers() throws IOException {
    play(
        """
        set heddle.scheduler.reservations.max-per-application=0
        node large mb=65536
        job other
        ask other count=1 mb=49152
        node n1 mb=16384
        node n2 mb=16384
        job j1
        ask j1 id=1 priority=1 count=1 mb=32768
        ask j1 id=2 priority=2 count=1 mb=4096
        """);

    assertThat(cost("Placements", "wait seconds=1")).isZero();
    assertThat(cost("Placements", "leave large")).isOne();
  }

  @Test
  void roomOnANodeThatIsBeingClearedWakesNoOneElse() throws IOException {
    play(
        PREEMPTION,
        FULL.replace("count=16 mb=32768", "count=128 mb=4096"),
        "job owed queue=root.b\nask owed count=1 mb=65536\nwait seconds=7");

    assertThat(stage.metric("NodesCleared")).isOne();
    assertThat(cost("AskTurns", "wait seconds=10;wait seconds=6"))
        .as("two of their own retries each, and no more")
        .isLessThan(2 * 40 + 20);
    assertThat(stage.allJobs().get(41).held()).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({
    "heddle.nodes.require=kind=rare, ask j# count=5 mb=4096",
    "heddle.nodes.require=kind=none, ask j# count=5 mb=4096",
    "heddle.gang=8,                  ask j# count=8 mb=65536"
  })
  void jobsThatWaitBesideFreeRoomCostNoHeartbeatAnything(String tag, String ask)
      throws IOException {
    play(
        "set maximum-am-resource-percent=100 heddle.scheduler.attribute-wait=0",
        "node rare kind=rare\njob first\nask first count=1 mb=65536",
        nodes(100, ""),
        "job spread\nask spread count=100 mb=33792",
        repeated(20, "job j# " + tag + "\n" + ask),
        "wait seconds=2");

    assertThat(cost("AskTurns", "wait seconds=5"))
        .as("for each job and second")
        .isLessThan(3 * 20 * 5);
    assertThat(cost("NodesChecked", "wait seconds=5")).isLessThan(3 * 20 * 5 * 100);
  }
}

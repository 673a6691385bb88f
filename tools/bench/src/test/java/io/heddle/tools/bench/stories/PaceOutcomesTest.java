package io.heddle.tools.bench.stories;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How soon preemption serves an ask. The operator has set no limit for a round. */
class PaceOutcomesTest extends Outcomes {
  @ParameterizedTest
  @CsvSource({"vcores=32, vcores=4, vcores=8", "gpus=8, gpus=1, gpus=2"})
  void manyNodesAreClearedAtOnceWhenMemoryIsNotWhatIsShort(String node, String small, String large)
      throws IOException {
    play(
        PREEMPTION,
        AT_ONCE,
        "set dominant=true",
        TWO_QUEUES,
        nodes(8, node),
        "job j1 queue=root.a\nask j1 count=64 " + small,
        "job j2 queue=root.b\nask j2 count=8 mb=8192 " + large,
        repeated(3, "wait seconds=10"));

    assertThat(held()).containsExactly(48, 8);
  }

  @Test
  void aJobThatLosesOnlyItsSurplusIsNotTakenForPartOfACircle() throws IOException {
    play(
        PREEMPTION,
        AT_ONCE,
        TWO_QUEUES,
        nodes(2, ""),
        "job j1 queue=root.b",
        repeated(
            3,
            """
            job hog# queue=root.a
            ask hog# count=32
            wait seconds=20
            ask j1 count=32
            wait seconds=25
            end hog#
            wait seconds=5
            job other# queue=root.a
            ask other# count=8
            wait seconds=25
            end other#
            release j1 count=32
            ask j1 count=0
            wait seconds=5
            """),
        "job last queue=root.a\nask last count=32\nwait seconds=20\nask j1 count=8\nwait seconds=25");

    assertThat(stage.ledger.kills).filteredOn(kill -> kill.job().name.equals("j1")).hasSize(24);
    assertThat(held().get(0)).isEqualTo(8);
  }
}

package io.heddle.tools.bench.stories;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;

/** Who is served while containers come and go. */
class TurnoverOutcomesTest extends Outcomes {
  @Test
  void aTaskWithALifeEndsAndIsAskedForAgain() throws IOException {
    play("node n1", "job j1", "ask j1 count=4 life=10", "wait seconds=10", "wait seconds=10");

    assertThat(stage.ledger.grants).hasSizeBetween(8, 12);
    assertThat(stage.ledger.kills).isEmpty();
  }

  @Test
  void aNewJobOutlivesABrokenNodeThatPreemptionFrees() throws IOException {
    settle(
        PREEMPTION,
        TWO_QUEUES,
        nodes(4, ""),
        """
        job j1 queue=root.a
        ask j1 count=200
        wait seconds=70
        break n4
        job j2 queue=root.b
        ask j2 count=8
        """,
        repeated(20, "wait seconds=10"));

    Job late = stage.allJobs().get(1);
    assertThat(late.held()).hasSize(8);
    assertThat(late.failures()).isBetween(1, 4);
  }

  @Test
  void aJobWhoseOnlyNodeFailsItIsNotKeptWaiting() throws IOException {
    play("node n1", "break n1", "job j1", "ask j1 count=1", repeated(3, "wait seconds=10"));

    assertThat(stage.allJobs().get(0).gaveUp()).isTrue();
  }
}

package io.heddle.tools.bench.lending;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.CommandRun;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class LendingRunTest {
  private static LendingRun.Result play(UseModel model, boolean lends) {
    return LendingRun.play(model, lends, 10, Duration.ofMinutes(40), second -> {});
  }

  @Test
  void lendingAddsWorkWhereMemoryIsUnusedAndARunRepeatsItself() {
    LendingRun.Result without = play(UseModel.typical(), false);
    LendingRun.Result with = play(UseModel.typical(), true);

    assertThat(without.borrowed()).isZero();
    assertThat(with.usedShare()).isBetween(0.35, 0.65);
    assertThat(with.work()).isGreaterThan(without.work());
    assertThat(with.othersPreempted()).isZero();
    assertThat(play(UseModel.typical(), true)).isEqualTo(with);
  }

  @Test
  void nothingIsBorrowedWhereAllIsUsed() {
    assertThat(play(UseModel.full(), true)).isEqualTo(play(UseModel.full(), false));
  }

  @Test
  void aSlowClimbIsSurvivedAndASuddenOneIsReported() {
    LendingRun.Result slow = play(UseModel.climbing(900, 60), true);
    assertThat(slow.preempted()).isPositive().isEqualTo(slow.borrowed());
    assertThat(slow.overfullNodes()).isZero();

    assertThat(play(UseModel.climbing(900, 3), true).overfullNodes()).isEqualTo(10);
  }

  @Test
  void aBadOptionIsNamed() {
    CommandRun run = CommandRun.of("bench", "lending", "--hours", "0");

    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(run.err()).contains("--hours must be from 1 to 168, not 0");
  }
}

package io.heddle.tools.bench.lending;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.CommandRun;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class LendingRunTest {
  private static LendingRun.Result play(UseModel model, boolean lends) {
    return play(model, lends ? LendingRun.Mode.GUARDED : LendingRun.Mode.OFF);
  }

  private static LendingRun.Result play(UseModel model, LendingRun.Mode mode) {
    return LendingRun.play(model, mode, 10, Duration.ofMinutes(40), 1, second -> {});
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
  void aGuardedNodeSurvivesAClimbOfThreeSeconds() {
    LendingRun.Result sudden = play(UseModel.climbing(900, 3), true);

    assertThat(sudden.preempted()).isPositive();
    assertThat(sudden.overfullNodes() + sudden.othersPreempted() + sudden.ownersKilled()).isZero();
  }

  @Test
  void anUnguardedNodeSurvivesTenSecondsAndMeetsTheOomKillerInThree() {
    for (int from = 900; from < 903; from++) {
      LendingRun.Result slow = play(UseModel.climbing(from, 10), LendingRun.Mode.UNGUARDED);
      assertThat(slow.preempted()).isPositive();
      assertThat(slow.overfullNodes()).isZero();
    }
    LendingRun.Result sudden = play(UseModel.climbing(900, 3), LendingRun.Mode.UNGUARDED);
    assertThat(sudden.overfullNodes()).isPositive();
    assertThat(sudden.ownersKilled()).isPositive();
  }

  @Test
  void aBadOptionIsNamed() {
    CommandRun run = CommandRun.of("bench", "lending", "--hours", "0");

    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(run.err()).contains("--hours must be from 1 to 168, not 0");
  }
}

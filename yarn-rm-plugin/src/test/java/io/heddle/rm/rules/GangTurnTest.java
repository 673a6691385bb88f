package io.heddle.rm.rules;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GangTurnTest {
  private final GangTurn turn = new GangTurn();

  @Test
  void theTimeoutRunsFromTheFirstHoldAndIsFollowedByARestAsLong() {
    turn.gather(1000);
    turn.gather(5000);

    assertThat(turn.timeOut(10_999, 10_000)).isFalse();
    assertThat(turn.timeOut(11_000, 10_000)).isTrue();
    assertThat(turn.isGathering()).isFalse();
    assertThat(turn.mayGather(20_999)).isFalse();
    assertThat(turn.mayRush(11_000)).as("room for all at once is taken at any time").isTrue();
    assertThat(turn.mayGather(21_000)).isTrue();
  }

  @Test
  void aGangThatHoldsNothingDoesNotTimeOut() {
    turn.gather(0);
    turn.end();

    assertThat(turn.timeOut(99_000, 1000)).isFalse();
  }

  @ParameterizedTest(name = "{0} failures: {1} ms")
  @CsvSource({"1, 1000", "2, 2000", "6, 32000", "20, 32000"})
  void rushesThatFailComeEverMoreRarely(int failures, long rest) {
    for (int i = 0; i < failures; i++) {
      turn.rush();
      turn.rushFailed(0);
    }

    assertThat(turn.isRushing()).isFalse();
    assertThat(turn.mayRush(rest - 1)).isFalse();
    assertThat(turn.mayRush(rest)).isTrue();
  }
}

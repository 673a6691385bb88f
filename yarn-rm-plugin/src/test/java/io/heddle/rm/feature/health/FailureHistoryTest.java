package io.heddle.rm.feature.health;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.rm.feature.health.FailureHistory.Standing;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Events are written as job, sign and node: {@code a-x} is a's quick failure on x, {@code a+y} its
 * good run on y.
 */
class FailureHistoryTest {
  private static final long MINUTE = 60_000;

  private final FailureHistory<String> history = new FailureHistory<>();

  private void play(String events) {
    for (String event : events.split(" ")) {
      String job = event.substring(0, 1);
      String node = event.substring(2);
      switch (event.charAt(1)) {
        case '+' -> history.ranWell(node, job, 0);
        case '<' -> history.ranWell(node, job, -1);
        default -> history.failed(node, job, event.charAt(1) == '-', 0);
      }
    }
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "one job alone may be at fault itself, a-x a-x a-x a-x, SOUND",
    "until it runs well elsewhere, a-x a-x a-x a-x a+y, SET_ASIDE",
    "one failure is chance, a-x a+y, SOUND",
    "two put the node last, a-x a-x a+y, LAST",
    "so do two jobs, a-x b-x, LAST",
    "and more set it aside, a-x a-x b-x b-x, SET_ASIDE",
    "jobs that fail everywhere condemn no node, a-x a-x b-x b-x a-y b-z, SOUND",
    "nor does one that mostly fails, a-x a-x a-y a-z a+w, SOUND",
    "two broken nodes are both found, a-x a-x a-y a-y a+v a+w, LAST",
    "a good run there clears it, a-x a-x b-x b-x c+x, SOUND",
    "unless it started before the failures, a-x a-x b-x b-x c<x, SET_ASIDE",
    "late failures do not count, a~x a~x b~x b~x, SOUND"
  })
  void theStandingOfX(String name, String events, Standing standing) {
    play(events);

    assertThat(history.standingOf("x")).isEqualTo(standing);
  }

  @ParameterizedTest
  @CsvSource({
    "a-x, true",
    "a~x, true",
    "b-x, false",
    "a-y, false",
    "a-x b+x, true",
    "a-x a+x, false"
  })
  void aJobKeepsOffANodeUntilItHasRunWellThere(String events, boolean keepsOff) {
    play(events);

    assertThat(history.hasFailed("x", "a")).isEqualTo(keepsOff);
  }

  @ParameterizedTest
  @CsvSource({
    "a-x a-x, 0, true",
    "a-x a-x, 60000, false",
    "a-x, 0, false",
    "a-x a-x a-y, 0, false",
    "a-x a-x a<x, 0, false"
  })
  void aNodeIsDoubtfulUntilItIsKnownWhoIsAtFault(String events, long now, boolean doubtful) {
    play(events);

    assertThat(history.doubtful(now).contains("x")).isEqualTo(doubtful);
  }

  @Test
  void probesComeEverMoreRarelyAndKeepTheNodeInMind() {
    play("a-x a-x b-x b-x");
    long now = 0;

    for (long minutes : new long[] {1, 2, 4, 8, 16, 16, 16}) {
      now += minutes * MINUTE;
      history.forgetOld(now);
      assertThat(history.standingOf("x")).isEqualTo(Standing.SET_ASIDE);
      assertThat(history.isProbeDue("x", now - 1)).isFalse();
      assertThat(history.isProbeDue("x", now)).isTrue();
      history.probed("x", now);
      history.failed("x", "job" + now, true, now);
    }
  }

  @Test
  void allIsForgottenHalfAnHourAfterTheLastFailure() {
    play("a-x b-x c~y");

    history.forgetOld(30 * MINUTE - 1);
    assertThat(history.nodes()).containsOnly("x", "y");
    history.forgetOld(30 * MINUTE);
    assertThat(history.isEmpty()).isTrue();
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "one failure is chance, a-x, 0, false",
    "two keep the job off, a-x a-x, 0, true",
    "for five seconds, a-x a-x, 5, false",
    "and twice as long after each further one, a-x a-x a-x a-x, 19, true",
    "not if its older tasks end well there, a-x a-x a<x, 0, false",
    "others' failures do not, a-x b-x, 0, false",
    "nor do late ones, a~x a~x, 0, false",
    "a job that fails elsewhere too is not held up, a-x a-x a-y, 0, false",
    "a good run there ends it, a-x a-x b+x, 0, false"
  })
  void whetherAIsKeptOffX(String name, String events, int secondsLater, boolean keptOff) {
    play(events);

    assertThat(history.keptOff(secondsLater * 1000L).containsKey("a")).isEqualTo(keptOff);
  }
}

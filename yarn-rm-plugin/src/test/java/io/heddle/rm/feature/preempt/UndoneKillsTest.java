package io.heddle.rm.feature.preempt;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Events come a second apart: {@code +} is a gain by a kill, {@code c} one that leaves the loser
 * less than ever, {@code -} the loss of the latest container, {@code o} the loss of an old one,
 * {@code s} of a surplus, {@code f} a finished task and {@code .} a minute.
 */
class UndoneKillsTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "gains alone, ++++++, false",
    "losses alone, ------, false",
    "twice may be chance, +-+-+, false",
    "three times is a circle, +-+-+-, true",
    "which a gain under way does not end, +-+-+-+, true",
    "many losses undo a gain once, +++---+---, false",
    "what it had before is not the gain, +o+o+o, false",
    "nor is a surplus, +s+s+s, false",
    "nor is what has run for long, +.....-+.....-+.....-, false",
    "a job that gets work done goes on, +-+-f+-, false",
    "so does one whose loser never has the room back, c-c-c-c-, false",
    "until it has, c-c-+-+-, true",
    "the pause lasts, +-+-+-........., true",
    "and ends, +-+-+-.........., false",
    "one more turn brings the next, +-+-+-..........+-, true",
    "but not much later, +-+-+-....................+-, false"
  })
  void whetherAJobIsPaused(String name, String events, boolean paused) {
    UndoneKills<String> kills = new UndoneKills<>();
    long now = 0;
    long gainedAt = 0;
    int loserKeeps = 10;
    for (char event : events.toCharArray()) {
      now += event == '.' ? 60_000 : 1000;
      kills.forgetOld(now);
      switch (event) {
        case '+', 'c' -> {
          loserKeeps -= event == 'c' ? 1 : 0;
          kills.gained("job", 4, "loser", loserKeeps, now);
          gainedAt = now;
        }
        case '-' -> kills.lost("job", 4, gainedAt, now);
        case 's' -> kills.lost("job", 5, gainedAt, now);
        case 'o' -> kills.lost("job", 4, 0, now);
        case 'f' -> kills.finishedTask("job");
        default -> {}
      }
    }

    assertThat(kills.isPaused("job", now)).isEqualTo(paused);
  }
}

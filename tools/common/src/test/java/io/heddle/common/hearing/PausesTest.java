package io.heddle.common.hearing;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PausesTest {
  /** Nodes report every 1,000 ms, and may be silent for 2,000. The first joined at 0. */
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    // case, others' heartbeats, the node's last, now, silent
    "others report, 500 1000 1500 2000 2500, 0, 2500, true",
    "one other reports, 1000 2000 3000, 0, 3000, true",
    "not for long enough, 1000 2000, 0, 2000, false",
    "a pause is under way, 1000, 0, 60000, false",
    "a pause has just ended, 1000 4000, 0, 4010, false",
    "others go on after a pause, 1000 4000 5000, 0, 5000, true",
    "silent before the pause, 1000 2000 3000 9000, 0, 9000, true",
    "heard after the pause, 9000 10000 11000 12000, 9000, 12000, true",
    "no heartbeat since a failover, 8000, 100, 8010, false",
    "pause after pause, 3000 6000 9000 12000 15000, 0, 15000, true"
  })
  void aNodeIsSilentOnlyIfOthersWereHeard(
      String name, String heartbeats, long since, long now, boolean silent) {
    Pauses pauses = new Pauses(1000);
    pauses.joined(0);
    for (String time : heartbeats.split(" ")) {
      pauses.heard(Long.parseLong(time));
    }

    assertThat(pauses.isSilent(since, now, 2000)).isEqualTo(silent);
  }
}

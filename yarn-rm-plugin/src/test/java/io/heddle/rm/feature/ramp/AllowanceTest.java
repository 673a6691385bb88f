package io.heddle.rm.feature.ramp;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Ten nodes, each of whose heartbeats would let stock place one container. */
class AllowanceTest {
  private final Heartbeats partition = new Heartbeats();
  private final Allowance allowance = new Allowance(partition);

  @BeforeEach
  void start() {
    partition.round = 10;
    partition.catchUp(1000, 0);
    allowance.advance(0);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    // case, granted at once, share of each that is free, ended since, heartbeats since, more
    // allowed
    "a round's worth comes at once, 0, 0, 0, 0, 10",
    "however long it was idle, 0, 0, 0, 1000, 10",
    "what came sooner than under stock is waited for, 100, 0, 0, 90, 0",
    "and then each heartbeat gives one, 100, 0, 0, 93, 3",
    "containers on their hosts cost next to nothing, 100, 0.99, 0, 0, 9",
    "one that ends is replaced, 100, 0, 1, 50, 1",
    "and many that end together, 100, 0, 60, 0, 60",
    "but not long afterwards, 100, 0, 100, 500, 10"
  })
  void more(String name, int granted, double free, int ended, int heartbeats, int allowed) {

    for (int held = 1; held <= granted; held++) {
      allowance.granted(held, free + 1e-9);
    }
    int before = granted - ended;

    int held = before;
    partition.heard = heartbeats;
    allowance.advance(held);
    while (allowance.allowsMore(held)) {
      allowance.granted(++held, 0);
      allowance.advance(held);
    }

    assertThat(held - before).isEqualTo(allowed);
  }

  @Test
  void heartbeatsThatWereOnlyDueTakeNothingFromWhatItHeld() {

    allowance.granted(100, 0);

    partition.catchUp(1000, 50);
    allowance.advance(40);

    assertThat(allowance.allowsMore(99)).isTrue();
    assertThat(allowance.allowsMore(100)).isFalse();
  }
}

package io.heddle.rm.web;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class AutoscalersTest {
  private final Autoscalers loops = new Autoscalers();

  @Test
  void theLaterOfTwoWaitsUntilTheOtherHasFallenSilent() {
    loops.mustWait("first", 0);
    loops.mustWait("second", 1000);

    assertThat(loops.mustWait("first", 10_000)).isFalse();
    assertThat(loops.mustWait("second", 11_000)).isTrue();
    assertThat(loops.mustWait("second", 300_000)).isTrue();
    assertThat(loops.mustWait("second", 311_000)).isFalse();
  }

  @Test
  void oneThatFollowsAStoppedOneDoesNotWait() {
    loops.mustWait("stopped", 0);

    assertThat(loops.mustWait("next", 0)).isFalse();
    assertThat(loops.mustWait("next", 10_000)).isFalse();
  }
}

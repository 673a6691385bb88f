package io.heddle.rm;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PacingTest {
  private final Pacing pacing = new Pacing();

  @ParameterizedTest(name = "a pass of {0} ms with a deadline of {1} is followed by one at {2}")
  @CsvSource({"0, 99999, 1050", "4, 99999, 1200", "500, 99999, 2000", "4, 1010, 1010"})
  void withNoChangeTheNextPassComesAfterARestOrAtTheDeadline(long took, long deadline, long next) {
    pacing.passBegins();
    pacing.passEnded(1000, took, deadline);

    assertThat(pacing.isDue(next - 1)).isFalse();
    assertThat(pacing.isDue(next)).isTrue();
  }

  @Test
  void aChangeDuringAPassCallsForAnother() {
    pacing.passBegins();
    pacing.wake();
    pacing.passEnded(1000, 0, Long.MAX_VALUE);

    assertThat(pacing.isDue(1000)).isTrue();
  }
}

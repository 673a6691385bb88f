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
    pacing.passBegins(1000);
    pacing.passEnded(1000, took, deadline);

    assertThat(pacing.isDue(next - 1)).isFalse();
    assertThat(pacing.isDue(next)).isTrue();
  }

  @Test
  void aChangeDuringAPassCallsForAnother() {
    pacing.passBegins(1000);
    pacing.wake();
    pacing.passEnded(1000, 0, Long.MAX_VALUE);

    assertThat(pacing.isDue(1000)).isTrue();
  }

  @Test
  void aPassThatWasCutShortIsCarriedOnUnlessSomethingIsNew() {
    pacing.passBegins(1000);
    pacing.passEnded(1000, 0, 1010);
    pacing.cutShort();
    assertThat(pacing.isDue(1000)).isTrue();
    assertThat(pacing.passBegins(1000)).isFalse();

    pacing.cutShort();
    assertThat(pacing.passBegins(1010)).as("a wait has ended").isTrue();

    pacing.cutShort();
    pacing.wake();
    assertThat(pacing.passBegins(1000)).as("a change").isTrue();
  }
}

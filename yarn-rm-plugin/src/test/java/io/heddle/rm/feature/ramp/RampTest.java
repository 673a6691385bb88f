package io.heddle.rm.feature.ramp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A partition of 200 containers, half of it guaranteed, that one may grow by in 100 s. */
class RampTest {
  private final Ramp ramp = new Ramp();
  private int running;
  private long now = 7000;

  private int takeFor(long millis) {
    long end = now + millis;
    while (true) {
      long ready = ramp.readyAt(running / 200.0, 0.5, 100_000, now);
      if (ready == now) {
        running++;
      } else if (ready > end) {
        now = end;
        return running;
      }
      now = ready;
    }
  }

  @ParameterizedTest(name = "{1} after {0} ms")
  @CsvSource({"0, 100", "1200, 103", "10200, 121", "40200, 181"})
  void theGuaranteeComesAtOnceAndTheRestAtTheRate(long millis, int containers) {
    assertThat(takeFor(millis)).isCloseTo(containers, within(millis == 0 ? 0 : 1));
  }

  @Test
  void containersThatEndAreReplacedAtOnce() {
    int reached = takeFor(20_200);
    running -= 30;

    assertThat(takeFor(0)).isBetween(reached, reached + 1);
  }

  @ParameterizedTest(name = "{0} running after an hour")
  @CsvSource({"0, 100", "140, 140"})
  void idlenessEarnsNothing(int kept, int allowed) {
    takeFor(20_200);
    running = kept;
    now += 3_600_000;

    assertThat(takeFor(0)).isEqualTo(allowed);
  }

  @Test
  void itGoesOnRisingWhileAnotherRampHoldsItsOwnerBack() {
    Ramp rising = new Ramp();
    rising.readyAt(0.5, 0.5, 1000, 0);
    assertThat(rising.readyAt(0.5, 0.5, 1000, 100)).isEqualTo(100);

    rising.waitsElsewhere();

    assertThat(rising.readyAt(0.65, 0.5, 1000, 200)).isEqualTo(200);
  }
}

package io.heddle.rm.feature.autoscale;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A full node with four containers of 2 GB, and a horizon of 100 s. */
class TurnoverTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "new ones have a whole life left, 0,   20,  2,  3.2",
    "older ones have less,            5,   20,  2,  3.4",
    "an old one runs as long again,   50,  20,  2,  2",
    "and perhaps beyond the horizon,  100, 20,  2,  0",
    "long ones give nothing up,       0,   500, 2,  0",
    "a larger ask has fewer places,   0,   20,  8,  0.8",
    "and none if it would never fit,  0,   20,  9,  0"
  })
  void placesThatComeFree(String name, long age, long life, long size, double places) {
    Turnover turnover = new Turnover(100_000, new long[] {0});
    for (int i = 0; i < 4; i++) {
      turnover.addRunning(new long[] {2}, age * 1000, life * 1000.0);
    }

    assertThat(turnover.places(new long[] {size})).isCloseTo(places, within(1e-9));
  }

  @ParameterizedTest
  @CsvSource({"50, 20, 10", "50, 100, 50", "50, 900, 50"})
  void aContainerNeedsAPlaceForItsLifeButNeverMoreThanOne(long count, long life, double places) {
    assertThat(Turnover.placesFor(count, life * 1000.0, 100_000)).isCloseTo(places, within(1e-9));
  }
}

package io.heddle.tools.bench.soak;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HeapTrendTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "caches fill early,      10 30 50 50 51 50 52 51,  true",
    "the load has peaks,     40 40 40 70 40 70 70 42,  true",
    "a steady leak,          40 43 46 49 52 55 58 61,  false",
    "a leak that begins late, 40 40 40 40 40 45 50 55, false"
  })
  void judges(String story, String megabytes, boolean flat) {
    HeapTrend trend = new HeapTrend();
    for (String reading : megabytes.split(" ", -1)) {
      trend.add(Long.parseLong(reading) << 20);
    }

    assertThat(trend.isFlat()).as(story).isEqualTo(flat);
  }
}

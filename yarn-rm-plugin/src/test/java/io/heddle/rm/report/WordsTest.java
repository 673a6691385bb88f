package io.heddle.rm.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WordsTest {
  @ParameterizedTest
  @CsvSource({
    "0, 0 GB",
    "512, 512 MB",
    "1024, 1 GB",
    "1536, 1.5 GB",
    "98304, 96 GB",
    "10484736, 10239 GB",
    "655360000, 625 TB"
  })
  void memory(long mb, String text) {
    assertThat(Words.memory(mb)).isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource({"950, 950 ms", "2000, 2 s", "119999, 119 s", "120000, 2 min", "7200000, 2 h"})
  void durations(long millis, String text) {
    assertThat(Words.duration(millis)).isEqualTo(text);
  }

  @Test
  void amountsAndNames() {
    assertThat(Words.amount(new long[] {4096, 1})).isEqualTo("4 GB, 1 vcore");
    assertThat(Words.names(List.of("e", "d", "c", "b\n", "a"))).isEqualTo("a, b?, c and 2 more");
  }
}

package io.heddle.rm.feature.autoscale;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An ask is count/size/cap on a host, and amounts are memory and vcores. */
class ShortfallTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "the last host is partly used,   8 8,  5/2 1/99,            2",
    "scraps do not add up,           8 8,  3/5 1/99,            3",
    "the scarcer type decides,       64 4, 9/1 1/99,            3",
    "small ones fill the gaps,       8 8,  3/5 1/99; 3/3 1/99,  3",
    "and then take more hosts,       8 8,  3/5 1/99; 6/3 1/99,  5",
    "a cap spreads them,             8 8,  5/1 1/2,             3",
    "also in the gaps,               8 8,  2/4 1/1; 5/1 1/2,    3",
    "a count costs no time,          8 8,  2000000000/1 1/99,   250000000"
  })
  void hostsNeeded(String name, String host, String asks, long needed) {
    Shortfall<String> shortfall = new Shortfall<>();
    for (String ask : asks.split(";", -1)) {
      long count = part(ask, 0)[0];
      long left = count - shortfall.fill("kind", part(ask, 1), count, part(ask, 2)[0]);
      if (left > 0) {
        shortfall.addFor("kind", part(host, 0), part(ask, 1), left, part(ask, 2)[0]);
      }
    }

    assertThat(shortfall.hosts()).containsEntry("kind", needed);
  }

  private static long[] part(String text, int index) {
    return Arrays.stream(text.split("/", -1)[index].strip().split(" "))
        .mapToLong(Long::parseLong)
        .toArray();
  }
}

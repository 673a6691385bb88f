package io.heddle.rm.feature.autoscale;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A node is total/free, an ask is count/size, and amounts are memory, vcores and GPUs. */
class ShortfallTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "what fits needs no node,        8 8 0/4 4 0,                           2/2 1 0,            0, 0",
    "free room is used first,        8 8 0/4 4 0,                           7/2 1 0,            2, 0",
    "scraps do not add up,           8 8 0/3 8 0; 8 8 0/3 8 0,              1/6 1 0,            1, 0",
    "the scarcer type decides,       64 4 0/0 0 0,                          9/1 1 0,            3, 0",
    "small ones fill the gaps,       8 8 0/0 0 0,                           3/3 1 0; 3/5 1 0,   3, 0",
    "the commonest size is added,    8 8 0/0 0 0; 8 8 0/0 0 0; 32 8 0/0 0 0, 4/8 1 0,           4, 0",
    "or the one that fits,           8 8 0/0 0 0; 8 8 0/0 0 0; 8 8 2/0 0 0, 3/1 1 1; 5/1 1 0,   2, 0",
    "too large for any node,         8 8 0/8 8 0,                           2/9 1 0; 1/1 1 1,   0, 3",
    "a partition with no node,       ,                                      5/1 1 0,            0, 5",
    "a count costs no time,          8 8 0/0 0 0,                           2000000000/1 1 0,   250000000, 0"
  })
  void nodesNeeded(String name, String nodes, String asks, long needed, long tooLarge) {
    Shortfall shortfall = new Shortfall();
    for (String node : nodes == null ? new String[0] : nodes.split(";", -1)) {
      shortfall.addNode(part(node, 0), part(node, 1));
    }
    for (String ask : asks.split(";", -1)) {
      shortfall.addWaiting(part(ask, 1), part(ask, 0)[0]);
    }

    shortfall.workOut();

    assertThat(shortfall.nodes()).isEqualTo(needed);
    assertThat(shortfall.tooLarge()).isEqualTo(tooLarge);
  }

  private static long[] part(String text, int index) {
    return Arrays.stream(text.split("/", -1)[index].strip().split(" "))
        .mapToLong(Long::parseLong)
        .toArray();
  }
}

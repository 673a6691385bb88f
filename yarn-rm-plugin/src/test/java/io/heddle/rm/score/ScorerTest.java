package io.heddle.rm.score;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.heddle.rm.index.NodeState;
import io.heddle.rm.index.Scorer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A node is written as used/total for memory, vcores and GPUs. */
class ScorerTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "memory alone,                 16/64,            1,     0.25",
    "the busiest type decides,     16/64 24/32 1/8,  1 1 1, 0.75",
    "GPUs count,                   16/64 8/32 7/8,   1 1 1, 0.875",
    "a missing type does not,      16/64 8/32 0/0,   1 1 1, 0.25",
    "a weight scales its type,     16/64 24/32 1/8,  4 1 1, 1.0",
    "weight 0 hides its type,      16/64 32/32 8/8,  1 0 0, 0.25",
    "a shrunken node is over 1,    96/64,            1,     1.5",
    "a node of size 0 is no NaN,   8/0 1/0,          1 1,   0"
  })
  void spreadScore(String name, String node, String weights, double expected) {
    assertThat(new SpreadScorer(numbers(weights)).score(node(node))).isEqualTo(expected);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "a share and not an amount,       32/256 1/64,    8/32 1/64",
    "the other types break a tie,     32/64 4/64,     32/64 16/64",
    "the larger of two empty nodes,   0/256 0/64,     0/32 0/64"
  })
  void spreadPrefers(String name, String better, String worse) {
    assertPrefers(new SpreadScorer(numbers("1 1")), better, worse);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "less free memory,              1 1 1, 1,    48/64 8/64 0/0,  16/64 8/64 0/0",
    "an amount and not a share,     1 1 1, 1,    8/32 8/64 0/0,   128/256 8/64 0/0",
    "in use before empty,           1 1 1, 1,    1/256 1/64 0/0,  0/32 0/8 0/0",
    "the smaller empty node,        1 1 1, 1,    0/32 0/8 0/0,    0/256 0/64 0/0",
    "no GPUs before free GPUs,      1 1 1, 1,    0/64 0/64 0/0,   60/64 60/64 7/8",
    "GPUs all taken before free,    1 1 1, 1,    8/64 8/64 8/8,   60/64 60/64 7/8",
    "fewer free GPUs,               1 1 1, 1,    0/64 0/64 0/2,   8/64 8/64 1/8",
    "GPU weight 0 ignores GPUs,     1 1 0, 1,    60/64 60/64 1/8, 8/64 8/64 8/8",
    "weights favour memory,         3 1 1, 1,    56/64 8/64 0/0,  8/64 60/64 0/0",
    "weights favour vcores,         1 3 1, 1,    8/64 56/64 0/0,  60/64 8/64 0/0",
    "empty before the threshold,    1 1 1, 0.75, 0/64 0/64 0/8,   48/64 8/64 0/0",
    "vcores reach it too,           1 1 1, 0.75, 0/64 0/64 0/0,   8/64 48/64 0/0",
    "GPUs do not,                   1 1 1, 0.75, 8/64 8/64 8/8,   0/64 0/64 0/0",
    "past it the emptier is first,  1 1 1, 0.75, 50/64 8/64 0/0,  60/64 8/64 0/0"
  })
  void packPrefers(String name, String weights, double threshold, String better, String worse) {
    assertPrefers(new PackScorer(numbers(weights), threshold), better, worse);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "an even share strands nothing,         0/64 0/64 0/8,   8 8 1,   0",
    "twice the cores strands one GPU,       0/64 0/64 0/8,   8 16 1,  1",
    "half the memory and no GPU strands 4,  0/64 0/64 0/8,   32 1 0,  4",
    "slack left by light work is free,      8/64 8/64 4/8,   24 24 0, 0",
    "only the increase counts,              32/64 0/64 0/8,  8 1 0,   1",
    "using a stranded GPU is no harm,       32/64 0/64 0/8,  1 1 1,   0",
    "no free GPU and nothing to strand,     8/64 8/64 8/8,   56 56 0, 0",
    "no GPUs at all,                        8/64 8/64 0/0,   56 56 0, 0",
    "no devices; shares within a factor 2,  0/64 0/64,       32 8,    0",
    "no devices; cores left without memory, 32/64 16/64,     32 16,   0.5",
    "no devices; memory left without cores, 0/64 32/64,      16 16,   0.25",
    "no devices; evening a node out,        48/64 0/64,      1 16,    0"
  })
  void packHarm(String name, String node, String request, double expected) {
    long[] amounts = Arrays.stream(numbers(request)).mapToLong(Math::round).toArray();
    assertThat(new PackScorer(numbers("1 1 1"), 1).harm(node(node), amounts))
        .isCloseTo(expected, within(1e-9));
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "no threshold,            1,    0, 60",
    "what is left below it,   0.75, 0, 35",
    "no rounding error,       0.58, 0, 18",
    "never negative,          0.25, 0, 0",
    "weight 0 is exempt,      0.25, 1, 6",
    "devices are exempt,      0.25, 2, 1"
  })
  void packPreferredRoom(String name, double threshold, int type, long expected) {
    Scorer scorer = new PackScorer(numbers("1 0 1"), threshold);
    assertThat(scorer.preferredRoom(node("40/100 4/10 0/1"), type)).isEqualTo(expected);
  }

  @Test
  void loadLimits() {
    LoadLimits cpuOnly = new LoadLimits(0.8, LoadLimits.OFF, Duration.ofSeconds(15));

    assertThat(cpuOnly.isOn()).isTrue();
    assertThat(cpuOnly.areExceededBy(0.8, 5)).isFalse();
    assertThat(cpuOnly.areExceededBy(0.81, 0)).isTrue();
    assertThat(cpuOnly.isTooNew(14_999)).isTrue();
    assertThat(cpuOnly.isTooNew(15_000)).isFalse();
    assertThat(new LoadLimits(LoadLimits.OFF, LoadLimits.OFF, Duration.ZERO).isOn()).isFalse();
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "busy for longer before tighter,  1,    8/64 8/64 1/8,  100, 48/64 48/64 1/8, 200",
    "lasting before soon free,        1,    8/64 8/64 1/8,  100, 48/64 48/64 1/8, ",
    "but fewer free GPUs first,       1,    8/64 8/64 2/8,  ,    8/64 8/64 1/8,   100",
    "past the threshold ages are moot, 0.5, 40/64 8/64 0/0, 200, 48/64 8/64 0/0,  100"
  })
  void packLetsNodesDrain(
      String name, double threshold, String better, Long since, String worse, Long otherSince) {
    assertPrefers(
        new PackScorer(numbers("1 1 1"), threshold), busy(better, since), busy(worse, otherSince));
  }

  @Test
  void typicalLifeIsAGeometricMeanThatStartsFromZeroAndForgets() {
    TypicalLife life = new TypicalLife();
    assertThat(life.millis()).isZero();
    life.add(99_000);
    assertThat(life.millis()).as("(1 * 100) ^ 1/2 - 1 s").isEqualTo(9000);
    life.add(9_999_000);
    assertThat(life.millis()).as("(1 * 100 * 10,000) ^ 1/3 - 1 s").isEqualTo(99_000);

    IntStream.range(0, 100_000).forEach(i -> life.add(3_600_000));
    IntStream.range(0, 10_000).forEach(i -> life.add(5000));

    assertThat(life.millis()).isCloseTo(5000, within(10L));
  }

  private static NodeState busy(String text, Long since) {
    NodeState node = node(text);
    node.setBusySince(since == null ? NodeState.SOON_FREE : since);
    return node;
  }

  private static void assertPrefers(Scorer scorer, String better, String worse) {
    assertPrefers(scorer, node(better), node(worse));
  }

  private static void assertPrefers(Scorer scorer, NodeState better, NodeState worse) {
    Comparator<NodeState> order =
        Comparator.comparingDouble(scorer::group)
            .thenComparingDouble(scorer::subgroup)
            .thenComparingDouble(scorer::score)
            .thenComparingDouble(scorer::tieBreak);
    assertThat(order.compare(better, worse)).isNegative();
  }

  private static NodeState node(String text) {
    double[] amounts = numbers(text);
    NodeState node = new NodeState(amounts.length / 2);
    for (int type = 0; type < node.types(); type++) {
      node.set(type, (long) amounts[2 * type + 1], (long) amounts[2 * type], 0, 0);
    }
    return node;
  }

  private static double[] numbers(String text) {
    return Arrays.stream(text.split("[ /]")).mapToDouble(Double::parseDouble).toArray();
  }
}

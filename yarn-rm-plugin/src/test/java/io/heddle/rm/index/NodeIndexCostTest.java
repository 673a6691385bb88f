package io.heddle.rm.index;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.rm.score.PackScorer;
import io.heddle.rm.score.SpreadScorer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Counts the entries that lookups visit among 10,000 nodes. A scan would visit them all. */
class NodeIndexCostTest {
  private static final int NODES = 10_000;
  private static final long[] SIZE = {256, 64, 8};
  private static final double[] EVEN = {1, 1, 1};

  private final Random random = new Random(1);
  private final NodeState state = new NodeState(SIZE.length);

  @ParameterizedTest(name = "{0}, {1} shapes")
  @CsvSource({
    "spread, 40, 100",
    "pack, 40, 100",
    "threshold, 40, 200",
    "spread, 300, 500",
    "pack, 300, 500"
  })
  void lookupsStayCheapWhileANearlyFullClusterChurns(
      String policy, int shapeCount, int mostVisits) {
    NodeIndex<long[]> index = new NodeIndex<>(SIZE.length, scorer(policy));
    for (int i = 0; i < NODES; i++) {
      update(index, new long[SIZE.length]);
    }
    long[][] shapes = new long[shapeCount][];
    for (int i = 0; i < shapeCount; i++) {
      shapes[i] = new long[] {4 + random.nextInt(56), 1 + random.nextInt(14), i % 3};
    }
    List<long[][]> running = new ArrayList<>();
    long memory = 0;
    for (int i = 0; i < 20 * NODES && memory < 0.92 * NODES * SIZE[0]; i++) {
      memory += place(index, shapes[random.nextInt(shapeCount)], running);
    }
    assertThat(memory).isGreaterThan((long) (0.8 * NODES * SIZE[0]));

    long before = index.visits();
    int rounds = 20_000;
    for (int i = 0; i < rounds; i++) {
      if (place(index, shapes[random.nextInt(shapeCount)], running) > 0) {
        int victim = random.nextInt(running.size());
        long[][] ended = running.set(victim, running.get(running.size() - 1));
        running.remove(running.size() - 1);
        add(index, ended[0], ended[1], -1);
      }
    }
    long perLookup = (index.visits() - before) / rounds;
    assertThat(perLookup).isLessThan(mostVisits);
  }

  /** Every subtree has enough of each resource, and no node has enough of all. */
  @ParameterizedTest
  @ValueSource(strings = {"spread", "pack"})
  void aRequestThatFitsNowhereIsSoonRefusedAtOnce(String policy) {
    NodeIndex<long[]> index = new NodeIndex<>(SIZE.length, scorer(policy));
    for (int i = 0; i < NODES; i++) {
      update(index, i % 2 == 0 ? new long[] {256, 32, 0} : new long[] {128, 64, 0});
    }
    long[] request = {8, 2, 0};
    for (int i = 0; i < 2; i++) {
      assertThat(index.fitting(request, node -> true).hasNext()).isFalse();
    }

    long before = index.visits();
    assertThat(index.fitting(request, node -> true).hasNext()).isFalse();
    assertThat(index.fitting(new long[] {16, 2, 1}, node -> true).hasNext()).isFalse();
    assertThat(index.visits() - before).isLessThan(20);

    long[] freed = {200, 60, 0};
    update(index, freed);
    assertThat(index.fitting(request, node -> true).next()).isSameAs(freed);
    assertThat(index.visits() - before).isLessThan(100);
  }

  @Test
  void refusedNodesAreNotVisitedAgain() {
    NodeIndex<long[]> index = new NodeIndex<>(SIZE.length, scorer("pack"));
    for (int i = 0; i < NODES; i++) {
      update(index, new long[SIZE.length]);
    }
    Refusals kept = new Refusals();
    Screen<long[]> onlyEmpty =
        new Screen<>() {
          @Override
          public boolean admits(long[] used) {
            return used[0] == 0;
          }

          @Override
          public Refusals refusals() {
            return kept;
          }
        };
    long[] request = {4, 1, 1};

    for (int i = 0; i < 2000; i++) {
      add(index, index.fitting(request, onlyEmpty).next(), request, 1);
    }

    assertThat(index.visits() / 2000).isLessThan(100);
  }

  private static Scorer scorer(String policy) {
    return policy.equals("spread")
        ? new SpreadScorer(EVEN)
        : new PackScorer(EVEN, policy.equals("pack") ? 1 : 0.8);
  }

  private long place(NodeIndex<long[]> index, long[] shape, List<long[][]> running) {
    Iterator<long[]> offer = index.fitting(shape, node -> true);
    if (!offer.hasNext()) {
      return 0;
    }
    long[] node = offer.next();
    add(index, node, shape, 1);
    running.add(new long[][] {node, shape});
    return shape[0];
  }

  private void add(NodeIndex<long[]> index, long[] used, long[] shape, int sign) {
    for (int type = 0; type < used.length; type++) {
      used[type] += sign * shape[type];
    }
    update(index, used);
  }

  /** A node here is just its array of used amounts. */
  private void update(NodeIndex<long[]> index, long[] used) {
    for (int type = 0; type < used.length; type++) {
      state.set(type, SIZE[type], used[type], 0, 0);
    }
    index.update(used, state, true);
  }
}

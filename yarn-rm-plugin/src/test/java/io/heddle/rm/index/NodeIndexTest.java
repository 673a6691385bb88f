package io.heddle.rm.index;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.rm.score.PackScorer;
import io.heddle.rm.score.SpreadScorer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Who comes first, in cases small enough to work out. Nodes have 64 GB, 64 vcores and 8 GPUs. */
class NodeIndexTest {
  private static final double[] EVEN = {1, 1, 1};

  private final NodeIndex<String> spread = new NodeIndex<>(3, new SpreadScorer(EVEN));
  private final NodeIndex<String> pack = new NodeIndex<>(3, new PackScorer(EVEN, 1));

  @Test
  void anUnchangedNodeIsNoUpdate() {
    assertThat(spread.update("a", using(8, 1, 0), true)).isTrue();
    assertThat(spread.update("a", using(8, 1, 0), true)).isFalse();
    assertThat(spread.update("a", using(8, 1, 0), false)).isTrue();
    assertThat(offer(spread, 1, 1, 0)).isEmpty();
    assertThat(spread.nodes()).containsExactly("a");
  }

  @Test
  void overloadedNodesComeLastButAreStillOffered() {
    NodeState hot = using(0, 0, 0);
    hot.setOverloaded(true);
    spread.update("hot", hot, true);
    spread.update("busy", using(60, 1, 0), true);

    assertThat(offer(spread, 4, 1, 0)).containsExactly("busy", "hot");
    assertThat(offer(spread, 8, 1, 0)).containsExactly("hot");
  }

  @Test
  void killableContainersCountAsRoom() {
    NodeState full = using(64, 1, 0);
    full.set(0, 64, 64, 16, 0);
    spread.update("full", full, true);

    assertThat(offer(spread, 16, 1, 0)).containsExactly("full");
    assertThat(offer(spread, 17, 1, 0)).isEmpty();
  }

  @Test
  void betweenEqualsTheNodeWhereNothingIsKilledWins() {
    NodeState shortOfMemory = using(8, 8, 0);
    shortOfMemory.set(0, 64, 8, 0, 40);
    NodeState shortOfCores = using(8, 8, 0);
    shortOfCores.set(1, 64, 8, 0, 48);
    spread.update("16 GB idle", shortOfMemory, true);
    spread.update("8 cores idle", shortOfCores, true);
    spread.update("worse", using(9, 9, 0), true);

    assertThat(offer(spread, 32, 1, 0)).startsWith("8 cores idle");
    assertThat(offer(spread, 1, 16, 0)).startsWith("16 GB idle");
    assertThat(offer(spread, 32, 16, 0)).endsWith("worse");
  }

  @Test
  void packSendsAHeavyRequestWhereItStrandsNoGpu() {
    pack.update("tight", using(48, 48, 6), true);
    pack.update("slack", using(8, 8, 5), true);

    assertThat(offer(pack, 8, 8, 1)).containsExactly("tight", "slack");
    assertThat(offer(pack, 8, 16, 1)).containsExactly("slack", "tight");
    assertThat(offer(pack, 8, 8, 0)).containsExactly("slack", "tight");
  }

  @Test
  void packOpensAnEmptyHostToSaveGpusOnlyInALargeCluster() {
    NodeState roomy = using(0, 0, 0);
    roomy.set(1, 256, 0, 0, 0);
    pack.update("tight", using(48, 48, 6), true);
    pack.update("empty", roomy, true);
    assertThat(offer(pack, 8, 16, 1)).startsWith("tight");

    for (int i = 0; i < 2 * LeastHarmFirst.NODES_PER_EARLY_OPENING; i++) {
      pack.update("full " + i, using(64, 64, 8), true);
    }
    assertThat(offer(pack, 8, 16, 1)).startsWith("empty");
  }

  @Test
  void aThresholdCountsTheRequestItself() {
    NodeIndex<String> index = new NodeIndex<>(3, new PackScorer(EVEN, 0.75));
    index.update("56", using(56, 1, 8), true);
    index.update("48", using(48, 1, 8), true);
    index.update("44", using(44, 1, 8), true);
    index.update("8", using(8, 1, 8), true);

    assertThat(offer(index, 4, 1, 0)).containsExactly("44", "8", "48", "56");
    assertThat(offer(index, 5, 1, 0)).containsExactly("8", "44", "48", "56");
  }

  @Test
  void theClosestNodeMustBeLargeEnough() {
    NodeState small = using(0, 0, 0);
    small.set(0, 15, 0, 0, 0);
    pack.update("small", small, true);
    for (int used : new int[] {62, 50, 58, 54}) {
      pack.update("using " + used, using(used, 1, 0), true);
    }

    assertThat(pack.closestToFitting(new long[] {16, 1, 0}, new long[3], node -> true))
        .isEqualTo("using 50");
    assertThat(pack.closestToFitting(new long[] {64, 1, 0}, new long[] {64, 1, 0}, node -> true))
        .isNull();
    assertThat(pack.closestToFitting(new long[] {65, 1, 0}, new long[3], node -> true)).isNull();
  }

  private static NodeState using(long memory, long vcores, long gpus) {
    NodeState state = new NodeState(3);
    state.set(0, 64, memory, 0, 0);
    state.set(1, 64, vcores, 0, 0);
    state.set(2, 8, gpus, 0, 0);
    return state;
  }

  private static List<String> offer(NodeIndex<String> index, long... request) {
    List<String> names = new ArrayList<>();
    index.fitting(request, node -> true).forEachRemaining(names::add);
    return names;
  }
}

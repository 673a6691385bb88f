package io.heddle.rm.score;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.rm.index.NodeIndex;
import io.heddle.rm.index.NodeState;
import java.util.Arrays;
import java.util.Iterator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Spread on 20 nodes of 64 GB, where every 40th request is for 32 GB and the others for 2. */
class KeptRoomTest {
  private final NodeIndex<Integer> index = new NodeIndex<>(1, new SpreadScorer(new double[] {1}));
  private final KeptRoom<Integer> kept = new KeptRoom<>(1);
  private final long[] used = new long[20];

  private void read(Integer node) {
    NodeState state = new NodeState(1);
    state.set(0, 64, used[node], 0, 0);
    kept.mark(node, state);
    index.update(node, state, true);
  }

  /** Says how many requests were refused. */
  private int fill(int requests, int largeEvery, boolean keeps) {
    IntStream.range(0, used.length).forEach(this::read);
    int refused = 0;
    for (int i = 1; i <= requests; i++) {
      long[] size = {i % largeEvery == 0 ? 32 : 2};
      Iterator<Integer> fitting = index.fitting(size, node -> true);
      if (fitting.hasNext()) {
        int node = fitting.next();
        used[node] += size[0];
        read(node);
        if (keeps) {
          kept.granted(size, index).forEach(this::read);
        }
      } else {
        refused++;
      }
    }
    return refused;
  }

  @ParameterizedTest(name = "keeping {0}")
  @CsvSource({"false, 4", "true, 0"})
  void largeRequestsFindRoomOnANearlyFullCluster(boolean keeps, int refused) {
    assertThat(fill(440, 40, keeps)).isEqualTo(refused);
  }

  @Test
  void keptRoomIsGivenOutWhenNothingElseIsLeft() {
    fill(200, 40, true);

    fill(1000, Integer.MAX_VALUE, true);

    assertThat(used).containsOnly(64);
  }

  @Test
  void aClusterWithRoomIsSpreadAsEvenlyAsEver() {
    fill(119, 40, true);

    assertThat(Arrays.stream(used).filter(gb -> gb < 32).distinct()).hasSizeLessThanOrEqualTo(2);
  }
}

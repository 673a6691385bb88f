package io.heddle.rm.placement;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.junit.jupiter.api.Test;

class WakeConditionTest {
  private final FreedNodes gains = new FreedNodes(2);
  private final FreedNodes.Entry node = new FreedNodes.Entry("a1", "/a", 2);

  @Test
  void roomThatWasThereAlreadyOrIsGoneAgainWakesNoOne() {
    gains.update(node, new long[] {8, 8});
    WakeCondition sleep = new WakeCondition(gains, 100).untilRoom(new long[] {4, 1});

    gains.update(node, new long[] {6, 8});
    assertThat(sleep.isMet(0)).isFalse();
    gains.update(node, new long[] {9, 8});
    gains.update(node, new long[] {3, 8});
    assertThat(sleep.isMet(99)).isFalse();
    assertThat(sleep.isMet(100)).isTrue();
  }

  @Test
  void aStirIsNoNodeWithRoom() {
    gains.stir();
    assertThat(gains.listsAnyNode()).isFalse();
    gains.update(node, new long[] {8, 8});
    assertThat(gains.listsAnyNode()).isTrue();
    gains.stir();
    assertThat(gains.listsAnyNode()).isTrue();
    gains.remove(node);
    assertThat(gains.listsAnyNode()).isFalse();
  }

  /** Each part wants one size, anywhere or on one node. Its end is worked out by brute force. */
  @Property(tries = 200, seed = "5", shrinking = ShrinkingMode.OFF)
  void aSumIsOverWheneverAPartIs(@ForAll long seed) {
    Random random = new Random(seed);
    FreedNodes gains = new FreedNodes(2);
    List<FreedNodes.Entry> nodes =
        IntStream.range(0, 6).mapToObj(i -> new FreedNodes.Entry("n" + i, "/r", 2)).toList();
    long[][] sizes = new long[3][];
    int[] places = random.ints(3, -1, 6).toArray();
    List<WakeCondition> parts = new ArrayList<>();
    WakeCondition sum = new WakeCondition(gains, 100);
    for (int part = 0; part < 3; part++) {
      sizes[part] = random.longs(2, 3, 9).toArray();
      parts.add(new WakeCondition(gains, 100));
      if (places[part] < 0) {
        parts.get(part).untilRoom(sizes[part]);
      } else {
        parts.get(part).untilRoomAt("n" + places[part], sizes[part]);
      }
      sum.include(parts.get(part));
    }

    for (boolean over = false; !over; ) {
      long[][] rooms = new long[6][];
      for (int change = 0; change < 3; change++) {
        int changed = random.nextInt(6);
        gains.remove(nodes.get(changed));
        rooms[changed] = random.longs(2, 0, 9).toArray();
        gains.update(nodes.get(changed), rooms[changed]);
      }
      for (int part = 0; part < 3; part++) {
        long[] size = sizes[part];
        int place = places[part];
        boolean fits =
            IntStream.range(0, 6)
                .filter(at -> rooms[at] != null && (place < 0 || place == at))
                .anyMatch(at -> rooms[at][0] >= size[0] && rooms[at][1] >= size[1]);
        assertThat(parts.get(part).isMet(0)).isEqualTo(fits);
        over |= fits;
      }
      assertThat(sum.isMet(0) || !over).isTrue();
    }
  }
}

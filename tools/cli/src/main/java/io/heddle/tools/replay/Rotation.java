package io.heddle.tools.replay;

import io.heddle.tools.workload.Size;
import io.heddle.tools.workload.Workload;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * The order in which nodes report, and the room left on each. The order is shuffled once, as a real
 * cluster's is by when its nodes started, so that a file sorted by size does not sway the result.
 */
final class Rotation {
  static final int NONE = -1;
  private static final long SEED = 1;

  private final List<String> types;
  private final long[][] room;
  private final List<Integer> order;
  private int next;

  Rotation(Workload workload) {
    types = workload.types();
    room =
        workload.nodes().stream().map(node -> node.size().amountsOf(types)).toArray(long[][]::new);
    order = inReportingOrder(IntStream.range(0, room.length).boxed().toList());
  }

  static <T> List<T> inReportingOrder(List<T> nodes) {
    List<T> shuffled = new ArrayList<>(nodes);
    Collections.shuffle(shuffled, new Random(SEED));
    return shuffled;
  }

  /** Moves on past the next node with room for a size, and returns it or {@link #NONE}. */
  int nextWithRoom(Size size) {
    if (!types.containsAll(size.amounts().keySet())) {
      return NONE;
    }
    long[] need = size.amountsOf(types);
    for (int i = 0; i < room.length; i++) {
      int node = order.get(next);
      next = (next + 1) % room.length;
      if (fits(need, room[node])) {
        return node;
      }
    }
    return NONE;
  }

  /** Charges a container to a node. */
  void take(int node, Size size) {
    long[] need = size.amountsOf(types);
    if (!fits(need, room[node])) {
      throw new IllegalStateException("The scheduler put more on a node than it has");
    }
    for (int type = 0; type < need.length; type++) {
      room[node][type] -= need[type];
    }
  }

  static boolean fits(long[] need, long[] free) {
    for (int type = 0; type < need.length; type++) {
      if (need[type] > free[type]) {
        return false;
      }
    }
    return true;
  }
}

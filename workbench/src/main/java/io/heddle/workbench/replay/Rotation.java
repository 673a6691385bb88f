package io.heddle.workbench.replay;

import io.heddle.workbench.workload.Size;
import io.heddle.workbench.workload.Workload;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/**
 * The order in which nodes report, and the room left on each. The order is shuffled once, as a real
 * cluster's is by when its nodes started, so that a file sorted by size does not sway the result.
 */
final class Rotation {
  static final int NONE = -1;
  private static final long SEED = 1;

  private final List<String> types;
  private final long[][] room;
  private final List<Integer> order = new ArrayList<>();
  private int next;

  Rotation(Workload workload) {
    types = workload.types();
    room = workload.nodes().stream().map(node -> amounts(node.size())).toArray(long[][]::new);
    for (int node = 0; node < room.length; node++) {
      order.add(node);
    }
    Collections.shuffle(order, new Random(SEED));
  }

  /** Moves on past the next node with room for a size, and returns it or {@link #NONE}. */
  int nextWithRoom(Size size) {
    if (!types.containsAll(size.amounts().keySet())) {
      return NONE;
    }
    long[] need = amounts(size);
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
    long[] need = amounts(size);
    if (!fits(need, room[node])) {
      throw new IllegalStateException("The scheduler put more on a node than it has");
    }
    for (int type = 0; type < need.length; type++) {
      room[node][type] -= need[type];
    }
  }

  private long[] amounts(Size size) {
    return types.stream().mapToLong(size::get).toArray();
  }

  private static boolean fits(long[] need, long[] free) {
    for (int type = 0; type < need.length; type++) {
      if (need[type] > free[type]) {
        return false;
      }
    }
    return true;
  }
}

package io.heddle.rm.feature.autoscale;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * How many more nodes one partition's waiting containers need. They go first fit, the largest
 * first: into the free room, and then onto new nodes of the commonest size that holds them.
 */
final class Shortfall {
  /** From the last type on, so devices come first: only some nodes have them. */
  private static final Comparator<List<Long>> BY_SIZE =
      (one, other) -> {
        for (int type = one.size() - 1; type >= 0; type--) {
          if (!one.get(type).equals(other.get(type))) {
            return Long.compare(one.get(type), other.get(type));
          }
        }
        return 0;
      };

  // Each counts the nodes or containers that have some amounts, one for each resource type.
  private final Map<List<Long>, Long> nodeSizes = new HashMap<>();
  private final Map<List<Long>, Long> rooms = new TreeMap<>(BY_SIZE);
  private final Map<List<Long>, Long> waiting = new TreeMap<>(BY_SIZE.reversed());

  private long nodes;
  private long tooLarge;

  void addNode(long[] total, long[] free) {
    nodeSizes.merge(listOf(total), 1L, Long::sum);
    rooms.merge(listOf(free), 1L, Long::sum);
  }

  void addWaiting(long[] size, long count) {
    waiting.merge(listOf(size), count, Long::sum);
  }

  /** Places the waiting containers. Call it once, after all has been added. */
  void workOut() {
    waiting.forEach(
        (size, count) -> {
          long left = count;
          for (List<Long> room : new ArrayList<>(rooms.keySet())) {
            left = fill(room, size, left);
          }
          List<Long> fresh = left == 0 ? null : commonestNodeFor(size);
          if (fresh == null) {
            tooLarge += left;
          } else {
            long needed = (left - 1) / copies(size, fresh) + 1;
            nodes += needed;
            rooms.merge(fresh, needed, Long::sum);
            fill(fresh, size, left);
          }
        });
  }

  long nodes() {
    return nodes;
  }

  /** How many containers no node of the partition could hold. It may have no node at all. */
  long tooLarge() {
    return tooLarge;
  }

  private @Nullable List<Long> commonestNodeFor(List<Long> size) {
    return nodeSizes.entrySet().stream()
        .filter(node -> copies(size, node.getKey()) > 0)
        .max(
            Map.Entry.<List<Long>, Long>comparingByValue()
                .thenComparing(Map.Entry::getKey, BY_SIZE))
        .map(Map.Entry::getKey)
        .orElse(null);
  }

  /** Puts containers on the nodes that have this much room, and returns how many are left. */
  private long fill(List<Long> room, List<Long> size, long count) {
    long each = Math.min(count, copies(size, room));
    if (each == 0) {
      return count;
    }
    long full = Math.min(rooms.getOrDefault(room, 0L), count / each);
    take(room, full, size, each);
    long left = count - full * each;
    if (left > 0 && rooms.containsKey(room)) {
      take(room, 1, size, left);
      return 0;
    }
    return left;
  }

  private void take(List<Long> room, long ofNodes, List<Long> size, long containers) {
    List<Long> rest = new ArrayList<>(room);
    for (int type = 0; type < size.size(); type++) {
      rest.set(type, room.get(type) - containers * size.get(type));
    }
    rooms.merge(room, -ofNodes, Long::sum);
    rooms.merge(rest, ofNodes, Long::sum);
    rooms.remove(room, 0L);
  }

  private static long copies(List<Long> size, List<Long> room) {
    long copies = Long.MAX_VALUE;
    for (int type = 0; type < size.size(); type++) {
      if (size.get(type) > 0) {
        copies = Math.min(copies, room.get(type) / size.get(type));
      }
    }
    return copies;
  }

  private static List<Long> listOf(long[] amounts) {
    return Arrays.stream(amounts).boxed().collect(Collectors.toList());
  }
}

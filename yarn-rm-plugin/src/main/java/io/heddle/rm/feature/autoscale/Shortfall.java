package io.heddle.rm.feature.autoscale;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The hosts to add. Containers go first into what earlier ones have left of the new hosts, so the
 * largest should come first. A count costs no time.
 *
 * @param <K> a kind of host
 */
final class Shortfall<K> {
  private final Map<K, List<Batch>> byKind = new LinkedHashMap<>();

  /**
   * Puts containers on the hosts of a kind that are to be added anyway, and says how many. Sizes
   * have one amount for each resource type.
   */
  long fill(K kind, long[] size, long count, long perHost) {
    List<Batch> batches = byKind.getOrDefault(kind, new ArrayList<>());
    long left = count;
    for (Batch batch : new ArrayList<>(batches)) {
      left -= batch.take(size, left, perHost, batches);
    }
    batches.removeIf(batch -> batch.hosts == 0);
    return count - left;
  }

  /** Adds enough hosts of a kind, each with this much room, for containers that fit in that. */
  void addFor(K kind, long[] room, long[] size, long count, long perHost) {
    long hosts = (count - 1) / Math.min(perHost, copies(size, room)) + 1;
    add(kind, room, hosts).take(size, count, perHost, batchesOf(kind));
  }

  void addEmpty(K kind, long[] room, long hosts) {
    add(kind, room, hosts);
  }

  Map<K, Long> hosts() {
    Map<K, Long> hosts = new LinkedHashMap<>();
    byKind.forEach(
        (kind, batches) -> hosts.put(kind, batches.stream().mapToLong(one -> one.hosts).sum()));
    return hosts;
  }

  private Batch add(K kind, long[] room, long hosts) {
    Batch batch = new Batch(hosts, room);
    batchesOf(kind).add(batch);
    return batch;
  }

  private List<Batch> batchesOf(K kind) {
    return byKind.computeIfAbsent(kind, none -> new ArrayList<>());
  }

  static long copies(long[] size, long[] room) {
    long copies = Long.MAX_VALUE;
    for (int type = 0; type < size.length; type++) {
      copies = size[type] > 0 ? Math.min(copies, room[type] / size[type]) : copies;
    }
    return copies;
  }

  static long[] less(long[] room, long[] size, long count) {
    long[] rest = new long[room.length];
    Arrays.setAll(rest, type -> room[type] - count * size[type]);
    return rest;
  }

  /** New hosts that have the same room left. */
  private static final class Batch {
    long hosts;
    final long[] room;

    Batch(long hosts, long[] room) {
      this.hosts = hosts;
      this.room = room;
    }

    /** The hosts that take containers become further batches. Says how many they took. */
    long take(long[] size, long count, long perHost, List<Batch> to) {
      long each = Math.min(perHost, copies(size, room));
      if (each == 0) {
        return 0;
      }
      long full = Math.min(hosts, count / each);
      long onLast = full < hosts ? count - full * each : 0;
      split(full, less(room, size, each), to);
      split(onLast > 0 ? 1 : 0, less(room, size, onLast), to);
      return full * each + onLast;
    }

    private void split(long some, long[] rest, List<Batch> to) {
      if (some > 0) {
        hosts -= some;
        to.add(new Batch(some, rest));
      }
    }
  }
}

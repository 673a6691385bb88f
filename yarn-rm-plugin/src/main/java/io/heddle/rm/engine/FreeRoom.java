package io.heddle.rm.engine;

import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.TrackedNode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.jspecify.annotations.Nullable;

/** The free room of one partition's live nodes, read once for a run of asks. */
final class FreeRoom {
  /** Hadoop's default minimum. Clouds allow a container of 1 MB, but hardly any is so small. */
  private static final long SCRAP_MB = YarnConfiguration.DEFAULT_RM_SCHEDULER_MINIMUM_ALLOCATION_MB;

  final long[] total;

  /** Without the scraps that are too small for a usual container. */
  final long[] usable;

  /** Those with room that are silent or draining. */
  final List<TrackedNode> down = new ArrayList<>();

  private final List<TrackedNode> nodes = new ArrayList<>();
  private final List<long[]> free = new ArrayList<>();
  private final Map<Resource, ForSize> bySize = new HashMap<>();

  FreeRoom(Partition partition, int types, long now) {
    total = new long[types];
    usable = new long[types];
    for (TrackedNode node : partition.members()) {
      Resource unallocated = node.node.getUnallocatedResource();
      if (unallocated.getMemorySize() > 0 && node.isLive(now)) {
        long[] room = Amounts.toArray(unallocated, types);
        nodes.add(node);
        free.add(room);
        Arrays.setAll(total, type -> total[type] + room[type]);
        if (room[0] >= SCRAP_MB && node.hasFree(partition.minimumAllocation())) {
          Arrays.setAll(usable, type -> usable[type] + room[type]);
        }
      } else if (unallocated.getMemorySize() > 0) {
        down.add(node);
      }
    }
  }

  /** The share of a size that some room could hold, in its scarcest type. */
  static double cover(long[] room, long[] size) {
    double cover = Double.MAX_VALUE;
    for (int type = 0; type < size.length; type++) {
      cover = size[type] > 0 ? Math.min(cover, (double) room[type] / size[type]) : cover;
    }
    return cover;
  }

  ForSize of(Ask ask) {
    return bySize.computeIfAbsent(ask.resource, same -> new ForSize(ask.size()));
  }

  /** How one size stands. */
  final class ForSize {
    final List<TrackedNode> roomy = new ArrayList<>();

    /** Of the nodes without room, the one that lacks least. */
    @Nullable TrackedNode closest;

    ForSize(long[] size) {
      double best = -1;
      for (int i = 0; i < nodes.size(); i++) {
        double cover = cover(free.get(i), size);
        if (cover >= 1) {
          roomy.add(nodes.get(i));
        } else if (cover > best) {
          best = cover;
          closest = nodes.get(i);
        }
      }
    }
  }
}

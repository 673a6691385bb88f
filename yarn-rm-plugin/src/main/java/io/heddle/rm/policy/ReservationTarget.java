package io.heddle.rm.policy;

import io.heddle.rm.nodes.Amounts;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the node to reserve for a request of unknown size: the emptiest of the largest.
 *
 * <p>Where no one size is the largest in every type, as with GPU nodes beside high-memory nodes,
 * one of those sizes is drawn at random. A request that any node could hold then soon meets one.
 */
final class ReservationTarget {
  private final SplittableRandom random = new SplittableRandom(0);

  <N extends SchedulerNode> @Nullable N choose(List<N> nodes, int types) {
    List<N> emptiestOfEachSize = new ArrayList<>();
    for (N node : nodes) {
      if (emptiestOfEachSize.stream().noneMatch(chosen -> beats(chosen, node, types))) {
        emptiestOfEachSize.removeIf(chosen -> beats(node, chosen, types));
        emptiestOfEachSize.add(node);
      }
    }
    return emptiestOfEachSize.isEmpty()
        ? null
        : emptiestOfEachSize.get(random.nextInt(emptiestOfEachSize.size()));
  }

  /** Whether one node is larger than the other, or of the same size and no fuller. */
  private static boolean beats(SchedulerNode one, SchedulerNode other, int types) {
    Resource size = one.getTotalResource();
    Resource otherSize = other.getTotalResource();
    Resource free = one.getUnallocatedResource();
    Resource otherFree = other.getUnallocatedResource();
    boolean larger = false;
    double freer = 0;
    for (int type = 0; type < types; type++) {
      long total = Amounts.of(size, type);
      if (total < Amounts.of(otherSize, type)) {
        return false;
      }
      larger |= total > Amounts.of(otherSize, type);
      if (total > 0) {
        freer += (double) (Amounts.of(free, type) - Amounts.of(otherFree, type)) / total;
      }
    }
    return larger || freer >= 0;
  }
}

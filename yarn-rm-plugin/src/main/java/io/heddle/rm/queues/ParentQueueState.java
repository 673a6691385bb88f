package io.heddle.rm.queues;

import io.heddle.rm.hadoop.QueueGetters;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSAssignment;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.policy.QueueOrderingPolicy;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/** A parent queue, with those of its children that have asks kept in order. */
final class ParentQueueState extends QueueState {
  final boolean byPriority;

  private final QueueOrderingPolicy policy;
  private final NavigableSet<QueueState> waiting =
      new TreeSet<>((one, other) -> one.rank.compareTo(other.rank));

  ParentQueueState(
      QueueTraversal traversal, CSQueue queue, @Nullable ParentQueueState parent, int position) {
    super(traversal, queue, parent, position);
    policy = QueueGetters.orderOfChildren(queue);
    byPriority = QueueRank.goesByPriority(policy);
    List<CSQueue> children = queue.getChildQueues();
    for (int i = 0; i < children.size(); i++) {
      rankAgain(QueueState.of(traversal, children.get(i), this, i));
    }
  }

  void rankAgain(QueueState child) {
    waiting.remove(child);
    if (child.hasAsks()) {
      child.rank.capture(traversal.limits.ownUseFactor(child.queue, traversal.partition.name()));
      waiting.add(child);
    }
  }

  @Override
  @Nullable CSAssignment serve(QueueWalk walk, Resource used, Resource limit, VisitResult result) {
    if (!result.limits.isBelow(used, limit)) {
      result.limited = true;
      QueueMetrics metrics = queue.getMetrics();
      Resource reserved =
          Resources.createResource(metrics.getReservedMB(), metrics.getReservedVirtualCores());
      if (!result.limits.mayUnreserve(used, limit, reserved)) {
        return null;
      }
    }
    for (QueueState child : QueueRank.standsFor(policy) ? waiting : inPolicysOrder()) {
      CSAssignment proposal = child.visit(walk, result);
      if (proposal != null || walk.isCutShort()) {
        return proposal;
      }
    }
    return null;
  }

  private List<QueueState> inPolicysOrder() {
    List<QueueState> order = new ArrayList<>();
    QueueOrder.childrenOf(queue, traversal.partition.name(), traversal.limits)
        .forEach(child -> order.add(traversal.states.get(child)));
    order.removeIf(child -> child == null || !waiting.contains(child));
    return order;
  }
}

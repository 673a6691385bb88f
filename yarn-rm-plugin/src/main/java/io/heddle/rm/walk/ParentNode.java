package io.heddle.rm.walk;

import io.heddle.rm.seam.QueueOrderings;
import io.heddle.rm.seam.QueueRank;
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
final class ParentNode extends QueueNode {
  final boolean byPriority;

  private final QueueOrderingPolicy policy;
  private final NavigableSet<QueueNode> waiting =
      new TreeSet<>((one, other) -> one.rank.compareTo(other.rank));

  ParentNode(Lane lane, CSQueue queue, @Nullable ParentNode parent, int position) {
    super(lane, queue, parent, position);
    policy = QueueOrderings.ofParent(queue);
    byPriority = QueueRank.goesByPriority(policy);
    List<CSQueue> children = queue.getChildQueues();
    for (int i = 0; i < children.size(); i++) {
      rankAgain(QueueNode.of(lane, children.get(i), this, i));
    }
  }

  void rankAgain(QueueNode child) {
    waiting.remove(child);
    if (child.hasAsks()) {
      child.rank.capture(lane.partition.trueUseFactor(child.queue));
      waiting.add(child);
    }
  }

  @Override
  @Nullable CSAssignment serve(LaneWalk walk, Resource used, Resource limit, Findings findings) {
    if (!findings.limits.isBelow(used, limit)) {
      findings.limited = true;
      QueueMetrics metrics = queue.getMetrics();
      Resource reserved =
          Resources.createResource(metrics.getReservedMB(), metrics.getReservedVirtualCores());
      if (!findings.limits.mayUnreserve(used, limit, reserved)) {
        return null;
      }
    }
    for (QueueNode child : QueueRank.standsFor(policy) ? waiting : inPolicysOrder()) {
      CSAssignment proposal = child.visit(walk, findings);
      if (proposal != null) {
        return proposal;
      }
    }
    return null;
  }

  private List<QueueNode> inPolicysOrder() {
    List<QueueNode> order = new ArrayList<>();
    policy
        .getAssignmentIterator(lane.partition.name())
        .forEachRemaining(child -> order.add(lane.nodes.get(child)));
    order.removeIf(child -> child == null || !waiting.contains(child));
    return order;
  }
}

package io.heddle.rm.queues;

import io.heddle.rm.hadoop.QueueGetters;
import io.heddle.rm.nodes.Amounts;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.policy.PriorityUtilizationQueueOrderingPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.policy.QueueOrderingPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.IteratorSelector;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.OrderingPolicy;
import org.apache.hadoop.yarn.util.resource.Resources;

/** The order in which queues serve, for whoever needs to know who comes first. */
@InterfaceAudience.Private
public final class QueueOrder {
  private QueueOrder() {}

  /** As a walk takes them. Unlike Hadoop's order, this one leaves lent room out of their use. */
  public static List<CSQueue> childrenOf(CSQueue parent, String partition, LimitsSource limits) {
    QueueOrderingPolicy policy = QueueGetters.orderOfChildren(parent);
    List<CSQueue> order = new ArrayList<>();
    if (!QueueRank.standsFor(policy)) {
      policy.getAssignmentIterator(partition).forEachRemaining(order::add);
      return order;
    }
    Map<QueueRank, CSQueue> ranked = new TreeMap<>();
    for (CSQueue child : parent.getChildQueues()) {
      QueueRank rank =
          new QueueRank(child, partition, QueueRank.goesByPriority(policy), ranked.size());
      rank.capture(limits.ownUseFactor(child, partition));
      ranked.put(rank, child);
    }
    order.addAll(ranked.values());
    return order;
  }

  /** The applications that a leaf has admitted. */
  public static Iterator<FiCaSchedulerApp> applicationsOf(CSQueue leaf, String partition) {
    return applicationsOf(QueueGetters.orderOf(leaf), partition);
  }

  /** Likewise, for a caller that keeps the leaf's policy, which is slow to look up. */
  static Iterator<FiCaSchedulerApp> applicationsOf(
      OrderingPolicy<FiCaSchedulerApp> policy, String partition) {
    IteratorSelector selector = new IteratorSelector();
    selector.setPartition(partition);
    return policy.getAssignmentIterator(selector);
  }

  /** Whether one leaf, once it has lost so much, is still served no sooner than another. */
  public static boolean staysBehind(CSQueue leaf, Resource lost, CSQueue other, Limits limits) {
    for (CSQueue one = leaf; one.getParent() != null; one = one.getParent()) {
      for (CSQueue rival = other; rival.getParent() != null; rival = rival.getParent()) {
        if (one.getParent().equals(rival.getParent())) {
          boolean byPriority =
              QueueRank.goesByPriority(QueueGetters.orderOfChildren(one.getParent()));
          return one.equals(rival)
              || PriorityUtilizationQueueOrderingPolicy.compare(
                      limits.ofGuarantee(Resources.subtract(limits.running(one), lost), one),
                      limits.ofGuarantee(limits.used(rival), rival),
                      byPriority ? one.getPriority().getPriority() : 0,
                      byPriority ? rival.getPriority().getPriority() : 0)
                  > 0;
        }
      }
    }
    return true;
  }

  /** Whether a queue, or any below it, has an ask for a partition. */
  public static boolean hasAsks(CSQueue queue, String partition) {
    return Amounts.isAnyAboveZero(queue.getQueueResourceUsage().getPending(partition));
  }

  public static boolean hasAsks(FiCaSchedulerApp app, String partition) {
    return Amounts.isAnyAboveZero(app.getAppAttemptResourceUsage().getPending(partition));
  }
}

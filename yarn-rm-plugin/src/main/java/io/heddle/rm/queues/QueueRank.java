package io.heddle.rm.queues;

import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.QueueCapacities;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.policy.PriorityUtilizationQueueOrderingPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.policy.QueueOrderingPolicy;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * A queue's place among its siblings under Hadoop's two ordering policies, which sort all siblings
 * for each container. It holds captured values, so that an order can be kept.
 */
@InterfaceAudience.Private
public final class QueueRank implements Comparable<QueueRank> {
  private final QueueCapacities capacities;
  private final String partition;
  private final boolean accessible;
  private final float guarantee;
  private final Resource minimum;
  private final int priority;
  private final int position;
  private float used;

  /** Takes the queue's position in its parent's list, which breaks the last ties. */
  public QueueRank(CSQueue queue, String partition, boolean byPriority, int position) {
    this.capacities = queue.getQueueCapacities();
    this.partition = partition;
    this.accessible = Limits.mayAccess(queue, partition);
    this.guarantee = capacities.getAbsoluteCapacity(partition);
    this.minimum = queue.getQueueResourceQuotas().getConfiguredMinResource(partition);
    this.priority = byPriority ? queue.getPriority().getPriority() : 0;
    this.position = position;
  }

  /** Whether this is the order that a policy gives. If not, only the policy knows its order. */
  public static boolean standsFor(QueueOrderingPolicy policy) {
    return policy.getClass() == PriorityUtilizationQueueOrderingPolicy.class;
  }

  public static boolean goesByPriority(QueueOrderingPolicy policy) {
    return standsFor(policy)
        && policy
            .getConfigName()
            .equals(CapacitySchedulerConfiguration.QUEUE_PRIORITY_UTILIZATION_ORDERING_POLICY);
  }

  /** Reads the queue's use again, times a factor. The rank must be out of any sorted collection. */
  public void capture(float factor) {
    used =
        factor
            * (guarantee > 0
                ? capacities.getUsedCapacity(partition)
                : capacities.getAbsoluteUsedCapacity(partition));
  }

  @Override
  public int compareTo(QueueRank other) {
    if (accessible != other.accessible) {
      return accessible ? -1 : 1;
    }
    if ((guarantee > 0) != (other.guarantee > 0)) {
      return guarantee > 0 ? -1 : 1;
    }
    int order =
        PriorityUtilizationQueueOrderingPolicy.compare(used, other.used, priority, other.priority);
    if (order == 0) {
      order =
          minimum.equals(Resources.none()) && other.minimum.equals(Resources.none())
              ? Float.compare(other.guarantee, guarantee)
              : other.minimum.compareTo(minimum);
    }
    return order != 0 ? order : Integer.compare(position, other.position);
  }
}

package io.heddle.rm.policy;

import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;

/**
 * Places each container on the least utilised node, by weighted share of every resource type. Name
 * it in {@code yarn.scheduler.capacity.multi-node-sorting.policy.<name>.class}.
 *
 * @param <N> the scheduler's type of node
 */
@InterfaceAudience.Public
public final class SpreadPolicy<N extends SchedulerNode> extends StockLookupPolicy<N> {
  /** Called by Hadoop. */
  public SpreadPolicy() {
    super(SpreadPolicy.class.getName());
  }
}

package io.heddle.rm.policy;

import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;

/**
 * Fills nodes one after another, which keeps large requests placeable, GPUs usable and whole hosts
 * empty. Name it in {@code yarn.scheduler.capacity.multi-node-sorting.policy.<name>.class}.
 *
 * @param <N> the scheduler's type of node
 */
@InterfaceAudience.Public
public final class PackPolicy<N extends SchedulerNode> extends StockLookupPolicy<N> {
  /** Called by Hadoop. */
  public PackPolicy() {
    super(PackPolicy.class.getName());
  }
}

package io.heddle.rm.queues;

import io.heddle.rm.hadoop.ConstraintTags;
import io.heddle.rm.nodes.ChangeTracker;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.TrackedNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;

/**
 * All traversals. It hands each of them the changes that the {@link ChangeTracker} has gathered.
 */
@InterfaceAudience.Private
public final class QueueTraversals implements ChangeTracker.Listener {
  private final CapacityScheduler scheduler;
  private final LimitsSource limits;
  private final ApplicationOrder order;
  private final List<QueueTraversal> traversals = new ArrayList<>();

  public QueueTraversals(CapacityScheduler scheduler, LimitsSource limits, ApplicationOrder order) {
    this.order = order;
    this.scheduler = scheduler;
    this.limits = limits;
  }

  public QueueTraversal get(Partition partition, SchedulingMode mode) {
    for (QueueTraversal traversal : traversals) {
      if (traversal.partition.equals(partition) && traversal.mode == mode) {
        return traversal;
      }
    }
    QueueTraversal traversal = new QueueTraversal(scheduler, partition, mode, limits, order);
    traversals.add(traversal);
    return traversal;
  }

  @Override
  public void applicationChanged(FiCaSchedulerApp app, boolean asksToo) {
    order.applicationChanged(app);
    for (int i = 0; i < traversals.size(); i++) {
      traversals.get(i).applicationChanged(app, asksToo);
    }
  }

  @Override
  public void tagChanged(String tag) {
    for (QueueTraversal traversal : traversals) {
      traversal.sleepers.watching(tag).forEach(app -> traversal.applicationChanged(app, true));
      traversal
          .sleepers
          .watching(ConstraintTags.ANY)
          .forEach(app -> traversal.applicationChanged(app, true));
    }
  }

  @Override
  public void applicationsChanged(CSQueue leaf) {
    traversals.forEach(traversal -> traversal.applicationsChanged(leaf));
  }

  @Override
  public void queuesChanged() {
    traversals.forEach(QueueTraversal::queuesChanged);
  }

  @Override
  public void nodesChanged(Set<TrackedNode> changed) {
    traversals.removeIf(traversal -> traversal.partition.members().isEmpty());
    traversals.forEach(traversal -> traversal.nodesChanged(changed));
  }

  @Override
  public void everythingChanged() {
    order.everythingChanged();
    traversals.clear();
  }
}

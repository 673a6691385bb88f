package io.heddle.rm.hadoop;

import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerPreemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;

/**
 * Carries out preemption's orders against opportunistic containers, which Hadoop picks like any
 * other. Once such a victim has ended, the warning to its AM makes {@code allocate} throw. And lazy
 * preemption hands out its room, which was never charged to the node or the queue.
 */
final class OpportunisticVictims {
  private OpportunisticVictims() {}

  /** Whether an order is one for {@link #handle}. */
  static boolean concerns(ContainerPreemptEvent order) {
    return order.getContainer().getExecutionType() == ExecutionType.OPPORTUNISTIC;
  }

  /** Gives no warning, and kills at once. A victim that was spared would be picked for ever. */
  static void handle(CapacityScheduler scheduler, ContainerPreemptEvent order) {
    if (order.getType() == SchedulerEventType.MARK_CONTAINER_FOR_KILLABLE) {
      PreemptionGuard.kill(scheduler, order.getContainer());
    }
  }
}

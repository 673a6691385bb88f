package io.heddle.rm;

import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.preemption.KillableContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerPreemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;

/**
 * Guards Hadoop against preemption's orders that are out of date when their turn comes. If the
 * victim's node has left, Hadoop throws and the ResourceManager exits. If the victim has ended, is
 * a mere reservation or is marked already, its queue counts it as killable for good, and preemption
 * dries up.
 */
final class Victims {
  private Victims() {}

  /** Has Hadoop {@code carryOut} an order, unless it must not. Needs the scheduler's lock. */
  static void handle(CapacityScheduler scheduler, ContainerPreemptEvent order, Runnable carryOut) {
    RMContainer victim = order.getContainer();
    FiCaSchedulerNode node = scheduler.getNode(victim.getNodeId());
    if (node == null) {
      return;
    }
    FiCaSchedulerApp app = scheduler.getCurrentAttemptForContainer(victim.getContainerId());
    if (app == null || order.getType() != SchedulerEventType.MARK_CONTAINER_FOR_KILLABLE) {
      carryOut.run();
      return;
    }
    KillableContainer entry =
        new KillableContainer(
            victim, node.getPartition(), ((CSQueue) app.getQueue()).getQueuePath());
    scheduler.getPreemptionManager().removeKillableContainer(entry);
    carryOut.run();
    // Looked at afterwards, since an AM releases containers without the lock.
    if (app.getRMContainer(victim.getContainerId()) == null) {
      scheduler.getPreemptionManager().removeKillableContainer(entry);
    }
  }
}

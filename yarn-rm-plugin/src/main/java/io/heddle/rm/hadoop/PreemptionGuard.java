package io.heddle.rm.hadoop;

import java.util.ArrayList;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerUtils;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.preemption.KillableContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.ContainerAllocationProposal;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.ResourceCommitRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.SchedulerContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerPreemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;
import org.jspecify.annotations.Nullable;

/**
 * Guards Hadoop against preemption's orders that are out of date when their turn comes. If the
 * victim's node has left, Hadoop throws and the ResourceManager exits. If the victim has ended, is
 * a mere reservation or is marked already, its queue counts it as killable for good, and preemption
 * dries up. If it is a reservation that has gone, Hadoop drops the ask's next one on that node.
 */
@InterfaceAudience.Private
public final class PreemptionGuard {
  private PreemptionGuard() {}

  /**
   * Completes a commit that took killable room. Hadoop counts the room of every container that lazy
   * preemption has marked, but then spares those of the asker's own queue, and overfills the node.
   */
  public static void killSurvivors(
      CapacityScheduler scheduler, ResourceCommitRequest<?, ?> commit) {
    for (ContainerAllocationProposal<?, ?> grant : commit.getContainersToAllocate()) {
      for (SchedulerContainer<?, ?> victim : grant.getToRelease()) {
        if (victim.getRmContainer().getState() != RMContainerState.RESERVED) {
          kill(scheduler, victim.getRmContainer());
        }
      }
    }
  }

  /** Preempts a container now, unless it has ended. */
  public static void kill(CapacityScheduler scheduler, RMContainer victim) {
    if (!victim.completed()) {
      scheduler.completedContainer(
          victim,
          SchedulerUtils.createPreemptedContainerStatus(
              victim.getContainerId(), SchedulerUtils.PREEMPTED_CONTAINER),
          RMContainerEventType.KILL);
    }
  }

  /**
   * Takes lazy preemption's mark off a container that is about to be resized. Hadoop would count it
   * in at one size and out at another. The policy marks it again if the debt stands.
   */
  public static void unmark(CapacityScheduler scheduler, @Nullable RMContainer container) {
    FiCaSchedulerNode node = container == null ? null : scheduler.getNode(container.getNodeId());
    FiCaSchedulerApp app =
        container == null
            ? null
            : scheduler.getCurrentAttemptForContainer(container.getContainerId());
    if (container != null
        && node != null
        && app != null
        && node.getKillableContainers().containsKey(container.getContainerId())) {
      node.markContainerToNonKillable(container.getContainerId());
      scheduler.getPreemptionManager().removeKillableContainer(entryOf(container, node, app));
    }
  }

  /**
   * Takes the marks off a node's containers that have ended. Until the node has stopped them,
   * Hadoop would choose them as victims again, and then refuse the commit.
   */
  public static void unmarkEnded(FiCaSchedulerNode node) {
    synchronized (node) {
      new ArrayList<>(node.getKillableContainers().values())
          .stream()
              .filter(RMContainer::completed)
              .forEach(ended -> node.markContainerToNonKillable(ended.getContainerId()));
    }
  }

  private static KillableContainer entryOf(
      RMContainer victim, FiCaSchedulerNode node, FiCaSchedulerApp app) {
    return new KillableContainer(
        victim, node.getPartition(), ((CSQueue) app.getQueue()).getQueuePath());
  }

  /** Has Hadoop {@code carryOut} an order, unless it must not. */
  public static void handle(
      CapacityScheduler scheduler, ContainerPreemptEvent order, Runnable carryOut) {
    RMContainer victim = order.getContainer();
    if (OpportunisticVictims.concerns(order)) {
      OpportunisticVictims.handle(scheduler, order);
      return;
    }
    FiCaSchedulerNode node = scheduler.getNode(victim.getAllocatedNode());
    if (node == null
        || (victim.getState() == RMContainerState.RESERVED
            && !victim.equals(node.getReservedContainer()))) {
      return;
    }
    FiCaSchedulerApp app = scheduler.getCurrentAttemptForContainer(victim.getContainerId());
    if (app == null || order.getType() != SchedulerEventType.MARK_CONTAINER_FOR_KILLABLE) {
      carryOut.run();
      return;
    }
    // A lazy kill would bypass ResizeBooks.afterEnd. The AM's next call merges the growth anyway.
    if (ResizeBooks.isGrowth(victim) && scheduler.getConfiguration().getLazyPreemptionEnabled()) {
      return;
    }
    KillableContainer entry = entryOf(victim, node, app);
    scheduler.getPreemptionManager().removeKillableContainer(entry);
    carryOut.run();
    // Looked at afterwards, since an AM releases containers without the lock.
    if (app.getRMContainer(victim.getContainerId()) == null) {
      scheduler.getPreemptionManager().removeKillableContainer(entry);
    }
  }
}

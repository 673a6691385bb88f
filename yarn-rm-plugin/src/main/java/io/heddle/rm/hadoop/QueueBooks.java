package io.heddle.rm.hadoop;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerImpl;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AbstractUsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AppSchedulingInfo;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueResourceQuotas;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceLimits;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceUsage;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.ManagedParentQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.preemption.KillableContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.preemption.PreemptionManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.ContainerRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.PendingAsk;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.AppPlacementAllocator;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.FairOrderingPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.OrderingPolicy;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.apache.hadoop.yarn.util.resource.Resources;

/** Corrects what Hadoop leaves wrong in the queues' used, reserved and pending amounts. */
@InterfaceAudience.Private
public final class QueueBooks {
  private QueueBooks() {}

  /**
   * Completes an application's move. Hadoop takes its reservations out of the old queue's use, but
   * not out of its reserved amount, and leaves its killable containers counted there.
   */
  public static void afterMove(CapacityScheduler scheduler, FiCaSchedulerApp app, CSQueue from) {
    CSQueue to = (CSQueue) app.getQueue();
    for (RMContainer reservation : app.getReservedContainers()) {
      String partition = scheduler.getNode(reservation.getReservedNode()).getPartition();
      from.decReservedResource(partition, reservation.getReservedResource());
      to.incReservedResource(partition, reservation.getReservedResource());
    }
    for (RMContainer container : app.getLiveContainers()) {
      FiCaSchedulerNode node = scheduler.getNode(container.getNodeId());
      if (node != null && node.getKillableContainers().containsKey(container.getContainerId())) {
        recount(scheduler, container, node.getPartition(), from, node.getPartition(), to);
      }
    }
  }

  /**
   * Has Hadoop {@code relabel} nodes. It moves the charge of all that a node lists, even of
   * containers that have ended or are opportunistic, and of none that is killable. It leaves the
   * queues' metrics as they were.
   */
  public static void relabel(
      CapacityScheduler scheduler, Collection<NodeId> nodes, Runnable relabel) {
    Map<FiCaSchedulerNode, String> before = new HashMap<>();
    for (NodeId id : nodes) {
      FiCaSchedulerNode node = scheduler.getNode(id);
      if (node != null) {
        before.put(node, node.getPartition());
        forEachUnlabelled(
            scheduler,
            node,
            (app, container) -> {
              CSQueue queue = (CSQueue) app.getQueue();
              queue.detachContainer(scheduler.getClusterResource(), app, container);
              queue.incUsedResource(node.getPartition(), container.getAllocatedResource(), app);
            });
      }
    }
    relabel.run();
    before.forEach(
        (node, old) -> {
          forEachUnlabelled(
              scheduler,
              node,
              (app, container) -> {
                CSQueue queue = (CSQueue) app.getQueue();
                queue.decUsedResource(node.getPartition(), container.getAllocatedResource(), app);
                queue.attachContainer(scheduler.getClusterResource(), app, container);
              });
          if (!old.equals(node.getPartition())) {
            afterRelabel(scheduler, node, old);
          }
        });
    if (before.entrySet().stream()
        .anyMatch(one -> !one.getValue().isEmpty() && one.getKey().getPartition().isEmpty())) {
      // Hadoop does not list a node that has lost its label, and can throw when it leaves.
      scheduler
          .getNodeTracker()
          .updateNodesPerPartition(
              RMNodeLabelsManager.NO_LABEL,
              scheduler.getAllNodes().stream()
                  .filter(node -> node.getPartition().isEmpty())
                  .map(SchedulerNode::getNodeID)
                  .collect(Collectors.toSet()));
    }
  }

  /**
   * A leaf lists, by partition, its containers that asked for no label. One that is listed under
   * the wrong partition stays for good, and preemption throws once its node has left. Only
   * attaching and detaching change the list.
   */
  private static void forEachUnlabelled(
      CapacityScheduler scheduler,
      FiCaSchedulerNode node,
      BiConsumer<FiCaSchedulerApp, RMContainer> action) {
    for (RMContainer container : node.getCopiedListOfRunningContainers()) {
      FiCaSchedulerApp app = scheduler.getApplicationAttempt(container.getApplicationAttemptId());
      if (app != null
          && app.getRMContainer(container.getContainerId()) != null
          && container.getExecutionType() == ExecutionType.GUARANTEED
          && container.getNodeLabelExpression().isEmpty()) {
        action.accept(app, container);
      }
    }
  }

  private static void afterRelabel(
      CapacityScheduler scheduler, FiCaSchedulerNode node, String old) {
    for (RMContainer container : node.getCopiedListOfRunningContainers()) {
      FiCaSchedulerApp app = scheduler.getApplicationAttempt(container.getApplicationAttemptId());
      if (app == null) {
        continue;
      }
      CSQueue queue = (CSQueue) app.getQueue();
      if (app.getRMContainer(container.getContainerId()) == null
          || container.getExecutionType() != ExecutionType.GUARANTEED) {
        app.nodePartitionUpdated(container, node.getPartition(), old);
        continue;
      }
      queue.getMetrics().releaseResources(old, app.getUser(), 1, container.getAllocatedResource());
      queue
          .getMetrics()
          .allocateResources(
              node.getPartition(), app.getUser(), 1, container.getAllocatedResource(), false);
      if (node.getKillableContainers().containsKey(container.getContainerId())) {
        recount(scheduler, container, old, queue, node.getPartition(), queue);
      }
    }
  }

  private static void recount(
      CapacityScheduler scheduler,
      RMContainer victim,
      String oldPartition,
      CSQueue oldQueue,
      String partition,
      CSQueue queue) {
    PreemptionManager killable = scheduler.getPreemptionManager();
    killable.removeKillableContainer(
        new KillableContainer(victim, oldPartition, oldQueue.getQueuePath()));
    killable.addKillableContainer(new KillableContainer(victim, partition, queue.getQueuePath()));
  }

  /**
   * Comes before the end of a container. Hadoop puts the ask back for one that no master has seen,
   * as often as the end is ordered. Growth it puts back as an ask for a new container, and for a
   * constrained ask it throws, so that the ResourceManager exits.
   */
  public static void beforeEnd(RMContainer container) {
    if (container instanceof RMContainerImpl
        && container.getContainerRequest() != null
        && (container.completed()
            || container.getAllocatedSchedulerKey().getContainerToUpdate() != null)) {
      ((RMContainerImpl) container).setContainerRequest(null);
    }
  }

  /**
   * Follows a node's joining. After a restart, a fair queue would order its jobs as if they held
   * nothing.
   */
  public static void afterJoining(CapacityScheduler scheduler, NodeId id) {
    FiCaSchedulerNode node = scheduler.getNode(id);
    for (RMContainer container :
        node == null
            ? Collections.<RMContainer>emptyList()
            : node.getCopiedListOfRunningContainers()) {
      FiCaSchedulerApp app = scheduler.getCurrentAttemptForContainer(container.getContainerId());
      OrderingPolicy<FiCaSchedulerApp> order =
          app == null ? null : QueueGetters.orderOf((CSQueue) app.getQueue());
      if (order instanceof FairOrderingPolicy && order.getSchedulableEntities().contains(app)) {
        order.containerAllocated(app, container);
      }
    }
    if (!HadoopVersion.IS_3_3
        && scheduler.getNumClusterNodes() == 1
        && restoreGuarantees(scheduler.getRootQueue())) {
      Resource cluster = scheduler.getClusterResource();
      scheduler.getRootQueue().updateClusterResource(cluster, new ResourceLimits(cluster));
    }
  }

  /**
   * Gives the queues that were created on an empty cluster the amounts in their template, while
   * their parent's last. The dominant calculator divides by that cluster, and leaves them nothing.
   *
   * @return whether there were any
   */
  private static boolean restoreGuarantees(CSQueue queue) {
    boolean any = false;
    List<CSQueue> children = queue.getChildQueues();
    for (CSQueue child : children == null ? Collections.<CSQueue>emptyList() : children) {
      any |= restoreGuarantees(child);
    }
    if (children == null || !(queue instanceof ManagedParentQueue)) {
      return any;
    }
    QueueResourceQuotas template = QueueGetters.templateAmountsOf((ManagedParentQueue) queue);
    for (String partition : queue.getNodeLabelsForQueue()) {
      Resource each = template.getConfiguredMinResource(partition);
      Resource left =
          Resources.clone(queue.getQueueResourceQuotas().getConfiguredMinResource(partition));
      children.forEach(
          child ->
              Resources.subtractFrom(
                  left, child.getQueueResourceQuotas().getConfiguredMinResource(partition)));
      for (CSQueue child : children) {
        QueueResourceQuotas own = child.getQueueResourceQuotas();
        if (each.getMemorySize() > 0
            && own.getConfiguredMinResource(partition).getMemorySize() == 0
            && Resources.fitsIn(each, left)) {
          own.setConfiguredMinResource(partition, each);
          Resources.subtractFrom(left, each);
          any = true;
        }
      }
    }
    return any;
  }

  /** Sets whether a job with asks makes its user count when the queue is divided among users. */
  public static void countAsActive(FiCaSchedulerApp app, boolean active) {
    app.getWriteLock().lock();
    try {
      AbstractUsersManager users = app.getQueue().getAbstractUsersManager();
      if (!active) {
        users.deactivateApplication(app.getUser(), app.getApplicationId());
      } else if (!app.isStopped() && !app.getSchedulerKeys().isEmpty()) {
        users.activateApplication(app.getUser(), app.getApplicationId());
      }
    } finally {
      app.getWriteLock().unlock();
    }
  }

  /**
   * Withdraws the asks to grow or promote containers that have ended. Hadoop keeps them, and gives
   * them room.
   *
   * @return whether there were any
   */
  public static boolean withdrawDeadUpdates(FiCaSchedulerApp app) {
    boolean any = false;
    for (SchedulerRequestKey key : updatesOf(app)) {
      if (app.getRMContainer(key.getContainerToUpdate()) == null) {
        ResourceRequest none =
            ResourceRequest.newInstance(
                key.getPriority(), ResourceRequest.ANY, Resources.none(), 0);
        none.setNodeLabelExpression(RMNodeLabelsManager.NO_LABEL);
        app.getWriteLock().lock();
        try {
          if (!app.isStopped()) {
            app.getAppSchedulingInfo()
                .updateResourceRequests(
                    Collections.singletonMap(
                        key, Collections.singletonMap(ResourceRequest.ANY, none)),
                    false);
          }
        } finally {
          app.getWriteLock().unlock();
        }
        any = true;
      }
    }
    return any;
  }

  /** Hadoop sorts updates after all other asks, so the last key says whether there are any. */
  private static List<SchedulerRequestKey> updatesOf(FiCaSchedulerApp app) {
    Collection<SchedulerRequestKey> keys = app.getSchedulerKeys();
    Iterator<SchedulerRequestKey> lastFirst =
        (keys instanceof NavigableSet
                ? (NavigableSet<SchedulerRequestKey>) keys
                : new TreeSet<>(keys))
            .descendingIterator();
    List<SchedulerRequestKey> updates = new ArrayList<>(0);
    while (lastFirst.hasNext()) {
      SchedulerRequestKey key = lastFirst.next();
      if (key.getContainerToUpdate() == null) {
        break;
      }
      updates.add(key);
    }
    return updates;
  }

  /**
   * Has Hadoop {@code count} a grant against an ask with placement constraints. Before 3.5.0 it
   * leaves the amount pending, and in every version the user active.
   */
  static ContainerRequest countConstrained(
      AppPlacementAllocator<?> ask,
      SchedulerRequestKey key,
      SchedulerApplicationAttempt app,
      Supplier<ContainerRequest> count) {
    String partition = ask.getPrimaryRequestedNodePartition();
    ResourceUsage usage = app.getAppAttemptResourceUsage();
    Resource before = Resources.clone(usage.getPending(partition));
    ContainerRequest counted = count.get();
    PendingAsk left = ask.getPendingAsk(ResourceRequest.ANY);
    AppSchedulingInfo info = app.getAppSchedulingInfo();
    if (before.equals(usage.getPending(partition))) {
      info.decPendingResource(partition, left.getPerAllocationResource());
    }
    if (left.getCount() <= 0) {
      info.getSchedulerKeys().remove(key);
      info.checkForDeactivation();
    }
    return counted;
  }
}

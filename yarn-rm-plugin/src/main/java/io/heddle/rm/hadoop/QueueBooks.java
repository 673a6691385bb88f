package io.heddle.rm.hadoop;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerImpl;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AbstractUsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AppSchedulingInfo;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceUsage;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerUtils;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.preemption.KillableContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.preemption.PreemptionManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.ContainerRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.PendingAsk;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAttemptRemovedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.AppPlacementAllocator;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.FairOrderingPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.OrderingPolicy;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/** Corrects what Hadoop leaves wrong in the queues' used, reserved and pending amounts. */
@InterfaceAudience.Private
public final class QueueBooks {
  /** Hadoop's own move, which returns the new queue's path. */
  public interface Move {
    String run() throws YarnException;
  }

  private QueueBooks() {}

  /** Has Hadoop move an application, unless it is there already: that would upset users' limits. */
  public static String move(
      CapacityScheduler scheduler, FiCaSchedulerApp app, String queue, Move move)
      throws YarnException {
    CSQueue from = (CSQueue) app.getQueue();
    if (from.equals(scheduler.getQueue(queue))) {
      return from.getQueuePath();
    }
    ResizeBooks.listShrinkage(scheduler, app);
    dropUnadmitted(app);
    Runnable restoreUser = restorerOfUser(scheduler, app);
    String path = move.run();
    afterMove(scheduler, app, from);
    restoreUser.run();
    reorder(app);
    return path;
  }

  /**
   * Completes an application's move. Hadoop takes its reservations out of the old queue's use, but
   * not out of its reserved amount, and leaves its killable containers counted there. It moves the
   * metrics of the partition that each container was asked in, not of the one that it is in.
   */
  private static void afterMove(CapacityScheduler scheduler, FiCaSchedulerApp app, CSQueue from) {
    CSQueue to = (CSQueue) app.getQueue();
    for (RMContainer reservation : app.getReservedContainers()) {
      String partition = scheduler.getNode(reservation.getReservedNode()).getPartition();
      from.decReservedResource(partition, reservation.getReservedResource());
      to.incReservedResource(partition, reservation.getReservedResource());
      String asked = reservation.getNodeLabelExpression();
      if (!asked.equals(partition)) {
        Resource size = reservation.getReservedResource();
        from.getMetrics().reserveResource(asked, app.getUser(), size);
        from.getMetrics().unreserveResource(partition, app.getUser(), size);
        to.getMetrics().unreserveResource(asked, app.getUser(), size);
        to.getMetrics().reserveResource(partition, app.getUser(), size);
      }
    }
    for (RMContainer container : app.getLiveContainers()) {
      FiCaSchedulerNode node = scheduler.getNode(container.getNodeId());
      if (node == null) {
        continue;
      }
      if (node.getKillableContainers().containsKey(container.getContainerId())) {
        recount(scheduler, container, node.getPartition(), from, node.getPartition(), to);
      }
      String asked = container.getNodeLabelExpression();
      if (!asked.equals(node.getPartition())
          && container.getExecutionType() == ExecutionType.GUARANTEED) {
        moveMetrics(from, app, container, node.getPartition(), asked);
        moveMetrics(to, app, container, asked, node.getPartition());
      }
    }
  }

  static void moveMetrics(
      CSQueue queue, FiCaSchedulerApp app, RMContainer container, String from, String to) {
    Resource size = container.getAllocatedResource();
    queue.getMetrics().releaseResources(from, app.getUser(), 1, size);
    queue.getMetrics().allocateResources(to, app.getUser(), 1, size, false);
  }

  /**
   * Ends the containers that were kept for an attempt that never came. Their queue would stay
   * charged.
   */
  public static void beforeRemoval(CapacityScheduler scheduler, ApplicationId id) {
    SchedulerApplication<FiCaSchedulerApp> known = scheduler.getSchedulerApplications().get(id);
    FiCaSchedulerApp app = known == null ? null : known.getCurrentAppAttempt();
    if (app != null && app.isStopped()) {
      for (RMContainer kept : app.getLiveContainers()) {
        scheduler.completedContainer(
            kept,
            SchedulerUtils.createAbnormalContainerStatus(
                kept.getContainerId(), SchedulerUtils.COMPLETED_APPLICATION),
            RMContainerEventType.KILL);
      }
    }
  }

  /** Has Hadoop {@code remove} an attempt. */
  public static void removeAttempt(
      CapacityScheduler scheduler, AppAttemptRemovedSchedulerEvent event, Runnable remove) {
    FiCaSchedulerApp app = scheduler.getApplicationAttempt(event.getApplicationAttemptID());
    if (app == null) {
      remove.run();
      return;
    }
    ResizeBooks.listShrinkage(scheduler, app);
    dropUnadmitted(app);
    // Otherwise what the user keeps would stay in the sum of the active users.
    countAsActive(app, false);
    Runnable restore = restorerOfUser(scheduler, app);
    remove.run();
    restore.run();
  }

  /**
   * Hadoop forgets a user who has no attempt in a queue, and with that the containers that are kept
   * for a next one. Their ends would make the user's amount negative, and the queue's limits wrong.
   *
   * @return what to run once the application has left its present queue
   */
  private static Runnable restorerOfUser(CapacityScheduler scheduler, FiCaSchedulerApp app) {
    CSQueue queue = (CSQueue) app.getQueue();
    UsersManager users = (UsersManager) queue.getAbstractUsersManager();
    UsersManager.User before = users.getUser(app.getUser());
    return () -> {
      if (!Objects.equals(before, users.getUser(app.getUser()))
          && (before == null || before.getResourceUsage().getAllUsed().getMemorySize() != 0)) {
        restoreUser(scheduler, queue, app.getUser());
      }
    };
  }

  private static void restoreUser(CapacityScheduler scheduler, CSQueue queue, String user) {
    UsersManager users = (UsersManager) queue.getAbstractUsersManager();
    for (SchedulerApplication<FiCaSchedulerApp> known :
        scheduler.getSchedulerApplications().values()) {
      FiCaSchedulerApp app = known.getCurrentAppAttempt();
      if (app != null && queue.equals(app.getQueue()) && user.equals(app.getUser())) {
        List<RMContainer> held = new ArrayList<>(app.getLiveContainers());
        held.addAll(app.getReservedContainers());
        for (RMContainer kept : held) {
          FiCaSchedulerNode node = scheduler.getNode(kept.getAllocatedNode());
          if (node != null && kept.getExecutionType() == ExecutionType.GUARANTEED) {
            users
                .getUserAndAddIfAbsent(user)
                .getResourceUsage()
                .incUsed(node.getPartition(), kept.getContainer().getResource());
            users.updateUsageRatio(node.getPartition(), scheduler.getClusterResource());
          }
        }
      }
    }
  }

  static void recount(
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
        && (container.completed() || ResizeBooks.isGrowth(container))) {
      ((RMContainerImpl) container).setContainerRequest(null);
    }
  }

  /** Follows a refresh, in which a fair queue forgets whose place in its order is out of date. */
  public static void afterRefresh(CapacityScheduler scheduler) {
    scheduler
        .getSchedulerApplications()
        .values()
        .forEach(known -> reorder(known.getCurrentAppAttempt()));
  }

  /**
   * Comes before an application leaves its queue. One that was moved to a fair queue may await
   * admission there, yet slip into the order when a container ends. Hadoop would take it out of
   * only one of the two, and preemption would then throw in every round.
   */
  private static void dropUnadmitted(FiCaSchedulerApp app) {
    CSQueue leaf = (CSQueue) app.getQueue();
    if (QueueGetters.awaitingAdmission(leaf).contains(app)) {
      QueueGetters.orderOf(leaf).removeSchedulableEntity(app);
    }
  }

  /** Has a fair queue place an application by what it holds now. */
  static void reorder(@Nullable FiCaSchedulerApp app) {
    OrderingPolicy<FiCaSchedulerApp> order =
        app == null ? null : QueueGetters.orderOf((CSQueue) app.getQueue());
    if (order instanceof FairOrderingPolicy && order.getSchedulableEntities().contains(app)) {
      order.containerAllocated(app, null);
    }
  }

  /**
   * Sets whether a job with asks makes its user count when the queue is divided among users.
   *
   * @return whether that has changed who counts
   */
  public static boolean countAsActive(FiCaSchedulerApp app, boolean active) {
    app.getWriteLock().lock();
    try {
      AbstractUsersManager users = app.getQueue().getAbstractUsersManager();
      int before = users.getNumActiveUsers();
      if (!active) {
        users.deactivateApplication(app.getUser(), app.getApplicationId());
      } else if (!app.isStopped() && !app.getSchedulerKeys().isEmpty()) {
        users.activateApplication(app.getUser(), app.getApplicationId());
      }
      return users.getNumActiveUsers() != before;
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
        withdraw(app, key);
        any = true;
      }
    }
    return any;
  }

  static void withdraw(FiCaSchedulerApp app, SchedulerRequestKey key) {
    ResourceRequest none =
        ResourceRequest.newInstance(key.getPriority(), ResourceRequest.ANY, Resources.none(), 0);
    none.setNodeLabelExpression(RMNodeLabelsManager.NO_LABEL);
    app.getWriteLock().lock();
    try {
      if (!app.isStopped()) {
        app.getAppSchedulingInfo()
            .updateResourceRequests(
                Collections.singletonMap(key, Collections.singletonMap(ResourceRequest.ANY, none)),
                false);
      }
    } finally {
      app.getWriteLock().unlock();
    }
  }

  /** Hadoop sorts updates after all other asks, so the last key says whether there are any. */
  static List<SchedulerRequestKey> updatesOf(FiCaSchedulerApp app) {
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

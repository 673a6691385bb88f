package io.heddle.rm.queues;

import io.heddle.rm.hadoop.QueueGetters;
import io.heddle.rm.index.NodeState;
import io.heddle.rm.nodes.Amounts;
import java.util.IdentityHashMap;
import java.util.Iterator;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceLimits;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSAssignment;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.OrderingPolicy;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/** A leaf queue. It gives its applications turns in their order, within their users' limits. */
final class LeafQueueState extends QueueState {
  /** For so long an order by work follows only the applications that change, and not the time. */
  private static final long LINEUP_MILLIS = 1000;

  private final OrderingPolicy<FiCaSchedulerApp> policy;

  private final UsersManager users;

  /** Whether applications wait to be admitted, under a share of the limit that Hadoop last saw. */
  private final boolean admits;

  /** The limit of a user of weight 1, once the visit in progress has needed it. */
  private @Nullable Resource usualUserLimit;

  private @Nullable Resource publishedLimit;

  /** The least of each application's reservations in each type, where that has been read. */
  private final IdentityHashMap<FiCaSchedulerApp, Resource> leastReserved =
      new IdentityHashMap<>(0);

  private @Nullable Lineup lineup;
  private long linedUpAt;

  LeafQueueState(
      QueueTraversal traversal, CSQueue queue, @Nullable ParentQueueState parent, int position) {
    super(traversal, queue, parent, position);
    policy = QueueGetters.orderOf(queue);
    users = (UsersManager) queue.getAbstractUsersManager();

    admits = traversal.partition.name().isEmpty() && hasUnadmitted();
    traversal.anyAwaitsAdmission |= hasUnadmitted();
  }

  boolean hasUnadmitted() {
    return queue.getNumApplications() > policy.getNumSchedulableEntities();
  }

  void applicationChanged(FiCaSchedulerApp app, boolean asksToo) {
    if (asksToo) {
      leastReserved.remove(app);
    }
    if (lineup != null) {
      lineup.changed(app);
    }
    changed();
  }

  void applicationsChanged() {
    leastReserved.clear();
    lineup = null;
    changed();
  }

  @Override
  @Nullable CSAssignment serve(QueueWalk walk, Resource used, Resource limit, VisitResult result) {
    Limits limits = result.limits;
    boolean full = !limits.isBelow(used, limit);
    result.limited = full || admits;
    boolean byWork = traversal.order.goesByWork(queue);
    if (admits && !limit.equals(publishedLimit)) {
      if (!byWork) {
        return serveAsHadoop(walk, limit, result);
      }
      introduceAll(walk, limit, full);
    }
    boolean mayKill = traversal.mayKill(queue);
    boolean swapsOnly = full && !mayKill && limits.fits(result.available, Resources.none());
    usualUserLimit = null;
    for (Iterator<FiCaSchedulerApp> apps =
            byWork ? byWork(walk.now) : QueueOrder.applicationsOf(policy, limits.partition);
        apps.hasNext() && !walk.isCutShort(); ) {
      FiCaSchedulerApp app = apps.next();
      if (full && !limits.mayUnreserve(used, limit, app.getCurrentReservation())) {
        return null;
      } else if (swapsOnly && !maySwap(result)) {
        return null;
      }
      swapsOnly = false;
      // Most applications sleep, and reading anything of theirs takes a lock.
      Turn turn = traversal.sleepers.lastTurnOf(app, walk.now);
      if (turn != null && limits.fits(turn.largest, result.available)) {
        result.include(turn);
        continue;
      } else if (!QueueOrder.hasAsks(app, traversal.servedPartition())) {
        continue;
      }
      if (traversal.introduced.add(app)) {
        if (!byWork) {
          return serveAsHadoop(walk, limit, result);
        }
        introduceAll(walk, limit, full);
      }
      Resource headroom = limits.headroomOf(app, result.available);
      if (turn == null || !limits.fits(turn.largest, headroom)) {
        Resource toUnreserve = overUserLimit(app, limits);
        if (toUnreserve == null) {

          continue;
        }
        turn = new Turn(walk.newCondition(), limits, headroom);
        ResourceLimits own =
            new ResourceLimits(Resources.subtract(limit, result.keptBack), toUnreserve);
        own.setHeadroom(result.available);
        own.setIsAllowPreemption(mayKill);
        CSAssignment answer = give(app, turn, walk, own);
        if (isProposal(answer)) {
          publish(limit, limits);
          return answer;
        }
        if (answer.getSkippedType() != CSAssignment.SkippedType.OTHER) {
          result.wake.include(turn.wake);
          if (answer.getSkippedType() == CSAssignment.SkippedType.QUEUE_LIMIT
              && keepBackForDevices(app, result)) {
            continue;
          }
          stop(answer, result);
          return null;
        }
        if (!turn.limited) {
          traversal.sleepers.add(app, turn);
        }
      }
      result.include(turn);
    }
    return null;
  }

  /**
   * Without headroom, an application can only swap a reservation for free room on another node.
   * Says whether there may be such room, and else has the leaf sleep until there is.
   */
  private boolean maySwap(VisitResult result) {
    Resource least = Resources.none();
    for (FiCaSchedulerApp app : policy.getSchedulableEntities()) {
      least = leastOf(least, leastReserved.computeIfAbsent(app, LeafQueueState::leastReservedBy));
    }
    if (!Amounts.isAnyAboveZero(least)) {
      return false;
    }
    long[] size = Amounts.toArray(least, traversal.partition.minimumAllocation().length);
    result.wake.untilRoom(size).countHeldNodes();
    return traversal.partition.hasRoomFor(size);
  }

  private static Resource leastReservedBy(FiCaSchedulerApp app) {
    Resource least = Resources.none();
    for (RMContainer reservation : app.getReservedContainers()) {
      least = leastOf(least, reservation.getReservedResource());
    }
    return least;
  }

  /** An amount of nothing is left out. */
  private static Resource leastOf(Resource one, Resource other) {
    if (!Amounts.isAnyAboveZero(other)) {
      return one;
    }
    return Amounts.isAnyAboveZero(one) ? Resources.componentwiseMin(one, other) : other;
  }

  private CSAssignment give(
      FiCaSchedulerApp app, Turn turn, QueueWalk walk, ResourceLimits limits) {
    walk.turn = turn;
    try {
      return walk.give(
          app,
          () ->
              app.assignContainers(
                  traversal.scheduler.getClusterResource(), walk, limits, traversal.mode, null));
    } finally {
      walk.turn = null;
    }
  }

  /** Hadoop's own way through the leaf. Nothing is learnt from it, so the leaf stays awake. */
  private @Nullable CSAssignment serveAsHadoop(QueueWalk walk, Resource limit, VisitResult result) {
    CSAssignment answer = assignInHadoop(walk, limit);
    if (isProposal(answer)) {
      return answer;
    }
    result.wake.endBy(walk.now);
    stop(answer, result);
    return null;
  }

  /** Has Hadoop's leaf meet its applications but serve none, since it would go by its own order. */
  private void introduceAll(QueueWalk walk, Resource limit, boolean full) {
    walk.withoutTurns(() -> assignInHadoop(walk, limit));
    if (!full) {
      traversal.introduced.addAll(policy.getSchedulableEntities());
    }
  }

  private CSAssignment assignInHadoop(QueueWalk walk, Resource limit) {
    publishedLimit = limit;
    return queue.assignContainers(
        traversal.scheduler.getClusterResource(), walk, new ResourceLimits(limit), traversal.mode);
  }

  private Iterator<FiCaSchedulerApp> byWork(long now) {
    if (lineup == null || now - linedUpAt >= LINEUP_MILLIS) {
      linedUpAt = now;
      lineup =
          traversal.order.lineUp(
              queue,
              traversal.partition.name(),
              traversal.servedPartition(),
              app -> QueueOrder.hasAsks(app, traversal.servedPartition()));
    }
    return lineup.applications();
  }

  /** An application has ended the leaf's turn, as a rule to save up headroom for a large ask. */
  private static void stop(CSAssignment answer, VisitResult result) {
    result.limited = true;
    if (answer.getSkippedType() == CSAssignment.SkippedType.QUEUE_LIMIT) {
      result.keptBack = Resources.add(result.keptBack, result.limits.keptBack(result.available));
    }
  }

  /**
   * If an application lacks only devices, has the leaf keep back one container's worth, and says
   * so. Hadoop would keep back all the headroom, and idle the nodes that have no such device.
   */
  private boolean keepBackForDevices(FiCaSchedulerApp app, VisitResult result) {
    if (traversal.partition.minimumAllocation().length <= NodeState.FIRST_DEVICE) {
      return false;
    }
    Resource largest = Resources.none();
    for (SchedulerRequestKey key : app.getSchedulerKeys()) {
      Resource size = app.getPendingAsk(key, ResourceRequest.ANY).getPerAllocationResource();
      if (!result.limits.fits(size, result.available)) {
        largest = Resources.componentwiseMax(largest, size);
      }
    }
    if (!Amounts.hasDevices(largest)
        || largest.getMemorySize() > result.available.getMemorySize()
        || largest.getVirtualCores() > result.available.getVirtualCores()) {
      return false;
    }
    Resource further = Resources.subtract(largest, result.keptBack);
    Resource kept =
        Resources.componentwiseMax(
            Resources.componentwiseMin(further, result.available), Resources.none());
    result.limited = true;
    result.keepsDevices = true;
    result.keptBack = Resources.add(result.keptBack, kept);
    result.available = Resources.subtract(result.available, kept);
    return true;
  }

  private @Nullable Resource overUserLimit(FiCaSchedulerApp app, Limits limits) {
    UsersManager.User user = users.getUser(app.getUser());
    if (user == null) {
      return null;
    }
    boolean usual = user.getWeight() == 1;
    Resource limit = usual ? usualUserLimit : null;
    if (limit == null) {
      limit = limits.userLimit(app, traversal.mode);
      usualUserLimit = usual ? limit : usualUserLimit;
    }
    return limits.toUnreserve(app, user, limit);
  }

  /** Hadoop takes the headroom of other partitions from the queue's maximum. */
  private void publish(Resource limit, Limits limits) {
    if (traversal.partition.name().isEmpty() && !limit.equals(publishedLimit)) {
      limits.publish(queue, limit);
      publishedLimit = limit;
    }
  }

  private static boolean isProposal(CSAssignment answer) {
    return Amounts.isAnyAboveZero(answer.getResource());
  }
}

package io.heddle.rm.seam;

import java.util.Collections;
import java.util.Set;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceLimits;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.CandidateNodeSet;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.SimpleCandidateNodeSet;
import org.apache.hadoop.yarn.util.resource.ResourceCalculator;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * The arithmetic of limits that Hadoop's queues do on their way down to an application, in methods
 * that only they can call. It leaves out lazy preemption's killable containers.
 */
@InterfaceAudience.Private
public final class QueueLimits {
  static final String USER_AM_LIMIT = "getUserAMResourceLimitPerPartition";

  private static final boolean ROUNDS_MAXIMUM_DOWN = HadoopVersion.isBefore("3.4.0");

  /** No partition can have this name, so no queue has anything to place in it. */
  private static final CandidateNodeSet<FiCaSchedulerNode> NOWHERE =
      new SimpleCandidateNodeSet<>(Collections.emptyMap(), "<nowhere>");

  private final ResourceCalculator calculator;
  private final Resource cluster;
  private final boolean looksBeyondReservations;

  public QueueLimits(
      ResourceCalculator calculator, Resource cluster, boolean looksBeyondReservations) {
    this.calculator = calculator;
    this.cluster = cluster;
    this.looksBeyondReservations = looksBeyondReservations;
  }

  public static Resource maximumOf(CSQueue queue, String partition) {
    return ROUNDS_MAXIMUM_DOWN && queue.getParent() != null
        ? queue.getEffectiveMaxCapacityDown(partition, queue.getMinimumAllocation())
        : queue.getEffectiveMaxCapacity(partition);
  }

  public static Resource sizeOf(String partition, CapacityScheduler scheduler) {
    return scheduler
        .getRMContext()
        .getNodeLabelManager()
        .getResourceByLabel(partition, scheduler.getClusterResource());
  }

  /** A queue's {@code minimum-user-limit-percent}, as a share. Its type differs by version. */
  public static double leastUserShare(UsersManager users) {
    return ((Number) QueueOrderings.get(users, "getUserLimit")).doubleValue() / 100;
  }

  /** What the masters of an application's user may hold in its queue. */
  public static Resource masterLimitOfUser(FiCaSchedulerApp app, String partition) {
    return (Resource) QueueOrderings.get(app.getQueue(), USER_AM_LIMIT, partition, app.getUser());
  }

  /** Whether the application's user may have another container in a partition. */
  public static boolean isWithinUserLimit(
      FiCaSchedulerApp app, String partition, CapacityScheduler scheduler) {
    UsersManager.User user = usersOf(app).getUser(app.getUser());
    return user != null
        && Resources.lessThanOrEqual(
            scheduler.getResourceCalculator(),
            scheduler.getClusterResource(),
            user.getUsed(partition),
            userLimitOf(app, partition, scheduler));
  }

  /** Whether a user with this much could have another container, were the queue all theirs. */
  public static boolean isEverWithinUserLimit(
      Resource used, FiCaSchedulerApp app, String partition, CapacityScheduler scheduler) {
    CSQueue queue = (CSQueue) app.getQueue();
    UsersManager.User user = usersOf(app).getUser(app.getUser());
    float factor = usersOf(app).getUserLimitFactor();
    Resource guarantee = queue.getEffectiveCapacity(partition);
    if (factor < 0 || user == null || guarantee.equals(Resources.none())) {
      return true;
    }
    Resource limit =
        Resources.add(
            Resources.multiply(guarantee, factor * Math.max(1, user.getWeight())),
            queue.getMinimumAllocation());
    return Resources.lessThanOrEqual(
        scheduler.getResourceCalculator(), scheduler.getClusterResource(), used, limit);
  }

  /** What no container or reservation is charged for. */
  public static Resource unusedIn(String partition, CapacityScheduler scheduler) {
    return Resources.subtract(
        sizeOf(partition, scheduler),
        scheduler.getRootQueue().getQueueResourceUsage().getUsed(partition));
  }

  private static Resource userLimitOf(
      FiCaSchedulerApp app, String partition, CapacityScheduler scheduler) {
    return usersOf(app)
        .getComputedResourceLimitForActiveUsers(
            app.getUser(),
            scheduler.getClusterResource(),
            partition,
            SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY);
  }

  public static UsersManager usersOf(FiCaSchedulerApp app) {
    return (UsersManager) app.getQueue().getAbstractUsersManager();
  }

  public static boolean mayAccess(CSQueue queue, String partition) {
    Set<String> labels = queue.getAccessibleNodeLabels();
    return partition.isEmpty()
        || (labels != null
            && (labels.contains(partition) || labels.contains(RMNodeLabelsManager.ANY)));
  }

  /** Whether one amount is within another, in every type that counts. */
  public boolean fits(Resource smaller, Resource larger) {
    return calculator.fitsIn(smaller, larger);
  }

  /** What a queue may grow to, by what its parent has {@code available}. */
  public Resource allowedBy(CSQueue parent, Resource available, Resource used) {
    return calculator.roundDown(Resources.add(available, used), parent.getMinimumAllocation());
  }

  public boolean isBelow(Resource one, Resource other) {
    return calculator.compare(cluster, one, other) < 0;
  }

  /** Whether a queue that has reached its limit gets a turn, because it could give up some. */
  public boolean mayUnreserve(Resource used, Resource limit, Resource reserved) {
    return looksBeyondReservations
        && isBelow(Resources.none(), reserved)
        && isBelow(Resources.subtract(used, reserved), limit);
  }

  /** What a leaf that is saving up for a large ask keeps from the queues after it. */
  public Resource keptBack(Resource headroom) {
    return Resources.max(calculator, cluster, headroom, Resources.none());
  }

  /** The headroom that Hadoop holds an application's asks against. */
  public Resource headroomOf(FiCaSchedulerApp app, Resource queueHeadroom, String partition) {
    Resource reserved = app.getAppAttemptResourceUsage().getReserved(partition);
    return looksBeyondReservations && reserved.getMemorySize() > 0
        ? Resources.add(queueHeadroom, reserved)
        : queueHeadroom;
  }

  /** Whether an ask fails that check in every version: 3.3 compares dominant shares. */
  public boolean exceeds(Resource size, Resource headroom) {
    return !fits(size, headroom) && (!ROUNDS_MAXIMUM_DOWN || isBelow(headroom, size));
  }

  /**
   * What an application must unreserve to be within its user's limit: nothing if it is within, and
   * null if it cannot be.
   */
  public @Nullable Resource overUserLimit(
      FiCaSchedulerApp app, UsersManager.User user, Resource limit, String partition) {
    Resource used = user.getUsed(partition);
    if (!isBelow(limit, used)) {
      return Resources.none();
    }
    Resource reserved = app.getCurrentReservation();
    // Hadoop takes the use of the default partition here, whichever it is placing in.
    Resource rest =
        reserved.getMemorySize() == 0
            ? user.getUsed()
            : Resources.subtract(user.getUsed(), reserved);
    return looksBeyondReservations && !isBelow(limit, rest)
        ? Resources.subtract(used, limit)
        : null;
  }

  /** Gives a leaf the limit from which it works out the headroom that its AMs are told. */
  public void publish(CSQueue leaf, Resource limit) {
    leaf.assignContainers(
        cluster, NOWHERE, new ResourceLimits(limit), SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY);
  }

  /** Whether a queue's shares are amounts, which do not grow with its partition. */
  public static boolean isAbsolute(CSQueue queue, String partition) {
    return queue.getQueueResourceQuotas().getConfiguredMinResource(partition).getMemorySize() > 0;
  }
}

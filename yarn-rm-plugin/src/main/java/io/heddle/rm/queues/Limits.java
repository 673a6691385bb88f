package io.heddle.rm.queues;

import io.heddle.rm.hadoop.HadoopVersion;
import io.heddle.rm.hadoop.QueueGetters;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.placement.Reason;
import io.heddle.rm.report.Words;
import java.util.Collections;
import java.util.Set;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceLimits;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.QueueCapacities;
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
 * The limits of queues and users in one partition. This is Heddle's only copy of the arithmetic
 * that Hadoop does in methods that only its queues can call. It covers every ancestor and every
 * resource type that the calculator counts, and only the walk counts lazy preemption's killable
 * containers as headroom. It is good for as long as the cluster keeps its size.
 */
@InterfaceAudience.Private
public final class Limits {
  /** No partition can have this name, so no queue has anything to place in it. */
  private static final CandidateNodeSet<FiCaSchedulerNode> NOWHERE =
      new SimpleCandidateNodeSet<>(Collections.emptyMap(), "<nowhere>");

  private static final float ALMOST_ALL = 0.999f;
  private static final double ROUNDING = 1e-6;

  final String partition;
  private final CapacityScheduler scheduler;
  private final Ledger ledger;
  private final LimitsSource source;
  private final ResourceCalculator calculator;
  private final Resource cluster;
  private final boolean looksBeyondReservations;

  Limits(CapacityScheduler scheduler, Ledger ledger, String partition, LimitsSource source) {
    this.source = source;
    this.scheduler = scheduler;
    this.ledger = ledger;
    this.partition = partition;
    this.calculator = scheduler.getResourceCalculator();
    this.cluster = scheduler.getClusterResource();
    this.looksBeyondReservations = source.looksBeyondReservations.getAsBoolean();
  }

  public static boolean mayAccess(CSQueue queue, String partition) {
    Set<String> labels = queue.getAccessibleNodeLabels();
    return partition.isEmpty()
        || (labels != null
            && (labels.contains(partition) || labels.contains(RMNodeLabelsManager.ANY)));
  }

  public static UsersManager usersOf(FiCaSchedulerApp app) {
    return (UsersManager) app.getQueue().getAbstractUsersManager();
  }

  /** Whether a user's limit in a queue can change with which other users have asks. */
  public static boolean dependOnWhoIsActive(UsersManager users) {
    return QueueGetters.leastUserShare(users) < 1
        || users.getUsers().values().stream().anyMatch(user -> user.getWeight() < 1);
  }

  public Resource size() {
    return ledger.sizeOf(partition);
  }

  /** What no container or reservation is charged for. */
  public Resource unused() {
    return Resources.subtract(size(), used(scheduler.getRootQueue()));
  }

  /** Whether any ask names the partition. */
  public boolean isAskedFor() {
    return QueueOrder.hasAsks(scheduler.getRootQueue(), partition);
  }

  public Resource reserved() {
    return scheduler.getRootQueue().getQueueResourceUsage().getReserved(partition);
  }

  public Resource used(CSQueue queue) {
    return ledger.usedBy(queue, partition);
  }

  /** Without reservations. */
  public Resource running(CSQueue queue) {
    return Resources.subtract(used(queue), queue.getQueueResourceUsage().getReserved(partition));
  }

  public Resource used(FiCaSchedulerApp app) {
    Resource used = Resources.clone(app.getAppAttemptResourceUsage().getUsed(partition));
    if (ledger.differs()) {
      app.getLiveContainers().stream()
          .filter(one -> !ledger.counts(one) && partition.equals(one.getNodeLabelExpression()))
          .forEach(one -> Resources.subtractFrom(used, one.getAllocatedResource()));
    }
    return used;
  }

  public Resource guarantee(CSQueue queue) {
    return ledger.guaranteeOf(queue, partition);
  }

  public Resource maximum(CSQueue queue) {
    Resource maximum = ledger.maximumOf(queue, partition);
    return HadoopVersion.IS_3_3 && queue.getParent() != null ? roundDown(maximum, queue) : maximum;
  }

  /** The share of the partition that the application's user can count on while others want more. */
  public double userShare(FiCaSchedulerApp app) {
    double ofQueue = Math.min(1, QueueGetters.leastUserShare(usersOf(app)) * weightOf(app));
    return ofQueue * queueOf(app).getQueueCapacities().getAbsoluteCapacity(partition);
  }

  /** The share of a queue's guarantee that an amount is, by which siblings are ordered. */
  double ofGuarantee(Resource amount, CSQueue queue) {
    return guarantee(queue).getMemorySize() == 0
        ? Double.MAX_VALUE
        : calculator.divide(size(), amount, guarantee(queue));
  }

  /** The largest share that one amount has of another, in the types that count. */
  public double largestShare(Resource part, Resource whole) {
    return Amounts.share(part, whole, Amounts.typesOf(calculator));
  }

  /** The user's limit at this moment, which depends on what the queue's other users want. */
  public Resource userLimit(FiCaSchedulerApp app, SchedulingMode mode) {
    return usersOf(app)
        .getComputedResourceLimitForActiveUsers(app.getUser(), cluster, partition, mode);
  }

  /**
   * The most that {@link #userLimit} can come to: the queue's guarantee, times {@code
   * user-limit-factor}, times the user's weight. A user may pass a limit by one container.
   */
  public Resource userCeiling(FiCaSchedulerApp app) {
    CSQueue queue = queueOf(app);
    Resource minimum = queue.getMinimumAllocation();
    Resource guarantee = guarantee(queue);
    float factor = usersOf(app).getUserLimitFactor();
    Resource ofUsualUser =
        isUserBoundByMaximum(app)
            ? roundDown(maximum(queue), queue)
            : Resources.multiplyAndRoundDown(
                Resources.max(calculator, size(), guarantee, minimum), factor);
    return Resources.multiplyAndNormalizeDown(
        calculator, Resources.roundUp(calculator, ofUsualUser, minimum), weightOf(app), minimum);
  }

  /** Whether {@code user-limit-factor} does not count. */
  boolean isUserBoundByMaximum(FiCaSchedulerApp app) {
    return !HadoopVersion.IS_3_3
        && (usersOf(app).getUserLimitFactor() == -1
            || guarantee(queueOf(app)).equals(Resources.none()));
  }

  public PreemptionAdvice preemptionAdvice() {
    return new PreemptionAdvice(this, scheduler);
  }

  public ShareAdvice shareAdvice() {
    return new ShareAdvice(this, scheduler.getConfiguration());
  }

  /** Rounded up. */
  long percentOf(Resource part, Resource whole) {
    return (long) Math.ceil(100 * Math.min(1e6, largestShare(part, whole)));
  }

  public LimitAdvice advice() {
    return new LimitAdvice(this, source.inOwnRoom(partition), scheduler.getConfiguration());
  }

  /**
   * Why a queue's maximum allows an application no further container of a size; null if none
   * objects. A maximum that is the whole partition is no limit: then the cluster is full.
   *
   * @param hasReserved whether the ask has a reservation, which Hadoop lets it trade for a
   *     container
   */
  public @Nullable Reason checkQueues(FiCaSchedulerApp app, Resource size, boolean hasReserved) {
    for (CSQueue queue = queueOf(app); queue.getParent() != null; queue = queue.getParent()) {
      Resource headroom = headroom(queue);
      if (!fits(size, hasReserved ? headroomOf(app, headroom) : headroom) && hasOwnMaximum(queue)) {
        return new LimitReasons(this).atMaximum(queue, app, size);
      }
    }
    return null;
  }

  /** Whether Hadoop's commit would refuse a container that has nothing killed for it. */
  public boolean lacksHeadroom(
      FiCaSchedulerApp app, Resource size, boolean hasReserved, SchedulingMode mode) {
    return !fits(needed(app, size, hasReserved), unused())
        || (mode == SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY
            && checkQueues(app, size, hasReserved) != null);
  }

  /** The headroom that a container needs, which is less if reservations can give way to it. */
  public Resource needed(FiCaSchedulerApp app, Resource size, boolean hasReserved) {
    return hasReserved ? Resources.subtract(size, headroomOf(app, Resources.none())) : size;
  }

  /** What a queue's own maximum leaves; negative if it is over that. */
  public Resource headroom(CSQueue queue) {
    return queue.getParent() == null ? unused() : Resources.subtract(maximum(queue), used(queue));
  }

  /** A maximum that only repeats the parent's cannot be raised at this queue. */
  private boolean hasOwnMaximum(CSQueue queue) {
    if (queue.getParent().getParent() != null) {
      return !fits(maximum(queue.getParent()), maximum(queue));
    }
    // Hadoop may have rounded the whole partition down.
    return !fits(
            Resources.subtract(size(), scheduler.getMinimumResourceCapability()), maximum(queue))
        || (queue.getQueueCapacities().getAbsoluteMaximumCapacity(partition) < ALMOST_ALL
            && !fits(size(), maximum(queue)));
  }

  /** Likewise for the limit that its user has at this moment. */
  public @Nullable Reason checkUser(
      FiCaSchedulerApp app, SchedulingMode mode, boolean hasReserved) {
    UsersManager.User user = usersOf(app).getUser(app.getUser());
    Resource limit = userLimit(app, mode);
    if (user == null
        || !isBelow(limit, user.getUsed(partition))
        || (hasReserved && toUnreserve(app, user, limit) != null)) {
      return null;
    }
    boolean shared = usersOf(app).getNumActiveUsers() > 1 && isBelow(limit, userCeiling(app));
    return new LimitReasons(this).atUserLimit(app, user.getUsed(partition), limit, shared);
  }

  /** Whether its user may have no more here, even for one of its reservations in the partition. */
  public boolean isBeyondUserLimit(FiCaSchedulerApp app) {
    boolean hasReserved =
        Amounts.isAnyAboveZero(app.getAppAttemptResourceUsage().getReserved(partition));
    return checkUser(app, SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY, hasReserved) != null;
  }

  /**
   * What a user who is beyond {@link #userLimit} must lose of each type to be within it. A limit
   * that is a share of what the queue's users hold sinks with each loss.
   */
  public long[] userMustLose(FiCaSchedulerApp app) {
    Resource limit = userLimit(app, SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY);
    Resource used = usedByUser(app);
    double share = shareOfUse(app);
    double gain = share < 1 && isBelow(limit, userCeiling(app)) ? 1 - share : 1;
    // Of several types, only the one that the user has most of counts.
    long[] excess = new long[Amounts.typesOf(calculator)];
    double most = largestShare(limit, cluster);
    boolean tied = largestShare(used, cluster) <= most;
    for (int type = 0; type < excess.length; type++) {
      long allowed =
          tied
              ? Amounts.of(limit, type)
              : (long) (most * (double) Amounts.of(cluster, type) + ROUNDING);
      excess[type] =
          (long) Math.ceil((double) Math.max(0, Amounts.of(used, type) - allowed) / gain);
    }
    return excess;
  }

  /**
   * Whether the user could have another container once the holdings of the queue, and among them
   * the user's own, had changed by these amounts.
   */
  public boolean allowsUserAfter(FiCaSchedulerApp app, Resource ofQueue, Resource ofUser) {
    Resource limit = userLimit(app, SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY);
    Resource ceiling = userCeiling(app);
    Resource least = Resources.multiply(size(), userShare(app));
    double share = shareOfUse(app);
    if (share >= 1) {
      limit = ceiling;
    } else if (isBelow(limit, ceiling)
        && isBelow(Resources.add(least, queueOf(app).getMinimumAllocation()), limit)) {
      // Hadoop makes a limit of every type from the largest share that the queue holds.
      Resource held = used(queueOf(app));
      double growth =
          largestShare(Resources.add(held, ofQueue), size()) - largestShare(held, size());
      Resource moved = Resources.multiply(limit, 1 + share * growth / largestShare(limit, size()));
      limit =
          Resources.min(
              calculator, cluster, ceiling, Resources.max(calculator, cluster, least, moved));
    }
    return !isBelow(limit, Resources.add(usedByUser(app), ofUser));
  }

  /** The share of what the queue's users hold that is this one's limit, as if all weighed 1. */
  private static double shareOfUse(FiCaSchedulerApp app) {
    UsersManager users = usersOf(app);
    int active = users.getNumActiveUsers();
    return active < 2
        ? Math.max(1, weightOf(app))
        : weightOf(app) * Math.max(QueueGetters.leastUserShare(users), 1.0 / active);
  }

  /**
   * What the user holds beyond the limit that preemption goes by, which counts the users that are
   * not active too.
   */
  public Resource beyondUserShare(FiCaSchedulerApp app) {
    return Resources.subtract(
        usedByUser(app),
        usersOf(app)
            .getComputedResourceLimitForAllUsers(
                app.getUser(), cluster, partition, SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY));
  }

  public Resource usedByUser(FiCaSchedulerApp app) {
    UsersManager.User user = usersOf(app).getUser(app.getUser());
    return user == null ? Resources.none() : user.getUsed(partition);
  }

  /** Lowers a headroom to what the maximums of the application's queue and its parents leave. */
  public Resource withinMaximums(FiCaSchedulerApp app, Resource headroom) {
    Resource left = headroom;
    for (CSQueue queue = queueOf(app); queue.getParent() != null; queue = queue.getParent()) {
      if (hasOwnMaximum(queue)) {
        Resource own = Resources.componentwiseMax(headroom(queue), Resources.none());
        left = Resources.min(calculator, cluster, left, Resources.componentwiseMin(left, own));
      }
    }
    return left;
  }

  /** Like {@link #checkUser} for its user's {@link #userCeiling}, were the user to hold so much. */
  public @Nullable Reason checkUserCeiling(FiCaSchedulerApp app, Resource held) {
    Resource ceiling = userCeiling(app);
    return isBelow(ceiling, held)
        ? new LimitReasons(this).atUserLimit(app, held, ceiling, false)
        : null;
  }

  /**
   * Why an application could not have {@code more} beside what it runs, even if all other work
   * left; null if it could. {@code last} is the part that it would get last.
   */
  public @Nullable String whyNever(FiCaSchedulerApp app, Resource more, Resource last) {
    Resource whole = Resources.add(more, used(app));
    for (CSQueue queue = queueOf(app); queue != null; queue = queue.getParent()) {
      if (!fits(whole, maximum(queue))) {
        return new LimitReasons(this).neverWithinMaximum(queue, whole);
      }
    }
    return isBelow(userCeiling(app), Resources.subtract(whole, last))
        ? new LimitReasons(this).neverWithinUserCeiling(app, whole)
        : null;
  }

  /** Whether one amount is within another, in every type that counts. */
  public boolean fits(Resource smaller, Resource larger) {
    return calculator.fitsIn(smaller, larger);
  }

  /** Hadoop's other comparison, which goes by the largest share of the cluster. */
  public boolean isBelow(Resource one, Resource other) {
    return calculator.compare(cluster, one, other) < 0;
  }

  /** An amount in words, with the types that count. */
  public String describe(Resource amount) {
    return Words.amount(amount, Amounts.typesOf(calculator));
  }

  // The rest are the single steps of Hadoop's way down the queues, for QueueState.

  /** What a queue may grow to, by what its parent has {@code available}. */
  Resource allowedBy(CSQueue parent, Resource available, Resource used) {
    return calculator.roundDown(Resources.add(available, used), parent.getMinimumAllocation());
  }

  /** What lazy preemption has marked in a queue. A parent counts it as headroom. */
  public Resource killable(CSQueue queue) {
    return scheduler.getPreemptionManager().getKillableResource(queue.getQueuePath(), partition);
  }

  /** Whether a leaf may have marked containers killed, which is while it is below its guarantee. */
  boolean mayKill(CSQueue leaf) {
    QueueCapacities shares = leaf.getQueueCapacities();
    Resource guarantee = leaf.getQueueResourceQuotas().getEffectiveMinResource(partition);
    return guarantee.equals(Resources.none())
        ? shares.getAbsoluteUsedCapacity(partition) < shares.getAbsoluteCapacity(partition)
        : isBelow(used(leaf), guarantee);
  }

  /** Whether a queue that has reached its limit gets a turn, because it could give up some. */
  boolean mayUnreserve(Resource used, Resource limit, Resource reserved) {
    return looksBeyondReservations
        && isBelow(Resources.none(), reserved)
        && isBelow(Resources.subtract(used, reserved), limit);
  }

  /** What a leaf that is saving up for a large ask keeps from the queues after it. */
  Resource keptBack(Resource headroom) {
    return Resources.max(calculator, cluster, headroom, Resources.none());
  }

  /** The headroom that Hadoop holds an application's asks against. */
  Resource headroomOf(FiCaSchedulerApp app, Resource queueHeadroom) {
    Resource reserved = app.getAppAttemptResourceUsage().getReserved(partition);
    return looksBeyondReservations && reserved.getMemorySize() > 0
        ? Resources.add(queueHeadroom, reserved)
        : queueHeadroom;
  }

  /** Whether Hadoop would look at no node for an ask. Here 3.3 compares the largest shares. */
  boolean exceeds(Resource size, Resource headroom) {
    return !fits(size, headroom) && (!HadoopVersion.IS_3_3 || isBelow(headroom, size));
  }

  /**
   * What an application must unreserve to be within its user's limit: nothing if it is within, and
   * null if it cannot be.
   */
  @Nullable Resource toUnreserve(FiCaSchedulerApp app, UsersManager.User user, Resource limit) {
    Resource used = user.getUsed(partition);
    if (!isBelow(limit, used)) {
      return Resources.none();
    }
    Resource reserved = app.getCurrentReservation();
    // Hadoop takes the use of the default partition here, whichever it is placing in. So it gives a
    // turn even to a job with nothing to unreserve, which can only hold up the others.
    Resource rest = Resources.subtract(user.getUsed(), reserved);
    return looksBeyondReservations
            && !app.getReservedContainers().isEmpty()
            && !isBelow(limit, rest)
        ? Resources.subtract(used, limit)
        : null;
  }

  /** Gives a leaf the limit from which it works out the headroom that its AMs are told. */
  void publish(CSQueue leaf, Resource limit) {
    leaf.assignContainers(
        cluster, NOWHERE, new ResourceLimits(limit), SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY);
  }

  private Resource roundDown(Resource amount, CSQueue queue) {
    return Resources.normalizeDown(calculator, amount, queue.getMinimumAllocation());
  }

  static float weightOf(FiCaSchedulerApp app) {
    UsersManager.User user = usersOf(app).getUser(app.getUser());
    return user == null ? 1 : user.getWeight();
  }

  private static CSQueue queueOf(FiCaSchedulerApp app) {
    return (CSQueue) app.getQueue();
  }
}

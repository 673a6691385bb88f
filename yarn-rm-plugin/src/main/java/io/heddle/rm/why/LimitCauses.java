package io.heddle.rm.why;

import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.queues.PendingRequest;
import io.heddle.rm.queues.SchedulerParts;
import io.heddle.rm.queues.TrueLimits;
import io.heddle.rm.seam.QueueLimits;
import io.heddle.rm.seam.QueueOrderings;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractCSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/** The limits of queues and users as causes. Each method gives null if its limit does not bind. */
final class LimitCauses {
  private final SchedulerParts parts;
  private final CapacityScheduler scheduler;
  private final QueueLimits limits;
  private final Map<CSQueue, Set<FiCaSchedulerApp>> unadmitted = new HashMap<>();

  LimitCauses(SchedulerParts parts) {
    this.parts = parts;
    this.scheduler = parts.scheduler;
    this.limits =
        new QueueLimits(
            scheduler.getResourceCalculator(),
            scheduler.getClusterResource(),
            parts.manager.config().looksBeyondReservations);
  }

  /** What keeps a whole application from being scheduled. */
  @Nullable Reason ofApplication(FiCaSchedulerApp app) {
    if (!parts.isReady()) {
      return new Reason(
          Cause.RECOVERY,
          "The ResourceManager has just started, and waits for the nodes to report what they run.",
          YarnConfiguration.RM_WORK_PRESERVING_RECOVERY_SCHEDULING_WAIT_MS);
    } else if (!app.isRunnable()) {
      return parallelApps(app);
    }
    CSQueue queue = (CSQueue) app.getQueue();
    boolean admitted =
        !unadmitted
            .computeIfAbsent(queue, leaf -> new HashSet<>(QueueOrderings.awaitingAdmission(leaf)))
            .contains(app);
    // Without nodes no one is admitted, whatever the limits.
    return admitted || parts.nodes.partitions().isEmpty() ? null : masters(app, queue);
  }

  private Reason parallelApps(FiCaSchedulerApp app) {
    for (CSQueue queue = (CSQueue) app.getQueue(); queue != null; queue = queue.getParent()) {
      int most = ((AbstractCSQueue) queue).getMaxParallelApps();
      if (most < Integer.MAX_VALUE && runnableIn(queue) >= most) {
        return new Reason(
            Cause.PARALLEL_APPS,
            queue.getQueuePath()
                + " already runs the "
                + Words.count(most, "application")
                + " that it may run at once.",
            Words.key(queue, "max-parallel-apps"));
      }
    }
    int most = scheduler.getConfiguration().getMaxParallelAppsForUser(app.getUser());
    return most == Integer.MAX_VALUE
        ? new Reason(
            Cause.PARALLEL_APPS,
            "A limit on running applications held it when it was submitted. Hadoop looks again when another application ends.",
            Words.key((CSQueue) app.getQueue(), "max-parallel-apps"))
        : new Reason(
            Cause.PARALLEL_APPS,
            "User "
                + app.getUser()
                + " already runs the "
                + Words.count(most, "application")
                + " that one user may run at once.",
            Words.CAPACITY + "user." + app.getUser() + ".max-parallel-apps");
  }

  private static int runnableIn(CSQueue queue) {
    List<CSQueue> children = queue.getChildQueues();
    return children == null
        ? QueueOrderings.ofLeaf(queue).getNumSchedulableEntities()
            + QueueOrderings.awaitingAdmission(queue).size()
        : children.stream().mapToInt(LimitCauses::runnableIn).sum();
  }

  private Reason masters(FiCaSchedulerApp app, CSQueue queue) {
    String partition = app.getAppAMNodePartitionName();
    Resource size = app.getAMResource(partition);
    Resource used = queue.getQueueResourceUsage().getAMUsed(partition);
    Resource limit = queue.getQueueResourceUsage().getAMLimit(partition);
    String setting = Words.key(queue, partition, "maximum-am-resource-percent");
    UsersManager.User user = QueueLimits.usersOf(app).getUser(app.getUser());
    if (user == null || !limits.fits(Resources.add(used, size), limit)) {
      return new Reason(
          Cause.AM_LIMIT,
          "Queue's AM resource limit exceeded: ApplicationMasters hold "
              + amount(used)
              + " of the "
              + amount(limit)
              + " that "
              + queue.getQueuePath()
              + " allows them, and this one needs "
              + amount(size)
              + ".",
          setting);
    }
    return new Reason(
        Cause.AM_LIMIT,
        "User's AM resource limit exceeded: the ApplicationMasters of "
            + app.getUser()
            + " hold "
            + amount(user.getConsumedAMResources(partition))
            + " of the "
            + amount(QueueLimits.masterLimitOfUser(app, partition))
            + " that "
            + queue.getQueuePath()
            + " allows one user's, and this one needs "
            + amount(size)
            + ".",
        QueueLimits.usersOf(app).getUserLimitFactor() < 0
            ? setting
            : Words.key(queue, "user-limit-factor"));
  }

  /** In a partition that the ask only borrows, its queue has no maximum. */
  @Nullable Reason of(PendingRequest request, String partition) {
    if (!partition.equals(request.partition())) {
      return ofUser(request, partition, SchedulingMode.IGNORE_PARTITION_EXCLUSIVITY);
    }
    Reason queue = ofQueue(request, partition);
    if (queue != null) {
      return queue.savingUp();
    }
    Reason user = ofUser(request, partition, SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY);
    return user != null ? user : withoutLentRoom(request);
  }

  /** A maximum that is the whole partition is no limit: then the cluster is full. */
  private @Nullable Reason ofQueue(PendingRequest request, String partition) {
    Resource whole = QueueLimits.sizeOf(partition, scheduler);
    for (CSQueue queue = (CSQueue) request.app.getQueue();
        queue.getParent() != null;
        queue = queue.getParent()) {
      Resource maximum = QueueLimits.maximumOf(queue, partition);
      Resource used = queue.getQueueResourceUsage().getUsed(partition);
      Resource headroom = Resources.subtract(maximum, used);
      headroom =
          request.reservations() == 0
              ? headroom
              : limits.headroomOf(request.app, headroom, partition);
      // A maximum that only repeats the parent's cannot be raised here.
      boolean own =
          !limits.fits(
              queue.getParent().getParent() == null
                  ? Resources.subtract(whole, scheduler.getMinimumResourceCapability())
                  : QueueLimits.maximumOf(queue.getParent(), partition),
              maximum);
      if (own && limits.exceeds(request.resource, headroom)) {
        return new Reason(
            Cause.QUEUE_LIMIT,
            queue.getQueuePath()
                + " holds "
                + amount(used)
                + " of the "
                + amount(maximum)
                + " that it may have"
                + in(partition)
                + ", and a container needs "
                + amount(request.resource)
                + ".",
            Words.key(queue, partition, "maximum-capacity"));
      }
    }
    return null;
  }

  /** At a limit, Hadoop lets an ask trade one of its own reservations for a container. */
  private @Nullable Reason ofUser(PendingRequest request, String partition, SchedulingMode mode) {
    FiCaSchedulerApp app = request.app;
    CSQueue queue = (CSQueue) app.getQueue();
    UsersManager users = QueueLimits.usersOf(app);
    UsersManager.User user = users.getUser(app.getUser());
    Resource limit =
        users.getComputedResourceLimitForActiveUsers(
            app.getUser(), scheduler.getClusterResource(), partition, mode);
    if (user == null
        || !limits.isBelow(limit, user.getUsed(partition))
        || (request.reservations() > 0
            && limits.overUserLimit(app, user, limit, partition) != null)) {
      return null;
    }
    String holds =
        "User "
            + app.getUser()
            + " holds "
            + amount(user.getUsed(partition))
            + in(partition)
            + ", and "
            + queue.getQueuePath()
            + " allows ";
    float factor = users.getUserLimitFactor();
    Resource cap =
        Resources.subtract(
            Resources.multiply(queue.getEffectiveCapacity(partition), factor * user.getWeight()),
            queue.getMinimumAllocation());
    return users.getNumActiveUsers() <= 1 || (factor > 0 && limits.isBelow(cap, limit))
        ? new Reason(
            Cause.USER_LIMIT,
            holds + "one user " + amount(limit) + ".",
            Words.key(queue, "user-limit-factor"))
        : new Reason(
            Cause.USER_LIMIT,
            holds
                + amount(limit)
                + " while it is shared by "
                + users.getNumActiveUsers()
                + " users who want more.",
            Words.key(queue, "minimum-user-limit-percent"));
  }

  /** Hadoop's limits grow with lent room, but bind as before in the nodes' own. */
  private @Nullable Reason withoutLentRoom(PendingRequest request) {
    TrueLimits truth = new TrueLimits(parts);
    String partition = request.partition();
    CSQueue full = truth.queueAtMaximum(request);
    if (full != null) {
      return new Reason(
          Cause.QUEUE_LIMIT,
          full.getQueuePath()
              + " holds "
              + amount(parts.nodes.loans.ownUseOf(full, partition))
              + " of the "
              + amount(
                  parts.nodes.loans.trueShare(
                      full.getEffectiveMaxCapacity(partition), full, partition))
              + " that it may have outside lent room.",
          Words.key(full, partition, "maximum-capacity"));
    }
    return truth.bindsUser(request)
        ? new Reason(
            Cause.USER_LIMIT,
            "User "
                + request.user()
                + " holds all that "
                + request.queue()
                + " allows one user outside lent room.",
            Words.key((CSQueue) request.app.getQueue(), "user-limit-factor"))
        : null;
  }

  private static String in(String partition) {
    return partition.isEmpty() ? "" : " in partition " + partition;
  }

  private String amount(Resource resource) {
    return Words.amount(Amounts.toArray(resource, parts.nodes.types()));
  }
}

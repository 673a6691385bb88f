package io.heddle.rm;

import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceLimits;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivitiesLogger;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivitiesManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSAssignment;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.AssignmentInformation;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * Saves the walk through the queues when it could only end where the last one did: the application
 * that was just served is the only one waiting in its partition, and is within its limits. Hadoop's
 * commit checks those limits again, and every case that is less plain is left to the walk.
 */
final class Shortcut {
  private final CapacityScheduler scheduler;
  private final ActivitiesManager activities;

  // Who was served by the last round of this pass, and where.
  private @Nullable FiCaSchedulerApp served;
  private @Nullable Partition partition;

  Shortcut(CapacityScheduler scheduler, ActivitiesManager activities) {
    this.scheduler = scheduler;
    this.activities = activities;
  }

  /** Notes that a round has given an application a container. */
  void served(Round round, FiCaSchedulerApp app) {
    if (round.purpose == Round.Purpose.PLACE && isOwn(round)) {
      served = app;
      partition = round.partition;
    }
  }

  /** Called when a pass ends, since without the lock an application can move or finish. */
  void forget() {
    served = null;
    partition = null;
  }

  /** What the application proposes for this round, or null if the queues must be asked. */
  @Nullable CSAssignment propose(Round round) {
    FiCaSchedulerApp app = served;
    boolean continues = round.partition.equals(partition) && isOwn(round);
    forget();
    if (app == null || !continues || !isPlainCase(app, round)) {
      return null;
    }
    ResourceLimits limits = new ResourceLimits(scheduler.getClusterResource());
    limits.setHeadroom(headroom((CSQueue) app.getQueue(), round.partition.name));
    ActivitiesLogger.APP.startAppAllocationRecording(
        activities, null, System.currentTimeMillis(), app);
    CSAssignment proposal =
        app.assignContainers(scheduler.getClusterResource(), round, limits, round.mode, null);
    AssignmentInformation made = proposal.getAssignmentInformation();
    return made.getNumAllocations() + made.getNumReservations() > 0 ? proposal : null;
  }

  private static boolean isOwn(Round round) {
    return round.mode == SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY;
  }

  /** Killable containers and the application's reservations would each stretch its limits. */
  private boolean isPlainCase(FiCaSchedulerApp app, Round round) {
    String name = round.partition.name;
    return app.getAppAttemptResourceUsage()
            .getPending(name)
            .equals(scheduler.getRootQueue().getQueueResourceUsage().getPending(name))
        && round.partition.nodesWithKillable == 0
        && app.getReservedContainers().isEmpty()
        && isWithinUserLimit(app, round);
  }

  private boolean isWithinUserLimit(FiCaSchedulerApp app, Round round) {
    UsersManager users = (UsersManager) app.getQueue().getAbstractUsersManager();
    UsersManager.User user = users.getUser(app.getUser());
    Resource cluster = scheduler.getClusterResource();
    String name = round.partition.name;
    return user != null
        && Resources.lessThanOrEqual(
            scheduler.getResourceCalculator(),
            cluster,
            user.getUsed(name),
            users.getComputedResourceLimitForActiveUsers(app.getUser(), cluster, name, round.mode));
  }

  /** What a queue and all above it have left under their maximum. */
  private static Resource headroom(CSQueue queue, String partition) {
    Resource own =
        Resources.subtract(
            queue.getEffectiveMaxCapacity(partition),
            queue.getQueueResourceUsage().getUsed(partition));
    CSQueue parent = queue.getParent();
    return parent == null ? own : Resources.componentwiseMin(own, headroom(parent, partition));
  }
}

package io.heddle.rm.queues;

import io.heddle.rm.nodes.Partition;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceLimits;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSAssignment;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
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
final class SoleApplicationPath {
  private final CapacityScheduler scheduler;
  private final ActivityRecorder activities;

  // Who was served by the last walk of this pass, and where.
  private @Nullable FiCaSchedulerApp served;
  private @Nullable Partition partition;

  SoleApplicationPath(CapacityScheduler scheduler, ActivityRecorder activities) {
    this.scheduler = scheduler;
    this.activities = activities;
  }

  /** Notes that a walk has given an application a container. */
  void served(QueueWalk walk, FiCaSchedulerApp app) {
    if (walk.purpose == QueueWalk.Purpose.PLACE && !walk.borrows()) {
      served = app;
      partition = walk.partition;
    }
  }

  /** Called when a pass ends, since without the lock an application can move or finish. */
  void forget() {
    served = null;
    partition = null;
  }

  /** What the application proposes for this walk, or null if the queues must be asked. */
  @Nullable CSAssignment propose(QueueWalk walk) {
    FiCaSchedulerApp app = served;
    boolean continues = walk.partition.equals(partition) && !walk.borrows();
    forget();
    if (app == null || !continues || !isPlainCase(app, walk)) {
      return null;
    }
    ResourceLimits limits = new ResourceLimits(scheduler.getClusterResource());
    limits.setHeadroom(headroom((CSQueue) app.getQueue(), walk.partition.name()));
    activities.beginTurn(app);
    CSAssignment proposal =
        app.assignContainers(scheduler.getClusterResource(), walk, limits, walk.mode, null);
    AssignmentInformation made = proposal.getAssignmentInformation();
    return made.getNumAllocations() + made.getNumReservations() > 0 ? proposal : null;
  }

  /** Killable containers and the application's reservations would each stretch its limits. */
  private boolean isPlainCase(FiCaSchedulerApp app, QueueWalk walk) {
    String name = walk.partition.name();
    return app.getAppAttemptResourceUsage()
            .getPending(name)
            .equals(scheduler.getRootQueue().getQueueResourceUsage().getPending(name))
        && !walk.partition.hasKillable()
        && app.getReservedContainers().isEmpty()
        && isWithinUserLimit(app, walk);
  }

  private boolean isWithinUserLimit(FiCaSchedulerApp app, QueueWalk walk) {
    UsersManager users = (UsersManager) app.getQueue().getAbstractUsersManager();
    UsersManager.User user = users.getUser(app.getUser());
    Resource cluster = scheduler.getClusterResource();
    String name = walk.partition.name();
    return user != null
        && Resources.lessThanOrEqual(
            scheduler.getResourceCalculator(),
            cluster,
            user.getUsed(name),
            users.getComputedResourceLimitForActiveUsers(app.getUser(), cluster, name, walk.mode));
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

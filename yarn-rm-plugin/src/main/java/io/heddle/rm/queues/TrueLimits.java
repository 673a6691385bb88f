package io.heddle.rm.queues;

import io.heddle.rm.nodes.Loans;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.seam.QueueLimits;
import io.heddle.rm.select.Miss;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.ResourceCalculator;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * Holds what queues and users take of the nodes' own room to the limits that they would have
 * without lending. Hadoop's limits grow with what is borrowed, and would let them into the room
 * that another queue can count on.
 */
@InterfaceAudience.Private
public final class TrueLimits {
  private final SchedulerParts parts;
  private final Loans loans;

  public TrueLimits(SchedulerParts parts) {
    this.parts = parts;
    this.loans = parts.nodes.loans;
  }

  /** Null if the ask is within them. */
  @Nullable Miss objectionTo(PendingRequest request, Partition partition, long now) {
    if (!request.partition().equals(partition.name())
        || (!bindsUser(request) && queueAtMaximum(request) == null)) {
      return null;
    }
    // So the end of one of its own containers wakes it.
    request.state().filtered = true;
    return Miss.heldBack(partition, now + Miss.REFUSAL_MILLIS);
  }

  public boolean bindsUser(PendingRequest request) {
    return loans.any() && isOverUserLimit(request.app, reservedBy(request), request.partition());
  }

  /** The ask's queue, or one above it, that the ask would take over its maximum; null if none. */
  public @Nullable CSQueue queueAtMaximum(PendingRequest request) {
    for (CSQueue queue = (CSQueue) request.app.getQueue();
        loans.any() && queue.getParent() != null;
        queue = queue.getParent()) {
      if (isOverMaximum(
          queue, Resources.subtract(request.resource, reservedBy(request)), request.partition())) {
        return queue;
      }
    }
    return null;
  }

  /** A reservation is charged already, and may give way to the container. */
  private static Resource reservedBy(PendingRequest request) {
    return request.app.getAppAttemptResourceUsage().getReserved(request.partition());
  }

  private boolean isOverMaximum(CSQueue queue, Resource more, String partition) {
    return queue.getQueueCapacities().getAbsoluteMaximumCapacity(partition) < 1
        && !parts
            .scheduler
            .getResourceCalculator()
            .fitsIn(
                Resources.add(loans.ownUseOf(queue, partition), more),
                loans.trueShare(queue.getEffectiveMaxCapacity(partition), queue, partition));
  }

  /** Only {@code user-limit-factor} matters: the users of a queue share whatever it has. */
  private boolean isOverUserLimit(FiCaSchedulerApp app, Resource reserved, String partition) {
    CSQueue queue = (CSQueue) app.getQueue();
    UsersManager users = QueueLimits.usersOf(app);
    if (users.getUserLimitFactor() * queue.getQueueCapacities().getAbsoluteCapacity(partition)
        >= 1) {
      return false;
    }
    UsersManager.User user = users.getUser(app.getUser());
    Resource guarantee = queue.getEffectiveCapacity(partition);
    if (user == null || users.getUserLimitFactor() < 0 || guarantee.getMemorySize() == 0) {
      return false;
    }
    // All that the queue has borrowed may be this user's.
    Resource used =
        Resources.subtractFrom(
            Resources.subtract(user.getUsed(partition), reserved),
            loans.borrowedBy(queue.getQueuePath(), partition));
    ResourceCalculator calculator = parts.scheduler.getResourceCalculator();
    Resource limit =
        Resources.multiplyAndNormalizeUp(
            calculator,
            loans.trueShare(guarantee, queue, partition),
            users.getUserLimitFactor() * Math.max(1, user.getWeight()),
            queue.getMinimumAllocation());
    return !calculator.fitsIn(used, limit)
        && Resources.greaterThan(
            calculator, QueueLimits.sizeOf(partition, parts.scheduler), used, limit);
  }
}

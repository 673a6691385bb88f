package io.heddle.rm.feature.ramp;

import io.heddle.rm.hadoop.QueueGetters;
import io.heddle.rm.queues.Limits;
import java.util.Collection;
import java.util.List;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.FairOrderingPolicy;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * Says whether an application's growth would take, for good, room that someone else is guaranteed.
 */
final class Rivals {
  private final FiCaSchedulerApp app;
  private final CSQueue leaf;
  private final Limits limits;
  private final boolean byWork;
  private final boolean preemptionOnlyObserves;

  Rivals(FiCaSchedulerApp app, Limits limits, boolean byWork, boolean preemptionOnlyObserves) {
    this.app = app;
    this.leaf = (CSQueue) app.getQueue();
    this.limits = limits;
    this.byWork = byWork;
    this.preemptionOnlyObserves = preemptionOnlyObserves;
  }

  boolean inOtherQueues() {
    CSQueue root = leaf;
    while (root.getParent() != null) {
      root = root.getParent();
    }
    return (preemptionOnlyObserves || leaf.getPreemptionDisabled())
        && hasReached(limits.used(leaf), limits.guarantee(leaf))
        && anyBelow(root);
  }

  /** Where priority orders the queue, a more urgent job has a claim to all of it. */
  boolean inItsQueue() {
    if (leaf.getNumApplications() < 2
        || !(preemptionOnlyObserves || leaf.getIntraQueuePreemptionDisabled())) {
      return false;
    }
    boolean fair = isFair();
    boolean beyondJobsPart = fair && hasReached(limits.used(app), equalPart());
    boolean beyondUsersPart = hasReached(limits.usedByUser(app), userPart(app));
    for (FiCaSchedulerApp other : neighbours()) {
      if ((beyondJobsPart && mayClaimEqualPart(other))
          || (beyondUsersPart
              && !other.getUser().equals(app.getUser())
              && lacks(limits.usedByUser(other), userPart(other)))
          || ((!fair || byWork)
              && other.getPriority().getPriority() > app.getPriority().getPriority())) {
        return true;
      }
    }
    return false;
  }

  /** An order by work has already put a job that waits, or is less urgent, where it belongs. */
  private boolean mayClaimEqualPart(FiCaSchedulerApp other) {
    return !other.equals(app)
        && lacks(limits.used(other), equalPart())
        && !(byWork
            && (!other.getSchedulerKeys().isEmpty()
                || other.getPriority().getPriority() < app.getPriority().getPriority()));
  }

  /** Whether stock would serve it before others of its queue, whatever those have asked for. */
  boolean goesFirstInItsQueue() {
    if (isFair()) {
      return !hasReached(limits.used(app), equalPart());
    }
    int priority = app.getPriority().getPriority();
    return (QueueGetters.leastUserShare(Limits.usersOf(app)) < 1
            && !hasReached(limits.usedByUser(app), userPart(app)))
        || neighbours().stream().anyMatch(other -> other.getPriority().getPriority() < priority);
  }

  /** Only leaves with an application count. */
  private boolean anyBelow(CSQueue queue) {
    if (queue.getNumApplications() == 0 || queue.equals(leaf)) {
      return false;
    }
    List<CSQueue> children = queue.getChildQueues();
    return children == null
        ? lacks(limits.used(queue), limits.guarantee(queue))
        : children.stream().anyMatch(this::anyBelow);
  }

  /** One type is enough, since a container takes some of each. */
  private boolean hasReached(Resource used, Resource part) {
    return !lacks(used, part) || limits.largestShare(used, part) >= 1;
  }

  /** Whoever has all their GPUs may still want their memory. */
  private static boolean lacks(Resource used, Resource part) {
    return used.getMemorySize() < part.getMemorySize();
  }

  private Resource userPart(FiCaSchedulerApp of) {
    return Resources.multiply(limits.size(), limits.userShare(of));
  }

  private Resource equalPart() {
    return Resources.multiply(limits.guarantee(leaf), 1.0 / leaf.getNumApplications());
  }

  private boolean isFair() {
    return QueueGetters.orderOf(leaf) instanceof FairOrderingPolicy;
  }

  private Collection<FiCaSchedulerApp> neighbours() {
    return QueueGetters.orderOf(leaf).getSchedulableEntities();
  }
}

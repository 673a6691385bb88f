package io.heddle.rm.queues;

import io.heddle.rm.nodes.Amounts;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSAssignment;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * One queue in one traversal. Only its use changes; for anything else, the traversal builds a new
 * tree.
 */
abstract class QueueState {
  final QueueTraversal traversal;
  final CSQueue queue;
  final QueueRank rank;

  private final @Nullable ParentQueueState parent;
  private final Resource maximum;
  private final boolean accessible;

  /** The result of the last visit, if it came to nothing and the queue has not changed since. */
  private @Nullable VisitResult last;

  /** What the parent had available for that visit. */
  private Resource lastOffered = Resources.none();

  QueueState(
      QueueTraversal traversal, CSQueue queue, @Nullable ParentQueueState parent, int position) {
    String partition = traversal.partition.name();
    this.traversal = traversal;
    this.queue = queue;
    this.parent = parent;
    this.rank = new QueueRank(queue, partition, parent != null && parent.byPriority, position);
    this.maximum =
        traversal.servesUnlabelled()
            ? traversal.limits().size()
            : traversal.limits().maximum(queue);
    this.accessible = traversal.servesUnlabelled() || Limits.mayAccess(queue, partition);
    traversal.states.put(queue, this);
  }

  static QueueState of(
      QueueTraversal traversal, CSQueue queue, @Nullable ParentQueueState parent, int position) {
    return queue.getChildQueues() == null
        ? new LeafQueueState(traversal, queue, parent, position)
        : new ParentQueueState(traversal, queue, parent, position);
  }

  /**
   * Looks for an application that can be served.
   *
   * @param limit what the queue may grow to
   * @param result has the queue's headroom available, and takes what is found if nothing is
   */
  abstract @Nullable CSAssignment serve(
      QueueWalk walk, Resource used, Resource limit, VisitResult result);

  /**
   * The first proposal in this queue. If there is none, what was found is added to {@code above}.
   *
   * <p>The invariant: a visit is skipped only if it would come to nothing again, and would keep the
   * same headroom back from the queues after it. That holds while the queue is unchanged, no room
   * has come free that one of its asks waits for, and the parent's offer is neither large enough to
   * lift a limit that was met, nor so small that an ask would start to save up.
   *
   * <p>An example: a leaf has one ask for 8 GB, which no node has free, and is offered 20 GB. The
   * visit finds nothing, was not limited, and needed 8 GB. With any offer from 8 GB up, later
   * visits are skipped until a node gains 8 GB. Offered 6 GB, the leaf is visited: the ask now
   * exceeds its headroom, so Hadoop keeps those 6 GB back for it. That visit was limited, so the
   * next offer above 6 GB brings another.
   */
  final @Nullable CSAssignment visit(QueueWalk walk, VisitResult above) {
    Limits limits = above.limits;
    Resource offered = above.available;
    if (last != null
        && (!last.limited || limits.fits(offered, lastOffered))
        && !last.wake.isMet(walk.now)) {
      if (traversal.servesUnlabelled() || limits.fits(last.needed, offered)) {
        above.include(last);
        return null;
      }
      if (limits.fits(offered, Resources.none())) {
        // With nothing to take, there is nothing to keep back.
        above.wake.include(last.wake);
        above.limited = true;
        return null;
      }
    }
    last = null;
    Resource used = limits.used(queue);
    Resource allowed =
        parent == null
            ? Resources.add(offered, used)
            : limits.allowedBy(parent.queue, offered, used);
    boolean ownLimit = traversal.servesUnlabelled() || !limits.isBelow(allowed, maximum);
    Resource limit = ownLimit ? maximum : allowed;
    if (above.keepsDevices && !traversal.servesUnlabelled() && !limits.fits(limit, allowed)) {
      // The maximum would else hand out the devices that a queue ahead is saving up.
      ownLimit = false;
      limit = Resources.componentwiseMin(limit, allowed);
    }
    if (traversal.partition.hasKillable() && this instanceof ParentQueueState) {
      used = Resources.subtract(used, limits.killable(queue));
    }
    Resource headroom = Resources.subtract(limit, used);
    VisitResult result = new VisitResult(walk.newCondition(), limits, headroom);
    result.keepsDevices = above.keepsDevices;
    CSAssignment proposal = accessible ? serve(walk, used, limit, result) : null;
    if (proposal != null || walk.isCutShort()) {
      return proposal;
    }
    // Hadoop takes either the parent's allowance or the queue's maximum whole, by the largest
    // share.
    // So a larger offer can switch to the maximum, and that may be smaller in another type.
    result.limited |= !ownLimit && !limits.fits(result.needed, Resources.subtract(maximum, used));
    if (result.limited || !limits.fits(result.needed, headroom)) {
      result.needed = headroom;
    }
    // More from above does nothing for a queue at its own maximum.
    result.limited &= !ownLimit;
    result.keepsDevices &= Amounts.hasDevices(result.keptBack);
    last = result;
    lastOffered = offered;
    above.include(result);
    return null;
  }

  /** The queue's use or asks have changed, and so those of all above it. */
  final void changed() {
    last = null;
    if (parent != null) {
      parent.rankAgain(this);
      parent.changed();
    }
  }

  final boolean hasAsks() {
    return accessible && QueueOrder.hasAsks(queue, traversal.servedPartition());
  }

  final long sleepsUntil() {
    return last == null ? Long.MAX_VALUE : last.wake.until();
  }
}

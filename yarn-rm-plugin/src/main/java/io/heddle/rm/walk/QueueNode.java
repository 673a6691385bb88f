package io.heddle.rm.walk;

import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.seam.QueueLimits;
import io.heddle.rm.seam.QueueRank;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSAssignment;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/** One queue in one lane. Only its use changes; for anything else, the lane builds a new tree. */
abstract class QueueNode {
  final Lane lane;
  final CSQueue queue;
  final QueueRank rank;

  private final @Nullable ParentNode parent;
  private final Resource maximum;
  private final boolean accessible;

  /** Those of the last visit, if it came to nothing and the queue has not changed since. */
  private @Nullable Findings last;

  /** What the parent had available for that visit. */
  private Resource lastOffered = Resources.none();

  QueueNode(Lane lane, CSQueue queue, @Nullable ParentNode parent, int position) {
    String partition = lane.partition.name();
    this.lane = lane;
    this.queue = queue;
    this.parent = parent;
    this.rank = new QueueRank(queue, partition, parent != null && parent.byPriority, position);
    this.maximum = lane.borrows() ? lane.size() : QueueLimits.maximumOf(queue, partition);
    this.accessible = lane.borrows() || QueueLimits.mayAccess(queue, partition);
    lane.nodes.put(queue, this);
  }

  static QueueNode of(Lane lane, CSQueue queue, @Nullable ParentNode parent, int position) {
    return queue.getChildQueues() == null
        ? new LeafNode(lane, queue, parent, position)
        : new ParentNode(lane, queue, parent, position);
  }

  /**
   * Looks for an application that can be served.
   *
   * @param limit what the queue may grow to
   * @param findings has the queue's headroom available, and takes what is found if nothing is
   */
  abstract @Nullable CSAssignment serve(
      LaneWalk walk, Resource used, Resource limit, Findings findings);

  /** The first proposal in this queue. If there is none, the reason is added to {@code above}. */
  final @Nullable CSAssignment visit(LaneWalk walk, Findings above) {
    QueueLimits limits = above.limits;
    Resource offered = above.available;
    if (last != null
        && (!last.limited || limits.fits(offered, lastOffered))
        && !last.sleep.isOver(walk.now)) {
      if (lane.borrows() || limits.fits(last.needed, offered)) {
        above.include(last);
        return null;
      }
      if (limits.fits(offered, Resources.none())) {
        // With nothing to take, there is nothing to keep back.
        above.sleep.include(last.sleep);
        above.limited = true;
        return null;
      }
    }
    last = null;
    Resource used = queue.getQueueResourceUsage().getUsed(lane.partition.name());
    Resource allowed =
        parent == null
            ? Resources.add(offered, used)
            : limits.allowedBy(parent.queue, offered, used);
    boolean ownLimit = lane.borrows() || !limits.isBelow(allowed, maximum);
    Resource limit = ownLimit ? maximum : allowed;
    Resource headroom = Resources.subtract(limit, used);
    Findings findings = new Findings(walk.newSleep(), limits, headroom);
    CSAssignment proposal = accessible ? serve(walk, used, limit, findings) : null;
    if (proposal != null) {
      return proposal;
    }
    // With several types, more from above can make the queue's own maximum the limit in all of
    // them.
    findings.limited |=
        !ownLimit && !limits.fits(findings.needed, Resources.subtract(maximum, used));
    if (findings.limited || !limits.fits(findings.needed, headroom)) {
      findings.needed = headroom;
    }
    // More from above does nothing for a queue at its own maximum.
    findings.limited &= !ownLimit;
    last = findings;
    lastOffered = offered;
    above.include(findings);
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
    return accessible
        && Amounts.isAnyAboveZero(queue.getQueueResourceUsage().getPending(lane.servedPartition()));
  }

  final long sleepsUntil() {
    return last == null ? Long.MAX_VALUE : last.sleep.until();
  }
}

package io.heddle.rm.queues;

import io.heddle.rm.seam.LocalityDelayBypass;
import io.heddle.rm.seam.QueueLimits;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceLimits;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSAssignment;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.jspecify.annotations.Nullable;

/** Takes a {@link QueueWalk} through the queues, to what they propose. */
final class QueueWalker {
  private final CapacityScheduler scheduler;
  private final LocalityDelayBypass bypass;

  QueueWalker(CapacityScheduler scheduler, LocalityDelayBypass bypass) {
    this.scheduler = scheduler;
    this.bypass = bypass;
  }

  /**
   * The proposal, if there is one. Hadoop's own walk gives the same, at a cost that grows with all
   * that waits. But only it records activities, and counts lazy preemption's victims as headroom.
   */
  @Nullable CSAssignment propose(QueueWalk walk, boolean recorded) {
    boolean asHadoop =
        recorded || walk.purpose != QueueWalk.Purpose.PLACE || walk.partition.hasKillable();
    walk.begin();
    try {
      CSAssignment proposal =
          bypass.during(() -> asHadoop ? askHadoop(walk) : walk.lane.propose(walk));
      if (proposal != null) {
        proposal.setSchedulingMode(walk.lane.mode);
      }
      return proposal;
    } finally {
      walk.end();
    }
  }

  /** The queue and the limits are those that the stock loop takes in each case. */
  private CSAssignment askHadoop(QueueWalk walk) {
    CSQueue queue = scheduler.getRootQueue();
    String limiting = walk.lane.servedPartition();
    if (walk.node != null && walk.purpose == QueueWalk.Purpose.FULFIL) {
      ApplicationAttemptId holder = walk.node.getReservedContainer().getApplicationAttemptId();
      queue = (CSQueue) scheduler.getApplicationAttempt(holder).getQueue();
      limiting = RMNodeLabelsManager.NO_LABEL;
    }
    Resource cluster = scheduler.getClusterResource();
    ResourceLimits limits = new ResourceLimits(QueueLimits.sizeOf(limiting, scheduler));
    CSAssignment proposal = queue.assignContainers(cluster, walk, limits, walk.lane.mode);
    if (walk.purpose == QueueWalk.Purpose.PLACE) {
      walk.lane.keptBack = limits.getBlockedHeadroom();
    }
    return proposal;
  }
}

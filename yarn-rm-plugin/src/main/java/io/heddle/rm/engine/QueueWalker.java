package io.heddle.rm.engine;

import static java.util.Objects.requireNonNull;

import io.heddle.rm.hadoop.LocalityDelayBypass;
import io.heddle.rm.queues.ApplicationOrder;
import io.heddle.rm.queues.LimitsSource;
import io.heddle.rm.queues.QueueTraversals;
import java.util.function.Supplier;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceLimits;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSAssignment;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.jspecify.annotations.Nullable;

/** Takes an {@link AskWalk} through the queues, to what they propose. */
@InterfaceAudience.Private
public final class QueueWalker {
  final QueueTraversals traversals;
  private final CapacityScheduler scheduler;
  private final LimitsSource limits;
  private final LocalityDelayBypass bypass;

  public QueueWalker(
      CapacityScheduler scheduler,
      LimitsSource limits,
      ApplicationOrder order,
      LocalityDelayBypass bypass) {
    this.traversals = new QueueTraversals(scheduler, limits, order);
    this.scheduler = scheduler;
    this.limits = limits;
    this.bypass = bypass;
  }

  /**
   * The proposal, if there is one. Hadoop's own walk gives the same, at a cost that grows with all
   * that waits. But only it records the queues' activities.
   */
  @Nullable CSAssignment propose(AskWalk walk, boolean recorded) {
    if (walk.node != null && walk.purpose == AskWalk.Purpose.FULFIL) {
      // The stock loop takes the default partition's size here, whichever the node is in.
      ApplicationAttemptId holder = walk.node.getReservedContainer().getApplicationAttemptId();
      CSQueue leaf = (CSQueue) scheduler.getApplicationAttempt(holder).getQueue();
      return proposeFrom(leaf, walk, wholeOf(RMNodeLabelsManager.NO_LABEL));
    } else if (!recorded && walk.purpose == AskWalk.Purpose.PLACE) {
      return during(walk, () -> walk.traversal.propose(walk));
    }
    ResourceLimits whole = wholeOf(walk.traversal.servedPartition());
    CSAssignment proposal = proposeFrom(scheduler.getRootQueue(), walk, whole);
    if (walk.purpose == AskWalk.Purpose.PLACE) {
      walk.traversal.keptBack = whole.getBlockedHeadroom();
    }
    return proposal;
  }

  /** Hadoop's own walk, from a queue down. */
  CSAssignment proposeFrom(CSQueue queue, AskWalk walk, ResourceLimits within) {
    return requireNonNull(
        during(
            walk,
            () ->
                queue.assignContainers(
                    scheduler.getClusterResource(), walk, within, walk.traversal.mode)));
  }

  ResourceLimits wholeOf(String partition) {
    return new ResourceLimits(limits.inHadoop(partition).size());
  }

  Resource minimumAllocation() {
    return scheduler.getMinimumResourceCapability();
  }

  private @Nullable CSAssignment during(AskWalk walk, Supplier<@Nullable CSAssignment> propose) {
    walk.begin();
    try {
      CSAssignment proposal = bypass.during(propose);
      if (proposal != null) {
        proposal.setSchedulingMode(walk.traversal.mode);
      }
      return proposal;
    } finally {
      walk.end();
    }
  }
}

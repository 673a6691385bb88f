package io.heddle.rm.queues;

import io.heddle.rm.seam.LocalityDelayBypass;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceLimits;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSAssignment;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;

/** Takes a {@link QueueWalk} through Hadoop's queues, to what they propose. */
final class QueueWalker {
  private final CapacityScheduler scheduler;
  private final ActivityRecorder activities;
  private final LocalityDelayBypass bypass;
  private final SoleApplicationPath soleApplication;

  QueueWalker(SchedulerParts parts, ActivityRecorder activities, LocalityDelayBypass bypass) {
    this.scheduler = parts.scheduler;
    this.activities = activities;
    this.bypass = bypass;
    this.soleApplication = new SoleApplicationPath(scheduler, activities);
  }

  CSAssignment propose(QueueWalk walk) {
    try {
      CSAssignment proposal = bypass.during(() -> ask(walk));
      proposal.setSchedulingMode(walk.mode);
      return proposal;
    } finally {
      walk.end();
    }
  }

  /** Notes that a walk has given an application a container. */
  void served(QueueWalk walk, FiCaSchedulerApp app) {
    soleApplication.served(walk, app);
  }

  /** Called when a pass ends, since without the lock an application can move or finish. */
  void forget() {
    soleApplication.forget();
  }

  private CSAssignment ask(QueueWalk walk) {
    // A recording is of the walk, so there must be one.
    if (walk.purpose != QueueWalk.Purpose.PLACE || activities.isRecording()) {
      soleApplication.forget();
    }
    CSAssignment direct = soleApplication.propose(walk);
    if (direct != null) {
      return direct;
    }
    // The queue and the limits are those that the stock loop takes in each case.
    CSQueue queue = scheduler.getRootQueue();
    String limiting = walk.servedPartition();
    if (walk.node != null && walk.purpose == QueueWalk.Purpose.FULFIL) {
      ApplicationAttemptId holder = walk.node.getReservedContainer().getApplicationAttemptId();
      queue = (CSQueue) scheduler.getApplicationAttempt(holder).getQueue();
      limiting = RMNodeLabelsManager.NO_LABEL;
    }
    Resource cluster = scheduler.getClusterResource();
    ResourceLimits limits =
        new ResourceLimits(
            scheduler.getRMContext().getNodeLabelManager().getResourceByLabel(limiting, cluster));
    return queue.assignContainers(cluster, walk, limits, walk.mode);
  }
}

package io.heddle.rm.engine;

import io.heddle.rm.hadoop.NodeBooks;
import io.heddle.rm.hadoop.PreemptionGuard;
import io.heddle.rm.hadoop.QueueBooks;
import io.heddle.rm.nodes.SchedulerLock;
import java.util.Set;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAttemptRemovedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppRemovedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerPreemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeLabelsUpdateSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;

/** Surrounds Hadoop's handling of an event with the seam that mends what it gets wrong. */
@InterfaceAudience.Private
public final class EventRepairs {
  private EventRepairs() {}

  public static void around(
      SchedulerEvent event, CapacityScheduler scheduler, SchedulerLock lock, Runnable hadoop) {
    if (event instanceof AppAttemptRemovedSchedulerEvent) {
      QueueBooks.removeAttempt(scheduler, (AppAttemptRemovedSchedulerEvent) event, hadoop);
    } else if (event instanceof AppRemovedSchedulerEvent) {
      QueueBooks.beforeRemoval(scheduler, ((AppRemovedSchedulerEvent) event).getApplicationID());
      hadoop.run();
    } else if (event instanceof ContainerPreemptEvent) {
      PreemptionGuard.handle(scheduler, (ContainerPreemptEvent) event, hadoop);
    } else if (event instanceof NodeAddedSchedulerEvent) {
      hadoop.run();
      NodeBooks.afterJoining(
          scheduler, ((NodeAddedSchedulerEvent) event).getAddedRMNode().getNodeID());
    } else if (event instanceof NodeLabelsUpdateSchedulerEvent) {
      Set<NodeId> ids = ((NodeLabelsUpdateSchedulerEvent) event).getUpdatedNodeToLabels().keySet();
      lock.holdEnds();
      try {
        NodeBooks.relabel(scheduler, ids, hadoop);
      } finally {
        lock.resumeEnds();
      }
    } else {
      hadoop.run();
    }
  }
}

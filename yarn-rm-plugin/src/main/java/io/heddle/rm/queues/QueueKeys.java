package io.heddle.rm.queues;

import io.heddle.rm.hadoop.QueueGetters;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.ManagedParentQueue;

/** The keys that configure a queue. One that was created on demand takes its parent's template. */
@InterfaceAudience.Private
public final class QueueKeys {
  private QueueKeys() {}

  public static String of(CSQueue queue, String name) {
    String path = queue.getQueuePath();
    if (queue.getParent() instanceof ManagedParentQueue) {
      path = queue.getParent().getQueuePath() + ".leaf-queue-template";
    } else if (QueueGetters.isDynamic(queue) && !name.endsWith("capacity")) {
      // Its own capacities go before the template's, and only they count in a labelled partition.
      path =
          queue.getParent().getQueuePath()
              + ".auto-queue-creation-v2."
              + (queue.getChildQueues() == null ? "leaf-template" : "parent-template");
    }
    return CapacitySchedulerConfiguration.PREFIX + path + "." + name;
  }

  /** One of those that a queue has for each partition. */
  public static String of(CSQueue queue, String partition, String name) {
    return of(
        queue, partition.isEmpty() ? name : "accessible-node-labels." + partition + "." + name);
  }

  static boolean isOnDemand(CSQueue queue) {
    return queue.getParent() instanceof ManagedParentQueue || QueueGetters.isDynamic(queue);
  }
}

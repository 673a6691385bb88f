package io.heddle.rm.queues;

import io.heddle.rm.hadoop.QueueGetters;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.ManagedParentQueue;
import org.jspecify.annotations.Nullable;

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

  /** The deepest queue whose path a key begins with, if any. */
  public static @Nullable CSQueue queueOf(String key, CapacityScheduler scheduler) {
    if (!key.startsWith(CapacitySchedulerConfiguration.PREFIX + "root.")) {
      return null;
    }
    CSQueue deepest = null;
    int start = CapacitySchedulerConfiguration.PREFIX.length();
    for (int end = key.indexOf('.', start); end >= 0; end = key.indexOf('.', end + 1)) {
      CSQueue queue = scheduler.getQueue(key.substring(start, end));
      if (queue == null) {
        break;
      }
      deepest = queue;
    }
    return deepest;
  }

  static boolean isOnDemand(CSQueue queue) {
    return queue.getParent() instanceof ManagedParentQueue || QueueGetters.isDynamic(queue);
  }
}

package io.heddle.rm.feature.preempt;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;

/**
 * The headroom that one container would lack, under each maximum above it and in its partition,
 * once the other clearings had ended. Only a victim below such a queue gives that back.
 */
final class Shortage {
  /** Debtors' reservations, which are charged like containers, and go before any of those. */
  final List<RMContainer> reservations = new ArrayList<>();

  private final Map<CSQueue, long[]> byQueue = new LinkedHashMap<>();

  void add(CSQueue queue, long[] lacking) {
    byQueue.put(queue, lacking);
  }

  boolean isNone() {
    return byQueue.isEmpty();
  }

  /**
   * Whether the end of one of an application's containers would give back some of all that lacks.
   */
  boolean isEasedBy(FiCaSchedulerApp app) {
    return byQueue.keySet().stream().allMatch(queue -> isBelow(app, queue));
  }

  /** What a node lacks, followed by what each queue does. */
  long[] after(long[] onNode) {
    long[] all = onNode;
    for (long[] lacking : byQueue.values()) {
      all = ArrayUtils.addAll(all, lacking);
    }
    return all;
  }

  /** What the end of a container gives of each, in the same order. */
  long[] freedBy(FiCaSchedulerApp app, long[] size) {
    long[] all = size;
    for (CSQueue queue : byQueue.keySet()) {
      all = ArrayUtils.addAll(all, isBelow(app, queue) ? size : new long[size.length]);
    }
    return all;
  }

  static boolean isBelow(FiCaSchedulerApp app, CSQueue queue) {
    return (((CSQueue) app.getQueue()).getQueuePath() + ".").startsWith(queue.getQueuePath() + ".");
  }
}

package io.heddle.rm.explain;

import io.heddle.rm.hadoop.QueueGetters;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;

/** Whom the limits on masters keep waiting. It reads each leaf once, so it serves one survey. */
final class Admissions {
  private final Map<CSQueue, Set<FiCaSchedulerApp>> waiting = new HashMap<>();

  boolean isAwaitedBy(FiCaSchedulerApp app) {
    return waiting
        .computeIfAbsent(
            (CSQueue) app.getQueue(), leaf -> new HashSet<>(QueueGetters.awaitingAdmission(leaf)))
        .contains(app);
  }
}

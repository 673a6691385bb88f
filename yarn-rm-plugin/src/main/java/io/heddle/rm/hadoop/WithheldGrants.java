package io.heddle.rm.hadoop;

import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.Allocation;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.jspecify.annotations.Nullable;

/** The part of Hadoop's allocate call that takes asks in, without the part that pulls grants. */
@InterfaceAudience.Private
public final class WithheldGrants {
  private WithheldGrants() {}

  /** Takes normalised asks, and gives a reply that has the headroom and nothing else. */
  public static Allocation takeIn(
      FiCaSchedulerApp app,
      List<ResourceRequest> asks,
      @Nullable List<String> blacklistAdditions,
      @Nullable List<String> blacklistRemovals) {
    if (app.updateResourceRequests(asks)) {
      QueueGetters.orderOf((CSQueue) app.getQueue()).demandUpdated(app);
    }
    app.updateBlacklist(blacklistAdditions, blacklistRemovals);
    Resource headroom = app.getHeadroom();
    app.setApplicationHeadroomForMetrics(headroom);
    return new Allocation(
        new ArrayList<>(),
        headroom,
        null,
        null,
        null,
        new ArrayList<>(),
        new ArrayList<>(),
        new ArrayList<>(),
        new ArrayList<>(),
        new ArrayList<>(),
        new ArrayList<>(),
        new ArrayList<>());
  }

  /** Whether Hadoop takes the grants that a call delivers off the counts that the call restates. */
  public static boolean areSubtractedOnDelivery(CapacityScheduler scheduler) {
    return !HadoopVersion.isBefore("3.5.0")
        && scheduler
            .getConfig()
            .getBoolean("yarn.resourcemanager.scheduler.autocorrect.container.allocation", false);
  }
}

package io.heddle.rm.engine;

import io.heddle.rm.queues.LimitsSource;
import java.util.Iterator;
import java.util.Set;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.Allocation;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * Corrects the headroom in a master's reply. Hadoop works it out from a limit that a leaf learns
 * only when it has a turn, and a leaf under a parent that is full has none. After a move, it even
 * asks the old queue.
 */
@InterfaceAudience.Private
public final class Headroom {
  private final LimitsSource limits;
  private final Features features;

  public Headroom(LimitsSource limits, Features features) {
    this.limits = limits;
    this.features = features;
  }

  /** Needs no lock. Over several partitions Hadoop gives a sum, which is left as it is. */
  public Allocation correct(FiCaSchedulerApp app, Allocation reply) {
    Resource told = reply.getResourceLimit();
    Set<String> partitions = app.getAppSchedulingInfo().getRequestedPartitions();
    if (partitions.size() < 2) {
      Iterator<String> only = partitions.iterator();
      told = limits.inHadoop(only.hasNext() ? only.next() : "").withinMaximums(app, told);
    }
    told = Resources.componentwiseMax(features.headroom(app, told), Resources.none());
    // The reply to an attempt that has stopped is shared by all.
    if (!told.equals(reply.getResourceLimit())) {
      reply.setResourceLimit(told);
    }
    return reply;
  }
}

package io.heddle.rm.hadoop;

import java.util.function.Supplier;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSAssignment;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.jspecify.annotations.Nullable;

/**
 * Ends Hadoop's delays for locality and for using a non-exclusive partition. It counts them in
 * nodes visited, up to the size of the cluster; Heddle visits one node and has done the waiting
 * itself. With one missed turn, and one node in the cluster, they are all over.
 */
@InterfaceAudience.Private
public final class LocalityDelayBypass {
  /** Needs no lock: a thread only ever finds itself here if it put itself here. */
  private @Nullable Thread walker;

  /** Gives an ask that names places its missed turn. */
  public static void missOneTurn(FiCaSchedulerApp app, SchedulerRequestKey key) {
    if (app.getSchedulingOpportunities(key) == 0) {
      app.addSchedulingOpportunity(key);
    }
  }

  /** Has the cluster seem to have one node, to this thread, while it asks the queues. */
  public @Nullable CSAssignment during(Supplier<@Nullable CSAssignment> walk) {
    walker = Thread.currentThread();
    try {
      return walk.get();
    } finally {
      walker = null;
    }
  }

  /** Whether the scheduler's {@code getNumClusterNodes} must answer 1. */
  public boolean isOnThisThread() {
    return Thread.currentThread().equals(walker);
  }
}

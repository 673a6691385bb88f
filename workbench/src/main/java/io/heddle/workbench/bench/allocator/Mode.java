package io.heddle.workbench.bench.allocator;

import io.heddle.workbench.cluster.sim.SimCluster;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** The schedulers, and the modes of the Capacity Scheduler, that the allocator must work with. */
public enum Mode {
  SINGLE,
  SINGLE_ASYNC,
  MULTI,
  MULTI_ASYNC,
  FAIR,
  HEDDLE;

  private static final String CAPACITY = "yarn.scheduler.capacity.";
  private static final String SERVER = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.";

  private static final int SORTING_MILLIS = 200;

  /** Stock multi-node scheduling does not see a new node until its timer has sorted the nodes. */
  void awaitSorting() {
    if (this == MULTI || this == MULTI_ASYNC) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(2 * SORTING_MILLIS));
    }
  }

  /** Whether the scheduler places on threads of its own, which no heartbeat waits for. */
  public boolean asynchronous() {
    return this == SINGLE_ASYNC || this == MULTI_ASYNC;
  }

  public SimCluster.Builder cluster() {
    SimCluster.Builder builder = SimCluster.builder();
    builder.set(CAPACITY + "schedule-asynchronously.enable", asynchronous());
    return switch (this) {
      case SINGLE, SINGLE_ASYNC -> builder;
      case MULTI, MULTI_ASYNC ->
          builder
              .set(CAPACITY + "multi-node-placement-enabled", true)
              .set(CAPACITY + "multi-node-sorting.policy.names", "usage")
              .set(CAPACITY + "multi-node-sorting.policy", "usage")
              .set(CAPACITY + "multi-node-sorting.policy.usage.sorting-interval.ms", SORTING_MILLIS)
              .set(
                  CAPACITY + "multi-node-sorting.policy.usage.class",
                  SERVER + "placement.ResourceUsageMultiNodeLookupPolicy");
      case FAIR -> builder.set(YarnConfiguration.RM_SCHEDULER, SERVER + "fair.FairScheduler");
      case HEDDLE -> builder.heddle();
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}

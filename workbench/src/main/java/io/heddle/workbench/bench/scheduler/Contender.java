package io.heddle.workbench.bench.scheduler;

import io.heddle.workbench.cluster.sim.SimCluster;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.ResourceUsageMultiNodeLookupPolicy;

/** A scheduler and its settings. Each has four equal queues that may use the whole cluster. */
enum Contender {
  SINGLE("stock single-node"),
  SINGLE_TUNED("stock single-node, 100 a heartbeat"),
  MULTI("stock multi-node"),
  MULTI_TUNED("stock multi-node, 100 a heartbeat"),
  MULTI_ASYNC("stock multi-node, asynchronous"),
  HEDDLE("Heddle");

  static final List<String> QUEUES = List.of("a", "b", "c", "d");
  static final String GPU = "yarn.io/gpu";

  private static final String CAPACITY = "yarn.scheduler.capacity.";
  private static final String POLICY = CAPACITY + "multi-node-sorting.policy";

  final String title;

  Contender(String title) {
    this.title = title;
  }

  /** The contender whose running cluster {@link #tuning} turns into this one's. */
  Contender base() {
    return switch (this) {
      case SINGLE_TUNED -> SINGLE;
      case MULTI_TUNED -> MULTI;
      default -> this;
    };
  }

  /** The settings that a queue refresh can change. */
  Map<String, String> tuning() {
    return Map.of(
        CAPACITY + "per-node-heartbeat.maximum-offswitch-assignments",
        base() == this ? "1" : "100");
  }

  /** Hadoop's policy sorts once a second, and until then offers no node that has just joined. */
  void sortNodes(SimCluster cluster) {
    if (this != HEDDLE && base() != SINGLE) {
      cluster
          .context()
          .getMultiNodeSortingManager()
          .getMultiNodePolicy(ResourceUsageMultiNodeLookupPolicy.class.getName())
          .reSortClusterNodes();
    }
  }

  SimCluster start(int resources) {
    SimCluster.Builder builder = SimCluster.builder().setAll(tuning());
    builder.set(CAPACITY + "root.queues", String.join(",", QUEUES));
    for (String queue : QUEUES) {
      builder.set(CAPACITY + "root." + queue + ".capacity", 100 / QUEUES.size());
      builder.set(CAPACITY + "root." + queue + ".user-limit-factor", QUEUES.size());
    }
    if (resources > 1) {
      builder.dominantResources(GPU);
    }
    if (this == HEDDLE) {
      builder.heddle();
    } else if (base() != SINGLE) {
      builder
          .set(CAPACITY + "multi-node-placement-enabled", true)
          .set(CAPACITY + "schedule-asynchronously.enable", this == MULTI_ASYNC)
          .set(POLICY + ".names", "usage")
          .set(POLICY + ".usage.class", ResourceUsageMultiNodeLookupPolicy.class.getName())
          .set(POLICY, "usage");
    }
    return builder.start();
  }
}

package io.heddle.tools.bench.scheduler;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.SimCluster;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.ResourceUsageMultiNodeLookupPolicy;

/** The benchmark's cluster: four equal queues that may each use all of it, under any scheme. */
final class FourQueues {
  static final List<Scheme> SCHEMES =
      List.of(
          Scheme.SINGLE,
          Scheme.SINGLE_TUNED,
          Scheme.MULTI,
          Scheme.MULTI_TUNED,
          Scheme.MULTI_ASYNC,
          Scheme.HEDDLE);
  static final List<String> QUEUES = List.of("a", "b", "c", "d");
  static final String GPU = "yarn.io/gpu";

  private static final String ROOT = "yarn.scheduler.capacity.root.";

  private FourQueues() {}

  /** The scheme whose running cluster {@link #tuning} turns into this one's. */
  static Scheme base(Scheme scheme) {
    return Map.of(Scheme.SINGLE_TUNED, Scheme.SINGLE, Scheme.MULTI_TUNED, Scheme.MULTI)
        .getOrDefault(scheme, scheme);
  }

  /** The settings that a queue refresh can change. */
  static Map<String, String> tuning(Scheme scheme) {
    String key = Scheme.OFF_SWITCH_PER_HEARTBEAT;
    return Map.of(key, scheme.settings().getOrDefault(key, "1"));
  }

  static void sortNodes(SimCluster cluster, Scheme scheme) {
    if (scheme.sortsOnATimer()) {
      cluster
          .context()
          .getMultiNodeSortingManager()
          .getMultiNodePolicy(ResourceUsageMultiNodeLookupPolicy.class.getName())
          .reSortClusterNodes();
    }
  }

  static SimCluster start(Scheme scheme, int resources) {
    SimCluster.Builder builder = SimCluster.builder(scheme).setAll(tuning(scheme));
    builder.set(ROOT + "queues", String.join(",", QUEUES));
    for (String queue : QUEUES) {
      builder.set(ROOT + queue + ".capacity", 100 / QUEUES.size());
      builder.set(ROOT + queue + ".user-limit-factor", QUEUES.size());
    }
    return (resources > 1 ? builder.dominantResources(GPU) : builder).start();
  }
}

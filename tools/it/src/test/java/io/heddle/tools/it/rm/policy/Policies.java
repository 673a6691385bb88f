package io.heddle.tools.it.rm.policy;

import static io.heddle.rm.config.PolicySettings.PREFIX;
import static io.heddle.tools.it.fixture.Grants.nodesOf;

import io.heddle.rm.policy.PackPolicy;
import io.heddle.rm.policy.SpreadPolicy;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;

/** The queues "spread" and "pack", each under the policy of its name, and asks that probe them. */
final class Policies {
  static final String CAPACITY = "yarn.scheduler.capacity.";
  static final String GPU = "yarn.io/gpu";

  /** Each ask has a priority of its own, so that none replaces another. */
  private static int priority;

  private Policies() {}

  static SimCluster.Builder heddle() {
    return withQueues(SimCluster.builder().heddle());
  }

  static SimCluster.Builder stock() {
    return withQueues(SimCluster.builder())
        .set(CAPACITY + "multi-node-placement-enabled", true)
        .set(CAPACITY + "multi-node-sorting.policy", "spread");
  }

  private static SimCluster.Builder withQueues(SimCluster.Builder builder) {
    builder
        .set(PREFIX + "names", "spread,pack")
        .set(PREFIX + "spread.class", SpreadPolicy.class.getName())
        .set(PREFIX + "pack.class", PackPolicy.class.getName())
        // So that no test passes only because Hadoop's sorter happened to run.
        .set(PREFIX + "spread.sorting-interval.ms", 3_600_000)
        .set(PREFIX + "pack.sorting-interval.ms", 3_600_000)
        .set(CAPACITY + "root.queues", "default,spread,pack")
        .set(CAPACITY + "root.default.capacity", 20);
    for (String queue : List.of("spread", "pack")) {
      builder
          .set(CAPACITY + "root." + queue + ".capacity", 40)
          .set(CAPACITY + "root." + queue + ".user-limit-factor", 100)
          .set(CAPACITY + "root." + queue + ".multi-node-sorting.policy", queue);
    }
    return builder;
  }

  /** A node on which only memory is scarce. */
  static Resource memory(int gb) {
    return size(gb, 1000);
  }

  static Resource size(int gb, int vcores) {
    return Resource.newInstance(gb * 1024L, vcores);
  }

  static Resource size(int gb, int vcores, int gpus) {
    Resource size = size(gb, vcores);
    size.setResourceValue(GPU, gpus);
    return size;
  }

  /** Sets keys that sit beside a policy's class, and refreshes the queues. */
  static void configure(SimCluster cluster, Map<String, String> settings) throws Exception {
    Map<String, String> changes = new HashMap<>();
    settings.forEach((key, value) -> changes.put(PREFIX + key, value));
    cluster.refreshQueues(changes);
  }

  /** Asks for containers anywhere and returns the node of each. */
  static List<SimNode> place(SimApp app, int count, Resource size) {
    return nodesOf(app.await(count, SimApp.ask(++priority, size, count))).stream()
        .map(app.cluster()::node)
        .toList();
  }

  static SimNode placeOne(SimApp app, Resource size) {
    return place(app, 1, size).get(0);
  }

  /** Puts one container on the given node, by a strict ask. */
  static Container occupy(SimApp app, SimNode node, Resource size) {
    Priority own = Priority.newInstance(++priority);
    return app.await(
            1,
            ResourceRequest.newInstance(own, node.host(), size, 1, true),
            ResourceRequest.newInstance(own, node.rack(), size, 1, false),
            ResourceRequest.newInstance(own, ResourceRequest.ANY, size, 1, false))
        .get(0);
  }

  static long usedGb(SimNode node) {
    return node.inScheduler().getAllocatedResource().getMemorySize() / 1024;
  }
}

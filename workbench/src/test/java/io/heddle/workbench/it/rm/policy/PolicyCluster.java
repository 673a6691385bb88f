package io.heddle.workbench.it.rm.policy;

import static io.heddle.rm.policy.PolicySettings.PREFIX;

import io.heddle.rm.policy.PackPolicy;
import io.heddle.rm.policy.SpreadPolicy;
import io.heddle.workbench.cluster.sim.SimApp;
import io.heddle.workbench.cluster.sim.SimCluster;
import io.heddle.workbench.cluster.sim.SimNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.ResourceUtilization;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;

/**
 * A real ResourceManager with the queues "spread" and "pack", each under the policy of its name.
 * Tests share it, and {@link #reset} takes away their nodes, applications and settings.
 */
final class PolicyCluster implements AutoCloseable {
  static final String CAPACITY = "yarn.scheduler.capacity.";
  static final String GPU = "yarn.io/gpu";

  final SimCluster sim;
  private final List<SimNode> nodes = new ArrayList<>();
  private final List<SimApp> apps = new ArrayList<>();
  private final Map<String, String> undo = new HashMap<>();
  private int priority;

  PolicyCluster(SimCluster.Builder builder) {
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
    sim = builder.start();
  }

  static SimCluster.Builder stock() {
    return SimCluster.builder()
        .set(CAPACITY + "multi-node-placement-enabled", true)
        .set(CAPACITY + "multi-node-sorting.policy", "spread");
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
  void configure(Map<String, String> settings) throws Exception {
    Map<String, String> changes = new HashMap<>();
    settings.forEach((key, value) -> changes.put(PREFIX + key, value));
    changes.keySet().forEach(key -> undo.put(key, ""));
    sim.refreshQueues(changes);
  }

  /** Nodes on which only memory is scarce. */
  List<SimNode> addNodes(int count, int gb) {
    return addNodes(count, size(gb, 1000));
  }

  List<SimNode> addNodes(int count, Resource size) {
    List<SimNode> added = sim.addNodes(count, size);
    nodes.addAll(added);
    return added;
  }

  SimApp startApp(String queue) {
    SimApp app = sim.startApp(queue);
    apps.add(app);
    return app;
  }

  /** Asks for containers anywhere and returns the node of each. */
  List<SimNode> place(SimApp app, int count, Resource size) {
    return await(app, count, SimApp.ask(++priority, size, count)).stream()
        .map(container -> sim.node(container.getNodeId()))
        .toList();
  }

  SimNode placeOne(SimApp app, Resource size) {
    return place(app, 1, size).get(0);
  }

  /** Puts one container on the given node, by a strict ask. */
  Container occupy(SimApp app, SimNode node, Resource size) {
    Priority own = Priority.newInstance(++priority);
    return await(
            app,
            1,
            ResourceRequest.newInstance(own, node.host(), size, 1, true),
            ResourceRequest.newInstance(own, node.rack(), size, 1, false),
            ResourceRequest.newInstance(own, ResourceRequest.ANY, size, 1, false))
        .get(0);
  }

  private List<Container> await(SimApp app, int count, ResourceRequest... asks) {
    List<Container> grants = new ArrayList<>(app.allocate(asks));
    if (grants.size() < count) {
      sim.heartbeatUntil(
          count + " containers",
          () -> {
            grants.addAll(app.allocate());
            return grants.size() >= count;
          });
    }
    return grants;
  }

  /** Has the node report this use of its machine. */
  void measure(SimNode node, int gb, float cores) {
    node.report(
        status -> status.setNodeUtilization(ResourceUtilization.newInstance(gb * 1024, 0, cores)));
    sim.heartbeatAll();
  }

  SchedulerNode inScheduler(SimNode node) {
    return sim.scheduler().getSchedulerNode(node.id());
  }

  long usedGb(SimNode node) {
    return inScheduler(node).getAllocatedResource().getMemorySize() / 1024;
  }

  void remove(SimNode node) {
    node.unregister();
    nodes.remove(node);
    sim.drain();
  }

  void reset() throws Exception {
    apps.forEach(SimApp::finish);
    apps.clear();
    nodes.forEach(SimNode::unregister);
    nodes.clear();
    sim.drain();
    if (!undo.isEmpty()) {
      sim.refreshQueues(undo);
      undo.clear();
    }
  }

  @Override
  public void close() {
    sim.close();
  }
}

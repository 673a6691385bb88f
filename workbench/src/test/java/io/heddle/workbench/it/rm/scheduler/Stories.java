package io.heddle.workbench.it.rm.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.workbench.Metrics;
import io.heddle.workbench.cluster.sim.SimApp;
import io.heddle.workbench.cluster.sim.SimCluster;
import io.heddle.workbench.cluster.sim.SimNode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceBlacklistRequest;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeDecommissioningEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;

/** The words that the scheduler's tests are written in. Only memory is scarce. */
final class Stories {
  static final String CAPACITY = "yarn.scheduler.capacity.";
  static final String POLICY = CAPACITY + "multi-node-sorting.policy";
  static final String SPREAD = "io.heddle.rm.policy.SpreadPolicy";
  static final String PACK = "io.heddle.rm.policy.PackPolicy";
  static final String LOCALITY_WAIT = "heddle.scheduler.locality-wait";
  static final String MAX_RESERVATIONS = "heddle.scheduler.reservations.max-per-application";

  /** Filling nodes takes asks of their own, which must not mix with a test's. */
  private static final AtomicLong FILL_IDS = new AtomicLong(1_000_000);

  private Stories() {}

  /** HeddleScheduler, with no time limit that a slow machine could reach. */
  static SimCluster.Builder heddle() {
    return SimCluster.builder().heddle().set("heddle.scheduler.pass.max-time", "1m");
  }

  /** Queues {@code a} and {@code b}, each owed half of the cluster and free to use all of it. */
  static SimCluster.Builder twoQueues() {
    return heddle()
        .set(CAPACITY + "root.queues", "a,b")
        .set(CAPACITY + "root.a.capacity", 50)
        .set(CAPACITY + "root.b.capacity", 50)
        .set(CAPACITY + "root.a.user-limit-factor", 2)
        .set(CAPACITY + "root.b.user-limit-factor", 2);
  }

  /** Defines one policy and makes it the cluster's. */
  static Map<String, String> policy(String name, String className) {
    return Map.of(POLICY + ".names", name, POLICY + "." + name + ".class", className, POLICY, name);
  }

  static Resource gb(int gigabytes) {
    return Resource.newInstance(gigabytes * 1024L, 1);
  }

  static ResourceRequest anywhere(int count, int gigabytes) {
    return SimApp.ask(1, gb(gigabytes), count);
  }

  static ResourceRequest request(
      int priority, long id, String place, int count, int gigabytes, boolean relax) {
    ResourceRequest request =
        ResourceRequest.newInstance(
            Priority.newInstance(priority), place, gb(gigabytes), count, relax);
    request.setAllocationRequestId(id);
    return request;
  }

  /** What AMRMClient sends for {@code count} containers that each want any of these hosts. */
  static List<ResourceRequest> onHosts(
      long id, int count, int gigabytes, boolean relax, Collection<SimNode> hosts) {
    List<ResourceRequest> asks = new ArrayList<>();
    hosts.forEach(node -> asks.add(request(1, id, node.host(), count, gigabytes, true)));
    hosts.stream()
        .map(SimNode::rack)
        .distinct()
        .forEach(rack -> asks.add(request(1, id, rack, count, gigabytes, relax)));
    asks.add(request(1, id, ResourceRequest.ANY, count, gigabytes, relax));
    return asks;
  }

  static List<Container> ask(SimApp app, List<ResourceRequest> asks) {
    return app.allocate(asks, List.of()).getAllocatedContainers();
  }

  /** Runs containers of one size on one node. */
  static List<Container> fill(SimApp app, SimNode node, int count, int gigabytes) {
    List<Container> granted =
        ask(app, onHosts(FILL_IDS.incrementAndGet(), count, gigabytes, false, List.of(node)));
    assertThat(granted).hasSize(count).allMatch(one -> one.getNodeId().equals(node.id()));
    return granted;
  }

  /** Ends a container and lets its node report that. */
  static void finish(SimCluster cluster, Container container) {
    SimNode node = cluster.node(container.getNodeId());
    node.finish(container.getId(), 0);
    node.heartbeat();
    cluster.drain();
  }

  static AllocateResponse blacklist(SimApp app, List<String> add, List<String> remove) {
    return app.send(
        AllocateRequest.newInstance(
            0, 0, List.of(), List.of(), ResourceBlacklistRequest.newInstance(add, remove)));
  }

  /** Lets nodes and the AM report until the AM has been granted {@code count} more containers. */
  static List<Container> await(SimCluster cluster, SimApp app, int count) {
    List<Container> granted = new ArrayList<>();
    cluster.heartbeatUntil(
        count + " containers",
        () -> {
          granted.addAll(app.allocate());
          return granted.size() >= count;
        });
    return granted;
  }

  static void decommission(SimCluster cluster, SimNode node) {
    cluster
        .context()
        .getDispatcher()
        .getEventHandler()
        .handle(new RMNodeDecommissioningEvent(node.id(), 3600));
    cluster.drain();
  }

  static List<NodeId> reserved(SimCluster cluster) {
    return cluster.scheduler().getAllNodes().stream()
        .filter(node -> node.getReservedContainer() != null)
        .map(SchedulerNode::getNodeID)
        .toList();
  }

  static List<NodeId> nodesOf(List<Container> containers) {
    return containers.stream().map(Container::getNodeId).toList();
  }

  static Map<NodeId, Long> perNode(List<Container> containers) {
    return nodesOf(containers).stream()
        .collect(Collectors.groupingBy(Function.identity(), Collectors.counting()));
  }

  static long metric(String name) {
    return Metrics.read("HeddleScheduler", name);
  }
}

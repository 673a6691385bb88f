package io.heddle.tools.it.opportunistic;

import io.heddle.tools.cluster.Master;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.proxy.QueueingNode;
import io.heddle.tools.cluster.proxy.SimProxy;
import io.heddle.tools.cluster.sim.Metrics;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.cluster.sim.SimRacks;
import io.heddle.tools.it.fixture.LogWatch;
import io.heddle.tools.jobs.Placement;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceBlacklistRequest;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.log4j.Level;

/** The NodeManagers of one test: their queues, and the AMs behind their proxies. */
final class NodeManagers {
  final SimCluster cluster;

  /** The interceptors' time, which stands still unless a test moves it. */
  final AtomicLong clock = new AtomicLong();

  private final Map<NodeId, QueueingNode> nodes = new LinkedHashMap<>();
  private int killed;

  NodeManagers(SimCluster cluster) {
    this.cluster = cluster;
  }

  /** A cluster with the processor. */
  static SimCluster.Builder withProcessor() {
    return SimCluster.builder(Scheme.INTERCEPTOR)
        .set(YarnConfiguration.RM_SCHEDULER_MINIMUM_ALLOCATION_MB, 128)
        .set(YarnConfiguration.RM_SCHEDULER_MAXIMUM_ALLOCATION_MB, 8192)
        .set(YarnConfiguration.NM_CONTAINER_QUEUING_SORTING_NODES_INTERVAL_MS, 20);
  }

  /** Watches what both halves log, from INFO up. */
  static LogWatch watchLog() {
    return new LogWatch("io.heddle.opportunistic", Level.INFO);
  }

  /** Adds nodes of 4 GB and 16 vcores to a rack. */
  List<SimNode> addNodes(int rack, int count) {
    return IntStream.range(0, count)
        .mapToObj(
            slot ->
                addNode(
                    SimRacks.host(rack, slot),
                    SimCluster.NODE_PORT,
                    Resource.newInstance(4096, 16)))
        .toList();
  }

  SimNode addNode(String host, int port, Resource capacity) {
    SimNode node = cluster.addNode(host, port, capacity);
    nodes.put(node.id(), new QueueingNode(cluster, node));
    node.heartbeat();
    cluster.drain();
    return node;
  }

  /** A registered AM on a NodeManager of its own. */
  ProxiedMaster startMaster() {
    return startMaster("user", submission -> {});
  }

  ProxiedMaster startMaster(String user, Consumer<ApplicationSubmissionContext> customise) {
    return startMaster(cluster.submit(user, customise), new SimProxy(cluster, cluster.conf()));
  }

  ProxiedMaster startMaster(SimApp app, SimProxy proxy) {
    ProxiedMaster master = new ProxiedMaster(this, app, proxy);
    master.register();
    return master;
  }

  /** Hands containers to their nodes, where each runs for a second once it has started. */
  List<Container> launch(List<Container> containers) {
    QueueingNode.Work work =
        new QueueingNode.Work() {
          @Override
          public long started(long now) {
            return now + 1000;
          }

          @Override
          public void killed() {
            killed++;
          }
        };
    containers.forEach(
        container -> nodes.get(container.getNodeId()).launch(container, work, clock.get()));
    return containers;
  }

  /** Lets time pass, and every node report. */
  void pass(long millis) {
    long now = clock.addAndGet(millis);
    nodes.values().forEach(node -> node.heartbeat(now));
    cluster.drain();
  }

  /** Sends the heartbeats after which a released container cannot be on its node any more. */
  void hearOfReleases() {
    IntStream.range(0, 3).forEach(heartbeat -> pass(1000));
  }

  /** How many containers the nodes have killed for want of room in their queues. */
  int killed() {
    return killed;
  }

  /** The opportunistic containers that the ResourceManager has on record for an application. */
  List<ContainerId> recorded(SimApp app) {
    return cluster.scheduler().getApplicationAttempt(app.attemptId()).getLiveContainers().stream()
        .filter(container -> container.getExecutionType() == ExecutionType.OPPORTUNISTIC)
        .map(RMContainer::getContainerId)
        .toList();
  }

  /** A metric of the processor. */
  static long rmMetric(String name) {
    return Metrics.read("HeddleOpportunisticRM", name);
  }

  /** A metric of the NodeManager whose first AM started last. */
  static long nmMetric(String name) {
    return Metrics.read("HeddleOpportunisticNM", name);
  }

  static boolean isHeddles(Container container) {
    return Placement.isMinted(container.getId());
  }

  /** An opportunistic ask for containers of 1 GB at priority 1. */
  static ResourceRequest at(String place, int count, boolean relaxLocality) {
    ResourceRequest ask = Master.ask(1, 1024, count);
    ask.setResourceName(place);
    ask.setRelaxLocality(relaxLocality);
    return ask;
  }

  static AllocateRequest blacklisting(
      List<String> additions, List<String> removals, ResourceRequest... asks) {
    AllocateRequest request = Master.request(asks);
    request.setResourceBlacklistRequest(ResourceBlacklistRequest.newInstance(additions, removals));
    return request;
  }
}

package io.heddle.tools.bench.busy;

import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.ExecutionTypeRequest;
import org.apache.hadoop.yarn.api.records.NodeAttributeOpCode;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.ResourceSizing;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.api.resource.PlacementConstraints;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * The {@link HardCase}s in which jobs wait beside free room. They run in real time, so that timed
 * retries count. Stock's jobs use a constraint for a rule, and ask for a gang's containers plainly.
 */
final class WaitingCases {
  private static final int JOBS = 30;
  private static final int SLICES = 20;

  private WaitingCases() {}

  /** Jobs wait for one node in a hundred, and those are full. */
  static HardCase.Cost jobsUnderARule(Scheme scheme, Shape shape, int steps) {
    try (SimCluster cluster = start(scheme, shape)) {
      List<SimNode> few = cluster.nodes().subList(0, Math.max(1, shape.nodes() / 100));
      cluster.admin().setAttribute(few.stream().map(SimNode::host).toList(), "kind", "rare");
      askForRare(cluster, scheme, few.size(), BusyCluster.NODE_GB, ask -> 1);
      cluster.heartbeatUntil("the rare nodes to fill", () -> allocated(cluster) == few.size());
      for (int job = 0; job < JOBS; job++) {
        askForRare(cluster, scheme, 5, 4, ask -> 1);
      }
      return millisPerSecond(cluster, steps, new CostMeter(cluster));
    }
  }

  /** One call makes an ask for each node, and no node meets any. Unlike ones differ in priority. */
  static HardCase.Cost asks(Scheme scheme, Shape shape, int steps, boolean alike) {
    try (SimCluster cluster = start(scheme, shape)) {
      CostMeter meter = new CostMeter(cluster);
      askForRare(cluster, scheme, shape.nodes(), 4, ask -> alike ? 1 : ask);
      return millisPerSecond(cluster, steps, meter);
    }
  }

  /** Gangs want eight whole nodes each, on a half-free cluster with no empty node. */
  static HardCase.Cost gangs(Scheme scheme, Shape shape, int steps) {
    try (SimCluster cluster = start(scheme, shape)) {
      int overHalf = BusyCluster.NODE_GB / 2 + 1;
      job(cluster).await(shape.nodes(), SimApp.ask(1, gb(overHalf), shape.nodes()));
      for (int gang = 0; gang < shape.nodes() / 4; gang++) {
        job(cluster, "heddle.gang=8").allocate(SimApp.ask(1, gb(BusyCluster.NODE_GB), 8));
      }
      return millisPerSecond(cluster, steps, new CostMeter(cluster));
    }
  }

  /** One job takes five containers for each node. */
  static HardCase.Cost largeJob(Scheme scheme, Shape shape, boolean gang) {
    try (SimCluster cluster = start(scheme, shape)) {
      int count = Math.min(10_000, 5 * shape.nodes());
      SimApp app = job(cluster, "heddle.gang=" + (gang ? count : 1));
      CostMeter meter = new CostMeter(cluster);
      app.await(count, SimApp.ask(1, gb(4), count));
      return meter.per(1);
    }
  }

  private static SimCluster start(Scheme scheme, Shape shape) {
    SimCluster cluster =
        SimCluster.builder(scheme)
            .withoutExpiry()
            .set(YarnConfiguration.RM_PLACEMENT_CONSTRAINTS_HANDLER, "scheduler")
            .set("yarn.scheduler.capacity.maximum-am-resource-percent", 1000)
            .set("heddle.scheduler.attribute-wait", 0)
            .start();
    cluster.addNodes(shape.nodes(), gb(BusyCluster.NODE_GB));
    cluster.heartbeatAll();
    return cluster;
  }

  /** Starts a job whose asks, of one container each, need a node of the rare kind. */
  private static void askForRare(
      SimCluster cluster, Scheme scheme, int asks, int sizeGb, IntUnaryOperator priority) {
    SimApp app = job(cluster, "heddle.nodes.require=kind=rare");
    IntStream ids = IntStream.rangeClosed(1, asks);
    AllocateRequest.AllocateRequestBuilder request = AllocateRequest.newBuilder();
    if (scheme.usesHeddleScheduler()) {
      request.askList(ids.mapToObj(id -> plain(id, priority.applyAsInt(id), sizeGb)).toList());
    } else {
      request.schedulingRequests(
          ids.mapToObj(id -> constrained(id, priority.applyAsInt(id), sizeGb)).toList());
    }
    app.send(request.build());
  }

  private static ResourceRequest plain(int id, int priority, int sizeGb) {
    ResourceRequest ask = SimApp.ask(priority, gb(sizeGb), 1);
    ask.setAllocationRequestId(id);
    return ask;
  }

  private static SchedulingRequest constrained(int id, int priority, int sizeGb) {
    return SchedulingRequest.newBuilder()
        .allocationRequestId(id)
        .priority(Priority.newInstance(priority))
        .executionType(ExecutionTypeRequest.newInstance(ExecutionType.GUARANTEED))
        .allocationTags(Set.of())
        .placementConstraintExpression(
            PlacementConstraints.targetNodeAttribute(
                    PlacementConstraints.NODE,
                    NodeAttributeOpCode.EQ,
                    PlacementConstraints.PlacementTargets.nodeAttribute("kind", "rare"))
                .build())
        .resourceSizing(ResourceSizing.newInstance(1, gb(sizeGb)))
        .build();
  }

  private static SimApp job(SimCluster cluster, String... tags) {
    SimApp app = cluster.submit("user", submission -> submission.setApplicationTags(Set.of(tags)));
    app.register();
    return app;
  }

  /** Every node reports once a second, and nothing may be granted meanwhile. */
  private static HardCase.Cost millisPerSecond(SimCluster cluster, int seconds, CostMeter meter) {
    List<SimNode> nodes = cluster.nodes();
    int running = allocated(cluster);
    long next = System.nanoTime();
    for (int slice = 0; slice < seconds * SLICES; slice++) {
      int part = slice % SLICES;
      nodes
          .subList(nodes.size() * part / SLICES, nodes.size() * (part + 1) / SLICES)
          .forEach(SimNode::heartbeat);
      cluster.drain();
      next += Duration.ofSeconds(1).toNanos() / SLICES;
      LockSupport.parkNanos(next - System.nanoTime());
    }
    if (allocated(cluster) != running) {
      throw new ClusterException("An ask that should have waited was granted");
    }
    return meter.per(seconds);
  }

  private static int allocated(SimCluster cluster) {
    return cluster.scheduler().getRootQueueMetrics().getAllocatedContainers();
  }

  private static Resource gb(int gigabytes) {
    return Resource.newInstance(gigabytes * 1024L, 1);
  }
}

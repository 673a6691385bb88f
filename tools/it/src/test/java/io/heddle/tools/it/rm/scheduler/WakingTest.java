package io.heddle.tools.it.rm.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.sim.Metrics;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.cluster.sim.VirtualClock;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.ExecutionTypeRequest;
import org.apache.hadoop.yarn.api.records.NodeAttributeOpCode;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceSizing;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.api.resource.PlacementConstraints;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Jobs that hundreds of free nodes refuse. The clock stands still, so no timer serves them. */
class WakingTest {
  /** An amount has the resource types of the cluster that was started last. */
  private static Resource whole() {
    return Resource.newInstance(8192, 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"constraint", "blacklist", "tag"})
  void theyGetTheirNodesAtOnceAndInOrderAndOtherNodesCostThemNoSearch(String kind) {
    try (SimCluster cluster =
        SimCluster.builder()
            .heddle()
            .onClock(new VirtualClock())
            .set(YarnConfiguration.RM_PLACEMENT_CONSTRAINTS_HANDLER, "scheduler")
            .set("yarn.scheduler.capacity.maximum-am-resource-percent", 100)
            .start()) {
      List<SimNode> rare = cluster.addNodes(20, whole());
      cluster.admin().setAttribute(rare.stream().map(SimNode::host).toList(), "kind", "rare");
      List<Container> running = cluster.startApp("default").await(20, SimApp.ask(1, whole(), 20));
      List<String> others =
          new ArrayList<>(cluster.addNodes(300, whole()).stream().map(SimNode::host).toList());
      String late = "127.9.0.1";
      others.add(late);
      List<SimApp> jobs = new ArrayList<>();
      for (int job = 0; job < 10; job++) {
        jobs.add(waiting(cluster, kind, others));
      }

      long before = Metrics.read("HeddleScheduler", "NodesChecked");
      cluster.addNode(late, SimCluster.NODE_PORT, whole());
      cluster.admin().setAttribute(List.of(late), "kind", "usual");
      assertThat(Metrics.read("HeddleScheduler", "NodesChecked") - before).isLessThan(100);

      for (int job = 0; job < 3; job++) {
        cluster.finish(running.get(job));
        assertThat(jobs.get(job).allocate()).as("job %d", job).hasSize(1);
      }
      SimNode joined = cluster.addNode(whole());
      cluster.admin().setAttribute(List.of(joined.host()), "kind", "rare");
      assertThat(jobs.get(3).allocate())
          .extracting(Container::getNodeId)
          .containsExactly(joined.id());
    }
  }

  private static SimApp waiting(SimCluster cluster, String kind, List<String> others) {
    SimApp app =
        cluster.submit(
            "user",
            submission ->
                submission.setApplicationTags(
                    kind.equals("tag") ? Set.of("heddle.nodes.require=kind=rare") : Set.of()));
    app.register();
    app.blacklist(kind.equals("blacklist") ? others : List.of(), List.of());
    if (!kind.equals("constraint")) {
      app.allocate(SimApp.ask(1, whole(), 1));
      return app;
    }
    SchedulingRequest ask =
        SchedulingRequest.newBuilder()
            .priority(Priority.newInstance(1))
            .executionType(ExecutionTypeRequest.newInstance(ExecutionType.GUARANTEED))
            .allocationTags(Set.of())
            .placementConstraintExpression(
                PlacementConstraints.targetNodeAttribute(
                        PlacementConstraints.NODE,
                        NodeAttributeOpCode.EQ,
                        PlacementConstraints.PlacementTargets.nodeAttribute("kind", "rare"))
                    .build())
            .resourceSizing(ResourceSizing.newInstance(1, whole()))
            .build();
    app.send(AllocateRequest.newBuilder().schedulingRequests(List.of(ask)).build());
    return app;
  }
}

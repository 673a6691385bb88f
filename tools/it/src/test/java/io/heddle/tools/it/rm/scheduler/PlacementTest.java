package io.heddle.tools.it.rm.scheduler;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.fixture.Asks.fill;
import static io.heddle.tools.it.fixture.Asks.gb;
import static io.heddle.tools.it.fixture.Asks.onHosts;
import static io.heddle.tools.it.fixture.Grants.nodesOf;
import static io.heddle.tools.it.fixture.Grants.perNode;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.CAPACITY;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.PACK;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.heddle;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.policy;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.rm.api.NodeFilter;
import io.heddle.rm.api.NodeView;
import io.heddle.rm.api.RequestView;
import io.heddle.rm.api.Verdict;
import io.heddle.tools.cluster.Await;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.cluster.sim.VirtualClock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.ExecutionTypeRequest;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.ResourceSizing;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.api.resource.PlacementConstraints;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which node an ask for anywhere gets. Nodes have 64 GB unless stated. */
@Tag("every-version")
class PlacementTest {
  @Test
  void spreadsOverDistinctNodesAndHonoursWantedHostsAmongAThousand() {
    try (SimCluster cluster = heddle().start()) {
      List<SimNode> nodes = cluster.addNodes(1000, gb(64));
      SimApp app = cluster.startApp("default");

      assertThat(nodesOf(app.allocate(anywhere(200, 4)))).hasSize(200).doesNotHaveDuplicates();

      Random random = new Random(1);
      List<ResourceRequest> asks = new ArrayList<>();
      Map<Long, List<NodeId>> wanted = new HashMap<>();
      for (long id = 1; id <= 100; id++) {
        List<SimNode> hosts =
            random.ints(0, 1000).distinct().limit(3).mapToObj(nodes::get).toList();
        wanted.put(id, hosts.stream().map(SimNode::id).toList());
        asks.addAll(onHosts(id, 1, 4, true, hosts));
      }
      assertThat(app.allocate(asks))
          .hasSize(100)
          .allMatch(one -> wanted.get(one.getAllocationRequestId()).contains(one.getNodeId()));
    }
  }

  public static final class CountsAndRefuses implements NodeFilter {
    static final AtomicInteger CALLS = new AtomicInteger();

    @Override
    public Verdict filter(RequestView request, NodeView node) {
      CALLS.incrementAndGet();
      return request.amount("memory-mb") == 4096 ? Verdict.never(node.host()) : Verdict.ALLOW;
    }
  }

  @Test
  void asksThatDifferOnlyInTheirIdsShareOneSearch() {
    try (SimCluster cluster =
        heddle()
            .onClock(new VirtualClock())
            .set("heddle.scheduler.plugins", "p")
            .set("heddle.scheduler.plugins.p.class", CountsAndRefuses.class.getName())
            .start()) {
      cluster.addNodes(50, gb(64));
      SimApp app = cluster.startApp("default");
      List<ResourceRequest> asks = new ArrayList<>();
      for (long id = 1; id <= 401; id++) {
        asks.add(anywhere(1, id <= 400 ? 4 : 2));
        asks.get(asks.size() - 1).setAllocationRequestId(id);
      }

      assertThat(app.allocate(asks))
          .extracting(Container::getAllocationRequestId)
          .containsExactly(401L);
      // One search for each would make 20,000 calls.
      assertThat(CountsAndRefuses.CALLS.get()).isLessThan(2000);
    }
  }

  @Test
  void spreadsByShareOfEachNode() {
    try (SimCluster cluster = heddle().start()) {
      List<SimNode> small = cluster.addNodes(2, gb(32));
      List<SimNode> large = cluster.addNodes(2, gb(256));

      assertThat(perNode(cluster.startApp("default").allocate(anywhere(36, 4))))
          .isEqualTo(
              Map.of(
                  small.get(0).id(), 2L,
                  small.get(1).id(), 2L,
                  large.get(0).id(), 16L,
                  large.get(1).id(), 16L));
    }
  }

  @Test
  void packingKeepsLargeAsksPlaceable() {
    try (SimCluster cluster = heddle().setAll(policy("pack", PACK)).start()) {
      cluster.addNodes(100, gb(64));
      SimApp app = cluster.startApp("default");

      assertThat(app.allocate(anywhere(1000, 2))).hasSize(1000);
      assertThat(app.allocate(anywhere(50, 48))).hasSize(50);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"reserved", "removed", "decommissioning"})
  void passesOverABestNodeThatCannotBeUsed(String fate) {
    try (SimCluster cluster = heddle().start()) {
      List<SimNode> nodes = cluster.addNodes(4, gb(64));
      SimApp other = cluster.startApp("default");
      for (int i = 0; i < 4; i++) {
        fill(other, nodes.get(i), 1, i == 0 ? 50 : 54);
      }
      SimNode best = nodes.get(0);
      switch (fate) {
        case "reserved" -> {
          other.allocate(anywhere(1, 16));
          assertThat(cluster.reservedNodes()).containsExactly(best.id());
        }
        case "removed" -> best.unregister();
        default -> cluster.admin().decommission(best.id());
      }
      cluster.drain();

      assertThat(nodesOf(cluster.startApp("default").allocate(anywhere(3, 2))))
          .hasSize(3)
          .doesNotContain(best.id());
    }
  }

  @ParameterizedTest
  @CsvSource({"true,true", "true,false", "false,true"})
  void placesAlikeWhateverHadoopsOwnLoopIsSetTo(boolean asynchronous, boolean multiNode) {
    try (SimCluster cluster =
        heddle()
            .set(CAPACITY + "schedule-asynchronously.enable", asynchronous)
            .set(CAPACITY + "multi-node-placement-enabled", multiNode)
            .setAll(policy("pack", PACK))
            .set("heddle.scheduler.same-call-grants", false)
            .start()) {
      cluster.addNodes(8, gb(64));
      SimApp app = cluster.startApp("default");

      assertThat(app.allocate(anywhere(8, 2))).isEmpty();

      assertThat(perNode(app.await(8))).hasSize(1);
      assertThat(cluster.scheduler().getNumAsyncSchedulerThreads()).isZero();
    }
  }

  @Test
  void aManagedApplicationMasterStartsWithoutWaitingForAHeartbeat() {
    try (SimCluster cluster = heddle().start()) {
      cluster.addNodes(2, gb(64));

      SimApp app = cluster.submit("user", submission -> submission.setUnmanagedAM(false));

      Await.until(
          "the AM's container",
          () -> app.rmApp().getCurrentAppAttempt().getMasterContainer() != null);
      app.register();
      assertThat(app.allocate(anywhere(3, 1))).hasSize(3);
    }
  }

  @Test
  void asksWithConstraintsFollowThePolicyToo() {
    try (SimCluster cluster =
        heddle()
            .set(YarnConfiguration.RM_PLACEMENT_CONSTRAINTS_HANDLER, "scheduler")
            .setAll(policy("pack", PACK))
            .start()) {
      List<SimNode> nodes = cluster.addNodes(6, gb(64));
      SimApp app = cluster.startApp("default");
      fill(app, nodes.get(3), 1, 40);
      fill(app, nodes.get(4), 1, 30);
      fill(app, nodes.get(5), 1, 62);
      SchedulingRequest apart =
          SchedulingRequest.newBuilder()
              .allocationRequestId(7)
              .priority(Priority.newInstance(1))
              .executionType(ExecutionTypeRequest.newInstance(ExecutionType.GUARANTEED))
              .allocationTags(Set.of("db"))
              .placementConstraintExpression(
                  PlacementConstraints.targetNotIn(
                          PlacementConstraints.NODE,
                          PlacementConstraints.PlacementTargets.allocationTag("db"))
                      .build())
              .resourceSizing(ResourceSizing.newInstance(2, gb(4)))
              .build();

      AllocateResponse reply =
          app.send(AllocateRequest.newBuilder().schedulingRequests(List.of(apart)).build());

      assertThat(nodesOf(reply.getAllocatedContainers()))
          .containsExactly(nodes.get(3).id(), nodes.get(4).id());
    }
  }
}

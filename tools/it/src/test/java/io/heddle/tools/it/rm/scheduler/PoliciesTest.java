package io.heddle.tools.it.rm.scheduler;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.fixture.Asks.gb;
import static io.heddle.tools.it.fixture.Grants.nodesOf;
import static io.heddle.tools.it.fixture.Grants.perNode;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.CAPACITY;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.LOCALITY_WAIT;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.MAX_RESERVATIONS;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.PACK;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.POLICY;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.heddle;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.metric;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.policy;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.twoQueues;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.heddle.tools.cluster.Await;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.util.VersionInfo;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.ApplicationSchedulingConfig;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.MultiNodeLookupPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.ResourceUsageMultiNodeLookupPolicy;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Choosing policies by queue, changing them live, and running other people's. */
@Tag("every-version")
class PoliciesTest {
  private static final String QUEUE_A = CAPACITY + "root.a.multi-node-sorting.policy";
  private static final String QUEUE_B = CAPACITY + "root.b.multi-node-sorting.policy";

  private static SimCluster.Builder packAndHalf() {
    return twoQueues()
        .set(POLICY + ".names", "pack,half")
        .set(POLICY + ".pack.class", PACK)
        .set(POLICY + ".half.class", PACK)
        .set(POLICY + ".half.threshold", 0.5);
  }

  /** Over how many nodes eight containers of 8 GB go. They are then given back. */
  private static int nodesUsedBy(SimApp app) {
    List<Container> granted =
        app.send(AllocateRequest.newInstance(0, 0, List.of(anywhere(8, 8)), List.of(), null))
            .getAllocatedContainers();
    assertThat(granted).hasSize(8);
    app.allocate(List.of(), granted.stream().map(Container::getId).toList());
    return perNode(granted).size();
  }

  @Test
  void eachQueueHasItsPolicyAndTwoNamesMayShareAClass() throws Exception {
    try (SimCluster cluster = packAndHalf().set(QUEUE_A, "pack").set(QUEUE_B, "half").start()) {
      cluster.addNodes(8, gb(64));
      SimApp app = cluster.startApp("a");

      assertThat(nodesUsedBy(app)).isEqualTo(1);
      assertThat(nodesUsedBy(cluster.startApp("b"))).isEqualTo(2);

      cluster.scheduler().moveApplication(app.id(), "b");
      assertThat(nodesUsedBy(app)).as("after a move").isEqualTo(2);
      assertThat(metric("PlacementsByPolicy.pack")).isEqualTo(8);
      assertThat(metric("PlacementsByPolicy.half")).isEqualTo(16);
    }
  }

  @Test
  void theRuleChoosesWithoutAClassAndItsSettingsAreInherited() throws Exception {
    try (SimCluster cluster = twoQueues().set(CAPACITY + "root.heddle.policy", "Pack").start()) {
      cluster.addNodes(8, gb(64));
      SimApp inA = cluster.startApp("a");
      SimApp inB = cluster.startApp("b");
      assertThat(List.of(nodesUsedBy(inA), nodesUsedBy(inB))).containsExactly(1, 1);

      cluster.refreshQueues(
          Map.of(
              CAPACITY + "root.heddle.policy.threshold", "0.5",
              CAPACITY + "root.b.heddle.policy.threshold", "0.25"));
      assertThat(List.of(nodesUsedBy(inA), nodesUsedBy(inB))).containsExactly(2, 4);

      cluster.refreshQueues(Map.of(CAPACITY + "root.b.heddle.policy", "spread"));
      assertThat(List.of(nodesUsedBy(inA), nodesUsedBy(inB))).containsExactly(2, 8);
      assertThat(metric("PlacementsByPolicy.pack")).isEqualTo(40);

      assertThatThrownBy(
              () -> cluster.refreshQueues(Map.of(CAPACITY + "root.heddle.policy.weights", "gpu=2")))
          .hasStackTraceContaining("root.heddle.policy.weights")
          .hasStackTraceContaining("'gpu' is not a resource type");
    }
  }

  @Test
  void aRefreshReachesRunningApplications() throws Exception {
    try (SimCluster cluster = packAndHalf().start()) {
      cluster.addNodes(8, gb(64));
      SimApp app = cluster.startApp("a");
      assertThat(nodesUsedBy(app)).as("no policy spreads").isEqualTo(8);

      cluster.refreshQueues(Map.of(POLICY, "pack"));
      assertThat(nodesUsedBy(app)).isEqualTo(1);
      cluster.refreshQueues(Map.of(QUEUE_A, "half"));
      assertThat(nodesUsedBy(app)).isEqualTo(2);
      cluster.refreshQueues(Map.of(POLICY + ".half.threshold", "0.25"));
      assertThat(nodesUsedBy(app)).isEqualTo(4);
    }
  }

  /** Cannot be built. */
  public static final class BrokenPolicy extends ResourceUsageMultiNodeLookupPolicy<SchedulerNode> {
    public BrokenPolicy() {
      throw new IllegalStateException("no licence");
    }
  }

  private static Map<Map<String, String>, String> badChanges() {
    return Map.of(
        Map.of(POLICY + ".half.threshold", "2"), POLICY + ".half.threshold = '2'",
        Map.of(QUEUE_B, "hlaf"), "did you mean half?",
        Map.of(POLICY + ".half.class", "no.Such", POLICY + ".half.threshold", ""), "no.Such",
        Map.of(
                POLICY + ".half.class",
                BrokenPolicy.class.getName(),
                POLICY + ".half.threshold",
                ""),
            "no licence",
        Map.of(LOCALITY_WAIT, "soon"), LOCALITY_WAIT + " = 'soon': must be a time",
        Map.of(LOCALITY_WAIT + "s", "1s"), "did you mean " + LOCALITY_WAIT + "?",
        Map.of(CAPACITY + "root.b.capacity", "80"), "capacit");
  }

  @Test
  void aRefusedRefreshChangesNeitherPoliciesNorQueues() {
    try (SimCluster cluster = packAndHalf().set(QUEUE_A, "half").start()) {
      cluster.addNodes(8, gb(64));
      SimApp app = cluster.startApp("a");

      badChanges()
          .forEach(
              (bad, reason) -> {
                Map<String, String> changes = new HashMap<>(bad);
                changes.put(QUEUE_A, "pack");
                if (!bad.containsKey(CAPACITY + "root.b.capacity")) {
                  changes.put(CAPACITY + "root.a.maximum-capacity", "60");
                }
                assertThatThrownBy(() -> cluster.refreshQueues(changes))
                    .hasMessageContaining(reason);
                assertThat(nodesUsedBy(app)).isEqualTo(2);
                assertThat(cluster.scheduler().getQueue("a").getMaximumCapacity()).isEqualTo(1);
              });
    }
  }

  @Test
  void aBadSettingStopsTheStart() {
    assertThatThrownBy(() -> heddle().set(MAX_RESERVATIONS, -1).start())
        .hasMessageContaining(MAX_RESERVATIONS + " = '-1': must be a whole number from 0");
  }

  private static SimApp appNaming(SimCluster cluster, String policy) {
    SimApp app =
        cluster.submit(
            "user",
            submission -> {
              submission.setQueue("a");
              submission.setApplicationSchedulingPropertiesMap(
                  Map.of(ApplicationSchedulingConfig.ENV_MULTI_NODE_SORTING_POLICY_CLASS, policy));
            });
    app.register();
    return app;
  }

  @Test
  void anApplicationMayNameAPolicyAndAnUnknownOneSpreads() {
    try (SimCluster cluster = packAndHalf().set(QUEUE_A, "half").start()) {
      cluster.addNodes(8, gb(64));

      assertThat(nodesUsedBy(appNaming(cluster, "pack"))).isEqualTo(1);
      assertThat(nodesUsedBy(appNaming(cluster, "no.such\nPolicy"))).isEqualTo(8);
      SimApp byClass = appNaming(cluster, PACK);
      assertThat(nodesUsedBy(byClass)).isLessThanOrEqualTo(2);
      assertThat(byClass.rmApp().getApplicationSchedulingEnvs())
          .as("Heddle leaves nothing of its own there")
          .containsOnlyKeys(ApplicationSchedulingConfig.ENV_MULTI_NODE_SORTING_POLICY_CLASS);
    }
  }

  @Test
  void aQueueCreatedOnDemandTakesItsTemplatesPolicy() {
    SimCluster.Builder builder =
        packAndHalf()
            .set(CAPACITY + "root.a.auto-create-child-queue.enabled", true)
            .set(CAPACITY + "root.a.leaf-queue-template.capacity", 100)
            .set(CAPACITY + "root.a.leaf-queue-template.multi-node-sorting.policy", "half")
            .set(CAPACITY + "queue-mappings", "u:ann:a.ann");
    if (VersionInfo.getVersion().startsWith("3.3.")) {
      assertThatThrownBy(builder::start).hasMessageContaining("must be unset before Hadoop 3.4");
      return;
    }
    try (SimCluster cluster = builder.start()) {
      cluster.addNodes(8, gb(64));

      assertThat(nodesUsedBy(cluster.startApp("default", "ann"))).isEqualTo(2);
    }
  }

  @Test
  void hadoopsPolicyIsRefreshedForEachLookupAtIntervalZero() {
    try (SimCluster cluster =
        heddle()
            .setAll(policy("usage", ResourceUsageMultiNodeLookupPolicy.class.getName()))
            .set(POLICY + ".usage.sorting-interval.ms", 0)
            .start()) {
      cluster.addNodes(2, gb(32));
      cluster.addNodes(2, gb(256));

      // It ranks by amount, not by share.
      assertThat(perNode(cluster.startApp("default").allocate(anywhere(16, 4))).values())
          .containsExactly(4L, 4L, 4L, 4L);
    }
  }

  /** Offers the nodes as of its last refresh, highest address first, but never the lowest. */
  public static final class BackwardsPolicy implements MultiNodeLookupPolicy<SchedulerNode> {
    static volatile Thread sorter;
    static volatile int seen;
    private volatile Set<SchedulerNode> order = Set.of();

    @Override
    public Iterator<SchedulerNode> getPreferredNodeIterator(
        Collection<SchedulerNode> nodes, String partition) {
      return order.iterator();
    }

    @Override
    public void addAndRefreshNodesSet(Collection<SchedulerNode> nodes, String partition) {
      TreeSet<SchedulerNode> sorted =
          new TreeSet<>(Comparator.comparing(SchedulerNode::getNodeID).reversed());
      sorted.addAll(nodes);
      sorted.pollLast();
      order = sorted;
      sorter = Thread.currentThread();
      seen = nodes.size();
    }

    @Override
    public Set<SchedulerNode> getNodesPerPartition(String partition) {
      return order;
    }
  }

  @Test
  void someoneElsesPolicyHasASorterThreadUntilARefreshRemovesIt() throws Exception {
    try (SimCluster cluster =
        heddle()
            .setAll(policy("backwards", BackwardsPolicy.class.getName()))
            .set(POLICY + ".backwards.sorting-interval.ms", 20)
            .start()) {
      List<SimNode> nodes = cluster.addNodes(4, gb(64));
      SimApp app = cluster.startApp("default");
      Await.until("the sorter to see all nodes", () -> BackwardsPolicy.seen == 4);
      cluster.admin().decommission(nodes.get(3).id());

      assertThat(nodesOf(app.allocate(anywhere(3, 40))))
          .containsExactly(nodes.get(2).id(), nodes.get(1).id());
      assertThat(cluster.reservedNodes()).hasSize(1).doesNotContain(nodes.get(0).id());

      cluster.refreshQueues(
          Map.of(
              POLICY,
              "",
              POLICY + ".names",
              "",
              POLICY + ".backwards.class",
              "",
              POLICY + ".backwards.sorting-interval.ms",
              ""));
      assertThat(nodesOf(app.allocate())).containsExactly(nodes.get(0).id());
      Await.until("the sorter to end", () -> !BackwardsPolicy.sorter.isAlive());
    }
  }

  /** Always throws. */
  public static final class ThrowingPolicy
      extends ResourceUsageMultiNodeLookupPolicy<SchedulerNode> {
    @Override
    public Iterator<SchedulerNode> getPreferredNodeIterator(
        Collection<SchedulerNode> nodes, String partition) {
      throw new NoClassDefFoundError("a missing library");
    }
  }

  @Test
  void aPolicyThatAlwaysThrowsOnlyDelaysItsOwnRequests() {
    try (SimCluster cluster =
        twoQueues()
            .set(POLICY + ".names", "throwing")
            .set(POLICY + ".throwing.class", ThrowingPolicy.class.getName())
            .set(QUEUE_A, "throwing")
            .start()) {
      cluster.addNodes(8, gb(64));
      SimApp unlucky = cluster.startApp("a");
      SimApp other = cluster.startApp("b");

      assertThat(unlucky.allocate(anywhere(2, 1))).isEmpty();
      assertThat(other.allocate(anywhere(2, 1))).hasSize(2);

      assertThat(unlucky.await(2)).hasSize(2);
      assertThat(metric("PolicyFailures")).isEqualTo(4);
      assertThat(metric("PassFailures")).isZero();
    }
  }
}

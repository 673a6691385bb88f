package io.heddle.tools.it.rm.scheduler;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.fixture.Grants.nodesOf;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.CAPACITY;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.LOCALITY_WAIT;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.MAX_RESERVATIONS;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.PACK;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.POLICY;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.SPREAD;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.heddle;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.metric;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.ToDoubleFunction;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * Drives random histories of cluster events through a real ResourceManager. After every step, what
 * the indexes say must be what a brute-force search of the scheduler's own nodes says, and the
 * queues' books must add up.
 */
class IndexHistoryTest {
  private static final int STEPS = 150;
  private static final int RESERVATION_CAP = 2;

  @net.jqwik.api.Tag("every-version")
  @Property(tries = 4, seed = "3", shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
  void theIndexAgreesWithBruteForceAfterEveryStep(@ForAll long seed) throws Exception {
    run(seed);
  }

  @net.jqwik.api.Tag("long")
  @Property(tries = 20, seed = "4", shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
  void andInManyMoreHistories(@ForAll long seed) throws Exception {
    run(seed);
  }

  private static void run(long seed) throws Exception {
    try (SimCluster cluster = builder().start()) {
      cluster.admin().addLabel(History.LABEL, true);
      // An empty queue, and the largest, is served first: nothing stands between it and the index.
      SimApp prober = cluster.submit("user", submission -> submission.setQueue("probe"));
      prober.register();
      Random dice = new Random(seed);
      History history = new History(cluster, dice);
      List<String> story = new ArrayList<>();
      for (int step = 0; step < STEPS; step++) {
        if (step == STEPS / 2) {
          assertNothingThrew();
          story.add(history.restart());
          prober.register();
        } else {
          story.add(history.step());
        }
        try {
          for (String partition : History.PARTITIONS) {
            checkOrder(cluster, partition, SPREAD, IndexHistoryTest::usedShare);
            checkOrder(cluster, partition, PACK, IndexHistoryTest::tightness);
            checkPlacement(cluster, prober, partition, 1 + dice.nextInt(32));
          }
          checkReservations(cluster, history.apps);
          Books.check(cluster, history.apps);
        } catch (AssertionError e) {
          throw new AssertionError("After:\n" + String.join("\n", story), e);
        }
      }
      assertNothingThrew();
      cluster.admin().killAll();
      Books.check(cluster, List.of());
    }
  }

  private static void assertNothingThrew() {
    assertThat(metric("PassFailures") + metric("PolicyFailures")).isZero();
  }

  private static SimCluster.Builder builder() {
    SimCluster.Builder builder =
        heddle()
            .recoverable()
            .set(YarnConfiguration.NODE_LABELS_ENABLED, true)
            .set(LOCALITY_WAIT, 0)
            .set(MAX_RESERVATIONS, RESERVATION_CAP)
            .set(POLICY + ".names", "spread,pack")
            .set(POLICY + ".spread.class", SPREAD)
            .set(POLICY + ".spread.keep-room", false)
            .set(POLICY + ".pack.class", PACK)
            .set(YarnConfiguration.RM_PLACEMENT_CONSTRAINTS_HANDLER, "scheduler")
            .set(CAPACITY + "root.managed.capacity", 0)
            .set(CAPACITY + "root.managed.auto-create-child-queue.enabled", true)
            .set(CAPACITY + "root.open.capacity", 0)
            .set(CAPACITY + "root.open.auto-queue-creation-v2.enabled", true)
            .set(
                CAPACITY + "root.open.auto-queue-creation-v2.leaf-template.maximum-applications",
                10)
            .set(CAPACITY + "lazy-preemption-enabled", true)
            .set(CAPACITY + "root.queues", "probe,a,b,managed,open")
            .set(CAPACITY + "root.probe.multi-node-sorting.policy", "spread");
    Map.of("root", 100, "root.probe", 40, "root.a", 30, "root.b", 30)
        .forEach(
            (queue, share) ->
                builder
                    .set(CAPACITY + queue + ".capacity", share)
                    .set(CAPACITY + queue + ".user-limit-factor", 10)
                    .set(CAPACITY + queue + ".accessible-node-labels", History.LABEL)
                    .set(
                        CAPACITY + queue + ".accessible-node-labels." + History.LABEL + ".capacity",
                        share));
    return builder;
  }

  /** The nodes that have this much free or killable. */
  private static List<SchedulerNode> bruteForce(
      SimCluster cluster, String partition, int gigabytes) {
    return cluster.scheduler().getAllNodes().stream()
        .filter(node -> node.getPartition().equals(partition))
        .filter(node -> node.getRMNode().getState() == NodeState.RUNNING)
        .filter(node -> node.getReservedContainer() == null)
        .filter(node -> !History.isSilent(node))
        .filter(
            node ->
                freeMb(node) + node.getTotalKillableResources().getMemorySize() >= gigabytes * 1024)
        .map(SchedulerNode.class::cast)
        .toList();
  }

  private static void checkOrder(
      SimCluster cluster, String partition, String policy, ToDoubleFunction<SchedulerNode> rank) {
    List<SchedulerNode> offered = new ArrayList<>();
    cluster
        .context()
        .getMultiNodeSortingManager()
        .getMultiNodeSortIterator(List.of(), partition, policy)
        .forEachRemaining(offered::add);
    assertThat(offered)
        .as("%s in '%s'", policy, partition)
        .containsExactlyInAnyOrderElementsOf(bruteForce(cluster, partition, 1))
        .isSortedAccordingTo(Comparator.comparingDouble(rank));
  }

  /**
   * Asks for one container, which must go to the emptiest node where it fits, and gives it back.
   */
  private static void checkPlacement(
      SimCluster cluster, SimApp prober, String partition, int gigabytes) {
    Map<NodeId, Double> fitting = new HashMap<>();
    List<SchedulerNode> roomy = bruteForce(cluster, partition, gigabytes);
    boolean killable =
        cluster.scheduler().getAllNodes().stream()
            .anyMatch(node -> !node.getKillableContainers().isEmpty());
    roomy.stream()
        .filter(node -> freeMb(node) >= gigabytes * 1024)
        .forEach(node -> fitting.put(node.getNodeID(), usedShare(node)));
    // Reservations and nodes that have shrunk can leave the queue with less than the nodes have.
    Resource headroom =
        Resources.subtract(
            cluster.context().getNodeLabelManager().getResourceByLabel(partition, Resources.none()),
            cluster.scheduler().getRootQueue().getQueueResourceUsage().getUsed(partition));
    if (cluster.scheduler().getMaximumResourceCapability().getMemorySize() < gigabytes * 1024) {
      return;
    }

    List<Container> granted = probe(prober, partition, 1, gigabytes, List.of());

    if (fitting.isEmpty() || headroom.getMemorySize() < gigabytes * 1024) {
      // Whether a queue may kill for its room is for Hadoop to say.
      assertThat(nodesOf(granted))
          .as("%d GB in '%s'", gigabytes, partition)
          .isSubsetOf(
              roomy.stream().filter(node -> killable).map(SchedulerNode::getNodeID).toList());
    } else {
      assertThat(granted).as("%d GB in '%s'", gigabytes, partition).hasSize(1);
      assertThat(fitting.get(granted.get(0).getNodeId()))
          .isEqualTo(Collections.min(fitting.values()));
    }
    probe(prober, partition, 0, gigabytes, granted);
    cluster.drain();
  }

  private static List<Container> probe(
      SimApp prober, String partition, int count, int gigabytes, List<Container> release) {
    ResourceRequest ask = anywhere(count, gigabytes);
    ask.setNodeLabelExpression(partition);
    List<ContainerId> ids = release.stream().map(Container::getId).toList();
    return prober
        .send(AllocateRequest.newInstance(0, 0, List.of(ask), ids, null))
        .getAllocatedContainers();
  }

  private static void checkReservations(SimCluster cluster, List<SimApp> apps) {
    int held = 0;
    for (SimApp each : apps) {
      FiCaSchedulerApp app = cluster.scheduler().getApplicationAttempt(each.attemptId());
      assertThat(app.getReservedContainers()).hasSizeLessThanOrEqualTo(RESERVATION_CAP);
      for (RMContainer reservation : app.getReservedContainers()) {
        SchedulerRequestKey key = reservation.getReservedSchedulerKey();
        SchedulerNode node = cluster.scheduler().getNode(reservation.getReservedNode());
        assertThat(app.getNumReservedContainers(key))
            .isLessThanOrEqualTo(app.getOutstandingAsksCount(key));
        assertThat(app.isPlaceBlacklisted(node.getNodeName())).isFalse();
        if (node.getRMNode().getState() == NodeState.RUNNING && !History.isSilent(node)) {
          assertThat(freeMb(node)).isLessThan(reservation.getReservedResource().getMemorySize());
        }
        held++;
      }
    }
    assertThat(cluster.reservedNodes()).hasSize(held);
  }

  private static double freeMb(SchedulerNode node) {
    return node.getUnallocatedResource().getMemorySize();
  }

  /** Pack takes the node with the least room, and an empty one only after all others. */
  private static double tightness(SchedulerNode node) {
    return Math.max(0, freeMb(node)) + (usedShare(node) == 0 ? 1e9 : 0);
  }

  private static double usedShare(SchedulerNode node) {
    return (double) node.getAllocatedResource().getMemorySize()
        / node.getTotalResource().getMemorySize();
  }
}

package io.heddle.workbench.it.rm.scheduler;

import static io.heddle.workbench.it.fixture.Asks.anywhere;
import static io.heddle.workbench.it.fixture.Asks.gb;
import static io.heddle.workbench.it.rm.scheduler.SchedulerSettings.CAPACITY;
import static io.heddle.workbench.it.rm.scheduler.SchedulerSettings.heddle;
import static io.heddle.workbench.it.rm.scheduler.SchedulerSettings.twoQueues;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.workbench.cluster.sim.SimApp;
import io.heddle.workbench.cluster.sim.SimCluster;
import io.heddle.workbench.it.fixture.Metrics;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.FifoOrderingPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.IteratorSelector;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An application that waits alone is served without a walk through the queues for each grant. */
@Tag("every-version")
class ShortcutTest {
  private static final List<String> LEAVES = List.of("a", "b", "c");
  private static final int STEPS = 60;

  /** Counts how often its queue is asked who is next. */
  public static final class CountingOrder extends FifoOrderingPolicy<FiCaSchedulerApp> {
    static final AtomicInteger WALKS = new AtomicInteger();

    @Override
    public Iterator<FiCaSchedulerApp> getAssignmentIterator(IteratorSelector selector) {
      WALKS.incrementAndGet();
      return super.getAssignmentIterator(selector);
    }
  }

  @Test
  void oneWalkServesAWholeAskUnlessSomeoneElseWaits() {
    try (SimCluster cluster =
        twoQueues()
            .set(CAPACITY + "root.a.ordering-policy", CountingOrder.class.getName())
            .set(CAPACITY + "root.b.maximum-capacity", 50)
            .start()) {
      cluster.addNodes(4, gb(64));
      SimApp app = cluster.startApp("a");
      SimApp other = cluster.startApp("b");

      CountingOrder.WALKS.set(0);
      assertThat(app.allocate(anywhere(30, 1))).hasSize(30);
      assertThat(CountingOrder.WALKS).hasValue(1);

      assertThat(other.allocate(anywhere(17, 8))).hasSize(16);
      CountingOrder.WALKS.set(0);
      assertThat(app.allocate(anywhere(30, 1))).hasSize(30);
      assertThat(CountingOrder.WALKS).hasValue(30);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"maximum-capacity=50", "user-limit-factor=1"})
  void itStopsAtALimitWithoutAProposalThatHadoopMustRefuse(String limit) {
    String[] setting = limit.split("=");
    try (SimCluster cluster =
        twoQueues().set(CAPACITY + "root.a." + setting[0], setting[1]).start()) {
      cluster.addNodes(2, gb(64));
      SimApp app = cluster.startApp("a");
      long refusedBefore = refusedCommits();

      // As in Hadoop, a user may pass the limit by one container, and a queue may not.
      assertThat(app.allocate(anywhere(100, 4))).hasSize(limit.startsWith("user") ? 17 : 16);
      assertThat(refusedCommits()).isEqualTo(refusedBefore);
    }
  }

  private static long refusedCommits() {
    return Metrics.read("CapacitySchedulerMetrics", "CommitFailureNumOps");
  }

  /** A pass of one container has no second round, and so never takes the shortcut. */
  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4})
  void everyContainerGoesWhereTheWalkWouldHavePutIt(long seed) {
    List<String> walked = play(seed, 1);

    assertThat(walked).filteredOn(line -> line.contains(" got ")).hasSizeGreaterThan(STEPS);
    assertThat(play(seed, 1000)).containsExactlyElementsOf(walked);
  }

  private static List<String> play(long seed, int containersPerPass) {
    Random dice = new Random(seed);
    SimCluster.Builder builder =
        randomQueues(dice).set("heddle.scheduler.pass.max-containers", containersPerPass);
    try (SimCluster cluster = (seed % 2 == 0 ? builder.dominantResources() : builder).start()) {
      for (int node = 0; node < 8; node++) {
        cluster.addNode(Resource.newInstance((24 + dice.nextInt(40)) * 1024L, 24));
      }
      List<SimApp> apps = new ArrayList<>();
      Map<SimApp, List<ContainerId>> held = new LinkedHashMap<>();
      for (int i = 0; i < 5; i++) {
        apps.add(cluster.startApp(LEAVES.get(i % LEAVES.size()), "user" + i));
        held.put(apps.get(i), new ArrayList<>());
      }
      List<String> story = new ArrayList<>();
      for (int step = 0; step < STEPS; step++) {
        SimApp app = apps.get(dice.nextInt(apps.size()));
        List<ContainerId> own = held.get(app);
        List<ContainerId> releases = new ArrayList<>(own.subList(0, dice.nextInt(own.size() + 1)));
        own.removeAll(releases);
        List<Container> granted = call(cluster, app, asks(dice.nextInt(25)), releases);
        // With what is left withdrawn, the next caller waits alone.
        granted.addAll(call(cluster, app, asks(0), List.of()));
        for (Container container : granted) {
          own.add(container.getId());
          story.add(step + ": got " + container.getResource() + " on " + container.getNodeId());
        }
        story.add(step + ": reserved " + cluster.reservedNodes());
      }
      return story;
    }
  }

  private static SimCluster.Builder randomQueues(Random dice) {
    SimCluster.Builder builder =
        heddle()
            .set(CAPACITY + "root.queues", "a,p")
            .set(CAPACITY + "root.p.queues", "b,c")
            .set(CAPACITY + "root.p.maximum-capacity", 50 + dice.nextInt(30));
    for (String queue : List.of("a", "p", "p.b", "p.c")) {
      builder.set(CAPACITY + "root." + queue + ".capacity", 50);
    }
    for (String queue : List.of("a", "p.b", "p.c")) {
      builder
          .set(CAPACITY + "root." + queue + ".maximum-capacity", 50 + dice.nextInt(51))
          .set(CAPACITY + "root." + queue + ".user-limit-factor", 0.5 + dice.nextInt(4))
          .set(CAPACITY + "root." + queue + ".minimum-user-limit-percent", 25 << dice.nextInt(3));
    }
    return builder;
  }

  private static List<ResourceRequest> asks(int count) {
    return List.of(
        SimApp.ask(1, Resource.newInstance(11 * 1024, 2), count / 3),
        SimApp.ask(2, Resource.newInstance(2 * 1024, 3), count));
  }

  private static List<Container> call(
      SimCluster cluster, SimApp app, List<ResourceRequest> asks, List<ContainerId> releases) {
    AllocateRequest request = AllocateRequest.newInstance(0, 0, asks, releases, null);
    List<Container> granted = new ArrayList<>(app.send(request).getAllocatedContainers());
    cluster.drain();
    return granted;
  }
}

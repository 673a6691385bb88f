package io.heddle.tools.it.rm.scheduler;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.fixture.Asks.fill;
import static io.heddle.tools.it.fixture.Asks.gb;
import static io.heddle.tools.it.fixture.Asks.request;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.CAPACITY;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.MAX_RESERVATIONS;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.twoQueues;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.sim.Metrics;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.LeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.FifoOrderingPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.IteratorSelector;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Heddle's walk through the queues gives the turns that Hadoop's would, and skips who sleeps. */
@Tag("every-version")
class WalkTest {
  /** Counts how often its queue is asked who is next. */
  public static final class CountingOrder extends FifoOrderingPolicy<FiCaSchedulerApp> {
    static final AtomicInteger VISITS = new AtomicInteger();

    @Override
    public Iterator<FiCaSchedulerApp> getAssignmentIterator(IteratorSelector selector) {
      VISITS.incrementAndGet();
      return super.getAssignmentIterator(selector);
    }
  }

  /**
   * In Hadoop's play no one ever sleeps, so an ask left asleep in Heddle's shows as a difference.
   */
  @ParameterizedTest
  @MethodSource("seeds")
  void everyContainerGoesToWhomWhereAndWhenHadoopsWalkWouldPutIt(long seed) throws Exception {
    List<String> hadoops = new WalkStory(seed, true).play();

    assertThat(hadoops).filteredOn(line -> line.contains(" got ")).hasSizeGreaterThan(20);
    List<String> heddles = new WalkStory(seed, false).play();
    int parting = Arrays.mismatch(heddles.toArray(), hadoops.toArray());
    assertThat(around(heddles, parting)).isEqualTo(around(hadoops, parting));
  }

  private static String around(List<String> story, int line) {
    return String.join(
        "\n", story.subList(Math.max(0, line - 4), Math.min(story.size(), line + 4)));
  }

  static LongStream seeds() {
    // In 16, a borrower's large ask lacks headroom; in 19, an ask is held up by one of its own
    // priority; in 69, a grant frees a borrowed node that its partition's own asks save up for.
    return LongStream.concat(
        LongStream.range(0, Long.getLong("heddle.walk.seeds", 6)), LongStream.of(16, 19, 69));
  }

  @ParameterizedTest
  @ValueSource(strings = {"maximum-capacity=50", "user-limit-factor=1"})
  void aQueueThatIsHeldIsLeftAloneUntilItsOwnContainerEnds(String limit) {
    String[] setting = limit.split("=");
    try (SimCluster cluster =
        twoQueues()
            .set(CAPACITY + "root.a.ordering-policy", CountingOrder.class.getName())
            .set(CAPACITY + "root.a." + setting[0], setting[1])
            .start()) {
      cluster.addNodes(4, gb(64));
      SimApp held = cluster.startApp("a");
      SimApp busy = cluster.startApp("b");
      cluster.heartbeatAll();
      long refused = Metrics.read("CapacitySchedulerMetrics", "CommitFailureNumOps");
      List<Container> running = held.allocate(anywhere(100, 6));
      // As in Hadoop, a user may pass the limit by one container, and a queue may not.
      assertThat(running).hasSize(limit.startsWith("user") ? 22 : 21);
      assertThat(Metrics.read("CapacitySchedulerMetrics", "CommitFailureNumOps"))
          .isEqualTo(refused);
      Deque<Container> churn = new ArrayDeque<>(busy.allocate(anywhere(1000, 2)));
      CountingOrder.VISITS.set(0);

      for (int i = 0; i < 30; i++) {
        cluster.finish(churn.remove());
        assertThat(busy.allocate()).hasSize(1);
      }
      assertThat(CountingOrder.VISITS).hasValueLessThan(3);

      busy.allocate(anywhere(0, 2));
      cluster.finish(running.get(0));
      assertThat(held.allocate()).hasSize(1);
    }
  }

  /** The masters' share is of the queue's guarantee, or of what it could have if that is more. */
  @Test
  void aQueueAdmitsMoreApplicationsOnceTheClusterHasEmptied() {
    try (SimCluster cluster =
        twoQueues()
            // What an unmanaged master counts for.
            .set("yarn.scheduler.minimum-allocation-mb", 1024)
            .set(CAPACITY + "maximum-am-resource-percent", 0.25)
            .set(CAPACITY + "root.a.user-limit-factor", 9)
            .start()) {
      cluster.addNodes(2, gb(8));
      SimApp other = cluster.startApp("b");
      other.allocate(anywhere(15, 1));
      List<SimApp> apps = new ArrayList<>();
      for (int i = 0; i < 2; i++) {
        apps.add(cluster.startApp("a", "user" + i));
      }
      apps.get(0).allocate(anywhere(1, 1));
      for (int i = 2; i < 6; i++) {
        cluster.submit(
            "user" + i,
            app -> {
              app.setQueue("a");
              app.setUnmanagedAM(false);
              app.setAMContainerResourceRequests(List.of(anywhere(1, 1)));
            });
      }
      LeafQueue queue = (LeafQueue) cluster.scheduler().getQueue("a");
      assertThat(queue.getNumActiveApplications()).isEqualTo(2);

      other.finish();
      cluster.heartbeatUntil(
          "the cluster has emptied",
          () ->
              cluster.scheduler().getAllNodes().stream()
                      .mapToInt(SchedulerNode::getNumContainers)
                      .sum()
                  == 1);
      apps.get(1).finish();
      cluster.drain();

      assertThat(queue.getNumActiveApplications()).isEqualTo(4);
    }
  }

  @Test
  void aLargeAskThatCannotReserveStillHasHeadroomSavedUpForIt() {
    try (SimCluster cluster = twoQueues().set(MAX_RESERVATIONS, 0).start()) {
      cluster.addNodes(2, gb(16));
      SimApp small = cluster.startApp("a");
      SimApp large = cluster.startApp("b");
      List<Container> running = small.allocate(anywhere(100, 2));
      large.allocate(anywhere(1, 8));

      running.subList(0, 3).forEach(cluster::finish);

      assertThat(small.allocate()).isEmpty();
    }
  }

  @Test
  void lessUrgentAsksWaitBehindOneThatFindsNoRoom() {
    try (SimCluster cluster = twoQueues().set(MAX_RESERVATIONS, 0).start()) {
      List<SimNode> nodes = cluster.addNodes(4, gb(64));
      SimApp other = cluster.startApp("b");
      List<Container> fillers =
          nodes.stream().map(node -> fill(other, node, 1, 56).get(0)).toList();
      SimApp app = cluster.startApp("a");

      assertThat(
              app.allocate(
                  request(1, 1, ResourceRequest.ANY, 1, 16, true),
                  request(2, 2, ResourceRequest.ANY, 8, 4, true)))
          .isEmpty();

      cluster.finish(fillers.get(0));
      assertThat(app.allocate()).hasSize(9);
    }
  }
}

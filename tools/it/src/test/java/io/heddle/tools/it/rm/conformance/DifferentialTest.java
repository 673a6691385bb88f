package io.heddle.tools.it.rm.conformance;

import static io.heddle.tools.it.rm.conformance.ScenarioSettings.PLAIN;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.it.fixture.TestCluster;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.ResourceCommitRequest;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Runs the same random multi-queue workloads under the stock scheduler and under Heddle's. */
class DifferentialTest {
  @RegisterExtension static final TestCluster FIXTURE = new TestCluster();

  /** A queue's mean share may differ by this fraction of the cluster: two or three containers. */
  private static final double SHARE_TOLERANCE = 0.03;

  /**
   * What one scheduler made of one workload.
   *
   * @param stuck whether, with the shares settled, the scheduler kept refusing its own proposals
   */
  private record Result(
      Set<String> breaches, Set<String> satisfied, Map<String, Double> shares, boolean stuck) {}

  /** The stock scheduler, counting the proposals that fail to commit. */
  public static final class Stock extends CapacityScheduler {
    private final AtomicInteger refusals = new AtomicInteger();

    @Override
    @SuppressWarnings("rawtypes") // As in Hadoop.
    public boolean tryCommit(Resource cluster, ResourceCommitRequest request, boolean pending) {
      boolean committed = super.tryCommit(cluster, request, pending);
      refusals.addAndGet(committed ? 0 : 1);
      return committed;
    }
  }

  @Test
  @Tag("every-version")
  void heddleKeepsTheLimitsSharesAndPromisesOfStock() throws Exception {
    compare(LongStream.range(0, 3), SimCluster::builder);
  }

  @Test
  @Tag("long")
  void soItDoesOnManyMoreWorkloads() throws Exception {
    long first = Long.getLong("heddle.conformance.seed", 100);
    compare(LongStream.range(first, first + 8), SimCluster::builder);
  }

  @Test
  @Tag("long")
  void andWhenVcoresCountToo() throws Exception {
    long first = Long.getLong("heddle.conformance.seed", 200);
    compare(LongStream.range(first, first + 8), () -> SimCluster.builder().dominantResources());
  }

  private static void compare(LongStream seeds, Supplier<SimCluster.Builder> builder)
      throws Exception {
    List<RandomWorkload> workloads = seeds.mapToObj(RandomWorkload::random).toList();
    Map<RandomWorkload, Result> stock =
        play(
            builder.get().set(YarnConfiguration.RM_SCHEDULER, Stock.class.getName()),
            workloads,
            Map.of());
    Map<RandomWorkload, Result> heddle =
        play(builder.get().setAll(PLAIN.settings()), workloads, stock);

    SoftAssertions softly = new SoftAssertions();
    for (RandomWorkload workload : workloads) {
      Result expected = stock.get(workload);
      Result actual = heddle.get(workload);
      assertThat(expected.satisfied()).as("%s: asks that stock met", workload).isNotEmpty();
      softly
          .assertThat(actual.breaches())
          .as("%s: limits exceeded", workload)
          .isSubsetOf(expected.breaches());
      softly
          .assertThat(expected.satisfied())
          .filteredOn(ask -> !actual.satisfied().contains(ask))
          .as("%s: asks that only stock met", workload)
          .isEmpty();
      for (String leaf : RandomWorkload.LEAVES) {
        double share = expected.shares().get(leaf);
        // A queue whose proposals are refused keeps those behind it from idle room. Not so under
        // Heddle, so there stock's shares are only a floor.
        softly
            .assertThat(actual.shares().get(leaf))
            .as("%s: share of %s", workload, leaf)
            .isBetween(share - SHARE_TOLERANCE, expected.stuck() ? 1 : share + SHARE_TOLERANCE);
      }
    }
    softly
        .assertThat(stock.values())
        .filteredOn(Result::stuck)
        .as("workloads on which stock is no full reference")
        .hasSizeLessThanOrEqualTo(workloads.size() / 2);
    softly.assertAll();
  }

  private static Map<RandomWorkload, Result> play(
      SimCluster.Builder builder,
      List<RandomWorkload> workloads,
      Map<RandomWorkload, Result> reference)
      throws Exception {
    Map<RandomWorkload, Result> outcomes = new HashMap<>();
    String[] queues = workloads.get(0).settings();
    // By default stock places one container a heartbeat, and with this churn never fills up.
    builder.set(Scheme.OFF_SWITCH_PER_HEARTBEAT, 100);
    ScenarioCluster cluster = ScenarioCluster.start(FIXTURE, builder.hostsPerRack(4), queues);
    for (RandomWorkload workload : workloads) {
      Result before = reference.get(workload);
      WorkloadRun finite = new WorkloadRun(cluster, workload);
      Set<String> satisfied = finite.satisfiedAsks(before == null ? Set.of() : before.satisfied());
      cluster.reset();
      WorkloadRun endless = new WorkloadRun(cluster, workload);
      Map<String, Double> shares = endless.shares();
      boolean stuck = isStuck(cluster);
      cluster.reset();

      Set<String> breaches = new TreeSet<>(finite.breaches());
      breaches.addAll(endless.breaches());
      outcomes.put(workload, new Result(breaches, satisfied, shares, stuck));
    }
    return outcomes;
  }

  private static boolean isStuck(ScenarioCluster cluster) {
    if (!(cluster.scheduler() instanceof Stock stock)) {
      return false;
    }
    stock.refusals.set(0);
    cluster.round();
    return stock.refusals.get() > 0;
  }
}

package io.heddle.tools.bench.scheduler;

import io.heddle.tools.bench.scheduler.Churn.Tally;
import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.SimCluster;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import org.apache.commons.math3.stat.descriptive.rank.Median;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeUpdateSchedulerEvent;

/** Measures allocations per CPU-second, and the cost of an idle heartbeat, case by case. */
final class Throughput {
  private static final int WINDOWS = 5;
  private static final int IDLE_HEARTBEATS = 10_000;

  /** One row of the results. */
  record Case(int nodes, int percentFull, int resources) {
    @Override
    public String toString() {
      return String.format(
          Locale.ROOT,
          "%,d nodes, %d%% full, %s",
          nodes,
          percentFull,
          resources == 1 ? "1 resource" : resources + " resources");
    }
  }

  /** The windows measured for one case. */
  static final class Row {
    private final Map<Scheme, List<Tally>> tallies = new LinkedHashMap<>();
    private final List<Tally> heddleWithHeartbeats = new ArrayList<>();

    /** NaN for a scheme that did not run. */
    double rate(Scheme scheme) {
      return median(tallies.getOrDefault(scheme, List.of()), Tally::perCpuSecond);
    }

    /** Heddle's rate when it is also sent the heartbeats that stock single-node needed. */
    double heddleRateWithHeartbeats() {
      return median(heddleWithHeartbeats, Tally::perCpuSecond);
    }

    double singleNodeHeartbeats() {
      return median(tallies.getOrDefault(Scheme.SINGLE, List.of()), Tally::heartbeatsPerAllocation);
    }

    private List<Tally> of(Scheme scheme) {
      return tallies.computeIfAbsent(scheme, any -> new ArrayList<>());
    }
  }

  final Map<Case, Row> rows =
      new TreeMap<>(
          Comparator.comparingInt(Case::nodes)
              .thenComparingInt(Case::resources)
              .thenComparingInt(Case::percentFull));

  private final Map<Integer, Map<Scheme, List<Double>>> idleMicros = new TreeMap<>();
  private final List<Scheme> schemes;
  private final List<Integer> percentsFull;
  private final Duration timePerCase;

  Throughput(List<Scheme> schemes, List<Integer> percentsFull, Duration timePerCase) {
    this.schemes = schemes;
    this.percentsFull = percentsFull.stream().sorted().distinct().toList();
    this.timePerCase = timePerCase;
  }

  /** Runs one cluster: {@code base}, and those that differ from it only in their tuning. */
  void measure(Scheme base, int nodes, int resources) {
    List<Scheme> sharing =
        schemes.stream().filter(one -> FourQueues.base(one).equals(base)).toList();
    if (sharing.isEmpty()) {
      return;
    }
    try (SimCluster cluster = FourQueues.start(base, resources)) {
      cluster.addNodes(nodes, Ballast.size(resources, Ballast.SLOTS, Ballast.SLOTS, Ballast.GPUS));
      Ballast ballast = new Ballast(cluster, resources);
      Churn churn = new Churn(cluster, resources);
      for (int percent : percentsFull) {
        ballast.raiseTo(percent / 100.0 - churn.share());
        FourQueues.sortNodes(cluster, base);
        Row row = rows.computeIfAbsent(new Case(nodes, percent, resources), any -> new Row());
        for (Scheme scheme : sharing) {
          tune(cluster, scheme);
          measure(churn, scheme, row);
        }
        churn.clear();
      }
      if (!base.equals(Scheme.MULTI_ASYNC)) {
        measureIdle(cluster, base);
      }
    }
  }

  private static void tune(SimCluster cluster, Scheme scheme) {
    ClusterException.attempt(
        "refresh the queues",
        () -> {
          cluster.refreshQueues(FourQueues.tuning(scheme));
          return scheme;
        });
  }

  private void measure(Churn churn, Scheme scheme, Row row) {
    Duration window = timePerCase.dividedBy(WINDOWS);
    // The first window refills the caches and is not counted, unless it took all the time there is.
    long start = System.nanoTime();
    Tally first = churn.run(window, 0);
    if (!scheme.equals(Scheme.HEDDLE) && System.nanoTime() - start > timePerCase.toNanos()) {
      row.of(scheme).add(first);
      return;
    }
    long end = System.nanoTime() + timePerCase.multipliedBy(2).toNanos();
    for (int i = 0; i < WINDOWS && (scheme.equals(Scheme.HEDDLE) || System.nanoTime() < end); i++) {
      row.of(scheme).add(churn.run(window, 0));
      if (scheme.equals(Scheme.HEDDLE) && !Double.isNaN(row.singleNodeHeartbeats())) {
        row.heddleWithHeartbeats.add(churn.run(window, row.singleNodeHeartbeats()));
      }
    }
  }

  /** The scheduler's part alone, since what the rest of the RM does would hide a difference. */
  private void measureIdle(SimCluster cluster, Scheme scheme) {
    List<NodeUpdateSchedulerEvent> heartbeats =
        cluster.nodes().stream()
            .map(
                node -> new NodeUpdateSchedulerEvent(cluster.context().getRMNodes().get(node.id())))
            .toList();
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    List<Double> samples =
        idleMicros
            .computeIfAbsent(heartbeats.size(), any -> new LinkedHashMap<>())
            .computeIfAbsent(scheme, any -> new ArrayList<>());
    for (int window = 0; window < WINDOWS; window++) {
      long end = System.nanoTime() + timePerCase.toNanos() / (2 * WINDOWS);
      long start = threads.getCurrentThreadCpuTime();
      int sent = 0;
      do {
        cluster.scheduler().handle(heartbeats.get(sent++ % heartbeats.size()));
      } while (sent < IDLE_HEARTBEATS && System.nanoTime() < end);
      samples.add((threads.getCurrentThreadCpuTime() - start) / 1e3 / sent);
    }
  }

  Set<Integer> sizes() {
    return idleMicros.keySet();
  }

  double idleMicros(int nodes, Scheme scheme) {
    return median(
        idleMicros.getOrDefault(nodes, Map.of()).getOrDefault(scheme, List.of()), one -> one);
  }

  private static <T> double median(List<T> samples, ToDoubleFunction<T> value) {
    return new Median().evaluate(samples.stream().mapToDouble(value).toArray());
  }
}

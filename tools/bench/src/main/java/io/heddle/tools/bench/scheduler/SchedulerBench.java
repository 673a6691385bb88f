package io.heddle.tools.bench.scheduler;

import io.heddle.tools.bench.shared.SchemeConverter;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.SimCluster;
import java.io.IOException;
import java.io.PrintWriter;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import org.apache.hadoop.util.VersionInfo;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code heddle bench scheduler}. */
@Command(
    name = "scheduler",
    showDefaultValues = true,
    description =
        "Allocations per CPU-second, the cost of an idle heartbeat, and fullness under a backlog:"
            + " HeddleScheduler beside stock single-node and multi-node scheduling.")
public final class SchedulerBench implements Callable<Integer> {
  private static final int FEWEST_NODES = 100;
  private static final double WARM_UP_SECONDS_PER_CASE = 0.4;
  private static final double QUIET_COMPILER = 0.15;

  @Option(names = "--nodes", split = ",", paramLabel = "N", description = "Cluster sizes.")
  List<Integer> sizes = List.of(100, 1000, 10_000);

  @Option(names = "--full", split = ",", paramLabel = "PERCENT", description = "How full.")
  List<Integer> percentsFull = List.of(10, 92);

  @Option(
      names = "--resources",
      split = ",",
      paramLabel = "N",
      description = "1 for memory alone, 3 for memory, vcores and GPUs.")
  List<Integer> resourceCounts = List.of(1, 3);

  @Option(
      names = "--only",
      converter = Schemes.class,
      split = ",",
      paramLabel = "SCHEDULER",
      description = "The schedulers to run.")
  List<Scheme> only = FourQueues.SCHEMES;

  @Option(names = "--seconds", description = "Time to measure one scheduler in one case.")
  double seconds = 0.5;

  @Option(names = "--turns", paramLabel = "N", description = "Turns for Heddle and single-node.")
  int turns = 3;

  @Option(
      names = "--warm-up",
      paramLabel = "SECONDS",
      description = "The most time for the JIT to settle.")
  double warmUpSeconds = 80;

  @Option(names = "--backlog-ticks", paramLabel = "N", description = "0 leaves the backlog out.")
  int backlogTicks = 1000;

  @Option(names = "--plot", paramLabel = "FILE", description = "Also writes a chart, as SVG.")
  @Nullable Path plot;

  @SuppressWarnings("NullAway.Init")
  @Spec
  CommandSpec spec;

  static final class Schemes extends SchemeConverter {
    Schemes() {
      super(FourQueues.SCHEMES);
    }
  }

  @Override
  public Integer call() throws IOException {
    validate();
    PrintWriter out = spec.commandLine().getOut();
    List<Scheme> schemes = FourQueues.SCHEMES.stream().filter(only::contains).toList();
    warmUp(schemes);
    Throughput results = new Throughput(schemes, percentsFull, time(seconds));
    // The largest first: the contests are closest on small clusters, so they get the warmest JVM.
    for (int nodes : sizes.stream().sorted(Comparator.reverseOrder()).toList()) {
      for (int resources : resourceCounts) {
        progress("Measuring " + nodes + " nodes with " + resources + " resource(s)");
        results.measure(Scheme.MULTI_ASYNC, nodes, resources);
        results.measure(Scheme.MULTI, nodes, resources);
        // The close rivals take turns, so that a machine whose speed drifts favours neither.
        for (int turn = 0; turn < turns; turn++) {
          results.measure(Scheme.SINGLE, nodes, resources);
          results.measure(Scheme.HEDDLE, nodes, resources);
        }
      }
    }
    out.printf(
        "Allocations per CPU-second on Hadoop %s (all Java threads, the AMs' calls included)%n"
            + "Single, Multi: stock single-node and multi-node; 100: up to 100 a heartbeat%n"
            + "+hb: Heddle is also sent the heartbeats that Single needed%n%n%s%n"
            + "Heddle against each%n%n%s%n"
            + "The scheduler's cost of a heartbeat with nothing to place%n%n%s",
        VersionInfo.getVersion(),
        Report.rates(results),
        Report.ratios(results),
        Report.idle(results));
    out.flush();
    if (plot != null) {
      Files.writeString(plot, Report.plot(results));
    }
    if (backlogTicks > 0) {
      Map<Scheme, Backlog.Result> outcomes = new LinkedHashMap<>();
      List<Scheme> compared =
          schemes.stream()
              .filter(
                  one -> FourQueues.base(one).equals(Scheme.SINGLE) || one.equals(Scheme.HEDDLE))
              .toList();
      if (warmUpSeconds > 0) {
        // The warm-up has no backlog, so that code is still to be compiled.
        compared.forEach(one -> Backlog.measure(one, backlogTicks));
      }
      compared.forEach(one -> outcomes.put(one, Backlog.measure(one, backlogTicks)));
      out.printf(
          "%nA standing backlog on %d nodes, with the same heartbeats and calls for all%n%n%s",
          Backlog.NODES, Report.backlog(outcomes));
      out.flush();
    }
    return 0;
  }

  /** Runs every scheduler before any is measured, so that none inherits another's compiled code. */
  private void warmUp(List<Scheme> schemes) {
    CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
    long end = System.nanoTime() + time(warmUpSeconds).toNanos();
    Throughput discarded = new Throughput(schemes, percentsFull, time(WARM_UP_SECONDS_PER_CASE));
    double busy = 1;
    while (System.nanoTime() < end && busy > QUIET_COMPILER) {
      long start = System.nanoTime();
      long compiled = compiler.getTotalCompilationTime();
      for (int resources : resourceCounts) {
        for (Scheme base : List.of(Scheme.MULTI, Scheme.SINGLE, Scheme.HEDDLE)) {
          discarded.measure(base, FEWEST_NODES, resources);
        }
      }
      busy = (compiler.getTotalCompilationTime() - compiled) * 1e6 / (System.nanoTime() - start);
      progress("Warming up: the JIT compiler was busy " + Math.round(100 * busy) + "% of the time");
    }
  }

  private void validate() {
    require(
        sizes.stream().allMatch(nodes -> nodes >= FEWEST_NODES && nodes <= SimCluster.MAX_NODES),
        "--nodes must be from " + FEWEST_NODES + " to " + SimCluster.MAX_NODES);
    require(
        percentsFull.stream().allMatch(percent -> percent >= 10 && percent <= 92),
        "--full must be from 10 to 92");
    require(Set.of(1, 3).containsAll(resourceCounts), "--resources must be 1 or 3");
    require(seconds > 0 && seconds <= 60, "--seconds must be above 0 and up to 60");
    require(turns >= 1 && turns <= 20, "--turns must be from 1 to 20");
    require(warmUpSeconds >= 0 && warmUpSeconds <= 600, "--warm-up must be from 0 to 600");
    require(backlogTicks >= 0 && backlogTicks <= 10_000, "--backlog-ticks must be from 0 to 10000");
    Path folder = plot == null ? null : plot.toAbsolutePath().getParent();
    require(folder == null || Files.isDirectory(folder), "--plot: there is no folder " + folder);
  }

  private void require(boolean condition, String message) {
    if (!condition) {
      throw new ParameterException(spec.commandLine(), message);
    }
  }

  private void progress(String step) {
    spec.commandLine().getErr().println(step + "...");
  }

  private static Duration time(double seconds) {
    return Duration.ofMillis(Math.round(seconds * 1000));
  }
}

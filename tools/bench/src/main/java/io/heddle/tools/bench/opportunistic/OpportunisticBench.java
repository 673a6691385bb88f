package io.heddle.tools.bench.opportunistic;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.report.Table;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.ToDoubleFunction;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code heddle bench opportunistic}. */
@Command(
    name = "opportunistic",
    showDefaultValues = true,
    description = "Compares the interceptor with stock distributed and centralised allocation.")
public final class OpportunisticBench implements Callable<Integer> {
  private static final int MASTERS = 50;
  private static final double LOAD = 0.8;
  private static final List<Integer> SCALING_NODES = List.of(300, 1000, 10_000);
  private static final int OVERHEAD_CALLS = 3000;
  private static final int WAVE_TASKS = 64;

  /** The constants are spelt as on the command line. */
  enum Case {
    local,
    queueing,
    scaling,
    overhead
  }

  @Spec private @Nullable CommandSpec spec;

  @Option(
      names = "--cases",
      split = ",",
      paramLabel = "CASE",
      description = "Any of ${COMPLETION-CANDIDATES}.")
  private List<Case> cases = List.of(Case.values());

  @Option(names = "--nodes", description = "Simulated nodes in the queueing case, 50 to 10,000.")
  private int nodes = 1000;

  @Option(names = "--rounds", description = "Waves for each allocator in the local case, 1 to 20.")
  private int rounds = 3;

  @Option(names = "--seed", description = "Seed of the queueing case's workload.")
  private long seed = 1;

  @Override
  public Integer call() throws Exception {
    CommandSpec command = Objects.requireNonNull(spec);
    if (nodes < MASTERS || nodes > SimCluster.MAX_NODES || rounds < 1 || rounds > 20) {
      throw new ParameterException(
          command.commandLine(), "--nodes must be 50 to 10,000 and --rounds 1 to 20");
    }
    PrintWriter out = command.commandLine().getOut();
    for (Case chosen : cases) {
      switch (chosen) {
        case local -> local(out);
        case queueing -> queueing(out);
        case scaling -> scaling(out);
        case overhead -> overhead(out);
      }
      out.println();
    }
    return 0;
  }

  private void local(PrintWriter out) throws InterruptedException {
    out.printf(
        "Local cluster, 4 NodeManagers; %d waves of %d one-second tasks%n", rounds, WAVE_TASKS);
    Table table =
        new Table(
            "allocator",
            "calls for " + LocalCases.BURST + " at once",
            "killed of " + LocalCases.SINGLES + " single asks",
            "killed in waves",
            "median wave");
    Map<Scheme, LocalCases.Result> byScheme = new LocalCases(WAVE_TASKS, rounds, 1000).run(out);
    List<LocalCases.Result> results = List.copyOf(byScheme.values());
    for (Map.Entry<Scheme, LocalCases.Result> entry : byScheme.entrySet()) {
      Scheme scheme = entry.getKey();
      LocalCases.Result result = entry.getValue();
      table.row(
          scheme,
          result.burstCalls(),
          result.singlesKilled(),
          result.waveKilled(),
          format("%.1f s", result.waveSeconds()));
    }
    out.print(table);
    LocalCases.Result heddle = results.get(0);
    double ratio =
        heddle.waveSeconds() / Math.min(results.get(1).waveSeconds(), results.get(2).waveSeconds());
    target(out, heddle.singlesKilled() + heddle.waveKilled() == 0, "none killed");
    target(
        out,
        ratio <= 1,
        format("wave no slower than the better stock allocator's (%.2fx its time)", ratio));
  }

  private void queueing(PrintWriter out) {
    out.printf(
        "%d simulated nodes, %d AMs, %.0f%% load; delay from ready to started%n",
        nodes, MASTERS, 100 * LOAD);
    TaskArrivals workload = new TaskArrivals(nodes, MASTERS, LOAD, 30, seed);
    QueueingCase.Result ideal = QueueingCase.ideal(workload);
    Map<Object, QueueingCase.Result> results = new LinkedHashMap<>(Map.of("ideal", ideal));

    List<Scheme> distributed =
        List.of(
            Scheme.DISTRIBUTED.usingNodes(nodes),
            Scheme.DISTRIBUTED.usingNodes(nodes / 10),
            Scheme.DISTRIBUTED);
    List<Scheme> schemes =
        new ArrayList<>(List.of(Scheme.INTERCEPTOR, Scheme.CENTRALISED.usingNodes(nodes / 4)));
    schemes.addAll(distributed);

    for (Scheme scheme : schemes) {
      QueueingCase.Result result = new QueueingCase(workload).run(scheme);
      results.put(scheme, result);
      out.printf("  ran %s: p99 %.2f s%n", scheme, result.p99());
    }
    Table table = new Table("allocator", "median", "p99", "p99 / ideal", "killed");
    results.forEach(
        (name, result) ->
            table.row(
                name,
                format("%.2f s", result.median()),
                format("%.2f s", result.p99()),
                format("%.1fx", result.p99() / ideal.p99()),
                result.killed()));
    out.print(table);
    ToDoubleFunction<Scheme> p99 = scheme -> Objects.requireNonNull(results.get(scheme)).p99();
    double ratio =
        distributed.stream().mapToDouble(p99).min().orElseThrow()
            / p99.applyAsDouble(Scheme.INTERCEPTOR);
    target(
        out,
        ratio >= 5,
        format("p99 at least 5 times lower than stock distributed's best (%.1fx)", ratio));
  }

  private static void scaling(PrintWriter out) throws InterruptedException {
    out.println("One call that releases 10 containers and gets 10, as the cluster grows");
    List<ScalingCase.Result> results = ScalingCase.run(SCALING_NODES);
    Table table = new Table("nodes", "Heddle", "bytes", "stock distributed", "bytes", "ratio");
    for (ScalingCase.Result result : results) {
      table.row(
          result.nodes(),
          format("%.0f us", result.heddle().rmMicros()),
          result.heddle().bytes(),
          format("%.0f us", result.stock().rmMicros()),
          result.stock().bytes(),
          format("%.2fx", result.ratio()));
    }
    out.print(table);
    double worst = results.stream().mapToDouble(ScalingCase.Result::ratio).max().orElseThrow();
    target(out, worst < 2, format("under twice stock's CPU in the RM (%.2fx at worst)", worst));
  }

  private static void overhead(PrintWriter out) throws IOException, YarnException {
    out.println("A call with 10 guaranteed asks, through the AMRMProxy over RPC");
    OverheadCase.Result result = OverheadCase.run(OVERHEAD_CALLS);
    out.print(
        new Table("pipeline", "median round trip")
            .row("plain proxy", format("%.0f us", result.plainMicros()))
            .row("Heddle", format("%.0f us", result.heddleMicros())));
    double slower = 100 * (result.heddleMicros() / result.plainMicros() - 1);
    target(out, slower <= 10, format("at most 10%% slower (%+.1f%%)", slower));
  }

  private static void target(PrintWriter out, boolean met, String what) {
    out.println("Target " + (met ? "met: " : "MISSED: ") + what);
  }

  private static String format(String pattern, double value) {
    return String.format(Locale.ROOT, pattern, value);
  }
}

package io.heddle.tools.bench.busy;

import io.heddle.tools.bench.shared.Options;
import io.heddle.tools.bench.shared.SchemeConverter;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.report.Progress;
import io.heddle.tools.report.Table;
import java.io.PrintWriter;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.hadoop.util.VersionInfo;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code heddle bench busy}. */
@Command(
    name = "busy",
    showDefaultValues = true,
    description =
        "Allocations per CPU-second with many queues, many applications and a standing backlog:"
            + " HeddleScheduler beside stock scheduling at 100 containers a heartbeat.")
public final class BusyBench implements Callable<Integer> {
  private static final int MOST_QUEUES = 2000;
  private static final int MOST_APPS = 10_000;
  private static final int MOST_RPC_APPS = 2000;
  private static final int MOST_STEPS = 300;
  private static final int REHEARSAL_NODES = 400;
  private static final int REHEARSAL_LAP_SECONDS = 2;
  private static final long QUIET_COMPILER_MILLIS = 400;

  /** What to measure. */
  enum Measure {
    CPU,
    RPC,
    HEAP,
    PAGE,
    HARD
  }

  static final class Schemes extends SchemeConverter {
    Schemes() {
      super(
          List.of(
              Scheme.HEDDLE,
              BusyCluster.WITH_RULES,
              BusyCluster.WITH_LENDING,
              BusyCluster.WITH_ORDER,
              BusyCluster.WITH_REPORTS,
              BusyCluster.WITH_UNSENT_REPORTS,
              Scheme.SINGLE_TUNED,
              Scheme.SINGLE_ASYNC));
    }
  }

  @Option(
      names = "--measure",
      paramLabel = "WHAT",
      description =
          "cpu; rpc, for 50 AM threads over RPC; heap, for each application and waiting ask;"
              + " page, for the replies under /heddle/ and their cost, in the first case; or hard, for the --hard-cases.")
  Measure measure = Measure.CPU;

  @Option(
      names = "--cases",
      split = ",",
      paramLabel = "CASE",
      description = "The cases to run, of these and constraints-room.")
  List<BusyCase> cases = List.copyOf(EnumSet.range(BusyCase.FULL, BusyCase.CONSTRAINTS));

  @Option(
      names = "--still",
      description =
          "Measure cpu without churn: no application or node is replaced, and nothing preempts.")
  boolean still;

  @Option(
      names = "--hard-cases",
      split = ",",
      paramLabel = "CASE",
      description = "Jobs and events that could stall a scheduler.")
  List<HardCase> hardCases = List.of(HardCase.values());

  @Option(
      names = "--schemes",
      split = ",",
      paramLabel = "NAME",
      converter = Schemes.class,
      description =
          "Of heddle, heddle-rules, heddle-lending, heddle-order, heddle-reports, heddle-unsent, single-tuned and single-async, which is Hadoop 3.5's default.")
  List<Scheme> schemes =
      VersionInfo.getVersion().startsWith("3.5.")
          ? List.of(Scheme.HEDDLE, Scheme.SINGLE_TUNED, Scheme.SINGLE_ASYNC)
          : List.of(Scheme.HEDDLE, Scheme.SINGLE_TUNED);

  @Option(
      names = "--nodes",
      paramLabel = "N",
      description = "Nodes of 64 GB, 10 to 10000. Half as many containers finish in each step.")
  int nodes = 2000;

  @Option(
      names = "--queues",
      paramLabel = "N",
      description = "Leaf queues under ten parents: a multiple of 10, up to 2000.")
  int queues = 100;

  @Option(
      names = "--apps",
      paramLabel = "N",
      description = "Applications, 10 to 10000; over RPC, to 2000.")
  int apps = 1000;

  @Option(
      names = "--calls",
      paramLabel = "N",
      description =
          "AMs that call in each step, in turn: from a tenth of them to all, the default.")
  @Nullable Integer calls;

  @Option(
      names = "--warm-up",
      paramLabel = "STEPS",
      description = "Steps between filling the cluster and measuring, 1 to 300.")
  int warmUp = 10;

  @Option(
      names = "--steps",
      paramLabel = "STEPS",
      description =
          "Measured steps in each turn, 1 to 300, within a minute. A step is one simulated second.")
  int steps = 15;

  @Option(
      names = "--turns",
      paramLabel = "N",
      description = "Runs of each scheme, 1 to 10. Every other turn reverses their order.")
  int turns = 2;

  @Option(
      names = "--rehearse",
      paramLabel = "SECONDS",
      description =
          "Each scheme first plays each case until the JIT compiler is quiet, but no longer than this: 0 to 60.")
  int rehearsalSeconds = 40;

  @SuppressWarnings("NullAway.Init")
  @Spec
  CommandSpec spec;

  @Override
  public Integer call() {
    Shape shape = validShape();
    schemes = schemes.stream().distinct().toList();
    String report =
        switch (measure) {
          case HEAP -> heap(shape);
          case PAGE -> page(shape);
          case HARD -> hard(shape);
          case CPU, RPC -> throughput(shape);
        };
    PrintWriter out = spec.commandLine().getOut();
    out.printf(
        Locale.ROOT,
        "Hadoop %s: %,d nodes, %,d queues, %,d applications of %,d users%n%s",
        VersionInfo.getVersion(),
        nodes,
        queues,
        apps,
        shape.users(),
        report);
    out.flush();
    return 0;
  }

  private String throughput(Shape shape) {
    Progress progress = new Progress(spec.commandLine().getErr());
    Map<BusyCase, Map<Scheme, Tally>> results = new EnumMap<>(BusyCase.class);
    for (BusyCase busy : EnumSet.copyOf(cases)) {
      Map<Scheme, Tally> tallies = new LinkedHashMap<>();
      schemes.forEach(scheme -> tallies.put(scheme, new Tally()));
      results.put(busy, tallies);
      // All schemes run before any is measured, so that none inherits more compiled code.
      if (rehearsalSeconds > 0) {
        schemes.forEach(
            scheme ->
                run(
                    scheme,
                    busy,
                    shape.shrunkTo(REHEARSAL_NODES),
                    play -> rehearse(() -> play.measure(1, new Tally()))));
        progress.accept("Rehearsed " + busy);
      }
      List<Map.Entry<Scheme, Tally>> order = new ArrayList<>(tallies.entrySet());
      for (int turn = 0; turn < turns; turn++) {
        for (Map.Entry<Scheme, Tally> next : order) {
          run(next.getKey(), busy, shape, play -> measureTurn(play, next.getValue(), progress));
        }
        Collections.reverse(order);
      }
    }
    return measure == Measure.RPC ? BusyReport.rpc(results) : BusyReport.direct(results);
  }

  private void run(Scheme scheme, BusyCase busy, Shape shape, Consumer<Steps> action) {
    boolean churns = measure == Measure.CPU && !still;
    try (BusyCluster cluster =
            new BusyCluster(
                scheme, busy, shape, churns ? BusyCluster::preempting : UnaryOperator.identity());
        Steps play = measure == Measure.RPC ? new RpcSteps(cluster) : new DirectSteps(cluster)) {
      play.fill();
      if (churns && play instanceof DirectSteps direct) {
        direct.startChurn();
      }
      action.accept(play);
    }
  }

  /**
   * Plays until the compiler has little left to do, as in a ResourceManager that has run a while.
   */
  private void rehearse(Runnable play) {
    CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
    long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(rehearsalSeconds);
    long compiling = Long.MAX_VALUE;
    while (System.nanoTime() < end && compiling > QUIET_COMPILER_MILLIS) {
      long before = compiler.getTotalCompilationTime();
      long until =
          Math.min(end, System.nanoTime() + TimeUnit.SECONDS.toNanos(REHEARSAL_LAP_SECONDS));
      while (System.nanoTime() < until) {
        play.run();
      }
      compiling = compiler.getTotalCompilationTime() - before;
    }
  }

  private void measureTurn(Steps play, Tally tally, Progress progress) {
    // No run pays for collecting the cluster of the one before.
    ManagementFactory.getMemoryMXBean().gc();
    play.warmUp(warmUp);
    long allocations = tally.allocations.sum();
    double cpuSeconds = tally.allCpuSeconds();
    play.measure(steps, tally);
    double rate = (tally.allocations.sum() - allocations) / (tally.allCpuSeconds() - cpuSeconds);
    progress.accept(
        "%s, %s: %s per CPU-second"
            .formatted(play.cluster.busy, play.cluster.scheme, Table.number("%,.0f", rate)));
  }

  private String hard(Shape shape) {
    Progress progress = new Progress(spec.commandLine().getErr());
    Table table = new Table("Case", "Scheme", "CPU", "Heddle over this", "Longest hold", "Unit");
    for (HardCase hard : EnumSet.copyOf(hardCases)) {
      for (Scheme scheme : schemes) {
        rehearse(() -> hard.play.cost(scheme, shape.shrunkTo(REHEARSAL_NODES), steps));
      }
      Map<Scheme, Double> costs = new LinkedHashMap<>();
      Map<Scheme, Double> holds = new LinkedHashMap<>();
      List<Scheme> order = new ArrayList<>(schemes);
      for (int turn = 0; turn < turns; turn++) {
        for (Scheme scheme : order) {
          ManagementFactory.getMemoryMXBean().gc();
          HardCase.Cost cost = hard.play.cost(scheme, shape, steps);
          costs.merge(scheme, cost.cpu() / turns, Double::sum);
          holds.merge(scheme, cost.longestHoldMillis(), Math::max);
          progress.accept(
              "%s, %s: %s %s"
                  .formatted(hard, scheme, Table.number("%,.2f", cost.cpu()), hard.unit));
        }
        Collections.reverse(order);
      }
      double heddle = costs.getOrDefault(Scheme.HEDDLE, Double.NaN);
      costs.forEach(
          (scheme, cost) ->
              table.row(
                  hard,
                  scheme,
                  Table.number("%,.2f", cost),
                  Table.number("%.2fx", heddle / cost),
                  Table.number("%,.0f ms", holds.getOrDefault(scheme, Double.NaN)),
                  hard.unit));
    }
    return "CPU of all Java threads, and of the longest hold of the write lock. Less is better.\n\n"
        + table;
  }

  private String page(Shape shape) {
    StringBuilder report = new StringBuilder();
    run(
        PageCost.WITH_PAGE,
        cases.get(0),
        shape,
        play -> report.append(new PageCost(play).measure(warmUp, steps, turns)));
    return report.toString();
  }

  private String heap(Shape shape) {
    Table table = new Table("Scheme", "Per application", "Per waiting ask");
    // The first run would be charged for what Hadoop loads and caches once.
    schemes.forEach(scheme -> HeapCost.measure(scheme, shape.shrunkTo(10)));
    for (Scheme scheme : schemes) {
      HeapCost cost = HeapCost.measure(scheme, shape);
      table.row(
          scheme, Table.number("%,.0f B", cost.perApp()), Table.number("%,.0f B", cost.perAsk()));
    }
    return "Live heap. An application includes its synthetic AM; each ask has its own id.\n\n"
        + table;
  }

  private Shape validShape() {
    Options.requireRange(spec, "--nodes", nodes, 10, SimCluster.MAX_NODES);
    Options.requireRange(spec, "--queues", queues, BusyCluster.PARENTS, MOST_QUEUES);
    if (queues % BusyCluster.PARENTS != 0) {
      throw new ParameterException(
          spec.commandLine(), "--queues must be a multiple of 10, not " + queues);
    }
    Options.requireRange(
        spec, "--apps", apps, 10, measure == Measure.RPC ? MOST_RPC_APPS : MOST_APPS);
    int callers = calls == null ? apps : calls;
    Options.requireRange(spec, "--calls", callers, apps / 10, apps);
    Options.requireRange(spec, "--warm-up", warmUp, 1, MOST_STEPS);
    Options.requireRange(spec, "--steps", steps, 1, MOST_STEPS);
    Options.requireRange(spec, "--turns", turns, 1, 10);
    Options.requireRange(spec, "--rehearse", rehearsalSeconds, 0, 60);
    return new Shape(nodes, queues, apps, callers);
  }
}

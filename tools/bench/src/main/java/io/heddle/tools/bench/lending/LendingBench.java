package io.heddle.tools.bench.lending;

import io.heddle.tools.bench.shared.Options;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.report.Progress;
import io.heddle.tools.report.Table;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code heddle bench lending}. */
@Command(
    name = "lending",
    showDefaultValues = true,
    description =
        "Work gained and lost by lending unused room, on simulated nodes and on a real one.")
public final class LendingBench implements Callable<Integer> {
  private static final int SPIKE_NODES = 50;
  private static final Duration BEFORE_SPIKE = Duration.ofMinutes(15);
  private static final List<Integer> CLIMB_SECONDS = List.of(120, 90, 60, 45, 30, 20, 10, 3);

  /** What to measure. */
  enum Case {
    TYPICAL,
    FULL,
    SPIKE,
    REAL
  }

  /** Of lending. */
  enum State {
    OFF,
    ON
  }

  @Option(
      names = "--cases",
      split = ",",
      paramLabel = "CASE",
      description =
          "Of typical (half of memory is used), full (all is, for an eighth of the time), spike (all containers grow together) and real (MapReduce on a local cluster, with 7 GB of memory).")
  List<Case> cases = List.of(Case.values());

  @Option(
      names = "--nodes",
      paramLabel = "N",
      description = "Simulated nodes of 64 GB, 10 to 10000.")
  int nodes = 500;

  @Option(names = "--hours", paramLabel = "N", description = "Simulated hours, 1 to 168.")
  int hours = 24;

  @Option(
      names = "--lending",
      split = ",",
      paramLabel = "STATE",
      description = "The simulated runs, of off and on. Each repeats itself exactly.")
  List<State> states = List.of(State.values());

  @SuppressWarnings("NullAway.Init")
  @Spec
  CommandSpec spec;

  @Override
  public Integer call() {
    Options.requireRange(spec, "--nodes", nodes, 10, SimCluster.MAX_NODES);
    Options.requireRange(spec, "--hours", hours, 1, 168);
    PrintWriter out = spec.commandLine().getOut();
    Progress progress = new Progress(spec.commandLine().getErr());
    for (Case one : EnumSet.copyOf(cases)) {
      out.println(
          switch (one) {
            case TYPICAL ->
                compare(
                    "use half of their memory",
                    UseModel.typical(),
                    Duration.ofHours(hours),
                    progress);
            case FULL ->
                compare(
                    "use all of their memory",
                    UseModel.full(),
                    Duration.ofHours(hours).dividedBy(8),
                    progress);
            case SPIKE -> spikes();
            case REAL -> realNode(progress);
          });
      out.flush();
    }
    return 0;
  }

  private String compare(String use, UseModel model, Duration length, Progress progress) {
    Table table =
        new Table(
            "Lending",
            "Work",
            "Gain",
            "Of non-borrowers",
            "Lost",
            "Borrowed",
            "Taken back",
            "Share",
            "Others killed",
            "Used",
            "Peak",
            "Nodes over");
    double without = Double.NaN;
    for (State state : EnumSet.copyOf(states)) {
      boolean lends = state == State.ON;
      String minutes = "minutes with lending " + (lends ? "on" : "off");
      LendingRun.Result result =
          LendingRun.play(
              model,
              lends,
              nodes,
              length,
              second -> progress.count(second / 60, (int) length.toMinutes(), minutes));
      table.row(
          lends ? "on" : "off",
          Table.number("%,.0f", result.work()),
          Table.number("%.1f%%", 100 * (result.work() / without - 1)),
          Table.number("%,.0f", result.otherWork()),
          Table.number("%,.0f", result.lostWork()),
          Table.number("%,.0f", (double) result.borrowed()),
          result.preempted(),
          Table.number("%.2f%%", 100.0 * result.preempted() / result.borrowed()),
          result.othersPreempted(),
          Table.number("%.1f%%", 100 * result.usedShare()),
          Table.number("%.1f%%", 100 * result.peakShare()),
          result.overfullNodes());
      without = result.work();
    }
    return "%d nodes for %d minutes; containers %s.\n".formatted(nodes, length.toMinutes(), use)
        + "Work: GB-hours of containers that ran to their end. Used: of what containers held.\n"
        + "Peak, Nodes over: against physical memory.\n\n"
        + table;
  }

  private String spikes() {
    Table table =
        new Table("Climb", "Borrowed", "Taken back", "Others killed", "Peak", "Nodes over");
    int size = Math.min(nodes, SPIKE_NODES);
    for (int seconds : CLIMB_SECONDS) {
      LendingRun.Result result =
          LendingRun.play(
              UseModel.climbing((double) BEFORE_SPIKE.toSeconds(), seconds),
              true,
              size,
              BEFORE_SPIKE.plusMinutes(4),
              second -> {});
      table.row(
          seconds + " s",
          result.borrowed(),
          result.preempted(),
          result.othersPreempted(),
          Table.number("%.1f%%", 100 * result.peakShare()),
          result.overfullNodes());
    }
    return size
        + " nodes; all containers climb together from half of their size to all of it.\n\n"
        + table;
  }

  private static String realNode(Progress progress) {
    try (RealNode node = new RealNode()) {
      double without = node.runJob(false);
      progress.accept("The job has run in own room");
      double with = node.runJob(true);
      progress.accept("The job has run in lent room too");
      return String.format(
          Locale.ROOT,
          "MapReduce on a real NodeManager: %.1f s, and %.1f s with use-lent-room: %.0f%% sooner.%n"
              + "Its neighbour grows: %d containers taken back, and the job succeeds with no failed task.%n",
          without,
          with,
          100 * (1 - with / without),
          node.growNeighbour());
    }
  }
}

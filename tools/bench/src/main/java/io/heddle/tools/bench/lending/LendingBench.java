package io.heddle.tools.bench.lending;

import io.heddle.tools.bench.shared.Options;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.jobs.GuardedNode;
import io.heddle.tools.report.Progress;
import io.heddle.tools.report.Table;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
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
  private static final List<Integer> CLIMB_SECONDS = List.of(60, 30, 10, 6, 3);

  /** What to measure. */
  enum Case {
    TYPICAL,
    FULL,
    SPIKE,
    REAL,
    GUARD,
    COST
  }

  /** Of lending: on NodeManagers with the listener's guard, or on unguarded ones. */
  enum State {
    OFF(LendingRun.Mode.OFF),
    ON(LendingRun.Mode.GUARDED),
    UNGUARDED(LendingRun.Mode.UNGUARDED);

    final LendingRun.Mode mode;

    State(LendingRun.Mode mode) {
      this.mode = mode;
    }
  }

  @Option(
      names = "--cases",
      split = ",",
      paramLabel = "CASE",
      description =
          "Of typical (half of memory is used), full (all is, for an eighth of the time), spike (all containers grow together), real (MapReduce on a local cluster, with 7 GB of memory), guard (how soon a real NodeManager takes room back) and cost (its CPU for 100 containers).")
  List<Case> cases = List.of(Case.values());

  @Option(
      names = "--nodes",
      paramLabel = "N",
      description = "Simulated nodes of 64 GB, 10 to 10000.")
  int nodes = 50;

  @Option(names = "--hours", paramLabel = "N", description = "Simulated hours, 1 to 168.")
  int hours = 24;

  @Option(
      names = "--lending",
      split = ",",
      paramLabel = "STATE",
      description =
          "The simulated runs, of off, on and unguarded (on, without the listener). Each repeats itself exactly.")
  List<State> states = List.of(State.values());

  @Option(names = "--seeds", paramLabel = "N", description = "Runs of each kind, 1 to 10.")
  int seeds = 3;

  @SuppressWarnings("NullAway.Init")
  @Spec
  CommandSpec spec;

  @Override
  public Integer call() {
    Options.requireRange(spec, "--nodes", nodes, 10, SimCluster.MAX_NODES);
    Options.requireRange(spec, "--hours", hours, 1, 168);
    Options.requireRange(spec, "--seeds", seeds, 1, 10);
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
            case GUARD -> guard();
            case COST -> ListenerCost.measure();
          });
      out.flush();
    }
    return 0;
  }

  private String compare(String use, UseModel model, Duration length, Progress progress) {
    Table table =
        new Table(
            "Seed",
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
            "Ran out");
    for (int seed = 1; seed <= seeds; seed++) {
      double without = Double.NaN;
      for (State state : EnumSet.copyOf(states)) {
        String minutes = "minutes of seed " + seed + " with lending " + name(state);
        LendingRun.Result result =
            LendingRun.play(
                model,
                state.mode,
                nodes,
                length,
                seed,
                second -> progress.count(second / 60, (int) length.toMinutes(), minutes));
        table.row(
            seed,
            name(state),
            Table.number("%,.0f", result.work()),
            Table.number("%.1f%%", 100 * (result.work() / without - 1)),
            Table.number("%,.0f", result.otherWork()),
            Table.number("%,.0f", result.lostWork()),
            Table.number("%,.0f", (double) result.borrowed()),
            result.preempted(),
            Table.number("%.2f%%", 100.0 * result.preempted() / result.borrowed()),
            result.othersPreempted() + result.ownersKilled(),
            Table.number("%.1f%%", 100 * result.usedShare()),
            Table.number("%.1f%%", 100 * result.peakShare()),
            result.overfullNodes());
        without = state == State.OFF ? result.work() : without;
      }
    }
    return "%d nodes for %d minutes; containers %s.\n".formatted(nodes, length.toMinutes(), use)
        + "Work: GB-hours of containers that ran to their end. Used: of what containers held.\n"
        + "Peak: of physical memory. Ran out: machines on which the OOM killer struck.\n\n"
        + table;
  }

  private String spikes() {
    Table table =
        new Table(
            "Lending",
            "Climb",
            "Seed",
            "Borrowed",
            "Taken back",
            "Others killed",
            "Peak",
            "Ran out");
    int size = Math.min(nodes, SPIKE_NODES);
    for (State state : states.stream().distinct().filter(one -> one != State.OFF).toList()) {
      for (int seconds : CLIMB_SECONDS) {
        for (int seed = 1; seed <= seeds; seed++) {
          // Each seed meets the nodes' samples at another point of the climb.
          double from = (double) BEFORE_SPIKE.toSeconds() + (seconds > 3 ? seed - 1 : 0);
          LendingRun.Result result =
              LendingRun.play(
                  UseModel.climbing(from, seconds),
                  state.mode,
                  size,
                  BEFORE_SPIKE.plusMinutes(2),
                  seed,
                  second -> {});
          table.row(
              name(state),
              seconds + " s",
              seed,
              result.borrowed(),
              result.preempted(),
              result.othersPreempted() + result.ownersKilled(),
              Table.number("%.1f%%", 100 * result.peakShare()),
              result.overfullNodes());
        }
      }
    }
    return size
        + " nodes; all containers climb together from half of their size to all of it.\n\n"
        + table;
  }

  private static String name(State state) {
    return state.name().toLowerCase(Locale.ROOT);
  }

  private static String guard() {
    try (GuardedNode node = new GuardedNode()) {
      List<Long> millis = new ArrayList<>();
      for (int rise = 0; rise < 5; rise++) {
        millis.add(node.rise(node.borrow()));
      }
      return "A real NodeManager's victim, which ignores SIGTERM, was gone this many ms after"
          + " the node's containers outgrew its size: "
          + millis
          + "\n";
    }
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

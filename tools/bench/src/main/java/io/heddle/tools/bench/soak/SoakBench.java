package io.heddle.tools.bench.soak;

import io.heddle.tools.bench.shared.Options;
import io.heddle.tools.report.Table;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.apache.hadoop.util.VersionInfo;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code heddle bench soak}. */
@Command(
    name = "soak",
    description =
        "Plays random events from many threads on the real clock. Exits 1 on a deadlock, a dead"
            + " thread, wrong books, a broken rule or a growing heap.")
public final class SoakBench implements Callable<Integer> {
  private static final double MB = 1 << 20;

  @Option(names = "--seconds", paramLabel = "N", description = "Run for so long (default 1800).")
  int seconds = 1800;

  @Option(names = "--seed", paramLabel = "S", description = "Seeds all choices (default 1).")
  long seed = 1;

  @Option(names = "--stock", description = "Run the control: the same events on stock.")
  boolean stock;

  @Option(
      names = "--cpu",
      paramLabel = "PERCENT",
      description = "Use about so much of one core (default 50).")
  int cpu = 50;

  @Option(
      names = "--without",
      paramLabel = "WHAT",
      split = ",",
      description = "Leave some out, to find a failure's cause: ${COMPLETION-CANDIDATES}.")
  List<Ingredient> without = new ArrayList<>();

  @SuppressWarnings("NullAway.Init")
  @Spec
  CommandSpec spec;

  @Override
  public Integer call() throws IOException, InterruptedException {
    Options.requireRange(spec, "--seconds", seconds, 1, 86_400);
    Options.requireRange(spec, "--cpu", cpu, 10, 6400);
    PrintWriter out = spec.commandLine().getOut();
    Plan plan =
        new Plan(Duration.ofSeconds(seconds), seed, !stock, cpu / 100.0, Set.copyOf(without));
    Journal journal =
        new Journal(
            line -> {
              out.println(line);
              out.flush();
            });
    try (Soak soak = new Soak(plan, journal)) {
      long start = System.nanoTime();
      long usedBefore = Throttle.processNanos();
      soak.run();
      double cores = (double) (Throttle.processNanos() - usedBefore) / (System.nanoTime() - start);
      Table table = new Table("Event", "Times");
      journal.counts().forEach((event, times) -> table.row(event, times));
      out.printf("%n%s%nIt used %s cores.%n", table, Table.number("%.2f", cores));
      if (soak.heap.canJudge()) {
        out.printf(
            "The live heap was %s MB in the second quarter, and %s MB in the last.%n",
            Table.number("%.1f", soak.heap.early() / MB),
            Table.number("%.1f", soak.heap.late() / MB));
      }
    }
    Set<Check> failed = journal.failures().keySet();
    out.printf(
        "%s on Hadoop %s, seed %d: %s%n",
        stock ? "Stock" : "Heddle",
        VersionInfo.getVersion(),
        seed,
        failed.isEmpty() ? "every check holds." : "these checks fail: " + failed);
    out.flush();
    return failed.isEmpty() ? 0 : 1;
  }
}

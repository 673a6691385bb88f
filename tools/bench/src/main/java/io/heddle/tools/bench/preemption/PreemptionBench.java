package io.heddle.tools.bench.preemption;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.report.Table;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.hadoop.util.VersionInfo;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code heddle bench preemption}. */
@Command(
    name = "preemption",
    description =
        "Kills, work lost and time to grant when a queue takes its share back for large containers.")
public final class PreemptionBench implements Callable<Integer> {
  private static final Scheme BY_RESERVATIONS =
      Scheme.SINGLE_TUNED
          .named("stock-reserved", "victims by reservations")
          .with(
              CapacitySchedulerConfiguration.PREEMPTION_SELECT_CANDIDATES_FOR_RESERVED_CONTAINERS,
              true);

  private static final List<Scheme> SCHEMES =
      List.of(
          Scheme.HEDDLE,
          Scheme.SINGLE_TUNED.named("stock", "Hadoop's default settings"),
          BY_RESERVATIONS,
          atOnce(Scheme.HEDDLE),
          atOnce(BY_RESERVATIONS));

  private static final List<Takeback.Case> CASES =
      List.of(new Takeback.Case(8, List.of(4), 1), new Takeback.Case(50, List.of(2, 4, 8), 5));

  @SuppressWarnings("NullAway.Init")
  @Spec
  CommandSpec spec;

  @Override
  public Integer call() {
    Table table = new Table("Case", "Scheme", "Granted", "Last grant", "Kills", "GB-minutes lost");
    for (Takeback.Case story : CASES) {
      for (Scheme scheme : SCHEMES) {
        Takeback result = Takeback.play(story, scheme);
        table.row(
            story,
            scheme,
            result.granted,
            Table.number("%.0f s", result.lastGrantSeconds),
            result.kills,
            Table.number("%,.0f", result.lostGbSeconds / 60));
      }
    }
    PrintWriter out = spec.commandLine().getOut();
    out.printf(
        "Hadoop %s, in simulated time; a run ends after %d s.%n%n%s",
        VersionInfo.getVersion(), Takeback.LIMIT_SECONDS, table);
    out.flush();
    return 0;
  }

  private static Scheme atOnce(Scheme scheme) {
    return scheme
        .named(scheme.name() + "-fast", scheme.description() + ", all that is owed at once")
        .with(CapacitySchedulerConfiguration.PREEMPTION_NATURAL_TERMINATION_FACTOR, 1)
        .with(CapacitySchedulerConfiguration.TOTAL_PREEMPTION_PER_ROUND, 1);
  }
}

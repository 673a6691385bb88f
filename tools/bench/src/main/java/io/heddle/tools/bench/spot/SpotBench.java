package io.heddle.tools.bench.spot;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.report.Table;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code heddle bench spot}. */
@Command(
    name = "spot",
    description = "Applications that lose their AM in a simulated day with 70%% spot nodes.")
public final class SpotBench implements Callable<Integer> {
  private static final List<Scheme> SCHEMES =
      List.of(
          Scheme.SINGLE_TUNED,
          Scheme.HEDDLE,
          Scheme.HEDDLE
              .named("heddle-rule", "Heddle with am.nodes.require lifecycle!=spot")
              .with(
                  CapacitySchedulerConfiguration.PREFIX + "root.heddle.am.nodes.require",
                  "lifecycle!=spot"));

  @SuppressWarnings("NullAway.Init")
  @Spec
  CommandSpec spec;

  @Override
  public Integer call() {
    Table table = new Table("Scheme", "Applications", "Lost their AM", "Nodes taken away");
    for (Scheme scheme : SCHEMES) {
      SpotDay day = SpotDay.play(scheme);
      table.row(scheme.description(), day.submitted, day.lostTheirMaster.size(), day.nodesLost);
    }
    PrintWriter out = spec.commandLine().getOut();
    out.print(table);
    out.flush();
    return 0;
  }
}

package io.heddle.tools.bench.order;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.report.Table;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.hadoop.util.VersionInfo;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code heddle bench order}. */
@Command(
    name = "order",
    description =
        "How long small MapReduce jobs take behind a large one, on real daemons: least work first"
            + " beside stock's FIFO and fair orders.")
public final class OrderBench implements Callable<Integer> {
  @SuppressWarnings("NullAway.Init")
  @Spec
  CommandSpec spec;

  @Override
  public Integer call() {
    Table table = new Table("Order", "Small jobs, mean", "Large job");
    for (Scheme scheme : List.of(QueuedJobs.FIFO, QueuedJobs.FAIR, QueuedJobs.LEAST_WORK)) {
      spec.commandLine().getErr().println("Measuring " + scheme.name() + "...");
      QueuedJobs jobs = QueuedJobs.run(scheme);
      table.row(
          scheme.description(),
          Table.number("%.0f s", jobs.meanSmallSeconds()),
          Table.number("%.0f s", jobs.largeSeconds()));
    }
    PrintWriter out = spec.commandLine().getOut();
    out.printf(
        "Hadoop %s, room for %d containers: %d jobs of %d maps behind one of %d, each map of %d s%n%n%s",
        VersionInfo.getVersion(),
        QueuedJobs.SLOTS,
        QueuedJobs.SMALL_JOBS,
        QueuedJobs.SMALL_MAPS,
        QueuedJobs.LARGE_MAPS,
        QueuedJobs.MAP_SECONDS,
        table);
    out.flush();
    return 0;
  }
}

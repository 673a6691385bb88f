package io.heddle.tools.bench.latency;

import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.local.LocalApp;
import io.heddle.tools.cluster.local.LocalCluster;
import io.heddle.tools.report.Table;
import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;
import org.apache.hadoop.util.VersionInfo;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code heddle bench latency}. */
@Command(
    name = "latency",
    showDefaultValues = true,
    description =
        "The time from ask to grant on real daemons: HeddleScheduler beside stock's"
            + " heartbeat-driven scheduling (the default before 3.5.0) and asynchronous scheduling"
            + " (the default in 3.5.0).")
public final class LatencyBench implements Callable<Integer> {
  private static final int MOST_ASKS = 200;
  private static final int WARM_UP_ASKS = 500;
  private static final String ASYNCHRONOUS =
      "yarn.scheduler.capacity.schedule-asynchronously.enable";

  @Option(names = "--asks", paramLabel = "N", description = "Asks to time under each scheduler.")
  int asks = 31;

  @SuppressWarnings("NullAway.Init")
  @Spec
  CommandSpec spec;

  @Override
  public Integer call() {
    if (asks < 1 || asks > MOST_ASKS) {
      throw new ParameterException(spec.commandLine(), "--asks must be from 1 to " + MOST_ASKS);
    }
    Map<String, DescriptiveStatistics> results = new LinkedHashMap<>();
    measure("stock, heartbeat-driven", Map.of(ASYNCHRONOUS, "false"), results);
    measure("stock, asynchronous", Map.of(ASYNCHRONOUS, "true"), results);
    double heddle =
        measure(
            "Heddle",
            Map.of(YarnConfiguration.RM_SCHEDULER, "io.heddle.rm.HeddleScheduler"),
            results);
    Table table = new Table("Scheduler", "Median", "90th percentile", "Median against Heddle's");
    results.forEach(
        (name, millis) ->
            table.row(
                name,
                String.format(Locale.ROOT, "%.1f ms", millis.getPercentile(50)),
                String.format(Locale.ROOT, "%.1f ms", millis.getPercentile(90)),
                String.format(Locale.ROOT, "%.1fx", millis.getPercentile(50) / heddle)));
    PrintWriter out = spec.commandLine().getOut();
    out.printf(
        "Ask to grant on Hadoop %s: 4 NodeManagers, %d asks, an AM that polls every %d ms%n%n%s",
        VersionInfo.getVersion(), asks, LatencyMaster.POLL_MILLIS, table);
    out.flush();
    return 0;
  }

  /** Adds one scheduler's times, in milliseconds, to {@code results}. Returns their median. */
  private double measure(
      String name, Map<String, String> settings, Map<String, DescriptiveStatistics> results) {
    spec.commandLine().getErr().println("Measuring " + name + "...");
    DescriptiveStatistics millis = new DescriptiveStatistics();
    try (LocalCluster cluster =
        LocalCluster.builder().stock().unmonitored().setAll(settings).start()) {
      LocalApp app = LocalApp.submit(cluster, LatencyMaster.class, "" + WARM_UP_ASKS, "" + asks);
      app.awaitSuccess();
      app.masterOutput()
          .lines()
          .filter(line -> line.startsWith(LatencyMaster.SAMPLE))
          .mapToLong(line -> Long.parseLong(line.substring(LatencyMaster.SAMPLE.length())))
          .forEach(micros -> millis.addValue(micros / 1000.0));
    }
    if (millis.getN() != asks) {
      throw new ClusterException("The AM timed " + millis.getN() + " of " + asks + " asks");
    }
    results.put(name, millis);
    return millis.getPercentile(50);
  }
}

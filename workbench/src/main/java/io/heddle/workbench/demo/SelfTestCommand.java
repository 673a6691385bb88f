package io.heddle.workbench.demo;

import io.heddle.workbench.cluster.ClusterException;
import io.heddle.workbench.cluster.local.LocalCluster;
import io.heddle.workbench.report.Progress;
import io.heddle.workbench.report.Table;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.hadoop.util.VersionInfo;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code heddle selftest}. */
@Command(
    name = "selftest",
    description =
        "Runs jobs through each plugin on a small cluster on loopback, with your own Hadoop's jars"
            + " if --hadoop-home names them, and says what is safe to switch on.")
public final class SelfTestCommand implements Callable<Integer> {
  static final String SCHEDULER = "yarn-rm-plugin";
  static final String INTERCEPTOR = "yarn-nm-interceptor";
  private static final List<String> JARS = List.of(SCHEDULER, INTERCEPTOR, "yarn-am-allocator");

  @Spec
  @SuppressWarnings("NullAway.Init") // Set by picocli.
  private CommandSpec spec;

  @Override
  public Integer call() {
    PrintWriter out = spec.commandLine().getOut();
    Progress progress = new Progress(out);
    Map<String, List<String>> faults = new LinkedHashMap<>();
    List<String> together = faultsWith(JARS, progress);
    together.forEach(progress);
    for (String jar : JARS) {
      faults.put(jar, together.isEmpty() ? together : faultsWith(List.of(jar), progress));
    }
    Table table = new Table("Jar", "On Hadoop " + VersionInfo.getVersion(), "");
    faults.forEach(
        (jar, own) ->
            table.row(jar, own.isEmpty() ? "safe to switch on" : "FAILED", String.join("; ", own)));
    out.println();
    out.println(table);
    if (!together.isEmpty() && faults.values().stream().allMatch(List::isEmpty)) {
      out.println(
          "Each jar passed alone, but they FAILED together: " + String.join("; ", together));
    }
    out.flush();
    return together.isEmpty() ? 0 : 1;
  }

  /** Starts a cluster on conf/ with only these jars switched on, and runs the jobs. */
  private static List<String> faultsWith(List<String> jars, Progress progress) {
    progress.accept(
        "Starting a ResourceManager and 2 NodeManagers, for " + String.join(", ", jars));
    LocalCluster.Builder builder =
        LocalCluster.builder()
            .nodes(2)
            .shuffle()
            .recoverable()
            .set(CapacitySchedulerConfiguration.PREFIX + "root.default.user-limit-factor", 100)
            .set(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, 250);
    if (!jars.contains(SCHEDULER)) {
      builder
          .set(YarnConfiguration.RM_SCHEDULER, YarnConfiguration.DEFAULT_RM_SCHEDULER)
          .set(CapacitySchedulerConfiguration.MULTI_NODE_PLACEMENT_ENABLED, false);
    }
    if (!jars.contains(INTERCEPTOR)) {
      // Hadoop ignores an empty value, but not a blank one.
      builder
          .set(YarnConfiguration.RM_APPLICATION_MASTER_SERVICE_PROCESSORS, " ")
          .set(YarnConfiguration.NM_CONTAINER_STATE_TRANSITION_LISTENERS, " ")
          .set(YarnConfiguration.AMRM_PROXY_ENABLED, false);
    }
    try (LocalCluster cluster = builder.start()) {
      List<String> faults = new ArrayList<>();
      try {
        faults.addAll(Demo.run(cluster, 1, progress).faults());
        faults.addAll(FullNodeJob.run(cluster, jars.contains(INTERCEPTOR), progress));
        faults.removeIf(fault -> jars.stream().noneMatch(fault::startsWith));
      } catch (ClusterException e) {
        faults = List.of(e.getMessage() + "; the logs are in " + cluster.folder());
      }
      if (!faults.isEmpty()) {
        cluster.keepFiles();
      }
      return faults;
    } catch (ClusterException e) {
      return List.of(String.valueOf(e.getMessage()));
    }
  }
}

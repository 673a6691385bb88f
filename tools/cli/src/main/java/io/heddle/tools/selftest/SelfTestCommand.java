package io.heddle.tools.selftest;

import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.local.LocalCluster;
import io.heddle.tools.demo.Demo;
import io.heddle.tools.jobs.GuardedNode;
import io.heddle.tools.report.Progress;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.hadoop.util.VersionInfo;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code heddle selftest}. A part that has failed is left out of the later clusters. */
@Command(
    name = "selftest",
    description =
        "Tries everything that Heddle assumes of Hadoop's internals, and a job through each plugin,"
            + " on loopback, with the installed Hadoop's jars and this Java. It says what"
            + " is safe to switch on.")
public final class SelfTestCommand implements Callable<Integer> {
  @Spec
  @SuppressWarnings("NullAway.Init") // Set by picocli.
  private CommandSpec spec;

  @Override
  public Integer call() {
    PrintWriter out = spec.commandLine().getOut();
    Progress progress = new Progress(out);
    Verdicts verdicts = new Verdicts(progress);
    progress.accept("Trying the scheduler in a ResourceManager with synthetic nodes");
    SchedulerProbes.ALL.forEach(probe -> verdicts.probe(probe, SchedulerProbes.cluster()));
    progress.accept("Starting a ResourceManager and a NodeManager");
    probeNodeManager(verdicts);
    if (verdicts.isSafe(Part.SCHEDULER) && verdicts.isSafe(Part.INTERCEPTOR)) {
      progress.accept("Starting a ResourceManager and a NodeManager that lends");
      verdicts.probe(NodeProbes.GUARD, GuardedNode::new);
    }
    progress.accept("Starting a ResourceManager and 2 NodeManagers");
    runJobs(verdicts, progress);
    out.println();
    out.println(
        verdicts.report(
            VersionInfo.getVersion() + " and Java " + System.getProperty("java.version")));
    out.flush();
    return verdicts.allSafe() ? 0 : 1;
  }

  private static void probeNodeManager(Verdicts verdicts) {
    try (LocalCluster cluster = withSafeParts(NodeProbes.cluster(), verdicts).start()) {
      // What a failed story leaves running would spoil the next.
      if (!NodeProbes.ALL.stream().allMatch(probe -> verdicts.probe(probe, cluster))) {
        cluster.keepFiles();
        verdicts.fail(Part.INTERCEPTOR, "The logs are in " + cluster.folder());
      }
    } catch (ClusterException e) {
      verdicts.fail(Part.INTERCEPTOR, String.valueOf(e.getMessage()));
    }
  }

  private static void runJobs(Verdicts verdicts, Progress progress) {
    List<Part> parts =
        Stream.of(Part.SCHEDULER, Part.INTERCEPTOR, Part.ALLOCATOR)
            .filter(verdicts::isSafe)
            .toList();
    try (LocalCluster cluster =
        withSafeParts(LocalCluster.builder().nodes(2).shuffle(), verdicts).start()) {
      for (String fault : Demo.run(cluster, 1, progress).faults()) {
        for (Part part : parts) {
          if (fault.startsWith(part.jar)) {
            cluster.keepFiles();
            verdicts.fail(part, fault);
          }
        }
      }
    } catch (ClusterException e) {
      parts.forEach(part -> verdicts.fail(part, "The jobs did not finish. " + e.getMessage()));
    }
  }

  private static LocalCluster.Builder withSafeParts(
      LocalCluster.Builder builder, Verdicts verdicts) {
    if (!verdicts.isSafe(Part.SCHEDULER)) {
      builder
          .set(YarnConfiguration.RM_SCHEDULER, YarnConfiguration.DEFAULT_RM_SCHEDULER)
          .set(CapacitySchedulerConfiguration.MULTI_NODE_PLACEMENT_ENABLED, false);
    }
    if (!verdicts.isSafe(Part.INTERCEPTOR)) {
      // Hadoop ignores an empty value, but not a blank one.
      builder
          .set(YarnConfiguration.RM_APPLICATION_MASTER_SERVICE_PROCESSORS, " ")
          .set(YarnConfiguration.NM_CONTAINER_STATE_TRANSITION_LISTENERS, " ")
          .set(YarnConfiguration.AMRM_PROXY_ENABLED, false);
    }
    return builder;
  }
}

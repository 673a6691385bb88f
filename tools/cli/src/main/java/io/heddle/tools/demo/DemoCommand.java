package io.heddle.tools.demo;

import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.local.LocalApp;
import io.heddle.tools.cluster.local.LocalCluster;
import io.heddle.tools.report.Progress;
import java.io.PrintWriter;
import java.net.URI;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.hadoop.util.VersionInfo;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code heddle demo}. */
@Command(
    name = "demo",
    description =
        "Starts a YARN cluster on loopback with all three plugins, runs two jobs, and shows which"
            + " plugin placed each container, and what the jobs used.")
public final class DemoCommand implements Callable<Integer> {
  @Option(
      names = "--keep",
      description = "Leave the cluster up until Ctrl-C, with jobs to look at on Heddle's page.")
  private boolean keep;

  @Spec
  @SuppressWarnings("NullAway.Init") // Set by picocli.
  private CommandSpec spec;

  @Override
  public Integer call() throws InterruptedException {
    PrintWriter out = spec.commandLine().getOut();
    Progress progress = new Progress(out);
    progress.accept(
        "Starting a ResourceManager and 4 NodeManagers of Hadoop " + VersionInfo.getVersion());
    try (LocalCluster cluster = LocalCluster.builder().shuffle().start()) {
      try {
        run(cluster, progress, out);
      } catch (RuntimeException e) {
        cluster.keepFiles();
        cluster.checkAlive();
        throw e;
      }
    }
    return 0;
  }

  private void run(LocalCluster cluster, Progress progress, PrintWriter out)
      throws InterruptedException {
    Demo demo = Demo.run(cluster, 1, progress);
    out.println();
    out.println(demo.table());
    List<String> faults = demo.faults();
    if (!faults.isEmpty()) {
      throw new ClusterException(String.join("\nheddle: ", faults));
    }
    out.println(JobUse.table(cluster));
    progress.accept("The demo passed");
    if (keep) {
      progress.accept("Starting two jobs that run, and two that wait");
      LocalApp waiting = Exhibits.start(cluster);
      URI web = cluster.rm().web();
      out.println("Heddle's page is at " + web.resolve("heddle/"));
      out.println("To ask from a terminal: bin/heddle why " + waiting.id() + " --rm " + web);
      out.println("The ResourceManager is at " + web);
      out.println("Clients' configuration and all logs are under " + cluster.folder());
      out.println("Press Ctrl-C to stop the cluster and delete that folder.");
      while (true) {
        cluster.checkAlive();
        Thread.sleep(1000);
      }
    }
  }
}

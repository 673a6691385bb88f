package io.heddle.workbench.bench.faults;

import io.heddle.workbench.cluster.ClusterException;
import io.heddle.workbench.cluster.Folders;
import io.heddle.workbench.cluster.Loopback;
import io.heddle.workbench.cluster.local.LocalApp;
import io.heddle.workbench.cluster.local.LocalCluster;
import io.heddle.workbench.report.Progress;
import io.heddle.workbench.report.Table;
import io.heddle.workbench.workload.jobs.Service;
import io.heddle.workbench.workload.jobs.Service.Running;
import io.heddle.workbench.workload.jobs.TezWordCount;
import io.heddle.workbench.workload.jobs.WordCount;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import org.apache.curator.test.InstanceSpec;
import org.apache.curator.test.TestingServer;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code heddle bench faults}. */
@Command(
    name = "faults",
    description =
        "Kills, freezes and decommissions parts of a local cluster under running jobs, and checks"
            + " that the jobs finish, the caps hold and all sides list the same containers.")
public final class FaultsBench implements Callable<Integer> {
  @Option(names = "--seed", description = "Decides order, moments and victims (default 1).")
  private long seed = 1;

  @Option(
      names = "--faults",
      split = ",",
      paramLabel = "FAULT",
      description = "Only these: ${COMPLETION-CANDIDATES}.")
  private List<Fault> faults = new ArrayList<>();

  @Option(
      names = "--earlier",
      paramLabel = "DIR",
      description = "An earlier release's lib folder, for the rolling upgrade.")
  private @Nullable Path earlierJars;

  @Option(
      names = "--tez",
      paramLabel = "DIR",
      description =
          "A folder of Tez's jars, to run a Tez job through a worker's NM restart and the upgrade.")
  private @Nullable Path tezJars;

  @Spec
  @SuppressWarnings("NullAway.Init") // Set by picocli.
  private CommandSpec spec;

  @Override
  public Integer call() throws Exception {
    PrintWriter out = spec.commandLine().getOut();
    Progress progress = new Progress(spec.commandLine().getErr());
    Random random = new Random(seed);
    List<Fault> schedule = new ArrayList<>(faults.isEmpty() ? List.of(Fault.values()) : faults);
    for (Path jars : Arrays.asList(earlierJars, tezJars)) {
      if (jars != null && !Files.isDirectory(jars)) {
        throw new ParameterException(spec.commandLine(), jars + " is no folder");
      }
    }
    if (earlierJars == null) {
      if (faults.contains(Fault.UPGRADE)) {
        throw new ParameterException(spec.commandLine(), "The upgrade needs --earlier");
      }
      schedule.remove(Fault.UPGRADE);
    }
    Collections.shuffle(schedule, random);

    progress.accept("Starting ZooKeeper, two ResourceManagers and 4 NodeManagers");
    Table tally = new Table("Fault", "Containers kept", "Lists agree after", "Caps", "Jobs");
    int survived = 0;
    Path folder = Folders.create("heddle-faults-");
    Path excludes = Files.createFile(folder.resolve("excludes"));
    try (TestingServer zooKeeper = zooKeeper(folder);
        LocalCluster cluster =
            LocalCluster.builder()
                .highAvailability("localhost:" + zooKeeper.getPort())
                .shuffle()
                .set(YarnConfiguration.RM_NODES_EXCLUDE_FILE_PATH, excludes)
                .set(YarnConfiguration.RM_AM_MAX_ATTEMPTS, 3)
                .set(YarnConfiguration.RM_WORK_PRESERVING_RECOVERY_SCHEDULING_WAIT_MS, 3000)
                .start()) {
      Saboteur saboteur = new Saboteur(cluster, excludes, random, earlierJars);
      for (Fault fault : schedule) {
        progress.accept(fault.description);
        try {
          try (TezWordCount tez =
              tezJars != null && fault.hasTezJob() ? new TezWordCount(cluster, tezJars) : null) {
            tally.row(trial(cluster, saboteur, fault, random, tez));
          }
          survived++;
        } catch (ClusterException e) {
          // What is left running would spoil the later trials.
          cluster.keepFiles();
          progress.accept("Failed: " + e.getMessage());
          tally.row(fault.description, "", "", "", "FAILED; the logs are in " + cluster.folder());
          break;
        }
      }
    } finally {
      Folders.delete(folder);
    }
    out.printf("%s%d of %d faults survived (seed %d)%n", tally, survived, schedule.size(), seed);
    out.flush();
    return survived == schedule.size() ? 0 : 1;
  }

  /** One fault under a new service and a new MapReduce job. Throws if a promise is broken. */
  private Object[] trial(
      LocalCluster cluster,
      Saboteur saboteur,
      Fault fault,
      Random random,
      @Nullable TezWordCount tez)
      throws Exception {
    String host = Loopback.name(1 + random.nextInt(cluster.nodes().size()));
    Service service = Service.submit(cluster, host);
    WordCount words = WordCount.submit(cluster, 1);
    List<Running> before = service.awaitAgreement();
    cluster.await("the first map", () -> words.app().ranOn().size() > 1 || words.app().hasEnded());
    if (tez != null) {
      LocalApp app = tez.app();
      cluster.await("Tez's first task", () -> app.ranOn().size() > 1 || app.hasEnded());
    }
    Thread.sleep(random.nextInt(2000));
    // This loss has to be made good while the fault lasts.
    List<Running> tasks = before.stream().filter(Running::opportunistic).toList();
    Running victim = tasks.get(random.nextInt(tasks.size()));
    service.kill(victim);

    long start = System.nanoTime();
    saboteur.cause(fault, service, before);
    List<Running> after = service.awaitAgreement();
    long seconds = Duration.ofNanos(System.nanoTime() - start).toSeconds();

    for (Running container : before) {
      boolean doomed =
          container.equals(victim)
              || !container.node().isStarted()
              || (fault.killsMaster() && LocalApp.isMaster(container.id()));
      if (!doomed && !after.contains(container)) {
        throw new ClusterException(container.id() + " should have survived");
      }
    }
    words.awaitAndCheck();
    if (tez != null) {
      tez.awaitAndCheck();
    }
    service.finish();
    if (!service.hostsOverCap().isEmpty()) {
      throw new ClusterException("Two servers ran on " + service.hostsOverCap());
    }
    saboteur.repair();
    long kept = before.stream().filter(after::contains).count();
    return new Object[] {
      fault.description, kept + " of " + (before.size() - 1), seconds + " s", "held", "finished"
    };
  }

  private static TestingServer zooKeeper(Path folder) throws Exception {
    System.setProperty("zookeeper.admin.enableServer", "false");
    int port = Loopback.freePort();
    return new TestingServer(
        new InstanceSpec(
            folder.resolve("zookeeper").toFile(),
            port,
            Loopback.freePort(),
            Loopback.freePort(),
            true,
            -1,
            1000,
            -1,
            Map.of("clientPortAddress", "127.0.0.1"),
            "127.0.0.1"),
        true);
  }
}

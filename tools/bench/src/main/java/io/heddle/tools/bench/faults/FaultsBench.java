package io.heddle.tools.bench.faults;

import io.heddle.tools.cluster.Folders;
import io.heddle.tools.cluster.local.LocalCluster;
import io.heddle.tools.cluster.local.LocalZooKeeper;
import io.heddle.tools.report.Progress;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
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
        "Kills, freezes, preempts and reconfigures on a local cluster under running jobs, and checks"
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

    Map<Boolean, List<Fault>> byKind =
        schedule.stream().collect(Collectors.partitioningBy(Fault::strikesDaemons));
    Trials trials = new Trials(random, progress, tezJars);
    Path folder = Folders.create("heddle-faults-");
    try {
      strikeDaemons(byKind.getOrDefault(true, List.of()), trials, folder, random, progress);
      operate(byKind.getOrDefault(false, List.of()), trials, folder, progress);
    } finally {
      Folders.delete(folder);
    }
    out.printf(
        "%s%d of %d faults survived (seed %d)%n",
        trials.tally, trials.survived(), schedule.size(), seed);
    out.flush();
    return trials.survived() == schedule.size() ? 0 : 1;
  }

  private void strikeDaemons(
      List<Fault> schedule, Trials trials, Path folder, Random random, Progress progress)
      throws Exception {
    if (schedule.isEmpty()) {
      return;
    }
    progress.accept("Starting ZooKeeper, two ResourceManagers and 4 NodeManagers");
    Path excludes = Files.createFile(folder.resolve("excludes"));
    try (TestingServer zooKeeper = LocalZooKeeper.start(folder);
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
        saboteur.repair();
        if (!trials.survives(
            cluster, fault, (service, running) -> saboteur.cause(fault, service, running))) {
          return;
        }
      }
    }
  }

  private static void operate(List<Fault> schedule, Trials trials, Path folder, Progress progress)
      throws Exception {
    if (schedule.isEmpty()) {
      return;
    }
    progress.accept("Starting a ResourceManager and 3 NodeManagers");
    try (LocalCluster cluster = Hazards.cluster(folder).start()) {
      Hazards hazards = new Hazards(cluster);
      for (Fault fault : schedule) {
        if (!trials.survives(cluster, fault, (service, running) -> hazards.cause(fault, service))) {
          return;
        }
      }
    }
  }
}

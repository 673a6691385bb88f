package io.heddle.tools.simulate;

import io.heddle.tools.advise.Advisor;
import io.heddle.tools.advise.Findings;
import io.heddle.tools.advise.Trials;
import io.heddle.tools.replay.Leaves;
import io.heddle.tools.replay.Site;
import io.heddle.tools.report.AdviceJson;
import io.heddle.tools.report.AdviceReport;
import io.heddle.tools.report.Progress;
import io.heddle.tools.report.Terminal;
import io.heddle.tools.workload.BadInputException;
import io.heddle.tools.workload.History;
import io.heddle.tools.workload.InputFiles;
import io.heddle.tools.workload.Job;
import io.heddle.tools.workload.Node;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code heddle advise}. */
@Command(
    name = "advise",
    sortOptions = false,
    description =
        "Finds the settings that make your jobs wait, and proves each change by a replay.")
public final class AdviseCommand implements Callable<Integer> {
  private static final int MOST_MINUTES = 10_000;

  @Spec CommandSpec command = CommandSpec.create();

  @Mixin ReplayInputs inputs = new ReplayInputs();

  @Option(
      names = "--conf",
      paramLabel = "DIR",
      required = true,
      description = "The folder with today's capacity-scheduler.xml and yarn-site.xml.")
  @SuppressWarnings("NullAway.Init") // Required, so picocli sets it.
  Path confFolder;

  @Option(
      names = "--minutes",
      paramLabel = "N",
      description =
          "Stop after this long, and give what is proved by then. Default: ${DEFAULT-VALUE}.")
  int minutes = 30;

  @Override
  public Integer call() throws IOException {
    if (minutes < 1 || minutes > MOST_MINUTES) {
      throw new ParameterException(
          command.commandLine(),
          "--minutes is %d; allowed: 1 to %d".formatted(minutes, MOST_MINUTES));
    }
    long deadline = System.nanoTime() + Duration.ofMinutes(minutes).toNanos();
    PrintWriter err = command.commandLine().getErr();
    List<String> notes = new ArrayList<>();
    List<Node> nodes = InputFiles.unlabelledNodes(inputs.nodesFile, notes::add);
    History whole = inputs.history(notes);
    Site site =
        Unmodelled.without(
            inputs.site(nodes, confFolder, whole, notes), whole, /* refuseIn= */ null, notes);
    requireCapacityScheduler(site);
    inputs.requireWritable(whole, confFolder);
    Leaves leaves = Leaves.of(whole, site);
    History history = withoutLabelled(whole, leaves, notes);
    inputs.requireRoom(history, site);
    SimulateCommand.print(notes, err);

    Trials trials =
        new Trials(
            history,
            site,
            () -> System.nanoTime() - deadline > 0,
            run -> new Progress(err).begin(Terminal.line(run), history.containers(), "containers"));
    Findings findings = Advisor.advise(site, leaves, trials);

    inputs.deliver(
        new AdviceReport(history, site, findings),
        () -> AdviceJson.of(findings, notes),
        confFolder,
        notes);
    return 0;
  }

  private void requireCapacityScheduler(Site site) throws BadInputException {
    String scheduler = site.settings().getOrDefault(YarnConfiguration.RM_SCHEDULER, "");
    if (scheduler.matches(".*\\.(Fair|Fifo)Scheduler")) {
      throw new BadInputException(
          confFolder,
          "the cluster runs " + scheduler + ", and advice is for the Capacity Scheduler");
    }
  }

  /** A replay has one partition, and would hold these jobs to the limits of the wrong one. */
  private History withoutLabelled(History history, Leaves leaves, List<String> notes)
      throws BadInputException {
    List<Job> kept =
        history.jobs().stream().filter(job -> !leaves.leafOf(job.owner()).labelled()).toList();
    if (kept.isEmpty()) {
      throw new BadInputException(
          confFolder,
          "all of the history's queues run on labelled nodes, and advice is for nodes without a label");
    }
    if (kept.size() < history.jobs().size()) {
      notes.add(
          "the jobs of %s run on labelled nodes, and are left out; --nodes should hold only nodes without a label"
              .formatted(
                  leaves.all().stream()
                      .filter(Leaves.Leaf::labelled)
                      .map(leaf -> leaf.queue().path())
                      .collect(Collectors.joining(", "))));
    }
    return new History(kept);
  }
}

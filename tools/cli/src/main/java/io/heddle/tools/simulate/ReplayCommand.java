package io.heddle.tools.simulate;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.replay.FewestNodes;
import io.heddle.tools.replay.Order;
import io.heddle.tools.replay.Replay;
import io.heddle.tools.replay.Site;
import io.heddle.tools.replay.Usage;
import io.heddle.tools.report.Progress;
import io.heddle.tools.report.ReplayReport;
import io.heddle.tools.report.Savings;
import io.heddle.tools.report.SavingsJson;
import io.heddle.tools.workload.BadInputException;
import io.heddle.tools.workload.History;
import io.heddle.tools.workload.HistoryFiles;
import io.heddle.tools.workload.InputFiles;
import io.heddle.tools.workload.Node;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code heddle replay}. */
@Command(
    name = "replay",
    sortOptions = false,
    description =
        "Runs your cluster's history under stock and each policy, and gives job times and host-hours.")
public final class ReplayCommand implements Callable<Integer> {
  @Spec CommandSpec command = CommandSpec.create();

  @Mixin ReplayInputs inputs = new ReplayInputs();

  @Option(
      names = "--conf",
      paramLabel = "DIR",
      description = "Take queues, limits, policies and rules from this folder's XML files.")
  @Nullable Path confFolder;

  @Option(
      names = "--fewest-nodes",
      description = "Also find the smallest cluster on which waits are no longer than stock's.")
  boolean fewestNodes;

  @Mixin SchemeOptions schemeOptions = SchemeOptions.ofReplay();

  @Override
  public Integer call() throws IOException {
    List<String> notes = new ArrayList<>();
    List<Node> nodes = InputFiles.nodes(inputs.nodesFile, notes::add);
    History history = HistoryFiles.read(inputs.historyFiles, notes::add);
    Site site =
        confFolder == null
            ? Site.withEqualQueues(nodes, history.queues())
            : inputs.site(nodes, confFolder, history, notes);
    inputs.requireRoom(history, site);
    List<Scheme> schemes = schemeOptions.schemes(site.capacity().types());
    if (fewestNodes && schemes.stream().map(Scheme::usesHeddleScheduler).distinct().count() < 2) {
      throw new ParameterException(
          command.commandLine(), "--fewest-nodes needs a stock scheme and one of Heddle's");
    }
    Optional<Order> order = schemeOptions.order();
    inputs.requireWritable(history, confFolder);
    if (order.isPresent()) {
      site = order.get().imposeOn(site, history);
    }
    if (order.equals(Optional.of(Order.LEAST_WORK))
        && schemes.stream().noneMatch(Scheme::usesHeddleScheduler)) {
      notes.add("order=least-work is for Heddle's schemes only; add spread or pack to --schemes");
    }
    SimulateCommand.print(notes, command.commandLine().getErr());

    Savings savings = replay(history, site, schemes);

    inputs.deliver(
        new ReplayReport(savings),
        () -> SavingsJson.of(savings, notes),
        confFolder,
        Stream.concat(schemeOptions.describe().stream(), notes.stream()).toList());
    return 0;
  }

  private Savings replay(History history, Site site, List<Scheme> schemes)
      throws BadInputException {
    List<Usage> usages = new ArrayList<>();
    for (Scheme scheme : schemes) {
      String run = "%s (%d of %d)".formatted(scheme.name(), usages.size() + 1, schemes.size());
      usages.add(new Usage(Replay.run(history, site, scheme, begin(run, history)), site));
    }
    Savings savings = new Savings(history, site, usages);
    if (fewestNodes) {
      Usage ours = savings.heddle().orElseThrow();
      String name = ours.schedule().scheme().name();
      savings.setFewest(
          FewestNodes.search(
              history,
              site,
              ours,
              savings.stock().orElseThrow().schedule().waits(),
              hosts -> begin(name + " on " + hosts + " of the hosts", history)));
    }
    return savings;
  }

  private IntConsumer begin(String run, History history) {
    return new Progress(command.commandLine().getErr())
        .begin("Running " + run, history.containers(), "containers");
  }
}

package io.heddle.tools.simulate;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.replay.FewestNodes;
import io.heddle.tools.replay.Order;
import io.heddle.tools.replay.Replay;
import io.heddle.tools.replay.Site;
import io.heddle.tools.replay.Usage;
import io.heddle.tools.report.Progress;
import io.heddle.tools.report.ReplayReport;
import io.heddle.tools.report.Report;
import io.heddle.tools.report.Savings;
import io.heddle.tools.report.SavingsJson;
import io.heddle.tools.workload.BadInputException;
import io.heddle.tools.workload.History;
import io.heddle.tools.workload.HistoryFiles;
import io.heddle.tools.workload.InputFiles;
import io.heddle.tools.workload.Job;
import io.heddle.tools.workload.Node;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.apache.hadoop.util.VersionInfo;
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

  @Option(
      names = "--nodes",
      paramLabel = "FILE",
      required = true,
      description = SimulateCommand.NODES_HELP)
  @SuppressWarnings("NullAway.Init") // Required, so picocli sets it.
  Path nodesFile;

  @Option(
      names = "--history",
      paramLabel = "FILE",
      arity = "1..*",
      required = true,
      description =
          "CSV with the header submit,duration_s,queue,memory_mb,vcores,gpu,count; or a"
              + " ResourceManager's logs, gzipped or not, or their folder.")
  List<Path> historyFiles = new ArrayList<>();

  @Option(
      names = "--conf",
      paramLabel = "DIR",
      description = "Take queues, limits, policies and rules from this folder's XML files.")
  @Nullable Path confFolder;

  @Option(
      names = "--fewest-nodes",
      description = "Also find the smallest cluster on which waits are no longer than stock's.")
  boolean fewestNodes;

  @Option(names = "--report", paramLabel = "FILE", description = "Also write an HTML page.")
  @Nullable Path reportFile;

  @Option(names = "--json", paramLabel = "FILE", description = "Also write the figures as JSON.")
  @Nullable Path jsonFile;

  @Mixin SchemeOptions schemeOptions = SchemeOptions.ofReplay();

  @Override
  public Integer call() throws IOException {
    List<String> notes = new ArrayList<>();
    List<Node> nodes = InputFiles.nodes(nodesFile, notes::add);
    History history = HistoryFiles.read(historyFiles, notes::add);
    Site site =
        confFolder == null
            ? Site.withEqualQueues(nodes, history.queues())
            : new Site(nodes, SiteSettings.read(confFolder), Map.of());
    requireRoom(history, site);
    long nameless =
        history.jobs().stream()
            .filter(job -> job.owner().user().equals(Job.Owner.DEFAULT_USER))
            .count();
    if (confFolder != null && nameless > 0) {
      notes.add("jobs that name no user (" + nameless + ") share one user's limit in each queue");
    }
    List<Scheme> schemes = schemeOptions.schemes(site.capacity().types());
    if (fewestNodes && schemes.stream().map(Scheme::usesHeddleScheduler).distinct().count() < 2) {
      throw new ParameterException(
          command.commandLine(), "--fewest-nodes needs a stock scheme and one of Heddle's");
    }
    Optional<Order> order = schemeOptions.order();
    requireWritable(history);
    if (order.isPresent()) {
      site = order.get().imposeOn(site, history);
    }
    SimulateCommand.print(notes, command.commandLine().getErr());

    Savings savings = replay(history, site, schemes);

    PrintWriter out = command.commandLine().getOut();
    Report report = new ReplayReport(savings);
    report.print(out);
    if (jsonFile != null) {
      OutputFiles.write(jsonFile, SavingsJson.of(savings, notes), out);
    }
    if (reportFile != null) {
      notes.addAll(0, describeRun());
      OutputFiles.write(reportFile, report.toHtml(notes), out);
    }
    out.flush();
    return 0;
  }

  private void requireRoom(History history, Site site) throws BadInputException {
    List<String> types = site.capacity().types();
    if (types.size() > 2 && site.types().size() == 1) {
      throw new BadInputException(
          nodesFile,
          "the nodes have %s, for which %s must name the DominantResourceCalculator"
              .formatted(types.get(2), confFolder));
    }
    Job job = site.firstOversized(history).orElse(null);
    if (job != null) {
      List<String> lacking = new ArrayList<>(job.size().types());
      lacking.removeAll(types);
      throw job.bad(
          lacking.isEmpty()
              ? "the job is larger than every node of " + nodesFile
              : "the job asks for %s, which no node of %s has; if that is no resource, remove the column"
                  .formatted(lacking.get(0), nodesFile));
    }
  }

  private void requireWritable(History history) throws IOException {
    Set<Path> inputs = new HashSet<>(historyFiles);
    inputs.add(nodesFile);
    history.jobs().forEach(job -> inputs.add(job.file()));
    if (confFolder != null) {
      inputs.addAll(SiteSettings.filesIn(confFolder));
    }
    List<Path> outputs = Stream.of(reportFile, jsonFile).filter(Objects::nonNull).toList();
    for (Path output : outputs) {
      OutputFiles.requireWritable(output, List.copyOf(inputs));
    }
    if (outputs.stream().map(file -> file.toAbsolutePath().normalize()).distinct().count()
        < outputs.size()) {
      throw new ParameterException(command.commandLine(), "--report and --json name the same file");
    }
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

  private List<String> describeRun() {
    List<String> lines = new ArrayList<>();
    lines.add("Hadoop " + VersionInfo.getVersion() + ", with the nodes of " + nodesFile + ".");
    int others = historyFiles.size() - 1;
    lines.add(
        "The history of "
            + historyFiles.get(0)
            + (others == 0 ? "." : " and " + others + " more."));
    lines.add(
        confFolder == null
            ? "The history's queues have equal shares, and each may use the whole cluster."
            : "Queues, limits, policies and rules are those of " + confFolder + ".");
    lines.addAll(schemeOptions.describe());
    return lines;
  }
}

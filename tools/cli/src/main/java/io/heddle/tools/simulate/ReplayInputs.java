package io.heddle.tools.simulate;

import io.heddle.tools.replay.Site;
import io.heddle.tools.report.Report;
import io.heddle.tools.workload.BadInputException;
import io.heddle.tools.workload.History;
import io.heddle.tools.workload.HistoryFiles;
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
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.hadoop.util.VersionInfo;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The files of a command that replays a history, and the checks that come before any run. */
final class ReplayInputs {
  @Spec(Spec.Target.MIXEE)
  CommandSpec command = CommandSpec.create();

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

  @Option(names = "--report", paramLabel = "FILE", description = "Also write an HTML page.")
  @Nullable Path reportFile;

  @Option(names = "--json", paramLabel = "FILE", description = "Also write the figures as JSON.")
  @Nullable Path jsonFile;

  History history(List<String> notes) throws BadInputException {
    return Unmodelled.withoutRules(HistoryFiles.read(historyFiles, notes::add), notes);
  }

  /** Returns the cluster that an operator's own settings make of these nodes. */
  Site site(List<Node> nodes, Path confFolder, History history, List<String> notes)
      throws BadInputException {
    Site site = new Site(nodes, SiteSettings.read(confFolder, notes), Map.of());
    List<String> types = site.capacity().types();
    if (types.size() > 2 && site.types().size() == 1) {
      throw new BadInputException(
          nodesFile,
          "the nodes have %s, for which %s must name the DominantResourceCalculator"
              .formatted(types.get(2), confFolder));
    }
    long nameless =
        history.applications().stream()
            .filter(rows -> rows.get(0).owner().user().equals(Job.Owner.DEFAULT_USER))
            .count();
    if (nameless > 0) {
      notes.add("jobs that name no user (" + nameless + ") share one user's limit in each queue");
    }
    return site;
  }

  void requireRoom(History history, Site site) throws BadInputException {
    Job job = site.firstOversized(history).orElse(null);
    if (job != null) {
      List<String> lacking = new ArrayList<>(job.size().types());
      lacking.removeAll(site.capacity().types());
      throw job.bad(
          lacking.isEmpty()
              ? "the job is larger than every node of " + nodesFile
              : "the job asks for %s, which no node of %s has; if that is no resource, remove the column"
                  .formatted(lacking.get(0), nodesFile));
    }
  }

  void requireWritable(History history, @Nullable Path confFolder) throws IOException {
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

  /**
   * Prints a report, and writes the files that were asked for.
   *
   * @param notes what the page is to say of this run, after the names of the inputs
   */
  void deliver(Report report, Supplier<String> json, @Nullable Path confFolder, List<String> notes)
      throws IOException {
    PrintWriter out = command.commandLine().getOut();
    report.print(out);
    if (jsonFile != null) {
      OutputFiles.write(jsonFile, json.get(), out);
    }
    if (reportFile != null) {
      List<String> lines = describe(confFolder);
      lines.addAll(notes);
      OutputFiles.write(reportFile, report.toHtml(lines), out);
    }
    out.flush();
  }

  private List<String> describe(@Nullable Path confFolder) {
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
    return lines;
  }
}

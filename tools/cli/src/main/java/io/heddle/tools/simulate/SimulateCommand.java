package io.heddle.tools.simulate;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.replay.Outcome;
import io.heddle.tools.replay.Simulation;
import io.heddle.tools.report.Comparison;
import io.heddle.tools.report.Progress;
import io.heddle.tools.report.Report;
import io.heddle.tools.report.SimulationReport;
import io.heddle.tools.workload.BadInputException;
import io.heddle.tools.workload.InputFiles;
import io.heddle.tools.workload.Node;
import io.heddle.tools.workload.Request;
import io.heddle.tools.workload.Workload;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import org.apache.hadoop.util.VersionInfo;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code heddle simulate}. */
@Command(
    name = "simulate",
    sortOptions = false,
    description = "Compares stock scheduling and each policy on your own nodes and requests.")
public final class SimulateCommand implements Callable<Integer> {
  static final String NODES_HELP =
      "CSV, the saved JSON of a ResourceManager's /ws/v1/cluster/nodes, or the output of"
          + " yarn node -list -showDetails.";

  @Spec CommandSpec command = CommandSpec.create();

  @Option(names = "--nodes", paramLabel = "FILE", required = true, description = NODES_HELP)
  @SuppressWarnings("NullAway.Init") // Required, so picocli sets it.
  Path nodesFile;

  @Option(
      names = "--requests",
      paramLabel = "FILE",
      required = true,
      description =
          "CSV with the header name,memory_mb,vcores, any further resource types, and count.")
  @SuppressWarnings("NullAway.Init") // Required, so picocli sets it.
  Path requestsFile;

  @Option(names = "--report", paramLabel = "FILE", description = "Also write an HTML page.")
  @Nullable Path reportFile;

  @Option(
      names = "--shuffle",
      paramLabel = "SEED",
      description = "Mix the requests at random. Without it they come in the file's order.")
  @Nullable Long seed;

  @Mixin SchemeOptions schemeOptions = SchemeOptions.ofSimulation();

  @Override
  public Integer call() throws IOException {
    PrintWriter out = command.commandLine().getOut();
    PrintWriter err = command.commandLine().getErr();
    List<String> notes = new ArrayList<>();
    Workload workload = readWorkload(notes);
    List<Scheme> schemes = schemeOptions.schemes(workload.types());
    if (reportFile != null) {
      OutputFiles.requireWritable(reportFile, List.of(nodesFile, requestsFile));
    }
    print(notes, err);

    List<Outcome> outcomes = new ArrayList<>();
    for (Scheme scheme : schemes) {
      String run =
          "Running %s (%d of %d)".formatted(scheme.name(), outcomes.size() + 1, schemes.size());
      int total = workload.requests().size();
      outcomes.add(
          Simulation.run(workload, scheme, new Progress(err).begin(run, total, "requests")));
    }

    Report report = new SimulationReport(new Comparison(workload, outcomes));
    report.print(out);
    if (reportFile != null) {
      notes.addAll(0, describeRun());
      OutputFiles.write(reportFile, report.toHtml(notes), out);
    }
    return 0;
  }

  private Workload readWorkload(List<String> notes) throws BadInputException {
    List<Node> nodes = InputFiles.nodes(nodesFile, notes::add);
    List<Request> requests = new ArrayList<>(InputFiles.requests(requestsFile, notes::add));
    if (seed != null) {
      Collections.shuffle(requests, new Random(seed));
    }
    Workload workload = new Workload(nodes, requests);
    TreeSet<String> lacking = new TreeSet<>(workload.demand().amounts().keySet());
    workload.types().forEach(lacking::remove);
    if (!lacking.isEmpty()) {
      notes.add(
          "requests ask for %s, which no node has; if that is no resource, remove the column"
              .formatted(String.join(" and ", lacking)));
    }
    List<Request> oversized = workload.oversized();
    if (!oversized.isEmpty()) {
      String note =
          String.format(
              Locale.ROOT,
              "%,d of the requests would not fit on any node even when empty, such as \"%s\"",
              oversized.size(),
              oversized.get(0).name());
      notes.add(note);
    }
    if (oversized.size() == requests.size()) {
      throw new BadInputException(
          requestsFile,
          "no request fits on any node of "
              + nodesFile
              + (lacking.isEmpty()
                  ? "; are the files the right way round?"
                  : ", which has no "
                      + String.join(" or ", lacking)
                      + "; remove or rename the column"));
    }
    return workload;
  }

  private List<String> describeRun() {
    List<String> lines = new ArrayList<>();
    lines.add("Hadoop " + VersionInfo.getVersion() + ", with the nodes of " + nodesFile + ".");
    String order = seed == null ? "in the file's order" : "shuffled with seed " + seed;
    lines.add("The requests of " + requestsFile + ", " + order + ".");
    lines.addAll(schemeOptions.describe());
    return lines;
  }

  static void print(List<String> notes, PrintWriter err) {
    notes.forEach(note -> err.println("Note: " + note.replaceAll("\\p{Cc}", " ")));
  }
}

package io.heddle.tools.usage;

import io.heddle.rm.history.JobRun;
import io.heddle.tools.report.Terminal;
import io.heddle.tools.report.Words;
import io.heddle.tools.simulate.OutputFiles;
import io.heddle.tools.workload.Dates;
import io.heddle.tools.workload.JobLog;
import io.heddle.tools.workload.LogFiles;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code heddle usage}. */
@Command(
    name = "usage",
    sortOptions = false,
    description = "Sums what jobs held, used and cost, from the ResourceManager's logs.")
public final class UsageCommand implements Callable<Integer> {
  private static final Path STANDARD_OUTPUT = Path.of("-");

  /** Without it, a spreadsheet reads a file in the computer's own character set. */
  private static final String BYTE_ORDER_MARK = "\uFEFF";

  @Spec CommandSpec command = CommandSpec.create();

  @Parameters(
      arity = "1..*",
      paramLabel = "LOGS",
      description = "Logs of all the ResourceManagers, .gz too, or their folders, in any order.")
  List<Path> logs = new ArrayList<>();

  @Option(
      names = "--by",
      paramLabel = "GROUP",
      description = "One of ${COMPLETION-CANDIDATES}. Default: team.")
  Grouping grouping = Grouping.TEAM;

  @Option(
      names = "--team-depth",
      paramLabel = "N",
      description =
          "A team is a queue so many levels below the root, with all below it. Default: every queue is a team.")
  int teamDepth = Integer.MAX_VALUE;

  @Option(
      names = "--from",
      paramLabel = "TIME",
      description = "The period's start, such as 2027-01-01. UTC unless it has an offset.")
  @Nullable String from;

  @Option(
      names = "--to",
      paramLabel = "TIME",
      description = "The first moment after the period: 2027-02-01 for January.")
  @Nullable String to;

  @Option(
      names = "--price",
      paramLabel = "TYPE=PRICE",
      split = ",(?=\\s*[A-Za-z])",
      splitSynopsisLabel = ",",
      description = "For an hour of a GB of memory, a vcore or a gpu: memory=0.005,vcore=0.03.")
  List<String> prices = new ArrayList<>();

  @Option(
      names = "--minimum-allocation",
      paramLabel = "MB",
      description = "The step for advised sizes. Default: what the sizes in the logs suggest.")
  @Nullable Long minimumMb;

  @Option(
      names = "--csv",
      paramLabel = "FILE",
      description = "Write every row as CSV. With -, print that in place of the table.")
  @Nullable Path csv;

  @Option(names = "--report", paramLabel = "FILE", description = "Write a page, as one HTML file.")
  @Nullable Path page;

  @Override
  public Integer call() throws IOException {
    Span span = new Span(time("--from", from, Span.ALL.from()), time("--to", to, Span.ALL.to()));
    Rates rates = rates();
    requireSense(span);
    List<String> notes = new ArrayList<>();
    JobLog log = JobLog.read(logs, List.of(span.from(), span.to()), notes::add);
    List<JobRun> runs = log.runs();
    Sums sums = new Sums(runs, span, grouping, teamDepth);
    noteGaps(log, span, sums, notes);
    MissingRuns.note(runs, log.start(), span, notes);
    notes.forEach(note -> command.commandLine().getErr().println("Note: " + Terminal.line(note)));
    command.commandLine().getErr().flush();

    long step = minimumMb == null ? Oversized.stepOf(runs) : minimumMb;
    UsageReport report =
        new UsageReport(
            sums, bounded(span, log, runs), rates, Oversized.find(runs, sums.runs, step), step);
    PrintWriter out = command.commandLine().getOut();
    if (STANDARD_OUTPUT.equals(csv)) {
      out.print(UsageCsv.of(sums, rates));
      out.flush();
      out = command.commandLine().getErr();
    } else {
      report.print(out);
      if (csv != null) {
        String text = UsageCsv.of(sums, rates);
        OutputFiles.write(csv, text.matches("\\p{ASCII}*+") ? text : BYTE_ORDER_MARK + text, out);
      }
    }
    if (page != null) {
      OutputFiles.write(page, report.toHtml(notes), out);
    }
    out.flush();
    return 0;
  }

  private void requireSense(Span span) throws IOException {
    if (span.to() <= span.from()) {
      throw bad("--to must be later than --from, since it is the first moment after the period");
    }
    if (teamDepth < 1 || (minimumMb != null && (minimumMb < 1 || minimumMb > Integer.MAX_VALUE))) {
      throw bad(
          (teamDepth < 1 ? "--team-depth" : "--minimum-allocation")
              + " must be 1 or more, and of a likely size");
    }
    if (csv != null
        && page != null
        && csv.toAbsolutePath().normalize().equals(page.toAbsolutePath().normalize())) {
      throw bad("--csv and --report name the same file");
    }
    // Earlier reports may lie in a folder of logs, and may be written again.
    List<Path> inputs = new ArrayList<>(logs);
    for (Path path : logs) {
      LogFiles.in(path).stream()
          .filter(file -> !file.toString().matches(".*\\.(csv|html)"))
          .forEach(inputs::add);
    }
    if (csv != null && !csv.equals(STANDARD_OUTPUT)) {
      OutputFiles.requireWritable(csv, inputs);
    }
    if (page != null) {
      OutputFiles.requireWritable(page, inputs);
    }
  }

  /** An open end becomes the first or the last moment that the logs tell of. */
  private static Span bounded(Span span, JobLog log, List<JobRun> runs) {
    long first =
        runs.stream()
            .flatMap(run -> run.periods.stream())
            .mapToLong(period -> period.from)
            .min()
            .orElse(log.start());
    return new Span(
        span.from() == Span.ALL.from() ? Math.min(first, span.to()) : span.from(),
        span.to() == Span.ALL.to() ? Math.max(log.end(), span.from()) : span.to());
  }

  private static void noteGaps(JobLog log, Span span, Sums sums, List<String> notes) {
    if ((span.from() != Span.ALL.from()
            && (span.from() < log.start() - JobLog.NEIGHBOURS_MILLIS || span.from() > log.end()))
        || (span.to() != Span.ALL.to() && (span.to() > log.end() || span.to() < log.start()))) {
      notes.add(
          "the logs have history lines only from %s to %s; whatever else ran in the period is missing"
              .formatted(Span.format(log.start()), Span.format(log.end())));
    }
    long open =
        sums.runs.stream().filter(run -> !run.last.hasEnded() && run.last.at < span.to()).count();
    if (open > 0) {
      notes.add(
          "counted up to the last line, with no end in the logs: " + Words.count(open, "run"));
    }
    if (sums.spreadEvenly > 0) {
      notes.add(
          "spread evenly over time, for lack of lines near an end of the period: "
              + Words.count(sums.spreadEvenly, "run"));
    }
  }

  private Rates rates() {
    try {
      return new Rates(prices);
    } catch (IllegalArgumentException e) {
      throw bad("--price " + e.getMessage());
    }
  }

  private long time(String option, @Nullable String given, long otherwise) {
    if (given == null) {
      return otherwise;
    }
    return Dates.unambiguous(given.strip())
        .orElseThrow(
            () ->
                bad(
                    "%s is '%s', which is no date or could be two; write it as 2027-01-31, or 2027-01-31T08:00+01:00"
                        .formatted(option, given)));
  }

  private ParameterException bad(String message) {
    return new ParameterException(command.commandLine(), Terminal.line(message));
  }
}

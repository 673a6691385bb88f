package io.heddle.tools.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.heddle.rm.history.AskLine;
import io.heddle.rm.history.Asked;
import io.heddle.rm.history.HistoryFormat;
import io.heddle.rm.history.HistoryLine;
import io.heddle.rm.history.JobLine;
import io.heddle.rm.history.JobRun;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The lines that Heddle's scheduler writes about applications, gathered from logs that may come in
 * any order, overlap, and be those of several ResourceManagers.
 */
public final class JobLog {
  /**
   * A running application has a line every five minutes. Two that are this close are neighbours.
   */
  public static final long NEIGHBOURS_MILLIS = Duration.ofMinutes(7).toMillis();

  private static final Comparator<JobLine> IN_TIME =
      Comparator.<JobLine>comparingLong(line -> line.since)
          .thenComparingLong(line -> line.at)
          .thenComparing(JobLine::hasEnded);

  /** One application's lines, and where the first of them stands. */
  static final class Entry {
    final Path file;
    final long line;

    /** What to add to the lines' times to get the log's own, which are in an unknown zone. */
    long zoneMillis;

    private final NavigableSet<JobLine> lines = new TreeSet<>(IN_TIME);
    private final Map<List<Long>, AskLine> asks = new LinkedHashMap<>();

    private Entry(Path file, long line) {
      this.file = file;
      this.line = line;
    }

    /** Empty if the logs end between a line of asks and the line that follows it. */
    Optional<JobRun> run() {
      return lines.isEmpty() ? Optional.empty() : Optional.of(new JobRun(lines));
    }

    /** The earliest first. */
    List<Asked> asks() {
      return asks.values().stream()
          .flatMap(written -> written.asks.stream())
          .sorted(Comparator.comparingLong(ask -> ask.at))
          .toList();
    }

    /** When each ResourceManager began to count. */
    List<Long> takeovers() {
      return lines.stream().map(written -> written.since).distinct().toList();
    }
  }

  private final List<Long> edges;
  private final boolean keepsAsks;
  private final Map<String, Entry> entries = new TreeMap<>();
  private final LongSummaryStatistics times = new LongSummaryStatistics();

  /** For each file and cause, the first line that is left out and how many are. */
  private final Map<Path, Map<String, LongSummaryStatistics>> leftOut = new TreeMap<>();

  private JobLog(List<Long> edges, boolean keepsAsks) {
    this.edges = edges;
    this.keepsAsks = keepsAsks;
  }

  static JobLog withAsks() {
    return new JobLog(List.of(), true);
  }

  /**
   * Reads files, and the files in folders.
   *
   * @param edges the times at which the runs' periods will be cut; elsewhere, they may be merged
   * @param notes is told of whatever was left out
   */
  public static JobLog read(List<Path> paths, List<Long> edges, Consumer<String> notes)
      throws BadInputException {
    JobLog log = new JobLog(edges, false);
    Set<Path> files = new LinkedHashSet<>();
    for (Path path : paths) {
      files.addAll(LogFiles.in(path));
      LogFiles.foldersIn(path).stream()
          .filter(folder -> !paths.contains(folder))
          .forEach(
              folder -> notes.accept(folder + " is a folder within a folder, and is not read"));
    }
    List<Path> without = new ArrayList<>();
    for (Path file : files) {
      if (!log.read(file)) {
        without.add(file);
      }
    }
    if (log.times.getCount() == 0) {
      List<String> damage = new ArrayList<>();
      log.noteDamage(damage::add);
      throw new BadInputException(
          paths.get(0),
          "no history line found; expected the log of a ResourceManager that runs HeddleScheduler,"
              + " with the logger io.heddle.rm.history at level INFO, as text or .gz"
              + (damage.isEmpty() ? "" : ". " + damage.get(0)));
    }
    without.forEach(file -> notes.accept(file + " holds no history line"));
    log.noteDamage(notes);
    return log;
  }

  private boolean read(Path file) throws BadInputException {
    boolean any = false;
    try (BufferedReader lines =
        new BufferedReader(new InputStreamReader(LogFiles.open(file), UTF_8))) {
      long number = 0;
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        any |= add(line, file, ++number) != null;
      }
    } catch (IOException e) {
      throw BadInputException.unreadable(file, e);
    }
    return any;
  }

  /** Takes any line of a log. Returns null unless it is a whole history line. */
  @Nullable HistoryLine add(String text, Path file, long number) throws BadInputException {
    if (text.contains(HistoryFormat.MARK) && LogFiles.isUnprotected(file)) {
      leaveOut(file, number, "the history line is not in a ResourceManager's .log");
      return null;
    }
    HistoryLine line;
    try {
      line = HistoryFormat.read(text);
    } catch (IllegalArgumentException e) {
      String cause = String.valueOf(e.getMessage());
      if (cause.contains("later Heddle")) {
        throw new BadInputException(file, number, cause);
      }
      // A ResourceManager that dies, or a copy of a live log, leaves half a line.
      leaveOut(file, number, cause);
      return null;
    }
    if (line == null) {
      return null;
    }
    Entry entry = entries.computeIfAbsent(line.id(), id -> new Entry(file, number));
    if (entries.size() > Limits.APPLICATIONS) {
      throw new BadInputException(
          file,
          number,
          "more than the limit of %s applications; give fewer logs"
              .formatted(Numbers.format(Limits.APPLICATIONS)));
    }
    if (line instanceof JobLine job) {
      times.accept(job.at);
      entry.lines.add(job);
      thin(entry.lines, job);
    } else if (line instanceof AskLine asks && keepsAsks) {
      entry.asks.put(List.of(asks.at, asks.asks.isEmpty() ? 0 : asks.asks.get(0).at), asks);
    }
    return line;
  }

  private void leaveOut(Path file, long number, String cause) {
    leftOut
        .computeIfAbsent(file, any -> new TreeMap<>())
        .computeIfAbsent(cause, any -> new LongSummaryStatistics())
        .accept(number);
  }

  /**
   * A line includes the earlier ones. So its neighbour is dropped, unless that begins the count, or
   * bounds the time in a queue or the time around an edge. A job of weeks keeps a few lines.
   */
  private void thin(NavigableSet<JobLine> lines, JobLine added) {
    JobLine neighbour = lines.lower(added);
    JobLine before = neighbour == null ? null : lines.lower(neighbour);
    if (neighbour != null
        && before != null
        && before.since == added.since
        && neighbour.queue.equals(added.queue)
        && added.at - neighbour.at <= NEIGHBOURS_MILLIS
        && edges.stream().noneMatch(edge -> before.at < edge && edge < added.at)) {
      lines.remove(neighbour);
    }
  }

  void noteDamage(Consumer<String> notes) {
    leftOut.forEach(
        (file, causes) ->
            causes.forEach(
                (cause, lines) ->
                    notes.accept(
                        "%s, line %d: %s, and is left out%s"
                            .formatted(
                                file,
                                lines.getMin(),
                                cause.replaceFirst("^the", "a"),
                                lines.getCount() == 1
                                    ? ""
                                    : ", as are "
                                        + Numbers.format(lines.getCount() - 1)
                                        + " more"))));
  }

  /** By the application's id. */
  Map<String, Entry> entries() {
    return entries;
  }

  /** In the order of submission. */
  public List<JobRun> runs() {
    return entries.values().stream()
        .flatMap(entry -> entry.run().stream())
        .sorted(Comparator.comparingLong(run -> run.last.job.submittedAt))
        .toList();
  }

  /** When the earliest line was written. */
  public long start() {
    return times.getMin();
  }

  public long end() {
    return times.getMax();
  }
}

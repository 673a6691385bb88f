package io.heddle.tools.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Reads a history from CSV files and ResourceManager logs, as docs/replay.md describes. */
public final class HistoryFiles {
  private static final int START_BYTES = 1 << 16;

  private final Consumer<String> notes;
  private final RmLog log = new RmLog();
  private final List<Job> jobs = new ArrayList<>();

  private HistoryFiles(Consumer<String> notes) {
    this.notes = notes;
  }

  /**
   * Reads files, and the logs in folders, as one history.
   *
   * @param notes is told of whatever was inferred or left out
   */
  public static History read(List<Path> paths, Consumer<String> notes) throws BadInputException {
    HistoryFiles reader = new HistoryFiles(notes);
    for (Path path : paths) {
      for (Path file : LogFiles.in(path)) {
        reader.read(file, file.equals(path));
      }
    }
    reader.jobs.addAll(reader.log.jobs(notes));
    if (reader.jobs.isEmpty()) {
      throw new BadInputException(
          paths.get(0), "no container found; expected a ResourceManager's log at level INFO");
    }
    SimilarNames.note(reader.jobs, notes);
    return withinLimits(new History(reader.jobs));
  }

  private void read(Path file, boolean mayBeTable) throws BadInputException {
    try (InputStream in = LogFiles.open(file)) {
      in.mark(START_BYTES);
      String start = new String(in.readNBytes(START_BYTES), UTF_8);
      in.reset();
      if (RmLog.isOne(start)) {
        log.read(file, new BufferedReader(new InputStreamReader(in, UTF_8)));
      } else if (mayBeTable && !(start.isEmpty() && file.toString().contains(".log"))) {
        jobs.addAll(new HistoryTable(file, InputFiles.text(file, in)).read(notes));
      } else {
        notes.accept(file + " holds no log lines, and is left out");
      }
    } catch (IOException e) {
      throw BadInputException.unreadable(file, e);
    }
  }

  private static History withinLimits(History history) throws BadInputException {
    long containers = 0;
    Set<String> queues = new HashSet<>();
    for (Job job : history.jobs()) {
      containers += job.count();
      queues.add(job.owner().queue());
      if (containers > Limits.CONTAINERS) {
        throw job.bad(Limits.TOO_MANY_CONTAINERS);
      }
      if (queues.size() > Limits.QUEUES) {
        throw job.bad("more than the limit of " + Numbers.format(Limits.QUEUES) + " queues");
      }
      if (job.submit() - history.start() > Duration.ofDays(Limits.DAYS).toMillis()) {
        Job first = history.jobs().get(0);
        throw job.bad(
            "submitted more than the limit of %s days after the job in line %d of %s"
                .formatted(Numbers.format(Limits.DAYS), first.line(), first.file()));
      }
    }
    return history;
  }
}

package io.heddle.tools.workload;

import io.heddle.rm.history.AskLine;
import io.heddle.rm.history.Asked;
import io.heddle.rm.history.HistoryFormat;
import io.heddle.rm.history.Inherited;
import io.heddle.rm.history.JobLine;
import io.heddle.rm.history.Preempted;
import io.heddle.rm.history.Role;
import io.heddle.rm.history.SizeUse;
import io.heddle.rm.history.Totals;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Writes one Spark application's history lines, as a ResourceManager in UTC+05:30 would. */
public final class HistoryLines {
  private static final DateTimeFormatter STAMP =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss,SSS").withZone(ZoneOffset.of("+05:30"));

  /** One container, all the time. */
  public long mb = 4096;

  /** Negative if it is not measured. */
  public long usedMb = -1;

  public String queue = "root.etl";

  private final io.heddle.rm.history.Job job;
  private long since;
  private List<Inherited> inherited = List.of();

  public HistoryLines(int number, String user, String name, long submit) {
    job =
        new io.heddle.rm.history.Job(
            "application_9_" + number, user, name, "SPARK", List.of(), submit);
    since = submit;
  }

  public static String logged(long at, String logger, String text) {
    return STAMP.format(Instant.ofEpochMilli(at)) + " INFO " + logger + ": " + text + "\n";
  }

  public void failOver(long at) {
    inherited = List.of(new Inherited(size(), job.submittedAt));
    since = at;
  }

  private io.heddle.rm.history.Size size() {
    return new io.heddle.rm.history.Size(mb, 2, 0);
  }

  public String line(long at, String state) {
    double seconds = (at - since) / 1e3;
    double measured = usedMb < 0 ? 0 : seconds;
    Totals totals =
        new Totals(
            mb * seconds,
            2 * seconds,
            0,
            mb * measured,
            2 * measured,
            Math.max(0, usedMb) * measured,
            measured / 2);
    List<SizeUse> sizes =
        List.of(new SizeUse(Role.TASK, size(), 1, 0, totals, Math.max(0, usedMb), 0.5));
    JobLine line =
        new JobLine(
            job,
            queue,
            state,
            since,
            at,
            1,
            totals,
            sizes,
            Map.of("room", seconds / 10),
            Preempted.NONE,
            inherited);
    return logged(at, "io.heddle.rm.history", HistoryFormat.write(line));
  }

  /** A line every five minutes after one time, up to another. */
  public List<String> running(long from, long to) {
    List<String> lines = new ArrayList<>();
    for (long at = from + 300_000; at <= to; at += 300_000) {
      lines.add(line(at, JobLine.RUNNING));
    }
    return lines;
  }

  /** Takes pairs of a time and a count. */
  public String asks(long at, long... changes) {
    List<Asked> asks = new ArrayList<>();
    for (int i = 0; i < changes.length; i += 2) {
      asks.add(new Asked(changes[i], Role.TASK, size(), changes[i + 1], 1, ""));
    }
    return logged(
        at, "io.heddle.rm.history", HistoryFormat.write(new AskLine(job.id, at, asks, 0)));
  }
}

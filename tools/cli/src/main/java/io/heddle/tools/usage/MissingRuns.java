package io.heddle.tools.usage;

import io.heddle.rm.history.Job;
import io.heddle.rm.history.JobRun;
import io.heddle.tools.report.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells from the applications' numbers that a log in the middle of a period is missing. */
final class MissingRuns {
  private static final Pattern ID = Pattern.compile("application_(\\d+)_(\\d{1,18})");

  /** Fewer in a row may be ids that clients took and never submitted. */
  private static final int LEAST_IN_A_ROW = 10;

  private static final int MOST_NOTES = 5;

  private MissingRuns() {}

  /** Of the applications submitted before {@code logStart}, most are rightly missing. */
  static void note(List<JobRun> runs, long logStart, Span span, List<String> notes) {
    Map<String, NavigableMap<Long, Job>> byManager = new TreeMap<>();
    for (JobRun run : runs) {
      Matcher id = ID.matcher(run.last.id());
      if (id.matches()) {
        byManager
            .computeIfAbsent(id.group(1), any -> new TreeMap<>())
            .put(Long.parseLong(id.group(2)), run.last.job);
      }
    }
    List<String> gaps = new ArrayList<>();
    for (NavigableMap<Long, Job> jobs : byManager.values()) {
      jobs.forEach(
          (number, job) -> {
            Map.Entry<Long, Job> next = jobs.higherEntry(number);
            if (next != null
                && next.getKey() - number > LEAST_IN_A_ROW
                && job.submittedAt >= logStart
                && job.submittedAt < span.to()
                && next.getValue().submittedAt > span.from()) {
              gaps.add(
                  "no line for the ids of %s after %s, from %s to %s; is a log missing?"
                      .formatted(
                          Words.count(next.getKey() - number - 1, "application"),
                          job.id,
                          Span.format(job.submittedAt),
                          Span.format(next.getValue().submittedAt)));
            }
          });
    }
    gaps.stream().limit(MOST_NOTES).forEach(notes::add);
    if (gaps.size() > MOST_NOTES) {
      notes.add("and " + Words.count(gaps.size() - MOST_NOTES, "more such gap"));
    }
  }
}

package io.heddle.tools.usage;

import io.heddle.rm.history.JobRun;
import io.heddle.rm.history.Totals;
import io.heddle.tools.workload.JobLog;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What was held, used and waited for within a span, by group. */
final class Sums {
  /** One group's part. */
  static final class Row {
    final List<String> key;
    Totals totals = Totals.NONE;
    double waitedSeconds;
    int runs;
    private @Nullable JobRun latest;

    private Row(List<String> key) {
      this.key = key;
    }

    /** A run's periods come one after another. */
    @SuppressWarnings("ReferenceEquality")
    private void add(JobRun run, JobRun.Period period, double share) {
      totals = totals.plus(period.totals.times(share));
      waitedSeconds += period.waitedSeconds * share;
      runs += run == latest ? 0 : 1;
      latest = run;
    }
  }

  final Grouping grouping;
  final Row total = new Row(List.of());

  /** The runs of which some part lies in the span. */
  final List<JobRun> runs = new ArrayList<>();

  /** How many of them cross an edge where lines are missing, so that their part is a guess. */
  int spreadEvenly;

  private final Map<List<String>, Row> rows = new HashMap<>();

  Sums(List<JobRun> all, Span span, Grouping grouping, int teamDepth) {
    this.grouping = grouping;
    for (JobRun run : all) {
      boolean guessed = false;
      int before = total.runs;
      for (JobRun.Period period : run.periods) {
        double share = span.shareOf(period);
        if (share > 0) {
          rows.computeIfAbsent(grouping.keyOf(run.last.job, period.queue, teamDepth), Row::new)
              .add(run, period, share);
          total.add(run, period, share);
          guessed |= share < 1 && period.to - period.from > JobLog.NEIGHBOURS_MILLIS;
        }
      }
      if (total.runs > before) {
        runs.add(run);
      }
      spreadEvenly += guessed ? 1 : 0;
    }
  }

  /** The dearest first, or without prices the one that held the most memory. */
  List<Row> rows(Rates rates) {
    return rows.values().stream()
        .sorted(
            Comparator.<Row>comparingDouble(row -> -rates.cost(row.totals))
                .thenComparingDouble(row -> -row.totals.allocatedMbSeconds)
                .thenComparing(row -> row.key.toString()))
        .toList();
  }
}

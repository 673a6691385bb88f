package io.heddle.tools.replay;

import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/**
 * How many milliseconds some containers waited, or some jobs took. Percentiles are by nearest rank.
 */
public record Times(int count, long total, long median, long p95, long p99) {
  static Times ofWaits(List<Run> runs) {
    return of(runs.stream().mapToLong(Run::waited));
  }

  /** Leaves out the jobs that never finished. */
  public static Times ofJobs(List<JobTime> jobs) {
    return of(jobs.stream().filter(JobTime::finished).mapToLong(JobTime::millis));
  }

  private static Times of(LongStream millis) {
    long[] sorted = millis.sorted().toArray();
    return new Times(
        sorted.length,
        Arrays.stream(sorted).sum(),
        percentile(sorted, 50),
        percentile(sorted, 95),
        percentile(sorted, 99));
  }

  private static long percentile(long[] sorted, int percent) {
    return sorted.length == 0 ? 0 : sorted[(int) ((percent * (long) sorted.length - 1) / 100)];
  }

  public double mean() {
    return count == 0 ? 0 : (double) total / count;
  }

  /** Says whether there are as many, with no longer a mean, median or 99th percentile. */
  boolean areNoLongerThan(Times other) {
    return count >= other.count
        && total <= other.total
        && median <= other.median
        && p99 <= other.p99;
  }
}

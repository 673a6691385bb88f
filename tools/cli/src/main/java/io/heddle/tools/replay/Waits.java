package io.heddle.tools.replay;

import java.util.Arrays;
import java.util.List;

/** How many milliseconds some containers waited. Percentiles are by nearest rank. */
public record Waits(int containers, long total, long median, long p99) {
  static Waits of(List<Run> runs) {
    long[] waits = runs.stream().mapToLong(Run::waited).sorted().toArray();
    return new Waits(
        waits.length, Arrays.stream(waits).sum(), percentile(waits, 50), percentile(waits, 99));
  }

  private static long percentile(long[] sorted, int percent) {
    return sorted.length == 0 ? 0 : sorted[(int) ((percent * (long) sorted.length - 1) / 100)];
  }

  public double mean() {
    return containers == 0 ? 0 : (double) total / containers;
  }

  /** Says whether as many containers started, with no longer a mean, median or 99th percentile. */
  boolean areNoLongerThan(Waits other) {
    return containers >= other.containers
        && total <= other.total
        && median <= other.median
        && p99 <= other.p99;
  }
}

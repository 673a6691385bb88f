package io.heddle.tools.replay;

import io.heddle.tools.workload.Job;
import io.heddle.tools.workload.Size;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * An application's rank by work among a history's. Work is the sum of its containers' durations,
 * each times the container's largest share of any of the cluster's resource types.
 */
public enum JobSize {
  SMALL(50, "smallest 50%"),
  MEDIUM(90, "medium 40%"),
  LARGE(99, "large 9%"),
  LARGEST(100, "largest 1%");

  private final int upToPercent;
  private final String label;

  JobSize(int upToPercent, String label) {
    this.upToPercent = upToPercent;
    this.label = label;
  }

  /**
   * Returns the size of each application. Those with equal work share the lowest of their ranks.
   */
  static List<JobSize> ofEach(List<List<Job>> applications, Size capacity) {
    double[] works = applications.stream().mapToDouble(rows -> work(rows, capacity)).toArray();
    double[] sorted = Arrays.stream(works).sorted().toArray();
    Map<Double, JobSize> sizes = new HashMap<>();
    for (int i = 0; i < sorted.length; i++) {
      sizes.putIfAbsent(
          sorted[i], sorted.length == 1 ? SMALL : at(100.0 * (i + 1) / sorted.length));
    }
    return Arrays.stream(works).mapToObj(work -> sizes.getOrDefault(work, SMALL)).toList();
  }

  private static JobSize at(double percentile) {
    return Stream.of(values())
        .filter(size -> percentile <= size.upToPercent)
        .findFirst()
        .orElseThrow();
  }

  private static double work(List<Job> rows, Size capacity) {
    return rows.stream()
        .mapToDouble(row -> row.size().largestShareOf(capacity) * row.count() * row.duration())
        .sum();
  }

  public String label() {
    return label;
  }
}

package io.heddle.tools.bench.soak;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Judges readings of the live heap. In the first quarter of a run, caches and histories fill. After
 * that the heap follows the load, so the lowest of the second quarter is held against the lowest of
 * the last.
 */
final class HeapTrend {
  static final int FEWEST_READINGS = 4;
  static final long ALLOWED_GROWTH = 8L << 20;

  private final List<Long> readings = new ArrayList<>();

  void add(long bytes) {
    readings.add(bytes);
  }

  boolean canJudge() {
    return readings.size() >= FEWEST_READINGS;
  }

  long early() {
    return lowestOfQuarter(1);
  }

  long late() {
    return lowestOfQuarter(3);
  }

  boolean isFlat() {
    return late() - early() <= ALLOWED_GROWTH;
  }

  private long lowestOfQuarter(int quarter) {
    int count = readings.size();
    return Collections.min(readings.subList(count * quarter / 4, count * (quarter + 1) / 4));
  }
}

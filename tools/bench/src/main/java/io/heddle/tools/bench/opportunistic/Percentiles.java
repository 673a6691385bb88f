package io.heddle.tools.bench.opportunistic;

import org.apache.commons.math3.stat.StatUtils;

/** Percentiles of measurements. */
final class Percentiles {
  private Percentiles() {}

  static double of(double[] values, double percent) {
    return StatUtils.percentile(values, percent);
  }
}

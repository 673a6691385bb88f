package io.heddle.tools.replay;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A number of hosts over time. It is zero at first, and each value holds until the next. */
public final class HostCount {
  static final double MILLIS_PER_HOUR = (double) Duration.ofHours(1).toMillis();

  private record Step(long from, long to, long hosts) {}

  private final List<Step> steps = new ArrayList<>();
  private long since;
  private long hosts;

  /** Takes times that never fall. */
  void set(long time, long count) {
    if (count != hosts) {
      if (time > since && hosts > 0) {
        steps.add(new Step(since, time, hosts));
      }
      since = time;
      hosts = count;
    }
  }

  public double hours() {
    return steps.stream()
        .mapToDouble(step -> (step.to() - step.from()) / MILLIS_PER_HOUR * step.hosts())
        .sum();
  }

  public long peak() {
    return steps.stream().mapToLong(Step::hosts).max().orElse(0);
  }

  /** Returns the time of the last change. */
  public long end() {
    return since;
  }

  /** Returns the mean in each of some equal periods, which together reach at least to the end. */
  public double[] means(long period, int periods) {
    double[] means = new double[periods];
    for (Step step : steps) {
      for (long at = step.from() / period; at * period < step.to(); at++) {
        long overlap = Math.min(step.to(), (at + 1) * period) - Math.max(step.from(), at * period);
        means[(int) at] += (double) overlap / period * step.hosts();
      }
    }
    return means;
  }
}

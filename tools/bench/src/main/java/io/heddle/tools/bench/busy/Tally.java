package io.heddle.tools.bench.busy;

import java.util.concurrent.atomic.LongAdder;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;
import org.apache.commons.math3.stat.descriptive.SynchronizedDescriptiveStatistics;

/** What the measured steps of one case came to under one scheme, over all its turns. */
final class Tally {
  final LongAdder allocations = new LongAdder();
  final LongAdder tasksOnTheirHost = new LongAdder();
  final LongAdder tasksElsewhere = new LongAdder();
  final DescriptiveStatistics fullness = new DescriptiveStatistics();

  /** Nanoseconds of CPU for a direct call, and of waiting for one over RPC. */
  final DescriptiveStatistics callNanos = new SynchronizedDescriptiveStatistics();

  /** The CPU of the scheduler's thread from one heartbeat to the next, passes between included. */
  final DescriptiveStatistics heartbeatNanos = new SynchronizedDescriptiveStatistics();

  int steps;
  double cpuSeconds;
  double collectorSeconds;
  double seconds;

  double lockSeconds;
  double longestHoldMillis;

  double allCpuSeconds() {
    return cpuSeconds + collectorSeconds;
  }

  double perCpuSecond() {
    return allocations.sum() / allCpuSeconds();
  }

  double lockMicrosPerContainer() {
    return 1e6 * lockSeconds / allocations.sum();
  }

  double perSecond() {
    return allocations.sum() / seconds;
  }

  /** The share of the grants that no task was waiting for. */
  double surplusShare() {
    return 1 - (tasksOnTheirHost.doubleValue() + tasksElsewhere.sum()) / allocations.sum();
  }

  double nodeLocalShare() {
    return tasksOnTheirHost.doubleValue() / (tasksOnTheirHost.sum() + tasksElsewhere.sum());
  }
}

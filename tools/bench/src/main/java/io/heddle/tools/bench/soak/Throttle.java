package io.heddle.tools.bench.soak;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.TimeUnit;

/**
 * Keeps the JVM to a share of the processors. All threads run together and then rest together,
 * since threads that were each slowed down would seldom meet.
 */
final class Throttle {
  private static final long BURST_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  /** Nodes that rested for longer would count as silent. */
  private static final long LONGEST_REST_NANOS = TimeUnit.SECONDS.toNanos(1);

  private static final OperatingSystemMXBean SYSTEM =
      ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);

  private final double cores;
  private long burstStart = System.nanoTime();
  private long usedBefore = processNanos();

  Throttle(double cores) {
    this.cores = cores;
  }

  static long processNanos() {
    return SYSTEM.getProcessCpuTime();
  }

  /** One caller sleeps, and the others wait for it. */
  synchronized void rest() throws InterruptedException {
    long elapsed = System.nanoTime() - burstStart;
    if (elapsed >= BURST_NANOS) {
      long used = processNanos();
      long earnedAfter = (long) ((double) (used - usedBefore) / cores);
      TimeUnit.NANOSECONDS.sleep(Math.min(LONGEST_REST_NANOS, earnedAfter - elapsed));
      usedBefore = used;
      burstStart = System.nanoTime();
    }
  }
}

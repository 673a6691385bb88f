package io.heddle.tools.bench.shared;

import java.lang.management.ManagementFactory;

/** Measures what the heap holds. */
public final class LiveHeap {
  private LiveHeap() {}

  /** The least of a few readings, since one collection leaves what only a later one can free. */
  public static long bytes() {
    long least = Long.MAX_VALUE;
    for (int i = 0; i < 4; i++) {
      ManagementFactory.getMemoryMXBean().gc();
      least = Math.min(least, ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed());
    }
    return least;
  }
}

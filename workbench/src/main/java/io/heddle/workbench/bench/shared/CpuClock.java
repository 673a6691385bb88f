package io.heddle.workbench.bench.shared;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.HashMap;
import java.util.Map;

/**
 * The processor time of every Java thread: the ResourceManager's, and the caller's, on which the
 * calls of AMs and nodes run. The JVM's compiler and garbage collector are not among them.
 */
public final class CpuClock {
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  private final Map<Long, Long> start = read();

  /** The seconds used since this clock was made. */
  public double seconds() {
    return read().entrySet().stream()
            .mapToLong(thread -> thread.getValue() - start.getOrDefault(thread.getKey(), 0L))
            .sum()
        / 1e9;
  }

  /** The processor time that the calling thread has used so far. */
  public static long threadNanos() {
    return THREADS.getCurrentThreadCpuTime();
  }

  private static Map<Long, Long> read() {
    Map<Long, Long> nanos = new HashMap<>();
    for (long id : THREADS.getAllThreadIds()) {
      long used = THREADS.getThreadCpuTime(id);
      if (used >= 0) {
        nanos.put(id, used);
      }
    }
    return nanos;
  }
}

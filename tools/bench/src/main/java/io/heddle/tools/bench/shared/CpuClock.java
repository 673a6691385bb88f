package io.heddle.tools.bench.shared;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongPredicate;

/**
 * The processor time of every Java thread: the ResourceManager's, and the caller's, on which the
 * calls of AMs and nodes run. The JVM's compiler and garbage collector are not among them.
 */
public final class CpuClock {
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  private final Map<Long, Long> start = read();

  /** The seconds used since this clock was made. */
  public double seconds() {
    return secondsWhere(id -> true);
  }

  /** Likewise, by the threads whose names start with a prefix. */
  public double secondsOf(String prefix) {
    return secondsWhere(
        id -> {
          ThreadInfo thread = THREADS.getThreadInfo(id);
          return thread != null && thread.getThreadName().startsWith(prefix);
        });
  }

  private double secondsWhere(LongPredicate counted) {
    return read().entrySet().stream()
            .filter(thread -> counted.test(thread.getKey()))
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

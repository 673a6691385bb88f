package io.heddle.rm.nodes;

import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/**
 * The CPU for work that only the passing of time calls for: a fortieth of one core in all. Whoever
 * does such work pays for it with a rest. The uses that are resting share the budget equally, and
 * so do the workers of one use, so a dear job slows its own retries first. Thread-safe.
 */
@InterfaceAudience.Private
public final class CpuBudget {
  private static final int REST_PER_WORK = 40;

  /**
   * Work that someone asks for may run ahead by this much rest, which is a quarter second of CPU.
   */
  private static final long CREDIT_MILLIS = 10_000;

  /** Beyond this, being up to date counts for more than the budget. */
  private static final long LONGEST_REST_NANOS = TimeUnit.SECONDS.toNanos(60);

  private static final long TIDY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  /** What the budget is spent on. */
  public enum Use {
    /** Searches for asks that nothing has woken but their time. The workers are applications. */
    RETRIES,
    /** Regular looks at all reservations, or all applications. */
    REVIEWS,
    /** Explanations of why asks wait, and other answers that look at all hosts. */
    SURVEYS
  }

  private final Map<Use, Map<Object, Long>> restsUntil = new EnumMap<>(Use.class);
  private long nextTidy = Long.MIN_VALUE;

  /** Charges for work that has just been done, and returns when its worker may do more, in ms. */
  public synchronized long charge(Use use, Object worker, long cpuNanos, long nowMillis) {
    long now = TimeUnit.MILLISECONDS.toNanos(nowMillis);
    if (now >= nextTidy) {
      nextTidy = now + TIDY_NANOS;
      restsUntil.values().forEach(workers -> workers.values().removeIf(until -> until <= now));
      restsUntil.values().removeIf(Map::isEmpty);
    }
    Map<Object, Long> workers = restsUntil.computeIfAbsent(use, none -> new HashMap<>());
    long from = Math.max(now, workers.computeIfAbsent(worker, none -> now));
    long until =
        Math.min(
            now + LONGEST_REST_NANOS,
            from + cpuNanos * REST_PER_WORK * restsUntil.size() * workers.size());
    workers.put(worker, until);
    return TimeUnit.NANOSECONDS.toMillis(until);
  }

  /**
   * Runs and charges a survey that someone has asked for, unless that worker has used its credit
   * up.
   */
  public <T extends @Nullable Object> T survey(
      Object worker, Clock clock, Supplier<T> work, Supplier<T> otherwise) {
    long now = clock.millis();
    if (charge(Use.SURVEYS, worker, 0, now) - now > CREDIT_MILLIS) {
      return otherwise.get();
    }
    long cpu = clock.cpuNanos();
    T result = work.get();
    charge(Use.SURVEYS, worker, clock.cpuNanos() - cpu, clock.millis());
    return result;
  }
}

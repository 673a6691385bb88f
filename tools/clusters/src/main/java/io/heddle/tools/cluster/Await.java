package io.heddle.tools.cluster;

import java.time.Duration;
import java.util.concurrent.Callable;

/** Waits for a condition, polling quickly at first and then every 200 ms. */
public final class Await {
  private static final Duration DEFAULT_LIMIT = Duration.ofSeconds(60);
  private static final long LONGEST_PAUSE_MS = 200;

  private Await() {}

  public static void until(String what, Callable<Boolean> condition) {
    until(what, DEFAULT_LIMIT, condition);
  }

  /** Throws {@link ClusterException}, naming {@code what}, once the limit has passed. */
  public static void until(String what, Duration limit, Callable<Boolean> condition) {
    long start = System.nanoTime();
    boolean met =
        ClusterException.attempt(
            "wait for " + what,
            () -> {
              while (!condition.call()) {
                Duration waited = Duration.ofNanos(System.nanoTime() - start);
                if (waited.compareTo(limit) > 0) {
                  return false;
                }
                Thread.sleep(Math.min(LONGEST_PAUSE_MS, 1 + waited.toMillis() / 8));
              }
              return true;
            });
    if (!met) {
      throw new ClusterException("Waited " + limit.toSeconds() + " s in vain for " + what);
    }
  }
}

package io.heddle.tools.bench.soak;

import java.time.Duration;
import java.util.Set;

/**
 * What a soak is to do.
 *
 * @param seed decides each thread's choices, but not how the threads interleave
 * @param heddle false for the control, on the stock scheduler
 * @param cores how much of the processors the whole JVM may use
 */
record Plan(Duration length, long seed, boolean heddle, double cores, Set<Ingredient> without) {
  private static final Duration LONGEST_STRETCH = Duration.ofSeconds(15);

  boolean has(Ingredient ingredient) {
    return !without.contains(ingredient);
  }

  /** How often all threads pause, for the books and the heap to be read. */
  int pauses() {
    return (int) Math.max(HeapTrend.FEWEST_READINGS, length.dividedBy(LONGEST_STRETCH));
  }
}

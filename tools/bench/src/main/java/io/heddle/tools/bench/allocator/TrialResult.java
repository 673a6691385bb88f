package io.heddle.tools.bench.allocator;

/**
 * How one run went.
 *
 * @param hosts the distinct hosts on which it holds a container
 * @param stopped whether the time limit ended it
 */
record TrialResult(
    int count, int hosts, int heartbeats, int rounds, int released, long millis, boolean stopped) {

  boolean complete() {
    return hosts == count;
  }

  String time() {
    return "%,d ms".formatted(millis);
  }

  /** Heartbeats and releases, and how far it got if not to the end. */
  String brief() {
    String figures = "%d / %,d".formatted(heartbeats, released);
    return complete()
        ? figures
        : "%s, %s at %,d".formatted(figures, stopped ? "stopped" : "gave up", hosts);
  }
}

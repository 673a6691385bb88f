package io.heddle.tools.bench.soak;

import java.util.Locale;

/** What must hold throughout a soak. A failure prints the name. */
enum Check {
  /** No threads wait for each other, and every call returns. */
  NO_DEADLOCK,
  THREADS_LIVE,
  /** No handler or call throws, and the scheduler counts no failure. */
  NOTHING_THROWS,
  /** Each queue's, job's and node's amounts are the sums of their containers and asks. */
  BOOKS_ADD_UP,
  /** The same for the queues' metrics. */
  METRICS_ADD_UP,
  BOOKS_END_AT_ZERO,
  METRICS_END_AT_ZERO,
  /** No container comes twice, in the wrong place, or beyond its ask's count. */
  GRANTS_MATCH_ASKS,
  /** A new container keeps its job's caps, and is on a node that its rules allow. */
  RULES_HOLD,
  GANG_IS_WHOLE,
  /** At the end, one job can still get all the room. */
  CLUSTER_FILLS,
  HEAP_IS_FLAT;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}

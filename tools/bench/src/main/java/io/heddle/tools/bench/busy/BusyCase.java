package io.heddle.tools.bench.busy;

import java.util.List;
import java.util.Locale;

/** The ways in which the cluster is busy. */
enum BusyCase {
  /** Every queue wants more than there is. */
  FULL,
  /** Nine queues in ten are held by their maximum or their user limit. */
  LIMITS,
  /** Full, and each task names three hosts and their racks. */
  HOSTS,
  /** The same asks, from applications that together want three quarters of the cluster. */
  HOSTS_ROOM,
  /** Full, with one request id for each container, as Flink asks. */
  IDS,
  /** The same, in sizes that leave scraps on every node. */
  SCRAPS,
  /** Full, and the first tenth of the applications have a constraint that no node meets. */
  CONSTRAINTS,
  /**
   * The same on a cluster with room, where every node is a candidate for them. It runs only when
   * named: stock tries them on each heartbeat, and its slowness here would flatter the mean.
   */
  CONSTRAINTS_ROOM;

  boolean hasRoom() {
    return this == HOSTS_ROOM || this == CONSTRAINTS_ROOM;
  }

  boolean hasConstraints() {
    return this == CONSTRAINTS || this == CONSTRAINTS_ROOM;
  }

  List<Integer> sizesGb() {
    return this == SCRAPS ? List.of(3, 5, 9) : List.of(2, 4, 8);
  }

  int hostsPerTask() {
    return this == HOSTS || this == HOSTS_ROOM ? 3 : 0;
  }

  boolean hasIdPerTask() {
    return this == IDS || this == SCRAPS;
  }

  /** The most tasks that one application runs and asks for together. */
  int mostTasks(Shape shape) {
    if (!hasRoom()) {
      return Integer.MAX_VALUE;
    }
    double meanGb = sizesGb().stream().mapToInt(gb -> gb).average().orElseThrow();
    return (int) Math.max(1, 0.75 * shape.nodes() * BusyCluster.NODE_GB / meanGb / shape.apps());
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}

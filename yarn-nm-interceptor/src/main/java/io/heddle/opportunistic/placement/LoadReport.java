package io.heddle.opportunistic.placement;

import io.heddle.opportunistic.model.NodeLoad;

/** A node's load at one time, and how fast its containers were ending. */
final class LoadReport {
  /** The time over which the rate of endings is averaged. */
  private static final double WINDOW_MILLIS = 1000;

  final NodeLoad load;
  final long at;
  private final double endingsPerMilli;

  LoadReport(NodeLoad load, long at, double endingsPerMilli) {
    this.load = load;
    this.at = at;
    this.endingsPerMilli = endingsPerMilli;
  }

  /** The next report. Other NodeManagers' grants hide endings, so the rate errs on the low side. */
  LoadReport followedBy(NodeLoad next, long now, int grantedSince) {
    int ended = Math.max(0, load.containers + grantedSince - next.containers);
    double elapsed = (double) (now - at);
    double remembered = Math.max(0, WINDOW_MILLIS - elapsed);
    return new LoadReport(
        next, now, (ended + endingsPerMilli * remembered) / (elapsed + remembered));
  }

  /**
   * The load to plan with. Places in the queue that have probably come free since the report are
   * offered too: otherwise short tasks would drain a node for a whole call before it is refilled.
   * This risks nothing, since the processor refuses whatever does not fit.
   */
  NodeLoad expectedAt(long now) {
    long freed = Math.min(load.containers, (long) Math.ceil(endingsPerMilli * (now - at) - 0.25));
    return freed <= 0
        ? load
        : load.withQueueLimit((int) Math.min(Integer.MAX_VALUE - 1, load.queueLimit + freed));
  }
}

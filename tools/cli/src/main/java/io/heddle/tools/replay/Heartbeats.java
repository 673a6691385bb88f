package io.heddle.tools.replay;

/**
 * The nodes' heartbeats in a replay. Weeks of one a second from each node would take too long, so
 * only those that can change something are sent.
 */
interface Heartbeats {
  long NEVER = Long.MAX_VALUE;

  /** A container has been asked for, has started or has ended. */
  void changed(long now);

  /** In particular, one has started or ended on the node at this position. */
  default void changed(long now, int node) {
    changed(now);
  }

  /** Returns the time of the next one, or {@link #NEVER}. */
  long next(boolean anyoneWaits);

  /** Sends the one that {@link #next} has announced. */
  void send(long now);
}

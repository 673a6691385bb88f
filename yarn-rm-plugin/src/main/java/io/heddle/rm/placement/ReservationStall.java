package io.heddle.rm.placement;

import java.util.HashSet;
import java.util.Set;
import org.apache.hadoop.classification.InterfaceAudience;

/**
 * When one reservation should give up on its node. The allowance doubles with each move, so that it
 * comes to outlast the cluster's containers, however long they run.
 *
 * @param <N> the type of node
 */
@InterfaceAudience.Private
public final class ReservationStall<N> {
  private static final int MOST_DOUBLINGS = 10;

  private final Set<N> tried = new HashSet<>();
  private long since;
  private long nextSearch = Long.MIN_VALUE;
  private int moves;

  public ReservationStall(long now) {
    since = now;
  }

  /**
   * The last time that the reservation was made, moved or brought nearer by a finished container.
   */
  long lastProgress(long releasedAt) {
    return Math.max(since, releasedAt);
  }

  public boolean isExhausted(long now, long releasedAt, long allowanceMillis) {
    return now >= nextSearch
        && now - lastProgress(releasedAt) >= allowanceMillis << Math.min(moves, MOST_DOUBLINGS);
  }

  boolean hasTried(N node) {
    return tried.contains(node);
  }

  public void movedFrom(N node, long now) {
    tried.add(node);
    moves++;
    since = now;
  }

  /** Puts off the next search, which may then go back to nodes that the reservation has left. */
  void foundNowhere(long now, long allowanceMillis) {
    tried.clear();
    nextSearch = now + allowanceMillis;
  }
}

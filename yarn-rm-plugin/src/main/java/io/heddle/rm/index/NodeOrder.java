package io.heddle.rm.index;

import java.util.Collection;
import java.util.Iterator;
import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/**
 * One partition's open nodes in one policy's order. Killable containers count as room. A request
 * has one amount per resource type, none negative, and must not change while an iterator is used.
 *
 * @param <N> the caller's handle on a node
 */
@InterfaceAudience.Private
public interface NodeOrder<N> {
  /** Whether a search may come to another end although no node has changed. */
  default boolean changesUnannounced() {
    return false;
  }

  /** Whether the node is open and has room for the request. */
  boolean fits(N node, long[] request);

  /** The admitted nodes with room, best first, found as they are taken. */
  Iterator<N> fitting(long[] request, Screen<? super N> screen);

  /**
   * Those of the given nodes that have room, best first, at a cost that grows with their number.
   */
  Iterator<N> fittingAmong(Collection<? extends N> nodes, long[] request);

  /**
   * Of the admitted nodes that have the {@code least} room and would hold the request if empty, the
   * one that lacks the least for it.
   */
  @Nullable N closestToFitting(long[] request, long[] least, Screen<? super N> screen);

  /**
   * Whether the policy prefers {@code best} to a node, if at all, only for how tightly the request
   * fits. Both must be open.
   */
  default boolean ranksWith(N node, N best, long[] request) {
    return false;
  }

  /** The {@link Scorer#harm} of the request on an open node. */
  default double harm(N node, long[] request) {
    return 0;
  }
}

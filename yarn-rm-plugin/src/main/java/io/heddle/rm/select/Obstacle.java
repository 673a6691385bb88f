package io.heddle.rm.select;

import io.heddle.rm.api.NodeFilter;
import io.heddle.rm.api.Verdict;
import io.heddle.rm.filter.FilterChain;
import io.heddle.rm.filter.Refuser;
import io.heddle.rm.filter.Request;
import java.util.function.ToDoubleFunction;
import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/**
 * What keeps a request from every one of some nodes. Of the hurdles that stop them, it is the last:
 * lifting that one lets at least one node further.
 *
 * @param <N> the type of node
 */
@InterfaceAudience.Private
public final class Obstacle<N extends Candidate> {
  /** The hurdles, in order. */
  public enum Kind {
    SIZE,
    FILTERS,
    NOT_LIVE
  }

  public final Kind kind;

  /** For {@link Kind#FILTERS}: which part of the chain, and what it said. */
  public final Refuser refuser;

  public final @Nullable NodeFilter filter;
  public final String reason;

  /** One of the nodes that it stops; for {@link Kind#SIZE}, the one that comes closest. */
  public N node;

  /** How many nodes it stops. */
  public int stopped = 1;

  private Obstacle(Kind kind, N node, FilterChain filters, String reason) {
    this.kind = kind;
    this.node = node;
    this.refuser = filters.refuser();
    this.filter = filters.refusingFilter();
    this.reason = reason;
  }

  /** Null if one of the nodes would do, room apart, or if there are none. */
  public static <N extends Candidate> @Nullable Obstacle<N> to(
      Request request,
      Iterable<N> nodes,
      FilterChain filters,
      ToDoubleFunction<N> closeness,
      long now) {
    Obstacle<N> last = null;

    for (N node : nodes) {
      Kind kind = Kind.SIZE;
      String reason = "";
      if (node.isLargeEnough(request.size())) {
        Verdict verdict = filters.filter(request, node);
        kind = FilterChain.permits(verdict) ? Kind.NOT_LIVE : Kind.FILTERS;
        reason = verdict.reason();
      }
      if (kind == Kind.NOT_LIVE && node.isLive(now)) {
        return null;
      }
      int further =
          last == null
              ? 1
              : kind == Kind.FILTERS && last.kind == kind
                  ? filters.refuser().compareTo(last.refuser)
                  : kind.compareTo(last.kind);
      if (last == null || further > 0) {
        last = new Obstacle<>(kind, node, filters, reason);
      } else if (further == 0 && (kind != Kind.FILTERS || reason.equals(last.reason))) {
        last.stopped++;
        if (kind == Kind.SIZE
            && closeness.applyAsDouble(node) > closeness.applyAsDouble(last.node)) {
          last.node = node;
        }
      }
    }
    return last;
  }
}

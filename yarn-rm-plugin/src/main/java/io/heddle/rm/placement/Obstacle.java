package io.heddle.rm.placement;

import java.util.Objects;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/**
 * What keeps an ask from every one of some nodes. Of the hurdles that stop them, it is the last:
 * lifting that one lets at least one node further.
 *
 * @param <N> the type of node
 */
@InterfaceAudience.Private
public final class Obstacle<N> {
  public final Fit fit;

  /** One of the nodes that it stops; where they are too small, the one that comes closest. */
  public N node;

  /** How many nodes it stops. */
  public int stopped = 1;

  private Obstacle(Fit fit, N node) {
    this.fit = fit;
    this.node = node;
  }

  /** Null if one of the nodes is usable, or if there are none. */
  public static <N> @Nullable Obstacle<N> among(
      Iterable<N> nodes, Function<N, Fit> fitOf, ToDoubleFunction<N> closeness) {
    Obstacle<N> last = null;
    for (N node : nodes) {
      Fit fit = fitOf.apply(node);
      if (fit.isUsable()) {
        return null;
      } else if (last == null || fit.hurdle.compareTo(last.fit.hurdle) > 0) {
        last = new Obstacle<>(fit, node);
      } else if (fit.hurdle == last.fit.hurdle && Objects.equals(fit.filter, last.fit.filter)) {
        last.stopped++;
        if (fit.hurdle == Fit.Hurdle.SIZE
            && closeness.applyAsDouble(node) > closeness.applyAsDouble(last.node)) {
          last.node = node;
        }
      }
    }
    return last;
  }
}

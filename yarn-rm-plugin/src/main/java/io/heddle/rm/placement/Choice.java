package io.heddle.rm.placement;

import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/**
 * What a search came to. If there is a free node there is no other; else there may be none at all.
 *
 * @param <N> the type of node
 */
@InterfaceAudience.Private
public final class Choice<N> {
  /** The best node where the ask fits now. */
  public final @Nullable N free;

  /** The best node where it fits once lazy preemption's victims are killed. */
  public final @Nullable N killable;

  /** The node to reserve. */
  public final @Nullable N closest;

  /** If there is no node: what the ask is waiting for. */
  public final @Nullable Wait refusal;

  Choice(@Nullable N free, @Nullable N killable, @Nullable N closest, @Nullable Wait refusal) {
    this.free = free;
    this.killable = killable;
    this.closest = closest;
    this.refusal = refusal;
  }

  public static <N> Choice<N> of(N free) {
    return new Choice<>(free, null, null, null);
  }

  public static <N> Choice<N> none(Wait refusal) {
    return new Choice<>(null, null, null, refusal);
  }
}

package io.heddle.rm.index;

import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/**
 * Says which nodes a search may return, and how the index can avoid asking again.
 *
 * @param <N> the caller's handle on a node
 */
@InterfaceAudience.Private
public interface Screen<N> {
  boolean admits(N node);

  /** Whether the latest refusal holds for every node of the same {@link NodeState#setCohort}. */
  default boolean refusedCohort() {
    return false;
  }

  /** Where refusals are kept from one search to the next, if anywhere. */
  default @Nullable Refusals refusals() {
    return null;
  }
}

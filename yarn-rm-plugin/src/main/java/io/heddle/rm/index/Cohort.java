package io.heddle.rm.index;

import org.jspecify.annotations.Nullable;

/** The nodes that agree in every attribute that a filter reads, in a tree of their own. */
final class Cohort<N> {
  /** Null for the one that takes in all kinds of node once there are too many. */
  final @Nullable Object key;

  final Tree<N> tree = new Tree<>();
  final FitSearch<N> search = new FitSearch<>(tree);

  /** How many nodes belong here, open or not. */
  int members;

  Cohort(@Nullable Object key) {
    this.key = key;
  }

  /** Whether the screen's latest refusal, of one of these nodes, holds for them all. */
  boolean isRefusedBy(Screen<?> screen) {
    return key != null && screen.refusedCohort();
  }
}

package io.heddle.rm.index;

import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The eligible nodes that fit a request, in order: first those with preferred room for it, then the
 * rest. It resumes from a copy of the last rank, so the tree may change between two steps.
 */
final class Walk<N> {
  private final Tree<N> tree;
  private final FitSearch<N> search;
  private final long[] request;
  private final Predicate<? super N> eligible;
  private final Rank position = new Rank();
  private boolean started;
  private Measure measure = Measure.PREFERRED;

  Walk(Tree<N> tree, FitSearch<N> search, long[] request, Predicate<? super N> eligible) {
    this.tree = tree;
    this.search = search;
    this.request = request;
    this.eligible = eligible;
  }

  @Nullable Entry<N> next() {
    while (true) {
      Entry<N> entry = search.next(measure, request, started ? position : null);
      if (entry != null) {
        position.copyRank(entry);
        started = true;
        boolean seen = measure == Measure.ROOM && entry.holds(Measure.PREFERRED, request);
        if (!seen && eligible.test(entry.node)) {
          return entry;
        }
      } else if (measure == Measure.PREFERRED && tree.hasReluctantEntries()) {
        measure = Measure.ROOM;
        started = false;
      } else {
        return null;
      }
    }
  }
}

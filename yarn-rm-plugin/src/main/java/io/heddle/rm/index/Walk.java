package io.heddle.rm.index;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The admitted nodes that fit a request, in order. It merges two cursors for each cohort: one over
 * the nodes with preferred room, and one over the rest. Each resumes from a copy of its last rank,
 * so the trees may change between two steps.
 */
final class Walk<N> {
  private final List<Cursor> cursors = new ArrayList<>(2);
  private final long[] request;
  private final Screen<? super N> screen;
  private final @Nullable Refusals refusals;
  private final boolean scored;

  /** {@code scored} says whether plugins' scores may put a node before one with preferred room. */
  Walk(List<Cohort<N>> cohorts, long[] request, Screen<? super N> screen, boolean scored) {
    this.request = request;
    this.screen = screen;
    this.refusals = screen.refusals();
    this.scored = scored;
    for (int i = 0; i < cohorts.size(); i++) {
      cursors.add(new Cursor(cohorts.get(i), Measure.PREFERRED));
    }
    for (int i = 0; i < cohorts.size(); i++) {
      if (cohorts.get(i).tree.hasReluctantEntries()) {
        cursors.add(new Cursor(cohorts.get(i), Measure.ROOM));
      }
    }
  }

  @Nullable Entry<N> next() {
    for (Cursor cursor = leader(); cursor != null; cursor = leader()) {
      Entry<N> entry = cursor.take();
      if (!cursor.isPreferred() && entry.holds(Measure.PREFERRED, request)) {
        continue;
      }
      if (screen.admits(entry.node)) {
        return entry;
      }
      Cohort<N> cohort = cursor.cohort;
      if (cohort.isRefusedBy(screen)) {
        cursors.removeIf(other -> other.cohort.equals(cohort));
      } else if (refusals != null) {
        refusals.addNode(entry);
      }
    }
    return null;
  }

  /** The cursor whose next entry comes first. */
  private @Nullable Cursor leader() {
    Cursor leader = null;
    Entry<N> first = null;
    boolean preferred = false;
    for (int i = 0; i < cursors.size(); i++) {
      Cursor cursor = cursors.get(i);
      if (preferred && !scored && !cursor.isPreferred()) {
        break;
      }
      Entry<N> head = cursor.peek();
      if (head != null
          && (first == null || head.compareOffer(cursor.isPreferred(), first, preferred) < 0)) {
        leader = cursor;
        first = head;
        preferred = cursor.isPreferred();
      }
    }
    return leader;
  }

  private final class Cursor {
    final Cohort<N> cohort;
    private final Measure measure;
    private @Nullable Rank position;
    private @Nullable Entry<N> head;

    /** The version of the tree in which {@link #head} was found. */
    private long foundIn = -1;

    Cursor(Cohort<N> cohort, Measure measure) {
      this.cohort = cohort;
      this.measure = measure;
    }

    boolean isPreferred() {
      return measure == Measure.PREFERRED;
    }

    @Nullable Entry<N> peek() {
      if (foundIn != cohort.tree.version()) {
        foundIn = cohort.tree.version();
        head = cohort.search.next(measure, request, position, refusals);
      }
      return head;
    }

    Entry<N> take() {
      Entry<N> entry = requireNonNull(head);
      if (position == null) {
        position = new Rank();
      }
      position.copyRank(entry);
      foundIn = -1;
      return entry;
    }
  }
}

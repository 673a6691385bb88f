package io.heddle.rm.index;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Finds the first node in the order that holds a request.
 *
 * <p>A subtree's largest amounts prune perfectly for one resource, but not for several: on a full
 * cluster one node has spare memory, its neighbour spare cores, and neither fits. So the search
 * also remembers its misses. Each of up to 64 troublesome request shapes owns a bit, which is set
 * on every subtree found to hold nothing of that shape. An update clears the bits on one path only,
 * so a later search for that shape, or any larger one, looks at little more than what has changed.
 */
final class FitSearch<N> {
  /** A search that looks at more entries than this is worth remembering. */
  private static final int COSTLY = 48;

  private final Tree<N> tree;
  private final Shapes shapes = new Shapes();

  private long visits;

  /** Entries looked at by costly searches since a shape last had to give up its bit. */
  private long unremembered;

  // The search in progress.
  private Measure measure = Measure.ROOM;
  private long[] request = new long[0];
  private long ownBit;
  private long impliedBits;
  private @Nullable Refusals refusals;

  /** Goes up whenever the search passes over something that may fit but was refused. */
  private int passedOver;

  FitSearch(Tree<N> tree) {
    this.tree = tree;
  }

  /** How many entries all searches have looked at. */
  long visits() {
    return visits;
  }

  /** The first entry after {@code after}, or of all, that holds the request and was not refused. */
  @Nullable Entry<N> next(
      Measure measure, long[] request, @Nullable Rank after, @Nullable Refusals refusals) {
    Entry<N> root = tree.root();
    if (root == null || !root.subtreeMayHold(measure, request)) {
      return null;
    }
    this.measure = measure;
    this.request = request;
    this.refusals = refusals == null || refusals.isEmpty() ? null : refusals;
    impliedBits = shapes.noLargerThan(measure, request);
    ownBit = shapes.equalTo(measure, request, impliedBits);
    long before = visits;
    Entry<N> found = search(root, after);
    this.refusals = null;
    if (ownBit == 0 && visits - before > COSTLY) {
      remember(root, visits - before);
    }
    return found;
  }

  private @Nullable Entry<N> search(@Nullable Entry<N> top, @Nullable Rank after) {
    if (top == null) {
      return null;
    }
    visits++;
    if ((top.subtreeMisses & impliedBits) != 0 || !top.subtreeMayHold(measure, request)) {
      top.subtreeMisses |= ownBit;
      return null;
    }
    if (wasRefused(top.subtreeMark)) {
      return null;
    }
    if (after != null && top.compareRank(after) <= 0) {
      return search(top.right, after);
    }
    int passedOverBefore = passedOver;
    Entry<N> found = search(top.left, after);
    if (found != null) {
      return found;
    }
    if (!top.holds(measure, request)) {
      top.ownMisses |= ownBit;
    } else if (!wasRefused(top.ownMark)) {
      return top;
    }
    found = search(top.right, null);
    if (found == null && after == null) {
      if (refusals == null || passedOver == passedOverBefore) {
        top.subtreeMisses |= ownBit;
      } else {
        refusals.addSubtree(top, measure);
      }
    }
    return found;
  }

  private boolean wasRefused(@Nullable Object mark) {
    boolean refused = refusals != null && refusals.has(mark, measure);
    passedOver += refused ? 1 : 0;
    return refused;
  }

  private void remember(Entry<N> root, long cost) {
    if (shapes.isFull()) {
      // Reusing a bit takes a walk over the whole tree, so wait until searches have cost as much.
      unremembered += cost;
      if (unremembered < 1L << root.height) {
        return;
      }
      unremembered = 0;
      forget(root, shapes.nextBit());
    }
    shapes.add(measure, Arrays.copyOf(request, request.length));
  }

  private void forget(@Nullable Entry<N> top, long bit) {
    if (top != null) {
      visits++;
      top.ownMisses &= ~bit;
      top.subtreeMisses &= ~bit;
      forget(top.left, bit);
      forget(top.right, bit);
    }
  }
}

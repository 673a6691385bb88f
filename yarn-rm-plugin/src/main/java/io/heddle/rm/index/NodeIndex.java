package io.heddle.rm.index;

import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/**
 * The nodes of one partition in one policy's order. An update takes logarithmic time and allocates
 * nothing; a lookup passes over the nodes that do not fit without visiting them.
 *
 * <p>Not thread-safe: the caller holds one lock for every call, lookups and their iterators
 * included. An iterator may outlive updates, and then may skip or repeat the nodes that moved.
 * Requests have one amount per type, none negative, and must not change while an iterator is used.
 *
 * @param <N> the caller's handle on a node, compared by identity: a NodeManager that registers
 *     again is a new node under an old name
 */
@InterfaceAudience.Private
public final class NodeIndex<N> {
  private final int types;
  private final Scorer scorer;
  private final IdentityHashMap<N, Entry<N>> entries = new IdentityHashMap<>();
  private final Tree<N> tree = new Tree<>();
  private final FitSearch<N> search = new FitSearch<>(tree);
  private long arrivals;

  public NodeIndex(int types, Scorer scorer) {
    this.types = types;
    this.scorer = scorer;
  }

  /**
   * Adds a node or records its new state, which is copied.
   *
   * @param open false to keep the node but offer it to no one
   * @return whether anything changed
   */
  public boolean update(N node, NodeState state, boolean open) {
    Entry<N> entry = entries.get(node);
    if (entry == null) {
      entry = new Entry<>(node, types, arrivals++);
      entries.put(node, entry);
    } else if (entry.open == open && entry.state.sameAs(state)) {
      return false;
    }
    if (entry.open) {
      tree.remove(entry);
    }
    entry.capture(state, scorer);
    entry.open = open;
    if (open) {
      tree.insert(entry);
    }
    return true;
  }

  /** Forgets a node, if it is known. */
  public void remove(N node) {
    Entry<N> entry = entries.remove(node);
    if (entry != null && entry.open) {
      tree.remove(entry);
    }
  }

  /** A live view of the known nodes, open or not, in no order. */
  public Set<N> nodes() {
    return Collections.unmodifiableSet(entries.keySet());
  }

  /** Whether the node is open and has room for the request. */
  public boolean fits(N node, long[] request) {
    Entry<N> entry = entries.get(node);
    return entry != null && entry.open && entry.holds(Measure.ROOM, request);
  }

  /** The open, eligible nodes with room for the request, best first, found as they are taken. */
  public Iterator<N> fitting(long[] request, Predicate<? super N> eligible) {
    return new Offer<N>(
        new Walk<N>(tree, search, request, eligible)::next, scorer, request, entries.size());
  }

  /** Like {@link #fitting}, but among a few nodes only, at a cost that grows with their number. */
  public Iterator<N> fittingAmong(Collection<? extends N> nodes, long[] request) {
    PriorityQueue<Entry<N>> fitting =
        new PriorityQueue<>(
            (one, other) -> {
              boolean preferred = one.holds(Measure.PREFERRED, request);
              if (preferred != other.holds(Measure.PREFERRED, request)) {
                return preferred ? -1 : 1;
              }
              return one.compareRank(other);
            });
    for (N node : nodes) {
      Entry<N> entry = entries.get(node);
      if (entry != null && entry.open && entry.holds(Measure.ROOM, request)) {
        fitting.add(entry);
      }
    }
    return new Offer<N>(fitting::poll, scorer, request, entries.size());
  }

  /**
   * The open, eligible node that lacks the least for the request and would hold it if empty, or
   * null if there is none.
   */
  public @Nullable N closestToFitting(long[] request, Predicate<? super N> eligible) {
    return new ClosestSearch<N>(request, eligible).run(tree);
  }

  /** How many entries {@link #fitting} has looked at so far: its cost, free of any clock. */
  long visits() {
    return search.visits();
  }
}

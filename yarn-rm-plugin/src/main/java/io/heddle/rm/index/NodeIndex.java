package io.heddle.rm.index;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/**
 * The nodes of one partition in one policy's order. An update takes logarithmic time and allocates
 * nothing; a lookup passes over the nodes that do not fit without visiting them.
 *
 * <p>Not thread-safe: the caller holds one lock for every call, lookups and their iterators
 * included. An iterator may outlive updates, and then may skip or repeat the nodes that moved.
 *
 * @param <N> the caller's handle on a node, compared by identity: a NodeManager that registers
 *     again is a new node under an old name
 */
@InterfaceAudience.Private
public final class NodeIndex<N> implements NodeOrder<N> {
  /** A lookup searches each cohort. Further kinds of node share one, and are screened singly. */
  static final int MOST_COHORTS = 64;

  private final int types;
  private final Scorer scorer;
  private final IdentityHashMap<N, Entry<N>> entries = new IdentityHashMap<>();
  private final List<Cohort<N>> cohorts = new ArrayList<>(1);
  private long arrivals;
  private boolean scored;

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
    if (entry != null && entry.open == open && entry.state.sameAs(state)) {
      return false;
    }
    if (entry == null) {
      entry = new Entry<>(node, types, arrivals++, join(state.cohort()));
      entries.put(node, entry);
    } else {
      close(entry);
      if (!entry.state.cohort().equals(state.cohort())) {
        leave(entry.cohort);
        entry.cohort = join(state.cohort());
      }
    }
    entry.capture(state, scorer);
    entry.open = open;
    scored |= entry.pluginScore != 0;
    if (open) {
      entry.cohort.tree.insert(entry);
    }
    return true;
  }

  /** Forgets a node, if it is known. */
  public void remove(N node) {
    Entry<N> entry = entries.remove(node);
    if (entry != null) {
      close(entry);
      leave(entry.cohort);
    }
  }

  /** A live view of the known nodes, open or not, in no order. */
  public Set<N> nodes() {
    return Collections.unmodifiableSet(entries.keySet());
  }

  /** Shows each open node with its captured state, in an order that only their states decide. */
  public void forEachOpen(BiConsumer<N, NodeState> action) {
    cohorts.forEach(cohort -> forEach(cohort.tree.root(), action));
  }

  private void forEach(@Nullable Entry<N> top, BiConsumer<N, NodeState> action) {
    if (top != null) {
      forEach(top.left, action);
      action.accept(top.node, top.state);
      forEach(top.right, action);
    }
  }

  @Override
  public boolean fits(N node, long[] request) {
    Entry<N> entry = entries.get(node);
    return entry != null && entry.open && entry.holds(Measure.ROOM, request);
  }

  /** Whether any open node has room for the request. */
  public boolean fitsAnywhere(long[] request) {
    for (int i = 0; i < cohorts.size(); i++) {
      if (cohorts.get(i).search.next(Measure.ROOM, request, null, null) != null) {
        return true;
      }
    }
    return false;
  }

  @Override
  public Iterator<N> fitting(long[] request, Screen<? super N> screen) {
    return new LeastHarmFirst<N>(
        new Walk<N>(cohorts, request, screen, scored)::next, scorer, request, entries.size());
  }

  @Override
  public Iterator<N> fittingAmong(Collection<? extends N> nodes, long[] request) {
    PriorityQueue<Entry<N>> fitting =
        new PriorityQueue<>(
            (one, other) ->
                one.compareOffer(
                    one.holds(Measure.PREFERRED, request),
                    other,
                    other.holds(Measure.PREFERRED, request)));
    for (N node : nodes) {
      Entry<N> entry = entries.get(node);
      if (entry != null && entry.open && entry.holds(Measure.ROOM, request)) {
        fitting.add(entry);
      }
    }
    return new LeastHarmFirst<N>(fitting::poll, scorer, request, entries.size());
  }

  @Override
  public @Nullable N closestToFitting(long[] request, long[] least, Screen<? super N> screen) {
    return new ClosestSearch<N>(request, least, screen).run(cohorts);
  }

  @Override
  public boolean ranksWith(N node, N best, long[] request) {
    Entry<N> own = requireNonNull(entries.get(node));
    Entry<N> other = requireNonNull(entries.get(best));
    return own.compareStanding(other) <= 0
        && own.group <= other.group
        && (own.holds(Measure.PREFERRED, request) || !other.holds(Measure.PREFERRED, request))
        && (own.state.busySince() != NodeState.SOON_FREE
            || other.state.busySince() == NodeState.SOON_FREE);
  }

  @Override
  public double harm(N node, long[] request) {
    return scorer.harm(requireNonNull(entries.get(node)).state, request);
  }

  /** How many entries {@link #fitting} has looked at so far: its cost, free of any clock. */
  long visits() {
    return cohorts.stream().mapToLong(cohort -> cohort.search.visits()).sum();
  }

  private void close(Entry<N> entry) {
    if (entry.open) {
      entry.cohort.tree.remove(entry);
    }
  }

  private Cohort<N> join(Object key) {
    Cohort<N> cohort = find(key);
    if (cohort == null) {
      Object ownOrMixed = cohorts.size() < MOST_COHORTS ? key : null;
      cohort = find(ownOrMixed);
      if (cohort == null) {
        cohort = new Cohort<>(ownOrMixed);
        cohorts.add(cohort);
      }
    }
    cohort.members++;
    return cohort;
  }

  private @Nullable Cohort<N> find(@Nullable Object key) {
    return cohorts.stream().filter(one -> Objects.equals(one.key, key)).findAny().orElse(null);
  }

  private void leave(Cohort<N> cohort) {
    if (--cohort.members == 0) {
      cohorts.remove(cohort);
    }
  }
}

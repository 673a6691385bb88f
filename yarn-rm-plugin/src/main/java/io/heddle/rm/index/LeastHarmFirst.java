package io.heddle.rm.index;

import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Queue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The nodes for one request, best first. They come in the policy's order, except that the first
 * place goes to whichever of the leading few does the least harm with this very request.
 */
final class LeastHarmFirst<N> implements Iterator<N> {
  /** How many nodes compete for the first place. */
  static final int WINDOW = 32;

  /**
   * An empty node may overtake one in use only from the first {@code nodes / this} places. So a
   * large partition keeps a few more hosts open to choose among, and a small one none.
   */
  static final int NODES_PER_EARLY_OPENING = 32;

  private final Supplier<@Nullable Entry<N>> order;
  private final Scorer scorer;
  private final long[] request;
  private final int placesForEmptyNodes;

  /** Taken from the order and not yet handed out. */
  private final Queue<Entry<N>> passedOver = new ArrayDeque<>(1);

  private @Nullable Entry<N> upcoming;
  private boolean started;

  LeastHarmFirst(Supplier<@Nullable Entry<N>> order, Scorer scorer, long[] request, int nodeCount) {
    this.order = order;
    this.scorer = scorer;
    this.request = request;
    this.placesForEmptyNodes = nodeCount / NODES_PER_EARLY_OPENING;
  }

  @Override
  public boolean hasNext() {
    if (!started) {
      started = true;
      upcoming = chooseFirst();
    } else if (upcoming == null) {
      upcoming = passedOver.isEmpty() ? order.get() : passedOver.remove();
    }
    return upcoming != null;
  }

  @Override
  public N next() {
    Entry<N> entry = hasNext() ? upcoming : null;
    if (entry == null) {
      throw new NoSuchElementException();
    }
    upcoming = null;
    return entry.node;
  }

  private @Nullable Entry<N> chooseFirst() {
    Entry<N> best = order.get();
    if (best == null) {
      return null;
    }
    double leastHarm = scorer.harm(best.state, request);
    boolean kills = best.state.wouldKillOpportunistic(request);
    passedOver.add(best);
    while ((leastHarm > 0 || kills) && passedOver.size() < WINDOW) {
      Entry<N> rival = order.get();
      if (rival == null) {
        break;
      }
      passedOver.add(rival);
      if (!sameClass(rival, best) || (leastHarm == 0 && !rival.scoresAs(best))) {
        break;
      }
      if (rival.state.isEmpty()
          && !best.state.isEmpty()
          && passedOver.size() > placesForEmptyNodes) {
        break;
      }
      double harm = scorer.harm(rival.state, request);
      boolean rivalKills = rival.state.wouldKillOpportunistic(request);
      boolean equallyGood = harm == leastHarm && rival.scoresAs(best);
      if (harm < leastHarm || (equallyGood && kills && !rivalKills)) {
        best = rival;
        leastHarm = harm;
        kills = rivalKills;
      }
    }
    passedOver.remove(best);
    return best;
  }

  /** Less harm never outweighs the load guard, the plugins' scores or preferred room. */
  private boolean sameClass(Entry<N> one, Entry<N> other) {
    return one.compareStanding(other) == 0
        && one.holds(Measure.PREFERRED, request) == other.holds(Measure.PREFERRED, request);
  }
}

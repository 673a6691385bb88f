package io.heddle.rm.policy;

import io.heddle.rm.hadoop.StuckReservations;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Set;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.jspecify.annotations.Nullable;

/**
 * The nodes for one request under the stock scheduler, which does not say what the request is: the
 * nodes with room, best first; then any that turn out to have gained room; then the best node to
 * reserve, because Hadoop reserves only on the last node that it is offered. See {@link
 * StuckReservations} for the exception.
 */
final class StockOffer<N extends SchedulerNode> implements Iterator<N> {
  /** This many leading nodes are in exact order. Further on, a changed node keeps its old place. */
  private static final int EXACT = 64;

  /** A proposal that has not shown on its node after this long was refused. */
  private static final long COMMIT_MILLIS = 100;

  private enum Stage {
    RANKED,
    CHANGED,
    RESERVATION,
    RAN_OUT
  }

  private final StockPartition<N> partition;
  private final Collection<N> candidates;
  private final Set<N> leading = Collections.newSetFromMap(new IdentityHashMap<>(2));

  /** Hadoop 3.4 and later look one node ahead, so the placement is on either of the last two. */
  private final List<N> lastNodes = new ArrayList<>(2);

  private final List<Integer> containersWhenOffered = new ArrayList<>(2);
  private final long madeAtMillis;
  private Stage stage = Stage.RANKED;
  private Iterator<N> source;
  private @Nullable N upcoming;
  private boolean frozen;

  StockOffer(StockPartition<N> partition, Collection<N> candidates) {
    this.partition = partition;
    this.candidates = candidates;
    this.madeAtMillis = partition.now();
    this.source = partition.withRoom(node -> true);
  }

  @Override
  public boolean hasNext() {
    synchronized (partition) {
      while (upcoming == null && stage != Stage.RAN_OUT) {
        if (source.hasNext()) {
          consider(source.next());
        } else {
          nextStage();
        }
      }
      return upcoming != null;
    }
  }

  @Override
  public N next() {
    synchronized (partition) {
      N node = hasNext() ? upcoming : null;
      if (node == null) {
        throw new NoSuchElementException();
      }
      upcoming = null;
      boolean standIn = stage == Stage.RESERVATION && StuckReservations.POSSIBLE;
      if (!frozen && !standIn) {
        if (lastNodes.size() == 2) {
          lastNodes.remove(0);
          containersWhenOffered.remove(0);
        }
        lastNodes.add(node);
        containersWhenOffered.add(node.getNumContainers());
      }
      return node;
    }
  }

  /** Whether Hadoop took every node, which means that it placed nothing. */
  boolean ranOut() {
    return stage == Stage.RAN_OUT;
  }

  List<N> lastNodes() {
    return lastNodes;
  }

  /** Fixes {@link #lastNodes}, although another scheduling thread may still be using this offer. */
  void freeze() {
    frozen = true;
  }

  /** Whether the proposal that this offer led to seems to have been committed or refused. */
  boolean looksSettled() {
    for (int i = 0; i < lastNodes.size(); i++) {
      if (lastNodes.get(i).getNumContainers() != containersWhenOffered.get(i)) {
        return true;
      }
    }
    return partition.now() - madeAtMillis > COMMIT_MILLIS;
  }

  private void consider(N node) {
    if (stage != Stage.RANKED) {
      upcoming = node;
    } else if (leading.size() >= EXACT) {
      partition.read(node);
      upcoming = partition.hasRoom(node) ? node : null;
    } else if (partition.read(node)) {
      source = partition.withRoom(other -> !leading.contains(other));
    } else {
      leading.add(node);
      upcoming = node;
    }
  }

  private void nextStage() {
    if (stage == Stage.RANKED) {
      stage = Stage.CHANGED;
      source = partition.withRoomAmong(partition.readAll(candidates));
    } else if (stage == Stage.CHANGED) {
      stage = Stage.RESERVATION;
      N target =
          StuckReservations.POSSIBLE
              ? StuckReservations.standIn(candidates.iterator().next())
              : partition.chooseReservationTarget(candidates);
      source = target == null ? source : Collections.singleton(target).iterator();
    } else {
      stage = Stage.RAN_OUT;
    }
  }
}

package io.heddle.rm.policy;

import io.heddle.rm.index.NodeIndex;
import io.heddle.rm.index.Screen;
import io.heddle.rm.nodes.RankedNodes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * One partition's ranking under the stock scheduler, which tells a policy of no change at all.
 *
 * <p>The ranking stays current by reading again what is likely to have changed: the nodes that the
 * previous offers ended on, each node as it is offered, and all nodes when Hadoop's sorter calls,
 * when their number changes, and before an offer gives up. This object's monitor guards it and its
 * offers.
 */
final class StockPartition<N extends SchedulerNode> {
  /** Up to this size, reading every node for every offer costs less than one placement. */
  static final int ALWAYS_READ_ALL = 128;

  private final String name;
  private final StockScheduler scheduler;
  private final RankedNodes<N> reader;
  private final NodeIndex<N> ranking;
  private final long[] smallest;
  private final long[] nothing;
  private final ReservationTarget reservationTarget = new ReservationTarget();

  /** Offers that probably ended in a proposal which is not yet committed, oldest first. */
  private final Deque<StockOffer<N>> proposed = new ArrayDeque<>();

  private final IdentityHashMap<N, Integer> proposalsByNode = new IdentityHashMap<>();

  /** The size assumed for a proposal: the mean container of the node that last took one. */
  private Resource typicalContainer;

  private @Nullable StockOffer<N> latest;
  private int candidateCount;

  StockPartition(String name, StockScheduler scheduler) {
    this.name = name;
    this.scheduler = scheduler;
    this.reader = scheduler.newRanking();
    this.ranking = reader.index();
    this.smallest = scheduler.smallestSize();
    this.nothing = new long[smallest.length];
    this.typicalContainer = scheduler.smallestAsk();
  }

  synchronized Iterator<N> offer(Collection<N> candidates) {
    settleEarlierOffers();
    if (candidates.size() <= ALWAYS_READ_ALL || candidates.size() != candidateCount) {
      candidateCount = candidates.size();
      readAll(candidates);
    }
    StockOffer<N> offer = new StockOffer<>(this, candidates);
    latest = offer;
    return offer;
  }

  /** Makes these the partition's nodes, reads them, and returns those that changed. */
  synchronized List<N> readAll(Collection<N> nodes) {
    List<N> changed = new ArrayList<>();
    for (N node : nodes) {
      if (read(node)) {
        changed.add(node);
      }
    }
    if (ranking.nodes().size() > nodes.size()) {
      Set<N> current = Collections.newSetFromMap(new IdentityHashMap<>());
      current.addAll(nodes);
      for (N node : new ArrayList<>(ranking.nodes())) {
        if (!current.contains(node)) {
          ranking.remove(node);
        }
      }
    }
    return changed;
  }

  synchronized Set<N> inOrder() {
    Set<N> nodes = new LinkedHashSet<>();
    ranking.fitting(nothing, node -> true).forEachRemaining(nodes::add);
    return Collections.unmodifiableSet(nodes);
  }

  /** The open nodes with room for the smallest container, best first. */
  Iterator<N> withRoom(Screen<N> eligible) {
    return ranking.fitting(smallest, eligible);
  }

  Iterator<N> withRoomAmong(Collection<N> nodes) {
    return ranking.fittingAmong(nodes, smallest);
  }

  long now() {
    return scheduler.now();
  }

  boolean hasRoom(N node) {
    return ranking.fits(node, smallest);
  }

  @Nullable N chooseReservationTarget(Collection<N> candidates) {
    List<N> open = new ArrayList<>();
    for (N node : candidates) {
      if (ranking.fits(node, nothing)) {
        open.add(node);
      }
    }
    return reservationTarget.choose(open, smallest.length);
  }

  /** Reads one node again and tells whether it changed. */
  boolean read(N node) {
    boolean open =
        scheduler.isOpen(node) && name.equals(node.getPartition()) && scheduler.has(node);
    Integer proposals = proposalsByNode.isEmpty() ? null : proposalsByNode.get(node);
    Resource expected =
        proposals == null ? Resources.none() : Resources.multiply(typicalContainer, proposals);
    return ranking.update(node, reader.read(node, expected), open);
  }

  /**
   * Brings in what became of the earlier offers. Asynchronous scheduling proposes up to a hundred
   * placements before the first shows on its node, and all would go to the same best node. So when
   * spreading, a node counts as carrying the proposals that may still be on their way to it.
   */
  private void settleEarlierOffers() {
    if (latest != null && latest.ranOut()) {
      latest.lastNodes().forEach(this::read);
    } else if (latest != null) {
      latest.freeze();
      proposed.add(latest);
      count(latest, 1);
    }
    // The committer may be at work on one more than its queue holds.
    int inFlight = scheduler.uncommittedProposals() + 1;
    while (proposed.size() > inFlight
        || (proposed.size() == inFlight && proposed.element().looksSettled())) {
      count(proposed.remove(), -1);
    }
  }

  private void count(StockOffer<N> offer, int change) {
    for (N node : offer.lastNodes()) {
      if (scheduler.spreads()) {
        proposalsByNode.merge(node, change, (had, more) -> had + more == 0 ? null : had + more);
        int containers = node.getNumContainers();
        if (change < 0 && containers > 0) {
          typicalContainer = Resources.multiply(node.getAllocatedResource(), 1.0 / containers);
        }
      }
      read(node);
    }
  }
}

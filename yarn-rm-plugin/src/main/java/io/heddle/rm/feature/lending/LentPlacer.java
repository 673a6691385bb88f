package io.heddle.rm.feature.lending;

import io.heddle.common.borrow.BorrowedTag;
import io.heddle.rm.engine.Ask;
import io.heddle.rm.engine.Asks;
import io.heddle.rm.engine.Features;
import io.heddle.rm.engine.PlacementPipeline;
import io.heddle.rm.engine.Placer;
import io.heddle.rm.hadoop.QueueGetters;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.AskState;
import io.heddle.rm.queues.QueueOrder;
import io.heddle.rm.queues.QueueRank;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceLimits;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.jspecify.annotations.Nullable;

/**
 * Places containers in lent room, for asks that may borrow and for which no node has room of its
 * own. The leaf queue that is furthest below its guarantee goes first. Hadoop's leaf picks the ask,
 * and the search and the commit are the usual ones.
 */
final class LentPlacer {
  private final CapacityScheduler scheduler;
  private final NodeTable nodes;
  private final Asks asks;
  private final Placer placer;
  private final PlacementPipeline pipeline;
  private final Features features;
  private final Loans loans;
  private final LentRoom lentRoom;
  private final BorrowingRule rule;

  LentPlacer(
      CapacityScheduler scheduler,
      NodeTable nodes,
      Asks asks,
      Placer placer,
      PlacementPipeline pipeline,
      Features features,
      Loans loans,
      LentRoom lentRoom) {
    this.scheduler = scheduler;
    this.nodes = nodes;
    this.asks = asks;
    this.placer = placer;
    this.pipeline = pipeline;
    this.features = features;
    this.loans = loans;
    this.lentRoom = lentRoom;
    this.rule = new BorrowingRule(asks, features);
  }

  /** The leaves, from a queue down, with an ask that some lent room of a partition would serve. */
  List<CSQueue> borrowersIn(CSQueue queue, Partition partition, long now) {
    List<CSQueue> found = new ArrayList<>(0);
    if (!QueueOrder.hasAsks(queue, partition.name())) {
      return found;
    } else if (queue.getChildQueues() != null) {
      queue.getChildQueues().forEach(child -> found.addAll(borrowersIn(child, partition, now)));
    } else if (QueueGetters.orderOf(queue).getSchedulableEntities().stream()
        .anyMatch(app -> needsLoan(app, partition, now))) {
      found.add(queue);
    }
    return found;
  }

  private boolean needsLoan(FiCaSchedulerApp app, Partition partition, long now) {
    return rule.allows(app)
        && asks.of(app).stream().anyMatch(ask -> needsLoan(ask, partition, now));
  }

  private boolean needsLoan(Ask ask, Partition partition, long now) {
    return ask.wanted() > 0
        && ask.partition().equals(partition.name())
        && rule.allows(ask)
        && lentRoom.of(partition).hasRoomFor(ask.size())
        && (!partition.hasRoomFor(ask.size()) || placer.findFree(ask, partition, now) == null);
  }

  /** The turns of some leaves, whose limits have room for what is lent. */
  final class Round implements PlacementPipeline.Chooser {
    private final Partition partition;
    private final BiPredicate<TrackedNode, long[]> stillOffers;
    private final long now;
    private final NavigableMap<QueueRank, CSQueue> leaves = new TreeMap<>();
    private final Set<AskState> refused = new HashSet<>();
    private final Set<FiCaSchedulerApp> unserved = new HashSet<>();

    /** The node whose loan is open for the ask that Hadoop is looking at. */
    private @Nullable TrackedNode shown;

    /** A node whose reservation a borrowed container there is about to make surplus. */
    private @Nullable TrackedNode inTheWay;

    /**
     * {@code stillOffers} has a node work out its offer again, and says whether that holds a size.
     */
    Round(
        List<CSQueue> borrowers,
        Partition partition,
        BiPredicate<TrackedNode, long[]> stillOffers,
        long now) {
      this.partition = partition;
      this.stillOffers = stillOffers;
      this.now = now;
      borrowers.forEach(
          leaf -> lineUp(new QueueRank(leaf, partition.name(), false, leaves.size()), leaf));
    }

    /** Places the next container, and returns its node; null if there is none. */
    @Nullable TrackedNode place() {
      while (!leaves.isEmpty()) {
        Map.Entry<QueueRank, CSQueue> first = leaves.pollFirstEntry();
        RMContainer placed = null;
        TrackedNode node;
        try {
          placed = placeIn(first.getValue());
        } finally {
          node = closeLoan(placed);
        }
        if (placed != null || dropSurplusReservation()) {
          lineUp(first.getKey(), first.getValue());
        }
        if (placed != null) {
          return node;
        }
      }
      return null;
    }

    /** Hadoop's leaf knows only its own order. For any other it is asked for one job at a time. */
    private @Nullable RMContainer placeIn(CSQueue leaf) {
      if (!asks.order.goesByWork(leaf)) {
        return pipeline.placeFor(leaf, any -> true, partition, this, now);
      }
      pipeline.catchUp();
      RMContainer placed = null;
      for (Iterator<FiCaSchedulerApp> apps = asks.order.waitingIn(leaf, partition.name());
          placed == null && inTheWay == null && apps.hasNext(); ) {
        FiCaSchedulerApp app = apps.next();
        if (!unserved.contains(app) && needsLoan(app, partition, now)) {
          placed = pipeline.placeFor(leaf, app::equals, partition, this, now);
        }
        if (placed == null && inTheWay == null) {
          closeLoan(null);
          unserved.add(app);
        }
      }
      return placed;
    }

    private void lineUp(QueueRank rank, CSQueue leaf) {
      rank.capture(1);
      leaves.put(rank, leaf);
    }

    @Override
    public String tagFor(FiCaSchedulerApp app) {
      return BorrowedTag.of(NodeWatch.priorityOf(app));
    }

    @Override
    public @Nullable TrackedNode nodeFor(Ask ask, ResourceLimits limits) {
      closeLoan(null);
      if (inTheWay != null || refused.contains(ask.state())) {
        return null;
      }
      if (needsLoan(ask, partition, now)
          && features.admit(ask, lentRoom.of(partition), now) == null) {
        TrackedNode node;
        do {
          node = placer.chooseFree(ask, lentRoom.of(partition), now);
        } while (node != null && !stillOffers.test(node, ask.size()));
        if (node != null && !needsItsReservation(ask, node, limits)) {
          loans.of(node).open(ask.resource);
          shown = node;
          return node;
        }
      }
      refused.add(ask.state());
      return null;
    }

    /**
     * Whether Hadoop would give up one of the ask's reservations for the container, and might pick
     * that of this node, which the loan sets aside. If it would only be surplus, it is dropped
     * first.
     */
    private boolean needsItsReservation(Ask ask, TrackedNode node, ResourceLimits limits) {
      if (!ask.hasReserved(node)) {
        return false;
      } else if (Amounts.isAnyAboveZero(limits.getAmountNeededUnreserve())
          || !scheduler.getResourceCalculator().fitsIn(ask.resource, limits.getHeadroom())) {
        return true;
      }
      inTheWay = ask.wanted() <= ask.reservations() ? node : null;
      return inTheWay != null;
    }

    private boolean dropSurplusReservation() {
      TrackedNode node = inTheWay;
      inTheWay = null;
      RMContainer reservation = node == null ? null : node.node.getReservedContainer();
      if (node == null || reservation == null) {
        return false;
      }
      scheduler.killReservedContainer(reservation);
      nodes.read(node);
      return node.node.getReservedContainer() == null;
    }

    private @Nullable TrackedNode closeLoan(@Nullable RMContainer placed) {
      TrackedNode node = shown;
      shown = null;
      if (node != null) {
        loans.of(node).close(placed);
        lentRoom.nodeChanged(node);
        nodes.read(node);
      }
      return node;
    }
  }
}

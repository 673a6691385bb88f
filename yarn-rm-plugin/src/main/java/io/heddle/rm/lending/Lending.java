package io.heddle.rm.lending;

import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.Loans;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.queues.LentPlacer;
import io.heddle.rm.queues.RequestPlacer;
import io.heddle.rm.queues.SchedulerParts;
import io.heddle.rm.report.Failures;
import io.heddle.rm.report.SchedulerMetrics;
import io.heddle.rm.seam.LentTotals;
import io.heddle.rm.seam.LocalityDelayBypass;
import io.heddle.rm.usage.LendingSettings;
import io.heddle.rm.usage.Room;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceOption;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeLabelsUpdateSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeRemovedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * Runs lending on the nodes' heartbeats. Each lets its node take room back at once. About once a
 * second a <i>round</i> raises the partitions' totals by what is offered, serves the borrowers, and
 * lowers them again to what is borrowed. So between rounds, nothing sees lent room as free.
 */
@InterfaceAudience.Private
public final class Lending {
  private static final long ROUND_MILLIS = 1000;

  /** A short window has rounds at least this often. */
  private static final int ROUNDS_PER_WINDOW = 10;

  /** Apart from placing, rounds take no more than one part in this many of the scheduler's time. */
  private static final int TIME_SHARE = 50;

  private static final long LONGEST_REST_MILLIS = 5000;

  private final SchedulerParts parts;
  private final LentTotals totals;
  private final RequestPlacer ownRoom;
  private final LentPlacer lentRoom;
  private final Loans loans;
  private final Failures failures;
  private final Map<TrackedNode, NodeWatch> watches = new LinkedHashMap<>();

  private volatile boolean watching;
  private long nextRound = Long.MIN_VALUE;
  private long lastRound;
  private long lastOverhead;

  // The round in progress.
  private long placingMillis;
  private boolean cutShort;

  public Lending(
      SchedulerParts parts, LentTotals totals, RequestPlacer placer, LocalityDelayBypass bypass) {
    this.parts = parts;
    this.totals = totals;
    this.ownRoom = placer;
    this.lentRoom = placer.forLentRoom(bypass);
    this.loans = parts.nodes.loans;
    this.failures = new Failures(parts.metrics.passFailures, parts.clock::millis);
  }

  /** Whether heartbeats matter: lending is on, or has not finished winding down. Needs no lock. */
  public boolean isActive() {
    return watching || parts.settings().lending.isOn();
  }

  /** The node as Hadoop is to see it in a heartbeat. Needs no lock. */
  public RMNode forHeartbeat(RMNode node) {
    TrackedNode tracked = loans.any() ? parts.nodes.get(node.getNodeID()) : null;
    return tracked != null && drainsWithLoan(tracked) ? LentTotals.asRunning(node) : node;
  }

  /** Takes in a heartbeat after Hadoop has. */
  public void heard(NodeId id) {
    TrackedNode node = parts.nodes.get(id);
    if (node == null) {
      return;
    }
    try {
      LendingSettings settings = parts.settings().lending;
      long now = parts.clock.millis();
      watchOf(node).heard(settings, now);
      if (drainsWithLoan(node)) {
        Resource own = Resources.subtract(node.node.getAllocatedResource(), node.loan.borrowed());
        if (!own.equals(node.trueTotal())) {
          totals.shrinkDraining(id, own);
        }
      }
      if (now >= nextRound) {
        round(settings, now);
      }
    } catch (RuntimeException e) {
      failures.report(() -> "Lending failed on a heartbeat; the next one will carry on", e);
    }
  }

  /** Has Hadoop {@code handle} any event but a heartbeat, and keeps true sizes true. */
  public void around(SchedulerEvent event, Runnable handle) {
    if (!isActive()) {
      handle.run();
      return;
    }
    if (event instanceof NodeRemovedSchedulerEvent) {
      totals.withdrawFrom(((NodeRemovedSchedulerEvent) event).getRemovedRMNode().getNodeID());
      loans.withTrueSizes(handle);
    } else if (event instanceof NodeLabelsUpdateSchedulerEvent) {
      List<NodeId> moved = totals.relabelled((NodeLabelsUpdateSchedulerEvent) event);
      moved.forEach(totals::withdrawFrom);
      handle.run();
      if (!moved.isEmpty()) {
        loans.recount();
      }
    } else {
      handle.run();
      if (event instanceof NodeAddedSchedulerEvent) {
        added(((NodeAddedSchedulerEvent) event).getAddedRMNode().getNodeID());
      }
      return;
    }
    publishTotals();
  }

  /** Gives a node a new true size, through {@code inHadoop} unless it has lent. */
  public void resize(NodeId id, ResourceOption option, Runnable inHadoop) {
    TrackedNode node = parts.nodes.get(id);
    boolean lent = node != null && !node.loan.containers().isEmpty();
    totals.withdrawFrom(id);
    loans.withTrueSizes(node != null && lent ? () -> totals.resize(node.node, option) : inHadoop);
    publishTotals();
  }

  private void added(NodeId id) {
    TrackedNode node = parts.nodes.get(id);
    if (node != null && parts.settings().lending.lends) {
      watchOf(node).adoptExcess();
      if (!node.loan.containers().isEmpty()) {
        publishTotals();
      }
    }
  }

  private NodeWatch watchOf(TrackedNode node) {
    NodeWatch watch = watches.get(node);
    if (watch == null) {
      watch = new NodeWatch(node, parts);
      watches.put(node, watch);
      watching = true;
    }
    return watch;
  }

  private static boolean drainsWithLoan(TrackedNode node) {
    return node.loan.borrowed().getMemorySize() > 0
        && node.node.getRMNode().getState() == NodeState.DECOMMISSIONING;
  }

  private void round(LendingSettings settings, long now) {
    long interval = Math.min(ROUND_MILLIS, settings.windowMillis / ROUNDS_PER_WINDOW);
    nextRound = now + interval;
    placingMillis = 0;
    cutShort = false;
    ownRoom.catchUp();
    Map<Partition, Room> offers = survey(settings, now);
    try {
      if (settings.lends && parts.isReady()) {

        offers.forEach((partition, offer) -> lend(partition, offer, settings));
      }
    } finally {
      publishTotals();
    }
    report(settings, now);
    if (!settings.isOn() && !loans.any()) {
      watches.clear();
      watching = false;
    }
    long overhead = parts.clock.millis() - now - placingMillis;
    // One slow round may have been a pause of the whole process.
    long rest =
        Math.min(
            LONGEST_REST_MILLIS, 2 * placingMillis + TIME_SHARE * Math.min(overhead, lastOverhead));
    nextRound = now + Math.max(cutShort ? 0 : interval, rest);
    lastOverhead = overhead;
  }

  /** Adds up the offers, and ends those that no heartbeat has ended. */
  private Map<Partition, Room> survey(LendingSettings settings, long now) {
    Map<Partition, Room> offers = new LinkedHashMap<>();
    watches.keySet().removeIf(TrackedNode::isRemoved);
    for (NodeWatch watch : watches.values()) {
      if (watch.offer.memoryMb > 0 && !(settings.isOn() && watch.isFresh(now))) {
        watch.updateOffer(settings, now);
      }
      if (watch.offer.memoryMb > 0) {
        offers.merge(watch.node.home(), watch.offer, Room::plus);
      }
    }
    return offers;
  }

  private void lend(Partition partition, Room offer, LendingSettings settings) {
    long now = parts.clock.millis();
    List<CSQueue> borrowers = lentRoom.borrowersIn(partition, now);
    if (borrowers.isEmpty()) {
      return;
    }
    Resource more =
        Resources.createResource(
            offer.memoryMb, (int) Math.min(offer.vcores, Integer.MAX_VALUE / 2));
    setTotal(partition, Resources.add(loans.borrowedIn(partition.name()), more));
    totals.updateQueues();
    lentRoom.begin(borrowers, partition);
    // Containers may have started on a node since its heartbeat.
    BiPredicate<TrackedNode, long[]> stillOffers =
        (node, size) -> {
          watchOf(node).updateOffer(settings, now);
          return Amounts.cover(size, node.loan.offer(), Resources.none());
        };
    long start = parts.clock.millis();
    long lastPlaced = start;
    int left = parts.settings().passMaxContainers;
    for (TrackedNode node = lentRoom.place(partition, stillOffers, now);
        node != null;
        node = lentRoom.place(partition, stillOffers, now)) {
      parts.metrics.borrowedContainers.incr();
      watchOf(node).updateOffer(settings, now);
      lastPlaced = parts.clock.millis();
      if (--left == 0 || lastPlaced - start >= parts.settings().passMaxTime.toMillis()) {
        cutShort = true;
        break;
      }
    }
    placingMillis += lastPlaced - start;
    lentRoom.end();
    ownRoom.finish();
    parts.changes.queuesChanged();
  }

  /** Sets each partition's total to its true size plus what is borrowed there. */
  private void publishTotals() {
    parts
        .nodes
        .partitions()
        .forEach(partition -> setTotal(partition, loans.borrowedIn(partition.name())));
    if (totals.updateQueues()) {
      parts.changes.queuesChanged();
      parts.changes.wake();
    }
  }

  private void setTotal(Partition partition, Resource added) {
    TrackedNode any = partition.members().iterator().next();
    totals.set(partition.name(), added, any.node.getNodeID(), any.trueTotal());
  }

  private void report(LendingSettings settings, long now) {
    Room offered = Room.NONE;
    for (NodeWatch watch : watches.values()) {
      offered = offered.plus(watch.offer);
    }
    Room borrowed = Room.NONE;
    for (Partition partition : parts.nodes.partitions()) {
      borrowed = borrowed.plus(NodeWatch.roomOf(loans.borrowedIn(partition.name())));
    }
    SchedulerMetrics metrics = parts.metrics;
    Room lent = settings.lends ? borrowed.plus(offered) : borrowed;
    metrics.borrowedMbSeconds.incr(metrics.borrowedMb.value() * (now - lastRound) / 1000);
    metrics.borrowedMb.set(borrowed.memoryMb);
    metrics.lentMb.set(lent.memoryMb);
    metrics.lentVcores.set(lent.vcores);
    metrics.dryRunLentMb.set(settings.dryRun ? offered.memoryMb : 0);
    lastRound = now;
  }
}

package io.heddle.rm;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.util.Time;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivitiesManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;

/**
 * The scheduling loop. A pass settles reservations and then runs rounds until nothing more can be
 * placed, or it has used up its time or its count. It runs on its caller's thread.
 */
final class Passes {
  private final CapacityScheduler scheduler;
  private final HeddleSortingManager manager;
  private final NodeTable nodes;
  private final Pacing pacing;
  private final SchedulerMetrics metrics;
  private final Offers offers;
  private final Rounds rounds;
  private final Reservations reservations;
  private final Warning failure = new Warning();

  // The pass in progress.
  private long now;
  private long endNanos;
  private int containersLeft;
  private boolean begun;

  /** Whether the pass has done something that the next one need not repeat. */
  private boolean advanced;

  /** Which partition goes first. It moves on, so that none hogs passes that are cut short. */
  private int turn;

  Passes(
      CapacityScheduler scheduler,
      ActivitiesManager activities,
      HeddleSortingManager manager,
      NodeTable nodes,
      Pacing pacing,
      SchedulerMetrics metrics) {
    this.scheduler = scheduler;
    this.manager = manager;
    this.nodes = nodes;
    this.pacing = pacing;
    this.metrics = metrics;
    Explanations explanations =
        new Explanations(activities, scheduler.getResourceCalculator(), nodes);
    offers = new Offers(scheduler, manager, nodes, explanations);
    rounds = new Rounds(scheduler, activities, manager, nodes, offers, explanations, metrics);
    reservations = new Reservations(scheduler, manager, nodes, offers, rounds, metrics);
  }

  /** Whether a partition is non-exclusive, so that asks for no label may borrow its idle nodes. */
  static boolean lendsNodes(CapacityScheduler scheduler, String partition) {
    try {
      return !partition.equals(RMNodeLabelsManager.NO_LABEL)
          && !scheduler.getRMContext().getNodeLabelManager().isExclusiveNodeLabel(partition);
    } catch (IOException labelWasRemoved) {
      return false;
    }
  }

  /** Whether the calling thread is inside the queues, on a round. Needs no lock. */
  boolean isInRound() {
    return rounds.isOnThisThread();
  }

  boolean isAnythingPending() {
    return hasPending(RMNodeLabelsManager.NO_LABEL)
        || nodes.partitions().stream().anyMatch(partition -> hasPending(partition.name));
  }

  /** Takes in a node's heartbeat, and says whether a pass left work undone. */
  boolean heartbeat(NodeId id) {
    TrackedNode tracked = nodes.get(id);
    if (tracked == null) {
      return false;
    }
    try {
      long time = Time.monotonicNow();
      nodes.refresh(tracked, time);
      boolean unfinished = pacing.isDue(time) && runIfDue();
      if (isReady()) {
        rounds.explainIfAsked(tracked, time);
      }
      return unfinished;
    } catch (RuntimeException e) {
      report(e);
      return false;
    }
  }

  /** Runs a pass if one is called for, and says whether it left work undone. */
  boolean runIfDue() {
    long start = System.nanoTime();
    now = TimeUnit.NANOSECONDS.toMillis(start);
    if (!pacing.isDue(now) || !isReady()) {
      return false;
    }
    SchedulerSettings settings = manager.setup().settings;
    endNanos = start + settings.passMaxTime.toNanos();
    containersLeft = settings.passMaxContainers;
    begun = false;
    advanced = false;
    if (pacing.passBegins(now)) {
      offers.newEra();
    }
    boolean unfinished = false;
    try {
      reservations.sweep(now);
      unfinished = !(settleReservations() && placeOwn() && placeBorrowed());
    } catch (RuntimeException e) {
      report(e);
    }
    long end = System.nanoTime();
    pacing.passEnded(
        TimeUnit.NANOSECONDS.toMillis(end),
        TimeUnit.NANOSECONDS.toMillis(end - start),
        offers.takeDeadline());
    metrics.reservedNodes.set(nodes.reserved().size());
    if (begun) {
      rounds.finish();
      metrics.passEnded(end - start, unfinished);
    }
    if (unfinished) {
      pacing.cutShort();
    }
    return unfinished;
  }

  /** After a restart, nothing is placed until the nodes have had time to report what they run. */
  private boolean isReady() {
    RMContext context = scheduler.getRMContext();
    return !context.isWorkPreservingRecoveryEnabled()
        || context.isSchedulerReadyForAllocatingContainers();
  }

  // Each step below says whether it got to its end.

  private boolean settleReservations() {
    catchUp();
    while (nodes.hasReservedAndChanged()) {
      if (isOutOfTime()) {
        return false;
      }
      begun = true;
      advanced = true;
      reservations.review(nodes.takeReservedAndChanged(), now);
      catchUp();
    }
    return true;
  }

  /** An AM may free room at any time, and the asks that found none have first claim on it. */
  private void catchUp() {
    if (nodes.catchUp()) {
      offers.newEra();
    }
  }

  private boolean placeOwn() {
    List<Partition> waiting = new ArrayList<>(1);
    for (Partition partition : nodes.partitions()) {
      if (hasPending(partition.name)) {
        waiting.add(partition);
      }
    }
    return place(waiting, SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY);
  }

  private boolean placeBorrowed() {
    List<Partition> lenders = new ArrayList<>(0);
    for (Partition partition : nodes.partitions()) {
      if (partition.roomyNodes > 0
          && !partition.name.isEmpty()
          && hasPending(RMNodeLabelsManager.NO_LABEL)
          && lendsNodes(scheduler, partition.name)) {
        lenders.add(partition);
      }
    }
    return place(lenders, SchedulingMode.IGNORE_PARTITION_EXCLUSIVITY);
  }

  /** Gives the partitions a round each in turn, until none gets any further. */
  private boolean place(List<Partition> partitions, SchedulingMode mode) {
    boolean own = mode == SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY;
    while (!partitions.isEmpty()) {
      int index = Math.floorMod(turn++, partitions.size());
      Partition partition = partitions.get(index);
      if ((partition.roomyNodes == 0 && !isWatched())
          || !hasPending(own ? partition.name : RMNodeLabelsManager.NO_LABEL)) {
        partitions.remove(index);
        continue;
      }
      if (containersLeft <= 0 || isOutOfTime()) {
        return false;
      }
      begun = true;
      Rounds.Result result = rounds.place(partition, mode, now);
      if (result == Rounds.Result.NOTHING) {
        partitions.remove(index);
      } else {
        advanced = true;
        containersLeft -= result == Rounds.Result.COMMITTED ? 1 : 0;
      }
      if (!settleReservations()) {
        return false;
      }
    }
    return true;
  }

  /** Every pass gets somewhere, however little time it has, or passes would follow for ever. */
  private boolean isOutOfTime() {
    long nanos = System.nanoTime();
    now = TimeUnit.NANOSECONDS.toMillis(nanos);
    return advanced && nanos - endNanos >= 0;
  }

  /** Someone who is reading the activities API wants to hear from a full cluster too. */
  private boolean isWatched() {
    return pacing.isWatched(now);
  }

  private boolean hasPending(String partition) {
    Resource pending = scheduler.getRootQueue().getQueueResourceUsage().getPending(partition);
    for (ResourceInformation amount : pending.getResources()) {
      if (amount.getValue() > 0) {
        return true;
      }
    }
    return false;
  }

  private void report(RuntimeException e) {
    metrics.passFailures.incr();
    failure.log(() -> "A scheduling pass failed; the next one will carry on", e);
  }
}

package io.heddle.rm.loop;

import io.heddle.rm.config.SchedulerSettings;
import io.heddle.rm.gang.Gangs;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.preempt.Clearings;
import io.heddle.rm.queues.Outcome;
import io.heddle.rm.queues.RequestPlacer;
import io.heddle.rm.queues.SchedulerParts;
import io.heddle.rm.report.Failures;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;

/**
 * A pass settles reservations and then walks the queues until nothing more can be placed, or it has
 * used up its time or its count. It runs on its caller's thread.
 */
final class SchedulingLoop {
  private final SchedulerParts parts;
  private final RequestPlacer placer;
  private final Reservations reservations;
  private final Clearings clearings;
  private final Gangs gangs;
  private final PassTimer timer = new PassTimer();
  private final Failures failures;

  private volatile long lastPass;

  // The pass in progress.
  private long now;
  private long endNanos;
  private int containersLeft;
  private boolean begun;

  /** Whether the pass has done something that the next one need not repeat. */
  private boolean advanced;

  /** Which partition goes first. It moves on, so that none hogs passes that are cut short. */
  private int turn;

  SchedulingLoop(
      SchedulerParts parts,
      RequestPlacer placer,
      Reservations reservations,
      Clearings clearings,
      Gangs gangs) {
    this.gangs = gangs;
    this.clearings = clearings;
    this.parts = parts;
    this.placer = placer;
    this.reservations = reservations;
    this.failures = new Failures(parts.metrics.passFailures, parts.clock::millis);
    this.lastPass = parts.clock.millis();
    parts.metrics.readTimeSincePassFrom(() -> parts.clock.millis() - lastPass);
  }

  /** Needs no lock. */
  boolean isDue(long time) {
    return parts.changes.isWoken() || timer.isDue(time);
  }

  /** Has passes walk even a full cluster for a while, for the activities API. Needs no lock. */
  void watch() {
    timer.watch(parts.clock.millis());
    parts.changes.wake();
  }

  boolean isAnythingPending() {
    return hasPending(RMNodeLabelsManager.NO_LABEL)
        || parts.nodes.partitions().stream().anyMatch(partition -> hasPending(partition.name()));
  }

  /** Takes in a node's heartbeat, and says whether a pass left work undone. */
  boolean heartbeat(NodeId id) {
    TrackedNode node = parts.nodes.get(id);
    if (node == null) {
      return false;
    }
    try {
      long time = parts.clock.millis();
      parts.nodes.heard(node, time);
      boolean unfinished = isDue(time) && runIfDue();
      if (parts.isReady()) {
        placer.explainIfAsked(node, time);
      }
      if (placer.takeRecorded()) {
        // A recording may have been asked for that outlasts the watch.
        timer.watch(time);
      }
      return unfinished;
    } catch (RuntimeException e) {
      report(e);
      return false;
    }
  }

  /** Runs a pass if one is called for, and says whether it left work undone. */
  boolean runIfDue() {
    long start = parts.clock.nanos();
    now = TimeUnit.NANOSECONDS.toMillis(start);
    if (!isDue(now) || !parts.isReady()) {
      return false;
    }
    SchedulerSettings settings = parts.settings();
    endNanos = start + settings.passMaxTime.toNanos();
    containersLeft = settings.passMaxContainers;
    begun = false;
    advanced = false;
    if (parts.changes.takeWakeUp() || !timer.carriesOn(now)) {
      parts.changes.beginEra();
    }
    boolean unfinished = false;
    try {
      reservations.sweep(now);
      gangs.review(now, false);
      clearings.review(now);
      unfinished = !(settleReservations() && placeEverywhere());
      unfinished |= gangs.review(now, !unfinished);
      clearings.review(now);
    } catch (RuntimeException e) {
      report(e);
    }
    long end = parts.clock.nanos();
    lastPass = now;
    timer.passEnded(
        TimeUnit.NANOSECONDS.toMillis(end),
        TimeUnit.NANOSECONDS.toMillis(end - start),
        placer.takeDeadline(),
        unfinished);
    parts.metrics.reservedNodes.set(parts.nodes.reserved().size());
    if (begun) {
      placer.finish();
      parts.metrics.passEnded(end - start, unfinished);
    }
    return unfinished;
  }

  /** Says whether it got to its end. */
  private boolean settleReservations() {
    placer.catchUp();
    while (parts.changes.hasReviews()) {
      if (isOutOfTime()) {
        return false;
      }
      begun = true;
      advanced = true;
      reservations.review(parts.changes.takeReview(), now);
      placer.catchUp();
    }
    return true;
  }

  /**
   * Says whether it got to its end. A container in one partition can free a reserved node in
   * another, or change a user's limit there. So all go round again, before any lends a node.
   */
  private boolean placeEverywhere() {
    while (true) {
      int before = containersLeft;
      if (!place(SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY)) {
        return false;
      } else if (containersLeft < before && parts.nodes.partitions().size() > 1) {
        continue;
      }
      before = containersLeft;
      if (!place(SchedulingMode.IGNORE_PARTITION_EXCLUSIVITY)) {
        return false;
      } else if (containersLeft == before && !reservations.takeFreeRoom(now)) {
        return true;
      } else if (!settleReservations()) {
        return false;
      }
    }
  }

  /**
   * Gives the partitions a walk each in turn, until none can get any further or one has lent a
   * node. Says whether the pass may go on.
   */
  private boolean place(SchedulingMode mode) {
    boolean own = mode == SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY;
    List<Partition> partitions = new ArrayList<>(1);
    for (Partition partition : parts.nodes.partitions()) {
      if (own ? hasPending(partition.name()) : partition.hasRoom() && partition.isNonExclusive()) {
        partitions.add(partition);
      }
    }
    while (!partitions.isEmpty()) {
      int index = Math.floorMod(turn, partitions.size());
      Partition partition = partitions.get(index);
      // Someone who is reading the activities API wants to hear from a full cluster too.
      if (!(partition.hasRoom() || timer.isWatched(now))
          || !hasPending(own ? partition.name() : RMNodeLabelsManager.NO_LABEL)) {
        partitions.remove(index);
        continue;
      }
      if (containersLeft <= 0 || isOutOfTime()) {
        return false;
      }
      begun = true;
      Outcome outcome = placer.place(partition, mode, timer.isWatched(now), now);
      if (outcome == Outcome.NOTHING) {
        partitions.remove(index);
      } else {
        advanced = true;
        turn++;
        containersLeft -= outcome == Outcome.COMMITTED ? 1 : 0;
      }
      if (!settleReservations()) {
        return false;
      } else if (!own && outcome == Outcome.COMMITTED) {
        break;
      }
    }
    return true;
  }

  /** Every pass gets somewhere, however little time it has, or passes would follow for ever. */
  private boolean isOutOfTime() {
    long nanos = parts.clock.nanos();
    now = TimeUnit.NANOSECONDS.toMillis(nanos);
    return advanced && nanos - endNanos >= 0;
  }

  private boolean hasPending(String partition) {
    return Amounts.isAnyAboveZero(
        parts.scheduler.getRootQueue().getQueueResourceUsage().getPending(partition));
  }

  private void report(RuntimeException e) {
    failures.report(() -> "A scheduling pass failed; the next one will carry on", e);
  }
}

package io.heddle.rm.engine;

import io.heddle.rm.config.SchedulerSettings;
import io.heddle.rm.nodes.ChangeTracker;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.CpuBudget;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.queues.QueueOrder;
import io.heddle.rm.report.Failures;
import io.heddle.rm.report.SchedulerMetrics;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;

/**
 * A pass settles reservations and then walks the queues until nothing more can be placed, or it has
 * used up its time or its count. It runs on its caller's thread.
 */
@InterfaceAudience.Private
public final class SchedulingLoop {
  /** How often all reservations are looked at, for what only the passing of time brings about. */
  private static final long SWEEP_MILLIS = 1000;

  /** For so long a pass that is due may be left to the heartbeats that are waiting. */
  private static final long LONGEST_PUT_OFF_MILLIS = 10;

  private final CapacityScheduler scheduler;
  private final Supplier<SchedulerSettings> settings;
  private final NodeTable nodes;
  private final NodeEvents nodeEvents;
  private final ChangeTracker changes;
  private final PlacementPipeline pipeline;
  private final Reservations reservations;
  private final Features features;
  private final Runnable recordActivities;
  private final SchedulerMetrics metrics;
  private final CpuBudget budget;
  private final Clock clock;

  private final PassTimer timer = new PassTimer();
  private final Failures failures;

  private volatile long lastPass;
  private long nextSweep = Long.MIN_VALUE;
  private long putOffSince = Long.MAX_VALUE;

  // The pass in progress.
  private long now;
  private long endNanos;
  private int containersLeft;
  private boolean begun;

  /** Whether the pass has done something that the next one need not repeat. */
  private boolean advanced;

  /** Which partition goes first. It moves on, so that none hogs passes that are cut short. */
  private int turn;

  public SchedulingLoop(
      CapacityScheduler scheduler,
      Supplier<SchedulerSettings> settings,
      NodeTable nodes,
      NodeEvents nodeEvents,
      ChangeTracker changes,
      PlacementPipeline pipeline,
      Reservations reservations,
      Features features,
      Runnable recordActivities,
      CpuBudget budget,
      SchedulerMetrics metrics,
      Clock clock) {
    this.budget = budget;
    this.recordActivities = recordActivities;
    this.scheduler = scheduler;
    this.settings = settings;
    this.nodes = nodes;
    this.nodeEvents = nodeEvents;
    this.changes = changes;
    this.pipeline = pipeline;
    this.reservations = reservations;
    this.features = features;
    this.metrics = metrics;
    this.clock = clock;
    this.failures = new Failures(metrics.passFailures, clock::millis);
    this.lastPass = clock.millis();
    metrics.readTimeSincePassFrom(() -> clock.millis() - lastPass);
  }

  /** Needs no lock. */
  boolean isDue(long time) {
    return changes.isWoken() || timer.isDue(time);
  }

  /** Has passes walk even a full cluster for a while, for the activities API. Needs no lock. */
  void watch() {
    timer.watch(clock.millis());
    changes.wake();
  }

  boolean isAnythingPending() {
    return hasPending(RMNodeLabelsManager.NO_LABEL)
        || nodes.partitions().stream().anyMatch(partition -> hasPending(partition.name()));
  }

  /** Whether no node has room. */
  boolean isFull() {
    for (Partition partition : nodes.partitions()) {
      if (partition.hasRoom()) {
        return false;
      }
    }
    return true;
  }

  /** Takes in a node's heartbeat, and says whether a pass left work undone. */
  boolean heartbeat(NodeId id, boolean anotherWaits) {
    TrackedNode node = nodes.get(id);
    if (node == null) {
      return !anotherWaits && runIfDue();
    }
    try {
      long time = clock.millis();
      nodes.heard(node, time);
      nodeEvents.heartbeat(time);
      boolean unfinished = isDue(time) && !(anotherWaits && putsPassOff(time)) && runIfDue();
      if (Recovery.isOver(scheduler) && features.offSwitch.isOn() && !nodeEvents.isInBatch()) {
        pipeline.explainIfAsked(node, time);
      }
      if (pipeline.takeRecorded()) {
        // A recording may have been asked for that outlasts the watch.
        timer.watch(time);
      }
      features.forEach(feature -> feature.afterHeartbeat(node));
      return unfinished;
    } catch (RuntimeException e) {
      report(e);
      return false;
    }
  }

  /** One pass for the room of many heartbeats costs much less than one for each. */
  private boolean putsPassOff(long time) {
    putOffSince = Math.min(putOffSince, time);
    return time - putOffSince < LONGEST_PUT_OFF_MILLIS;
  }

  /** Runs a pass if one is called for, and says whether it left work undone. */
  boolean runIfDue() {
    long start = clock.nanos();
    now = TimeUnit.NANOSECONDS.toMillis(start);
    if (!isDue(now) || !nodeEvents.allowPass(now) || !Recovery.isOver(scheduler)) {
      return false;
    }

    endNanos = start + settings.get().passMaxTime.toNanos();
    containersLeft = settings.get().passMaxContainers;
    putOffSince = Long.MAX_VALUE;
    begun = false;
    advanced = false;
    if (changes.takeWakeUp() || !timer.carriesOn(now)) {
      changes.beginFilterEpoch();
    }
    boolean unfinished = false;
    try {
      unfinished = pass();
      features.offSwitch.passEnded(false, now);
    } catch (RuntimeException e) {
      report(e);
      features.offSwitch.passEnded(true, now);
    }
    long end = clock.nanos();
    lastPass = now;
    timer.passEnded(
        TimeUnit.NANOSECONDS.toMillis(end),
        TimeUnit.NANOSECONDS.toMillis(end - start),
        pipeline.takeDeadline(),
        unfinished);
    metrics.reservedNodes.set(nodes.reserved().size());
    if (begun) {
      pipeline.finish();
      metrics.passEnded(end - start, unfinished);
    }
    return unfinished;
  }

  /** Says whether it left work undone. */
  private boolean pass() {
    if (!features.offSwitch.isOn()) {
      features.forEach(feature -> feature.beforePass(now));
      pipeline.catchUp();
      return false;
    }
    features.forEach(feature -> feature.beforePass(now));
    boolean finished = (now >= nextSweep ? sweep() : settleReservations()) && placeEverywhere();
    boolean unfinished = features.afterPass(now, finished) || !finished;
    if (timer.takeRecording(now)) {
      recordActivities.run();
    }
    return unfinished;
  }

  /** Settles all reservations, and says whether it got to its end. */
  private boolean sweep() {
    long cpu = clock.cpuNanos();
    reservations.sweep();
    boolean finished = settleReservations();
    nextSweep =
        Math.max(
            now + SWEEP_MILLIS,
            budget.charge(CpuBudget.Use.REVIEWS, reservations, clock.cpuNanos() - cpu, now));
    return finished;
  }

  /** Settles those that are up for review, and says whether it got to its end. */
  private boolean settleReservations() {
    pipeline.catchUp();
    while (changes.hasReviews()) {
      if (isOutOfTime()) {
        return false;
      }
      begun = true;
      advanced = true;
      reservations.review(changes.takeReview(), now);
      pipeline.catchUp();
    }
    return true;
  }

  /**
   * Says whether it got to its end. A container in one partition can free a reserved node in
   * another, or change a user's limit there. So all go round again, before any shares a node with
   * asks that have no label.
   */
  private boolean placeEverywhere() {
    while (true) {
      int before = containersLeft;
      if (!place(SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY)) {
        return false;
      } else if (containersLeft < before && nodes.partitions().size() > 1) {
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
   * Gives the partitions a walk each in turn, until none can get any further or one has shared a
   * node. Says whether the pass may go on.
   */
  private boolean place(SchedulingMode mode) {
    boolean own = mode == SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY;
    List<Partition> partitions = new ArrayList<>(1);
    for (Partition partition : nodes.partitions()) {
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
      Outcome outcome = pipeline.place(partition, mode, timer.isWatched(now), now, endNanos);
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
    long nanos = clock.nanos();
    now = TimeUnit.NANOSECONDS.toMillis(nanos);
    return advanced && nanos - endNanos >= 0;
  }

  private boolean hasPending(String partition) {
    return QueueOrder.hasAsks(scheduler.getRootQueue(), partition);
  }

  private void report(RuntimeException e) {
    failures.report(() -> "A scheduling pass failed; the next one will carry on", e);
  }
}

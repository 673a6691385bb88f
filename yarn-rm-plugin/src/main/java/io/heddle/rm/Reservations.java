package io.heddle.rm;

import java.util.Comparator;
import java.util.function.Predicate;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;

/** Sees each reservation to its end: it is fulfilled, moved to a livelier node, or dropped. */
final class Reservations {
  /** How often all reservations are looked at, for what only the passing of time brings about. */
  private static final long SWEEP_MILLIS = 1000;

  private final CapacityScheduler scheduler;
  private final HeddleSortingManager manager;
  private final NodeTable nodes;
  private final Offers offers;
  private final Rounds rounds;
  private final SchedulerMetrics metrics;

  private long nextSweep = Long.MIN_VALUE;

  Reservations(
      CapacityScheduler scheduler,
      HeddleSortingManager manager,
      NodeTable nodes,
      Offers offers,
      Rounds rounds,
      SchedulerMetrics metrics) {
    this.scheduler = scheduler;
    this.manager = manager;
    this.nodes = nodes;
    this.offers = offers;
    this.rounds = rounds;
    this.metrics = metrics;
  }

  /** Has all reservations reviewed, if that is due. */
  void sweep(long now) {
    if (now >= nextSweep) {
      nextSweep = now + SWEEP_MILLIS;
      nodes.reserved().forEach(nodes::markDirty);
    }
  }

  /** Decides about a node's reservation, if it still has one. */
  void review(TrackedNode tracked, long now) {
    FiCaSchedulerNode node = tracked.node;
    RMContainer reservation = node.getReservedContainer();
    FiCaSchedulerApp app =
        reservation == null
            ? null
            : scheduler.getApplicationAttempt(reservation.getApplicationAttemptId());
    if (reservation == null || app == null) {
      return;
    }
    Ask ask = Ask.of(app, reservation.getReservedSchedulerKey());
    if (ask == null
        || ask.wanted <= 0
        || !ask.size.equals(reservation.getReservedResource())
        || !isSuitable(node, ask, now)) {
      drop(reservation);
      return;
    }
    if (nodes.isLive(node, now)
        && (nodes.hasRoom(node, ask.size) || !manager.setup().looksBeyondReservations)) {
      // Unless it looks beyond reservations, Hadoop lets only a renewed one be placed elsewhere.
      rounds.fulfil(tracked, app, now);
      if (node.getReservedContainer() == null) {
        offers.newEra();
        return;
      }
    }
    if (app.getNumReservedContainers(ask.key) > ask.wanted) {
      dropFurthest(app, other -> ask.key.equals(other.getReservedSchedulerKey()));
    } else if (app.getReservedContainers().size() > manager.setup().settings.maxReservations) {
      dropFurthest(app, other -> true);
    } else {
      moveIfStalled(tracked, reservation, ask, now);
    }
  }

  private boolean isSuitable(FiCaSchedulerNode node, Ask ask, long now) {
    boolean inPartition =
        ask.partition().equals(node.getPartition())
            || (ask.partition().equals(RMNodeLabelsManager.NO_LABEL)
                && Passes.lendsNodes(scheduler, node.getPartition()));
    return inPartition
        && !nodes.isGone(node, now)
        && nodes.isLargeEnough(node, ask.size)
        && ask.allows(node);
  }

  /** Drops the one with the least room saved up, and has the others reviewed again. */
  private void dropFurthest(FiCaSchedulerApp app, Predicate<RMContainer> among) {
    app.getReservedContainers().stream()
        .filter(among)
        .min(Comparator.comparingLong(this::freeMemoryAt))
        .ifPresent(
            furthest -> {
              if (drop(furthest)) {
                app.getReservedContainers()
                    .forEach(other -> nodes.markDirty(other.getReservedNode()));
              }
            });
  }

  private long freeMemoryAt(RMContainer reservation) {
    TrackedNode tracked = nodes.get(reservation.getReservedNode());
    return tracked == null ? Long.MAX_VALUE : tracked.node.getUnallocatedResource().getMemorySize();
  }

  private boolean drop(RMContainer reservation) {
    scheduler.killReservedContainer(reservation);
    TrackedNode tracked = nodes.get(reservation.getReservedNode());
    if (tracked == null || tracked.node.getReservedContainer() != null) {
      return false;
    }
    // Read at once, so that the node is not queued for review again.
    nodes.read(tracked, false);
    metrics.reservationsDropped.incr();
    offers.newEra();
    return true;
  }

  /**
   * A reservation beside containers that never end would wait for ever, while small asks take each
   * bit of room elsewhere. So it moves to a node where something has finished in the meantime.
   */
  private void moveIfStalled(TrackedNode tracked, RMContainer reservation, Ask ask, long now) {
    Patience<FiCaSchedulerNode> patience =
        tracked.patience == null ? new Patience<>(now) : tracked.patience;
    tracked.patience = patience;
    long allowance = manager.setup().settings.reservationPatience.toMillis();
    if (!patience.isExhausted(now, tracked.releasedAt, allowance)) {
      return;
    }
    long stalledSince = patience.lastProgress(tracked.releasedAt);
    FiCaSchedulerNode target = null;
    Policy policy = manager.policyOf(ask.app);
    try {
      target =
          policy
              .orderOf(tracked.partition)
              .closestToFitting(
                  ask.size,
                  node ->
                      hasReleasedSince(node, stalledSince)
                          && !patience.hasTried(node)
                          && nodes.isLive(node, now)
                          && isSuitable(node, ask, now));
    } catch (RuntimeException | Error e) {
      manager.reportFailure(policy, ask, e);
    }
    TrackedNode next = target == null ? null : nodes.get(target.getNodeID());
    if (next == null) {
      patience.foundNowhere(now, allowance);
    } else if (scheduler.moveReservedContainer(reservation, next.node)) {
      // Hadoop moves the container's node id, but not the address that its logs are linked by.
      reservation.getContainer().setNodeHttpAddress(next.node.getHttpAddress());
      patience.movedFrom(tracked.node, now);
      next.patience = patience;
      metrics.reservationsMoved.incr();
      offers.newEra();
    }
  }

  private boolean hasReleasedSince(FiCaSchedulerNode node, long time) {
    TrackedNode tracked = nodes.get(node.getNodeID());
    return tracked != null && tracked.releasedAt > time;
  }
}

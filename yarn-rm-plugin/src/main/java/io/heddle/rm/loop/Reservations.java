package io.heddle.rm.loop;

import io.heddle.rm.index.NodeOrder;
import io.heddle.rm.nodes.ActiveConfig;
import io.heddle.rm.nodes.ActivePlugin;
import io.heddle.rm.nodes.ActivePolicy;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.QueueRules;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.queues.PendingRequest;
import io.heddle.rm.queues.RequestPlacer;
import io.heddle.rm.queues.SchedulerParts;
import io.heddle.rm.select.NodeSelector;
import io.heddle.rm.select.RequestState;
import io.heddle.rm.select.ReservationReview;
import io.heddle.rm.select.ReservationStall;
import io.heddle.rm.sleep.Sleep;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.jspecify.annotations.Nullable;

/** Carries out each {@link ReservationReview}: a reservation is fulfilled, moved or dropped. */
final class Reservations {
  /** How often all reservations are looked at, for what only the passing of time brings about. */
  private static final long SWEEP_MILLIS = 1000;

  private final SchedulerParts parts;
  private final RequestPlacer placer;
  private final Map<ContainerId, ReservationStall<TrackedNode>> stalls = new HashMap<>();

  /** For each partition, the room that would let one of its reservations run elsewhere. */
  private final Map<Partition, Sleep> forFreeRoom = new HashMap<>();

  private long nextSweep = Long.MIN_VALUE;

  Reservations(SchedulerParts parts, RequestPlacer placer) {
    this.parts = parts;
    this.placer = placer;
  }

  /** Has all reservations reviewed, if that is due. */
  void sweep(long now) {
    if (now < nextSweep) {
      return;
    }
    nextSweep = now + SWEEP_MILLIS;
    Set<ContainerId> standing = new HashSet<>();
    for (TrackedNode node : parts.nodes.reserved()) {
      parts.changes.readAgain(node);
      RMContainer reservation = node.node.getReservedContainer();
      if (reservation != null) {
        standing.add(reservation.getContainerId());
      }
    }
    stalls.keySet().retainAll(standing);
    forFreeRoom.clear();
  }

  /**
   * Moves reservations to room that the queues' walk has left free, and says whether it moved any.
   * A reservation is charged already, yet Hadoop's limits can count it against its own ask.
   */
  boolean takeFreeRoom(long now) {

    boolean moved = false;
    for (Partition partition : parts.nodes.partitions()) {
      Sleep sleep = forFreeRoom.get(partition);
      if (!parts.nodes.reserved().isEmpty()
          && partition.hasRoom()
          && (sleep == null || sleep.isOver(now))) {
        moved |= takeFreeRoom(partition, now);
      }
    }
    return moved;
  }

  private boolean takeFreeRoom(Partition partition, long now) {
    Sleep sleep = new Sleep(partition.gains(), Long.MAX_VALUE);
    forFreeRoom.put(partition, sleep);
    boolean moved = false;
    for (TrackedNode node : new ArrayList<>(parts.nodes.reserved())) {
      RMContainer reservation = node.node.getReservedContainer();
      if (reservation == null || !node.home().equals(partition)) {
        continue;
      }
      long[] size = Amounts.toArray(reservation.getReservedResource(), parts.nodes.types());
      sleep.untilRoom(size);
      boolean stuck = !node.hasFree(size) || !node.isLive(now);
      TrackedNode target =
          stuck && partition.hasRoomFor(size) ? freeNodeFor(reservation, partition, now) : null;
      if (target != null && parts.scheduler.moveReservedContainer(reservation, target.node)) {
        parts.metrics.reservationsMoved.incr();
        placer.catchUp();
        moved = true;
      }
    }
    return moved;
  }

  private @Nullable TrackedNode freeNodeFor(
      RMContainer reservation, Partition partition, long now) {
    FiCaSchedulerApp app =
        parts.scheduler.getApplicationAttempt(reservation.getApplicationAttemptId());
    PendingRequest request = app == null ? null : PendingRequest.of(app, reservation, parts.nodes);
    if (request == null) {
      return null;
    }
    QueueRules rules = parts.manager.config().rulesOf(request.app);
    ActivePolicy policy = parts.manager.policyOf(request.app);
    try {
      NodeOrder<TrackedNode> order = policy.orderOf(partition, rules.scorers);
      return new NodeSelector<>(request, new RequestState(), rules.filters, order, partition, now)
          .choose(0, 0)
          .free;
    } catch (RuntimeException | Error e) {
      parts.manager.reportFailure(policy, request, e);
      return null;
    }
  }

  /** Decides about a node's reservation, if it still has one. */
  void review(TrackedNode node, long now) {
    RMContainer reservation = node.node.getReservedContainer();
    FiCaSchedulerApp app =
        reservation == null
            ? null
            : parts.scheduler.getApplicationAttempt(reservation.getApplicationAttemptId());
    if (reservation == null || app == null) {
      return;
    }
    PendingRequest request = PendingRequest.of(app, reservation, parts.nodes);
    if (request == null || !request.resource.equals(reservation.getReservedResource())) {
      drop(reservation);
      return;
    }
    forFreeRoom.computeIfPresent(node.home(), (same, sleep) -> sleep.untilRoom(request.size()));
    ActiveConfig config = parts.manager.config();
    ReservationReview<TrackedNode> review =
        new ReservationReview<>(request, config.rulesOf(app).filters, node, now);
    if (!review.isStillUseful()) {
      drop(reservation);
      return;
    }
    if (review.isWorthTrying(config.looksBeyondReservations)) {
      placer.fulfil(node, now);
      if (node.node.getReservedContainer() == null) {
        return;
      }
    }
    ReservationReview.Surplus surplus = review.surplus(config.settings.maxReservations);
    if (surplus == ReservationReview.Surplus.OF_REQUEST) {
      dropFurthest(app, other -> request.key.equals(other.getReservedSchedulerKey()));
    } else if (surplus == ReservationReview.Surplus.OF_APPLICATION) {
      dropFurthest(app, other -> true);
    } else {
      moveIfStalled(node, reservation, request, review, now);
    }
  }

  /** Drops the one with the least room saved up, and has the others reviewed again. */
  private void dropFurthest(FiCaSchedulerApp app, Predicate<RMContainer> among) {
    Optional<RMContainer> furthest =
        app.getReservedContainers().stream()
            .filter(among)
            .min(Comparator.comparingLong(this::freeMemoryAt));
    if (furthest.isPresent() && drop(furthest.get())) {
      parts.nodes.reviewReservationsOf(app);
    }
  }

  private long freeMemoryAt(RMContainer reservation) {
    TrackedNode node = parts.nodes.get(reservation.getReservedNode());
    return node == null ? Long.MAX_VALUE : node.node.getUnallocatedResource().getMemorySize();
  }

  private boolean drop(RMContainer reservation) {
    parts.scheduler.killReservedContainer(reservation);
    TrackedNode node = parts.nodes.get(reservation.getReservedNode());
    if (node == null || node.node.getReservedContainer() != null) {
      return false;
    }
    // Read at once, so that the node is not queued for review again.
    parts.nodes.read(node);
    parts.metrics.reservationsDropped.incr();
    return true;
  }

  private void moveIfStalled(
      TrackedNode node,
      RMContainer reservation,
      PendingRequest request,
      ReservationReview<TrackedNode> review,
      long now) {
    ReservationStall<TrackedNode> stall =
        stalls.computeIfAbsent(reservation.getContainerId(), id -> new ReservationStall<>(now));
    long allowance = parts.settings().reservationPatience.toMillis();
    ActivePolicy policy = parts.manager.policyOf(request.app);
    List<ActivePlugin> scorers = parts.manager.config().rulesOf(request.app).scorers;
    TrackedNode target = null;
    try {
      target = review.livelierNode(stall, () -> policy.orderOf(node.home(), scorers), allowance);
    } catch (RuntimeException | Error e) {
      parts.manager.reportFailure(policy, request, e);
    }
    if (target != null && parts.scheduler.moveReservedContainer(reservation, target.node)) {

      stall.movedFrom(node, now);
      parts.metrics.reservationsMoved.incr();
    }
  }
}

package io.heddle.rm.engine;

import static java.util.Objects.requireNonNull;

import io.heddle.rm.nodes.ActiveConfig;
import io.heddle.rm.nodes.ChangeTracker;
import io.heddle.rm.nodes.HeddleSortingManager;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.ReservationReview;
import io.heddle.rm.placement.ReservationStall;
import io.heddle.rm.placement.WakeCondition;
import io.heddle.rm.report.SchedulerMetrics;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;

/** Carries out each {@link ReservationReview}: a reservation is fulfilled, moved or dropped. */
@InterfaceAudience.Private
public final class Reservations {

  private final CapacityScheduler scheduler;
  private final HeddleSortingManager manager;
  private final Asks asks;
  private final ChangeTracker changes;
  private final Features features;
  private final Placer placer;
  private final PlacementPipeline pipeline;
  private final SchedulerMetrics metrics;
  private final NodeTable nodes;

  private final IdentityHashMap<RMContainer, ReservationStall<TrackedNode>> stalls =
      new IdentityHashMap<>();

  /** For each partition, the room that would let one of its reservations run elsewhere. */
  private final Map<Partition, WakeCondition> forFreeRoom = new HashMap<>();

  public Reservations(
      CapacityScheduler scheduler,
      HeddleSortingManager manager,
      Asks asks,
      ChangeTracker changes,
      Features features,
      Placer placer,
      PlacementPipeline pipeline,
      SchedulerMetrics metrics) {
    this.scheduler = scheduler;
    this.manager = manager;
    this.asks = asks;
    this.changes = changes;
    this.features = features;
    this.placer = placer;
    this.pipeline = pipeline;
    this.metrics = metrics;
    this.nodes = asks.nodes;
  }

  /** Has all reservations reviewed. */
  void sweep() {
    Set<RMContainer> standing = Collections.newSetFromMap(new IdentityHashMap<>());
    for (TrackedNode node : nodes.reserved()) {
      changes.readAgain(node);
      RMContainer reservation = node.node.getReservedContainer();
      if (reservation != null) {
        standing.add(reservation);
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
    for (Partition partition : nodes.partitions()) {
      WakeCondition wake = forFreeRoom.get(partition);
      if (!nodes.reserved().isEmpty() && partition.hasRoom() && (wake == null || wake.isMet(now))) {
        moved |= takeFreeRoom(partition, now);
      }
    }
    return moved;
  }

  private boolean takeFreeRoom(Partition partition, long now) {
    WakeCondition wake = new WakeCondition(partition.freedNodes(), Long.MAX_VALUE).countHeldNodes();
    forFreeRoom.put(partition, wake);
    Set<Object> holders =
        nodes.held().stream()
            .map(node -> requireNonNull(node.hold()).application)
            .collect(Collectors.toSet());
    Map<Resource, Boolean> openRoom = new HashMap<>();
    boolean moved = false;
    for (TrackedNode node : new ArrayList<>(nodes.reserved())) {
      long[] size = node.home().equals(partition) ? node.reservedSize() : null;
      if (size == null) {
        continue;
      }
      wake.untilRoom(size);
      RMContainer reservation = node.node.getReservedContainer();
      if (reservation == null || !partition.hasRoomFor(size)) {
        continue;
      }
      boolean mayFindRoom =
          openRoom.computeIfAbsent(
                  reservation.getReservedResource(),
                  same ->
                      partition.anyOrder().fitting(size, other -> other.hold() == null).hasNext())
              || (!holders.isEmpty() && holders.contains(asks.applicationOf(reservation)));
      Ask ask =
          mayFindRoom && (!node.hasFree(size) || !node.isLive(now))
              ? asks.ofReservation(reservation)
              : null;
      TrackedNode target = ask == null ? null : placer.findBestFree(ask, partition, now);
      if (target != null && scheduler.moveReservedContainer(reservation, target.node)) {
        metrics.reservationsMoved.incr();
        pipeline.catchUp();
        openRoom.clear();
        moved = true;
      }
    }
    return moved;
  }

  /** Decides about a node's reservation, if it still has one. */
  void review(TrackedNode node, long now) {
    RMContainer reservation = node.node.getReservedContainer();
    FiCaSchedulerApp app = reservation == null ? null : asks.applicationOf(reservation);
    if (reservation == null || app == null) {
      return;
    }
    Ask ask = asks.ofReservation(reservation);
    if (ask == null
        || !ask.resource.equals(reservation.getReservedResource())
        || !ask.partition().equals(reservation.getNodeLabelExpression())) {
      drop(reservation);
      return;
    }
    forFreeRoom.computeIfPresent(node.home(), (same, wake) -> wake.untilRoom(ask.size()));
    ActiveConfig config = manager.config();
    ReservationReview<TrackedNode> review =
        new ReservationReview<>(ask, ask.rules().check, node, now);
    if (!review.isStillUseful() || !placer.mayReserveOn(ask, node, now)) {
      drop(reservation);
      return;
    }
    if (review.isWorthTrying(config.looksBeyondReservations)
        && (node.hasFree(ask.size()) || !node.hasKillable() || features.mayKillOn(ask, node))) {
      pipeline.fulfil(node, now);
      if (node.node.getReservedContainer() == null) {
        return;
      }
    }
    ReservationReview.Surplus surplus = review.surplus(config.settings.maxReservations);
    if (surplus == ReservationReview.Surplus.OF_REQUEST) {
      dropFurthest(app, other -> ask.key.equals(other.getReservedSchedulerKey()));
    } else if (surplus == ReservationReview.Surplus.OF_APPLICATION) {
      dropFurthest(app, other -> true);
    } else {
      moveIfStalled(node, reservation, ask, review, now);
    }
  }

  /** Drops the one with the least room saved up, and has the others reviewed again. */
  private void dropFurthest(FiCaSchedulerApp app, Predicate<RMContainer> among) {
    Optional<RMContainer> furthest =
        app.getReservedContainers().stream()
            .filter(among)
            .min(Comparator.comparingLong(this::freeMemoryAt));
    if (furthest.isPresent() && drop(furthest.get())) {
      nodes.reviewReservationsOf(app);
    }
  }

  private long freeMemoryAt(RMContainer reservation) {
    TrackedNode node = nodes.get(reservation.getReservedNode());
    return node == null ? Long.MAX_VALUE : node.node.getUnallocatedResource().getMemorySize();
  }

  private boolean drop(RMContainer reservation) {
    scheduler.killReservedContainer(reservation);
    TrackedNode node = nodes.get(reservation.getReservedNode());
    if (node == null || node.node.getReservedContainer() != null) {
      return false;
    }
    // Read at once, so that the node is not queued for review again.
    nodes.read(node);
    metrics.reservationsDropped.incr();
    return true;
  }

  private void moveIfStalled(
      TrackedNode node,
      RMContainer reservation,
      Ask ask,
      ReservationReview<TrackedNode> review,
      long now) {
    ReservationStall<TrackedNode> stall =
        stalls.computeIfAbsent(reservation, same -> new ReservationStall<>(now));
    long allowance = manager.settings().reservationPatience.toMillis();
    TrackedNode target =
        stall.isExhausted(now, node.releasedAt(), allowance)
            ? placer.inOrder(
                ask, node.home(), order -> review.livelierNode(stall, () -> order, allowance))
            : null;
    if (target != null
        && placer.mayReserveOn(ask, target, now)
        && scheduler.moveReservedContainer(reservation, target.node)) {
      stall.movedFrom(node, now);
      metrics.reservationsMoved.incr();
    }
  }
}

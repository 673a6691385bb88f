package io.heddle.rm.placement;

import io.heddle.rm.index.NodeOrder;
import io.heddle.rm.index.Refusals;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/**
 * One search for one ask in one partition: a wanted host, else a wanted rack, else any node, and
 * within each the first in the order. Only when nothing fits does it look for room that preemption
 * is making, and for a node to reserve.
 *
 * @param <N> the type of node
 */
@InterfaceAudience.Private
public final class NodeSelector<N extends Candidate> {
  /** The best host is chosen among at most this many wanted hosts that have room. */
  private static final int HOSTS_COMPARED = 128;

  /** The most steps along the order before the wanted nodes are ranked directly. */
  private static final int LONGEST_WALK = 64;

  /** A step along the order costs about as much as looking at this many wanted nodes. */
  private static final int STEP_COST = 8;

  private final Request request;
  private final long[] size;
  private final AskState state;
  private final FilterScreen<N> screen;
  private final NodeOrder<N> order;
  private final NodePool<N> pool;
  private final long now;

  private Predicate<N> mayKillOn = node -> true;
  private Predicate<N> mayReserveOn = node -> true;
  private boolean holdingOut;

  /** Null until the search has needed them. */
  private @Nullable List<List<N>> wantedRacks;

  /** Whether the latest walk along the order met every node with room, as on a full cluster. */
  private boolean sawAll;

  public NodeSelector(
      Request request,
      AskState state,
      FitCheck check,
      NodeOrder<N> order,
      NodePool<N> pool,
      long now) {
    this.request = request;
    this.size = request.size();
    this.state = state;
    this.screen = new FilterScreen<>(request, check, now);
    this.order = order;
    this.pool = pool;
    this.now = now;
  }

  /** Confines the searches for killable room, and for a node to reserve. */
  public NodeSelector<N> confinedTo(Predicate<N> killable, Predicate<N> reservable) {
    mayKillOn = killable;
    mayReserveOn = reservable;
    return this;
  }

  /**
   * Searches, once.
   *
   * @param waitMillis how long the ask holds out for its busy hosts or racks
   * @param mayKill whether its queue may have marked containers killed
   * @param maxReservations how many nodes its application may have reserved
   * @param reason puts it into words, should there be no node
   */
  public Choice<N> choose(
      long waitMillis, boolean mayKill, int maxReservations, Supplier<Reason> reason) {
    N free = freeNode(waitMillis);
    if (free != null) {
      return Choice.of(free);
    }
    SearchWaits<N> waits = new SearchWaits<>(request, state, screen, pool, now, reason);
    // Before the next search, which changes what the screen tolerates.
    Wait wait = holdingOut ? waits.forPlaces(state.localityWait.deadline(waitMillis)) : null;
    N killable = mayKill && pool.hasKillable() ? screen.avoidedLast(this::withKillableRoom) : null;
    boolean mayReserve = !holdingOut && request.mayReserve(maxReservations);
    N closest = mayReserve ? screen.avoidedLast(this::closestToFitting) : null;
    if (killable != null || closest != null) {
      return new Choice<>(null, killable, closest, null);
    }
    wait = wait != null ? wait : waits.ifNoNodeSuits();
    return Choice.none(
        wait != null
            ? wait
            : waits.forRoom(mayReserve ? pool.minimumAllocation() : size, mayKill, order));
  }

  /**
   * Searches, once, for an ask that free room cannot serve, since only a kill gives it headroom.
   *
   * @param givesHeadroom whether what would be killed on a node gives enough
   */
  public Choice<N> chooseKillable(
      boolean mayKill, Predicate<N> givesHeadroom, Supplier<Reason> reason) {
    Predicate<N> needsKill =
        node -> killsOn(node) && !node.hasFree(size) && givesHeadroom.test(node);
    N killable =
        mayKill
            ? screen.avoidedLast(() -> first(order.fitting(size, screen.and(needsKill, null))))
            : null;
    return killable != null
        ? new Choice<>(null, killable, null, null)
        : Choice.none(
            new SearchWaits<>(request, state, screen, pool, now, reason).forMarks(mayKill, order));
  }

  /** The wait of an ask that no node of the pool suits, however empty; null for any other. */
  public @Nullable Wait ifNoNodeSuits(Supplier<Reason> reason) {
    return new SearchWaits<>(request, state, screen, pool, now, reason).ifNoNodeSuits();
  }

  /** Searches, once, for free room alone. */
  public @Nullable N freeNode(long waitMillis) {
    return screen.avoidedLast(() -> withFreeRoom(waitMillis), () -> holdingOut);
  }

  private @Nullable N withFreeRoom(long waitMillis) {
    if (!request.namesPlaces()) {
      return anywhere();
    }
    // Where rules refuse most room, one search of the index spares those of the places.
    boolean anyRoom = !screen.hasFilters() || anywhere() != null;
    N node = anyRoom ? onWantedHost() : null;
    if (node != null) {
      return node;
    }
    boolean relaxed = request.relaxesTo(Request.ANYWHERE);
    if (state.localityWait.isOver() && (sawAll || !anyRoom)) {
      // There is nothing to wait for, and few nodes to choose from, so the places need no survey.
      node = anyRoom ? walkTo(one -> request.wants(one.rack()), request.places().size()) : null;
      return node == null && anyRoom && relaxed ? anywhere() : node;
    }
    // A wait that is under way may be for hosts in another partition.
    boolean waiting = state.localityWait.isWaiting();
    if (((waiting && state.waitsForHosts)
            || (someHostCouldDo() && (relaxed || !wantedRacks().isEmpty())))
        && keepsHoldingOut(waitMillis, true)) {
      return null;
    }
    node = anyRoom ? inWantedRack() : null;
    if (node != null
        || !relaxed
        || ((waiting || someRackCouldDo()) && keepsHoldingOut(waitMillis, false))) {
      return node;
    }
    return anyRoom ? anywhere() : null;
  }

  /** Hadoop may decline to kill on a node that is overfull until it has stopped the last victim. */
  private boolean killsOn(N node) {
    return node.hasKillable() && node.hasFree(new long[size.length]) && mayKillOn.test(node);
  }

  private @Nullable N withKillableRoom() {
    Predicate<N> wanted = node -> (!holdingOut || isHeldOutFor(node)) && killsOn(node);
    return first(order.fitting(size, screen.and(wanted, null)));
  }

  /**
   * A node with no room at all is left alone: reserving it would charge the queue and save nothing
   * up. So is one that preemption is clearing for some other request.
   */
  private @Nullable N closestToFitting() {
    Predicate<N> worthReserving =
        node ->
            node.hasFree(pool.minimumAllocation())
                && !(node.hasKillable() && node.hasRoom(size) && mayKillOn.test(node))
                && mayReserveOn.test(node);
    return order.closestToFitting(size, pool.minimumAllocation(), screen.and(worthReserving, null));
  }

  private boolean keepsHoldingOut(long waitMillis, boolean forHosts) {
    state.waitsForHosts = forHosts;
    holdingOut = state.localityWait.missed(now, waitMillis, request.wanted());
    return holdingOut;
  }

  private @Nullable N anywhere() {
    if (!state.hasRefusals()) {
      // The best node nearly always does, and a policy may compare dozens to find it.
      N best = first(order.fitting(size, node -> true));
      if (best == null || takes(best)) {
        return best;
      }
    }
    Refusals kept = state.refusals(screen.tolerance());
    return first(order.fitting(size, screen.and(this::needsNoKill, kept)));
  }

  private @Nullable N onWantedHost() {
    N early = walkTo(request::wantsHost, request.places().size());
    if (early != null || sawAll) {
      return early;
    }
    List<N> roomy = new ArrayList<>();
    for (String place : request.places()) {
      if (!request.wants(place)) {
        continue;
      }
      for (N node : pool.named(place)) {
        if (order.fits(node, size)) {
          roomy.add(node);
        }
      }
      if (roomy.size() >= HOSTS_COMPARED) {
        N best = bestAmong(roomy);
        if (best != null) {
          return best;
        }
        roomy.clear();
      }
    }
    return bestAmong(roomy);
  }

  private boolean someHostCouldDo() {
    for (String place : request.places()) {
      for (N node : pool.named(place)) {
        if (request.wantsHost(node) && couldDo(node)) {
          return true;
        }
      }
    }
    return false;
  }

  /** The nodes of each rack that the request would take any node of. */
  private List<List<N>> wantedRacks() {
    if (wantedRacks == null) {
      wantedRacks = new ArrayList<>();
      for (String place : request.places()) {
        List<N> rack = pool.inRack(place);
        if (!rack.isEmpty() && request.wants(place) && request.relaxesTo(place)) {
          wantedRacks.add(rack);
        }
      }
    }
    return wantedRacks;
  }

  /** The filters are asked only about the leading nodes. A host counts only with its rack. */
  private @Nullable N bestAmong(List<N> nodes) {
    Iterator<N> ranked = nodes.isEmpty() ? nodes.iterator() : order.fittingAmong(nodes, size);
    while (ranked.hasNext()) {
      N node = ranked.next();
      if (request.wants(node.rack()) && takes(node)) {
        return node;
      }
    }
    return null;
  }

  private @Nullable N inWantedRack() {
    int count = wantedRacks().stream().mapToInt(List::size).sum();
    N early = walkTo(node -> request.wants(node.rack()), count);
    if (early != null || sawAll || count == 0) {
      return early;
    }
    List<N> members = new ArrayList<>(count);
    wantedRacks().forEach(members::addAll);
    return bestAmong(members);
  }

  /** Where many nodes are wanted, one of them is likely to be near the front of the order. */
  private @Nullable N walkTo(Predicate<N> wanted, int count) {
    sawAll = false;
    int steps = Math.min(count / STEP_COST, LONGEST_WALK);
    if (steps == 0) {
      return null;
    }
    Iterator<N> fitting = order.fitting(size, node -> true);
    for (; steps > 0 && fitting.hasNext(); steps--) {
      N node = fitting.next();
      if (wanted.test(node) && takes(node)) {
        return node;
      }
    }
    sawAll = !fitting.hasNext();
    return null;
  }

  private boolean isHeldOutFor(N node) {
    return state.waitsForHosts ? request.wantsHost(node) : request.wants(node.rack());
  }

  private boolean someRackCouldDo() {
    return wantedRacks().stream().anyMatch(rack -> rack.stream().anyMatch(this::couldDo));
  }

  /** Whether a node that cannot be had now is worth waiting for. */
  private boolean couldDo(N node) {
    return pool.name().equals(node.partition()) && screen.isWorthWaitingFor(node);
  }

  /** For a node that the order says has room. */
  private boolean takes(N node) {
    return needsNoKill(node) && screen.admits(node);
  }

  private boolean needsNoKill(N node) {
    return !pool.hasKillable() || node.hasFree(size);
  }

  private @Nullable N first(Iterator<N> nodes) {
    return nodes.hasNext() ? nodes.next() : null;
  }
}

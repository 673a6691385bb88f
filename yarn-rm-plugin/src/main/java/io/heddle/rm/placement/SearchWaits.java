package io.heddle.rm.placement;

import io.heddle.rm.index.NodeOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Works out what an ask waits for after a search that found no node. */
final class SearchWaits<N extends Candidate> {
  /** After so many refusals, searching again at every freed node would cost too much. */
  private static final int MANY_REFUSALS = 256;

  /** An ask whose constraints no more nodes than this meet waits for those alone. */
  private static final int FEW_NODES = 16;

  private final Request request;
  private final AskState state;
  private final FilterScreen<N> screen;
  private final NodePool<N> pool;
  private final long now;
  private final Supplier<Reason> reason;

  SearchWaits(
      Request request,
      AskState state,
      FilterScreen<N> screen,
      NodePool<N> pool,
      long now,
      Supplier<Reason> reason) {
    this.request = request;
    this.state = state;
    this.screen = screen;
    this.pool = pool;
    this.now = now;
    this.reason = reason;
  }

  /** For an ask that no node of the pool suits, however empty; null for any other. */
  @Nullable Wait ifNoNodeSuits() {
    Candidate known = state.suitable;
    if (known != null && pool.has(known) && screen.fit(known).suits()) {
      return null;
    }
    state.suitable = null;
    List<N> mayChange = new ArrayList<>();
    List<N> byThemselves = new ArrayList<>();
    for (N node : pool.candidatesFor(request)) {
      Fit fit = screen.fit(node);
      if (fit.suits()) {
        state.suitable = node;
        return null;
      } else if (mayHelp(fit)) {
        mayChange.add(node);
        if (fit.filter == null) {
          byThemselves.add(node);
        }
      }
    }
    boolean unannounced = screen.hasPlugins() || (screen.hasFilters() && !mayChange.isEmpty());
    WakeCondition until = after(unannounced ? Wait.REFUSAL_MILLIS : Wait.LONGEST_MILLIS);
    (mayChange.size() > MANY_REFUSALS ? byThemselves : mayChange)
        .forEach(node -> until.untilRoomAt(node.name(), pool.minimumAllocation()));
    return outlastingNodes(waitOf(Wait.Kind.BARRED, until), false);
  }

  /** For an ask that holds out for its hosts or racks. */
  Wait forPlaces(long deadline) {
    WakeCondition until = new WakeCondition(pool.freedNodes(), deadline);
    for (String place : request.places()) {
      if ((!state.waitsForHosts || isUsefulHost(place)) && request.wants(place)) {
        until.untilRoomAt(place, request.size());
      }
    }
    return waitOf(Wait.Kind.FIRST_IN_LINE, until);
  }

  /** Room that a rule keeps the ask from stays free, and would wake it again and again. */
  private boolean isUsefulHost(String place) {
    List<N> named = pool.named(place);
    return screen.hasFilters()
        ? named.stream().anyMatch(screen::isWorthWaitingFor)
        : !named.isEmpty();
  }

  /** For any other ask. {@code size} is the room on one node that would let it run or reserve. */
  Wait forRoom(long[] size, boolean mayKill, NodeOrder<N> order) {
    int refusals = screen.refusals();
    boolean refused = screen.hasFilters() && (refusals > 0 || state.hasRefusals());
    boolean confined = screen.finalRefusals() > MANY_REFUSALS && !screen.hasPlugins();
    WakeCondition until = after(refused && !confined ? Wait.REFUSAL_MILLIS : Wait.LONGEST_MILLIS);
    List<N> suitable = request.isConstrained() ? fewSuitable() : null;
    boolean anyRoom = false;
    if (suitable != null) {
      suitable.forEach(node -> until.untilRoomAt(node.name(), size));
    } else if (!request.relaxesTo(Request.ANYWHERE)) {
      for (String place : request.places()) {
        if (request.wants(place) && (request.relaxesTo(place) || pool.inRack(place).isEmpty())) {
          until.untilRoomAt(place, size);
        }
      }
    } else if (refusals > MANY_REFUSALS) {
      untilRoomWhereItMayRun(until, size);
    } else {
      untilAnyRoom(until, size, mayKill);
      anyRoom = true;
    }
    if (order.changesUnannounced() && pool.hasRoomFor(size)) {
      until.endBy(now + Wait.RETRY_MILLIS);
    }
    return outlastingNodes(waitOf(kindWithoutRoom(order), until), anyRoom);
  }

  /**
   * Other nodes end a wait only if the one that suited the ask is among them, or one that could
   * serve it.
   *
   * @param anyRoom whether their room ends it anyway
   */
  private Wait outlastingNodes(Wait wait, boolean anyRoom) {
    Candidate suitable = state.suitable;
    wait.outlasts =
        changed ->
            !changed.contains(suitable)
                && (anyRoom
                    || changed.stream()
                        .noneMatch(node -> pool.has(node) && mayHelp(screen.fit(node))));
    return wait;
  }

  private static boolean mayHelp(Fit fit) {
    return fit.mayComeToSuit() || fit.hurdle == Fit.Hurdle.LIVENESS;
  }

  private void untilAnyRoom(WakeCondition until, long[] size, boolean mayKill) {
    if (!pool.hasKillable() && screen.requiresAttributes()) {
      until.untilRoomOnKnownNode(size);
    } else if (!pool.hasKillable()) {
      until.untilRoom(size);
    } else if (mayKill) {
      until.untilFreeRoom(size).untilRoom(request.size());
    } else {
      until.untilFreeRoom(size);
    }
  }

  /**
   * Less urgent asks need not wait if they might use nodes that this one may not. A blacklist is
   * the whole application's, but anything else could bar this ask alone.
   */
  private Wait.Kind kindWithoutRoom(NodeOrder<N> order) {
    boolean choosy = screen.hasFilters() || order.changesUnannounced();
    boolean takesAnyNode =
        request.relaxesTo(Request.ANYWHERE)
            && !request.isConstrained()
            && !(choosy && pool.hasRoomFor(request.size()));
    return takesAnyNode ? Wait.Kind.FIRST_IN_LINE : Wait.Kind.STANDING_ASIDE;
  }

  /**
   * For an ask that only a kill could serve. Whoever knows its limits adds the wait for headroom.
   */
  Wait forMarks(boolean mayKill, NodeOrder<N> order) {
    Wait barred = ifNoNodeSuits();
    if (barred != null) {
      return barred;
    }
    WakeCondition until = after(Wait.LONGEST_MILLIS);
    return waitOf(kindWithoutRoom(order), mayKill ? until.untilRoomByKills(request.size()) : until);
  }

  /**
   * Room on the many nodes that refuse the ask does not wake it. A filter is asked again in time.
   */
  private void untilRoomWhereItMayRun(WakeCondition until, long[] size) {
    for (N node : pool.members()) {
      Fit fit = screen.fit(node);
      if (mayHelp(fit) && (fit.kind != Fit.Kind.NOT_NOW || fit.filter == null)) {
        until.untilRoomAt(node.name(), size);
      }
      if (fit.kind == Fit.Kind.NOT_NOW) {
        until.endBy(now + Wait.REFUSAL_MILLIS);
      }
    }
  }

  /** The nodes that meet the ask's constraints; null if there are many. */
  private @Nullable List<N> fewSuitable() {
    List<N> suitable = new ArrayList<>();
    for (N node : pool.members()) {
      if (request.meetsConstraints(node) && suitable.add(node) && suitable.size() > FEW_NODES) {
        return null;
      }
    }
    return suitable;
  }

  private WakeCondition after(long millis) {
    return new WakeCondition(pool.freedNodes(), now + millis);
  }

  /** A cap or a plugin may answer otherwise once the application's own containers change. */
  private Wait waitOf(Wait.Kind kind, WakeCondition until) {
    state.filtered = screen.refusedByFilter() || (state.filtered && state.hasRefusals());
    return new Wait(kind, until, state.filtered, reason);
  }
}

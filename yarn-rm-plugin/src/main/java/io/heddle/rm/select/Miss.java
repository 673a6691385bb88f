package io.heddle.rm.select;

import io.heddle.rm.api.Verdict;
import io.heddle.rm.filter.FilterChain;
import io.heddle.rm.filter.Request;
import io.heddle.rm.index.NodeOrder;
import io.heddle.rm.sleep.Sleep;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/** Why a request got no node, and so what it sleeps until and whom it holds up meanwhile. */
@InterfaceAudience.Private
public final class Miss {
  /** No sleep is longer, in case something changes that no one tells the scheduler of. */
  public static final long LONGEST_SLEEP_MILLIS = 10_000;

  /** How long a refusal stands that may rest on anything: a plugin's, or Hadoop's own. */
  public static final long REFUSAL_MILLIS = 1000;

  private static final long RETRY_MILLIS = 50;

  /** A search for nothing is followed by a millisecond's rest for this many refused nodes. */
  private static final int REFUSALS_PER_MILLI = 100;

  private static final int REFUSALS_BEFORE_RESTING = 256;

  /** A constrained request that no more nodes than this would suit waits for those alone. */
  private static final int FEW_NODES = 16;

  /** The causes. */
  public enum Cause {
    /** It is waiting for its busy hosts or racks. */
    HOLDING_OUT,
    /** It would take any node that its application may have, and none has room. */
    NO_ROOM,
    /** No room would help: no node may serve it, or it may not grow. It has nothing saved up. */
    HELD_BACK,
    /** The nodes that it may have lack room, or something failed. */
    OTHER
  }

  public final Cause cause;
  public final Sleep sleep;

  private Miss(Cause cause, Sleep sleep) {
    this.cause = cause;
    this.sleep = sleep;
  }

  /**
   * For a request whose policy threw, or whose node Hadoop would not commit: any change may help.
   */
  public static Miss retrySoon(NodePool<?> pool, long now) {
    return new Miss(
        Cause.OTHER,
        new Sleep(pool.gains(), now + RETRY_MILLIS)
            .untilRoom(new long[pool.minimumAllocation().length]));
  }

  /** For a request that may have no container before a time, whatever the room. */
  public static Miss heldBack(NodePool<?> pool, long until) {
    return new Miss(Cause.HELD_BACK, new Sleep(pool.gains(), until));
  }

  /**
   * The miss of a request that no node of the pool may serve, however empty; null for any other.
   */
  public static <N extends Candidate> @Nullable Miss ifNoNodeSuits(
      Request request, RequestState state, FilterChain filters, NodePool<N> pool, long now) {
    Candidate known = state.suitable;
    if (known != null
        && pool.has(known)
        && known.isLargeEnough(request.size())
        && !known.isGone(now)
        && FilterChain.permits(filters.filter(request, known))) {
      return null;
    }
    state.suitable = null;
    List<N> mayChange = new ArrayList<>();
    for (N node : pool.candidatesFor(request)) {
      Verdict verdict = node.isLargeEnough(request.size()) ? filters.filter(request, node) : null;
      if (verdict == null || verdict.kind() == Verdict.Kind.NEVER) {
        continue;
      } else if (FilterChain.permits(verdict) && !node.isGone(now)) {
        state.suitable = node;
        return null;
      }
      mayChange.add(node);
    }
    Miss miss =
        heldBack(pool, now + (filters.hasPlugins() ? REFUSAL_MILLIS : LONGEST_SLEEP_MILLIS));
    if (mayChange.size() > REFUSALS_BEFORE_RESTING) {
      miss.sleep.endBy(now + mayChange.size() / REFUSALS_PER_MILLI);
    } else {
      mayChange.forEach(node -> miss.sleep.untilRoomAt(node.name(), pool.minimumAllocation()));
    }
    return miss;
  }

  static <N extends Candidate> Miss holdingOut(
      Request request, boolean forHosts, NodePool<N> pool, Predicate<N> useful, long until) {
    Sleep sleep = new Sleep(pool.gains(), until);
    for (String place : request.places()) {
      if (request.wants(place) && (!forHosts || pool.named(place).stream().anyMatch(useful))) {
        sleep.untilRoomAt(place, request.size());
      }
    }
    return new Miss(Cause.HOLDING_OUT, sleep);
  }

  /**
   * For a request that is not holding out, and that some node suits.
   *
   * @param size the room on one node that would let it run or reserve
   * @param screen knows what the filters refused
   */
  static <N extends Candidate> Miss of(
      Request request,
      long[] size,
      NodeOrder<N> order,
      NodePool<N> pool,
      FilterScreen<N> screen,
      long now) {
    int refusals = screen.refusals();
    Sleep sleep = new Sleep(pool.gains(), now + LONGEST_SLEEP_MILLIS);
    List<N> suitable = request.isConstrained() ? fewSuitable(request, pool) : null;
    if (suitable != null) {
      suitable.forEach(node -> sleep.untilRoomAt(node.name(), size));

    } else if (!request.relaxesTo(Request.ANYWHERE)) {
      for (String place : request.places()) {
        if (request.wants(place) && (request.relaxesTo(place) || pool.inRack(place).isEmpty())) {
          sleep.untilRoomAt(place, size);
        }
      }
    } else if (refusals > REFUSALS_BEFORE_RESTING) {
      sleep.endBy(now + refusals / REFUSALS_PER_MILLI);
    } else {
      sleep.untilRoom(size);
    }
    if (order.changesUnannounced() && pool.hasRoomFor(size)) {
      sleep.endBy(now + RETRY_MILLIS);
    }
    // A blacklist is the whole application's, but the rest could bar this request alone.
    boolean choosy = screen.hasPlugins() || order.changesUnannounced();
    boolean noRoom =
        request.relaxesTo(Request.ANYWHERE)
            && !request.isConstrained()
            && !(choosy && pool.hasRoomFor(request.size()));
    return new Miss(noRoom ? Cause.NO_ROOM : Cause.OTHER, sleep);
  }

  /** The nodes that meet a request's constraints; null if there are many. */
  private static <N extends Candidate> @Nullable List<N> fewSuitable(
      Request request, NodePool<N> pool) {
    List<N> suitable = new ArrayList<>();
    for (N node : pool.members()) {
      if (request.meetsConstraints(node) && suitable.add(node) && suitable.size() > FEW_NODES) {
        return null;
      }
    }
    return suitable;
  }

  /** Whether the application's less urgent requests wait behind this one, as they do in Hadoop. */
  public boolean holdsUpLessUrgent() {
    return cause == Cause.HOLDING_OUT || cause == Cause.NO_ROOM;
  }
}

package io.heddle.rm.select;

import io.heddle.rm.filter.Request;
import io.heddle.rm.index.NodeOrder;
import io.heddle.rm.sleep.Sleep;
import java.util.ArrayList;
import java.util.List;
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
    /** No node of the partition meets its constraints. */
    NO_SUITABLE_NODE,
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

  static Miss holdingOut(Request request, boolean forHosts, NodePool<?> pool, long until) {
    Sleep sleep = new Sleep(pool.gains(), until);
    for (String place : request.places()) {
      if (request.wants(place) && (!forHosts || pool.inRack(place).isEmpty())) {
        sleep.untilRoomAt(place, request.size());
      }
    }
    return new Miss(Cause.HOLDING_OUT, sleep);
  }

  /**
   * For a request that is not holding out.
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
      if (suitable.isEmpty()) {
        return new Miss(Cause.NO_SUITABLE_NODE, sleep);
      }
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
    } else if (refusals > 0 && screen.hasPlugins()) {
      sleep.endBy(now + REFUSAL_MILLIS);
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

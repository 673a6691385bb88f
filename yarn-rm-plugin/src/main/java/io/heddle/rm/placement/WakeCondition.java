package io.heddle.rm.placement;

import java.util.Arrays;
import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/**
 * What must happen before another look is worth while: room on any node, room at certain places, or
 * a time. Conditions add up, from asks to the root queue, so that one test passes over a whole
 * subtree. A sum may be met sooner than any of its parts, and never later.
 *
 * <p>Nobody is notified when room appears. A condition is tested when its owner's turn comes, so
 * those behind the ask that takes the room never hear of it.
 */
@InterfaceAudience.Private
public final class WakeCondition {
  /** Places are hashed to this many bits. Two that share one cause a needless look, no more. */
  private static final int PLACE_BITS = 4096;

  private final FreedNodes freed;
  private long seen;
  private long until;
  private boolean countsHeld;

  // The least size, in each type, that is wanted.
  private long @Nullable [] anywhere;
  private long @Nullable [] onKnownNodes;
  private long @Nullable [] freeAnywhere;
  private long @Nullable [] byKills;
  private long @Nullable [] headroom;
  private long @Nullable [] atPlaces;
  private long @Nullable [] places;

  /**
   * The largest size that waits for {@link #byKills}. A node with so much free suits none of them.
   */
  private long @Nullable [] largestByKills;

  /** A condition that ignores the room freed so far, and is met at a time if not sooner. */
  public WakeCondition(FreedNodes freed, long until) {
    this.freed = freed;
    this.seen = freed.version;
    this.until = until;
  }

  static int bitOf(String place) {
    // Hosts' names differ in their last characters, which the multiplication spreads over all bits.
    return (place.hashCode() * 0x9E3779B9) >>> Integer.numberOfLeadingZeros(PLACE_BITS - 1);
  }

  /** It is met when any node gains room and has this much. The array must not change. */
  public WakeCondition untilRoom(long[] size) {
    anywhere = least(anywhere, size);
    return this;
  }

  /** It is met when a container ends or is marked on any node, even one that is reserved. */
  public WakeCondition untilAnyChange() {
    return untilRoom(new long[freed.types()]);
  }

  /** Like {@link #untilRoom}, but a new node counts only once its attributes are known. */
  WakeCondition untilRoomOnKnownNode(long[] size) {
    onKnownNodes = least(onKnownNodes, size);
    return this;
  }

  /** Like {@link #untilRoom}, but what lazy preemption has marked does not count. */
  WakeCondition untilFreeRoom(long[] size) {
    freeAnywhere = least(freeAnywhere, size);
    return this;
  }

  /** Like {@link #untilRoom}, but only where it takes a marked container to make that room. */
  WakeCondition untilRoomByKills(long[] size) {
    return untilRoomByKills(size, size);
  }

  private WakeCondition untilRoomByKills(long[] least, long[] largest) {
    byKills = least(byKills, least);
    largestByKills = most(largestByKills, largest);
    return this;
  }

  /** It is met while the partition has this much headroom without kills, or nothing is marked. */
  public void untilHeadroom(long[] amount) {
    headroom = least(headroom, amount);
  }

  /** Like {@link #untilRoom} for the nodes of one name or rack. */
  public void untilRoomAt(String place, long[] size) {
    atPlaces = least(atPlaces, size);
    int bit = bitOf(place);
    places()[bit / Long.SIZE] |= 1L << bit;
  }

  /** Room on a node that is held for some ask counts too. */
  public WakeCondition countHeldNodes() {
    countsHeld = true;
    return this;
  }

  public void endBy(long time) {
    until = Math.min(until, time);
  }

  /** Time alone meets it no sooner than this. */
  public void putOffTo(long time) {
    until = Math.max(until, time);
  }

  public long until() {
    return until;
  }

  /** It is met when another is, which must have just been found not to be. */
  public void include(WakeCondition other) {
    endBy(other.until);
    countsHeld |= other.countsHeld;
    if (other.anywhere != null) {
      untilRoom(other.anywhere);
    }
    if (other.onKnownNodes != null) {
      untilRoomOnKnownNode(other.onKnownNodes);
    }
    if (other.freeAnywhere != null) {
      untilFreeRoom(other.freeAnywhere);
    }
    if (other.byKills != null && other.largestByKills != null) {
      untilRoomByKills(other.byKills, other.largestByKills);
    }
    if (other.headroom != null) {
      untilHeadroom(other.headroom);
    }
    if (other.atPlaces != null && other.places != null) {
      atPlaces = least(atPlaces, other.atPlaces);
      long[] own = places();
      for (int word = 0; word < own.length; word++) {
        own[word] |= other.places[word];
      }
    }
  }

  public boolean isMet(long now) {
    if (now >= until
        || (headroom != null && (freed.headroom == null || covers(freed.headroom, headroom)))) {
      return true;
    }
    if (anywhere != null
        || onKnownNodes != null
        || freeAnywhere != null
        || byKills != null
        || atPlaces != null) {
      for (FreedNodes.Entry node = freed.newest;
          node != null && node.gainedIn > seen;
          node = node.older) {
        if ((countsHeld || !node.held) && isMetBy(node)) {
          return true;
        } else if (node.awaitsAttributes && covers(node.room, onKnownNodes)) {
          // Nothing announces that it is not going to get any.
          endBy(now + Wait.REFUSAL_MILLIS);
        }
      }
    }
    seen = freed.version;
    return false;
  }

  private boolean isMetBy(FreedNodes.Entry node) {
    return covers(node.room, anywhere)
        || (!node.awaitsAttributes && covers(node.room, onKnownNodes))
        || covers(node.free, freeAnywhere)
        || (covers(node.room, byKills) && !covers(node.free, largestByKills))
        || (covers(node.room, atPlaces) && (has(node.name) || has(node.rack)));
  }

  private long[] places() {
    if (places == null) {
      places = new long[PLACE_BITS / Long.SIZE];
    }
    return places;
  }

  private boolean has(int bit) {
    return places != null && (places[bit / Long.SIZE] & (1L << bit)) != 0;
  }

  private static boolean covers(long[] room, long @Nullable [] size) {
    if (size == null) {
      return false;
    }
    for (int type = 0; type < size.length; type++) {
      if (size[type] > room[type]) {
        return false;
      }
    }
    return true;
  }

  private static long[] most(long @Nullable [] one, long[] other) {
    if (one == null || covers(other, one)) {
      return other;
    }
    long[] most = one.clone();
    Arrays.setAll(most, type -> Math.max(one[type], other[type]));
    return most;
  }

  private static long[] least(long @Nullable [] one, long[] other) {
    if (one == null || covers(one, other)) {
      return other;
    }
    if (covers(other, one)) {
      return one;
    }
    long[] least = new long[one.length];
    Arrays.setAll(least, type -> Math.min(one[type], other[type]));
    return least;
  }
}

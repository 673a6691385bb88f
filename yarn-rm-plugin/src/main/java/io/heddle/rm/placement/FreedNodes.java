package io.heddle.rm.placement;

import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/**
 * The nodes of one partition that have room, the one that gained some last coming first. A {@link
 * WakeCondition} reads it only back to where it last looked, and never sees room that was taken
 * meanwhile.
 */
@InterfaceAudience.Private
public final class FreedNodes {
  /** One node's place in the list. */
  public static final class Entry {
    final int name;
    final int rack;

    /** With what lazy preemption has marked, and without. */
    final long[] room;

    final long[] free;

    /** Whether it is set aside for one ask. */
    public boolean held;

    /** Whether it is new, and has no attribute yet. */
    public boolean awaitsAttributes;

    long gainedIn;
    @Nullable Entry older;
    private @Nullable Entry newer;

    public Entry(String name, String rack, int types) {
      this.name = WakeCondition.bitOf(name);
      this.rack = WakeCondition.bitOf(rack);
      this.room = new long[types];
      this.free = new long[types];
    }
  }

  @Nullable Entry newest;

  /** Goes up with every gain. */
  long version;

  /**
   * What the partition's queues had left when the latest walk began, if any container was marked or
   * it is shared.
   */
  long @Nullable [] headroom;

  /** Stands for changes that give no open node room. */
  private final Entry roomless;

  public FreedNodes(int types) {
    roomless = new Entry("", "", types);
  }

  int types() {
    return roomless.room.length;
  }

  public void setHeadroom(long @Nullable [] left) {
    headroom = left;
  }

  /** Whether any node has room. */
  public boolean listsAnyNode() {
    return newest != null && (newest.older != null || roomless.gainedIn == 0);
  }

  /**
   * Something has changed on some node. That meets only a condition that any change will do for.
   */
  public void stir() {
    remove(roomless);
    update(roomless, roomless.room);
  }

  /** For a node on which nothing is marked. */
  public void update(Entry node, long[] room) {
    update(node, room, room);
  }

  /** Records a node's room. It has gained if it was not listed, or has more of any type. */
  public void update(Entry node, long[] room, long[] free) {
    boolean gained = node.gainedIn == 0;
    for (int type = 0; type < room.length; type++) {
      gained |= room[type] > node.room[type] || free[type] > node.free[type];
      node.free[type] = free[type];
      node.room[type] = room[type];
    }
    if (gained) {
      remove(node);
      node.gainedIn = ++version;
      node.older = newest;
      if (newest != null) {
        newest.newer = node;
      }
      newest = node;
    }
  }

  /** Takes out a node that has no room worth the name, or may not be offered. */
  public void remove(Entry node) {
    if (node.gainedIn == 0) {
      return;
    }
    if (node.newer == null) {
      newest = node.older;
    } else {
      node.newer.older = node.older;
    }
    if (node.older != null) {
      node.older.newer = node.newer;
    }
    node.newer = null;
    node.older = null;
    node.gainedIn = 0;
  }
}

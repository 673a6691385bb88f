package io.heddle.rm.index;

import org.jspecify.annotations.Nullable;

/** One node in the index, and the root of a subtree. It is reused for as long as the node stays. */
final class Entry<N> extends Rank {
  final N node;
  final NodeState state;

  /** This node's amounts, for each {@link Measure} and type. */
  final long[] own;

  /** The largest of each amount in the subtree. */
  final long[] largest;

  /** The {@link Shapes} known not to fit this node. */
  long ownMisses;

  /** The {@link Shapes} known to fit nowhere in the subtree. */
  long subtreeMisses;

  /** What {@link Refusals} know this node by, until it changes. */
  @Nullable Object ownMark;

  /** What {@link Refusals} know this subtree by, until it changes. */
  @Nullable Object subtreeMark;

  Cohort<N> cohort;

  /** Whether the node has room that is not preferred. */
  boolean reluctant;

  @Nullable Entry<N> left;
  @Nullable Entry<N> right;
  int height;

  /** Whether the node may be offered, which is to say that it is in the tree. */
  boolean open;

  Entry(N node, int types, long serial, Cohort<N> cohort) {
    this.node = node;
    this.state = new NodeState(types);
    this.own = new long[Measure.COUNT * types];
    this.largest = new long[own.length];
    this.serial = serial;
    this.cohort = cohort;
  }

  /** Takes on a new state. The entry must be out of the tree. */
  void capture(NodeState latest, Scorer scorer) {
    state.copyFrom(latest);
    overloaded = state.isOverloaded();
    pluginScore = state.pluginScore();
    group = scorer.group(state);
    subgroup = scorer.subgroup(state);
    score = scorer.score(state);
    opportunisticShare = state.opportunisticShare();
    tieBreak = scorer.tieBreak(state);
    ownMisses = 0;
    ownMark = null;
    reluctant = false;
    int types = state.types();
    for (int type = 0; type < types; type++) {
      long room = state.room(type);
      long preferred = overloaded ? -1 : Math.min(room, scorer.preferredRoom(state, type));
      own[Measure.ROOM.offset(types) + type] = room;
      own[Measure.PREFERRED.offset(types) + type] = preferred;
      reluctant |= preferred < room;
      own[Measure.TOTAL.offset(types) + type] = state.total(type);
    }
  }

  boolean holds(Measure measure, long[] request) {
    return covers(own, measure, request);
  }

  /** False only if no node of the subtree holds the request. */
  boolean subtreeMayHold(Measure measure, long[] request) {
    return covers(largest, measure, request);
  }

  /** Recomputes what this entry knows of its subtree from its children. */
  void summarise() {
    System.arraycopy(own, 0, largest, 0, own.length);
    subtreeMisses = ownMisses;
    subtreeMark = null;
    height = 1;
    include(left);
    include(right);
  }

  private void include(@Nullable Entry<N> child) {
    if (child != null) {
      for (int i = 0; i < largest.length; i++) {
        largest[i] = Math.max(largest[i], child.largest[i]);
      }
      subtreeMisses &= child.subtreeMisses;
      height = Math.max(height, child.height + 1);
    }
  }

  private static boolean covers(long[] amounts, Measure measure, long[] request) {
    int offset = measure.offset(request.length);
    for (int type = 0; type < request.length; type++) {
      if (request[type] > amounts[offset + type]) {
        return false;
      }
    }
    return true;
  }
}

package io.heddle.rm.index;

import java.util.Arrays;
import org.apache.hadoop.classification.InterfaceAudience;

/**
 * What was last read from a node. Resource types are numbered as in YARN: memory, vcores, then the
 * others. Mutable, so that an update allocates nothing: the index copies what it is given.
 */
@InterfaceAudience.Private
public final class NodeState {
  /** The number of the first type after memory and vcores. */
  public static final int FIRST_DEVICE = 2;

  /** The {@link #busySince} of a node that holds nothing which is expected to last. */
  public static final long SOON_FREE = Long.MAX_VALUE;

  private static final int TOTAL = 0;
  private static final int USED = 1;
  private static final int ROOM = 2;
  private static final int OPPORTUNISTIC = 3;
  private static final int KEPT = 4;
  private static final int FIELDS = 5;

  private final long[] amounts;
  private boolean overloaded;
  private double pluginScore;
  private long busySince = SOON_FREE;
  private Object cohort = "";

  public NodeState(int types) {
    amounts = new long[types * FIELDS];
  }

  public int types() {
    return amounts.length / FIELDS;
  }

  /**
   * Sets the amounts of one type.
   *
   * @param used by guaranteed containers; more than the total on a node that was made smaller
   * @param killable the part of {@code used} that preemption may take at once
   * @param opportunistic used by opportunistic containers, which YARN does not charge to the node
   */
  public void set(int type, long total, long used, long killable, long opportunistic) {
    int at = type * FIELDS;
    amounts[at + TOTAL] = total;
    amounts[at + USED] = used;
    amounts[at + ROOM] = Math.max(0, total - used + killable);
    amounts[at + OPPORTUNISTIC] = opportunistic;
    amounts[at + KEPT] = 0;
  }

  /** Keeps room for a size, if that much is free beside what is kept already. */
  public void keepIfFree(long[] size) {
    for (int type = 0; type < size.length; type++) {
      if (size[type] > free(type) - kept(type)) {
        return;
      }
    }
    for (int type = 0; type < size.length; type++) {
      amounts[type * FIELDS + KEPT] += size[type];
    }
  }

  /** The part of what is free that is kept for large requests. */
  public long kept(int type) {
    return amounts[type * FIELDS + KEPT];
  }

  /** Sets whether the load guard puts this node last. */
  public void setOverloaded(boolean overloaded) {
    this.overloaded = overloaded;
  }

  /** Sets the sum of the plugins' scores, which is not NaN. */
  public void setPluginScore(double pluginScore) {
    this.pluginScore = pluginScore;
  }

  /** Sets a value that is equal for nodes which a {@link Screen} may refuse all at once. */
  public void setCohort(Object cohort) {
    this.cohort = cohort;
  }

  public void setBusySince(long busySince) {
    this.busySince = busySince;
  }

  /** A date: the further back it lies, the longer the node is expected to stay busy. */
  public long busySince() {
    return busySince;
  }

  double pluginScore() {
    return pluginScore;
  }

  Object cohort() {
    return cohort;
  }

  public long total(int type) {
    return amounts[type * FIELDS + TOTAL];
  }

  public long used(int type) {
    return amounts[type * FIELDS + USED];
  }

  /** The amount that nothing guaranteed uses. Never negative. */
  public long free(int type) {
    return Math.max(0, total(type) - used(type));
  }

  /** The largest request that fits: what is free or killable. Never negative. */
  public long room(int type) {
    return amounts[type * FIELDS + ROOM];
  }

  /** The used share of a type; 0 if the node has none of it. */
  public double utilisation(int type) {
    return total(type) > 0 ? (double) used(type) / total(type) : 0;
  }

  /** Whether no guaranteed container uses anything here. */
  public boolean isEmpty() {
    for (int type = 0; type < types(); type++) {
      if (used(type) > 0) {
        return false;
      }
    }
    return true;
  }

  public boolean isOverloaded() {
    return overloaded;
  }

  /** Whether the NodeManager would kill an opportunistic container to start this request. */
  boolean wouldKillOpportunistic(long[] request) {
    for (int type = 0; type < request.length; type++) {
      long opportunistic = amounts[type * FIELDS + OPPORTUNISTIC];
      if (opportunistic > 0 && request[type] > room(type) - opportunistic) {
        return true;
      }
    }
    return false;
  }

  /** The largest share of any type that opportunistic containers use. */
  double opportunisticShare() {
    double share = 0;
    for (int type = 0; type < types(); type++) {
      if (total(type) > 0) {
        share = Math.max(share, (double) amounts[type * FIELDS + OPPORTUNISTIC] / total(type));
      }
    }
    return share;
  }

  boolean sameAs(NodeState other) {
    return overloaded == other.overloaded
        && pluginScore == other.pluginScore
        && busySince == other.busySince
        && cohort.equals(other.cohort)
        && Arrays.equals(amounts, other.amounts);
  }

  void copyFrom(NodeState other) {
    System.arraycopy(other.amounts, 0, amounts, 0, amounts.length);
    overloaded = other.overloaded;
    pluginScore = other.pluginScore;
    busySince = other.busySince;
    cohort = other.cohort;
  }
}

package io.heddle.rm.feature.preempt;

import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.Partition;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;

/** What is left for Hadoop's own orders in one round and one partition. */
final class RoundPlan {
  final PreemptionRound round;
  final Partition partition;
  final PreemptionBudget budget;

  /** Whether any ask was not left to Hadoop. If none, all its orders stand. */
  boolean steered;

  private final long[] leftToHadoop;

  RoundPlan(PreemptionRound round, Partition partition, PreemptionBudget budget) {
    this.round = round;
    this.partition = partition;
    this.budget = budget;
    this.steered = budget.countsExtra;
    this.leftToHadoop = new long[budget.pace.length];
  }

  /** Lets Hadoop's orders take room for so many containers, and takes that off a queue's credit. */
  void leaveToHadoop(long[] size, int count, long[] credit) {
    for (int type = 0; type < size.length; type++) {
      long amount = Math.max(0, Math.min(size[type] * count, credit[type]));
      leftToHadoop[type] += amount;
      credit[type] -= amount;
    }
  }

  boolean needsMore() {
    return PreemptionBudget.isAnyLeft(leftToHadoop);
  }

  /** Whether a kill is needed both for what was left to Hadoop and for a debt. If so, it counts. */
  boolean takes(RMContainer victim, long[] debt) {
    long[] size = Amounts.toArray(victim.getAllocatedResource(), leftToHadoop.length);
    if (!VictimChoice.reduces(size, leftToHadoop) || !VictimChoice.reduces(size, debt)) {
      return false;
    }
    VictimChoice.subtract(leftToHadoop, size);
    VictimChoice.subtract(debt, size);
    return true;
  }
}

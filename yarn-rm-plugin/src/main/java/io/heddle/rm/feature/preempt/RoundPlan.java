package io.heddle.rm.feature.preempt;

import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.Partition;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.jspecify.annotations.Nullable;

/**
 * What is left for Hadoop's own orders in one round and one partition, between queues or within
 * one.
 */
final class RoundPlan {
  final PreemptionRound round;
  final Partition partition;
  final PreemptionBudget budget;

  /** Whether any ask was not left to Hadoop. If none, all its orders stand. */
  boolean steered;

  /** Null between queues. */
  final @Nullable NeighbourDebt neighbours;

  /** Whether any application has asks that the round may be for. */
  boolean hasCreditors;

  private final long[] leftToHadoop;

  RoundPlan(
      PreemptionRound round,
      Partition partition,
      PreemptionBudget budget,
      @Nullable NeighbourDebt neighbours) {
    this.neighbours = neighbours;
    this.round = round;
    this.partition = partition;
    this.budget = budget;
    this.steered = budget.countsExtra;
    this.leftToHadoop = new long[budget.pace.length];
  }

  boolean mayLose(FiCaSchedulerApp app) {
    return neighbours == null || neighbours.debtor.equals(app);
  }

  boolean mayGain(FiCaSchedulerApp app) {
    return budget.credits.containsKey(((CSQueue) app.getQueue()).getQueuePath())
        && (neighbours == null || neighbours.isOwedTo(app));
  }

  /** Whether a clearing is this plan's to carry on. */
  boolean has(Clearing clearing) {
    return clearing.partition.equals(partition)
        && (neighbours == null
            ? !clearing.withinQueue
            : clearing.withinQueue && budget.credits.containsKey(clearing.ask.queue()));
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
    if (!VictimChoice.reduces(size, debt) || !takes(victim)) {
      return false;
    }
    VictimChoice.subtract(debt, size);
    return true;
  }

  /** Likewise where only Hadoop knows the debts. */
  boolean takes(RMContainer victim) {
    long[] size = Amounts.toArray(victim.getAllocatedResource(), leftToHadoop.length);
    boolean needed = VictimChoice.reduces(size, leftToHadoop);
    if (needed) {
      VictimChoice.subtract(leftToHadoop, size);
    }
    return needed;
  }
}

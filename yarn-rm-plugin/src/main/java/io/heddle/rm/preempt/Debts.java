package io.heddle.rm.preempt;

import static java.util.Objects.requireNonNull;

import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.Loans;
import io.heddle.rm.queues.SchedulerParts;
import io.heddle.rm.seam.PreemptionRound;
import io.heddle.rm.seam.QueueLimits;
import io.heddle.rm.select.VictimChoice;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceUsage;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.util.resource.Resources;

/** What the queues of one partition owe and are owed in one round, less what has been planned. */
final class Debts {
  /** What each debtor may still lose. */
  final Map<String, long[]> owed = new HashMap<>();

  /** What each creditor may still gain, the one furthest below its guarantee first. */
  final Map<CSQueue, long[]> credits = new LinkedHashMap<>();

  /** How much more may be under warning at once. */
  final long[] pace;

  /** Whether anything is borrowed in the partition. */
  final boolean lent;

  Debts(PreemptionRound round, String partition, SchedulerParts parts) {
    CapacityScheduler scheduler = parts.scheduler;
    int types = parts.nodes.types();
    // Hadoop counts on idle room, which is of no use to an ask while it is scattered. A debtor that
    // loses this much more can have it back there.
    Resource idle =
        Resources.componentwiseMax(QueueLimits.unusedIn(partition, scheduler), Resources.none());
    Loans loans = parts.nodes.loans;
    Resource size = QueueLimits.sizeOf(partition, scheduler);
    Resource borrowed = loans.borrowedIn(partition);
    lent = Amounts.isAnyAboveZero(borrowed);
    Resource instalments = Resources.createResource(0, 0);
    Map<CSQueue, long[]> unsorted = new HashMap<>();
    for (PreemptionRound.Share share : round.sharesIn(partition)) {
      CSQueue queue = scheduler.getQueue(share.queue);
      if (queue == null || queue.getChildQueues() != null) {
        continue;
      }
      ResourceUsage usage = queue.getQueueResourceUsage();
      Resource used = loans.ownUseOf(queue, partition);
      Resource guaranteed =
          Resources.componentwiseMin(share.due, loans.trueShare(share.guarantee, queue, partition));
      // Hadoop shares out borrowed room too, which no kill would give to anyone else.
      Resource due =
          Resources.componentwiseMax(Resources.subtract(share.due, borrowed), guaranteed);
      boolean owes =
          lent
              ? Resources.greaterThan(scheduler.getResourceCalculator(), size, used, due)
              : share.owes;
      if (share.owes && !queue.getPreemptionDisabled()) {
        Resources.addTo(instalments, share.instalment);
        owed.put(share.queue, new long[types]);
      }
      if (owes && !queue.getPreemptionDisabled()) {
        Resource least = Resources.componentwiseMax(Resources.subtract(due, idle), guaranteed);
        Resource marked =
            scheduler.getPreemptionManager().getKillableResource(share.queue, partition);
        owed.put(
            share.queue,
            Amounts.toArray(Resources.subtract(Resources.subtract(used, marked), least), types));
      } else if (Amounts.isAnyAboveZero(usage.getPending(partition))) {
        Resource running = Resources.subtract(used, usage.getReserved(partition));
        unsorted.put(queue, Amounts.toArray(Resources.subtract(due, running), types));
      }
    }
    unsorted.entrySet().stream()
        .sorted(
            Comparator.comparingDouble(
                one -> one.getKey().getQueueCapacities().getUsedCapacity(partition)))
        .forEach(one -> credits.put(one.getKey(), one.getValue()));
    pace = Amounts.toArray(instalments, types);
  }

  void take(VictimChoice<RMContainer> choice) {
    for (VictimChoice.Victim<RMContainer> victim : choice.victims) {
      VictimChoice.subtract(requireNonNull(owed.get(victim.queue)), victim.size);
      VictimChoice.subtract(pace, victim.size);
    }
  }
}

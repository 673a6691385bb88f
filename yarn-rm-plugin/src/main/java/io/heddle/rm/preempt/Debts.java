package io.heddle.rm.preempt;

import static java.util.Objects.requireNonNull;

import io.heddle.rm.nodes.Amounts;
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

  Debts(PreemptionRound round, String partition, SchedulerParts parts) {
    CapacityScheduler scheduler = parts.scheduler;
    int types = parts.nodes.types();
    // Hadoop counts on idle room, which is of no use to an ask while it is scattered. A debtor that
    // loses this much more can have it back there.
    Resource idle =
        Resources.componentwiseMax(QueueLimits.unusedIn(partition, scheduler), Resources.none());
    Resource instalments = Resources.createResource(0, 0);
    Map<CSQueue, long[]> unsorted = new HashMap<>();
    for (PreemptionRound.Share share : round.sharesIn(partition)) {
      CSQueue queue = scheduler.getQueue(share.queue);
      if (queue == null || queue.getChildQueues() != null) {
        continue;
      }
      ResourceUsage usage = queue.getQueueResourceUsage();
      Resource used = usage.getUsed(partition);
      if (share.owes && !queue.getPreemptionDisabled()) {
        Resource least =
            Resources.componentwiseMax(
                Resources.subtract(share.due, idle),
                Resources.componentwiseMin(share.due, share.guarantee));
        Resource marked =
            scheduler.getPreemptionManager().getKillableResource(share.queue, partition);
        owed.put(
            share.queue,
            Amounts.toArray(Resources.subtract(Resources.subtract(used, marked), least), types));
        Resources.addTo(instalments, share.instalment);
      } else if (Amounts.isAnyAboveZero(usage.getPending(partition))) {
        Resource running = Resources.subtract(used, usage.getReserved(partition));
        unsorted.put(queue, Amounts.toArray(Resources.subtract(share.due, running), types));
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

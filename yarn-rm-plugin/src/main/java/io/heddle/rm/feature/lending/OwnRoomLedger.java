package io.heddle.rm.feature.lending;

import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.queues.HadoopLedger;
import io.heddle.rm.queues.Ledger;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * The queues' amounts as they would be without lending. Hadoop charges borrowed containers to their
 * queues, and most shares grow with the total. Which do, and by how much, depends on the whole
 * tree. So shares are not worked out here: they are read from Hadoop while nothing is added to its
 * totals.
 */
final class OwnRoomLedger implements Ledger {
  private final CapacityScheduler scheduler;
  private final Ledger hadoops;
  private final Loans loans;
  private final LentTotals totals;

  /** By queue and partition. */
  private final Map<List<Object>, Resource> guarantees = new HashMap<>();

  private final Map<List<Object>, Resource> maximums = new HashMap<>();

  /** Whether nodes or queues may have changed since the shares were read. */
  boolean outdated = true;

  OwnRoomLedger(CapacityScheduler scheduler, Loans loans, LentTotals totals) {
    this.scheduler = scheduler;
    this.hadoops = new HadoopLedger(scheduler);
    this.loans = loans;
    this.totals = totals;
  }

  /** To be called while Hadoop's queues have the partitions' true sizes. */
  void readShares(Collection<Partition> partitions) {
    outdated = false;
    guarantees.clear();
    maximums.clear();
    for (CSQueue queue : scheduler.getCapacitySchedulerQueueManager().getQueues().values()) {
      for (Partition partition : partitions) {
        List<Object> key = Arrays.asList(queue, partition.name());
        guarantees.put(key, Resources.clone(hadoops.guaranteeOf(queue, partition.name())));
        maximums.put(key, Resources.clone(hadoops.maximumOf(queue, partition.name())));
      }
    }
  }

  @Override
  public Resource sizeOf(String partition) {
    return Resources.subtract(hadoops.sizeOf(partition), totals.addedTo(partition));
  }

  @Override
  public Resource usedBy(CSQueue queue, String partition) {
    return Resources.subtract(
        hadoops.usedBy(queue, partition), loans.borrowedBy(queue.getQueuePath(), partition));
  }

  @Override
  public Resource guaranteeOf(CSQueue queue, String partition) {
    return share(guarantees, queue, partition, hadoops.guaranteeOf(queue, partition));
  }

  @Override
  public Resource maximumOf(CSQueue queue, String partition) {
    return share(maximums, queue, partition, hadoops.maximumOf(queue, partition));
  }

  private Resource share(
      Map<List<Object>, Resource> known, CSQueue queue, String partition, Resource inHadoop) {
    if (!Amounts.isAnyAboveZero(totals.addedTo(partition))) {
      return inHadoop;
    }
    Resource share = known.get(Arrays.<Object>asList(queue, partition));
    if (share == null) {
      // The queue was created on demand.
      outdated = true;
    }
    return share == null ? inHadoop : share;
  }

  @Override
  public boolean counts(RMContainer container) {
    return !loans.isBorrowed(container);
  }

  @Override
  public boolean differs() {
    return loans.any() || totals.isRaised();
  }
}

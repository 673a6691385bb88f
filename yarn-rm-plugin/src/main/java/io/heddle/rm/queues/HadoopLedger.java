package io.heddle.rm.queues;

import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;

/** The amounts in Hadoop's books. */
@InterfaceAudience.Private
public final class HadoopLedger implements Ledger {
  private final CapacityScheduler scheduler;

  public HadoopLedger(CapacityScheduler scheduler) {
    this.scheduler = scheduler;
  }

  @Override
  public Resource sizeOf(String partition) {
    return scheduler
        .getRMContext()
        .getNodeLabelManager()
        .getResourceByLabel(partition, scheduler.getClusterResource());
  }

  @Override
  public Resource usedBy(CSQueue queue, String partition) {
    return queue.getQueueResourceUsage().getUsed(partition);
  }

  @Override
  public Resource guaranteeOf(CSQueue queue, String partition) {
    return queue.getEffectiveCapacity(partition);
  }

  @Override
  public Resource maximumOf(CSQueue queue, String partition) {
    return queue.getEffectiveMaxCapacity(partition);
  }
}

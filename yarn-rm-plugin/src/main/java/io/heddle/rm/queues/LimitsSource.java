package io.heddle.rm.queues;

import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;

/** Gives a partition's {@link Limits} at this moment. */
@InterfaceAudience.Private
public final class LimitsSource {
  private final CapacityScheduler scheduler;
  private final Ledger hadoops;
  private final Supplier<Ledger> own;
  final BooleanSupplier looksBeyondReservations;

  public LimitsSource(
      CapacityScheduler scheduler, Supplier<Ledger> own, BooleanSupplier looksBeyondReservations) {
    this.scheduler = scheduler;
    this.hadoops = new HadoopLedger(scheduler);
    this.own = own;
    this.looksBeyondReservations = looksBeyondReservations;
  }

  /** Those that Hadoop's commit will check. */
  public Limits inHadoop(String partition) {
    return new Limits(scheduler, hadoops, partition, this);
  }

  /** Those within the nodes' own sizes, which are what queues can count on. Most often the same. */
  public Limits inOwnRoom(String partition) {
    return new Limits(scheduler, own.get(), partition, this);
  }

  /** Whether a container holds some of its node's own room. */
  public boolean isInOwnRoom(RMContainer container) {
    return container.getExecutionType() == ExecutionType.GUARANTEED && own.get().counts(container);
  }

  /** What turns a queue's used capacity in Hadoop into its used capacity in the nodes' own room. */
  float ownUseFactor(CSQueue queue, String partition) {
    Ledger ledger = own.get();
    if (!ledger.differs()) {
      return 1;
    }
    float usedInHadoop = usedCapacity(hadoops, queue, partition);
    return usedInHadoop == 0 ? 1 : usedCapacity(ledger, queue, partition) / usedInHadoop;
  }

  private static float usedCapacity(Ledger ledger, CSQueue queue, String partition) {
    long guarantee = ledger.guaranteeOf(queue, partition).getMemorySize();
    long whole = guarantee > 0 ? guarantee : ledger.sizeOf(partition).getMemorySize();
    return (float) Math.max(0, ledger.usedBy(queue, partition).getMemorySize())
        / Math.max(1, whole);
  }
}

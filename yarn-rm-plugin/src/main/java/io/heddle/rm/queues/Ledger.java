package io.heddle.rm.queues;

import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;

/**
 * The amounts that {@link Limits} are worked out from. {@link HadoopLedger} has Hadoop's own. A
 * feature that runs containers beyond the nodes' sizes gives a second, without those containers.
 */
@InterfaceAudience.Private
public interface Ledger {
  Resource sizeOf(String partition);

  /** Reservations included. */
  Resource usedBy(CSQueue queue, String partition);

  Resource guaranteeOf(CSQueue queue, String partition);

  Resource maximumOf(CSQueue queue, String partition);

  /** Whether a guaranteed container is in these amounts. */
  default boolean counts(RMContainer container) {
    return true;
  }

  /** Whether any amount may differ from Hadoop's at this moment. */
  default boolean differs() {
    return false;
  }
}

package io.heddle.rm.queues;

import io.heddle.rm.nodes.Partition;
import io.heddle.rm.select.Miss;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.jspecify.annotations.Nullable;

/** Lets whoever keeps the gangs decide when their asks may look for nodes. */
@InterfaceAudience.Private
public interface Gate {
  /** Null if the ask may go on. */
  @Nullable Miss objectionTo(PendingRequest request, Partition partition, long now);

  /** Whether the application must have all that it gets within this pass. */
  boolean isRushing(FiCaSchedulerApp app);

  /** The application has been given a container or a reservation. */
  void took(FiCaSchedulerApp app, long now);
}

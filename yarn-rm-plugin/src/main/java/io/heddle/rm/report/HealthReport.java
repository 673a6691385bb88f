package io.heddle.rm.report;

import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerHealth;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/** Sums up one pass for Hadoop's scheduler health, which the web UI shows as the "last run". */
@InterfaceAudience.Private
public final class HealthReport {
  private final SchedulerHealth health;

  private Resource allocated = Resources.createResource(0, 0);
  private Resource reserved = Resources.createResource(0, 0);
  private int allocations;
  private int reservations;
  private int fulfilments;
  private @Nullable RMContainer lastAllocated;
  private @Nullable RMContainer lastReserved;

  public HealthReport(SchedulerHealth health) {
    this.health = health;
  }

  public void allocated(RMContainer container, boolean fromReservation) {
    Resources.addTo(allocated, container.getAllocatedResource());
    allocations++;
    fulfilments += fromReservation ? 1 : 0;
    lastAllocated = container;
  }

  public void reserved(RMContainer container) {
    Resources.addTo(reserved, container.getReservedResource());
    reservations++;
    lastReserved = container;
  }

  /** Publishes the sums, if there are any, and starts afresh. */
  public void publish(long now) {
    if (allocations == 0 && reservations == 0) {
      return;
    }

    if (lastAllocated != null) {
      health.updateAllocation(
          now,
          lastAllocated.getNodeId(),
          lastAllocated.getContainerId(),
          lastAllocated.getQueueName());
    }
    if (lastReserved != null) {
      health.updateReservation(
          now,
          lastReserved.getReservedNode(),
          lastReserved.getContainerId(),
          lastReserved.getQueueName());
    }
    if (fulfilments > 0) {
      health.updateSchedulerFulfilledReservationCounts(fulfilments);
    }
    health.updateSchedulerAllocationCounts(allocations);
    health.updateSchedulerReservationCounts(reservations);
    health.updateSchedulerRunDetails(now, allocated, reserved);
    allocated = Resources.createResource(0, 0);
    reserved = Resources.createResource(0, 0);
    allocations = 0;
    reservations = 0;
    fulfilments = 0;
    lastAllocated = null;
    lastReserved = null;
  }
}

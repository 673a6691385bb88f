package io.heddle.rm.hadoop;

import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;

/**
 * Moves a reservation. Hadoop's own move starts from the node on which it was first made, and so
 * works once.
 */
@InterfaceAudience.Private
public final class ReservationMove {
  private ReservationMove() {}

  /** Says whether it has moved. Needs the scheduler's lock. */
  public static boolean to(
      FiCaSchedulerNode target, RMContainer reservation, CapacityScheduler scheduler) {
    FiCaSchedulerNode source = scheduler.getNode(reservation.getReservedNode());
    FiCaSchedulerApp app = scheduler.getApplicationAttempt(reservation.getApplicationAttemptId());
    if (source == null
        || app == null
        || !target.equals(scheduler.getNode(target.getNodeID()))
        || target.getReservedContainer() != null
        || !app.moveReservation(reservation, source, target)) {
      return false;
    }
    // Hadoop moves the container's node id, but not the address that its logs are linked by.
    reservation.getContainer().setNodeHttpAddress(target.getHttpAddress());
    return true;
  }
}

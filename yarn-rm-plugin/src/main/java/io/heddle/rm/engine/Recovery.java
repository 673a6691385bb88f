package io.heddle.rm.engine;

import io.heddle.rm.placement.Advice;
import io.heddle.rm.placement.Cause;
import io.heddle.rm.placement.Reason;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;

/** After a restart, nothing is placed until the nodes have had time to report what they run. */
@InterfaceAudience.Private
public final class Recovery {
  public static final Reason REASON =
      new Reason(
          Cause.RECOVERY,
          "The ResourceManager has just started, and waits for the nodes to report what they run.",
          Advice.set(
              YarnConfiguration.RM_WORK_PRESERVING_RECOVERY_SCHEDULING_WAIT_MS,
              0,
              Advice.Effect.RESTART));

  private Recovery() {}

  public static boolean isOver(CapacityScheduler scheduler) {
    RMContext context = scheduler.getRMContext();
    return !context.isWorkPreservingRecoveryEnabled()
        || context.isSchedulerReadyForAllocatingContainers();
  }
}

package io.heddle.rm.hadoop;

import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeStatusEvent;

/**
 * Keeps Hadoop from taking running opportunistic containers for lost. Whenever a heartbeat counts
 * fewer containers than were launched, as after any release or kill, Hadoop spares only those that
 * the heartbeat calls guaranteed. Nothing else reads the type there, so this calls them all that.
 */
@InterfaceAudience.Private
public final class LostContainerGuard implements EventHandler<RMNodeEvent> {

  /**
   * To be called once. Handlers run in the order of their registration, and Hadoop registers its
   * own just after it has given the scheduler its context.
   */
  public void register(RMContext context) {
    context.getDispatcher().register(RMNodeEventType.class, this);
  }

  @Override
  public void handle(RMNodeEvent event) {
    if (event instanceof RMNodeStatusEvent) {
      for (ContainerStatus status : ((RMNodeStatusEvent) event).getContainers()) {
        if (status.getExecutionType() == ExecutionType.OPPORTUNISTIC
            && status.getState() == ContainerState.RUNNING) {
          status.setExecutionType(ExecutionType.GUARANTEED);
        }
      }
    }
  }
}

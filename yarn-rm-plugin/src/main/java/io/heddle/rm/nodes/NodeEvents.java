package io.heddle.rm.nodes;

import java.util.Collection;
import java.util.Collections;
import java.util.stream.Collectors;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ClusterNodeTracker;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerPreemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeAttributesUpdateSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeLabelsUpdateSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeRemovedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;

/** Which nodes one of the scheduler's events changes. */
@InterfaceAudience.Private
public final class NodeEvents {
  private NodeEvents() {}

  public static Collection<NodeId> changedBy(SchedulerEvent event, ClusterNodeTracker<?> tracker) {
    if (event instanceof NodeAddedSchedulerEvent) {
      return Collections.singleton(((NodeAddedSchedulerEvent) event).getAddedRMNode().getNodeID());
    } else if (event instanceof NodeRemovedSchedulerEvent) {
      return Collections.singleton(
          ((NodeRemovedSchedulerEvent) event).getRemovedRMNode().getNodeID());
    } else if (event instanceof NodeLabelsUpdateSchedulerEvent) {
      return ((NodeLabelsUpdateSchedulerEvent) event).getUpdatedNodeToLabels().keySet();
    } else if (event instanceof NodeAttributesUpdateSchedulerEvent) {
      return ((NodeAttributesUpdateSchedulerEvent) event)
          .getUpdatedNodeToAttributes().keySet().stream()
              .flatMap(host -> tracker.getNodeIdsByResourceName(host).stream())
              .collect(Collectors.toList());
    } else if (event instanceof ContainerPreemptEvent) {
      return Collections.singleton(((ContainerPreemptEvent) event).getContainer().getNodeId());
    }
    return Collections.emptySet();
  }
}

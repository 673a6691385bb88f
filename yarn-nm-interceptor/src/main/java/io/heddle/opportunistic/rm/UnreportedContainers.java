package io.heddle.opportunistic.rm;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeStatusEvent;
import org.jspecify.annotations.Nullable;

/**
 * Granted containers that their nodes have not reported yet. Thread-safe.
 *
 * <p>The scheduler forgets such a container the moment that it is released or killed. But its AM
 * may have launched it, and then it keeps its place in the node's queue until the node has heard.
 */
final class UnreportedContainers implements EventHandler<RMNodeEvent> {
  /** One may have been answered already, the next brings the kill, and the third follows it. */
  private static final int HEARTBEATS_TO_KILL = 3;

  /** By node, each container with the heartbeats since its end. */
  private final Map<NodeId, Map<RMContainer, Integer>> byNode = new ConcurrentHashMap<>();

  void add(RMContainer container) {
    byNode.compute(
        container.getNodeId(),
        (node, known) -> {
          Map<RMContainer, Integer> all = known == null ? new ConcurrentHashMap<>() : known;
          all.put(container, 0);
          return all;
        });
  }

  /** Adds those that have ended, and may still be on a node, to the scheduler's list for it. */
  void addEnded(NodeId node, List<RMContainer> listed) {
    for (RMContainer container : byNode.getOrDefault(node, Collections.emptyMap()).keySet()) {
      if (container.completed() && !listed.contains(container)) {
        listed.add(container);
      }
    }
  }

  @Override
  public void handle(RMNodeEvent event) {
    switch (event.getType()) {
      case STATUS_UPDATE:
        byNode.computeIfPresent(
            event.getNodeId(), (node, all) -> after((RMNodeStatusEvent) event, all));
        break;
      case EXPIRE:
      case DECOMMISSION:
      case REBOOTING:
      case SHUTDOWN:
        byNode.remove(event.getNodeId());
        break;
      default:
        break;
    }
  }

  private static @Nullable Map<RMContainer, Integer> after(
      RMNodeStatusEvent heartbeat, Map<RMContainer, Integer> all) {
    Set<ContainerId> over =
        heartbeat.getContainers().stream()
            .filter(status -> status.getState() == ContainerState.COMPLETE)
            .map(ContainerStatus::getContainerId)
            .collect(Collectors.toSet());
    all.keySet()
        .removeIf(
            container ->
                container.getState() == RMContainerState.RUNNING
                    || over.contains(container.getContainerId()));
    all.replaceAll((container, heartbeats) -> container.completed() ? heartbeats + 1 : 0);
    all.values().removeIf(heartbeats -> heartbeats >= HEARTBEATS_TO_KILL);
    return all.isEmpty() ? null : all;
  }
}

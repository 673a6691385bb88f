package io.heddle.rm.lending;

import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.usage.Room;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;

/**
 * The containers of one node whose use says nothing yet. They are read again only after a change.
 */
final class YoungContainers {
  private final TrackedNode node;
  private final Clock clock;

  /** When each was last seen granted but not started. An AM may hold a grant for minutes. */
  private final Map<ContainerId, Long> unstartedAt = new HashMap<>(0);

  private Room sum = Room.NONE;
  private long goodUntil = Long.MIN_VALUE;
  private long allocatedMb;
  private long releasedAt;

  YoungContainers(TrackedNode node, Clock clock) {
    this.node = node;
    this.clock = clock;
  }

  Room sum(long warmUpMillis) {
    long now = clock.wallMillis();
    long allocated = node.node.getAllocatedResource().getMemorySize();
    if (now < goodUntil && allocated == allocatedMb && node.releasedAt() == releasedAt) {
      return sum;
    }
    allocatedMb = allocated;
    releasedAt = node.releasedAt();
    goodUntil = now + warmUpMillis;
    sum = Room.NONE;
    unstartedAt.values().removeIf(seen -> seen + warmUpMillis <= now);
    for (RMContainer container : node.node.getCopiedListOfRunningContainers()) {
      RMContainerState state = container.getState();
      boolean unstarted = state == RMContainerState.ALLOCATED || state == RMContainerState.ACQUIRED;
      if (unstarted) {
        unstartedAt.put(container.getContainerId(), now);
      }
      Long late = unstartedAt.isEmpty() ? null : unstartedAt.get(container.getContainerId());
      long comesOfAge = (late != null ? late : clock.startOf(container)) + warmUpMillis;
      if (unstarted || now < comesOfAge) {
        sum = sum.plus(NodeWatch.roomOf(container.getAllocatedResource()));
        goodUntil = Math.min(goodUntil, unstarted ? now : comesOfAge);
      }
    }
    return sum;
  }
}

package io.heddle.opportunistic.rm;

import io.heddle.common.hadoop.DrainMark;
import io.heddle.common.hearing.Pauses;
import io.heddle.opportunistic.hadoop.Clock;
import io.heddle.opportunistic.hadoop.Conversions;
import io.heddle.opportunistic.model.NodeLoad;
import io.heddle.opportunistic.model.Site;
import io.heddle.opportunistic.model.Size;
import io.heddle.opportunistic.settings.OpportunisticSettings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.server.api.records.OpportunisticContainersStatus;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeEventType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.jspecify.annotations.Nullable;

/**
 * Reads a node's load from the scheduler's records. Those list a container from its grant on, so
 * unlike the NodeManager's reports they are never behind on arrivals.
 */
final class NodeLoads {
  /** Hadoop 3.4 and later: such a NodeManager reports no queue, yet runs whatever fits. */
  private static final String QUEUE_POLICY =
      "yarn.nodemanager.opportunistic-containers-queue-policy";

  private static final int MISSED_HEARTBEATS = 3;
  private static final long MIN_SILENCE_MILLIS = 3000;

  private final RMContext context;
  private final Clock clock;
  private final long silenceMillis;
  private final Pauses pauses;
  private final UnreportedContainers unreported = new UnreportedContainers();
  private final CapacityScheduler scheduler;
  private final int queueLimit;
  private final boolean runsWithoutQueue;

  NodeLoads(
      RMContext context, CapacityScheduler scheduler, OpportunisticSettings settings, Clock clock) {
    Configuration conf = context.getYarnConfiguration();
    this.context = context;
    this.clock = clock;
    this.silenceMillis =
        Math.max(MIN_SILENCE_MILLIS, MISSED_HEARTBEATS * longestHeartbeatInterval(conf));
    this.pauses = listenForPauses(context, clock);
    context.getDispatcher().register(RMNodeEventType.class, unreported);
    this.scheduler = scheduler;
    this.queueLimit =
        Math.min(settings.get(OpportunisticSettings.MAX_QUEUED_PER_NODE), neverTrimmed(conf));
    this.runsWithoutQueue = "BY_RESOURCES".equals(conf.getTrimmed(QUEUE_POLICY));
  }

  void onGranted(RMContainer container) {
    unreported.add(container);
  }

  int queueLimit() {
    return queueLimit;
  }

  /** The node's names, or null if the scheduler does not have it. */
  @Nullable Site siteOf(NodeId id) {
    SchedulerNode node = scheduler.getSchedulerNode(id);
    return node == null ? null : siteOf(node);
  }

  /** The node's load, or null if it takes no opportunistic containers now. */
  @Nullable NodeLoad loadOf(NodeId id) {
    SchedulerNode node = scheduler.getSchedulerNode(id);
    return node == null ? null : loadOf(node);
  }

  @Nullable NodeLoad loadOf(SchedulerNode node) {
    if (node.getRMNode().getState() != NodeState.RUNNING
        || DrainMark.isOn(node.getNodeID().getHost(), context.getNodeAttributesManager())) {
      return null;
    }
    // A dead node stays RUNNING for minutes, and would look ever more idle beside the others.
    if (pauses.isSilent(
        node.getLastHeartbeatMonotonicTime(), clock.monotonicMillis(), silenceMillis)) {
      return null;
    }
    OpportunisticContainersStatus status = node.getRMNode().getOpportunisticContainersStatus();
    // A NodeManager with no queue kills every opportunistic container, even when it is idle.
    if (status == null || (status.getOpportQueueCapacity() <= 0 && !runsWithoutQueue)) {
      return null;
    }
    Size room = Conversions.toSize(node.getTotalResource());
    List<Size> opportunistic = new ArrayList<>();
    List<RMContainer> containers = node.getCopiedListOfRunningContainers();
    unreported.addEnded(node.getNodeID(), containers);
    for (RMContainer container : containers) {
      Size size = Conversions.toSize(container.getContainer().getResource());
      if (container.getExecutionType() == ExecutionType.OPPORTUNISTIC) {
        opportunistic.add(size);
      } else {
        room = room.less(size);
      }
    }
    int limit = Math.max(0, Math.min(queueLimit, status.getOpportQueueCapacity()));
    NodeLoad load = new NodeLoad(siteOf(node), room, limit);
    for (Size size : opportunistic) {
      load = load.plus(size);
    }
    return load;
  }

  private Site siteOf(SchedulerNode node) {
    String partition = node.getPartition();
    return new Site(
        node.getRMNode().getNodeAddress(),
        node.getNodeName(),
        node.getRackName(),
        partition,
        isNonExclusive(partition));
  }

  private boolean isNonExclusive(String partition) {
    try {
      return !partition.isEmpty() && !context.getNodeLabelManager().isExclusiveNodeLabel(partition);
    } catch (IOException e) {
      // The label has just been removed.
      return false;
    }
  }

  private static Pauses listenForPauses(RMContext context, Clock clock) {
    Pauses pauses = new Pauses(longestHeartbeatInterval(context.getYarnConfiguration()));
    EventHandler<RMNodeEvent> listener =
        event -> {
          if (event.getType() == RMNodeEventType.STATUS_UPDATE) {
            pauses.heard(clock.monotonicMillis());
          } else if (event.getType() == RMNodeEventType.STARTED) {
            pauses.joined(clock.monotonicMillis());
          }
        };
    context.getDispatcher().register(RMNodeEventType.class, listener);
    return pauses;
  }

  private static long longestHeartbeatInterval(Configuration conf) {
    long interval =
        conf.getLong(
            YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS,
            YarnConfiguration.DEFAULT_RM_NM_HEARTBEAT_INTERVAL_MS);
    return conf.getBoolean(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_SCALING_ENABLE, false)
        ? Math.max(
            interval, conf.getLong(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MAX_MS, interval))
        : interval;
  }

  /** The ResourceManager trims queues to a length that moves with the load, but not below this. */
  private static int neverTrimmed(Configuration conf) {
    if ("QUEUE_WAIT_TIME"
        .equals(conf.getTrimmed(YarnConfiguration.NM_CONTAINER_QUEUING_LOAD_COMPARATOR))) {
      return Integer.MAX_VALUE;
    }
    return Math.min(
        conf.getInt(
            YarnConfiguration.NM_CONTAINER_QUEUING_MIN_QUEUE_LENGTH,
            YarnConfiguration.DEFAULT_NM_CONTAINER_QUEUING_MIN_QUEUE_LENGTH),
        conf.getInt(
            YarnConfiguration.NM_CONTAINER_QUEUING_MAX_QUEUE_LENGTH,
            YarnConfiguration.DEFAULT_NM_CONTAINER_QUEUING_MAX_QUEUE_LENGTH));
  }
}

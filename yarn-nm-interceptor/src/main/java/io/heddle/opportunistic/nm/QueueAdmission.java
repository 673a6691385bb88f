package io.heddle.opportunistic.nm;

import io.heddle.opportunistic.hadoop.Conversions;
import io.heddle.opportunistic.model.Size;
import java.io.IOException;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.ResourceUtilization;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.nodemanager.Context;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.Container;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.ContainerState;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.monitor.ContainersMonitor;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.scheduler.ContainerScheduler;
import org.apache.hadoop.yarn.server.nodemanager.util.NodeManagerHardwareUtils;

/**
 * Sets the size up to which a NodeManager with a queue starts containers. Without a queue, Hadoop
 * starts every guaranteed container. With one it holds them back beyond the node's size, though the
 * scheduler may have granted more: the default calculator ignores vcores.
 *
 * <p>So the limit is the larger of the node's size and its guaranteed containers' sum, which leaves
 * opportunistic containers no more room than they had. Used on the dispatcher's thread alone.
 */
final class QueueAdmission {
  private static final String QUEUE_POLICY =
      "yarn.nodemanager.opportunistic-containers-queue-policy";
  private static final int BYTES_TO_MB = 20;

  /**
   * Hadoop rounds each container's virtual memory apart, so an exact sum can be a megabyte short.
   */
  private static final Size ROUNDING = new Size(2, 0);

  private final Set<ContainerState> holdingNoRoom =
      EnumSet.of(
          ContainerState.NEW,
          ContainerState.LOCALIZING,
          ContainerState.LOCALIZATION_FAILED,
          ContainerState.DONE);
  private final Context context;
  private final RecoveredContainers recovered;
  private final Map<ContainerId, Size> guaranteed = new HashMap<>();
  private Size nodeSize = Size.ZERO;
  private Size limit = Size.ZERO;

  QueueAdmission(Context context) throws IOException {
    this.context = context;
    Configuration conf = context.getConf();
    UnstartedContainers.handBack(
        context.getNMStateStore(),
        new Size(
            NodeManagerHardwareUtils.getContainerMemoryMB(conf),
            NodeManagerHardwareUtils.getVCores(conf)));
    this.recovered = new RecoveredContainers(context);
  }

  static boolean isNeeded(Configuration conf) {
    return conf.getInt(YarnConfiguration.NM_OPPORTUNISTIC_CONTAINERS_MAX_QUEUE_LENGTH, 0) > 0
        || "BY_RESOURCES".equals(conf.getTrimmed(QUEUE_POLICY));
  }

  /** Runs after a container's transition, and before Hadoop's scheduler hears of it. */
  void changed(Container container, ContainerState before, ContainerState state)
      throws IOException {
    ContainerScheduler scheduler = context.getContainerManager().getContainerScheduler();
    if (holdingNoRoom.contains(state)
        || container.getContainerTokenIdentifier().getExecutionType() != ExecutionType.GUARANTEED) {
      guaranteed.remove(container.getContainerId());
    } else {
      guaranteed.put(container.getContainerId(), Conversions.toSize(container.getResource()));
    }
    recovered.changed(container, state, scheduler);

    ContainersMonitor monitor = scheduler.getContainersMonitor();
    Size current =
        new Size(
            monitor.getPmemAllocatedForContainers() >> BYTES_TO_MB,
            monitor.getVCoresAllocatedForContainers());
    if (!current.equals(limit)) {
      // Hadoop has set it: at the start, or for an administrator's update.
      nodeSize = current;
    }
    limit = larger(nodeSize, guaranteed.values().stream().reduce(ROUNDING, Size::plus));
    if (recovered.wantRoomTwice()) {
      ResourceUtilization used = scheduler.getCurrentUtilization();
      Size once = larger(limit, new Size(used.getPhysicalMemory(), Math.round(used.getCPU())));
      limit = once.plus(once);
    }
    if (!limit.equals(current)) {
      monitor.setAllocatedResourcesForContainers(Conversions.toResource(limit));
    }
    recovered.requeue(scheduler);
    UnstartedContainers.noteEnd(container, before, state, context.getNMStateStore());
  }

  private static Size larger(Size one, Size other) {
    return new Size(Math.max(one.memoryMb, other.memoryMb), Math.max(one.vcores, other.vcores));
  }
}

package io.heddle.rm.feature.usage;

import io.heddle.rm.hadoop.ResizeBooks;
import io.heddle.rm.history.Role;
import io.heddle.rm.history.Size;
import io.heddle.rm.nodes.Clock;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.server.api.protocolrecords.NMContainerStatus;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptImpl;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.jspecify.annotations.Nullable;

/**
 * Tells accounts of Hadoop's containers. No one event covers them all: a guaranteed container is
 * counted from its commit, a recovered one when its node joins, and an opportunistic one, from its
 * creation, wherever it is first seen. Every end reaches the ResourceManager's dispatcher.
 */
final class ContainerNews {
  /** The exit of a process that was killed, as the kernel does when memory runs out. */
  private static final int KILLED_BY_SIGNAL = 137;

  private final CapacityScheduler scheduler;
  private final Map<ApplicationId, Account> accounts;
  private final Clock clock;

  ContainerNews(CapacityScheduler scheduler, Map<ApplicationId, Account> accounts, Clock clock) {
    this.scheduler = scheduler;
    this.accounts = accounts;
    this.clock = clock;
  }

  static Size sizeOf(Resource resource) {
    ResourceInformation[] amounts = resource.getResources();
    long gpus = 0;
    for (int type = Resource.VCORES_INDEX + 1; type < amounts.length; type++) {
      gpus +=
          amounts[type].getName().equals(ResourceInformation.GPU_URI)
              ? amounts[type].getValue()
              : 0;
    }
    return new Size(resource.getMemorySize(), resource.getVirtualCores(), gpus);
  }

  /** Whether what an attempt asks for, or is granted, under this priority is its master. */
  static boolean isMaster(@Nullable FiCaSchedulerApp app, Priority priority) {
    return priority.equals(RMAppAttemptImpl.AM_CONTAINER_PRIORITY)
        && app != null
        && app.isWaitingForAMContainer();
  }

  private static long keyOf(ContainerId id) {
    return HeldContainers.keyOf(id.getApplicationAttemptId().getAttemptId(), id.getContainerId());
  }

  private @Nullable Account accountOf(ContainerId id) {
    return accounts.get(id.getApplicationAttemptId().getApplicationId());
  }

  void committed(FiCaSchedulerApp app, RMContainer container) {
    if (ResizeBooks.isGrowth(container)) {
      // Once promoted, it would no longer be taken for one that was never committed.
      seen(app.getRMContainer(container.getAllocatedSchedulerKey().getContainerToUpdate()));
    }
    start(container, isMaster(app, container.getAllocatedPriority()), clock.wallMillis());
  }

  /** Counts the container if it is opportunistic, and new to its account. */
  void seen(@Nullable RMContainer container) {
    if (container != null
        && container.getExecutionType() == ExecutionType.OPPORTUNISTIC
        // Such a one only stands in for another while that shrinks or is demoted.
        && container.getState() != RMContainerState.NEW) {
      start(container, false, clock.startOf(container));
    }
  }

  void recovered(NodeId node, List<NMContainerStatus> reports) {
    Map<Account, Boolean> inherits = new HashMap<>();
    for (NMContainerStatus report : reports) {
      RMContainer container = scheduler.getRMContainer(report.getContainerId());
      Account account = accountOf(report.getContainerId());
      if (container != null && account != null) {
        start(
            container,
            container.isAMContainer(),
            inherits.computeIfAbsent(account, one -> one.inheritsFrom(node))
                ? Math.max(account.job.submittedAt, clock.startOf(container))
                : clock.wallMillis());
      }
    }
  }

  private void start(RMContainer container, boolean master, long at) {
    Account account = accountOf(container.getContainerId());
    // Growth counts once it is part of the container that asked for it.
    if (account == null || ResizeBooks.isGrowth(container)) {
      return;
    }
    Role role = Role.of(account.job.type, master, container.getAllocatedPriority().getPriority());
    Size size = sizeOf(container.getContainer().getResource());
    synchronized (account) {
      // Otherwise its end may have been announced already.
      if (!container.completed()) {
        account.containers.started(keyOf(container.getContainerId()), role, size, at);
      }
    }
  }

  void ended(ContainerStatus status) {
    Account account = accountOf(status.getContainerId());
    if (account != null) {
      HeldContainers.End end = endOf(status.getExitStatus());
      synchronized (account) {
        account.containers.ended(keyOf(status.getContainerId()), end, clock.wallMillis());
      }
    }
  }

  private static HeldContainers.End endOf(int exitStatus) {
    switch (exitStatus) {
      case ContainerExitStatus.PREEMPTED:
      case ContainerExitStatus.KILLED_BY_CONTAINER_SCHEDULER:
        return HeldContainers.End.PREEMPTED;
      case ContainerExitStatus.KILLED_EXCEEDED_PMEM:
      case ContainerExitStatus.KILLED_EXCEEDED_VMEM:
      case KILLED_BY_SIGNAL:
        return HeldContainers.End.OUT_OF_MEMORY;
      default:
        return HeldContainers.End.ORDINARY;
    }
  }

  /** Takes in an attempt's opportunistic containers and new sizes, and returns all their keys. */
  Set<Long> read(FiCaSchedulerApp app, Account account) {
    Set<Long> live = new HashSet<>();
    for (RMContainer container : app.getLiveContainersMap().values()) {
      seen(container);
      long key = keyOf(container.getContainerId());
      live.add(key);
      synchronized (account) {
        account.containers.resized(
            key, sizeOf(container.getContainer().getResource()), clock.wallMillis());
      }
    }
    return live;
  }
}

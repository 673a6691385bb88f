package io.heddle.opportunistic.nm;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.server.nodemanager.Context;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.Container;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.ContainerState;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.scheduler.ContainerScheduler;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.scheduler.ContainerSchedulerEvent;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.scheduler.ContainerSchedulerEventType;
import org.apache.hadoop.yarn.server.nodemanager.recovery.NMStateStoreService;
import org.apache.hadoop.yarn.server.nodemanager.recovery.NMStateStoreService.RecoveredContainerState;
import org.apache.hadoop.yarn.server.nodemanager.recovery.NMStateStoreService.RecoveredContainerStatus;
import org.apache.hadoop.yarn.server.nodemanager.recovery.RecoveryIterator;

/**
 * Sees running containers through a restart. Hadoop charges each to the node, and then queues it
 * for the same room again; on a full node it stays there, unwatched, and its end is never reported.
 *
 * <p>{@link QueueAdmission} raises the limit meanwhile. Containers that were queued would start in
 * that room, so they are taken out of the queue until the running ones are through.
 */
final class RecoveredContainers {
  private final Context context;

  /** In the order in which Hadoop recovers them. Emptied at the first transition. */
  private final Map<ContainerId, RecoveredContainerStatus> stored = new LinkedHashMap<>();

  /** Those whose process runs, and that Hadoop does not watch yet. */
  private final Set<ContainerId> unwatched = new HashSet<>();

  private final Map<ContainerId, Container> setAside = new LinkedHashMap<>();

  /** Those of either kind that have got as far as the queue. */
  private final Set<ContainerId> scheduled = new HashSet<>();

  RecoveredContainers(Context context) throws IOException {
    this.context = context;
    storedIn(context.getNMStateStore())
        .forEach(state -> stored.put(state.getContainerId(), state.getStatus()));
  }

  /** The containers that Hadoop is about to recover. */
  static List<RecoveredContainerState> storedIn(NMStateStoreService store) throws IOException {
    List<RecoveredContainerState> all = new ArrayList<>();
    if (store.canRecover()) {
      try (RecoveryIterator<RecoveredContainerState> states = store.getContainerStateIterator()) {
        while (states.hasNext()) {
          all.add(states.next());
        }
      }
    }
    return all;
  }

  void changed(Container container, ContainerState state, ContainerScheduler scheduler) {
    if (!stored.isEmpty()) {
      begin(scheduler);
    }
    ContainerId id = container.getContainerId();
    if (state == ContainerState.SCHEDULED) {
      if (unwatched.contains(id) || setAside.containsKey(id)) {
        scheduled.add(id);
      }
    } else if (state != ContainerState.LOCALIZING && state != ContainerState.NEW) {
      unwatched.remove(id);
      setAside.remove(id);
      scheduled.remove(id);
    }
  }

  /** Whether a running container is in the queue, or about to be. */
  boolean wantRoomTwice() {
    return unwatched.stream().anyMatch(scheduled::contains);
  }

  /** Puts back what was set aside, once every running container is watched. */
  void requeue(ContainerScheduler scheduler) {
    Iterator<Container> containers = setAside.values().iterator();
    while (unwatched.isEmpty() && containers.hasNext()) {
      Container container = containers.next();
      if (scheduled.remove(container.getContainerId())) {
        containers.remove();
        scheduler.handle(
            new ContainerSchedulerEvent(container, ContainerSchedulerEventType.SCHEDULE_CONTAINER));
      }
    }
  }

  private void begin(ContainerScheduler scheduler) {
    stored.forEach(
        (id, status) -> {
          Container container = context.getContainers().get(id);
          if (container == null) {
            return;
          }
          if (status == RecoveredContainerStatus.LAUNCHED) {
            unwatched.add(id);
          } else if (status == RecoveredContainerStatus.QUEUED
              && container.getContainerTokenIdentifier().getExecutionType()
                  == ExecutionType.OPPORTUNISTIC) {
            setAside.put(id, container);
            // None that would have started is left, so this only takes it out of the queue.
            scheduler.handle(
                new ContainerSchedulerEvent(
                    container, ContainerSchedulerEventType.CONTAINER_COMPLETED));
          }
        });
    stored.clear();
  }
}

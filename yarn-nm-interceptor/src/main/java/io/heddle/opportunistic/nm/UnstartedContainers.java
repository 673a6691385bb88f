package io.heddle.opportunistic.nm;

import io.heddle.opportunistic.model.Size;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.Container;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.ContainerState;
import org.apache.hadoop.yarn.server.nodemanager.recovery.NMStateStoreService;
import org.apache.hadoop.yarn.server.nodemanager.recovery.NMStateStoreService.RecoveredContainerState;
import org.apache.hadoop.yarn.server.nodemanager.recovery.NMStateStoreService.RecoveredContainerStatus;

/** Ends, in the state store, the queued containers that a restart must not launch. */
final class UnstartedContainers {
  private static final String HANDED_BACK =
      "The NodeManager restarted while this container was queued; ask for another.";

  private UnstartedContainers() {}

  /** Hadoop stores the end of launched containers alone, and would bring the others back. */
  static void noteEnd(
      Container container, ContainerState before, ContainerState after, NMStateStoreService store)
      throws IOException {
    if (after == ContainerState.DONE
        && before != ContainerState.NEW
        && container.getContainerLaunchTime() == 0) {
      store.storeContainerCompleted(
          container.getContainerId(), container.cloneAndGetContainerStatus().getExitStatus());
    }
  }

  /**
   * Before recovery, hands back the queued containers that Hadoop cannot start. It launches them
   * without their local resources, and where there is room, before they are ready: those fail, or
   * hold their room for ever. Frameworks count no failure for a preempted container.
   */
  static void handBack(NMStateStoreService store, Size nodeSize) throws IOException {
    List<RecoveredContainerState> states = RecoveredContainers.storedIn(store);
    Size free =
        states.stream()
            .filter(state -> state.getStatus() == RecoveredContainerStatus.LAUNCHED)
            .map(UnstartedContainers::sizeOf)
            .reduce(nodeSize, Size::less);
    for (RecoveredContainerState state : states) {
      if (state.getStatus() == RecoveredContainerStatus.QUEUED
          && (state.getKilled() || hasLocalResources(state) || sizeOf(state).fitsIn(free))) {
        store.storeContainerDiagnostics(state.getContainerId(), new StringBuilder(HANDED_BACK));
        store.storeContainerCompleted(state.getContainerId(), ContainerExitStatus.PREEMPTED);
      }
    }
  }

  private static boolean hasLocalResources(RecoveredContainerState state) {
    return !state.getStartRequest().getContainerLaunchContext().getLocalResources().isEmpty();
  }

  /** A NodeManager admits containers by memory and vcores alone. */
  private static Size sizeOf(RecoveredContainerState state) {
    return new Size(state.getCapability().getMemorySize(), state.getCapability().getVirtualCores());
  }
}

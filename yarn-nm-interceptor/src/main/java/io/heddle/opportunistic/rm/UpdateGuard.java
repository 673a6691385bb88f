package io.heddle.opportunistic.rm;

import io.heddle.opportunistic.hadoop.Conversions;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerUpdateType;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.UpdateContainerError;
import org.apache.hadoop.yarn.api.records.UpdateContainerRequest;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * Refuses the changes to a container that would leave the scheduler's books wrong.
 *
 * <p>Hadoop grows an opportunistic container by calling it guaranteed and charging only the growth.
 * At its end the node and the queue are credited with the whole.
 */
final class UpdateGuard {
  private final CapacityScheduler scheduler;
  private final DeviceGuard devices;

  UpdateGuard(CapacityScheduler scheduler, DeviceGuard devices) {
    this.scheduler = scheduler;
    this.devices = devices;
  }

  /** Takes such updates out of a request, and returns the AM's errors. */
  List<UpdateContainerError> refuse(AllocateRequest request) {
    List<UpdateContainerError> errors = new ArrayList<>();
    List<UpdateContainerRequest> kept = new ArrayList<>();
    for (UpdateContainerRequest update : request.getUpdateRequests()) {
      RMContainer container = scheduler.getRMContainer(update.getContainerId());
      String objection =
          container == null ? null : objectionTo(update.getContainerUpdateType(), container);
      if (objection == null) {
        kept.add(update);
      } else {
        errors.add(UpdateContainerError.newInstance(objection, update));
      }
    }
    if (!errors.isEmpty()) {
      request.setUpdateRequests(kept);
    }
    return errors;
  }

  private @Nullable String objectionTo(ContainerUpdateType type, RMContainer container) {
    if (container.getExecutionType() == ExecutionType.OPPORTUNISTIC) {
      return type == ContainerUpdateType.INCREASE_RESOURCE
          ? "an opportunistic container cannot grow; promote it first"
          : null;
    }
    if (type != ContainerUpdateType.DEMOTE_EXECUTION_TYPE) {
      return null;
    }
    return isGrowing(container.getContainerId())
        ? "a container cannot be demoted while it waits to grow"
        : devices.objectionTo(Conversions.toSize(container.getAllocatedResource()));
  }

  /** Once merged it is emptied or called opportunistic, and another thread releases it. */
  private static boolean isYetToBeMerged(RMContainer growth) {
    return growth.getState() == RMContainerState.ALLOCATED
        && growth.getExecutionType() == ExecutionType.GUARANTEED
        && !Resources.isNone(growth.getAllocatedResource());
  }

  /** A growth is an ask at first, and then a container of its own until the AM is told. */
  private boolean isGrowing(ContainerId id) {
    SchedulerApplicationAttempt attempt = scheduler.getCurrentAttemptForContainer(id);
    return attempt != null
        && Stream.concat(
                attempt.getSchedulerKeys().stream(),
                attempt.getLiveContainers().stream()
                    .filter(UpdateGuard::isYetToBeMerged)
                    .map(RMContainer::getAllocatedSchedulerKey))
            .anyMatch(key -> id.equals(key.getContainerToUpdate()));
  }
}

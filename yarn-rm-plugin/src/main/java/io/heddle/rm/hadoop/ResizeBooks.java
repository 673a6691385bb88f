package io.heddle.rm.hadoop;

import java.util.Iterator;
import java.util.Map;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerUpdateType;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.UpdateContainerRequest;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ContainerUpdates;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * Keeps the books true while containers grow and shrink. Hadoop holds the difference in a container
 * of its own, and changes the size only when the AM next calls. It does not expect anything to
 * happen to either container meanwhile.
 */
@InterfaceAudience.Private
public final class ResizeBooks {
  private ResizeBooks() {}

  /** Comes before each call of an AM that resizes containers, under the scheduler's lock. */
  public static void beforeCall(
      CapacityScheduler scheduler, FiCaSchedulerApp app, ContainerUpdates updates) {
    // Lazy preemption may have marked a container since its resize was granted.
    app.getLiveContainersMap()
        .forEach(
            (id, listed) -> {
              if (isGrowth(listed)) {
                PreemptionGuard.unmark(scheduler, app.getRMContainer(targetOf(listed)));
              } else if (!id.equals(listed.getContainerId())) {
                PreemptionGuard.unmark(scheduler, listed);
              }
            });
    promoteInsteadOfGrowing(app, updates);
    updates.getIncreaseRequests().forEach(update -> beforeResize(app, update.getContainerId()));
    refuseDemotionWhileGrowing(app, updates);
    for (Iterator<UpdateContainerRequest> all = updates.getDecreaseRequests().iterator();
        all.hasNext(); ) {
      UpdateContainerRequest update = all.next();
      if (hasUnseenGrowth(app, update.getContainerId())) {
        all.remove();
        refuse(update, updates);
      } else {
        beforeResize(app, update.getContainerId());
        PreemptionGuard.unmark(scheduler, app.getRMContainer(update.getContainerId()));
      }
    }
  }

  /**
   * Hadoop answers an ask to grow an opportunistic container by promoting it at its old size. It
   * charges only the growth, and credits the whole at the end. A true promotion charges the whole.
   */
  private static void promoteInsteadOfGrowing(FiCaSchedulerApp app, ContainerUpdates updates) {
    for (Iterator<UpdateContainerRequest> all = updates.getIncreaseRequests().iterator();
        all.hasNext(); ) {
      UpdateContainerRequest growth = all.next();
      RMContainer container = app.getRMContainer(growth.getContainerId());
      if (container != null && container.getExecutionType() == ExecutionType.OPPORTUNISTIC) {
        all.remove();
        updates
            .getPromotionRequests()
            .add(
                UpdateContainerRequest.newInstance(
                    growth.getContainerVersion(),
                    growth.getContainerId(),
                    ContainerUpdateType.PROMOTE_EXECUTION_TYPE,
                    null,
                    ExecutionType.GUARANTEED));
      }
    }
  }

  /** The growth would later be miscounted in the same way. */
  private static void refuseDemotionWhileGrowing(FiCaSchedulerApp app, ContainerUpdates updates) {
    for (Iterator<UpdateContainerRequest> all = updates.getDemotionRequests().iterator();
        all.hasNext(); ) {
      UpdateContainerRequest demotion = all.next();
      ContainerId id = demotion.getContainerId();
      if (hasUnseenGrowth(app, id)
          || QueueBooks.updatesOf(app).stream()
              .anyMatch(key -> id.equals(key.getContainerToUpdate()))) {
        all.remove();
        refuse(demotion, updates);
      }
    }
  }

  /** Listed as a second growth, an update gets Hadoop's error that another is outstanding. */
  private static void refuse(UpdateContainerRequest update, ContainerUpdates updates) {
    updates.getIncreaseRequests().add(update);
  }

  /**
   * Whether a container was granted growth of which its AM has not heard. If it shrank now, Hadoop
   * would throw in this call of the AM and in every later one.
   */
  public static boolean hasUnseenGrowth(FiCaSchedulerApp app, ContainerId container) {
    return app.getLiveContainers().stream()
        .anyMatch(
            one ->
                isGrowth(one)
                    && container.equals(targetOf(one))
                    && !Resources.isNone(one.getAllocatedResource()));
  }

  /**
   * Withdraws the ask for growth that a resize replaces. Hadoop would do that by granting it to no
   * one, which stays in the queues' metrics.
   */
  public static void beforeResize(FiCaSchedulerApp app, ContainerId container) {
    for (SchedulerRequestKey key : QueueBooks.updatesOf(app)) {
      if (key.getContainerToUpdate().equals(container)) {
        QueueBooks.withdraw(app, key);
      }
    }
  }

  /**
   * Comes before Hadoop goes through an application's containers. It holds the room that a
   * container gives up in a container of its own, but lists the one that shrinks under that id.
   */
  public static void listShrinkage(CapacityScheduler scheduler, FiCaSchedulerApp app) {
    Map<ContainerId, RMContainer> live = app.getLiveContainersMap();
    live.forEach(
        (id, listed) -> {
          FiCaSchedulerNode node =
              id.equals(listed.getContainerId()) ? null : scheduler.getNode(listed.getNodeId());
          if (node != null) {
            node.getCopiedListOfRunningContainers().stream()
                .filter(one -> one.getContainerId().equals(id))
                .forEach(shrinkage -> live.replace(id, shrinkage));
          }
        });
  }

  /**
   * Follows the end of a container. If that was growth which the AM has not yet heard of, Hadoop
   * would still add it to the container that asked, with no charge.
   */
  public static void afterEnd(RMContainer container) {
    if (container.completed() && isGrowth(container)) {
      container.getContainer().setResource(Resource.newInstance(0, 0));
    }
  }

  /** Whether a container only holds room for another's growth or promotion. */
  public static boolean isGrowth(RMContainer container) {
    SchedulerRequestKey key = container.getAllocatedSchedulerKey();
    return key != null && key.getContainerToUpdate() != null;
  }

  private static ContainerId targetOf(RMContainer growth) {
    return growth.getAllocatedSchedulerKey().getContainerToUpdate();
  }
}

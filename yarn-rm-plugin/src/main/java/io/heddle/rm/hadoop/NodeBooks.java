package io.heddle.rm.hadoop;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueResourceQuotas;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceLimits;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.ManagedParentQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeLabelsUpdateSchedulerEvent;
import org.apache.hadoop.yarn.util.resource.Resources;

/** Corrects what Hadoop leaves wrong in the queues when a node joins or gets a new label. */
@InterfaceAudience.Private
public final class NodeBooks {
  private NodeBooks() {}

  /** The nodes that an event moves to another partition. */
  public static List<NodeId> relabelledBy(
      NodeLabelsUpdateSchedulerEvent event, CapacityScheduler scheduler) {
    List<NodeId> moved = new ArrayList<>(0);
    event
        .getUpdatedNodeToLabels()
        .forEach(
            (id, labels) -> {
              SchedulerNode node = scheduler.getSchedulerNode(id);
              if (node != null
                  && !node.getPartition()
                      .equals(labels.isEmpty() ? "" : labels.iterator().next())) {
                moved.add(id);
              }
            });
    return moved;
  }

  /**
   * Has Hadoop {@code relabel} nodes. It moves the charge of all that a node lists, even of
   * containers that have ended or are opportunistic, and of none that is killable. It leaves the
   * queues' metrics as they were.
   */
  public static void relabel(
      CapacityScheduler scheduler, Collection<NodeId> nodes, Runnable relabel) {
    Map<FiCaSchedulerNode, String> before = new HashMap<>();
    for (NodeId id : nodes) {
      FiCaSchedulerNode node = scheduler.getNode(id);
      if (node != null) {
        before.put(node, node.getPartition());
        forEachUnlabelled(
            scheduler,
            node,
            (app, container) -> {
              CSQueue queue = (CSQueue) app.getQueue();
              queue.detachContainer(scheduler.getClusterResource(), app, container);
              queue.incUsedResource(node.getPartition(), container.getAllocatedResource(), app);
            });
      }
    }
    relabel.run();
    before.forEach(
        (node, old) -> {
          forEachUnlabelled(
              scheduler,
              node,
              (app, container) -> {
                CSQueue queue = (CSQueue) app.getQueue();
                queue.decUsedResource(node.getPartition(), container.getAllocatedResource(), app);
                queue.attachContainer(scheduler.getClusterResource(), app, container);
              });
          if (!old.equals(node.getPartition())) {
            afterRelabel(scheduler, node, old);
          }
        });
    if (before.entrySet().stream()
        .anyMatch(one -> !one.getValue().isEmpty() && one.getKey().getPartition().isEmpty())) {
      // Hadoop does not list a node that has lost its label, and can throw when it leaves.
      scheduler
          .getNodeTracker()
          .updateNodesPerPartition(
              RMNodeLabelsManager.NO_LABEL,
              scheduler.getAllNodes().stream()
                  .filter(node -> node.getPartition().isEmpty())
                  .map(SchedulerNode::getNodeID)
                  .collect(Collectors.toSet()));
    }
  }

  /**
   * A leaf lists, by partition, its containers that asked for no label. One that is listed under
   * the wrong partition stays for good, and preemption throws once its node has left. Only
   * attaching and detaching change the list.
   */
  private static void forEachUnlabelled(
      CapacityScheduler scheduler,
      FiCaSchedulerNode node,
      BiConsumer<FiCaSchedulerApp, RMContainer> action) {
    for (RMContainer container : node.getCopiedListOfRunningContainers()) {
      FiCaSchedulerApp app = scheduler.getApplicationAttempt(container.getApplicationAttemptId());
      if (app != null
          && app.getRMContainer(container.getContainerId()) != null
          && container.getExecutionType() == ExecutionType.GUARANTEED
          && container.getNodeLabelExpression().isEmpty()) {
        action.accept(app, container);
      }
    }
  }

  private static void afterRelabel(
      CapacityScheduler scheduler, FiCaSchedulerNode node, String old) {
    for (RMContainer container : node.getCopiedListOfRunningContainers()) {
      FiCaSchedulerApp app = scheduler.getApplicationAttempt(container.getApplicationAttemptId());
      if (app == null) {
        continue;
      }
      CSQueue queue = (CSQueue) app.getQueue();
      if (app.getRMContainer(container.getContainerId()) == null
          || container.getExecutionType() != ExecutionType.GUARANTEED) {
        app.nodePartitionUpdated(container, node.getPartition(), old);
        continue;
      }
      QueueBooks.moveMetrics(queue, app, container, old, node.getPartition());
      if (node.getKillableContainers().containsKey(container.getContainerId())) {
        QueueBooks.recount(scheduler, container, old, queue, node.getPartition(), queue);
      }
    }
  }

  /**
   * Follows a node's joining. After a restart, a fair queue would order its jobs as if they held
   * nothing.
   */
  public static void afterJoining(CapacityScheduler scheduler, NodeId id) {
    FiCaSchedulerNode node = scheduler.getNode(id);
    for (RMContainer container :
        node == null
            ? Collections.<RMContainer>emptyList()
            : node.getCopiedListOfRunningContainers()) {
      QueueBooks.reorder(scheduler.getCurrentAttemptForContainer(container.getContainerId()));
    }
    if (scheduler.getNumClusterNodes() == 1) {
      restoreGuarantees(scheduler, scheduler.getRootQueue());
    }
  }

  /** Follows a submission, which may have created its queue. */
  public static void afterSubmission(CapacityScheduler scheduler, ApplicationId id) {
    SchedulerApplication<FiCaSchedulerApp> app = scheduler.getSchedulerApplications().get(id);
    CSQueue parent = app == null ? null : ((CSQueue) app.getQueue()).getParent();
    if (parent instanceof ManagedParentQueue) {
      restoreGuarantees(scheduler, parent);
    }
    if (app != null && scheduler.getConfiguration().getLazyPreemptionEnabled()) {
      showToLazyPreemption(scheduler, (CSQueue) app.getQueue());
    }
  }

  /** Hadoop learns of a new queue only with a refresh, and until then kills none of its marks. */
  private static void showToLazyPreemption(CapacityScheduler scheduler, CSQueue leaf) {
    CSQueue top = leaf;
    while (QueueGetters.isDynamic(top.getParent())) {
      top = top.getParent();
    }
    scheduler.getPreemptionManager().refreshQueues(top.getParent(), top);
  }

  private static void restoreGuarantees(CapacityScheduler scheduler, CSQueue top) {
    if (!HadoopVersion.IS_3_3 && restoreGuarantees(top)) {
      updateQueues(scheduler);
    }
  }

  /** Has Hadoop work out all queues' limits for the cluster's present size. */
  public static void updateQueues(CapacityScheduler scheduler) {
    Resource cluster = scheduler.getClusterResource();
    scheduler.getRootQueue().updateClusterResource(cluster, new ResourceLimits(cluster));
  }

  /**
   * Gives queues that were created on demand the amounts in their template, while their parent's
   * last. Hadoop counts in shares of the cluster as it then was, and leaves them nothing if that
   * was empty, or has grown since their siblings came.
   *
   * @return whether there were any
   */
  private static boolean restoreGuarantees(CSQueue queue) {
    boolean any = false;
    List<CSQueue> children = queue.getChildQueues();
    for (CSQueue child : children == null ? Collections.<CSQueue>emptyList() : children) {
      any |= restoreGuarantees(child);
    }
    if (children == null || !(queue instanceof ManagedParentQueue)) {
      return any;
    }
    QueueResourceQuotas template = QueueGetters.templateAmountsOf((ManagedParentQueue) queue);
    for (String partition : queue.getNodeLabelsForQueue()) {
      Resource each = template.getConfiguredMinResource(partition);
      Resource left =
          Resources.clone(queue.getQueueResourceQuotas().getConfiguredMinResource(partition));
      children.forEach(
          child ->
              Resources.subtractFrom(
                  left, child.getQueueResourceQuotas().getConfiguredMinResource(partition)));
      for (CSQueue child : children) {
        QueueResourceQuotas own = child.getQueueResourceQuotas();
        if (each.getMemorySize() > 0
            && own.getConfiguredMinResource(partition).getMemorySize() == 0
            && Resources.fitsIn(each, left)) {
          own.setConfiguredMinResource(partition, each);
          Resources.subtractFrom(left, each);
          any = true;
        }
      }
    }
    return any;
  }
}

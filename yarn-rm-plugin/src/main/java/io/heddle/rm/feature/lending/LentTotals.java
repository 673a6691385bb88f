package io.heddle.rm.feature.lending;

import io.heddle.rm.hadoop.NodeBooks;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceOption;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeResourceUpdateEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * Adds lent room to the partitions' totals, from which Hadoop works out every queue's limits.
 *
 * <p>The label manager keeps those totals, and goes through all queues for each change of a node's
 * size. So one node carries a whole partition's lent room there. The scheduler's table of nodes,
 * and with it the maximum allocation, is never told.
 */
final class LentTotals {
  private final CapacityScheduler scheduler;
  private final Map<String, Carrier> carriers = new HashMap<>();

  private volatile @Nullable Resource added;
  private boolean changed;

  LentTotals(CapacityScheduler scheduler) {
    this.scheduler = scheduler;
  }

  boolean isRaised() {
    return added != null;
  }

  /** The cluster's total, given its true one. Needs no lock. */
  Resource including(Resource truth) {
    Resource lent = added;
    return lent == null ? truth : Resources.add(truth, lent);
  }

  Resource addedTo(String partition) {
    Carrier carrier = carriers.get(partition);
    return carrier == null ? Resources.none() : carrier.amount;
  }

  /** Sets what is added to a partition. {@code node} is any of its nodes, of this true size. */
  void set(String partition, Resource amount, NodeId node, Resource trueSize) {
    if (amount.equals(addedTo(partition))) {
      return;
    }
    Carrier old = carriers.remove(partition);
    Carrier carrier =
        old == null
            ? new Carrier(node, trueSize, amount)
            : new Carrier(old.node, old.trueSize, amount);
    if (!amount.equals(Resources.none())) {
      carriers.put(partition, carrier);
    }

    scheduler
        .getRMContext()
        .getNodeLabelManager()
        .activateNode(carrier.node, Resources.add(carrier.trueSize, amount));
    added = carriers.values().stream().map(one -> one.amount).reduce(Resources::add).orElse(null);
    changed = true;
  }

  /** Takes off what a node carries, before it leaves, is resized or changes its partition. */
  void withdrawFrom(NodeId node) {
    new HashMap<>(carriers)
        .forEach(
            (partition, carrier) -> {
              if (carrier.node.equals(node)) {
                set(partition, Resources.createResource(0, 0), node, carrier.trueSize);
              }
            });
  }

  /** Has the queues work out their limits again if any total has changed, and says whether. */
  boolean updateQueues() {
    if (!changed) {
      return false;
    }
    changed = false;
    NodeBooks.updateQueues(scheduler);
    return true;
  }

  /**
   * Resizes a node as Hadoop does, but leaves it to the next heartbeat to find the node overfull:
   * at this moment its borrowed containers would make it seem so.
   */
  void resize(FiCaSchedulerNode node, ResourceOption option) {
    Resource size = option.getResource();
    if (!size.equals(node.getTotalResource())) {
      scheduler.getRMContext().getNodeLabelManager().updateNodeResource(node.getNodeID(), size);
      scheduler.getNodeTracker().removeNode(node.getNodeID());
      node.updateTotalResource(size);
      node.setOvercommitTimeOut(option.getOverCommitTimeout());
      scheduler.getNodeTracker().addNode(node);
    }
  }

  /**
   * A draining node as a running one. Hadoop would resize it to all that it holds, borrowed room
   * included, and its NodeManager would register with that size after a restart.
   */
  static RMNode asRunning(RMNode node) {
    return (RMNode)
        Proxy.newProxyInstance(
            RMNode.class.getClassLoader(),
            new Class<?>[] {RMNode.class},
            (proxy, method, arguments) -> {
              try {
                return method.getName().equals("getState")
                    ? NodeState.RUNNING
                    : method.invoke(node, arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            });
  }

  /** Does for such a node what Hadoop then leaves out. */
  void shrinkDraining(NodeId node, Resource ownUse) {
    scheduler
        .getRMContext()
        .getDispatcher()
        .getEventHandler()
        .handle(new RMNodeResourceUpdateEvent(node, ResourceOption.newInstance(ownUse, 0)));
  }

  private static final class Carrier {
    final NodeId node;
    final Resource trueSize;
    final Resource amount;

    Carrier(NodeId node, Resource trueSize, Resource amount) {
      this.node = node;
      this.trueSize = trueSize;
      this.amount = Resources.clone(amount);
    }
  }
}

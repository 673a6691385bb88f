package io.heddle.tools.bench.soak;

import io.heddle.tools.cluster.sim.SimCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceUsage;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.LeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;

/**
 * One reading of the memory that queues and nodes have booked, beside their containers and asks.
 */
final class Books {
  private static final List<String> PARTITIONS =
      List.of("", Settings.SHARED_LABEL, Settings.OWN_LABEL);

  /** The amounts that are wrong, in words. */
  final List<String> wrongAmounts = new ArrayList<>();

  final List<String> wrongMetrics = new ArrayList<>();

  private final CapacityScheduler scheduler;
  private final boolean empty;
  private final Map<String, Long> sums = new TreeMap<>();

  /** If the cluster should be {@code empty}, every amount but 0 is wrong. */
  Books(SimCluster cluster, boolean empty) {
    this.scheduler = cluster.scheduler();
    this.empty = empty;
    for (SchedulerApplication<FiCaSchedulerApp> app :
        scheduler.getSchedulerApplications().values()) {
      if (app.getCurrentAppAttempt() != null) {
        add(app.getCurrentAppAttempt());
      }
    }
    compare(scheduler.getRootQueue());
    scheduler.getAllNodes().forEach(this::compare);
  }

  /** Hadoop lists a container twice while it shrinks, and once more if it ends meanwhile. */
  static List<RMContainer> containersOf(FiCaSchedulerApp app) {
    return app.getLiveContainers().stream().distinct().filter(one -> !one.completed()).toList();
  }

  boolean areTrue() {
    return wrongAmounts.isEmpty() && wrongMetrics.isEmpty();
  }

  private void add(FiCaSchedulerApp app) {
    CSQueue leaf = (CSQueue) app.getQueue();
    for (RMContainer container : containersOf(app)) {
      addUse(app, partitionOf(container), container.getAllocatedResource());
      FiCaSchedulerNode node = scheduler.getNode(container.getNodeId());
      if (node != null && node.getKillableContainers().containsKey(container.getContainerId())) {
        add(leaf, "killable", node.getPartition(), container.getAllocatedResource());
      }
    }
    for (RMContainer reservation : app.getReservedContainers()) {
      addUse(app, partitionOf(reservation), reservation.getReservedResource());
      add(leaf, "reserved", partitionOf(reservation), reservation.getReservedResource());
    }
    app.getTotalPendingRequestsPerPartition()
        .forEach((partition, pending) -> add(leaf, "pending", partition, pending));
  }

  private void addUse(FiCaSchedulerApp app, String partition, Resource amount) {
    CSQueue leaf = (CSQueue) app.getQueue();
    add(leaf, "used", partition, amount);
    sums.merge(key(leaf, "used by " + app.getUser(), partition), amount.getMemorySize(), Long::sum);
  }

  private void add(CSQueue leaf, String kind, String partition, Resource amount) {
    for (CSQueue queue = leaf; queue != null; queue = queue.getParent()) {
      sums.merge(key(queue, kind, partition), amount.getMemorySize(), Long::sum);
    }
  }

  private String partitionOf(RMContainer container) {
    SchedulerNode node = scheduler.getNode(container.getNodeId());
    if (node == null) {
      wrongAmounts.add(container + " is on " + container.getNodeId() + ", which has left");
      return "";
    }
    return node.getPartition();
  }

  private void compare(CSQueue queue) {
    ResourceUsage usage = queue.getQueueResourceUsage();
    for (String partition : PARTITIONS) {
      compare(key(queue, "used", partition), usage.getUsed(partition));
      compare(key(queue, "reserved", partition), usage.getReserved(partition));
      compare(key(queue, "pending", partition), usage.getPending(partition));
      compare(
          key(queue, "killable", partition),
          scheduler.getPreemptionManager().getKillableResource(queue.getQueuePath(), partition));
      if (queue.getAbstractUsersManager() instanceof UsersManager users) {
        users
            .getUsers()
            .forEach(
                (name, user) ->
                    compare(key(queue, "used by " + name, partition), user.getUsed(partition)));
      }
    }
    // A queue's own metrics are those of the default partition.
    QueueMetrics metrics = queue.getMetrics();
    String path = queue.getQueuePath();
    long reserved = sum(key(queue, "reserved", ""));
    long allocated = sum(key(queue, "used", "")) - reserved;
    note(wrongMetrics, path + " AllocatedMB", metrics.getAllocatedMB(), allocated);
    note(wrongMetrics, path + " ReservedMB", metrics.getReservedMB(), reserved);
    note(wrongMetrics, path + " PendingMB", metrics.getPendingMB(), sum(key(queue, "pending", "")));
    if (queue.getChildQueues() != null) {
      queue.getChildQueues().forEach(this::compare);
    } else if (queue instanceof LeafQueue leaf) {
      leaf.getIgnoreExclusivityRMContainers().forEach(this::checkGuests);
    }
  }

  /**
   * Preemption goes through a queue's unlabelled containers in a partition, and trusts the list.
   */
  private void checkGuests(String partition, Set<RMContainer> guests) {
    for (RMContainer guest : guests) {
      FiCaSchedulerNode node = scheduler.getNode(guest.getAllocatedNode());
      if (node == null
          || !node.getPartition().equals(partition)
          || !(guest.equals(node.getReservedContainer())
              || node.getCopiedListOfRunningContainers().contains(guest))) {
        wrongAmounts.add(
            "%s (%s, for %s) is listed in %s, but is not on %s there"
                .formatted(
                    guest,
                    guest.getState(),
                    guest.getAllocatedSchedulerKey(),
                    partition,
                    guest.getAllocatedNode()));
      }
    }
  }

  private void compare(String key, Resource booked) {
    note(wrongAmounts, key, booked.getMemorySize(), sum(key));
  }

  private void compare(FiCaSchedulerNode node) {
    long listed = 0;
    long live = 0;
    for (RMContainer container : node.getCopiedListOfRunningContainers()) {
      long mb = container.getAllocatedResource().getMemorySize();
      listed += mb;
      // A killed container stays on its node's list until the node has reported its end.
      live += container.completed() ? 0 : mb;
    }
    String name = node.getNodeName();
    long allocated = node.getAllocatedResource().getMemorySize();
    note(wrongAmounts, name + " allocated", allocated, empty ? 0 : listed);
    note(
        wrongAmounts,
        name + " unallocated",
        node.getUnallocatedResource().getMemorySize(),
        node.getTotalResource().getMemorySize() - allocated);
    if (live > (empty ? 0 : Settings.MEMORY_RATIO * Machines.NODE_MB)) {
      wrongAmounts.add(name + " runs " + live + " MB");
    }
    if (empty && node.getReservedContainer() != null) {
      wrongAmounts.add(name + " is reserved for " + node.getReservedContainer());
    }
  }

  private long sum(String key) {
    return empty ? 0 : sums.getOrDefault(key, 0L);
  }

  private static void note(List<String> wrong, String what, long booked, long right) {
    if (booked != right) {
      wrong.add("%s is %d MB, not %d".formatted(what, booked, right));
    }
  }

  private static String key(CSQueue queue, String kind, String partition) {
    return queue.getQueuePath() + " " + kind + (partition.isEmpty() ? "" : " in " + partition);
  }
}

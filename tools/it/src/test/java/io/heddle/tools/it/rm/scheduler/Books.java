package io.heddle.tools.it.rm.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceUsage;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;

/** Holds each queue's used, reserved and pending memory against the sum over its applications. */
final class Books {
  private Books() {}

  static void check(SimCluster cluster, List<SimApp> apps) {
    Map<String, Long> expected = new TreeMap<>();
    for (SimApp each : apps) {
      FiCaSchedulerApp app = cluster.scheduler().getApplicationAttempt(each.attemptId());
      CSQueue leaf = (CSQueue) app.getQueue();
      for (RMContainer container : app.getLiveContainers()) {
        SchedulerNode node = cluster.scheduler().getNode(container.getNodeId());
        add(expected, leaf, "used", node.getPartition(), container.getAllocatedResource());
        if (((FiCaSchedulerNode) node)
            .getKillableContainers()
            .containsKey(container.getContainerId())) {
          add(expected, leaf, "killable", node.getPartition(), container.getAllocatedResource());
        }
      }
      for (RMContainer reservation : app.getReservedContainers()) {
        String partition =
            cluster.scheduler().getNode(reservation.getReservedNode()).getPartition();
        add(expected, leaf, "used", partition, reservation.getReservedResource());
        add(expected, leaf, "reserved", partition, reservation.getReservedResource());
      }
      app.getTotalPendingRequestsPerPartition()
          .forEach((partition, pending) -> add(expected, leaf, "pending", partition, pending));
    }
    Map<String, Long> actual = new TreeMap<>();
    read(cluster, cluster.scheduler().getRootQueue(), actual);
    expected.values().removeIf(amount -> amount == 0);
    actual.values().removeIf(amount -> amount == 0);
    assertThat(actual).isEqualTo(expected);
  }

  private static void add(
      Map<String, Long> books, CSQueue leaf, String kind, String partition, Resource amount) {
    for (CSQueue queue = leaf; queue != null; queue = queue.getParent()) {
      books.merge(key(queue, kind, partition), amount.getMemorySize(), Long::sum);
    }
  }

  private static void read(SimCluster cluster, CSQueue queue, Map<String, Long> books) {
    ResourceUsage usage = queue.getQueueResourceUsage();
    for (String partition : History.PARTITIONS) {
      Resource killable =
          cluster
              .scheduler()
              .getPreemptionManager()
              .getKillableResource(queue.getQueuePath(), partition);
      books.put(key(queue, "used", partition), usage.getUsed(partition).getMemorySize());
      books.put(key(queue, "reserved", partition), usage.getReserved(partition).getMemorySize());
      books.put(key(queue, "pending", partition), usage.getPending(partition).getMemorySize());
      books.put(key(queue, "killable", partition), killable.getMemorySize());
    }
    if (queue.getChildQueues() != null) {
      queue.getChildQueues().forEach(child -> read(cluster, child, books));
    }
  }

  private static String key(CSQueue queue, String kind, String partition) {
    return queue.getQueuePath() + " " + kind + " in '" + partition + "'";
  }
}

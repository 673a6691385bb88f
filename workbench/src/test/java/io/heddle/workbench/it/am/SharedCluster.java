package io.heddle.workbench.it.am;

import static io.heddle.workbench.it.am.Framework.wholeHost;

import io.heddle.workbench.cluster.sim.SimCluster;
import io.heddle.workbench.cluster.sim.SimNode;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.api.records.OpportunisticContainersStatus;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;

/**
 * One stock cluster for a class's tests. It has ten plain hosts of 8 GB in racks of 4, and two of
 * 16 GB labelled "ssd". The queue "small" may use 5 GB and no label.
 */
abstract class SharedCluster {
  private static final String ROOT = "yarn.scheduler.capacity.root.";

  static SimCluster cluster;
  static List<SimNode> hosts;
  static List<SimNode> labelled;

  private final List<AutoCloseable> opened = new ArrayList<>();

  @BeforeAll
  static void startCluster() throws IOException {
    cluster =
        SimCluster.builder()
            .hostsPerRack(4)
            .set(YarnConfiguration.NODE_LABELS_ENABLED, true)
            .set(YarnConfiguration.RM_SCHEDULER_MAXIMUM_ALLOCATION_MB, 16_384)
            .set(YarnConfiguration.OPPORTUNISTIC_CONTAINER_ALLOCATION_ENABLED, true)
            .set(YarnConfiguration.NM_CONTAINER_QUEUING_SORTING_NODES_INTERVAL_MS, 50)
            .set(ROOT + "queues", "default,small")
            .set(ROOT + "default.capacity", 93.75)
            .set(ROOT + "default.user-limit-factor", 2)
            .set(ROOT + "small.capacity", 6.25)
            .set(ROOT + "small.maximum-capacity", 6.25)
            .set(ROOT + "small.accessible-node-labels", "spare")
            .set(ROOT + "accessible-node-labels.ssd.capacity", 100)
            .set(ROOT + "default.accessible-node-labels", "ssd")
            .set(ROOT + "default.accessible-node-labels.ssd.capacity", 100)
            .start();
    hosts = cluster.addNodes(10, wholeHost());
    labelled = cluster.addNodes(2, Resource.newInstance(16_384, 8));
    var labels = cluster.context().getNodeLabelManager();
    labels.addToCluserNodeLabels(List.of(NodeLabel.newInstance("ssd")));
    for (SimNode node : labelled) {
      labels.replaceLabelsOnNode(Map.of(node.id(), Set.of("ssd")));
    }
    OpportunisticContainersStatus queue = OpportunisticContainersStatus.newInstance();
    queue.setOpportQueueCapacity(10);
    for (SimNode node : hosts) {
      node.report(status -> status.setOpportunisticContainersStatus(queue));
    }
    cluster.heartbeatAll();
  }

  @AfterAll
  static void stopCluster() {
    cluster.close();
  }

  @AfterEach
  void closeAll() throws Exception {
    while (!opened.isEmpty()) {
      opened.remove(opened.size() - 1).close();
    }
  }

  <T extends AutoCloseable> T closeLater(T closeable) {
    opened.add(closeable);
    return closeable;
  }

  Framework framework(Duration pace) {
    return closeLater(new Framework(cluster, pace));
  }

  /** Takes a host out of the cluster until the test ends. */
  void lose(SimNode node) {
    node.unregister();
    cluster.drain();
    closeLater(
        () -> {
          node.register();
          cluster.drain();
        });
  }

  static List<String> names(SimNode... nodes) {
    return List.of(nodes).stream().map(SimNode::host).toList();
  }
}

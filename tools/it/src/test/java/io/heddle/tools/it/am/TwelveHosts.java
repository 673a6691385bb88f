package io.heddle.tools.it.am;

import static io.heddle.tools.it.am.Framework.wholeHost;

import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.it.fixture.TestCluster;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.api.records.OpportunisticContainersStatus;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * One stock cluster for a class's tests. It has ten plain hosts of 8 GB in racks of 4, and two of
 * 16 GB labelled "ssd". The queue "small" may use 5 GB and no label.
 */
abstract class TwelveHosts {
  private static final String ROOT = "yarn.scheduler.capacity.root.";

  @RegisterExtension
  static final TestCluster FIXTURE =
      new TestCluster(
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
              .set(ROOT + "default.accessible-node-labels.ssd.capacity", 100));

  static SimCluster cluster;
  static List<SimNode> hosts;
  static List<SimNode> labelled;

  @BeforeAll
  static void addHosts() throws IOException {
    cluster = FIXTURE.sim();
    hosts = cluster.addNodes(10, wholeHost());
    labelled = cluster.addNodes(2, Resource.newInstance(16_384, 8));
    cluster.admin().addLabel("ssd", true);
    for (SimNode node : labelled) {
      cluster.admin().label(node.host(), "ssd");
    }
    OpportunisticContainersStatus queue = OpportunisticContainersStatus.newInstance();
    queue.setOpportQueueCapacity(10);
    for (SimNode node : hosts) {
      node.report(status -> status.setOpportunisticContainersStatus(queue));
    }
    cluster.heartbeatAll();
  }

  Framework framework(Duration pace) {
    return FIXTURE.closeLater(new Framework(cluster, pace));
  }

  /** Takes a host out of the cluster until the test ends. */
  static void lose(SimNode node) {
    node.unregister();
    cluster.drain();
  }

  static List<String> names(SimNode... nodes) {
    return List.of(nodes).stream().map(SimNode::host).toList();
  }
}

package io.heddle.tools.selftest;

import static io.heddle.tools.selftest.Probe.expect;
import static io.heddle.tools.selftest.Stories.CAPACITY;
import static io.heddle.tools.selftest.Stories.anywhere;
import static io.heddle.tools.selftest.Stories.gb;
import static io.heddle.tools.selftest.Stories.nodesOf;
import static io.heddle.tools.selftest.Stories.obtain;

import io.heddle.rm.HeddleScheduler;
import io.heddle.rm.config.PolicySettings;
import io.heddle.rm.policy.PackPolicy;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;

/** Whose turn it is. */
final class QueueStories {
  private static final String ROOT = CAPACITY + "root.";

  private QueueStories() {}

  /** A vendor may have changed the arithmetic, so its own scheduler says what is right. */
  static void sharesAreStocks(SimCluster.Builder builder) {
    expect("Containers of each application", shares(builder), shares(SimCluster.builder()));
  }

  /** First the queues' order decides, and then one's maximum and another's user limit. */
  private static List<Integer> shares(SimCluster.Builder builder) {
    builder
        .set(Scheme.OFF_SWITCH_PER_HEARTBEAT, 100)
        .set(ROOT + "queues", "a,b,c")
        .set(ROOT + "a.capacity", 20)
        .set(ROOT + "a.maximum-capacity", 35)
        .set(ROOT + "a.user-limit-factor", 5)
        .set(ROOT + "b.capacity", 30)
        .set(ROOT + "c.capacity", 50)
        .set(ROOT + "c.ordering-policy", "fair");
    try (SimCluster cluster = builder.start()) {
      // The queues admit applications only while the cluster has some size.
      List<SimNode> first = cluster.addNodes(1, gb(40));
      List<SimApp> apps = Stream.of("a", "b", "c", "c").map(cluster::startApp).toList();
      cluster.remove(first);
      apps.forEach(
          app -> app.allocate(anywhere(app.rmApp().getQueue().endsWith("c") ? 15 : 100, 1)));
      List<Integer> shares = new ArrayList<>();
      for (int gigabytes : List.of(40, 160)) {
        cluster.addNode(gb(gigabytes));
        apps.forEach(app -> shares.add(obtain(app).size()));
      }
      return shares;
    }
  }

  /** Two more hosts would hold the 32 GB, but the queue may have only half of the cluster. */
  static void advisedHostsLiftTheLimits(SimCluster.Builder builder) {
    builder
        .set("heddle.scheduler.autoscale.horizon", 0)
        .set(ROOT + "queues", "a,b")
        .set(ROOT + "a.capacity", 25)
        .set(ROOT + "a.maximum-capacity", 50)
        .set(ROOT + "a.user-limit-factor", 4)
        .set(ROOT + "b.capacity", 75);
    try (SimCluster cluster = builder.start()) {
      cluster.addNode(gb(16));
      SimApp app = cluster.startApp("a");
      expect("Containers on one host", obtain(app, anywhere(8, 4)).size(), 2);
      long advised = ((HeddleScheduler) cluster.scheduler()).adviseOnHosts().hostsNeeded;
      expect("Hosts advised", advised, 3L);
      cluster.addNodes(2, gb(16));
      expect("More containers with one host too few", obtain(app).size(), 4);
      cluster.addNode(gb(16));
      expect("More containers with the last host", obtain(app).size(), 2);
    }
  }

  /**
   * One user is beyond its share in vcores, and one in memory. The least share is an eighth of the
   * cluster, and on seven hosts that is rounded up to what each holds.
   */
  static void advisedHostsFreeUsers(SimCluster.Builder builder) {
    builder
        .dominantResources()
        .set("heddle.scheduler.autoscale.horizon", 0)
        .set(ROOT + "queues", "a,b")
        .set(ROOT + "a.capacity", 50)
        .set(ROOT + "a.minimum-user-limit-percent", 25)
        .set(ROOT + "a.user-limit-factor", 2)
        .set(ROOT + "b.capacity", 50);
    Resource host = Resource.newInstance(4096, 4);
    try (SimCluster cluster = builder.start()) {
      List<SimNode> first = cluster.addNodes(10, host);
      SimApp ann = cluster.startApp("a", "ann");
      SimApp bob = cluster.startApp("a", "bob");
      cluster.remove(first);
      ann.allocate(SimApp.ask(1, Resource.newInstance(1024, 4), 2));
      bob.allocate(SimApp.ask(1, Resource.newInstance(4096, 1), 2));
      cluster.addNodes(4, host);
      expect("Containers on four hosts", obtain(ann).size() + obtain(bob).size(), 2);
      long advised = ((HeddleScheduler) cluster.scheduler()).adviseOnHosts().hostsNeeded;
      expect("Hosts advised", advised, 3L);
      cluster.addNodes(2, host);
      expect("More containers with one host too few", obtain(ann).size() + obtain(bob).size(), 0);
      cluster.addNode(host);
      expect("More containers with the last host", obtain(ann).size() + obtain(bob).size(), 2);
    }
  }

  static void headroomIsSavedUp(SimCluster.Builder builder) {
    builder
        .set("heddle.scheduler.reservations.max-per-application", 0)
        .set(ROOT + "queues", "a,b")
        .set(ROOT + "a.capacity", 50)
        .set(ROOT + "a.user-limit-factor", 2)
        .set(ROOT + "b.capacity", 50);
    try (SimCluster cluster = builder.start()) {
      cluster.addNodes(2, gb(16));
      SimApp small = cluster.startApp("a");
      List<Container> running = obtain(small, anywhere(100, 2));
      cluster.startApp("b").allocate(anywhere(1, 8));
      running.subList(0, 3).forEach(cluster::finish);
      expect("Small containers in the freed room", obtain(small).size(), 0);
    }
  }

  static void templatePolicyWorksOrIsRefused(SimCluster.Builder builder)
      throws IOException, YarnException {
    builder
        .set(CapacitySchedulerConfiguration.MULTI_NODE_SORTING_POLICIES, "pack")
        .set(PolicySettings.PREFIX + "pack.class", PackPolicy.class.getName())
        .set(ROOT + "default.auto-create-child-queue.enabled", true)
        .set(ROOT + "default.leaf-queue-template.capacity", 100)
        .set(CAPACITY + "queue-mappings", "u:ann:default.ann");
    try (SimCluster cluster = builder.start()) {
      try {
        cluster.refreshQueues(
            Map.of(ROOT + "default.leaf-queue-template.multi-node-sorting.policy", "pack"));
      } catch (IOException | YarnException refused) {
        if (ExceptionUtils.getStackTrace(refused).contains("must be unset before Hadoop 3.4")) {
          return;
        }
        throw refused;
      }
      cluster.addNodes(4, gb(8));
      List<Container> granted = cluster.startApp("default", "ann").await(4, anywhere(4, 1));
      expect("Nodes that Pack used", nodesOf(granted), 1);
    }
  }
}

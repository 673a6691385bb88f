package io.heddle.tools.selftest;

import static io.heddle.tools.selftest.Probe.expect;
import static io.heddle.tools.selftest.Stories.CAPACITY;
import static io.heddle.tools.selftest.Stories.anywhere;
import static io.heddle.tools.selftest.Stories.gb;
import static io.heddle.tools.selftest.Stories.obtain;

import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.cluster.sim.SimRacks;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerUpdateType;
import org.apache.hadoop.yarn.api.records.UpdateContainerRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;

/** How room is made, kept and reported. */
final class RoomStories {
  private RoomStories() {}

  static void oneNodeIsCleared(SimCluster.Builder builder) {
    twoQueues(builder)
        .set(YarnConfiguration.RM_SCHEDULER_ENABLE_MONITORS, true)
        .set(CapacitySchedulerConfiguration.PREEMPTION_MONITORING_INTERVAL, 3_600_000)
        .set(CapacitySchedulerConfiguration.PREEMPTION_WAIT_TIME_BEFORE_KILL, 0);
    try (SimCluster cluster = builder.start()) {
      cluster.addNodes(8, gb(16));
      obtain(cluster.startApp("a"), anywhere(1000, 2));
      SimApp owed = cluster.startApp("b");
      owed.allocate(anywhere(1, 8));
      for (int round = 0; round < 2; round++) {
        cluster.runPreemptionPolicy();
        cluster.drain();
      }
      for (int beat = 0; beat < 3; beat++) {
        cluster.heartbeatAll();
      }
      expect("Large containers", obtain(owed).size(), 1);
      expect(
          "Small containers left",
          cluster.scheduler().getQueue("a").getMetrics().getAllocatedContainers(),
          60);
    }
  }

  static void reservationMoves(SimCluster.Builder builder) throws YarnException {
    try (SimCluster cluster = twoQueues(builder).start()) {
      List<SimNode> nodes = cluster.addNodes(3, gb(16));
      obtain(cluster.startApp("a"), anywhere(3, 12));
      SimApp app = cluster.startApp("b");
      app.allocate(anywhere(1, 8));
      CapacityScheduler scheduler = cluster.scheduler();
      RMContainer reservation =
          scheduler.getApplicationAttempt(app.attemptId()).getReservedContainers().get(0);
      for (SimNode node : nodes) {
        scheduler.moveReservedContainer(reservation, scheduler.getNode(node.id()));
        expect("Reserved nodes", cluster.reservedNodes(), List.of(node.id()));
      }
      cluster.admin().move(app.id(), "a");
      expect(
          "MB reserved in the old queue",
          scheduler.getQueue("b").getQueueResourceUsage().getReserved().getMemorySize(),
          0L);
    }
  }

  static void nodeLosesItsLabelAndLeaves(SimCluster.Builder builder) throws IOException {
    try (SimCluster cluster = builder.set(YarnConfiguration.NODE_LABELS_ENABLED, true).start()) {
      String host = SimRacks.host(0, 0);
      cluster.admin().addLabel("x", true);
      cluster.admin().label(host, "x");
      SimNode node = cluster.addNode(host, SimCluster.NODE_PORT, gb(16));
      cluster.admin().label(host, "");
      expect(
          "Nodes listed without a label",
          cluster.scheduler().getNodeTracker().getNodesPerPartition("").size(),
          1);
      node.unregister();
      cluster.drain();
      expect("Nodes left", cluster.scheduler().getNumClusterNodes(), 0);
    }
  }

  static void queuesFollowManyNodes(SimCluster.Builder builder) {
    try (SimCluster cluster = builder.start()) {
      List<SimNode> nodes = cluster.addNodes(20, gb(16));
      cluster.remove(nodes.subList(0, 5));
      expect(
          "Megabytes that the queue is guaranteed",
          cluster.scheduler().getQueue("default").getEffectiveCapacity("").getMemorySize(),
          15 * 16 * 1024L);
      expect("Containers", obtain(cluster.startApp("default"), anywhere(15, 16)).size(), 15);
    }
  }

  static void growthCountsOnce(SimCluster.Builder builder) {
    try (SimCluster cluster = builder.start()) {
      cluster.addNodes(1, gb(16));
      SimApp app = cluster.startApp("default");
      List<Container> both = obtain(app, anywhere(2, 8));
      UpdateContainerRequest growth =
          UpdateContainerRequest.newInstance(
              0, both.get(0).getId(), ContainerUpdateType.INCREASE_RESOURCE, gb(12), null);
      for (int call = 0; call < 2; call++) {
        app.send(AllocateRequest.newBuilder().updateRequests(List.of(growth)).build());
      }
      cluster.finish(both.get(1));
      obtain(app);
      expect("MB allocated", cluster.scheduler().getRootQueueMetrics().getAllocatedMB(), 12_288L);
    }
  }

  static void gangComesWhole(SimCluster.Builder builder) {
    try (SimCluster cluster = builder.start()) {
      cluster.addNodes(2, gb(16));
      Container inTheWay = obtain(cluster.startApp("default"), anywhere(1, 16)).get(0);
      SimApp gang = cluster.submit("user", app -> app.setApplicationTags(Set.of("heddle.gang=2")));
      gang.register();
      gang.allocate(anywhere(2, 16));
      cluster.heartbeatUntil(
          "the diagnostics to name the wait",
          () -> gang.rmApp().getDiagnostics().indexOf("Heddle: it has waited") >= 0);
      expect("Containers of half a gang", obtain(gang, anywhere(2, 16)).size(), 0);
      cluster.finish(inTheWay);
      expect("Containers of the whole gang", obtain(gang).size(), 2);
    }
  }

  private static SimCluster.Builder twoQueues(SimCluster.Builder builder) {
    builder.set(CAPACITY + "root.queues", "a,b");
    for (String queue : List.of("root.a", "root.b")) {
      builder
          .set(CAPACITY + queue + ".capacity", 50)
          .set(CAPACITY + queue + ".user-limit-factor", 2);
    }
    return builder;
  }
}

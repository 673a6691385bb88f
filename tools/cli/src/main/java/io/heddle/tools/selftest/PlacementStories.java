package io.heddle.tools.selftest;

import static io.heddle.tools.selftest.Probe.expect;
import static io.heddle.tools.selftest.Stories.PACK;
import static io.heddle.tools.selftest.Stories.anywhere;
import static io.heddle.tools.selftest.Stories.gb;
import static io.heddle.tools.selftest.Stories.nodesOf;
import static io.heddle.tools.selftest.Stories.obtain;

import io.heddle.tools.cluster.Await;
import io.heddle.tools.cluster.Master;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.ResourceSizing;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.api.resource.PlacementConstraints;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;

/** Which node a container gets, and when. */
final class PlacementStories {
  private static final String LOCALITY_WAIT = "heddle.scheduler.locality-wait";

  private PlacementStories() {}

  static void policyChoosesTheNode(SimCluster.Builder builder) {
    try (SimCluster cluster = builder.setAll(PACK).start()) {
      expectPacking(cluster);
    }
  }

  static void grantsComeInTheCall(SimCluster.Builder builder) {
    try (SimCluster cluster = builder.start()) {
      cluster.addNodes(2, gb(8));
      AllocateResponse reply =
          cluster.startApp("default").allocate(List.of(anywhere(4, 1)), List.of());
      expect("Containers", reply.getAllocatedContainers().size(), 4);
      expect("NM tokens", reply.getNMTokens().size(), 2);
      expect("Headroom in GB", reply.getAvailableResources().getMemorySize() / 1024, 12L);
    }
  }

  static void eventsArrive(SimCluster.Builder builder) {
    try (SimCluster cluster = builder.start()) {
      cluster.addNodes(4, gb(4));
      SimApp app = cluster.startApp("default");
      obtain(app, anywhere(16, 1)).forEach(cluster::finish);
      expect("Nodes known to have run it", app.rmApp().getRanNodes().size(), 4);
      expect("Ends", app.send(Master.request()).getCompletedContainersStatuses().size(), 16);
    }
  }

  static void constraintsHold(SimCluster.Builder builder) {
    builder
        .setAll(PACK)
        .set(
            YarnConfiguration.RM_PLACEMENT_CONSTRAINTS_HANDLER,
            YarnConfiguration.SCHEDULER_RM_PLACEMENT_CONSTRAINTS_HANDLER);
    try (SimCluster cluster = builder.start()) {
      cluster.addNodes(3, gb(8));
      SimApp app = cluster.startApp("default");
      AllocateRequest request = Master.request();
      request.setSchedulingRequests(
          List.of(
              SchedulingRequest.newBuilder()
                  .priority(Priority.newInstance(1))
                  .allocationTags(Set.of("server"))
                  .resourceSizing(ResourceSizing.newInstance(4, gb(1)))
                  .placementConstraintExpression(
                      PlacementConstraints.targetNotIn(
                              PlacementConstraints.NODE,
                              PlacementConstraints.PlacementTargets.allocationTag("server"))
                          .build())
                  .build()));
      List<Container> granted = new ArrayList<>(app.send(request).getAllocatedContainers());
      granted.addAll(obtain(app));
      expect("Servers that keep apart", granted.size(), 3);
      expect("Their nodes", nodesOf(granted), 3);
    }
  }

  /** Hadoop's loop would give up on the host after as many heartbeats as there are nodes. */
  static void hadoopsLoopIsOff(SimCluster.Builder builder) {
    builder
        .set(LOCALITY_WAIT, "1h")
        .set(CapacitySchedulerConfiguration.SCHEDULE_ASYNCHRONOUSLY_ENABLE, true);
    try (SimCluster cluster = builder.start()) {
      expect("Containers off their host", obtain(askForAFullHost(cluster)).size(), 0);
    }
  }

  static void localityWaitEnds(SimCluster.Builder builder) {
    try (SimCluster cluster = builder.set(LOCALITY_WAIT, "200ms").start()) {
      SimApp app = askForAFullHost(cluster);
      Await.until("a container on another host", () -> !app.allocate().isEmpty());
    }
  }

  static void withdrawnPlacesAreForgotten(SimCluster.Builder builder) {
    try (SimCluster cluster = builder.start()) {
      SimNode node = cluster.addNode(gb(8));
      SimApp app = cluster.startApp("default");
      ResourceRequest host = anywhere(0, 8);
      host.setResourceName(node.host());
      expect("containers", app.allocate(host, anywhere(2, 8)).size(), 1);
      expect(
          "the places left in the ask",
          cluster.scheduler().getPendingResourceRequestsForAttempt(app.attemptId()).stream()
              .map(ResourceRequest::getResourceName)
              .toList(),
          List.of(ResourceRequest.ANY));
    }
  }

  static void masterNeedsNoHeartbeat(SimCluster.Builder builder) {
    try (SimCluster cluster = builder.start()) {
      cluster.addNode(gb(8));
      RMApp app = cluster.submit("user", submission -> submission.setUnmanagedAM(false)).rmApp();
      Await.until(
          "the AM's container", () -> app.getCurrentAppAttempt().getMasterContainer() != null);
    }
  }

  /**
   * Half of the large containers find no room. Hadoop 3.3 would reserve a node, and never come back
   * to it.
   */
  static void stockFollowsAPolicy(SimCluster.Builder builder) {
    builder
        .setAll(PACK)
        .set(YarnConfiguration.RM_SCHEDULER, YarnConfiguration.DEFAULT_RM_SCHEDULER)
        .set(CapacitySchedulerConfiguration.MULTI_NODE_PLACEMENT_ENABLED, true);
    try (SimCluster cluster = builder.start()) {
      expectPacking(cluster).forEach(cluster::finish);
      SimApp app = cluster.startApp("default");
      List<Container> first = obtain(app, anywhere(8, 5));
      expect("Containers that fit", first.size(), 4);
      first.forEach(cluster::finish);
      expect("Containers in the freed room", obtain(app).size(), 4);
    }
  }

  private static List<Container> expectPacking(SimCluster cluster) {
    cluster.addNodes(4, gb(8));
    List<Container> granted = cluster.startApp("default").await(4, anywhere(4, 1));
    expect("Nodes that Pack used", nodesOf(granted), 1);
    return granted;
  }

  private static SimApp askForAFullHost(SimCluster cluster) {
    SimNode full = cluster.addNode(gb(8));
    SimApp app = cluster.startApp("default");
    app.await(1, anywhere(1, 8));
    cluster.addNodes(5, gb(8));
    app.send(
        Master.request(
            Stream.of(full.host(), full.rack(), ResourceRequest.ANY)
                .map(place -> ResourceRequest.newInstance(Priority.newInstance(2), place, gb(1), 1))
                .toArray(ResourceRequest[]::new)));
    return app;
  }
}

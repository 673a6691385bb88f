package io.heddle.tools.selftest;

import static io.heddle.tools.selftest.Probe.expect;
import static io.heddle.tools.selftest.Stories.CAPACITY;
import static io.heddle.tools.selftest.Stories.anywhere;
import static io.heddle.tools.selftest.Stories.gb;

import io.heddle.tools.cluster.Master;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.proxy.QueueingNode;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import java.util.List;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerPreemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;

/** Preemption and release, with their events in the orders that Hadoop does not expect. */
final class LossStories {
  private static final String LAZY = CAPACITY + "lazy-preemption-enabled";

  private LossStories() {}

  static void outdatedOrdersAreDropped(SimCluster.Builder builder) {
    try (SimCluster cluster = builder.set(LAZY, true).start()) {
      cluster.addNodes(2, gb(4));
      SimApp app = cluster.startApp("default");
      List<Container> granted = app.await(2, anywhere(2, 4));
      List<ContainerPreemptEvent> orders =
          granted.stream()
              .map(victim -> order(app, victim, SchedulerEventType.MARK_CONTAINER_FOR_KILLABLE))
              .toList();
      cluster.finish(granted.get(0));
      cluster.remove(List.of(cluster.node(granted.get(1).getNodeId())));
      orders.forEach(cluster::dispatch);
      expect("Killable MB", killableMb(cluster), 0L);
    }
  }

  static void opportunisticVictimIsKilled(SimCluster.Builder builder) {
    try (SimCluster cluster = withQueueingNode(builder.set(LAZY, true))) {
      SimApp app = cluster.startApp("default");
      Container victim = app.await(1, Master.ask(1, 1024, 1)).get(0);
      cluster.dispatch(order(app, victim, SchedulerEventType.MARK_CONTAINER_FOR_PREEMPTION));
      cluster.dispatch(order(app, victim, SchedulerEventType.MARK_CONTAINER_FOR_KILLABLE));
      expect("Killable MB", killableMb(cluster), 0L);
      expect("Exit statuses", exits(app), List.of(ContainerExitStatus.PREEMPTED));
    }
  }

  static void releaseLosesNothing(SimCluster.Builder builder) {
    try (SimCluster cluster = withQueueingNode(builder)) {
      SimApp app = cluster.startApp("default");
      List<ContainerId> running =
          app.await(4, Master.ask(1, 1024, 4)).stream().map(Container::getId).toList();
      cluster.heartbeatAll();
      app.allocate(List.of(), running.subList(0, 1));
      cluster.drain();
      cluster.nodes().get(0).reportLate();
      cluster.drain();
      expect(
          "Containers left of 4",
          cluster.scheduler().getApplicationAttempt(app.attemptId()).getLiveContainers().size(),
          3);
    }
  }

  /** Hadoop's own allocator serves these stories, which are not about the interceptor. */
  private static SimCluster withQueueingNode(SimCluster.Builder builder) {
    SimCluster cluster =
        builder
            .setAll(Scheme.CENTRALISED.settings())
            .set(YarnConfiguration.NM_CONTAINER_QUEUING_SORTING_NODES_INTERVAL_MS, 20)
            .start();
    QueueingNode.addTo(cluster, 1, Resource.newInstance(4096, 4));
    return cluster;
  }

  private static ContainerPreemptEvent order(
      SimApp app, Container victim, SchedulerEventType type) {
    return new ContainerPreemptEvent(
        app.attemptId(), app.cluster().scheduler().getRMContainer(victim.getId()), type);
  }

  private static long killableMb(SimCluster cluster) {
    return cluster
        .scheduler()
        .getPreemptionManager()
        .getKillableResource("root", "")
        .getMemorySize();
  }

  private static List<Integer> exits(SimApp app) {
    return app.send(Master.request()).getCompletedContainersStatuses().stream()
        .map(ContainerStatus::getExitStatus)
        .toList();
  }
}

package io.heddle.tools.it.rm.scheduler;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.fixture.Asks.gb;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.heddle;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.metric;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppEventType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("every-version")
class BatchedEventsTest {
  @Test
  void theEventsOfACallsContainersAllArriveOnceAllArePlaced() {
    try (SimCluster cluster = heddle().start()) {
      cluster.addNodes(10, gb(64));
      SimApp app = cluster.startApp("default");
      cluster.drain();
      FiCaSchedulerApp attempt = cluster.scheduler().getApplicationAttempt(app.attemptId());
      List<Integer> placedAtEachEvent = new CopyOnWriteArrayList<>();
      EventHandler<RMAppEvent> listener =
          event -> placedAtEachEvent.add(attempt.getLiveContainers().size());
      cluster.context().getDispatcher().register(RMAppEventType.class, listener);

      app.allocate(anywhere(500, 1));
      cluster.drain();

      assertThat(placedAtEachEvent).hasSize(500).containsOnly(500);
      assertThat(app.rmApp().getRanNodes()).hasSize(10);
    }
  }

  @Test
  void heartbeatsThatWaitInLineSharePassesAndTheLastLeavesNoRoomIdle() {
    try (SimCluster cluster = heddle().start()) {
      List<SimNode> nodes = cluster.addNodes(40, gb(4));
      SimApp app = cluster.startApp("default");
      List<Container> first = app.allocate(anywhere(80, 4));
      cluster.heartbeatAll();
      CountDownLatch queued = new CountDownLatch(nodes.size());
      EventHandler<SchedulerEvent> listener = event -> queued.countDown();
      cluster.context().getDispatcher().register(SchedulerEventType.class, listener);
      cluster.beforeEachHeartbeat(
          () ->
              ClusterException.attempt(
                  "wait for all heartbeats", () -> queued.await(1, TimeUnit.MINUTES)));
      long passes = metric("PassNumOps");

      first.forEach(one -> cluster.node(one.getNodeId()).finish(one.getId(), 0));
      cluster.heartbeatAll();

      // The heartbeat after a pass always puts the next one off, however slow the machine is.
      assertThat(metric("PassNumOps") - passes).isBetween(1L, nodes.size() / 2L);
      assertThat(metric("Placements")).isEqualTo(80);
    }
  }
}

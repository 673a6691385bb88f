package io.heddle.tools.it.rm.scheduler;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.fixture.Asks.gb;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.heddle;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppEventType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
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
}

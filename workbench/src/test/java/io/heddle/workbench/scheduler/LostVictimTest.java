package io.heddle.workbench.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.workbench.cluster.sim.SimApp;
import io.heddle.workbench.cluster.sim.SimCluster;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerPreemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LostVictimTest {
  @ParameterizedTest
  @EnumSource(names = {"MARK_CONTAINER_FOR_KILLABLE", "MARK_CONTAINER_FOR_NONKILLABLE"})
  void theRmOutlivesAPreemptionWhoseNodeHasJustLeft(SchedulerEventType type) {
    try (SimCluster cluster =
        SimCluster.builder()
            .heddle()
            .set("yarn.scheduler.capacity.lazy-preemption-enabled", true)
            .set("heddle.scheduler.pass.max-time", "1m")
            .start()) {
      cluster.addNodes(2, Resource.newInstance(4096, 4));
      SimApp app = cluster.startApp("default");
      Container granted = app.allocate(SimApp.ask(1, Resource.newInstance(1024, 1), 1)).get(0);
      RMContainer victim = cluster.scheduler().getRMContainer(granted.getId());
      cluster.node(granted.getNodeId()).unregister();
      cluster.drain();

      cluster
          .context()
          .getDispatcher()
          .getEventHandler()
          .handle(new ContainerPreemptEvent(app.attemptId(), victim, type));
      cluster.drain();

      assertThat(app.allocate(SimApp.ask(2, Resource.newInstance(1024, 1), 1))).hasSize(1);
    }
  }
}

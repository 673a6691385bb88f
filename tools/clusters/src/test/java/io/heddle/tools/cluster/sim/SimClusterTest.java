package io.heddle.tools.cluster.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.Resource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("every-version")
class SimClusterTest {
  @Test
  void containersRunFinishAndSurviveARestart() {
    try (SimCluster cluster = SimCluster.builder().recoverable().hostsPerRack(2).start()) {
      List<SimNode> nodes = cluster.addNodes(3, Resource.newInstance(4096, 4));
      assertThat(cluster.context().getRMNodes().get(nodes.get(2).id()).getRackName())
          .isEqualTo("/rack-1");
      SimApp app = cluster.submit("user", submission -> submission.setUnmanagedAM(false));
      app.register();
      app.allocate(SimApp.ask(1, Resource.newInstance(2048, 1), 2));
      cluster.heartbeatAll();
      List<Container> granted = app.allocate();
      assertThat(granted).hasSize(2);
      cluster.heartbeatAll();

      cluster.restart(Map.of());
      cluster.heartbeatAll();
      app.register();
      assertThat(cluster.scheduler().getRootQueueMetrics().getAllocatedMB()).isEqualTo(5120);

      cluster.node(granted.get(0).getNodeId()).finish(granted.get(0).getId(), 7);
      cluster.heartbeatAll();
      assertThat(app.allocate(List.of(), List.of()).getCompletedContainersStatuses())
          .extracting(ContainerStatus::getExitStatus)
          .containsExactly(7);
      app.finish();
      assertThat(cluster.scheduler().getRootQueueMetrics().getAllocatedMB()).isZero();
    }
  }

  @Test
  void aRefusedRefreshIsUndoneAndFurtherResourceTypesAreScheduled() throws Exception {
    try (SimCluster cluster = SimCluster.builder().dominantResources("yarn.io/gpu").start()) {
      String root = "yarn.scheduler.capacity.root.";
      assertThatThrownBy(() -> cluster.refreshQueues(Map.of(root + "default.capacity", "150")))
          .hasMessageContaining("capacity");
      cluster.refreshQueues(Map.of(root + "queues", "default,b", root + "b.capacity", "0"));
      assertThat(cluster.scheduler().getQueue("b")).isNotNull();

      cluster.addNode(Resource.newInstance(8192, 8));
      SimNode gpus = cluster.addNode(Resource.newInstance(8192, 8, Map.of("yarn.io/gpu", 2L)));
      SimApp app = cluster.startApp("default");
      app.allocate(SimApp.ask(1, Resource.newInstance(1024, 1, Map.of("yarn.io/gpu", 1L)), 1));
      cluster.heartbeatAll();
      assertThat(app.allocate()).extracting(Container::getNodeId).containsExactly(gpus.id());
      app.finish();
    }
  }
}

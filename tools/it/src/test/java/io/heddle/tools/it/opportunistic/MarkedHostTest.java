package io.heddle.tools.it.opportunistic;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.Master;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import java.util.List;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A job that Hadoop's own allocator serves, under HeddleScheduler. */
@Tag("every-version")
class MarkedHostTest {
  @ParameterizedTest(name = "beside Heddle's processor: {0}")
  @ValueSource(booleans = {false, true})
  void aMarkedHostGetsNoOpportunisticContainerUntilItsMarkIsOff(boolean processor) {
    try (SimCluster cluster =
        SimCluster.builder(processor ? Scheme.INTERCEPTOR : Scheme.CENTRALISED)
            .heddle()
            .set(YarnConfiguration.NM_CONTAINER_QUEUING_SORTING_NODES_INTERVAL_MS, 20)
            .start()) {
      List<SimNode> nodes = new NodeManagers(cluster).addNodes(0, 2);
      SimApp app = cluster.startApp("default");
      cluster.admin().mark(nodes.get(0).host(), true);

      assertThat(app.await(4, Master.ask(1, 1024, 4)))
          .map(Container::getNodeId)
          .containsOnly(nodes.get(1).id());

      cluster.admin().mark(nodes.get(0).host(), false);
      cluster.admin().mark(nodes.get(1).host(), true);
      assertThat(app.await(4, Master.ask(2, 1024, 4)))
          .map(Container::getNodeId)
          .containsOnly(nodes.get(0).id());
    }
  }
}

package io.heddle.workbench.it.opportunistic;

import static io.heddle.workbench.cluster.Master.ask;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.workbench.cluster.sim.SimCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.Container;
import org.junit.jupiter.api.Test;

/** The caps hold across NodeManagers. */
class CapsTest extends SharedStage {
  @Override
  SimCluster.Builder configure(SimCluster.Builder builder) {
    return builder
        .set("heddle.opportunistic.max-containers-per-application", 6)
        .set("heddle.opportunistic.max-containers-per-user", 10)
        .set("heddle.opportunistic.max-queued-per-node", 0);
  }

  @Test
  void anApplicationStopsAtItsCapAndGoesOnAsContainersEnd() {
    stage.addNodes(0, 4);
    ProxiedMaster am = stage.start();

    List<Container> granted = am.allocate(ask(1, 128, 20));
    assertThat(granted).hasSize(6);
    assertThat(am.drain()).isEmpty();

    List<Container> more =
        new ArrayList<>(am.release(granted.subList(0, 2)).getAllocatedContainers());
    more.addAll(am.drain());
    assertThat(more).hasSize(2);
  }

  @Test
  void aUsersApplicationsOnDifferentNodeManagersShareOneCap() throws Exception {
    stage.addNodes(0, 4);
    List<ProxiedMaster> masters = Stream.generate(stage::start).limit(8).toList();
    long refusedBefore = Stage.rmMetric("RefusedOverCap");

    assertThat(Together.allocate(masters, () -> ask(1, 128, 5))).hasSize(10);
    assertThat(Stage.rmMetric("RefusedOverCap") - refusedBefore).isEqualTo(8 * 5 - 10);
    assertThat(stage.start("other", submission -> {}).allocate(ask(1, 128, 5))).hasSize(5);
  }

  @Test
  void containersFromHadoopsAllocatorBypassTheCapButCountTowardsIt() {
    stage.addNodes(0, 4);
    ProxiedMaster onStock = stage.start();
    onStock.restartNodeManager(false);

    assertThat(onStock.await(8, ask(1, 128, 8))).hasSize(8);
    assertThat(stage.start().allocate(ask(1, 128, 5))).hasSize(2);
  }

  @Test
  void withQueuesOffOnlyWhatRunsAtOnceIsGranted() {
    stage.addNodes(0, 1);

    assertThat(stage.start().allocate(ask(1, 1024, 6))).hasSize(4);
  }
}

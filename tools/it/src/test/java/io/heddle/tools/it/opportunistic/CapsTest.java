package io.heddle.tools.it.opportunistic;

import static io.heddle.tools.cluster.Master.ask;
import static io.heddle.tools.it.opportunistic.NodeManagers.withProcessor;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.it.fixture.TestCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.Container;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The caps hold across NodeManagers. */
class CapsTest {
  @RegisterExtension
  static final TestCluster FIXTURE =
      new TestCluster(
          withProcessor()
              .set("heddle.opportunistic.max-containers-per-application", 6)
              .set("heddle.opportunistic.max-containers-per-user", 10)
              .set("heddle.opportunistic.max-queued-per-node", 0));

  private final NodeManagers nms = new NodeManagers(FIXTURE.sim());

  @Test
  void anApplicationStopsAtItsCapAndGoesOnAsContainersEnd() {
    nms.addNodes(0, 4);
    ProxiedMaster am = nms.startMaster();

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
    nms.addNodes(0, 4);
    List<ProxiedMaster> masters = Stream.generate(nms::startMaster).limit(8).toList();
    long refusedBefore = NodeManagers.rmMetric("RefusedOverCap");

    assertThat(Together.allocate(masters, () -> ask(1, 128, 5))).hasSize(10);
    assertThat(NodeManagers.rmMetric("RefusedOverCap") - refusedBefore).isEqualTo(8 * 5 - 10);
    assertThat(nms.startMaster("other", submission -> {}).allocate(ask(1, 128, 5))).hasSize(5);
  }

  @Test
  void containersFromHadoopsAllocatorBypassTheCapButCountTowardsIt() {
    nms.addNodes(0, 4);
    ProxiedMaster onStock = nms.startMaster();
    onStock.restartNodeManager(false);

    assertThat(onStock.await(8, ask(1, 128, 8))).hasSize(8);
    assertThat(nms.startMaster().allocate(ask(1, 128, 5))).hasSize(2);
  }

  @Test
  void withQueuesOffOnlyWhatRunsAtOnceIsGranted() {
    nms.addNodes(0, 1);

    assertThat(nms.startMaster().allocate(ask(1, 1024, 6))).hasSize(4);
  }
}

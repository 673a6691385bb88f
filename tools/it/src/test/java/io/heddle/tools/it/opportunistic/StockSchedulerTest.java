package io.heddle.tools.it.opportunistic;

import static io.heddle.tools.cluster.Master.ask;
import static io.heddle.tools.it.opportunistic.NodeManagers.withProcessor;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.opportunistic.nm.OpportunisticListener;
import io.heddle.tools.cluster.proxy.SimProxy;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.it.fixture.TestCluster;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.api.ResourceTracker;
import org.apache.hadoop.yarn.server.api.ServerRMProxy;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatRequest;
import org.apache.hadoop.yarn.server.api.records.NodeHealthStatus;
import org.apache.hadoop.yarn.server.api.records.NodeStatus;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Hadoop's faults with opportunistic containers that are cured without HeddleScheduler. */
@Tag("every-version")
class StockSchedulerTest {
  @RegisterExtension static final TestCluster FIXTURE = new TestCluster(withProcessor());

  private final SimCluster cluster = FIXTURE.sim();
  private final NodeManagers nms = new NodeManagers(cluster);
  private final SimNode node = nms.addNodes(0, 1).get(0);
  private final ProxiedMaster am = nms.startMaster();

  @Test
  void containersReleasedBeforeTheirNodeHasReportedThemKeepTheirPlacesUntilItHasHeard() {
    // Four run and five queue.
    List<Container> first = nms.launch(am.allocate(ask(1, 1024, 9)));
    assertThat(first).hasSize(9);

    List<Container> next =
        new ArrayList<>(am.release(first, ask(2, 1024, 9)).getAllocatedContainers());
    cluster.drain();
    nms.clock.addAndGet(500);
    next.addAll(am.drain());
    assertThat(next).isEmpty();
    nms.hearOfReleases();

    assertThat(nms.launch(am.drain())).hasSize(9);
    assertThat(nms.killed()).isZero();
  }

  @ParameterizedTest
  @CsvSource({"true, 3", "false, 0"})
  void aHeartbeatThatLacksOneContainerLosesNoOtherIfTheNodeHasTheListener(
      boolean listener, int kept) throws Exception {
    List<Container> running = nms.launch(am.allocate(ask(1, 1024, 4)));
    nms.pass(1);
    YarnConfiguration conf = cluster.conf();
    conf.setInt(YarnConfiguration.NM_OPPORTUNISTIC_CONTAINERS_MAX_QUEUE_LENGTH, 10);
    if (listener) {
      new OpportunisticListener().init(new SimProxy(cluster, conf).context());
    }

    ResourceTracker rm = ServerRMProxy.createRMProxy(conf, ResourceTracker.class);
    rm.nodeHeartbeat(heartbeatWith(running.subList(1, 4)));
    RPC.stopProxy(rm);
    cluster.drain();

    assertThat(nms.recorded(am.app)).hasSize(kept).doesNotContain(running.get(0).getId());
  }

  private NodeHeartbeatRequest heartbeatWith(List<Container> containers) {
    List<ContainerStatus> statuses =
        containers.stream()
            .map(
                one ->
                    ContainerStatus.newInstance(
                        one.getId(), ExecutionType.OPPORTUNISTIC, ContainerState.RUNNING, "", 0))
            .toList();
    int responseId =
        cluster
            .context()
            .getRMNodes()
            .get(node.id())
            .getLastNodeHeartBeatResponse()
            .getResponseId();
    NodeHealthStatus healthy = NodeHealthStatus.newInstance(true, "", 0);
    return NodeHeartbeatRequest.newInstance(
        NodeStatus.newInstance(
            node.id(), responseId, statuses, List.of(), healthy, null, null, null),
        cluster.context().getContainerTokenSecretManager().getCurrentKey(),
        cluster.context().getNMTokenSecretManager().getCurrentKey(),
        null);
  }
}

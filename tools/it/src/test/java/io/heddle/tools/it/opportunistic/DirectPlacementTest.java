package io.heddle.tools.it.opportunistic;

import static io.heddle.tools.cluster.Master.ask;
import static io.heddle.tools.it.fixture.Grants.perHost;
import static io.heddle.tools.it.opportunistic.NodeManagers.at;
import static io.heddle.tools.it.opportunistic.NodeManagers.withProcessor;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.heddle.tools.cluster.Master;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.it.fixture.TestCluster;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerUpdateType;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.UpdateContainerRequest;
import org.apache.hadoop.yarn.exceptions.InvalidResourceRequestException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The processor alone serves unmanaged AMs, and keeps devices out of opportunistic containers. */
@Tag("every-version")
class DirectPlacementTest {
  private static final String GPU = "yarn.io/gpu";

  @RegisterExtension
  static final TestCluster FIXTURE =
      new TestCluster(
          withProcessor()
              .dominantResources(GPU)
              .set("heddle.opportunistic.place-in-resourcemanager", true)
              .set("heddle.opportunistic.max-containers-per-application", 20));

  private final NodeManagers nms = new NodeManagers(FIXTURE.sim());
  private final SimApp app = FIXTURE.sim().startApp("default");

  @Test
  void roomIsFilledThenQueuesAndTheRestWaitsWithNoneKilled() {
    nms.addNodes(0, 2);

    AllocateResponse first = app.send(Master.request(ask(1, 1024, 20)));
    assertThat(first.getAllocatedContainers()).allMatch(NodeManagers::isHeddles);
    assertThat(perHost(nms.launch(first.getAllocatedContainers())).values())
        .containsExactly(9L, 9L);
    assertThat(first.getNMTokens()).hasSize(2);
    assertThat(call()).isEmpty();

    nms.pass(1000);
    assertThat(nms.launch(call())).hasSize(2);
    assertThat(call()).isEmpty();
    assertThat(nms.killed()).isZero();
  }

  @Test
  void localityBlacklistsAndCapsHold() {
    List<SimNode> nodes = nms.addNodes(0, 6);
    SimNode wanted = nodes.get(3);

    assertThat(
            perHost(
                call(at(wanted.host(), 2, true), at(wanted.rack(), 2, false), at("*", 2, false))))
        .isEqualTo(Map.of(wanted.host(), 2L));

    List<Container> rest =
        app.send(
                NodeManagers.blacklisting(List.of(nodes.get(0).host()), List.of(), ask(2, 512, 30)))
            .getAllocatedContainers();
    assertThat(rest).hasSize(20 - 2);
    assertThat(perHost(rest)).doesNotContainKey(nodes.get(0).host());
  }

  @Test
  void aRefusedCallLeavesNothingAndACancelledAskNoLongerWaits() {
    assertThatThrownBy(() -> call(ask(1, 1024, 1), ask(2, 99_999, 1)))
        .hasRootCauseInstanceOf(InvalidResourceRequestException.class);
    call(ask(3, 1024, 1));
    call(ask(3, 1024, 0));

    nms.addNodes(0, 1);
    assertThat(call()).isEmpty();
  }

  @Test
  void theAsksOfAnInterceptorThatIsGoneAreTakenOver() {
    ProxiedMaster am = nms.startMaster();
    assertThat(am.allocate(ask(1, 1024, 3))).isEmpty();

    am.restartNodeManager(false);
    nms.addNodes(0, 1);

    assertThat(am.drain()).hasSize(3).allMatch(NodeManagers::isHeddles);
  }

  @Test
  void noOpportunisticContainerComesToHoldAGpu() {
    Resource size = Resource.newInstance(1024, 1, Map.of(GPU, 1L));
    SimNode node = nms.addNodes(0, 1).get(0);
    nms.addNode(node.host(), 1, Resource.newInstance(4096, 4, Map.of(GPU, 1L)));
    ResourceRequest gpu = ask(1, 1024, 1);
    gpu.setCapability(size);

    assertThatThrownBy(() -> call(gpu)).hasStackTraceContaining("cannot hold " + GPU);
    assertThatThrownBy(() -> nms.startMaster().allocate(gpu))
        .hasStackTraceContaining("cannot hold " + GPU);

    Container guaranteed = app.await(1, SimApp.ask(1, size, 1)).get(0);
    AllocateRequest demotion = Master.request();
    demotion.setUpdateRequests(
        List.of(
            UpdateContainerRequest.newInstance(
                0,
                guaranteed.getId(),
                ContainerUpdateType.DEMOTE_EXECUTION_TYPE,
                null,
                ExecutionType.OPPORTUNISTIC)));
    assertThat(app.send(demotion).getUpdateErrors())
        .singleElement()
        .matches(error -> error.getReason().contains("cannot hold " + GPU));
    assertThat(nms.recorded(app)).isEmpty();
  }

  private List<Container> call(ResourceRequest... asks) {
    return app.send(Master.request(asks)).getAllocatedContainers();
  }
}

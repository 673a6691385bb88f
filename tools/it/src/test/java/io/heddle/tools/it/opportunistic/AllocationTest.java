package io.heddle.tools.it.opportunistic;

import static io.heddle.tools.cluster.Master.ask;
import static io.heddle.tools.it.fixture.Grants.ids;
import static io.heddle.tools.it.fixture.Grants.perHost;
import static io.heddle.tools.it.opportunistic.NodeManagers.at;
import static io.heddle.tools.it.opportunistic.NodeManagers.blacklisting;
import static io.heddle.tools.it.opportunistic.NodeManagers.withProcessor;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.Master;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.cluster.sim.SimRacks;
import io.heddle.tools.it.fixture.LogWatch;
import io.heddle.tools.it.fixture.TestCluster;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerUpdateType;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.LogAggregationContext;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.UpdateContainerRequest;
import org.apache.hadoop.yarn.api.records.UpdatedContainer;
import org.apache.hadoop.yarn.security.ContainerTokenIdentifier;
import org.apache.hadoop.yarn.server.api.records.NodeHealthStatus;
import org.apache.hadoop.yarn.server.api.records.OpportunisticContainersStatus;
import org.apache.hadoop.yarn.server.utils.BuilderUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.FieldSource;

/** Where containers go and how many, under the stock Capacity Scheduler and under Heddle's. */
@Tag("every-version")
@ParameterizedClass
@FieldSource("SCHEDULERS")
class AllocationTest {
  static final List<Scheme> SCHEDULERS = List.of(Scheme.SINGLE, Scheme.HEDDLE);

  @RegisterExtension static final TestCluster FIXTURE = new TestCluster();

  @Parameter Scheme scheduler;
  private SimCluster cluster;
  private NodeManagers nms;

  @BeforeParameterizedClassInvocation
  static void startCluster(Scheme scheduler) {
    FIXTURE.start(withProcessor().setAll(scheduler.settings()));
  }

  @BeforeEach
  void join() {
    cluster = FIXTURE.sim();
    nms = new NodeManagers(cluster);
  }

  @Test
  void aBurstIsFilledInTheFirstCall() {
    nms.addNodes(0, 4);
    ProxiedMaster am = nms.startMaster();

    List<Container> granted = am.allocate(ask(1, 512, 24));

    assertThat(perHost(granted).values()).containsExactly(6L, 6L, 6L, 6L);
    assertThat(granted)
        .allMatch(NodeManagers::isHeddles)
        .allMatch(c -> c.getExecutionType() == ExecutionType.OPPORTUNISTIC);
    assertThat(nms.recorded(am.app)).containsExactlyInAnyOrderElementsOf(ids(granted));
    assertThat(am.drain()).isEmpty();
  }

  @Test
  void singleAsksInQuickSuccessionAreSpreadAndNoneIsKilled() {
    nms.addNodes(0, 4);
    ProxiedMaster am = nms.startMaster();

    List<Container> granted = new ArrayList<>();
    for (int call = 0; call < 30; call++) {
      granted.addAll(nms.launch(am.allocate(ask(1, 1024, 1))));
    }
    nms.pass(1);

    assertThat(perHost(granted).values()).containsExactlyInAnyOrder(7L, 7L, 8L, 8L);
    assertThat(nms.killed()).isZero();
  }

  @Test
  void onlyWhatCanRunOrQueueIsGrantedAndTheRestAsRoomAppears() {
    nms.addNodes(0, 1);
    ProxiedMaster am = nms.startMaster();

    // Four run, and five is the shortest queue that the ResourceManager may trim to.
    int granted = nms.launch(am.allocate(ask(1, 1024, 500))).size();
    assertThat(granted).isEqualTo(4 + 5);
    assertThat(am.drain()).isEmpty();
    assertThat(NodeManagers.nmMetric("Waiting")).isEqualTo(491);
    assertThat(NodeManagers.rmMetric("Waiting")).isEqualTo(491);

    // Four end each second, and the node never runs dry.
    for (int second = 0; second < 125; second++) {
      nms.pass(1000);
      granted += nms.launch(am.allocate()).size();
    }
    assertThat(granted).isEqualTo(500);
    assertThat(nms.killed()).isZero();
    assertThat(NodeManagers.nmMetric("Granted")).isEqualTo(500);
    assertThat(NodeManagers.nmMetric("Waiting")).isZero();
  }

  /** Shows that the checks for kills in these tests can fail. */
  @Test
  void aSyntheticNodeKillsWhatItsQueueCannotHold() {
    nms.addNodes(0, 1);

    nms.launch(Collections.nCopies(4 + 10 + 2, nms.startMaster().allocate(ask(1, 1024, 1)).get(0)));

    assertThat(nms.killed()).isEqualTo(2);
  }

  @Test
  void theMostUrgentPriorityIsServedFirst() {
    nms.addNodes(0, 1);

    List<Container> granted =
        nms.startMaster()
            .allocate(ask(6, 1024, 6), ask(5, 1024, 6), ask(4, 1024, 6), ask(3, 1024, 6));

    assertThat(granted)
        .extracting(c -> c.getPriority().getPriority())
        .containsExactly(3, 3, 3, 3, 3, 3, 4, 4, 4);
  }

  @Test
  void twoSizesAtOnePriorityAreBothServed() {
    nms.addNodes(0, 2);
    ProxiedMaster am = nms.startMaster();

    assertThat(am.allocate(ask(1, 512, 2), ask(1, 2048, 1)))
        .extracting(c -> c.getResource().getMemorySize())
        .containsExactlyInAnyOrder(512L, 512L, 2048L);
    assertThat(am.allocate(ask(1, 512, 1))).hasSize(1);
  }

  @Test
  void aStrictOfferIsACapOnEachHostAndRack() {
    List<SimNode> first = nms.addNodes(0, 4);
    List<SimNode> second = nms.addNodes(1, 2);
    nms.addNodes(2, 2);
    ProxiedMaster am = nms.startMaster();
    ResourceRequest[] offer = {
      at(first.get(0).host(), 1, true),
      at(first.get(1).host(), 1, true),
      at(first.get(2).host(), 1, true),
      at("/rack-0", 2, false),
      at(second.get(0).host(), 2, true),
      at("/rack-1", 5, false),
      at("*", 9, false)
    };
    Arrays.stream(offer).forEach(ask -> ask.setAllocationRequestId(77));

    List<Container> granted = am.allocate(offer);

    assertThat(granted).hasSize(4).allMatch(c -> c.getAllocationRequestId() == 77);
    assertThat(perHost(granted))
        .hasSize(3)
        .containsEntry(second.get(0).host(), 2L)
        .doesNotContainKeys(first.get(3).host(), second.get(1).host());
    assertThat(am.drain()).isEmpty();
  }

  @Test
  void aStrictRackIsHonoured() {
    nms.addNodes(0, 2);
    SimNode inRack = nms.addNodes(1, 1).get(0);

    assertThat(perHost(nms.startMaster().allocate(at("/rack-1", 20, true), at("*", 20, false))))
        .isEqualTo(Map.of(inRack.host(), 9L));
  }

  @Test
  void wantedHostsComeFirstThenTheirRackThenIdleRoomAnywhereThenQueues() {
    List<SimNode> rack = nms.addNodes(0, 2);
    String other = nms.addNodes(1, 1).get(0).host();
    String wanted = rack.get(0).host();

    List<Container> granted =
        nms.startMaster()
            .allocate(at(wanted, 13, true), at("/rack-0", 13, true), at("*", 13, true));

    List<String> expected = new ArrayList<>();
    Stream.of(wanted, rack.get(1).host(), other)
        .forEach(host -> expected.addAll(Collections.nCopies(4, host)));
    expected.add(wanted);
    assertThat(granted).extracting(c -> c.getNodeId().getHost()).isEqualTo(expected);
  }

  @Test
  void blacklistedRacksAndHostsAreAvoidedUntilTheyAreRemoved() {
    List<SimNode> first = nms.addNodes(0, 2);
    nms.addNodes(1, 2);
    ProxiedMaster am = nms.startMaster();
    am.send(blacklisting(List.of("/rack-1"), List.of()));

    AllocateResponse response =
        am.send(blacklisting(List.of(first.get(0).host()), List.of(), ask(1, 1024, 11)));
    assertThat(perHost(response.getAllocatedContainers()))
        .isEqualTo(Map.of(first.get(1).host(), 9L));

    assertThat(am.send(blacklisting(List.of(), List.of("/rack-1"))).getAllocatedContainers())
        .extracting(c -> SimRacks.rackOf(c.getNodeId().getHost()))
        .containsExactly("/rack-1", "/rack-1");
  }

  @Test
  void nodeManagersOnOneHostAreSeparateNodes() {
    String host = SimRacks.host(0, 0);
    nms.addNode(host, 1001, Resource.newInstance(4096, 16));
    nms.addNode(host, 1002, Resource.newInstance(4096, 16));

    AllocateResponse response =
        nms.startMaster()
            .send(Master.request(at(host, 8, true), at("/rack-0", 8, false), at("*", 8, false)));

    assertThat(response.getAllocatedContainers())
        .hasSize(8)
        .filteredOn(c -> c.getNodeId().getPort() == 1001)
        .hasSize(4);
    assertThat(response.getNMTokens()).hasSize(2);
  }

  @Test
  void nodesThatCannotRunThemGetNoContainers() {
    List<SimNode> nodes = nms.addNodes(0, 5);
    ProxiedMaster am = nms.startMaster();
    reportQueueCapacity(nodes.get(0), 0);
    nodes
        .get(1)
        .report(status -> status.setNodeHealthStatus(NodeHealthStatus.newInstance(false, "", 0)));
    nms.launch(am.allocate(at(nodes.get(2).host(), 1, true), at("*", 1, true)));
    cluster.admin().decommission(nodes.get(2).id());
    nodes.get(3).unregister();
    reportQueueCapacity(nodes.get(4), 2);
    cluster.heartbeatAll();

    // The interceptor's sample still shows all five nodes as fit.
    List<Container> granted = new ArrayList<>(am.allocate(ask(1, 1024, 50)));
    granted.addAll(am.drain());

    assertThat(perHost(granted)).isEqualTo(Map.of(nodes.get(4).host(), 4L + 2));
  }

  private static void reportQueueCapacity(SimNode node, int capacity) {
    OpportunisticContainersStatus queue = OpportunisticContainersStatus.newInstance();
    queue.setOpportQueueCapacity(capacity);
    node.report(status -> status.setOpportunisticContainersStatus(queue));
  }

  @Test
  void roomThatGuaranteedContainersHoldIsNotUsed() {
    nms.addNodes(0, 1);
    ProxiedMaster am = nms.startMaster();
    List<Container> guaranteed = am.await(1, SimApp.ask(1, Resource.newInstance(3072, 1), 1));
    assertThat(guaranteed)
        .singleElement()
        .matches(c -> c.getExecutionType() == ExecutionType.GUARANTEED)
        .matches(c -> !NodeManagers.isHeddles(c));

    assertThat(am.allocate(ask(2, 2048, 1))).isEmpty();
    assertThat(am.drain()).isEmpty();

    assertThat(am.release(guaranteed).getAllocatedContainers()).isEmpty();
    assertThat(am.allocate()).hasSize(1);
  }

  @Test
  void aReleaseEndsTheContainerAndACancelledAskIsForgotten() {
    nms.addNodes(0, 1);
    ProxiedMaster am = nms.startMaster();
    int emptyState = am.proxy.stored(am.app.attemptId()).get("heddle-opportunistic").length;
    List<Container> granted = am.allocate(at("127.9.9.9", 20, true), ask(1, 1024, 20));

    assertThat(granted).hasSize(9);
    am.release(granted, ask(1, 1024, 0));
    cluster.drain();

    AllocateResponse next = am.send(Master.request());
    assertThat(nms.recorded(am.app)).isEmpty();
    assertThat(next.getAllocatedContainers()).isEmpty();
    assertThat(am.drain()).isEmpty();
    assertThat(am.proxy.stored(am.app.attemptId()).get("heddle-opportunistic")).hasSize(emptyState);
    assertThat(NodeManagers.rmMetric("Waiting")).isZero();
  }

  @Test
  void containersArePromotedAndDemoted() {
    nms.addNodes(0, 1);
    ProxiedMaster am = nms.startMaster();
    Container granted = nms.launch(am.allocate(ask(1, 1024, 1))).get(0);
    cluster.heartbeatAll();

    Container promoted =
        update(am, granted, ContainerUpdateType.PROMOTE_EXECUTION_TYPE, ExecutionType.GUARANTEED);
    assertThat(promoted.getId()).isEqualTo(granted.getId());
    assertThat(promoted.getExecutionType()).isEqualTo(ExecutionType.GUARANTEED);
    assertThat(nms.recorded(am.app)).doesNotContain(granted.getId());

    Container demoted =
        update(
            am, promoted, ContainerUpdateType.DEMOTE_EXECUTION_TYPE, ExecutionType.OPPORTUNISTIC);
    assertThat(demoted.getExecutionType()).isEqualTo(ExecutionType.OPPORTUNISTIC);
    cluster.heartbeatAll();
    assertThat(nms.recorded(am.app)).containsExactly(granted.getId());
    assertThat(am.await(8, ask(1, 1024, 20))).hasSize(8);
  }

  private Container update(
      ProxiedMaster am, Container container, ContainerUpdateType type, ExecutionType target) {
    AllocateRequest request = Master.request();
    request.setUpdateRequests(
        List.of(
            UpdateContainerRequest.newInstance(
                container.getVersion(), container.getId(), type, null, target)));
    List<UpdatedContainer> updated = new ArrayList<>(am.send(request).getUpdatedContainers());
    cluster.heartbeatUntil(
        "the update",
        () ->
            !updated.isEmpty() || updated.addAll(am.send(Master.request()).getUpdatedContainers()));
    return updated.get(0).getContainer();
  }

  @Test
  void idsAreUniqueAndParseBackAndTokensCarryTheApplicationsLogSettings() throws IOException {
    nms.addNodes(0, 2);
    ProxiedMaster am =
        nms.startMaster(
            "user",
            submission ->
                submission.setLogAggregationContext(
                    LogAggregationContext.newInstance("kept", "dropped")));

    List<Container> granted =
        new ArrayList<>(am.await(1, SimApp.ask(0, Resource.newInstance(1024, 1), 1)));
    granted.addAll(am.allocate(ask(1, 256, 5)));
    granted.addAll(am.allocate(ask(1, 256, 5)));

    assertThat(ids(granted))
        .hasSize(11)
        .doesNotHaveDuplicates()
        .allMatch(
            id -> id.getContainerId() > 0 && ContainerId.fromString(id.toString()).equals(id));
    for (Container container : granted) {
      ContainerTokenIdentifier token =
          BuilderUtils.newContainerTokenIdentifier(container.getContainerToken());
      assertThat(token.getLogAggregationContext().getIncludePattern()).isEqualTo("kept");
      assertThat(am.proxy.context().getContainerTokenSecretManager().retrievePassword(token))
          .isEqualTo(container.getContainerToken().getPassword().array());
    }
  }

  @Test
  void aSecondAttemptKeepsTheRunningContainersAndGetsNewOnes() {
    nms.addNodes(0, 2);
    ProxiedMaster first =
        nms.startMaster(
            "user",
            submission -> {
              submission.setUnmanagedAM(false);
              submission.setMaxAppAttempts(2);
              submission.setKeepContainersAcrossApplicationAttempts(true);
            });
    SimApp app = first.app;
    List<Container> kept = nms.launch(first.allocate(ask(1, 1024, 2)));
    String avoided = kept.get(0).getNodeId().getHost();
    first.send(blacklisting(List.of(avoided), List.of()));
    cluster.heartbeatAll();
    Container own = app.rmApp().getCurrentAppAttempt().getMasterContainer();
    cluster.node(own.getNodeId()).finish(own.getId(), 1);
    cluster.heartbeatUntil("a second attempt", () -> app.attemptId().getAttemptId() == 2);
    first.pipeline.shutdown();

    ProxiedMaster second = new ProxiedMaster(nms, app, first.proxy);
    RegisterApplicationMasterResponse registered = second.register();

    assertThat(first.tap.shutDown).isTrue();
    assertThat(ids(registered.getContainersFromPreviousAttempts()))
        .containsExactlyInAnyOrderElementsOf(ids(kept));
    assertThat(registered.getNMTokensFromPreviousAttempts()).isNotEmpty();
    // The ResourceManager carries the blacklist over, and the interceptor learns it from there.
    List<Container> granted = second.await(4, ask(1, 1024, 4));
    assertThat(granted)
        .hasSize(4)
        .allMatch(c -> c.getId().getApplicationAttemptId().getAttemptId() == 2);
    assertThat(perHost(granted)).doesNotContainKey(avoided);
  }

  @Test
  void aCallWithOnlyGuaranteedAsksGoesOnUntouchedAndNothingIsLoggedPerCall() throws Exception {
    nms.addNodes(0, 1);
    try (LogWatch log = NodeManagers.watchLog()) {
      ProxiedMaster am = nms.startMaster();
      AllocateRequest request = Master.request(SimApp.ask(1, Resource.newInstance(1024, 1), 1));
      am.send(request);
      assertThat(am.tap.lastRequest).isSameAs(request);

      am.allocate(ask(1, 1024, 100));
      am.drain();
      nms.startMaster(cluster.submit("user", submission -> {}), am.proxy);
      assertThat(log.lines())
          .singleElement()
          .asString()
          .startsWith("INFO Heddle opportunistic interceptor")
          .endsWith("heddle.opportunistic.max-containers-per-call=1000");
    }
  }
}

package io.heddle.tools.it.rm.lending;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.fixture.Asks.onHosts;
import static io.heddle.tools.it.fixture.Asks.request;
import static io.heddle.tools.it.fixture.Grants.nodesOf;
import static io.heddle.tools.it.fixture.Grants.perNode;
import static io.heddle.tools.it.rm.lending.LendingCluster.CAPACITY;
import static io.heddle.tools.it.rm.lending.LendingCluster.LENDING;
import static io.heddle.tools.it.rm.lending.LendingCluster.metric;
import static io.heddle.tools.it.rm.lending.LendingCluster.settings;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.fasterxml.jackson.databind.JsonNode;
import io.heddle.rm.borrow.BorrowedTag;
import io.heddle.rm.measure.NodeUse;
import io.heddle.rm.placement.Advice;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.cluster.sim.SimUse;
import io.heddle.tools.it.fixture.TestCluster;
import io.heddle.tools.it.fixture.Web;
import io.heddle.tools.it.fixture.Why;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.util.VersionInfo;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.ResourceSizing;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.api.records.OpportunisticContainersStatus;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Who gets lent room, and who loses it. */
class LendingTest {
  @RegisterExtension static final TestCluster FIXTURE = new TestCluster();

  @Test
  @Tag("every-version")
  void onlyTheQueueWithTheRuleBorrowsAndOnlyItLosesContainersWhereUseRises() {
    LendingCluster cluster = LendingCluster.start(FIXTURE, settings());
    SimApp a = cluster.fill("a");
    SimApp b = cluster.ask("b", 40);
    SimApp c = cluster.ask("c", 40);
    cluster.run(0.75);
    assertThat(cluster.running(b)).as("before a whole window").isEmpty();

    cluster.run(3);
    assertThat(cluster.running(b)).hasSize(16);
    assertThat(cluster.running(c)).isEmpty();
    assertThat(cluster.totalGb()).isEqualTo(256 + 64);
    assertThat(metric("BorrowedMB")).isEqualTo(64 * 1024);
    assertThat(metric("LentMB")).isEqualTo(4 * Math.round(0.3 * 64 * 1024));
    assertThat(metric("BorrowedContainers")).isEqualTo(16);
    assertThat(Why.firstAskOf(b).explanation).contains("No node has that much left to lend.");

    SimNode hot = cluster.nodes.get(2);
    cluster.use(hot, 0.99, 0.1);
    cluster.run(2);

    // 4.2 GB are above the line, and each container is taken to use 3.2.
    assertThat(cluster.ended(b))
        .hasSize(2)
        .allMatch(end -> end.getExitStatus() == ContainerExitStatus.PREEMPTED);
    assertThat(cluster.running(b, hot)).hasSize(2);
    assertThat(cluster.ended(a)).isEmpty();
    assertThat(cluster.running(c)).isEmpty();
    assertThat(cluster.totalGb(hot)).isEqualTo(72);
    assertThat(metric("TakenBackContainers")).isEqualTo(2);
    assertThat(metric("TakenBackMBSeconds")).isBetween(8 * 1024L, metric("BorrowedMBSeconds"));

    cluster.run(60);
    assertThat(cluster.running(b, hot)).isEmpty();
    assertThat(cluster.running(b)).hasSize(12);
    assertThat(cluster.ended(a)).isEmpty();
    assertThat(metric("PassFailures")).isZero();
  }

  @Test
  @Tag("every-version")
  void lentRoomGoesToTheLeastWorkInAQueueWithThatOrder() {
    LendingCluster cluster =
        LendingCluster.start(
            FIXTURE, settings().set(LendingCluster.CAPACITY + "root.b.heddle.order", "least-work"));
    cluster.fill("a");
    SimApp large = cluster.ask("b", 400);
    SimApp barred = cluster.ask("b", 1, "heddle.use-lent-room=false");
    SimApp small = cluster.ask("b", 10);

    cluster.run(4);

    // No container has ended, so the large job first gets an equal share. FIFO would give it all.
    assertThat(cluster.running(small)).hasSize(9);
    assertThat(cluster.running(large)).hasSize(7);
    assertThat(cluster.running(barred)).isEmpty();
  }

  @Test
  void aJobWithoutTheRuleIsToldOfLentRoom() {
    LendingCluster cluster = LendingCluster.start(FIXTURE, settings());
    cluster.fill("a");
    SimApp c = cluster.ask("c", 1);
    cluster.run(3);

    assertThat(Why.firstAskOf(c).explanation).contains("Lent room would hold it", "use-lent-room");
  }

  @Test
  void itIsOffByDefaultAndADryRunOnlyReports() throws Exception {
    LendingCluster cluster = LendingCluster.start(FIXTURE, settings().set(LENDING + "enabled", ""));
    SimApp a = cluster.fill("a");
    SimApp b = cluster.ask("b", 40);
    cluster.run(3);
    assertThat(cluster.running(b)).isEmpty();
    assertThat(metric("DryRunLentMB")).isZero();

    cluster.sim.refreshQueues(Map.of(LENDING + "enabled", "true", LENDING + "dry-run", "true"));
    cluster.run(3);
    assertThat(metric("DryRunLentMB")).isEqualTo(4 * Math.round(0.3 * 64 * 1024));
    assertThat(metric("DryRunTakenBackMB")).isZero();

    cluster.use(cluster.nodes.get(0), 0.8, 0.1);
    cluster.run(3);
    // 80% of 1.3 times the node is 11.5% over the line, which containers of 9.2 GB would use.
    assertThat(metric("DryRunTakenBackMB")).isBetween(9300L, 9500L);
    assertThat(cluster.running(b)).isEmpty();
    assertThat(cluster.ended(a)).isEmpty();
    assertThat(cluster.totalGb()).isEqualTo(256);
    assertThat(metric("LentMB")).isZero();
  }

  @Test
  void aTagBorrowsUnlessItsQueueForbidsItAndNoAmOrGangDoes() {
    LendingCluster cluster =
        LendingCluster.start(
            FIXTURE, settings().set(CAPACITY + "root.a.heddle.use-lent-room", false));
    cluster.fill("a");
    SimApp tagged = cluster.ask("c", 2, "heddle.use-lent-room=true");
    SimApp neighbour = cluster.ask("c", 2);
    SimApp forbidden = cluster.ask("a", 2, "heddle.use-lent-room=true");
    SimApp optedOut = cluster.ask("b", 2, "heddle.use-lent-room=false");
    SimApp gang = cluster.ask("b", 2, "heddle.gang=2");
    SimApp managed =
        cluster.sim.submit(
            "user",
            submission -> {
              submission.setQueue("b");
              submission.setUnmanagedAM(false);
            });
    cluster.run(3);

    assertThat(cluster.running(tagged)).hasSize(2);
    assertThat(List.of(neighbour, forbidden, optedOut, gang))
        .allMatch(app -> cluster.running(app).isEmpty());
    assertThat(managed.rmApp().getCurrentAppAttempt().getAppAttemptState())
        .isEqualTo(RMAppAttemptState.SCHEDULED);
    assertThat(metric("BorrowedContainers")).isEqualTo(2);
  }

  @Test
  @Tag("every-version")
  void nothingIsLentWithoutSamplesOrOnANodeThatDrainsOrQueues() {
    LendingCluster cluster = LendingCluster.start(FIXTURE, settings());
    cluster.fill("a");
    cluster.use(cluster.nodes.get(0), 0, 0);
    cluster.use(
        cluster.nodes.get(1),
        0.4,
        0.1,
        status -> {
          OpportunisticContainersStatus queue = OpportunisticContainersStatus.newInstance();
          queue.setOpportQueueCapacity(10);
          status.setOpportunisticContainersStatus(queue);
        });
    cluster.run(3);
    cluster.sim.admin().decommission(cluster.nodes.get(2).id());
    SimApp b = cluster.ask("b", 40);
    cluster.run(3);

    assertThat(nodesOf(cluster.running(b))).hasSize(4).containsOnly(cluster.nodes.get(3).id());
  }

  @Test
  void norOnAMarkedHost() {
    LendingCluster cluster = LendingCluster.start(FIXTURE, settings());
    cluster.fill("a");
    cluster.run(3);
    cluster.nodes.subList(0, 3).forEach(node -> cluster.sim.admin().mark(node.host(), true));
    SimApp b = cluster.ask("b", 40);
    cluster.run(3);

    assertThat(nodesOf(cluster.running(b))).hasSize(4).containsOnly(cluster.nodes.get(3).id());
  }

  @Test
  void aSilentNodesOfferEnds() {
    LendingCluster cluster = LendingCluster.start(FIXTURE, settings());
    cluster.fill("a");
    cluster.run(3);
    cluster.nodes.get(0).silence();
    cluster.run(31);
    SimApp b = cluster.ask("b", 40);
    cluster.run(1);

    assertThat(cluster.running(b)).hasSize(12);
    assertThat(cluster.running(b, cluster.nodes.get(0))).isEmpty();
  }

  @Test
  void youngContainersAndGrantsThatHaveNotStartedCountInFull() {
    LendingCluster cluster = LendingCluster.start(FIXTURE, settings());
    cluster.run(3);
    SimApp a = cluster.start("a");
    List<Container> held =
        a.send(AllocateRequest.newInstance(0, 0, List.of(anywhere(64, 4)), List.of(), null))
            .getAllocatedContainers();
    SimApp b = cluster.ask("b", 40);
    cluster.run(5);

    assertThat(held).hasSize(64);
    assertThat(cluster.running(b)).isEmpty();
  }

  @Test
  void ownRoomComesFirstAndRulesAndLocalityHoldInLentRoom() {
    LendingCluster cluster = LendingCluster.start(FIXTURE, settings());
    cluster.ask("a", 62);
    cluster.run(3);
    SimApp fits = cluster.ask("b", 2);
    cluster.run(2);
    assertThat(cluster.running(fits)).hasSize(2);
    assertThat(metric("BorrowedContainers")).isZero();

    SimApp capped = cluster.ask("b", 40, "heddle.max-per-host=1");
    SimApp local = cluster.start("b");
    SimNode wanted = cluster.nodes.get(1);
    cluster.call(local, onHosts(7, 2, 4, true, List.of(wanted)).toArray(ResourceRequest[]::new));
    cluster.run(3);

    assertThat(perNode(cluster.running(capped)).values()).containsExactly(1L, 1L, 1L, 1L);
    assertThat(nodesOf(cluster.running(local))).containsExactly(wanted.id(), wanted.id());
  }

  @Test
  @Tag("every-version")
  void vcoresAreLentButNoDevicesAndBusyProcessorsKillOnlyIfTheyStayBusy() {
    LendingCluster cluster =
        LendingCluster.start(FIXTURE, settings().dominantResources("yarn.io/gpu"));
    SimApp a = cluster.start("a");
    cluster.call(a, SimApp.ask(1, Resource.newInstance(4096, 2), 64));
    SimNode withGpu =
        cluster.sim.addNode(Resource.newInstance(65536, 32, Map.of("yarn.io/gpu", 1L)));
    cluster.use(withGpu, 0.4, 0.1);
    cluster.call(a, SimApp.ask(2, Resource.newInstance(65536, 1), 1));
    SimApp device = cluster.start("b");
    cluster.call(
        device, SimApp.ask(1, Resource.newInstance(1024, 1, Map.of("yarn.io/gpu", 1L)), 1));
    SimApp b = cluster.start("b");
    cluster.call(b, SimApp.ask(1, Resource.newInstance(1024, 8), 40));
    cluster.run(3);
    assertThat(perNode(cluster.running(b)).values()).containsExactly(2L, 2L, 2L, 2L, 2L);
    assertThat(cluster.running(device)).isEmpty();

    SimNode busy = cluster.nodes.get(0);
    cluster.use(busy, 0.4, 1);
    cluster.run(0.75);
    cluster.use(busy, 0.4, 0.5);
    cluster.run(1);
    assertThat(cluster.ended(b)).isEmpty();

    cluster.use(busy, 0.4, 1);
    cluster.run(2);
    assertThat(cluster.ended(b)).hasSize(1);
    assertThat(cluster.running(b, busy)).hasSize(1);
  }

  @Test
  void aWaitNamesTheCpuLoadWhereThatAloneStopsALoan() throws Exception {
    LendingCluster cluster = LendingCluster.start(FIXTURE, settings());
    cluster.nodes.forEach(node -> cluster.use(node, 0.4, 1));
    cluster.fill("a");
    SimApp small = cluster.ask("b", 1);
    SimApp large = cluster.start("b");
    cluster.call(large, SimApp.ask(1, Resource.newInstance(32 * 1024, 1), 1));
    cluster.run(3);

    assertThat(Why.firstAskOf(large).explanation).doesNotContain("CPU load");
    assertThat(Why.firstAskOf(small).explanation).contains("CPU load has stopped lending");
    Advice advice = Why.firstAskOf(small).advice;
    small.cluster().refreshQueues(Map.of(advice.setting, advice.value));
    cluster.run(3);
    assertThat(cluster.running(small)).hasSize(1);
  }

  @Test
  void theLowestPriorityGoesFirstAndThenTheYoungest() {
    LendingCluster cluster = LendingCluster.start(FIXTURE, settings());
    cluster.fill("a");
    SimNode node = cluster.nodes.get(0);
    SimApp b = cluster.start("b");
    List<Integer> priorities = List.of(5, 1, 1, 1);
    for (int id = 0; id < priorities.size(); id++) {
      cluster.call(
          b,
          request(priorities.get(id), id, node.host(), 1, 4, true),
          request(priorities.get(id), id, node.rack(), 1, 4, false),
          request(priorities.get(id), id, ResourceRequest.ANY, 1, 4, false));
      cluster.run(2);
    }
    assertThat(cluster.running(b)).hasSize(4);
    cluster.use(node, 0.99, 0.1);
    cluster.run(1);

    assertThat(cluster.running(b)).map(Container::getAllocationRequestId).containsExactly(1L, 2L);
  }

  @Test
  @Tag("every-version")
  void theTokenSaysBorrowedAndTheMasterSeesOnlyItsOwnTags() {
    LendingCluster cluster =
        LendingCluster.start(
            FIXTURE,
            settings().set(YarnConfiguration.RM_PLACEMENT_CONSTRAINTS_HANDLER, "scheduler"));
    SimApp a = cluster.fill("a");
    SimApp b = cluster.ask("b", 1);
    SchedulingRequest tagged =
        SchedulingRequest.newBuilder()
            .allocationRequestId(7)
            .priority(Priority.newInstance(2))
            .allocationTags(Set.of("worker"))
            .resourceSizing(ResourceSizing.newInstance(1, Resource.newInstance(4096, 1)))
            .build();
    b.send(AllocateRequest.newBuilder().schedulingRequests(List.of(tagged)).build());
    cluster.run(3);

    assertThat(cluster.running(a)).map(LendingTest::tagsInToken).containsOnly(Set.of());
    assertThat(cluster.running(b))
        .map(LendingTest::tagsInToken)
        .containsExactly(Set.of(BorrowedTag.of(0)), Set.of(BorrowedTag.of(0), "worker"));
    assertThat(cluster.running(b))
        .map(Container::getAllocationTags)
        .containsExactly(Set.of(), Set.of("worker"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"scheduler", "placement-processor"})
  void aJobCannotCallItsOwnContainerBorrowed(String handler) {
    SimCluster cluster =
        FIXTURE.start(settings().set(YarnConfiguration.RM_PLACEMENT_CONSTRAINTS_HANDLER, handler));
    cluster.addNode(Resource.newInstance(65_536, 64));
    SimApp app = cluster.startApp("b");
    SchedulingRequest forged =
        SchedulingRequest.newBuilder()
            .allocationRequestId(7)
            .priority(Priority.newInstance(2))
            .allocationTags(Set.of("worker", BorrowedTag.of(99)))
            .resourceSizing(ResourceSizing.newInstance(1, Resource.newInstance(4096, 1)))
            .build();

    List<Container> granted =
        new ArrayList<>(
            app.send(AllocateRequest.newBuilder().schedulingRequests(List.of(forged)).build())
                .getAllocatedContainers());
    granted.addAll(app.await(1 - granted.size()));

    assertThat(granted).map(LendingTest::tagsInToken).containsExactly(Set.of("worker"));
  }

  private static Set<String> tagsInToken(Container container) {
    return requireNonNull(SimNode.tokenOf(container)).getAllcationTags();
  }

  @Test
  void theReportsChooseVictimsAndLeaveOutThePageCache() {
    LendingCluster cluster = LendingCluster.start(FIXTURE, settings());
    cluster.fill("a");
    SimApp b = cluster.ask("b", 40);
    cluster.run(3);
    SimNode node = cluster.nodes.get(0);
    Container hungry = cluster.running(b, node).get(0);
    cluster.use(node, 0.99, 0.1);
    SimUse use = SimUse.on(node, () -> 0, one -> one.equals(hungry) ? 4000 : 10);

    node.measure(() -> new NodeUse(0, true, 30_000, use.report().applications));
    cluster.run(2);
    assertThat(cluster.ended(b)).isEmpty();

    node.measure(() -> new NodeUse(0, true, 63_000, use.report().applications));
    cluster.run(1);
    assertThat(cluster.ended(b)).map(ContainerStatus::getContainerId).containsOnly(hungry.getId());
  }

  @Test
  void aNodeRestsAfterItsGuardHasTakenRoomBack() {
    LendingCluster cluster =
        LendingCluster.start(FIXTURE, settings().set(LENDING + "window", "5s"));
    cluster.fill("a");
    SimApp b = cluster.ask("b", 40);
    cluster.run(8);
    SimNode node = cluster.nodes.get(0);
    node.finish(cluster.running(b, node).get(0).getId(), ContainerExitStatus.PREEMPTED);

    cluster.run(4);
    assertThat(cluster.running(b, node)).hasSize(3);
    assertThat(metric("TakenBackContainers")).isEqualTo(1);
    cluster.run(3);
    assertThat(cluster.running(b, node)).hasSize(4);
  }

  @Test
  void aNodeWithoutAGuardLendsLess() {
    LendingCluster cluster = LendingCluster.start(FIXTURE, settings());
    cluster.nodes.get(0).measure(() -> null);
    cluster.nodes.get(0).register();
    cluster.fill("a");
    SimApp b = cluster.ask("b", 40);
    cluster.run(3);

    // 59.2 GB, less 25.6 in use and 60% of the other 38.4, leaves 10.6. Each loan takes 2.4 of it.
    assertThat(cluster.running(b, cluster.nodes.get(0))).hasSize(3);
    assertThat(cluster.running(b, cluster.nodes.get(1))).hasSize(4);
  }

  @Test
  void theNodeMapShowsTrueSizesAndLentRoom() {
    LendingCluster cluster = LendingCluster.startInRealTime(FIXTURE, settings().web());
    cluster.fill("a");
    cluster.ask("b", 40);
    Web web = new Web(cluster.sim, "ada");

    cluster.runUntil(
        "borrowed containers on the map",
        () -> web.json("nodes").at("/rows/0/6/0").asInt() > LendingCluster.NODE_MB);

    JsonNode map = web.json("nodes");
    assertThat(List.of(5, 6, 8))
        .map(column -> map.at("/columns/" + column).asText())
        .containsExactly("total", "allocated", "lent");
    assertThat(map.at("/rows/0/5/0").asInt()).isEqualTo(LendingCluster.NODE_MB);
    assertThat(map.at("/rows/0/8/0").asInt()).isBetween(4096, LendingCluster.NODE_MB / 2);
  }

  @ParameterizedTest
  @Tag("every-version")
  @ValueSource(strings = {"1w", "[memory=65536,vcores=32]"})
  void queuesWithWeightsOrAmountsBorrowToo(String capacity) {
    assumeFalse(
        capacity.endsWith("w") && VersionInfo.getVersion().startsWith("3.3."),
        "Weights came with 3.4");
    SimCluster.Builder settings = settings();
    List.of("a", "b", "c")
        .forEach(queue -> settings.set(CAPACITY + "root." + queue + ".capacity", capacity));
    LendingCluster cluster = LendingCluster.start(FIXTURE, settings);
    SimApp a = cluster.fill("a");
    SimApp b = cluster.ask("b", 40);
    cluster.run(3);
    SimApp c = cluster.ask("c", 40);
    cluster.sim.finish(cluster.running(a).get(0));
    cluster.run(1);

    assertThat(cluster.running(b).size()).isGreaterThanOrEqualTo(16);
    assertThat(cluster.running(b).size() + cluster.running(c).size()).isEqualTo(17);
  }

  @Test
  void aBorrowersMaximumCountsWhatItBorrows() {
    LendingCluster cluster =
        LendingCluster.start(
            FIXTURE,
            settings()
                .set(CAPACITY + "root.a.capacity", 65)
                .set(CAPACITY + "root.b.capacity", 10)
                .set(CAPACITY + "root.b.maximum-capacity", 10));
    cluster.fill("a");
    SimApp b = cluster.ask("b", 40);
    cluster.run(5);

    // A tenth of the 256 GB and the 76.8 that are lent.
    assertThat(cluster.running(b)).hasSize(8);
  }

  @ParameterizedTest
  @ValueSource(ints = {10, 64})
  void newContainersCountInFullUntilTheyHaveWarmedUp(int perNode) {
    LendingCluster cluster =
        LendingCluster.start(FIXTURE, settings().set(LENDING + "window", "5s"));
    cluster.run(6);
    SimApp a = cluster.start("a");
    cluster.call(a, anywhere(4 * perNode, 64 / perNode));
    SimApp b = cluster.start("b");
    cluster.call(b, anywhere(40, 8));
    cluster.run(4);
    assertThat(cluster.running(b)).isEmpty();

    cluster.run(2);
    assertThat(cluster.running(b)).hasSize(8);
  }

  @Test
  @Tag("every-version")
  void anAskBorrowsOnTheNodeThatItHasReserved() {
    LendingCluster cluster = LendingCluster.start(FIXTURE, settings());
    SimApp a = cluster.fill("a");
    SimNode node = cluster.nodes.get(0);
    cluster.nodes.subList(1, 4).forEach(other -> cluster.use(other, 0.9, 0.1));
    cluster.sim.finish(cluster.running(a, node).get(0));
    cluster.sim.finish(cluster.running(a, cluster.nodes.get(1)).get(0));
    SimApp b = cluster.start("b");
    cluster.call(b, anywhere(1, 8));
    assertThat(cluster.sim.reservedNodes()).containsExactly(node.id());
    cluster.run(3);

    assertThat(cluster.running(b, node)).hasSize(1);
    assertThat(cluster.sim.reservedNodes()).isEmpty();
    assertThat(metric("PassFailures")).isZero();
  }
}

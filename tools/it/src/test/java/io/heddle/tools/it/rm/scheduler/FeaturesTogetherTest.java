package io.heddle.tools.it.rm.scheduler;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.fixture.Asks.constrained;
import static io.heddle.tools.it.fixture.Asks.fill;
import static io.heddle.tools.it.fixture.Asks.gb;
import static io.heddle.tools.it.fixture.Asks.onHosts;
import static io.heddle.tools.it.fixture.Asks.request;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.CAPACITY;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.metric;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.preempting;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.twoQueues;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.it.fixture.TestCluster;
import io.heddle.tools.it.fixture.Why;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerUpdateType;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.UpdateContainerRequest;
import org.apache.hadoop.yarn.api.resource.PlacementConstraints;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerPreemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Where features meet each other, a nested queue or a partition. Nodes have 64 GB. */
@Tag("every-version")
class FeaturesTogetherTest {

  @RegisterExtension static final TestCluster FIXTURE = new TestCluster();

  private SimCluster cluster;

  private SimApp job(String queue, String user, String... tags) {
    SimApp app =
        cluster.submit(
            user,
            submission -> {
              submission.setQueue(queue);
              submission.setApplicationTags(Set.of(tags));
            });
    app.register();
    return app;
  }

  /** Runs rounds of preemption, and returns what the owed application got. */
  private List<Container> preemptFor(SimApp owed, int rounds) {
    List<Container> granted = new ArrayList<>();
    for (int round = 0; round < rounds; round++) {
      cluster.runPreemptionPolicy();
      cluster.drain();
      cluster.heartbeatAll();
      cluster.heartbeatAll();
      granted.addAll(owed.allocate());
    }
    return granted;
  }

  private static int killsOf(SimApp app) {
    return app.rmApp().getRMAppMetrics().getNumNonAMContainersPreempted();
  }

  /** Queue x fills three nodes and so its parent's maximum, and the fourth is empty. */
  private SimApp fillParent(boolean lazy) {
    cluster =
        FIXTURE.start(
            preempting(twoQueues())
                .set(CAPACITY + "lazy-preemption-enabled", lazy)
                .set(CAPACITY + "root.a.capacity", 75)
                .set(CAPACITY + "root.a.maximum-capacity", 75)
                .set(CAPACITY + "root.b.capacity", 25)
                .set(CAPACITY + "root.a.queues", "x,y")
                .set(CAPACITY + "root.a.x.capacity", 50)
                .set(CAPACITY + "root.a.x.user-limit-factor", 2)
                .set(CAPACITY + "root.a.y.capacity", 50));
    SimApp holder = job("x", "ada");
    cluster.addNodes(4, gb(64)).subList(0, 3).forEach(node -> fill(holder, node, 16, 4));
    return holder;
  }

  @ParameterizedTest(name = "{0} x {1} GB, lazy {2}")
  @CsvSource({"2, 24, false", "2, 24, true", "4, 4, true"})
  void preemptionMakesHeadroomUnderAParentsMaximum(int count, int size, boolean lazy) {
    SimApp holder = fillParent(lazy);
    SimApp owed = job("y", "bob");
    owed.allocate(anywhere(count, size));

    assertThat(preemptFor(owed, 12)).hasSize(count);
    assertThat(killsOf(holder)).isEqualTo(count * size / 4);
  }

  @ParameterizedTest(name = "the holder wants {0} more")
  @ValueSource(ints = {0, 1000})
  void anAskForOneHostGetsBothItsRoomAndTheHeadroom(int more) {
    SimApp holder = fillParent(false);
    holder.allocate(anywhere(more, 4));
    SimApp owed = job("y", "bob");
    owed.allocate(
        onHosts(
            1,
            1,
            16,
            false,
            cluster.nodes().stream()
                .filter(node -> !node.containers().isEmpty())
                .limit(1)
                .toList()));

    assertThat(preemptFor(owed, 12)).hasSize(1);
    assertThat(killsOf(holder)).isEqualTo(4);
  }

  @ParameterizedTest(name = "room comes free after {0} rounds")
  @ValueSource(ints = {0, 1})
  void underACapAReservationThatCannotBeClearedGivesWayToANodeThatCan(int rounds) {
    cluster =
        FIXTURE.start(
            preempting(twoQueues())
                .hostsPerRack(8)
                .set(CAPACITY + "root.queues", "a,b,kept")
                .set(CAPACITY + "root.a.capacity", 25)
                .set(CAPACITY + "root.a.user-limit-factor", 4)
                .set(CAPACITY + "root.kept.capacity", 25)
                .set(CAPACITY + "root.kept.disable_preemption", true));
    List<SimNode> nodes = cluster.addNodes(4, gb(64));
    Container kept = fill(job("kept", "cy"), nodes.get(3), 16, 4).get(0);
    SimApp holder = job("a", "ada");
    holder.allocate(anywhere(1000, 4));
    SimApp owed = job("b", "bob", "heddle.max-per-rack=1");
    owed.allocate(anywhere(2, 32));
    preemptFor(owed, rounds);

    cluster.finish(kept);

    assertThat(preemptFor(owed, 12)).hasSize(1);
    assertThat(killsOf(holder)).isEqualTo(8);
  }

  @ParameterizedTest(name = "a non-exclusive node of {0} GB")
  @CsvSource({"8, 0", "32, 0", "64, 6"})
  void aGangBeyondItsMaximumHoldsNothingUnlessAnotherPartitionHasTheRest(int spare, int granted)
      throws Exception {
    cluster =
        FIXTURE.start(
            twoQueues()
                .set(YarnConfiguration.NODE_LABELS_ENABLED, true)
                .set(CAPACITY + "root.a.maximum-capacity", 50));
    cluster.addNodes(4, gb(64));
    cluster.admin().addLabel("spare", false);
    cluster.admin().label(cluster.addNodes(1, gb(spare)).get(0).host(), "spare");
    cluster.drain();

    assertThat(job("a", "ada", "heddle.gang=6").allocate(anywhere(6, 32))).hasSize(granted);
    assertThat(metric("GangIdleMB")).isZero();
  }

  @ParameterizedTest
  @CsvSource({"heddle.max-per-rack=1, 1", "heddle.max-per-rack=2, 2"})
  void noMoreNodesAreClearedThanACapLetsTheAskUse(String cap, int containers) {
    cluster = FIXTURE.start(preempting(twoQueues()).hostsPerRack(8));
    cluster.addNodes(8, gb(64));
    SimApp holder = job("a", "ada");
    holder.allocate(anywhere(128, 4));
    SimApp owed = job("b", "bob", cap);
    owed.allocate(anywhere(6, 32));

    assertThat(preemptFor(owed, 6)).hasSize(containers);
    assertThat(killsOf(holder)).isEqualTo(8 * containers);
    assertThat(metric("NodesCleared")).isEqualTo(containers);
  }

  @Test
  void aGangWithoutALabelRunsWhereEveryNodeHasANonExclusiveOne() throws Exception {
    cluster = FIXTURE.start(twoQueues().set(YarnConfiguration.NODE_LABELS_ENABLED, true));
    cluster.admin().addLabel("spare", false);
    for (SimNode node : cluster.addNodes(4, gb(64))) {
      cluster.admin().label(node.host(), "spare");
    }
    cluster.drain();

    assertThat(job("a", "ada", "heddle.gang=4").await(4, anywhere(4, 32))).hasSize(4);
  }

  @ParameterizedTest(name = "weight {0}")
  @CsvSource({"0.5, 0", "1, 6"})
  void aGangHoldsNothingThatItsUsersWeightWouldNeverLetItComplete(double weight, int granted) {
    cluster =
        FIXTURE.start(
            twoQueues()
                .set(CAPACITY + "root.a.user-limit-factor", 1)
                .set(CAPACITY + "root.a.user-settings.ada.weight", weight));
    cluster.addNodes(4, gb(64));

    assertThat(job("a", "ada", "heddle.gang=6").allocate(anywhere(6, 16))).hasSize(granted);
    assertThat(cluster.scheduler().getQueue("a").getUsedResources().getMemorySize())
        .isEqualTo(granted * 16 * 1024L);
  }

  @Test
  void theLargestAsksAddUpToATrueCount() {
    cluster = FIXTURE.start(twoQueues());
    cluster.addNodes(1, gb(64));
    SimApp app = job("a", "ada");

    app.allocate(
        request(1, 1, "*", Integer.MAX_VALUE, 1, true),
        request(1, 2, "*", Integer.MAX_VALUE, 1, true));

    assertThat(Why.in(cluster).explain(app.id()).containers).isEqualTo(2L * Integer.MAX_VALUE - 64);
  }

  @Test
  void aMasterIsToldOnlyOfTheHeadroomThatItsParentQueueHasLeft() {
    cluster =
        FIXTURE.start(
            twoQueues()
                .set(CAPACITY + "root.a.maximum-capacity", 50)
                .set(CAPACITY + "root.a.queues", "x,y")
                .set(CAPACITY + "root.a.x.capacity", 50)
                .set(CAPACITY + "root.a.x.user-limit-factor", 2)
                .set(CAPACITY + "root.a.y.capacity", 50));
    cluster.addNodes(4, gb(64));
    SimApp told = job("y", "bob");
    told.allocate(anywhere(1, 6));
    assertThat(job("x", "ada").await(30, anywhere(30, 4))).hasSize(30);

    assertThat(
            told.allocate(List.of(anywhere(1, 4)), List.of())
                .getAvailableResources()
                .getMemorySize())
        .isEqualTo(2048);
  }

  @Test
  void aGangThatItsQueuesMaximumHoldsUpYieldsItsTurn() {
    cluster =
        FIXTURE.start(
            twoQueues()
                .set(CAPACITY + "root.a.capacity", 25)
                .set(CAPACITY + "root.a.maximum-capacity", 25)
                .set(CAPACITY + "root.b.capacity", 75));
    cluster.addNodes(8, gb(64));
    job("a", "ada").allocate(anywhere(1, 64));
    List<Container> fillers = job("b", "bob").allocate(anywhere(4, 64));
    SimApp limited = job("a", "ada", "heddle.gang=2");
    limited.allocate(anywhere(2, 64));
    SimApp other = job("b", "bob", "heddle.gang=4");
    other.allocate(anywhere(4, 64));
    SimApp stream = job("b", "cy");
    stream.allocate(anywhere(100, 64));

    fillers.subList(0, 2).forEach(cluster::finish);

    assertThat(other.await(4)).hasSize(4);
  }

  @Test
  void aGangWithinItsGuaranteeTakesTheTurnFromOneBeyondAndPreempts() {
    cluster = FIXTURE.start(preempting(twoQueues()));
    cluster.addNodes(8, gb(64));
    job("a", "ada").allocate(anywhere(7, 64));
    job("a", "ada", "heddle.gang=6").allocate(anywhere(6, 64));
    assertThat(metric("GangIdleMB")).isEqualTo(64 * 1024);
    SimApp owed = job("b", "bob", "heddle.gang=2");
    owed.allocate(anywhere(2, 64));

    assertThat(preemptFor(owed, 6)).hasSize(2);
  }

  @ParameterizedTest(name = "auto-correction {0}")
  @ValueSource(booleans = {false, true})
  void aGangComesWholeThoughTheCallThatDeliversItRestatesItsCount(boolean corrects) {
    cluster =
        FIXTURE.start(
            twoQueues()
                .set("yarn.resourcemanager.scheduler.autocorrect.container.allocation", corrects));
    cluster.addNodes(4, gb(64));
    Container filler = job("b", "bob").allocate(anywhere(1, 64)).get(0);
    SimApp gang = job("a", "ada", "heddle.gang=4");
    gang.allocate(anywhere(4, 64));
    cluster.finish(filler);

    assertThat(gang.allocate(anywhere(4, 64))).hasSize(4);
    assertThat(cluster.scheduler().getRootQueueMetrics().getPendingContainers()).isZero();
  }

  @Test
  void twoOrdersToKillAContainerThatNoMasterHasSeenPutItsAskBackOnce() {
    cluster = FIXTURE.start(twoQueues());
    SimApp app = job("a", "ada");
    app.allocate(anywhere(1, 64));
    cluster.addNodes(1, gb(64));
    cluster.heartbeatAll();
    RMContainer unseen =
        cluster
            .scheduler()
            .getApplicationAttempt(app.attemptId())
            .getLiveContainers()
            .iterator()
            .next();

    for (int order = 0; order < 2; order++) {
      cluster.dispatch(
          new ContainerPreemptEvent(
              app.attemptId(), unseen, SchedulerEventType.MARK_CONTAINER_FOR_KILLABLE));
    }
    cluster.heartbeatAll();

    assertThat(app.allocate()).hasSize(1);
    assertThat(
            cluster.scheduler().getRootQueue().getQueueResourceUsage().getPending().getMemorySize())
        .isZero();
  }

  @Test
  void aJobMayEndBeforeItHasSeenTheGrowthOfAConstrainedContainer() {
    cluster =
        FIXTURE.start(
            twoQueues().set(YarnConfiguration.RM_PLACEMENT_CONSTRAINTS_HANDLER, "scheduler"));
    cluster.addNodes(1, gb(64));
    Container filler = job("b", "bob").allocate(anywhere(1, 60)).get(0);
    SimApp app = job("a", "ada");
    Container container =
        app.send(
                constrained(
                    1,
                    4,
                    PlacementConstraints.targetCardinality(
                        "node", 0, 5, PlacementConstraints.PlacementTargets.allocationTag("mine"))))
            .getAllocatedContainers()
            .get(0);
    cluster.launch(container);
    app.send(
        AllocateRequest.newBuilder()
            .updateRequests(
                List.of(
                    UpdateContainerRequest.newInstance(
                        0,
                        container.getId(),
                        ContainerUpdateType.INCREASE_RESOURCE,
                        Resource.newInstance(8192, 1),
                        null)))
            .build());
    cluster.finish(filler);
    cluster.heartbeatUntil(
        "the growth",
        () -> cluster.scheduler().getQueue("a").getUsedResources().getMemorySize() == 8192);

    cluster.admin().kill(List.of(app.rmApp()));
    cluster.heartbeatAll();

    assertThat(job("b", "bob").await(1, anywhere(1, 64))).hasSize(1);
  }
}

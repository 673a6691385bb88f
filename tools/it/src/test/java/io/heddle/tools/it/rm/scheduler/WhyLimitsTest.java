package io.heddle.tools.it.rm.scheduler;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.fixture.Asks.fill;
import static io.heddle.tools.it.fixture.Asks.gb;
import static io.heddle.tools.it.fixture.Asks.request;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.CAPACITY;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.rm.explain.WaitingAsk;
import io.heddle.rm.feature.ramp.Ramps;
import io.heddle.rm.placement.Cause;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.it.fixture.Why;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The causes that lie in the queues' limits and order. */
@Tag("every-version")
class WhyLimitsTest extends ExplainedCluster {
  @Test
  void aUsersLimitThenTheQueuesMaximumThenAFullCluster() throws Exception {
    cluster.addNodes(4, gb(64));
    cluster.refreshQueues(
        Map.of(
            CAPACITY + "root.a.user-limit-factor",
            "0.75",
            CAPACITY + "root.a.maximum-capacity",
            "50"));
    SimApp app = cluster.startApp("a", "ada");

    app.allocate(anywhere(65, 4));
    waits(
        app,
        Cause.USER_LIMIT,
        CAPACITY + "root.a.user-limit-factor",
        "User ada holds 100 GB, and root.a allows one user 96 GB");

    follow(Why.firstAskOf(app));
    waits(
        app,
        Cause.QUEUE_LIMIT,
        CAPACITY + "root.a.maximum-capacity",
        "root.a holds 128 GB of the 128 GB");

    follow(Why.firstAskOf(app));
    waits(
        app,
        Cause.CLUSTER_FULL,
        null,
        "0 GB of 256 GB is free",
        "holds 256 GB, and is guaranteed 128 GB");

    cluster.addNodes(1, gb(64));
    isServed(app);
  }

  @Test
  void aParentsMaximumIsNamedRatherThanTheChilds() throws Exception {
    cluster.refreshQueues(
        Map.of(
            CAPACITY + "root.queues",
            "a,b,p",
            CAPACITY + "root.b.capacity",
            "25",
            CAPACITY + "root.p.capacity",
            "25",
            CAPACITY + "root.p.maximum-capacity",
            "25",
            CAPACITY + "root.p.queues",
            "x",
            CAPACITY + "root.p.x.capacity",
            "100",
            CAPACITY + "root.p.x.user-limit-factor",
            "10"));
    cluster.addNodes(2, gb(64));
    SimApp app = cluster.startApp("x");
    app.allocate(anywhere(9, 4));
    waits(
        app,
        Cause.QUEUE_LIMIT,
        CAPACITY + "root.p.maximum-capacity",
        "root.p holds 32 GB of the 32 GB");

    follow(Why.firstAskOf(app));
    isServed(app);
    // Only a stopped queue may be removed afterwards.
    set(CAPACITY + "root.p.state", "STOPPED");
  }

  @Test
  void aShareAmongUsers() throws Exception {
    cluster.addNodes(2, gb(64));
    set(CAPACITY + "root.a.minimum-user-limit-percent", 10);
    SimApp other = cluster.startApp("a", "bob");
    other.allocate(request(1, 1, "*", 1, 4, false));
    SimApp app = cluster.startApp("a", "ada");
    app.allocate(anywhere(20, 4));
    waits(
        app,
        Cause.USER_LIMIT,
        CAPACITY + "root.a.minimum-user-limit-percent",
        "User ada holds",
        "shared by 2 users");

    follow(Why.firstAskOf(app));
    isServed(app);
  }

  @Test
  void theQueuesLimitOnMasters() throws Exception {
    cluster.addNodes(2, gb(64));
    set(CAPACITY + "root.a.maximum-am-resource-percent", 1.0 / 128);
    managed("a").register();
    SimApp app = managed("a");
    assertThat(
            waits(
                    app,
                    Cause.AM_LIMIT,
                    CAPACITY + "root.a.maximum-am-resource-percent",
                    "hold 1 GB of the 1 GB that root.a allows them, and this one needs 1 GB")
                .master)
        .isTrue();

    follow(Why.firstAskOf(app));
    masterIsServed(app);
  }

  @Test
  void aUsersLimitOnMasters() throws Exception {
    cluster.addNodes(2, gb(64));
    set(CAPACITY + "root.a.user-limit-factor", 1.0 / 64);
    managed("a").register();
    SimApp app = managed("a");
    waits(
        app,
        Cause.AM_LIMIT,
        CAPACITY + "root.a.user-limit-factor",
        "hold 1 GB of the 1 GB that root.a allows one user's");

    follow(Why.firstAskOf(app));
    masterIsServed(app);
  }

  @ParameterizedTest
  @CsvSource({
    "root.a.max-parallel-apps, root.a already runs the 1 application",
    "root.max-parallel-apps, root already runs",
    "user.ada.max-parallel-apps, User ada already runs"
  })
  void aLimitOnRunningApplications(String key, String words) throws Exception {
    cluster.addNodes(1, gb(64));
    set(CAPACITY + key, 1);
    SimApp first = cluster.startApp("a", "ada");
    SimApp app = cluster.startApp("a", "ada");
    app.allocate(anywhere(1, 4));
    SimApp third = cluster.startApp("a", "ada");
    assertThat(waits(third, Cause.PARALLEL_APPS, CAPACITY + key, words).count)
        .as("it has asked for nothing")
        .isZero();
    WaitingAsk ask = waits(app, Cause.PARALLEL_APPS, CAPACITY + key, words);
    assertThat(ask.holders).extracting(one -> one.application).containsExactly(first.id());
    follow(ask);
    cluster.admin().kill(List.of(first.rmApp()));
    isServed(third);
    isServed(app);
  }

  @Test
  void othersAheadInItsQueueAndInAnother() {
    cluster.addNodes(1, gb(64));
    SimApp first = job("a");
    List<Container> running = first.allocate(anywhere(17, 4));
    SimApp app = job("a");
    app.allocate(anywhere(1, 4));
    SimApp owed = job("b");
    owed.allocate(anywhere(1, 4));
    waits(owed, Cause.CLUSTER_FULL, YarnConfiguration.RM_SCHEDULER_ENABLE_MONITORS, "next in line");
    waits(
        app,
        Cause.OTHERS_AHEAD,
        null,
        "2 applications come first: 1 in its queue, and 1 in queues");

    cluster.finish(running.get(0));
    isServed(owed);
    cluster.finish(running.get(1));
    isServed(first);
    waits(app, Cause.CLUSTER_FULL, null, "next in line");
  }

  @Test
  void headroomThatIsSavedUpForALargerAsk() throws Exception {
    cluster.addNodes(2, gb(64));
    set(CAPACITY + "root.a.maximum-capacity", 50);
    SimApp first = job("a");
    first.allocate(anywhere(2, 40));
    SimApp app = job("a");
    app.allocate(anywhere(1, 4));
    waits(
        app,
        Cause.OTHERS_AHEAD,
        CAPACITY + "root.a.ordering-policy",
        "has room, but it is saved up for a larger ask of another application");
    follow(Why.firstAskOf(app));
    isServed(app);
  }

  @Test
  void theRamp() throws Exception {
    set("heddle.scheduler.ramp", "24h");
    cluster.addNodes(2, gb(64));
    SimApp app = job("a");
    app.allocate(anywhere(24, 4));
    waits(app, Ramps.CAUSE, "heddle.scheduler.ramp", "grows by one partition in 24 h");

    follow(Why.firstAskOf(app));
    isServed(app);
  }

  @Test
  void aPartitionInWhichTheQueueHasNoShare() throws Exception {
    SimNode node = cluster.addNodes(2, gb(64)).get(0);
    cluster.admin().addLabel("fast", true);
    cluster.admin().label(node.host(), "fast");
    cluster.refreshQueues(
        Map.of(
            CAPACITY + "root.accessible-node-labels.fast.capacity",
            "100",
            CAPACITY + "root.b.accessible-node-labels.fast.capacity",
            "100"));
    SimApp app = job("a");
    ResourceRequest labelled = anywhere(1, 4);
    labelled.setNodeLabelExpression("fast");
    app.allocate(labelled);

    follow(
        waits(
            app,
            Cause.QUEUE_LIMIT,
            CAPACITY + "root.a.accessible-node-labels.fast.capacity",
            "in partition fast"));
    isServed(app);
  }

  @Test
  void mastersAloneFillTheCluster() throws Exception {
    cluster.addNodes(2, gb(1));
    SimApp app = managed("a");
    SimApp other = managed("a");
    SimApp third = managed("a");
    for (SimApp one : List.of(app, other)) {
      one.register();
      one.allocate(anywhere(1, 1));
    }

    WaitingAsk ask =
        waits(
            app,
            Cause.CLUSTER_FULL,
            CAPACITY + "maximum-am-resource-percent",
            "ApplicationMasters alone hold that room",
            "wait for each other");
    assertThat(ask.holders).hasSize(2).allMatch(one -> one.masterAlone && one.waits);
    follow(ask);
    cluster.admin().kill(List.of(other.rmApp()));
    isServed(app);
    assertThat(masterOf(third)).isNull();
  }

  @Test
  void fairOrderPutsASmallJobFirstForTheNextRoom() throws Exception {
    cluster.addNodes(1, gb(64));
    List<Container> running = job("a").allocate(anywhere(20, 4));
    SimApp app = job("a");
    app.allocate(anywhere(1, 4));

    follow(waits(app, Cause.OTHERS_AHEAD, CAPACITY + "root.a.ordering-policy", "1 in its queue"));
    cluster.finish(running.get(0));
    isServed(app);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "49 | 51",
        "[memory=32000,vcores=32] | [memory=33536,vcores=32]",
        "[memory=64000,vcores=64] | [memory=67072,vcores=64]"
      })
  void aLargerGuaranteePutsAQueueFirstForTheNextRoom(String own, String theirs) throws Exception {
    cluster.addNodes(1, gb(64));
    SimApp app = job("a");
    app.allocate(anywhere(8, 4));
    SimApp other = job("b");
    List<Container> running = other.allocate(anywhere(20, 4));
    app.allocate(anywhere(1, 4));
    cluster.refreshQueues(
        Map.of(CAPACITY + "root.a.capacity", own, CAPACITY + "root.b.capacity", theirs));

    WaitingAsk ask =
        waits(
            app,
            Cause.OTHERS_AHEAD,
            CAPACITY + "root.a.capacity",
            "1 in queues that are served before it");
    assertThat(ask.advice.also).containsOnlyKeys(CAPACITY + "root.b.capacity");
    follow(ask);
    cluster.finish(running.get(0));
    isServed(app);
  }

  @Test
  void aWeightThatIsOnlyConfiguredStillBoundsTheLeastShare() throws Exception {
    cluster.addNodes(2, gb(64));
    cluster.refreshQueues(
        Map.of(
            CAPACITY + "root.a.minimum-user-limit-percent",
            "10",
            CAPACITY + "root.a.user-settings.vip.weight",
            "1.25"));
    cluster.startApp("a", "bob").allocate(request(1, 1, "*", 1, 4, false));
    SimApp app = cluster.startApp("a", "ada");
    app.allocate(anywhere(12, 4));

    WaitingAsk ask =
        waits(
            app,
            Cause.USER_LIMIT,
            CAPACITY + "root.a.minimum-user-limit-percent",
            "shared by 2 users");
    assertThat(ask.advice.value).isEqualTo("80");
    follow(ask);
    isServed(app);
  }

  @Test
  void preemptionIsAdvisedOnlyWhereItCouldTakeRoomBack() throws Exception {
    List<SimNode> nodes = cluster.addNodes(4, gb(16));
    SimApp other = job("b");
    nodes.forEach(node -> fill(other, node, 1, 5));
    SimApp app = job("a");
    app.allocate(anywhere(1, 13));
    waits(app, Cause.RESERVATION, null, "is guaranteed 32 GB");

    app.allocate(anywhere(0, 13));
    other.await(8, anywhere(8, 5));
    set(CAPACITY + "root.b.disable_preemption", true);
    app.allocate(anywhere(1, 13));
    assertThat(
            waits(
                    app,
                    Cause.CLUSTER_FULL,
                    YarnConfiguration.RM_SCHEDULER_ENABLE_MONITORS,
                    "is guaranteed 32 GB")
                .advice
                .also)
        .isEqualTo(Map.of(CAPACITY + "root.b.disable_preemption", "false"));
  }
}

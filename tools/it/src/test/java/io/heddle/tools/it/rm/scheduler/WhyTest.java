package io.heddle.tools.it.rm.scheduler;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.fixture.Asks.constrained;
import static io.heddle.tools.it.fixture.Asks.fill;
import static io.heddle.tools.it.fixture.Asks.gb;
import static io.heddle.tools.it.fixture.Asks.onHosts;
import static io.heddle.tools.it.fixture.Asks.request;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.CAPACITY;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.LOCALITY_WAIT;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.MAX_RESERVATIONS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.heddle.rm.explain.WaitingAsk;
import io.heddle.rm.feature.gang.Gangs;
import io.heddle.rm.feature.ramp.Ramps;
import io.heddle.rm.placement.Cause;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.cluster.sim.SimRacks;
import io.heddle.tools.it.fixture.Why;
import io.heddle.workbench.example.StableMasters;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.ExecutionTypeRequest;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.resource.PlacementConstraints;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Each cause against the truth: once just that cause is lifted, the ask is served or shows the
 * next.
 */
@Tag("every-version")
class WhyTest extends RuledCluster {

  private WaitingAsk waits(SimApp app, Cause cause, String setting, String... words) {
    // Who is ahead is as of the latest survey.
    cluster.heartbeatUntil(
        "the cause " + cause + ", not: " + whyWaits(app), () -> Why.firstAskOf(app).cause == cause);
    WaitingAsk ask = Why.firstAskOf(app);
    assertThat(ask.explanation).contains(words);
    assertThat(ask.advice == null ? null : ask.advice.setting).isEqualTo(setting);
    assertThat(ask.explanation.contains("No setting helps.")).isEqualTo(setting == null);
    return ask;
  }

  /** Does just what the advice says. */
  private void follow(WaitingAsk ask) throws Exception {
    Map<String, String> changes = new HashMap<>(ask.advice.also);
    changes.put(ask.advice.setting, ask.advice.value);
    cluster.refreshQueues(changes);
  }

  private void set(String key, Object value) throws Exception {
    cluster.refreshQueues(Map.of(key, value.toString()));
  }

  private void isServed(SimApp app) {
    cluster.heartbeatUntil(
        "all asks to be served",
        () -> {
          app.allocate();
          return Why.asksOf(app).isEmpty();
        });
  }

  private void masterIsServed(SimApp app) {
    cluster.heartbeatUntil("the master's container", () -> masterOf(app) != null);
  }

  @Test
  void anAskIsDescribedAndLikeOnesAreMerged() {
    SimApp app = job("a");
    fill(app, cluster.addNode(gb(64)), 1, 64);

    app.allocate(
        request(2, 1, "*", 3, 16, true),
        request(2, 2, "*", 4, 16, true),
        request(1, 3, "*", 1, 32, true));

    assertThat(Why.asksOf(app))
        .extracting(
            ask -> ask.priority,
            ask -> ask.count,
            ask -> ask.size,
            ask -> ask.policy,
            ask -> ask.master)
        .containsExactly(
            tuple(1, 1L, Map.of("memory-mb", 32768L), "pack", false),
            tuple(2, 7L, Map.of("memory-mb", 16384L), "pack", false));
    assertThat(Why.in(cluster).explain(ApplicationId.newInstance(1, 1))).isNull();
  }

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
    set(CAPACITY + "root.a.maximum-am-resource-percent", 0.001);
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
    set(CAPACITY + "root.a.user-limit-factor", 0.01);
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
  void noNodeThenNoneLargeEnoughThenASilentOne() throws Exception {
    SimApp app = managed("a");
    waits(app, Cause.NODES_DOWN, null, "no running node");
    SimNode small = cluster.addNodes(2, gb(8)).get(1);
    cluster.admin().resize(small.id(), gb(12));
    app.register();

    SimNode leaving = cluster.addNode(gb(16));
    fill(job("b"), leaving, 1, 16);
    app.allocate(anywhere(1, 16));
    leaving.reportHealth(false);
    cluster.drain();
    waits(
        app,
        Cause.NODES_DOWN,
        null,
        "The only node that could hold it",
        leaving.id() + " is unhealthy");
    cluster.remove(List.of(leaving));
    assertThat(
            waits(
                    app,
                    Cause.TOO_LARGE,
                    YarnConfiguration.NM_PMEM_MB,
                    "16 GB is too large for all 2 nodes",
                    "has 12 GB")
                .node)
        .isEqualTo(small.id().toString());

    cluster.launch(fill(job("b"), small, 1, 1).get(0));
    cluster.admin().decommission(small.id());
    cluster.admin().resize(small.id(), gb(32));
    assertThat(Why.firstAskOf(app).cause).isEqualTo(Cause.NODES_DOWN);
    assertThat(whyWaits(app)).contains("the last 1 of the 2 nodes", small.id().toString());

    cluster.addNodes(1, gb(32));
    isServed(app);
  }

  @Test
  void anUnknownHostThenItsRackThenTheHostFull() throws Exception {
    cluster.addNodes(1, gb(64));
    set(MAX_RESERVATIONS, 0);
    String host = SimRacks.host(700, 1);
    SimApp app = job("a");
    app.allocate(
        request(1, 1, host, 2, 48, true),
        request(1, 1, "/wrong", 2, 48, false),
        request(1, 1, "*", 2, 48, false));
    waits(
        app,
        Cause.UNKNOWN_HOST,
        null,
        "insists on " + host + ", but the cluster has no running node there");

    SimNode node = cluster.addNode(host, SimCluster.NODE_PORT, gb(64));
    waits(
        app,
        Cause.UNKNOWN_HOST,
        "net.topology.script.file.name",
        "without naming that host's rack, " + node.rack());

    List<Container> first = app.allocate(request(1, 1, node.rack(), 2, 48, false));
    waits(app, Cause.HOSTS_FULL, null, "insists on " + host, "needs 48 GB, and 16 GB is free");

    cluster.finish(first.get(0));
    isServed(app);
  }

  @Test
  void theBlacklistOfAllNodesThenOfThoseWithRoom() {
    List<SimNode> nodes = cluster.addNodes(3, gb(64));
    fill(job("b"), nodes.get(0), 1, 64);
    SimApp app = job("a");
    app.blacklist(nodes.stream().map(SimNode::host).toList(), List.of());
    app.allocate(anywhere(1, 4));
    waits(app, Cause.BLACKLIST, null, "blacklisted all 3 nodes in the default partition");

    app.blacklist(List.of(), List.of(nodes.get(0).host()));
    waits(app, Cause.BLACKLIST, null, "blacklisted all 2 nodes with room");

    app.blacklist(List.of(), List.of(nodes.get(1).host()));
    isServed(app);
  }

  @Test
  void aPartitionWithoutNodesThenAHostInAnother() throws Exception {

    List<SimNode> nodes = cluster.addNodes(2, gb(64));
    cluster.admin().addLabel("gpu", true);
    cluster.refreshQueues(
        Map.of(
            CAPACITY + "root.accessible-node-labels.gpu.capacity",
            "100",
            CAPACITY + "root.a.accessible-node-labels.gpu.capacity",
            "100"));
    SimApp app = job("a");
    ResourceRequest labelled = anywhere(1, 4);
    labelled.setNodeLabelExpression("gpu");
    app.allocate(labelled);
    assertThat(
            waits(app, Cause.PARTITION, null, "partition gpu, which has no running node").partition)
        .isEqualTo("gpu");

    cluster.admin().label(nodes.get(0).host(), "gpu");
    isServed(app);

    app.allocate(onHosts(7, 1, 4, false, nodes.subList(0, 1)));
    waits(
        app,
        Cause.PARTITION,
        null,
        "which is in partition gpu, but asks for the default partition");
    cluster.admin().label(nodes.get(0).host(), "");
    isServed(app);
  }

  @Test
  void aConstraint() {

    cluster.addNodes(2, gb(64));
    SimApp app = job("a");
    app.send(
        constrained(
            3,
            4,
            PlacementConstraints.targetNotIn(
                PlacementConstraints.NODE,
                PlacementConstraints.PlacementTargets.allocationTag("mine"))));
    waits(app, Cause.CONSTRAINT, null, "notin", "mine", "rules out all 2 nodes");

    cluster.addNodes(1, gb(64));
    isServed(app);
  }

  @Test
  void aRuleOfAParentQueueThenOneOfTheJob() throws Exception {
    List<SimNode> nodes = cluster.addNodes(2, gb(64));
    set(CAPACITY + "root.heddle.nodes.require", "zone=x");
    SimApp app = job("a", "max-per-host=1");
    app.allocate(anywhere(3, 4));
    waits(
        app,
        Cause.RULE,
        CAPACITY + "root.heddle.nodes.require",
        "wants a node with zone=x",
        "all 2 nodes");

    follow(Why.firstAskOf(app));
    waits(app, Cause.RULE, "heddle.max-per-host=1", "allows 1 on a host");

    cluster.addNodes(1, nodes.get(0).capacity());
    isServed(app);
  }

  @Test
  void aPlugin() throws Exception {
    cluster.addNodes(2, gb(64));
    cluster.refreshQueues(
        Map.of(
            "heddle.scheduler.plugins",
            "stable",
            "heddle.scheduler.plugins.stable.class",
            StableMasters.class.getName()));
    SimApp app = managed("a");
    waits(
        app,
        Cause.PLUGIN,
        "heddle.scheduler.plugins",
        "The plugin stable refuses all 2 nodes",
        "on-demand");

    follow(Why.firstAskOf(app));
    masterIsServed(app);
  }

  @Test
  void aGangThatIsNotAllAskedForThenOneThatCannotFit() {
    cluster.addNodes(2, gb(64));
    SimApp app = job("a", "gang=3");
    app.allocate(anywhere(2, 48));
    waits(app, Gangs.CAUSE, "heddle.gang=3", "asked for only 2");

    app.allocate(anywhere(3, 48));
    waits(app, Gangs.CAUSE, "heddle.gang=3", "cannot fit");

    cluster.addNodes(1, gb(64));
    isServed(app);
  }

  @Test
  void fragmentationThenAReservation() throws Exception {
    set(MAX_RESERVATIONS, 0);
    List<SimNode> nodes = cluster.addNodes(3, gb(64));
    SimApp filler = job("b");
    fill(filler, nodes.get(0), 1, 48);
    Container inTheWay = fill(filler, nodes.get(1), 1, 40).get(0);
    fill(filler, nodes.get(2), 1, 48);
    SimApp app = job("a");
    app.allocate(anywhere(1, 32));
    String closest = nodes.get(1).id().toString();
    waits(
        app,
        Cause.FRAGMENTATION,
        MAX_RESERVATIONS,
        "has 32 GB free, though 56 GB is free in all",
        closest + ", with 24 GB");

    follow(Why.firstAskOf(app));
    assertThat(
            waits(
                    app,
                    Cause.RESERVATION,
                    YarnConfiguration.RM_SCHEDULER_ENABLE_MONITORS,
                    "has reserved " + closest,
                    "needs 32 GB, and 24 GB is free")
                .node)
        .isEqualTo(closest);

    cluster.finish(inTheWay);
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
  void aLocalityWaitAndTheAskBehindIt() throws Exception {
    set(LOCALITY_WAIT, "1h");
    List<SimNode> nodes = cluster.addNodes(2, gb(64));
    fill(job("b"), nodes.get(0), 1, 64);
    SimApp app = job("a");
    app.allocate(onHosts(1, 1, 4, true, nodes.subList(0, 1)));
    app.allocate(request(2, 2, "*", 1, 8, true));
    WaitingAsk first =
        waits(app, Cause.LOCALITY_WAIT, LOCALITY_WAIT, "holds out for", nodes.get(0).host());
    // The clock is real, and the wait may have begun in this very millisecond.
    assertThat(first.explanation).containsPattern("for up to (5[0-9]|60) min more");
    assertThat(Why.asksOf(app).get(1).explanation)
        .contains("own ask for 4 GB at priority 1 comes first");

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
  void theWaitAfterARestart() {

    cluster.addNodes(1, gb(64));
    SimApp app = job("a");
    String wait = YarnConfiguration.RM_WORK_PRESERVING_RECOVERY_SCHEDULING_WAIT_MS;
    cluster.restart(Map.of(wait, "3600000"));
    cluster.nodes().forEach(SimNode::register);
    app.register();
    app.allocate(anywhere(1, 4));
    waits(app, Cause.RECOVERY, wait, "just started");

    cluster.restart(Map.of(wait, "0"));
    cluster.nodes().forEach(SimNode::register);
    app.register();
    app.allocate(anywhere(1, 4));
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
  void scrapsAreNotRoomAndSizesAreNotRounded() {
    SimNode large = cluster.addNode(gb(8));
    fill(job("b"), large, 1, 8);
    cluster.addNodes(4, Resource.newInstance(8150, 64));
    SimApp whole = job("a");
    whole.allocate(anywhere(1, 8));
    cluster.remove(List.of(large));
    SimApp app = job("a");
    app.allocate(anywhere(33, 1));

    assertThat(
            waits(
                    whole,
                    Cause.TOO_LARGE,
                    YarnConfiguration.NM_PMEM_MB,
                    "8 GB is too large",
                    "has 8150 MB")
                .advice)
        .hasToString(
            "Set "
                + YarnConfiguration.NM_PMEM_MB
                + " (now 8150) to 8192, and restart that NodeManager.");
    assertThat(waits(app, Cause.CLUSTER_FULL, null, "3928 MB of").holders)
        .extracting(one -> one.application, one -> one.amount.getMemorySize())
        .containsExactly(tuple(app.id(), 28 * 1024L));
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
  void aRuleAndNotTheReservationKeepsAMasterFromIdleRoom() throws Exception {
    List<SimNode> nodes = cluster.addNodes(2, gb(8));
    cluster.admin().setAttribute(List.of(nodes.get(0).host()), "kind", "firm");
    fill(job("b"), nodes.get(0), 1, 7);
    set(CAPACITY + "root.heddle.am.nodes.require", "kind=firm");
    SimApp app =
        cluster.submit(
            "user",
            submission -> {
              submission.setQueue("a");
              submission.setUnmanagedAM(false);
              submission.setResource(gb(2));
            });

    follow(
        waits(
            app,
            Cause.RULE,
            CAPACITY + "root.heddle.am.nodes.require",
            "kind=firm",
            "It has reserved",
            "is guaranteed 8 GB"));
    masterIsServed(app);
  }

  @Test
  void silentHostsAndNotPreemption() throws Exception {
    List<SimNode> nodes = cluster.addNodes(4, gb(8));
    fill(job("b"), nodes.get(0), 1, 8);
    for (SimNode node : nodes.subList(1, 4)) {
      node.silence();
      node.backdateHeartbeat(Duration.ofDays(30));
    }
    SimApp app = job("a");
    app.allocate(anywhere(1, 4));

    waits(app, Cause.NODES_DOWN, null, "all 3 nodes with room");
    nodes.get(1).resume();
    isServed(app);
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

  @Test
  void anOpportunisticAskThatHadoopsAllocatorHolds() {
    SimApp app = job("a");
    ResourceRequest ask = anywhere(3, 1);
    ask.setExecutionTypeRequest(
        ExecutionTypeRequest.newInstance(ExecutionType.OPPORTUNISTIC, true));
    cluster.addNodes(1, gb(64));
    ask.setNodeLabelExpression("none-such");
    app.allocate(ask);

    assertThat(waits(app, Cause.OPPORTUNISTIC, null, "It is opportunistic").count).isEqualTo(3);
  }
}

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
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.heddle.rm.explain.WaitingAsk;
import io.heddle.rm.feature.gang.Gangs;
import io.heddle.rm.placement.Cause;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.cluster.sim.SimRacks;
import io.heddle.tools.it.fixture.Why;
import io.heddle.workbench.example.StableMasters;
import java.time.Duration;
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

/** The causes that lie in nodes, rules and room. */
@Tag("every-version")
class WhyTest extends ExplainedCluster {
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
  void scrapsAreNoFragmentationUnderATinyMinimumAllocation() throws Exception {
    String minimum = YarnConfiguration.RM_SCHEDULER_MINIMUM_ALLOCATION_MB;
    String usual = cluster.settings().getOrDefault(minimum, "");
    FIXTURE.closeLater(
        () -> {
          cluster.admin().killAll();
          cluster.remove(cluster.nodes());
          cluster.restart(Map.of(minimum, usual));
        });
    cluster.restart(Map.of(minimum, "1"));
    set(MAX_RESERVATIONS, 0);
    SimApp filler = job("b");
    for (SimNode node : cluster.addNodes(4, Resource.newInstance(64 * 1024 + 600, 64))) {
      fill(filler, node, 1, 64);
    }
    SimApp app = job("a");
    app.allocate(anywhere(1, 2));

    assertThat(Why.firstAskOf(app).cause).as(whyWaits(app)).isEqualTo(Cause.CLUSTER_FULL);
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
  void scrapsAreNotRoomAndSizesAreNotRounded() {
    assumeTrue(
        cluster.scheduler().getMinimumResourceCapability().getMemorySize() > 982,
        "Under a smaller minimum allocation the 982 MB left on a node are room");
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

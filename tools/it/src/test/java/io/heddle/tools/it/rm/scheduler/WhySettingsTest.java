package io.heddle.tools.it.rm.scheduler;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.fixture.Asks.fill;
import static io.heddle.tools.it.fixture.Asks.gb;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.CAPACITY;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.PREEMPTION;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.preempting;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.twoQueues;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.opportunistic.rm.OpportunisticProcessor;
import io.heddle.rm.explain.WaitingAsk;
import io.heddle.rm.nodes.AbsentNode;
import io.heddle.rm.placement.Advice;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.it.fixture.Why;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.ExecutionTypeRequest;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.api.records.OpportunisticContainersStatus;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeEventType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Advice and holders under settings that each need a ResourceManager of their own. */
@Tag("every-version")
class WhySettingsTest {
  private static final String GPU = "yarn.io/gpu";

  private final SimCluster.Builder settings =
      twoQueues()
          .withoutExpiry()
          .set("heddle.scheduler.ramp", 0)
          .set(CAPACITY + "root.a.user-limit-factor", 100)
          .set(CAPACITY + "root.b.user-limit-factor", 100);
  private SimCluster cluster;

  @AfterEach
  void stop() {
    cluster.close();
  }

  private static Resource withGpus(int gigabytes, int gpus) {
    Resource size = Resource.newInstance(gigabytes * 1024L, gigabytes);
    size.setResourceValue(GPU, gpus);
    return size;
  }

  private void runs(String queue, String user, ResourceRequest ask) {
    cluster.startApp(queue, user).await(ask.getNumContainers(), ask);
  }

  private SimApp asks(String user, ResourceRequest ask) {
    SimApp app = cluster.startApp("a", user);
    app.allocate(ask);
    return app;
  }

  private SimApp withMaster(String user, ResourceRequest master) {
    return cluster.submit(
        user,
        submission -> {
          submission.setQueue("a");
          submission.setUnmanagedAM(false);
          submission.setAMContainerResourceRequests(List.of(master));
        });
  }

  private WaitingAsk why(SimApp app) throws IllegalAccessException {
    cluster.heartbeatAll();
    Why.now(cluster);
    return Why.firstAskOf(app);
  }

  private void preemptionServes(SimApp app) {
    cluster.heartbeatUntil(
        "a container by preemption",
        () -> {
          cluster.runPreemptionPolicy();
          return !app.allocate().isEmpty();
        });
  }

  @Test
  void aSmallQueueThatStarvesWithinTheMarginOfPreemption() throws Exception {
    cluster =
        preempting(settings)
            .set(CAPACITY + "root.a.capacity", 8)
            .set(CAPACITY + "root.b.capacity", 92)
            .start();
    cluster.addNodes(4, gb(64));
    runs("b", "bob", anywhere(64, 4));
    SimApp app = asks("ada", anywhere(2, 4));

    Advice advice = why(app).advice;

    assertThat(advice.setting).isEqualTo(PREEMPTION + "max_ignored_over_capacity");
    Why.follow(cluster, advice);
    preemptionServes(app);
  }

  @Test
  void theOnlyHolderOfGpusComesFirstAndItsExemptionIsNamed() throws Exception {
    cluster =
        preempting(settings)
            .dominantResources(GPU)
            .set(CAPACITY + "root.queues", "a,b,c")
            .set(CAPACITY + "root.b.capacity", 40)
            .set(CAPACITY + "root.b.disable_preemption", true)
            .set(CAPACITY + "root.c.capacity", 10)
            .set(CAPACITY + "root.c.user-limit-factor", 100)
            .start();
    cluster.addNodes(4, withGpus(64, 2));
    runs("b", "bob", SimApp.ask(1, withGpus(1, 1), 8));
    runs("c", "cy", SimApp.ask(1, withGpus(4, 0), 10));
    SimApp app = asks("ada", SimApp.ask(1, withGpus(1, 1), 1));

    WaitingAsk ask = why(app);

    assertThat(ask.holders).extracting(one -> one.user).containsExactly("bob", "cy");
    assertThat(ask.advice.setting).isEqualTo(CAPACITY + "root.b.disable_preemption");
    Why.follow(cluster, ask.advice);
    preemptionServes(app);
  }

  @Test
  void aUsersLimitOnGpusInAQueueThatIsGuaranteedNone() throws Exception {
    cluster =
        settings
            .dominantResources(GPU)
            .set(CAPACITY + "root.a.capacity", 1)
            .set(CAPACITY + "root.a.user-limit-factor", 1)
            .set(CAPACITY + "root.b.capacity", 99)
            .start();
    cluster.addNodes(4, withGpus(64, 4));
    SimApp app = asks("ada", SimApp.ask(1, withGpus(1, 2), 6));

    Why.follow(cluster, why(app).advice);

    cluster.heartbeatUntil("all to be served", () -> Why.asksOf(app).isEmpty());
  }

  @Test
  void anAdmittedMasterHoldsItsShareBeforeItHasANode() throws Exception {
    cluster = settings.set(CAPACITY + "root.a.maximum-am-resource-percent", 0.05).start();
    cluster.addNodes(2, gb(64));
    runs("b", "cy", anywhere(2, 60));
    withMaster("bob", anywhere(1, 7));

    assertThat(why(withMaster("ada", anywhere(1, 2))).holders)
        .extracting(one -> one.user)
        .containsExactly("bob");
  }

  @Test
  void aShareOfAPartitionRaisesALowerMaximumWithIt() throws Exception {
    String label = ".accessible-node-labels.fast.";
    cluster =
        settings
            .set(YarnConfiguration.NODE_LABELS_ENABLED, true)
            .set(CAPACITY + "root" + label + "capacity", 100)
            .set(CAPACITY + "root.b" + label + "capacity", 100)
            .set(CAPACITY + "root.a" + label + "maximum-capacity", 0)
            .start();
    cluster.admin().addLabel("fast", true);
    cluster.admin().label(cluster.addNodes(2, gb(64)).get(0).host(), "fast");
    ResourceRequest labelled = anywhere(1, 4);
    labelled.setNodeLabelExpression("fast");
    SimApp app = asks("ada", labelled);

    Why.follow(cluster, why(app).advice);

    cluster.heartbeatUntil("a container", () -> !app.allocate().isEmpty());
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 13})
  void adviceIsTheSameWhateverAnotherAsksFor(int gigabytes) throws Exception {
    cluster = settings.set(CAPACITY + "root.a.maximum-capacity", 50).start();
    cluster.addNodes(4, gb(16));
    runs("a", "cy", anywhere(8, 4));
    SimApp app = asks("ada", anywhere(1, 1));
    asks("bob", anywhere(1, gigabytes));

    Advice advice = why(app).advice;

    assertThat(advice.setting).isEqualTo(CAPACITY + "root.a.maximum-capacity");
    assertThat(advice.value).isEqualTo("100");
  }

  @ParameterizedTest
  @ValueSource(ints = {4, 7})
  void adviceOnMastersDoesNotTellTheSizeOfAnother(int gigabytes) throws Exception {
    cluster = settings.set(CAPACITY + "root.a.maximum-am-resource-percent", 0.05).start();
    cluster.addNodes(2, gb(64));
    withMaster("cy", anywhere(1, 6));
    withMaster("bob", anywhere(1, gigabytes));
    SimApp app = withMaster("ada", anywhere(1, 2));

    Advice advice = why(app).advice;

    assertThat(advice.value).isEqualTo("0.26");
    Why.follow(cluster, advice);
    cluster.heartbeatUntil("the master to be served", () -> Why.asksOf(app).isEmpty());
  }

  @Test
  void aBacklogOfMastersIsNeverAdvisedToFillTheCluster() throws Exception {
    cluster = settings.set(CAPACITY + "root.a.maximum-am-resource-percent", 0.1).start();
    cluster.addNodes(4, gb(16));
    List<SimApp> apps =
        IntStream.range(0, 36).mapToObj(each -> withMaster("ada", anywhere(1, 2))).toList();

    assertThat(why(apps.get(3)).advice.value).isEqualTo("0.26");
    assertThat(why(apps.get(12)).advice.value).isEqualTo("0.50");
    assertThat(why(apps.get(35)).explanation)
        .endsWith("would leave too little for tasks. No setting helps.");
  }

  @Test
  void aMasterWithAGpuInAnOnlyChildWhoseParentIsGuaranteedNone() throws Exception {
    cluster =
        settings
            .dominantResources(GPU)
            .set(CAPACITY + "root.queues", "p,b")
            .set(CAPACITY + "root.p.capacity", 10)
            .set(CAPACITY + "root.p.maximum-capacity", 10)
            .set(CAPACITY + "root.b.capacity", 90)
            .set(CAPACITY + "root.p.queues", "a")
            .set(CAPACITY + "root.p.a.capacity", 100)
            .start();
    cluster.addNodes(2, withGpus(64, 4));
    withMaster("ada", anywhere(1, 1));

    assertThat(why(withMaster("ada", SimApp.ask(0, withGpus(1, 1), 1))).advice.setting)
        .isEqualTo(CAPACITY + "root.p.capacity");
  }

  @Test
  void roomThatAnotherHasReservedMayGoToOthersFirst() throws Exception {
    cluster = settings.start();
    SimApp filler = cluster.startApp("b", "cy");
    cluster.addNodes(2, gb(16)).forEach(node -> fill(filler, node, 10, 1));
    asks("bob", anywhere(4, 11));
    SimApp app = asks("ada", anywhere(1, 6));

    Advice advice = why(app).advice;

    assertThat(advice.toString()).endsWith("other jobs may take the freed room first.");
    Why.follow(cluster, advice);
    cluster.heartbeatUntil("a container", () -> !app.allocate().isEmpty());
  }

  @ParameterizedTest
  @ValueSource(strings = {"application", "user"})
  void aCapOnOpportunisticContainers(String per) throws Exception {
    String cap = "heddle.opportunistic.max-containers-per-" + per;
    cluster =
        settings
            .set(YarnConfiguration.OPPORTUNISTIC_CONTAINER_ALLOCATION_ENABLED, true)
            .set(
                YarnConfiguration.RM_APPLICATION_MASTER_SERVICE_PROCESSORS,
                OpportunisticProcessor.class.getName())
            .set("heddle.opportunistic.place-in-resourcemanager", true)
            .set(cap, 2)
            .start();
    OpportunisticContainersStatus queue = OpportunisticContainersStatus.newInstance();
    queue.setOpportQueueCapacity(10);
    cluster.addNode(gb(8)).report(status -> status.setOpportunisticContainersStatus(queue));
    cluster.heartbeatAll();
    ResourceRequest ask = anywhere(6, 1);
    ask.setExecutionTypeRequest(
        ExecutionTypeRequest.newInstance(ExecutionType.OPPORTUNISTIC, true));
    SimApp app = cluster.startApp("a");
    app.await(2, ask);

    assertThat(why(app).advice)
        .hasToString("Set " + cap + " (now 2) to 6, and restart the ResourceManager.");
  }

  @Test
  void aLostNodeIsCountedBesideALiveOneOnItsHost() {
    cluster = settings.start();
    SimNode lost = cluster.addNode(cluster.addNode(gb(8)).host(), 8051, gb(64));
    lost.silence();

    cluster.dispatch(new RMNodeEvent(lost.id(), RMNodeEventType.EXPIRE));

    assertThat(AbsentNode.allIn(cluster.context()))
        .extracting(AbsentNode::reason)
        .containsExactly(lost.id() + " is lost: it has stopped reporting.");
  }
}

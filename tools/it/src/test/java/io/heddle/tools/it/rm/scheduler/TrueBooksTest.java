package io.heddle.tools.it.rm.scheduler;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.fixture.Asks.gb;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.CAPACITY;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.twoQueues;
import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration.PREFIX;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.Await;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.it.fixture.TestCluster;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.Lock;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerUpdateType;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.UpdateContainerRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.LeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAttemptRemovedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppRemovedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerPreemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Where stock's books go wrong for good. One node of 8 GB, on which a job in a holds 2. */
@Tag("every-version")
class TrueBooksTest {
  private static final String LABEL = "x";
  private static final String SHARED = "shared";

  @RegisterExtension static final TestCluster FIXTURE = new TestCluster();

  private SimCluster cluster;
  private SimNode node;
  private SimApp app;
  private Container held;

  @BeforeEach
  void start() throws IOException {
    cluster = FIXTURE.start(twoQueues().set(YarnConfiguration.NODE_LABELS_ENABLED, true));
    cluster.admin().addLabel(LABEL, true);
    node = cluster.addNode(gb(8));
    app = cluster.startApp("a");
    held = app.allocate(anywhere(1, 2)).get(0);
    cluster.heartbeatAll();
  }

  @Test
  void aReleaseDuringARelabellingIsCreditedWhereItWasCharged() throws Exception {
    FutureTask<Object> release =
        new FutureTask<>(() -> app.allocate(List.of(), List.of(held.getId())));
    FutureTask<Object> relabel =
        new FutureTask<>(
            () -> {
              cluster.admin().label(node.host(), LABEL);
              return node;
            });
    // The release has read the node's partition when it comes to wait for this lock.
    Lock lock = inScheduler().getWriteLock();
    Lock ofQueue = queue("a").getReadLock();
    lock.lock();
    try {
      new Thread(release).start();
      Await.until("the release to hold its queue's lock", () -> !isFree(ofQueue));
      new Thread(relabel).start();
      Await.until("the relabelling to wait", TrueBooksTest::schedulerWaitsForALock);
    } finally {
      lock.unlock();
    }
    release.get();
    relabel.get();

    assertThat(queue("a").getQueueResourceUsage().getUsed("").getMemorySize()).isZero();
    assertThat(queue("a").getQueueResourceUsage().getUsed(LABEL).getMemorySize()).isZero();
  }

  @Test
  void aMoveTakesTheMetricsOfThePartitionThatAContainerIsIn() throws Exception {
    cluster.admin().label(node.host(), LABEL);

    cluster.admin().move(app.id(), "b");

    assertThat(queue("a").getMetrics().getAllocatedMB()).isZero();
    assertThat(queue("b").getMetrics().getAllocatedMB()).isZero();
  }

  @Test
  void aReservationWhoseAskGetsALabelIsNotListedAsUnlabelled() throws Exception {
    cluster.admin().addLabel(SHARED, false);
    cluster.refreshQueues(
        Map.of(
            PREFIX + "root.accessible-node-labels." + SHARED + ".capacity", "100",
            PREFIX + "root.a.accessible-node-labels." + SHARED + ".capacity", "100"));
    SimNode shared = cluster.addNode(gb(8));
    for (SimNode small : cluster.addNodes(2, gb(6))) {
      cluster.admin().label(small.host(), SHARED);
    }
    cluster.admin().label(shared.host(), SHARED);
    ResourceRequest ask = SimApp.ask(2, gb(7), 2);
    Container first = app.allocate(ask).get(0);
    assertThat(shared.inScheduler().getReservedContainer()).isNotNull();

    ask = SimApp.ask(2, gb(7), 1);
    ask.setNodeLabelExpression(SHARED);
    app.allocate(ask);
    cluster.finish(first);
    cluster.finish(app.await(1).get(0));

    assertThat(((LeafQueue) queue("a")).getIgnoreExclusivityRMContainers()).isEmpty();
  }

  @Test
  void aLateOrderAgainstAReservationLeavesTheNextOneAlone() {
    SimNode large = cluster.addNode(gb(32));
    cluster.addNodes(4, gb(8));
    Container first = app.allocate(SimApp.ask(2, gb(20), 3)).get(0);
    RMContainer fulfilled = large.inScheduler().getReservedContainer();
    cluster.finish(first);
    app.await(1);
    RMContainer next = large.inScheduler().getReservedContainer();
    assertThat(next).isNotNull().isNotEqualTo(fulfilled);

    cluster.dispatch(
        new ContainerPreemptEvent(
            app.attemptId(), fulfilled, SchedulerEventType.KILL_RESERVED_CONTAINER));

    assertThat(large.inScheduler().getReservedContainer()).isSameAs(next);
  }

  @Test
  void aMoveToItsOwnQueueKeepsTheUsersAmount() throws YarnException {
    cluster.admin().move(app.id(), "a");

    assertThat(usedBy("user")).isEqualTo(2048);
  }

  @Test
  void containersThatAreKeptForTheNextAttemptStayTheirUsers() {
    SimApp kept =
        cluster.submit(
            "ada",
            submission -> {
              submission.setQueue("a");
              submission.setUnmanagedAM(false);
              submission.setKeepContainersAcrossApplicationAttempts(true);
            });
    kept.register();
    kept.await(1, anywhere(1, 3));
    cluster.heartbeatAll();
    ApplicationAttemptId first = kept.attemptId();

    cluster.finish(RuledCluster.masterOf(kept));
    cluster.heartbeatUntil(
        "a second master",
        () -> !kept.attemptId().equals(first) && RuledCluster.masterOf(kept) != null);

    assertThat(usedBy("ada")).isEqualTo(1024 + 3072);
  }

  @Test
  void containersThatAreKeptForAnAttemptThatNeverComesAreCredited() {
    // This is all that the scheduler hears of a job that is killed as its master fails.
    cluster.dispatch(
        new AppAttemptRemovedSchedulerEvent(app.attemptId(), RMAppAttemptState.FAILED, true));
    cluster.dispatch(new AppRemovedSchedulerEvent(app.id(), RMAppState.KILLED));

    assertThat(queue("a").getUsedResources().getMemorySize()).isZero();
  }

  @Test
  void growthThatIsAskedForAgainOrCalledOffIsNotAllocated() {
    fillNode();

    resize(4);
    resize(5);
    resize(1);

    assertThat(queue("a").getMetrics().getAllocatedMB()).isEqualTo(1024);
  }

  @Test
  void growthThatIsPreemptedBeforeItsMasterHearsOfItAddsNothing() {
    RMContainer growth = growUnseen();

    cluster.dispatch(
        new ContainerPreemptEvent(
            app.attemptId(), growth, SchedulerEventType.MARK_CONTAINER_FOR_KILLABLE));
    app.allocate();
    cluster.finish(held);

    assertThat(queue("a").getUsedResources().getMemorySize()).isZero();
    assertThat(node.inScheduler().getAllocatedResource().getMemorySize()).isZero();
  }

  @Test
  void lazyPreemptionDoesNotMarkIt() throws Exception {
    cluster.refreshQueues(Map.of(CAPACITY + "lazy-preemption-enabled", "true"));
    RMContainer growth = growUnseen();

    cluster.dispatch(
        new ContainerPreemptEvent(
            app.attemptId(), growth, SchedulerEventType.MARK_CONTAINER_FOR_KILLABLE));

    assertThat(cluster.scheduler().getNode(node.id()).getKillableContainers()).isEmpty();
  }

  @Test
  void shrinkingIsRefusedUntilTheMasterHasHeardOfGrowth() {
    growUnseen();

    AllocateResponse reply = resize(1);

    assertThat(reply.getUpdateErrors()).hasSize(1);
    assertThat(reply.getUpdatedContainers())
        .extracting(updated -> updated.getContainer().getResource().getMemorySize())
        .containsExactly(4096L);
  }

  private Container fillNode() {
    Container neighbour = cluster.startApp("b").await(1, anywhere(1, 6)).get(0);
    cluster.heartbeatAll();
    return neighbour;
  }

  /** Returns the container in which Hadoop holds the room. */
  private RMContainer growUnseen() {
    Container neighbour = fillNode();
    resize(4);
    cluster.finish(neighbour);
    cluster.heartbeatUntil("growth", () -> inScheduler().getLiveContainers().size() == 2);
    return inScheduler().getLiveContainers().stream()
        .filter(one -> !one.getContainerId().equals(held.getId()))
        .findFirst()
        .orElseThrow();
  }

  private AllocateResponse resize(int gigabytes) {
    ContainerUpdateType type =
        gigabytes > 2
            ? ContainerUpdateType.INCREASE_RESOURCE
            : ContainerUpdateType.DECREASE_RESOURCE;
    UpdateContainerRequest update =
        UpdateContainerRequest.newInstance(0, held.getId(), type, gb(gigabytes), null);
    AllocateResponse reply =
        app.send(AllocateRequest.newBuilder().updateRequests(List.of(update)).build());
    cluster.drain();
    return reply;
  }

  private FiCaSchedulerApp inScheduler() {
    return cluster.scheduler().getApplicationAttempt(app.attemptId());
  }

  private CSQueue queue(String name) {
    return cluster.scheduler().getQueue(name);
  }

  private long usedBy(String user) {
    UsersManager users = (UsersManager) queue("a").getAbstractUsersManager();
    return users.getUser(user).getUsed().getMemorySize();
  }

  private static boolean isFree(Lock lock) {
    boolean free = lock.tryLock();
    if (free) {
      lock.unlock();
    }
    return free;
  }

  private static boolean schedulerWaitsForALock() {
    return Thread.getAllStackTraces().entrySet().stream()
        .filter(thread -> thread.getKey().getName().startsWith("SchedulerEventDispatcher"))
        .flatMap(thread -> List.of(thread.getValue()).stream())
        .anyMatch(frame -> frame.getClassName().contains("ReentrantReadWriteLock"));
  }
}

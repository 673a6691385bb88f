package io.heddle.tools.it.rm.scheduler;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.fixture.Asks.gb;
import static io.heddle.tools.it.fixture.Asks.onHosts;
import static io.heddle.tools.it.fixture.Asks.request;
import static io.heddle.tools.it.fixture.Grants.ids;
import static io.heddle.tools.it.fixture.Grants.nodesOf;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.CAPACITY;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.twoQueues;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.rm.explain.WaitingAsk;
import io.heddle.rm.feature.preempt.Preemption;
import io.heddle.rm.placement.Cause;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.cluster.sim.SimRacks;
import io.heddle.tools.it.fixture.TestCluster;
import io.heddle.tools.it.fixture.Why;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.ResourceOption;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeResourceUpdateEvent;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Eight nodes of 64 GB are full of queue a's 4 GB containers, and a wants more. Preemption has
 * Hadoop's default pace, and runs one round at a time.
 */
@Tag("every-version")
class SteeringTest {
  private static final String PREEMPTION = "yarn.resourcemanager.monitor.capacity.preemption.";

  @RegisterExtension
  static final TestCluster FIXTURE =
      new TestCluster(
          twoQueues()
              .set(YarnConfiguration.RM_SCHEDULER_ENABLE_MONITORS, true)
              .set(PREEMPTION + "monitoring_interval", 3_600_000)
              .set(PREEMPTION + "max_wait_before_kill", 0));

  private final List<Container> running = new ArrayList<>();
  private final List<NodeId> killedOn = new ArrayList<>();
  private final Set<ContainerId> warned = new HashSet<>();
  private final List<Container> granted = new ArrayList<>();
  private SimCluster cluster;
  private List<SimNode> nodes;
  private SimApp borrower;
  private SimApp owed;

  /** Hadoop's own victims, the last containers of all, are on different nodes. */
  @BeforeEach
  void fillUp() {
    cluster = FIXTURE.sim();
    nodes =
        IntStream.range(0, 8)
            .mapToObj(host -> cluster.addNode(SimRacks.host(0, host), SimCluster.NODE_PORT, gb(64)))
            .toList();
    borrower = cluster.startApp("a");
    running.addAll(borrower.allocate(anywhere(1000, 4)));
    owed = cluster.startApp("b");
    cluster.heartbeatAll();
  }

  private void rounds(int count) {
    for (int round = 0; round < count; round++) {
      cluster.runPreemptionPolicy();
      cluster.drain();
      poll();
    }
  }

  private void poll() {
    for (int beat = 0; beat < 3; beat++) {
      cluster.heartbeatAll();
      AllocateResponse reply = borrower.allocate(List.of(), List.of());
      running.addAll(reply.getAllocatedContainers());
      if (reply.getPreemptionMessage() != null) {
        reply
            .getPreemptionMessage()
            .getContract()
            .getContainers()
            .forEach(one -> warned.add(one.getId()));
      }
      for (ContainerStatus ended : reply.getCompletedContainersStatuses()) {
        if (ended.getExitStatus() == ContainerExitStatus.PREEMPTED) {
          assertThat(warned).contains(ended.getContainerId());
          killedOn.add(running.get(ids(running).indexOf(ended.getContainerId())).getNodeId());
        }
      }
      granted.addAll(owed.allocate());
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        CAPACITY + "lazy-preemption-enabled=false",
        CAPACITY + "lazy-preemption-enabled=true",
        PREEMPTION + "select_based_on_reserved_containers=true",
        PREEMPTION + "natural_termination_factor=1"
      })
  void oneNodeIsClearedAndNoOtherIsTouched(String setting) throws Exception {
    FIXTURE.configure(Map.of(setting.split("=")[0], setting.split("=")[1]));
    owed.allocate(anywhere(1, 32));

    rounds(1);
    assertThat(warned).hasSize(8);
    assertThat(killedOn).isEmpty();
    rounds(1);
    assertThat(granted).hasSize(1);
    rounds(4);

    assertThat(killedOn).hasSize(8).containsOnly(granted.get(0).getNodeId());
    assertThat(warned).hasSize(8);
  }

  @Test
  void aHostThatIsMarkedWhileItIsBeingClearedIsGivenUpForAnother() {
    owed.allocate(anywhere(1, 32));
    rounds(1);
    NodeId first = running.get(ids(running).indexOf(warned.iterator().next())).getNodeId();
    cluster.admin().mark(first.getHost(), true);
    FIXTURE.closeLater(() -> cluster.admin().mark(first.getHost(), false));

    rounds(4);

    assertThat(granted).map(Container::getNodeId).hasSize(1).doesNotContain(first);
    assertThat(killedOn).hasSize(8).doesNotContain(first);
  }

  @Test
  void theNodeIsTheOneThatLosesLeastAndWhatEndsThereIsKept() throws Exception {
    SimNode young = nodes.get(2);
    Thread.sleep(50);
    young.containers().forEach(cluster::finish);
    poll();
    owed.allocate(anywhere(1, 32));
    rounds(1);

    young.containers().stream()
        .filter(one -> !warned.contains(one.getId()))
        .limit(3)
        .forEach(cluster::finish);
    poll();
    assertThat(young.containers()).hasSize(13);
    rounds(2);

    assertThat(nodesOf(granted)).containsExactly(young.id());
    assertThat(killedOn).hasSize(5).containsOnly(young.id());
  }

  @Test
  void noOneIsKilledBeforeTheWaitIsOver() throws Exception {
    FIXTURE.configure(Map.of(PREEMPTION + "max_wait_before_kill", "3600000"));
    owed.allocate(anywhere(1, 32));
    rounds(1);
    // A new victim of Hadoop's brings a new order.
    cluster.finish(running.get(running.size() - 1));
    rounds(3);

    assertThat(warned).isNotEmpty();
    assertThat(killedOn).isEmpty();
  }

  @Test
  void severalLargeAsksAndSmallOnesAreAllServedForNoMoreThanTheyTake() {
    owed.allocate(anywhere(3, 32), request(2, 2, ResourceRequest.ANY, 4, 4, true));

    rounds(16);

    assertThat(granted).hasSize(7);
    assertThat(killedOn).hasSize(3 * 8 + 4);
  }

  @Test
  void aStrictAskHasItsOwnHostCleared() {
    owed.allocate(onHosts(1, 1, 4, false, List.of(nodes.get(3))));

    rounds(4);

    assertThat(nodesOf(granted)).containsExactly(nodes.get(3).id());
    assertThat(killedOn).containsExactly(nodes.get(3).id());
  }

  @Test
  void noOneIsKilledForAnAskThatNoNodeMayServe() {
    owed.blacklist(nodes.stream().map(SimNode::host).toList(), List.of());
    owed.allocate(anywhere(4, 4));

    rounds(4);

    assertThat(warned).isEmpty();
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    // tags, containers of 32 GB asked for, granted, nodes that lose containers
    "heddle.max-per-host=1, 2, 2, 2",
    "heddle.max-per-rack=1, 2, 1, 1",
    "heddle.gang=2 heddle.max-per-host=1, 2, 2, 2",
    "heddle.gang=9, 9, 0, 0"
  })
  void rulesAndGangsDecideWhereAndWhetherToKill(String tags, int asked, int served, int cleared) {
    owed =
        cluster.submit(
            "user",
            app -> {
              app.setQueue("b");
              app.setApplicationTags(Set.of(tags.split(" ")));
            });
    owed.register();
    owed.allocate(anywhere(asked, 32));

    rounds(10);

    assertThat(granted).hasSize(served);
    assertThat(killedOn).hasSize(8 * served);
    assertThat(Set.copyOf(killedOn)).hasSize(cleared);
  }

  @Test
  void aCancelledAskGivesTheNodeBack() {
    owed.allocate(anywhere(1, 32));
    rounds(1);
    cluster.finish(running.get(ids(running).indexOf(warned.iterator().next())));
    assertThat(borrower.allocate()).isEmpty();

    owed.allocate(anywhere(0, 32));

    assertThat(borrower.await(1)).hasSize(1);
    rounds(2);
    assertThat(killedOn).isEmpty();
  }

  @Test
  void aMasterIsSparedThoughItIsTheYoungest() {
    SimNode young = nodes.get(2);
    borrower.allocate(anywhere(0, 4));
    young.containers().stream().limit(9).forEach(cluster::finish);
    SimApp managed =
        cluster.submit(
            "other",
            app -> {
              app.setQueue("a");
              app.setUnmanagedAM(false);
              app.setAMContainerResourceRequests(List.of(anywhere(1, 36)));
            });
    managed.register();
    owed.allocate(anywhere(1, 32));

    rounds(3);

    assertThat(killedOn).hasSize(8).doesNotContain(young.id());
    assertThat(managed.attemptId().getAttemptId()).isEqualTo(1);
  }

  @Test
  void aNodeThatAnAdminShrinksIsEmptiedAllTheSame() {
    owed.allocate(anywhere(1, 32));
    rounds(1);
    NodeId cleared = running.get(ids(running).indexOf(warned.iterator().next())).getNodeId();
    SimNode shrunk = nodes.get(nodes.get(0).id().equals(cleared) ? 1 : 0);

    // With a timeout of 0, Hadoop gives no warning.
    warned.addAll(ids(shrunk.containers()));
    cluster.dispatch(
        new RMNodeResourceUpdateEvent(shrunk.id(), ResourceOption.newInstance(gb(56), 0)));
    poll();

    assertThat(killedOn).containsOnly(shrunk.id());
  }

  @Test
  void switchedOffHadoopKillsWhereItLikes() throws Exception {
    FIXTURE.configure(Map.of("heddle.scheduler.steer-preemption", "false"));
    owed.allocate(anywhere(1, 32));

    rounds(2);

    assertThat(killedOn).hasSize(2).doesNotHaveDuplicates();
    assertThat(granted).isEmpty();
  }

  @Test
  void theAskSaysWhichNodeIsBeingClearedForIt() {
    owed.allocate(anywhere(1, 32));
    assertThat(Why.firstAskOf(owed).cause).isEqualTo(Cause.CLUSTER_FULL);

    rounds(1);
    WaitingAsk ask = Why.firstAskOf(owed);
    assertThat(ask.cause).isEqualTo(Preemption.CAUSE);

    rounds(3);
    assertThat(granted)
        .singleElement()
        .extracting(one -> one.getNodeId().toString())
        .isEqualTo(ask.node);
  }
}

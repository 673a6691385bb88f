package io.heddle.tools.it.rm.scheduler;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.fixture.Asks.fill;
import static io.heddle.tools.it.fixture.Asks.gb;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.CAPACITY;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.heddle;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.twoQueues;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.it.fixture.TestCluster;
import java.util.List;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerPreemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Lazy preemption chooses a victim on a thread of its own, and much can happen meanwhile. */
@Tag("every-version")
class VictimsTest {
  @RegisterExtension static final TestCluster FIXTURE = new TestCluster();

  private SimCluster cluster;
  private SimApp app;
  private Container granted;
  private RMContainer victim;

  @BeforeEach
  void start() {
    cluster = FIXTURE.start(heddle().set(CAPACITY + "lazy-preemption-enabled", true));
    cluster.addNodes(2, gb(4));
    app = cluster.startApp("default");
    granted = app.allocate(anywhere(1, 1)).get(0);
    victim = cluster.scheduler().getRMContainer(granted.getId());
  }

  private void order(SchedulerEventType type) {
    cluster.dispatch(new ContainerPreemptEvent(app.attemptId(), victim, type));
  }

  private long killableMb() {
    return cluster
        .scheduler()
        .getPreemptionManager()
        .getKillableResource("root", "")
        .getMemorySize();
  }

  @ParameterizedTest
  @EnumSource(names = {"MARK_CONTAINER_FOR_KILLABLE", "MARK_CONTAINER_FOR_NONKILLABLE"})
  void theRmOutlivesAPreemptionWhoseNodeHasJustLeft(SchedulerEventType type) {
    cluster.node(granted.getNodeId()).unregister();
    cluster.drain();

    order(type);

    assertThat(app.allocate(anywhere(1, 1))).hasSize(1);
  }

  @Test
  void aVictimThatHasEndedIsNotCountedAsKillable() {
    cluster.finish(granted);

    order(SchedulerEventType.MARK_CONTAINER_FOR_KILLABLE);

    assertThat(killableMb()).isZero();
  }

  @Test
  void norIsAReservation() {
    app.allocate(anywhere(2, 2));
    app.allocate(anywhere(1, 3));
    victim =
        cluster.scheduler().getApplicationAttempt(app.attemptId()).getReservedContainers().get(0);

    order(SchedulerEventType.MARK_CONTAINER_FOR_KILLABLE);

    assertThat(killableMb()).isZero();
  }

  @Test
  void aVictimThatIsMarkedTwiceCountsOnceAndOnlyWhileItRuns() {
    order(SchedulerEventType.MARK_CONTAINER_FOR_KILLABLE);
    order(SchedulerEventType.MARK_CONTAINER_FOR_KILLABLE);
    assertThat(killableMb()).isEqualTo(1024);

    cluster.finish(granted);
    assertThat(killableMb()).isZero();
  }

  @Test
  void anAskThatLacksHeadroomGoesWhereTheKillGivesEnough() {
    cluster = FIXTURE.start(twoQueues().set(CAPACITY + "lazy-preemption-enabled", true));
    List<SimNode> nodes = cluster.addNodes(3, gb(16));
    app = cluster.startApp("a", "ada");
    Container small = fill(app, nodes.get(0), 1, 2).get(0);
    Container large = fill(app, nodes.get(1), 1, 16).get(0);
    fill(app, nodes.get(2), 1, 6);
    app.blacklist(List.of(nodes.get(0).host(), nodes.get(1).host()), List.of());
    // Its reservation leaves 12 GB of headroom, and killing the small one would need 14.
    app.allocate(anywhere(1, 12));
    for (Container marked : List.of(small, large)) {
      victim = cluster.scheduler().getRMContainer(marked.getId());
      order(SchedulerEventType.MARK_CONTAINER_FOR_KILLABLE);
    }

    assertThat(cluster.startApp("b", "bob").await(1, anywhere(1, 16)))
        .extracting(Container::getNodeId)
        .containsExactly(nodes.get(1).id());
  }
}

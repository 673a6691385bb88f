package io.heddle.workbench.it.rm.scheduler;

import static io.heddle.workbench.it.rm.scheduler.Stories.CAPACITY;
import static io.heddle.workbench.it.rm.scheduler.Stories.anywhere;
import static io.heddle.workbench.it.rm.scheduler.Stories.finish;
import static io.heddle.workbench.it.rm.scheduler.Stories.gb;
import static io.heddle.workbench.it.rm.scheduler.Stories.heddle;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.workbench.cluster.sim.SimApp;
import io.heddle.workbench.cluster.sim.SimCluster;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerPreemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Lazy preemption chooses a victim on a thread of its own, and much can happen meanwhile. */
@Tag("every-version")
class VictimsTest {
  private SimCluster cluster;
  private SimApp app;
  private Container granted;
  private RMContainer victim;

  @BeforeEach
  void start() {
    cluster = heddle().set(CAPACITY + "lazy-preemption-enabled", true).start();
    cluster.addNodes(2, gb(4));
    app = cluster.startApp("default");
    granted = app.allocate(anywhere(1, 1)).get(0);
    victim = cluster.scheduler().getRMContainer(granted.getId());
  }

  @AfterEach
  void stop() {
    cluster.close();
  }

  private void order(SchedulerEventType type) {
    cluster
        .context()
        .getDispatcher()
        .getEventHandler()
        .handle(new ContainerPreemptEvent(app.attemptId(), victim, type));
    cluster.drain();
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
    finish(cluster, granted);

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

    finish(cluster, granted);
    assertThat(killableMb()).isZero();
  }
}

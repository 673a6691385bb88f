package io.heddle.tools.it.opportunistic;

import static io.heddle.tools.cluster.Master.ask;
import static io.heddle.tools.it.opportunistic.NodeManagers.withProcessor;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.Master;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.it.fixture.TestCluster;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.server.api.records.NodeHealthStatus;
import org.apache.hadoop.yarn.server.api.records.NodeStatus;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeStatusEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerPreemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Hadoop's faults with opportunistic containers that HeddleScheduler cures. */
@Tag("every-version")
class SchedulerCuresTest {
  @RegisterExtension
  static final TestCluster FIXTURE =
      new TestCluster(
          withProcessor().heddle().set("yarn.scheduler.capacity.lazy-preemption-enabled", true));

  private final SimCluster cluster = FIXTURE.sim();
  private final NodeManagers nms = new NodeManagers(cluster);
  private SimNode node;
  private ProxiedMaster am;
  private List<ContainerId> running;
  private Container first;

  @BeforeEach
  void runFourContainers() {
    node = nms.addNodes(0, 1).get(0);
    am = nms.startMaster();
    List<Container> granted = nms.launch(am.allocate(ask(1, 1024, 4)));
    first = granted.get(0);
    running = granted.stream().map(Container::getId).toList();
    nms.pass(1);
  }

  @Test
  void aReleaseThatOvertakesAHeartbeatLosesNoOtherContainer() {
    am.release(List.of(first));
    cluster.drain();

    node.reportLate();
    cluster.drain();

    assertThat(nms.recorded(am.app)).containsExactlyInAnyOrderElementsOf(running.subList(1, 4));
  }

  @Test
  void aContainerThatIsReallyGoneIsTheOnlyOneLost() {
    report(running.subList(1, 4));

    assertThat(nms.recorded(am.app)).containsExactlyInAnyOrderElementsOf(running.subList(1, 4));
  }

  @Test
  void aVictimThatEndsAfterItsWarningDoesNotFailItsAmsCall() {
    order(SchedulerEventType.MARK_CONTAINER_FOR_PREEMPTION);
    cluster.finish(first);

    assertThat(am.send(Master.request()).getCompletedContainersStatuses())
        .extracting(ContainerStatus::getContainerId)
        .containsExactly(first.getId());
  }

  @Test
  void lazyPreemptionKillsAVictimAtOnceAndHandsOutNoRoomForIt() {
    order(SchedulerEventType.MARK_CONTAINER_FOR_KILLABLE);

    AllocateResponse response = am.send(Master.request());
    assertThat(response.getCompletedContainersStatuses())
        .extracting(ContainerStatus::getExitStatus)
        .containsExactly(ContainerExitStatus.PREEMPTED);
    assertThat(
            cluster
                .scheduler()
                .getPreemptionManager()
                .getKillableResource("root", "")
                .getMemorySize())
        .isZero();
    assertThat(cluster.scheduler().getRootQueue().getUsedResources().getMemorySize()).isZero();
  }

  private void order(SchedulerEventType type) {
    cluster.dispatch(
        new ContainerPreemptEvent(
            am.app.attemptId(), cluster.scheduler().getRMContainer(first.getId()), type));
  }

  /** The event of a heartbeat whose reply has been made already. */
  private void report(List<ContainerId> containers) {
    List<ContainerStatus> statuses = new ArrayList<>();
    for (ContainerId id : containers) {
      statuses.add(
          ContainerStatus.newInstance(
              id, ExecutionType.OPPORTUNISTIC, ContainerState.RUNNING, "", 0));
    }
    NodeHealthStatus healthy = NodeHealthStatus.newInstance(true, "", 0);
    cluster.dispatch(
        new RMNodeStatusEvent(
            node.id(),
            NodeStatus.newInstance(node.id(), 0, statuses, List.of(), healthy, null, null, null)));
  }
}

package io.heddle.workbench.it.rm.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.api.records.OpportunisticContainersStatus;
import org.apache.hadoop.yarn.server.resourcemanager.OpportunisticContainerAllocatorAMService;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeUpdateSchedulerEvent;
import org.junit.jupiter.api.Test;

/** Resizing, promoting and demoting a running container. */
abstract class UpdateScenarios extends Scenarios {
  UpdateScenarios(Rig rig) {
    super(rig);
  }

  @Test
  void aContainerGrowsOnItsOwnNodeThoughOthersAreEmptier() throws Exception {
    NodeId home = rig.nodes(3, 8).get(1);
    Job job = rig.fill("a", List.of(home), 2);

    job.resize(job.live().get(0), 6);

    rig.until("it has grown", () -> job.gb() == 6);
    rig.until("its node is charged", () -> rig.freeGb(home) == 2);
    rig.expect(rig.job("b").ask(24, 1), 18);
  }

  @Test
  void growthWaitsForRoomOnTheContainersNode() throws Exception {
    NodeId home = rig.nodes(3, 8).get(1);
    Job job = rig.fill("a", List.of(home), 2);
    Job neighbour = rig.fill("b", List.of(home), 5);

    job.resize(job.live().get(0), 6);
    rig.settle();
    assertThat(job.gb()).isEqualTo(2);

    rig.finish(neighbour.live());
    rig.until("it has grown", () -> job.gb() == 6);
    assertThat(job.nodes()).containsExactly(home);
  }

  @Test
  void growthRespectsTheQueuesMaximum() throws Exception {
    rig.configure("root.a.maximum-capacity=50");
    Job job = rig.fill("a", List.of(rig.node(8)), 2);

    job.resize(job.live().get(0), 6);
    rig.settle();
    assertThat(job.gb()).isEqualTo(2);

    rig.configure();
    rig.until("it has grown", () -> job.gb() == 6);
  }

  @Test
  void aContainerGrowsInsideALabelledPartition() throws Exception {
    rig.node(8);
    rig.node(8, Rig.EXCLUSIVE);
    rig.configure("root.a.default-node-label-expression=" + Rig.EXCLUSIVE);
    Job job = rig.job("a").ask(1, 2);
    rig.expect(job, 1);

    job.resize(job.live().get(0), 6);

    rig.until("it has grown", () -> job.gb() == 6);
    rig.until("its partition is charged", () -> rig.usedGb("a", Rig.EXCLUSIVE) == 6);
  }

  @Test
  void theRoomThatAContainerGivesUpIsGrantedToOthers() throws Exception {
    Job job = rig.fill("a", rig.nodes(2, 8), 8);
    Job waiting = rig.job("b").ask(8, 1);
    rig.expect(waiting, 0);

    job.resize(job.live().get(0), 3);

    rig.expect(waiting, 5);
    assertThat(job.gb()).isEqualTo(8 + 3);
  }

  @Test
  void aPromotedContainerIsChargedToItsNode() throws Exception {
    NodeId node = nodesThatQueue(3).get(1);
    Job job = rig.job("a");
    Container container = opportunistic(job, node, 2);
    assertThat(rig.freeGb(container.getNodeId())).isEqualTo(8);

    job.change(container, ExecutionType.GUARANTEED);

    rig.until("it is promoted", () -> typeOf(job) == ExecutionType.GUARANTEED);
    rig.until("its node is charged", () -> rig.freeGb(container.getNodeId()) == 6);
    rig.expect(rig.job("b").ask(24, 1), 22);
  }

  @Test
  void promotionWaitsForGuaranteedRoom() throws Exception {
    List<NodeId> nodes = nodesThatQueue(2);
    Job filler = rig.fill("b", nodes, 8);
    Job job = rig.job("a");
    job.change(opportunistic(job, nodes.get(0), 2), ExecutionType.GUARANTEED);
    rig.settle();
    assertThat(typeOf(job)).isEqualTo(ExecutionType.OPPORTUNISTIC);

    rig.finish(filler.live());
    rig.until("it is promoted", () -> typeOf(job) == ExecutionType.GUARANTEED);
  }

  @Test
  void theRoomOfADemotedContainerIsGrantedToOthers() throws Exception {
    Job job = rig.fill("a", List.of(rig.node(8)), 6);
    Job waiting = rig.job("b").ask(8, 1);
    rig.expect(waiting, 2);

    job.change(job.live().get(0), ExecutionType.OPPORTUNISTIC);

    rig.expect(waiting, 8);
    assertThat(typeOf(job)).isEqualTo(ExecutionType.OPPORTUNISTIC);
  }

  /** The RM notes the size of a node's queue at its first heartbeat only. */
  private List<NodeId> nodesThatQueue(int count) {
    OpportunisticContainersStatus queue = OpportunisticContainersStatus.newInstance();
    queue.setOpportQueueCapacity(10);
    List<NodeId> nodes = rig.nodes(count, 8);
    for (NodeId node : nodes) {
      rig.cluster().node(node).report(status -> status.setOpportunisticContainersStatus(queue));
    }
    return nodes;
  }

  private Container opportunistic(Job job, NodeId node, int gb) throws Exception {
    // Hadoop 3.3 throws if an ask names a node whose heartbeat is still on its way to this service.
    rig.round();
    ((OpportunisticContainerAllocatorAMService) rig.rm().getApplicationMasterService())
        .handle(new NodeUpdateSchedulerEvent(rig.scheduler().getNode(node).getRMNode()));
    rig.expect(job.ask(Ask.of(1, gb).preferring(node.getHost()).opportunistic()), 1);
    assertThat(typeOf(job)).isEqualTo(ExecutionType.OPPORTUNISTIC);
    return job.live().get(0);
  }

  private static ExecutionType typeOf(Job job) {
    return job.live().get(0).getExecutionType();
  }
}

package io.heddle.tools.it.rm.conformance;

import static io.heddle.tools.it.rm.conformance.ScenarioSettings.EXCLUSIVE;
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
  @Test
  void aContainerGrowsOnItsOwnNodeThoughOthersAreEmptier() throws Exception {
    NodeId home = cluster.nodes(3, 8).get(1);
    Job job = cluster.fill("a", List.of(home), 2);

    job.resize(job.live().get(0), 6);

    cluster.until("it has grown", () -> job.gb() == 6);
    cluster.until("its node is charged", () -> cluster.freeGb(home) == 2);
    cluster.expect(cluster.job("b").ask(24, 1), 18);
  }

  @Test
  void growthWaitsForRoomOnTheContainersNode() throws Exception {
    NodeId home = cluster.nodes(3, 8).get(1);
    Job job = cluster.fill("a", List.of(home), 2);
    Job neighbour = cluster.fill("b", List.of(home), 5);

    job.resize(job.live().get(0), 6);
    cluster.settle();
    assertThat(job.gb()).isEqualTo(2);

    cluster.finish(neighbour.live());
    cluster.until("it has grown", () -> job.gb() == 6);
    assertThat(job.nodes()).containsExactly(home);
  }

  @Test
  void growthRespectsTheQueuesMaximum() throws Exception {
    cluster.configure("root.a.maximum-capacity=50");
    Job job = cluster.fill("a", List.of(cluster.node(8)), 2);

    job.resize(job.live().get(0), 6);
    cluster.settle();
    assertThat(job.gb()).isEqualTo(2);

    cluster.configure();
    cluster.until("it has grown", () -> job.gb() == 6);
  }

  @Test
  void aContainerGrowsInsideALabelledPartition() throws Exception {
    cluster.node(8);
    cluster.node(8, EXCLUSIVE);
    cluster.configure("root.a.default-node-label-expression=" + EXCLUSIVE);
    Job job = cluster.job("a").ask(1, 2);
    cluster.expect(job, 1);

    job.resize(job.live().get(0), 6);

    cluster.until("it has grown", () -> job.gb() == 6);
    cluster.until("its partition is charged", () -> cluster.usedGb("a", EXCLUSIVE) == 6);
  }

  @Test
  void theRoomThatAContainerGivesUpIsGrantedToOthers() throws Exception {
    Job job = cluster.fill("a", cluster.nodes(2, 8), 8);
    Job waiting = cluster.job("b").ask(8, 1);
    cluster.expect(waiting, 0);

    job.resize(job.live().get(0), 3);

    cluster.expect(waiting, 5);
    assertThat(job.gb()).isEqualTo(8 + 3);
  }

  @Test
  void aPromotedContainerIsChargedToItsNode() throws Exception {
    NodeId node = nodesThatQueue(3).get(1);
    Job job = cluster.job("a");
    Container container = opportunistic(job, node, 2);
    assertThat(cluster.freeGb(container.getNodeId())).isEqualTo(8);

    job.change(container, ExecutionType.GUARANTEED);

    cluster.until("it is promoted", () -> typeOf(job) == ExecutionType.GUARANTEED);
    cluster.until("its node is charged", () -> cluster.freeGb(container.getNodeId()) == 6);
    cluster.expect(cluster.job("b").ask(24, 1), 22);
  }

  @Test
  void promotionWaitsForGuaranteedRoom() throws Exception {
    List<NodeId> nodes = nodesThatQueue(2);
    Job filler = cluster.fill("b", nodes, 8);
    Job job = cluster.job("a");
    job.change(opportunistic(job, nodes.get(0), 2), ExecutionType.GUARANTEED);
    cluster.settle();
    assertThat(typeOf(job)).isEqualTo(ExecutionType.OPPORTUNISTIC);

    cluster.finish(filler.live());
    cluster.until("it is promoted", () -> typeOf(job) == ExecutionType.GUARANTEED);
  }

  @Test
  void theRoomOfADemotedContainerIsGrantedToOthers() throws Exception {
    Job job = cluster.fill("a", List.of(cluster.node(8)), 6);
    Job waiting = cluster.job("b").ask(8, 1);
    cluster.expect(waiting, 2);

    job.change(job.live().get(0), ExecutionType.OPPORTUNISTIC);

    cluster.expect(waiting, 8);
    assertThat(typeOf(job)).isEqualTo(ExecutionType.OPPORTUNISTIC);
  }

  /** The RM notes the size of a node's queue at its first heartbeat only. */
  private List<NodeId> nodesThatQueue(int count) {
    OpportunisticContainersStatus queue = OpportunisticContainersStatus.newInstance();
    queue.setOpportQueueCapacity(10);
    List<NodeId> nodes = cluster.nodes(count, 8);
    for (NodeId node : nodes) {
      cluster.sim().node(node).report(status -> status.setOpportunisticContainersStatus(queue));
    }
    return nodes;
  }

  private Container opportunistic(Job job, NodeId node, int gb) throws Exception {
    // Hadoop 3.3 throws if an ask names a node whose heartbeat is still on its way to this service.
    cluster.round();
    ((OpportunisticContainerAllocatorAMService) cluster.sim().rm().getApplicationMasterService())
        .handle(new NodeUpdateSchedulerEvent(cluster.scheduler().getNode(node).getRMNode()));
    cluster.expect(job.ask(Ask.of(1, gb).preferring(node.getHost()).opportunistic()), 1);
    assertThat(typeOf(job)).isEqualTo(ExecutionType.OPPORTUNISTIC);
    return job.live().get(0);
  }

  private static ExecutionType typeOf(Job job) {
    return job.live().get(0).getExecutionType();
  }
}

package io.heddle.tools.it.rm.conformance;

import static io.heddle.tools.it.rm.conformance.ScenarioSettings.EXCLUSIVE;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.PlacementTargets.allocationTag;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.PlacementTargets.nodeAttribute;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.targetNodeAttribute;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.targetNotIn;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.sim.SimNode;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.NodeAttribute;
import org.apache.hadoop.yarn.api.records.NodeAttributeOpCode;
import org.apache.hadoop.yarn.api.records.NodeAttributeType;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.resource.PlacementConstraints;
import org.junit.jupiter.api.Test;

/** Placement constraints under the scheduler's own handler, which lets an ask wait. */
abstract class SchedulerConstraintScenarios extends ConstraintScenarios {
  @Test
  void anAskWaitsUntilANodeMeetsItsConstraint() throws Exception {
    cluster.nodes(2, 8);
    Job job = cluster.job("a").schedule(4, 1, "db", targetNotIn(NODE, allocationTag("db")));
    cluster.expect(job, 2);
    cluster.expect(cluster.job("a").ask(3, 1), 3);

    cluster.node(8);
    cluster.expect(job, 3);

    cluster.finish(job.live().subList(0, 1));
    cluster.until("the fourth replaces the first", () -> job.granted() == 4);
    assertThat(job.nodes()).hasSize(3).doesNotHaveDuplicates();
  }

  @Test
  void anAskThatNoNodeSuitsIsWokenAtOnceByTheTagThatItWaitsFor() throws Exception {
    cluster.nodes(3, 8);
    Job job =
        cluster
            .job("a")
            .schedule(2, 1, "cache", PlacementConstraints.targetIn(NODE, allocationTag("db")));
    cluster.expect(job, 0);

    job.schedule(1, 1, "db", targetNotIn(NODE, allocationTag("db")));
    cluster.round();

    assertThat(job.nodes()).hasSize(3).containsOnly(job.nodes().get(0));
  }

  @Test
  void aConstraintOnRacksTellsUntaggedNodesApart() throws Exception {
    cluster.nodes(100, 8);
    long racks = cluster.sim().nodes().stream().map(SimNode::rack).distinct().count();

    Job job =
        cluster
            .job("a")
            .schedule(9, 1, "db", targetNotIn(PlacementConstraints.RACK, allocationTag("db")));

    assertThat(racks).isBetween(2L, 8L);
    cluster.expect(job, (int) racks);
    assertThat(job.nodes()).map(node -> cluster.sim().node(node).rack()).doesNotHaveDuplicates();
  }

  @Test
  void anAskWaitsUntilANodeIsGivenTheAttribute() throws Exception {
    NodeId chosen = cluster.nodes(3, 8).get(1);
    Job job =
        cluster
            .job("a")
            .schedule(
                2,
                1,
                "job",
                targetNodeAttribute(NODE, NodeAttributeOpCode.EQ, nodeAttribute("disk", "ssd")));
    cluster.expect(job, 0);

    NodeAttribute ssd =
        NodeAttribute.newInstance(
            NodeAttribute.PREFIX_CENTRALIZED, "disk", NodeAttributeType.STRING, "ssd");
    cluster
        .sim()
        .rm()
        .getRMContext()
        .getNodeAttributesManager()
        .addNodeAttributes(Map.of(chosen.getHost(), Set.of(ssd)));

    cluster.expect(job, 2);
    assertThat(job.nodes()).containsOnly(chosen);
  }

  @Test
  void aConstraintMayNameAPartition() throws Exception {
    cluster.nodes(2, 8);
    List<NodeId> labelled = List.of(cluster.node(8, EXCLUSIVE), cluster.node(8, EXCLUSIVE));

    Job job =
        cluster
            .job("a")
            .schedule(
                3,
                1,
                "db",
                targetNotIn(
                    NODE,
                    allocationTag("db"),
                    PlacementConstraints.PlacementTargets.nodePartition(EXCLUSIVE)));

    cluster.expect(job, 2);
    assertThat(job.nodes()).containsExactlyInAnyOrderElementsOf(labelled);
  }

  @Test
  void aLargeConstrainedAskReservesANodeAndGetsIt() throws Exception {
    Job filler = cluster.fill("b", cluster.nodes(2, 8), 4);
    Job job = cluster.job("a").schedule(1, 6, "db", targetNotIn(NODE, allocationTag("db")));
    cluster.awaitReservation();

    cluster.finish(filler.live());
    cluster.expect(job, 1);
  }
}

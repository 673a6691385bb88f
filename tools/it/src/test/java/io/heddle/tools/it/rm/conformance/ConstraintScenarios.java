package io.heddle.tools.it.rm.conformance;

import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.PlacementTargets.allocationTag;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.cardinality;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.targetIn;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.targetNotIn;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.resource.PlacementConstraints;
import org.junit.jupiter.api.Test;

/** Placement constraints that both of Hadoop's handlers understand. */
abstract class ConstraintScenarios extends Scenarios {
  static final String NODE = PlacementConstraints.NODE;

  @Test
  void antiAffinityPutsOneOnEachNode() throws Exception {
    cluster.node(64);
    cluster.nodes(3, 4);

    Job job = cluster.job("a").schedule(4, 1, "db", targetNotIn(NODE, allocationTag("db")));

    cluster.expect(job, 4);
    assertThat(job.nodes()).doesNotHaveDuplicates();
  }

  @Test
  void affinityFindsItsNodeAmongManyEmptierOnes() throws Exception {
    cluster.nodes(80, 8);
    Job job = cluster.job("a").schedule(1, 2, "db", targetNotIn(NODE, allocationTag("db")));
    cluster.expect(job, 1);

    job.schedule(3, 1, "cache", targetIn(NODE, allocationTag("db")));

    cluster.expect(job, 4);
    assertThat(Set.copyOf(job.nodes())).hasSize(1);
  }

  @Test
  void cardinalityCapsEachNode() throws Exception {
    List<NodeId> nodes = List.of(cluster.node(64), cluster.node(4), cluster.node(4));

    // A node qualifies while it has at most one, so it ends with two.
    Job job = cluster.job("a").schedule(6, 1, "web", cardinality(NODE, 0, 1, "web"));

    cluster.expect(job, 6);
    assertThat(nodes).allMatch(node -> Collections.frequency(job.nodes(), node) == 2);
  }

  @Test
  void anOperatorsFilterBindsTooThoughTheConstraintIsMet() throws Exception {
    cluster.configure(PluginScenarios.ONE_PER_HOST);
    NodeId taken = cluster.node(64);
    NodeId other = cluster.node(8);
    Job job = cluster.fill("a", List.of(taken), 1);

    job.schedule(2, 1, "web", cardinality(NODE, 0, 9, "web"));

    cluster.expect(job, 2);
    assertThat(job.nodes()).containsExactly(taken, other);
  }

  @Test
  void plainAsksSeeTheRoomThatConstrainedOnesTook() throws Exception {
    cluster.nodes(3, 8);
    Job job = cluster.job("a").schedule(2, 6, "db", targetNotIn(NODE, allocationTag("db")));
    cluster.expect(job, 2);

    Job plain = cluster.job("b").ask(1, 8);
    cluster.expect(plain, 1);
    cluster.expect(plain.ask(8, 1), 1 + 4);
  }
}

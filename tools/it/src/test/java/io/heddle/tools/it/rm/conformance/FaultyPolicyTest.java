package io.heddle.tools.it.rm.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.it.fixture.TestCluster;
import java.util.Collection;
import java.util.Comparator;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.MultiNodeLookupPolicy;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A third party's policy that throws, in each place where it can. */
@Tag("every-version")
class FaultyPolicyTest {
  @RegisterExtension static final TestCluster FIXTURE = new TestCluster();

  private static volatile @Nullable Fault fault;

  enum Fault {
    WHILE_SORTING,
    WHEN_ASKED_FOR_NODES,
    IN_ITS_ITERATOR,
    A_MISSING_CLASS,
    RETURNS_NULL
  }

  @AfterEach
  void mend() {
    fault = null;
  }

  @ParameterizedTest
  @EnumSource
  void itDelaysItsOwnRequestsAndIsReported(Fault kind) throws Exception {
    ScenarioCluster cluster =
        ScenarioCluster.start(
            FIXTURE,
            SimCluster.builder(Scheme.HEDDLE),
            "multi-node-sorting.policy.names=faulty",
            "multi-node-sorting.policy.faulty.class=" + LargestHostFirst.class.getName(),
            "multi-node-sorting.policy.faulty.sorting-interval.ms=0",
            "root.a.multi-node-sorting.policy=faulty",
            "heddle.scheduler.pass.max-time=1m");
    NodeId last = cluster.nodes(3, 16).get(2);
    fault = kind;

    Job affected = cluster.job("a").ask(2, 1);
    Job bystander = cluster.job("b").ask(3, 1);

    assertThat(bystander.live()).as("granted in the call that asked").hasSize(3);
    cluster.expect(affected, 2);
    assertThat(cluster.warnings())
        .singleElement()
        .asString()
        .contains(LargestHostFirst.class.getName(), affected.app().attemptId().toString());

    fault = null;
    Job later = cluster.job("a").ask(4, 1);
    cluster.expect(later, 4);
    assertThat(later.nodes()).as("the policy is in force again").containsOnly(last);
    cluster.reset();
  }

  /** Prefers the host whose name sorts last, unless it has been told to fail. */
  public static final class LargestHostFirst implements MultiNodeLookupPolicy<SchedulerNode> {
    private final Map<String, Set<SchedulerNode>> sorted = new ConcurrentHashMap<>();

    @Override
    public void addAndRefreshNodesSet(Collection<SchedulerNode> nodes, String partition) {
      failIf(Fault.WHILE_SORTING);
      Set<SchedulerNode> order =
          new TreeSet<>(Comparator.comparing(SchedulerNode::getNodeID).reversed());
      order.addAll(nodes);
      sorted.put(partition, order);
    }

    @Override
    public Iterator<SchedulerNode> getPreferredNodeIterator(
        Collection<SchedulerNode> nodes, String partition) {
      failIf(Fault.WHEN_ASKED_FOR_NODES);
      if (fault == Fault.A_MISSING_CLASS) {
        throw new NoClassDefFoundError("com/example/Helper");
      }
      if (fault == Fault.RETURNS_NULL) {
        return null;
      }
      return getNodesPerPartition(partition).stream()
          .peek(node -> failIf(Fault.IN_ITS_ITERATOR))
          .iterator();
    }

    @Override
    public Set<SchedulerNode> getNodesPerPartition(String partition) {
      return sorted.getOrDefault(partition, Set.of());
    }

    private static void failIf(Fault here) {
      if (fault == here) {
        throw new IllegalStateException("Failing " + here);
      }
    }
  }
}

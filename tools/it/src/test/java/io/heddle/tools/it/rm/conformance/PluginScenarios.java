package io.heddle.tools.it.rm.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.rm.api.NodeFilter;
import io.heddle.rm.api.NodeView;
import io.heddle.rm.api.RequestView;
import io.heddle.rm.api.Verdict;
import io.heddle.tools.cluster.sim.Metrics;
import io.heddle.workbench.example.StableMasters;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.NodeAttribute;
import org.apache.hadoop.yarn.api.records.NodeAttributeType;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.ResourceUsageMultiNodeLookupPolicy;
import org.junit.jupiter.api.Test;

/** An operator's filters and scores bind every way to a node. */
abstract class PluginScenarios extends Scenarios {
  private static final String MINE = "heddle.scheduler.plugins=mine";
  private static final String KEY = "heddle.scheduler.plugins.mine.";
  static final String[] ONE_PER_HOST = {MINE, KEY + "class=" + OnePerHost.class.getName()};

  /** Refuses a host that has one of the application's containers. */
  public static final class OnePerHost implements NodeFilter {
    @Override
    public Verdict filter(RequestView request, NodeView node) {
      return request.containersOnHost(node) == 0 ? Verdict.ALLOW : Verdict.notNow("one a host");
    }
  }

  /** Throws for one user. */
  public static final class Throwing implements NodeFilter {
    @Override
    public Verdict filter(RequestView request, NodeView node) {
      if (request.user().equals("unlucky") && request.amount("memory-mb") == 2048) {
        throw new IllegalStateException("in " + request.queue());
      }
      return Verdict.ALLOW;
    }
  }

  @Test
  void theExampleKeepsMastersOnStableNodesAndWorkersOffThem() throws Exception {
    cluster.configure(MINE, KEY + "class=" + StableMasters.class.getName());
    List<NodeId> nodes = cluster.nodes(3, 8);
    ApplicationId app = cluster.submitManaged("a", Ask.of(1, 1));
    cluster.settle();
    assertThat(cluster.masterOf(app)).as("no node is marked yet").isNull();

    markOnDemand(nodes.get(1), true);
    Job job = cluster.start(app);
    cluster.expect(job.ask(4, 4), 4);

    assertThat(cluster.masterOf(app).getNodeId()).isEqualTo(nodes.get(1));
    assertThat(job.nodes()).doesNotContain(nodes.get(1));
    cluster.expect(job.ask(1, 4), 5);
    markOnDemand(nodes.get(1), false);
  }

  @Test
  void scoresComeBeforeSomeoneElsesPolicy() throws Exception {
    List<NodeId> nodes = cluster.nodes(2, 8);
    markOnDemand(nodes.get(0), true);
    cluster.fill("b", nodes.subList(1, 2), 4);
    cluster.configure(
        MINE,
        KEY + "class=" + StableMasters.class.getName(),
        "multi-node-sorting.policy.names=hadoops",
        "multi-node-sorting.policy=hadoops",
        "multi-node-sorting.policy.hadoops.sorting-interval.ms=0",
        "multi-node-sorting.policy.hadoops.class="
            + ResourceUsageMultiNodeLookupPolicy.class.getName());

    Job job = cluster.job("a").ask(2, 1);

    cluster.expect(job, 2);
    assertThat(job.nodes()).containsOnly(nodes.get(1));
    markOnDemand(nodes.get(0), false);
  }

  @Test
  void aFilterBindsItsQueuesOnlyAndLetsGoWhenAContainerEnds() throws Exception {
    cluster.configure(ONE_PER_HOST[0], ONE_PER_HOST[1], KEY + "queues=root.p");
    cluster.nodes(3, 16);
    Job capped = cluster.job("b").ask(4, 1);

    cluster.expect(capped, 3);
    cluster.expect(cluster.job("a").ask(4, 1), 4);
    cluster.finish(capped.live().subList(0, 1));

    cluster.until("the fourth replaces the first", () -> capped.granted() == 4);
    assertThat(capped.nodes()).hasSize(3).doesNotHaveDuplicates();
  }

  @Test
  void aRefusedNodeIsNotReservedNorMovedToByPreemption() throws Exception {
    cluster.configure(ONE_PER_HOST);
    List<NodeId> nodes = cluster.nodes(3, 8);
    Job job = cluster.fill("a", nodes.subList(0, 1), 3);
    Job filler = cluster.fill("b", nodes.subList(1, 3), 5);

    job.ask(1, 6);
    NodeId reserved = cluster.awaitReservation();
    RMContainer reservation = cluster.scheduler().getNode(reserved).getReservedContainer();

    assertThat(reserved).isNotEqualTo(nodes.get(0));
    assertThat(
            cluster
                .scheduler()
                .moveReservedContainer(reservation, cluster.scheduler().getNode(nodes.get(0))))
        .isFalse();
    cluster.settle();
    assertThat(cluster.sim().reservedNodes())
        .as("it does not count itself")
        .containsExactly(reserved);
    cluster.finish(filler.live());
    cluster.expect(job, 2);
  }

  @Test
  void aFilterThatThrowsHoldsUpOnlyItsOwnRequests() throws Exception {
    cluster.configure(MINE, KEY + "class=" + Throwing.class.getName());
    cluster.nodes(2, 8);
    long before = Metrics.read("HeddleScheduler", "PluginFailures");

    cluster.expect(cluster.job("a", "unlucky").ask(1, 2), 0);
    cluster.expect(cluster.job("a").ask(2, 2), 2);

    assertThat(Metrics.read("HeddleScheduler", "PluginFailures")).isGreaterThan(before);
    assertThat(cluster.warnings()).singleElement().asString().contains("Plugin mine");
  }

  private void markOnDemand(NodeId node, boolean marked) throws IOException {
    NodeAttribute mark =
        NodeAttribute.newInstance(
            NodeAttribute.PREFIX_CENTRALIZED, "lifecycle", NodeAttributeType.STRING, "on-demand");
    cluster
        .sim()
        .context()
        .getNodeAttributesManager()
        .replaceNodeAttributes(
            NodeAttribute.PREFIX_CENTRALIZED,
            Map.of(node.getHost(), marked ? Set.of(mark) : Set.of()));
    cluster.sim().drain();
  }
}

package io.heddle.tools.it.am;

import static io.heddle.tools.it.am.Framework.BRISK;
import static io.heddle.tools.it.am.Framework.PATIENT;
import static io.heddle.tools.it.am.Framework.group;
import static io.heddle.tools.it.am.Framework.workers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.heddle.am.ContainerGroup;
import io.heddle.am.GroupSpec;
import io.heddle.am.GroupStatus;
import io.heddle.am.GroupStatus.Reason;
import io.heddle.am.GroupStatus.State;
import io.heddle.am.NodeSource;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** One ask that the RM refuses makes Hadoop's client fail every heartbeat from then on. */
@Tag("every-version")
class RefusedAsksTest {
  private static final String ROOT = "yarn.scheduler.capacity.root.";

  static List<Scheme> schemes() {
    return List.of(Scheme.SINGLE, Scheme.FAIR, Scheme.HEDDLE);
  }

  private static Resource gb(int gigabytes) {
    return Resource.newInstance(1024 * gigabytes, 8);
  }

  private static GroupSpec.Builder large() {
    return GroupSpec.builder("large", 1, Resource.newInstance(16_384, 1))
        .shortfallGrace(Duration.ofMinutes(5));
  }

  /** No heartbeat may throw here, since a framework need not be ready for that. */
  @ParameterizedTest
  @MethodSource("schemes")
  void groupWaitsWhileItsOnlyLargeNodeIsAwayAndOthersGoOn(Scheme scheme) {
    try (SimCluster cluster = SimCluster.builder(scheme).start()) {
      cluster.addNodes(3, gb(8));
      try (Framework framework = new Framework(cluster, BRISK)) {
        SimNode node = cluster.addNode(gb(32));
        ContainerGroup large = framework.request(large());
        framework.fill(large);
        large.resize(3);
        framework.runUntil("two", () -> framework.granted.size() == 2);
        framework.runUntil("the ask for a third", () -> framework.master.pending() == 1);

        cluster.remove(List.of(node));
        framework.runUntilItSays(large, Reason.TOO_FEW_HOSTS, "<memory:16384, vCores:1> is ");
        assertThat(framework.fill(framework.request(workers(2)))).hasSize(2);
        assertThat(framework.master.pending()).isZero();

        cluster.addNode(gb(64));
        assertThat(framework.fill(large)).hasSize(3);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "yarn.scheduler.maximum-allocation-mb, 8, 0, is above the maximum allocation",
    ROOT + "default.maximum-allocation-mb, 32, 0, is above the maximum allocation",
    ROOT + "default.maximum-allocation-mb, 8, 2, the ResourceManager refuses its requests"
  })
  void settingThatEqualsANodesSizeStillBinds(String key, int atFirst, int refusals, String why) {
    try (SimCluster cluster = SimCluster.builder().set(key, 8192).start()) {
      cluster.addNode(gb(8));
      cluster.addNode(gb(atFirst));
      try (Framework framework = new Framework(cluster, BRISK)) {
        cluster.addNode(gb(32));
        framework.refusalsLeft = refusals;

        GroupStatus status = framework.fail(framework.request(large()));

        assertThat(status.reason()).isEqualTo(Reason.IMPOSSIBLE);
        assertThat(status.toString()).contains(why);
        assertThat(framework.fill(framework.request(workers(2)))).hasSize(2);
      }
    }
  }

  @Test
  void askThatCrossesTheLossOfItsNodeOnlyMakesItsGroupWait() {
    try (SimCluster cluster = SimCluster.builder().start()) {
      cluster.addNode(gb(8));
      SimNode node = cluster.addNode(gb(32));
      try (Framework framework = new Framework(cluster, PATIENT)) {
        ContainerGroup large = framework.request(large());
        ContainerGroup small = framework.request(workers(2));
        cluster.remove(List.of(node));
        framework.refusalsLeft = 1;

        assertThat(framework.fill(small)).hasSize(2);

        assertThat(framework.refusalsLeft).isZero();
        assertThat(large.status().state()).isEqualTo(State.WAITING);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"device, cannot hold yarn.io/gpu", "label, label= gone"})
  void refusedAskFailsItsOwnGroupAndNothingElse(String kind, String cause) {
    try (SimCluster cluster =
        SimCluster.builder(Scheme.INTERCEPTOR)
            .dominantResources("yarn.io/gpu")
            .set(YarnConfiguration.NODE_LABELS_ENABLED, true)
            .start()) {
      cluster.addNodes(2, Resource.newInstance(8192, 8, Map.of("yarn.io/gpu", 2L)));
      Resource size = Resource.newInstance(1024, 1, Map.of("yarn.io/gpu", 1L));
      GroupSpec.Builder spec = GroupSpec.builder("refused", 1, size);
      SimApp app = cluster.submit("user", submission -> {});
      try (Framework framework =
          new Framework(
              cluster, app, PATIENT, nodes -> kind.equals("label") ? labelOne(nodes) : nodes)) {
        ContainerGroup refused =
            framework.request(
                kind.equals("label")
                    ? spec.nodeLabel("gone")
                    : spec.executionType(ExecutionType.OPPORTUNISTIC));
        ContainerGroup plain = framework.request(GroupSpec.builder("plain", 2, size));
        framework.refusalsLeft = 1;

        assertThat(framework.fill(plain)).hasSize(2);

        assertThat(refused.status().reason()).isEqualTo(Reason.IMPOSSIBLE);
        assertThat(refused.toString()).contains(cause);
        assertThat(framework.master.pending()).isZero();
      }
    }
  }

  /** Reports from before a label was removed, by a source that knows no queue. */
  private static NodeSource labelOne(NodeSource source) {
    return () -> {
      List<NodeReport> nodes = source.nodes();
      nodes.get(0).setNodeLabels(Set.of("gone"));
      return nodes;
    };
  }

  @Test
  void frameworksOwnRefusedAskFailsNoGroup() {
    try (SimCluster cluster = SimCluster.builder().start()) {
      cluster.addNode(gb(8));
      try (Framework framework = new Framework(cluster, PATIENT)) {
        ContainerGroup group = framework.request(workers(2));
        framework.client.addContainerRequest(
            new ContainerRequest(gb(9), null, null, Priority.newInstance(1)));
        framework.refusalsLeft = 1;

        assertThatThrownBy(framework::heartbeat).hasMessageContaining("memory:9216");

        assertThat(group.status().state()).isEqualTo(State.WAITING);
      }
    }
  }
}

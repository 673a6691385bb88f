package io.heddle.tools.it.am;

import static io.heddle.tools.it.am.Framework.BRISK;
import static io.heddle.tools.it.am.Framework.PATIENT;
import static io.heddle.tools.it.am.Framework.group;
import static io.heddle.tools.it.am.Framework.workers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.heddle.am.Allocator;
import io.heddle.am.ContainerGroup;
import io.heddle.am.GroupSpec;
import io.heddle.am.GroupStatus;
import io.heddle.am.GroupStatus.Reason;
import io.heddle.am.GroupStatus.State;
import io.heddle.am.NodeSource;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimMaster;
import io.heddle.tools.cluster.sim.SimNode;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.UpdatedContainer;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.client.api.async.AMRMClientAsync;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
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
    "false, yarn.scheduler.maximum-allocation-mb, 8",
    "false, " + ROOT + "default.maximum-allocation-mb, 32",
    "false, " + ROOT + "default.maximum-allocation-mb, 8",
    "true, " + ROOT + "maximum-allocation-mb, 8"
  })
  void settingThatEqualsANodesSizeStillBinds(boolean heddle, String key, int atFirst) {
    Scheme scheme = heddle ? Scheme.HEDDLE : Scheme.SINGLE;
    try (SimCluster cluster = SimCluster.builder(scheme).set(key, 8192).start()) {
      cluster.addNode(gb(8));
      cluster.addNode(gb(atFirst));
      try (Framework framework = new Framework(cluster, BRISK)) {
        cluster.addNode(gb(32));

        GroupStatus status = framework.fail(framework.request(large()));

        assertThat(status.reason()).isEqualTo(Reason.IMPOSSIBLE);
        assertThat(status.toString()).contains("is above the maximum allocation of <memory:8192,");
        assertThat(framework.fill(framework.request(workers(2)))).hasSize(2);
        assertThat(cluster.context().getRMApps()).hasSize(1);
      }
    }
  }

  @ParameterizedTest
  @MethodSource("schemes")
  void groupAboveTheRegistrationsMaximumIsGrantedAfterARestartToo(Scheme scheme) {
    try (SimCluster cluster = SimCluster.builder(scheme).recoverable().start()) {
      cluster.addNode(gb(8));
      SimApp app = cluster.submit("user", submission -> submission.setUnmanagedAM(false));
      try (Framework framework = new Framework(cluster, app, BRISK, nodes -> nodes)) {
        cluster.addNode(gb(16));
        framework.fill(framework.request(large()));

        cluster.restart(Map.of());
        cluster.addNode(gb(32));

        assertThat(framework.fill(framework.request(GroupSpec.builder("larger", 1, gb(32)))))
            .hasSize(1);
      }
    }
  }

  @Test
  void queuesMaximumIsReadInEveryResourceType() {
    try (SimCluster cluster =
        SimCluster.builder()
            .dominantResources("yarn.io/gpu")
            .set(ROOT + "default.maximum-allocation", "memory-mb=8192,vcores=8,yarn.io/gpu=2")
            .start()) {
      cluster.addNode(withGpus(8, 1));
      try (Framework framework = new Framework(cluster, BRISK)) {
        cluster.addNode(withGpus(8, 8));

        ContainerGroup three = framework.request(GroupSpec.builder("three", 1, withGpus(1, 3)));
        ContainerGroup two = framework.request(GroupSpec.builder("two", 1, withGpus(1, 2)));

        assertThat(framework.fill(two)).hasSize(1);
        assertThat(framework.fail(three).reason()).isEqualTo(Reason.IMPOSSIBLE);
      }
    }
  }

  private static Resource withGpus(int gigabytes, long gpus) {
    return Resource.newInstance(1024L * gigabytes, gigabytes, Map.of("yarn.io/gpu", gpus));
  }

  @Test
  void sizeThatASourceWronglyAllowsFailsItsGroupAtTheSecondRefusal() {
    try (SimCluster cluster =
        SimCluster.builder().set(ROOT + "default.maximum-allocation-mb", 8192).start()) {
      cluster.addNode(gb(8));
      SimApp app = cluster.submit("user", submission -> {});
      try (Framework framework = new Framework(cluster, app, BRISK, RefusedAsksTest::allowAll)) {
        cluster.addNode(gb(32));
        framework.refusalsLeft = 2;

        GroupStatus status = framework.fail(framework.request(large()));

        assertThat(status.toString()).contains("the ResourceManager refuses its requests");
      }
    }
  }

  private static NodeSource allowAll(NodeSource source) {
    return new NodeSource() {
      @Override
      public List<NodeReport> nodes() throws IOException, YarnException {
        return source.nodes();
      }

      @Override
      public Optional<Resource> maximumAllocation(String queue) {
        return Optional.of(gb(32));
      }
    };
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

  @Test
  void asynchronousClientGoesOnAfterARefusal() {
    try (SimCluster cluster =
            SimCluster.builder().set(YarnConfiguration.NODE_LABELS_ENABLED, true).start();
        SimMaster master = new SimMaster(cluster, cluster.submit("user", app -> {}))) {
      cluster.addNodes(2, gb(8));
      Handler handler = new Handler();
      AMRMClientAsync<ContainerRequest> client = AMRMClientAsync.createAMRMClientAsync(1, handler);
      try (Allocator allocator =
          master.as(
              () -> {
                client.init(cluster.conf());
                client.start();
                return Allocator.builder(
                        client,
                        client.registerApplicationMaster("localhost", 0, ""),
                        labelOne(NodeSource.of(master.yarn())))
                    .build();
              })) {
        handler.allocator.complete(allocator);

        ContainerGroup refused =
            allocator.request(Framework.group("refused", 1).nodeLabel("gone").build());
        ContainerGroup plain = allocator.request(workers(2).build());
        cluster.heartbeatUntil(
            "both to settle",
            () ->
                plain.status().state() == State.READY && refused.status().state() == State.FAILED);

        assertThat(refused.toString()).contains("label= gone");
        assertThat(handler.unexplained).isEmpty();
      } finally {
        client.stop();
      }
    }
  }

  private static final class Handler extends AMRMClientAsync.AbstractCallbackHandler {
    final CompletableFuture<Allocator> allocator = new CompletableFuture<>();
    final List<Throwable> unexplained = new CopyOnWriteArrayList<>();

    @Override
    public void onContainersAllocated(List<Container> containers) {
      allocator.join().onContainersAllocated(containers);
    }

    @Override
    public void onError(Throwable e) {
      if (!allocator.join().onHeartbeatFailed(e)) {
        unexplained.add(e);
      }
    }

    @Override
    public void onContainersCompleted(List<ContainerStatus> statuses) {}

    @Override
    public void onContainersUpdated(List<UpdatedContainer> containers) {}

    @Override
    public void onShutdownRequest() {}

    @Override
    public void onNodesUpdated(List<NodeReport> nodes) {}

    @Override
    public float getProgress() {
      return 0;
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

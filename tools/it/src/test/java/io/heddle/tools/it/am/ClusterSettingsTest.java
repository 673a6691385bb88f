package io.heddle.tools.it.am;

import static io.heddle.tools.it.am.Framework.PATIENT;
import static io.heddle.tools.it.am.Framework.wholeHost;
import static io.heddle.tools.it.am.Framework.workers;
import static io.heddle.tools.it.fixture.Grants.hostsOf;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.am.ContainerGroup;
import io.heddle.am.GroupSpec;
import io.heddle.am.GroupStatus.Reason;
import io.heddle.tools.cluster.Await;
import io.heddle.tools.cluster.sim.Filler;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.cluster.sim.SimRacks;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.util.RackResolver;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Traps that each need a cluster of their own. */
@Tag("every-version")
class ClusterSettingsTest {

  /** Hadoop has one resolver for a JVM, which here serves both the RM and the master. */
  private static void resetRackResolver() throws ReflectiveOperationException {
    Method reset = RackResolver.class.getDeclaredMethod("reset");
    reset.setAccessible(true);
    reset.invoke(null);
  }

  @Test
  void masterThatResolvesRacksDifferentlyRelaxesItsAsksAndKeepsTheCaps() throws Exception {
    try (SimCluster cluster = SimCluster.builder().hostsPerRack(4).start()) {
      cluster.addNodes(12, wholeHost());
      resetRackResolver();
      RackResolver.init(new Configuration(false));
      try (Framework framework = new Framework(cluster, PATIENT)) {
        ContainerGroup group = framework.request(workers(9).maxPerHost(1).maxPerRack(3));
        assertThat(group.status().reason()).isEqualTo(Reason.RACKS_DIFFER);
        assertThat(group.toString())
            .containsPattern("is in /rack-. there and in /default-rack here");

        List<String> hosts = hostsOf(framework.fill(group));

        assertThat(hosts).hasSize(9).doesNotHaveDuplicates();
        assertThat(hosts.stream().collect(groupingBy(SimRacks::rackOf, counting())).values())
            .containsOnly(3L);
        // Other hosts heartbeat first, and a fully relaxed ask would land there every time.
        framework.end(group.containers().get(8), 1);
        assertThat(hostsOf(framework.fill(group))).hasSize(9).doesNotHaveDuplicates();
      }
    } finally {
      resetRackResolver();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void capCountsHostsThatRunSeveralNodeManagers(boolean portInName) {
    try (SimCluster cluster =
        SimCluster.builder()
            .set(YarnConfiguration.RM_SCHEDULER_INCLUDE_PORT_IN_NODE_NAME, portInName)
            .start()) {
      for (int node = 0; node < 9; node++) {
        cluster.addNode(SimRacks.host(node / 3, 0), 8041 + node % 3, Resource.newInstance(1024, 1));
      }
      try (Framework framework = new Framework(cluster, PATIENT)) {
        ContainerGroup group = framework.request(workers(6).maxPerHost(2));

        List<String> hosts = hostsOf(framework.fill(group));

        assertThat(hosts).hasSize(6).allMatch(host -> Collections.frequency(hosts, host) == 2);
        assertThat(framework.client.grants()).isEqualTo(6);
      }
    }
  }

  @Test
  void furtherResourceTypesDecideWhichHostsAreOffered() {
    try (SimCluster cluster = SimCluster.builder().dominantResources("yarn.io/gpu").start()) {
      cluster.addNodes(4, wholeHost());
      List<SimNode> withGpus = cluster.addNodes(2, gpus(wholeHost(), 2));
      try (Framework framework = new Framework(cluster, PATIENT)) {
        Resource size = gpus(Resource.newInstance(1024, 1), 1);
        ContainerGroup group =
            framework.request(GroupSpec.builder("trainers", 5, size).maxPerHost(3));

        framework.runUntil("the four GPUs", () -> framework.granted.size() == 4);

        assertThat(hostsOf(framework.granted))
            .containsOnly(withGpus.get(0).host(), withGpus.get(1).host());
        framework.runUntilItSays(group, Reason.NO_ROOM, "the 1 missing");
        assertThat(framework.master.pending()).isZero();
      }
    }
  }

  private static Resource gpus(Resource base, int count) {
    Resource resource = Resource.newInstance(base);
    resource.setResourceValue("yarn.io/gpu", count);
    return resource;
  }

  @Test
  void allOrNothingGroupExchangesGrantsBeforeTheyExpire() {
    try (SimCluster cluster =
        SimCluster.builder()
            .set(YarnConfiguration.RM_CONTAINER_ALLOC_EXPIRY_INTERVAL_MS, 3000)
            .start()) {
      List<SimNode> hosts = cluster.addNodes(3, wholeHost());
      try (Framework framework = new Framework(cluster, Duration.ofMillis(200))) {
        ContainerGroup group;
        List<ContainerId> first;
        try (Filler filler = new Filler(cluster, hosts.subList(0, 1), wholeHost())) {
          group =
              framework.request(
                  workers(3).maxPerHost(1).allOrNothing().reserveAfter(Duration.ZERO));
          framework.runUntil("two grants", () -> group.status().held() == 2);
          first =
              framework.master.inScheduler().getLiveContainers().stream()
                  .map(RMContainer::getContainerId)
                  .toList();
          framework.runUntil("their exchange", () -> framework.client.grants() >= 4);
          assertThat(framework.client.releases()).isGreaterThanOrEqualTo(2);
        }

        assertThat(framework.fill(group))
            .hasSize(3)
            .extracting(Container::getId)
            .doesNotContainAnyElementsOf(first);
      }
    }
  }

  /** After the restart the client resends the first round's ask for ten, of which five are met. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void restartThatReportsNoNodesForAMomentCausesNoFailureAndNoSurplus(boolean allOrNothing) {
    try (SimCluster cluster = SimCluster.builder().recoverable().start()) {
      List<SimNode> hosts = cluster.addNodes(10, wholeHost());
      SimApp app = cluster.submit("user", submission -> submission.setUnmanagedAM(false));
      try (Framework framework = new Framework(cluster, app, Duration.ofMillis(300), n -> n)) {
        GroupSpec.Builder spec = workers(10).maxPerHost(1);
        ContainerGroup group = framework.request(allOrNothing ? spec.allOrNothing() : spec);
        framework.heartbeat();
        hosts.subList(0, 5).forEach(SimNode::heartbeat);
        cluster.drain();
        framework.heartbeat();
        assertThat(group.status().held()).isEqualTo(5);
        Await.until("the launches", () -> allOrNothing || framework.granted.size() == 5);

        cluster.restart(Map.of());
        Await.until(
            "the empty cluster to be seen",
            () -> {
              framework.heartbeat();
              return group.toString().contains("reports no running nodes");
            });
        List<Container> workers = framework.fill(group);
        framework.runOn();

        assertThat(hostsOf(workers)).hasSize(10).doesNotHaveDuplicates();
        // Held-back grants died with the RM that made them; launched ones live on.
        assertThat(framework.client.grants()).isEqualTo(allOrNothing ? 15 : 10);
        assertThat(framework.live()).isEqualTo(1 + 10);
        assertThat(framework.failures).isEmpty();
      }
    }
  }
}

package io.heddle.tools.it.am;

import static io.heddle.tools.it.am.Framework.BRISK;
import static io.heddle.tools.it.am.Framework.PATIENT;
import static io.heddle.tools.it.am.Framework.group;
import static io.heddle.tools.it.am.Framework.wholeHost;
import static io.heddle.tools.it.am.Framework.workers;
import static io.heddle.tools.it.fixture.Grants.hostsOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import io.heddle.am.ContainerGroup;
import io.heddle.am.GroupSpec;
import io.heddle.am.NodeSource;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.cluster.sim.SimRacks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerPreemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A service on a cluster that is autoscaled, drained and restarted. */
class ChangingClusterTest {
  private static final Duration BEAT = Duration.ofMillis(10);

  private static GroupSpec.Builder agents() {
    return GroupSpec.onEveryHost("agents", Resource.newInstance(1024, 1));
  }

  /** Starts a master on the cluster's first host. */
  private static Framework service(SimCluster cluster) {
    SimApp app = cluster.submit("user", submission -> submission.setUnmanagedAM(false));
    return new Framework(cluster, app, BEAT, nodes -> nodes);
  }

  private static Set<ContainerId> inScheduler(Framework framework) {
    return framework.master.inScheduler().getLiveContainers().stream()
        .filter(container -> !container.isAMContainer())
        .map(RMContainer::getContainerId)
        .collect(Collectors.toSet());
  }

  private static Set<ContainerId> idsOf(Stream<Container> containers) {
    return containers.map(Container::getId).collect(Collectors.toSet());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void storeWhoseHostDiesWhileTheRmRestartsIsReplaced(boolean comesBackEmpty) {
    try (SimCluster cluster = SimCluster.builder().recoverable().start()) {
      SimNode home = cluster.addNode(wholeHost());
      try (Framework framework = service(cluster)) {
        cluster.addNodes(4, wholeHost());
        ContainerGroup stores =
            framework.request(
                group("stores", 3).maxPerHost(1).keepTrying().excludeHosts(List.of(home.host())));
        Container dead = framework.fill(stores).get(0);
        SimNode node = cluster.node(dead.getNodeId());

        node.silence();
        cluster.restart(Map.of());
        if (comesBackEmpty) {
          cluster.addNode(node.host(), SimCluster.NODE_PORT, wholeHost());
        }
        framework.runUntil("the loss", () -> framework.lost.contains(dead));

        assertThat(idsOf(framework.fill(stores).stream()))
            .hasSize(3)
            .isEqualTo(inScheduler(framework));
      }
    }
  }

  @Test
  void storeOnAHostThatTheFrameworksOwnSourceHidesOutlivesARestart() {
    try (SimCluster cluster = SimCluster.builder().recoverable().start()) {
      cluster.addNodes(3, wholeHost());
      Set<String> hidden = ConcurrentHashMap.newKeySet();
      AtomicInteger reads = new AtomicInteger();
      UnaryOperator<NodeSource> hiding =
          source ->
              () -> {
                reads.incrementAndGet();
                return source.nodes().stream()
                    .filter(node -> !hidden.contains(node.getNodeId().getHost()))
                    .toList();
              };
      SimApp app = cluster.submit("user", submission -> submission.setUnmanagedAM(false));
      try (Framework framework = new Framework(cluster, app, BEAT, hiding)) {
        ContainerGroup stores = framework.request(group("stores", 1).keepTrying());
        hidden.addAll(hostsOf(framework.fill(stores)));

        cluster.restart(Map.of());
        framework.runOn();
        reads.set(0);
        framework.runUntil("more comparisons than a loss takes", () -> reads.get() > 7);

        assertThat(framework.lost).isEmpty();
      }
    }
  }

  /** No timeline server runs, and Hadoop's client would try again and again to reach it. */
  @Test
  void containersAreReadFromTheRmAlone() {
    try (SimCluster cluster = SimCluster.builder().start()) {
      cluster.addNode(wholeHost());
      try (Framework framework = new Framework(cluster, PATIENT)) {
        List<Container> all = framework.fill(framework.request(workers(2)));
        YarnConfiguration conf = cluster.conf();
        conf.setBoolean(YarnConfiguration.TIMELINE_SERVICE_ENABLED, true);
        conf.set(YarnConfiguration.TIMELINE_SERVICE_ADDRESS, "127.0.0.1:1");
        YarnClient yarn = YarnClient.createYarnClient();
        NodeSource source =
            framework.master.as(
                () -> {
                  yarn.init(conf);
                  yarn.start();
                  return NodeSource.of(yarn);
                });
        try {
          assertThat(assertTimeoutPreemptively(Duration.ofSeconds(9), source::containers))
              .hasValue(idsOf(all.stream()));
        } finally {
          yarn.stop();
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void agentLeavesADrainingHost(boolean byAttribute) {
    try (SimCluster cluster = SimCluster.builder().start()) {
      SimNode node = cluster.addNodes(3, wholeHost()).get(1);
      try (Framework framework = new Framework(cluster, BRISK)) {
        ContainerGroup agents = framework.request(agents());
        framework.fill(agents);

        if (byAttribute) {
          cluster.admin().setAttribute(List.of(node.host()), "heddle-drain", "true");
        } else {
          cluster.admin().decommission(node.id());
        }
        framework.runUntil(
            "the host to be empty",
            () -> node.containers().isEmpty() && !framework.released.isEmpty());

        assertThat(hostsOf(framework.draining)).containsExactly(node.host());
        assertThat(framework.released).isEqualTo(framework.draining);
        assertThat(framework.fill(agents)).hasSize(2);
      }
    }
  }

  @Test
  void heartbeatsBringNoticesAtOnce() {
    try (SimCluster cluster = SimCluster.builder().start()) {
      cluster.addNodes(2, wholeHost());
      try (Framework framework = new Framework(cluster, PATIENT)) {
        List<Container> both = framework.fill(framework.request(workers(2).maxPerHost(1)));

        cluster.admin().decommission(both.get(0).getNodeId());
        cluster.dispatch(
            new ContainerPreemptEvent(
                framework.master.app().attemptId(),
                cluster.scheduler().getRMContainer(both.get(1).getId()),
                SchedulerEventType.MARK_CONTAINER_FOR_PREEMPTION));
        framework.runUntil(
            "both notices", () -> !framework.draining.isEmpty() && !framework.warned.isEmpty());

        assertThat(framework.draining).containsExactly(both.get(0));
        assertThat(framework.warned).containsExactly(both.get(1));
        assertThat(framework.live()).isEqualTo(2);
      }
    }
  }

  @Test
  void ranksOutliveRestartsOfTheRmAndTheMaster() {
    try (SimCluster cluster = SimCluster.builder().recoverable().start()) {
      cluster.addNodes(5, wholeHost());
      SimApp app =
          cluster.submit(
              "user",
              submission -> {
                submission.setUnmanagedAM(false);
                submission.setKeepContainersAcrossApplicationAttempts(true);
              });
      GroupSpec.Builder spec = workers(4).maxPerHost(1).ranked();
      Framework first = new Framework(cluster, app, PATIENT, nodes -> nodes);
      ContainerGroup before = first.request(spec);
      List<Container> old = first.fill(before);
      cluster.restart(Map.of());
      first.runOn();
      first.allocator.close();
      first.master.disconnect();
      cluster.finish(old.get(1));
      Container master = app.rmApp().getCurrentAppAttempt().getMasterContainer();
      cluster.node(master.getNodeId()).finish(master.getId(), 1);
      cluster.heartbeatUntil("the next attempt", () -> app.attemptId().getAttemptId() == 2);

      try (Framework second = new Framework(cluster, app, PATIENT, nodes -> nodes)) {
        ContainerGroup after = second.request(spec);
        second.fill(after);

        assertThat(second.granted).map(after::rankOf).containsExactly(before.rankOf(old.get(1)));
        assertThat(
                second.adopted.stream().collect(Collectors.toMap(Container::getId, after::rankOf)))
            .hasSize(3)
            .isEqualTo(
                Stream.of(0, 2, 3)
                    .map(old::get)
                    .collect(Collectors.toMap(Container::getId, before::rankOf)));
      }
    }
  }

  static Stream<Arguments> stories() {
    return Stream.of(Scheme.SINGLE, Scheme.FAIR, Scheme.HEDDLE)
        .flatMap(
            scheme ->
                IntStream.range(0, Integer.getInteger("heddle.test.seeds", 1))
                    .mapToObj(seed -> Arguments.of(scheme, seed)));
  }

  @ParameterizedTest
  @MethodSource("stories")
  void serviceAlwaysComesBackToItsCountUnderItsCaps(Scheme scheme, int seed) {
    try (SimCluster cluster = SimCluster.builder(scheme).hostsPerRack(3).recoverable().start()) {
      cluster.addNode(wholeHost());
      try (Framework framework = service(cluster)) {
        Story story = new Story(cluster, framework, new Random(31L * seed + 7));
        for (int round = 0; round < 4; round++) {
          story.upset();
          story.heal();
        }
        assertThat(framework.failures).isEmpty();
        assertThat(framework.lost).isNotEmpty();
      }
    }
  }

  /** Random changes, a few at a time, after each few of which the cluster is large enough again. */
  private static final class Story {
    private static final int HOSTS = 7;
    private static final long LARGE_MB = 32_768;

    private final SimCluster cluster;
    private final Framework framework;
    private final Random random;
    private final List<SimNode> hosts = new ArrayList<>();
    private final List<String> history = new ArrayList<>();
    private final ContainerGroup stores;
    private final ContainerGroup agents;
    private final ContainerGroup index;
    private final ContainerGroup trainers;

    Story(SimCluster cluster, Framework framework, Random random) {
      this.cluster = cluster;
      this.framework = framework;
      this.random = random;
      // An ask may cross the loss of the large node.
      framework.refusalsLeft = Integer.MAX_VALUE;
      addHosts();
      stores = request(group("stores", 4).maxPerHost(1).maxPerRack(2));
      agents = request(agents());
      trainers =
          request(
              group("trainers", 2)
                  .growTo(5)
                  .maxPerHost(1)
                  .preferPreviousHost()
                  .preferenceDelay(BEAT.multipliedBy(15)));
      index = request(GroupSpec.builder("index", 1, Resource.newInstance(16_384, 1)));
      heal();
    }

    private ContainerGroup request(GroupSpec.Builder spec) {
      return framework.request(
          spec.keepTrying()
              .restartBackOff(BEAT, BEAT.multipliedBy(10))
              .excludeFailingHosts(3, Duration.ZERO));
    }

    private void addHosts() {
      if (hosts.stream().noneMatch(host -> host.capacity().getMemorySize() == LARGE_MB)) {
        hosts.add(cluster.addNode(Resource.newInstance(LARGE_MB, 8)));
      }
      hosts.addAll(cluster.addNodes(Math.max(0, HOSTS - hosts.size()), wholeHost()));
    }

    void upset() {
      for (int change = 0; change < 3; change++) {
        SimNode host = hosts.get(random.nextInt(hosts.size()));
        int kind = random.nextInt(7);
        history.add(kind + " on " + host.host());
        switch (kind) {
          case 0 -> hosts.add(cluster.addNode(wholeHost()));
          case 1 -> host.containers().forEach(container -> host.finish(container.getId(), 1));
          case 2 -> cluster.restart(Map.of());
          case 3 -> {
            hosts.remove(host);
            host.silence();
            cluster.restart(Map.of());
          }
          case 4 -> {
            hosts.remove(host);
            cluster.heartbeatAll();
            cluster.admin().decommission(host.id());
            host.containers().forEach(container -> trainers.replace(container.getId()));
            framework.runOn();
            cluster.remove(List.of(host));
          }
          default -> {
            hosts.remove(host);
            cluster.remove(List.of(host));
          }
        }
        for (int beat = random.nextInt(3); beat > 0; beat--) {
          framework.runOn();
          checkCaps();
        }
      }
    }

    void heal() {
      addHosts();
      try {
        framework.runUntil("the service to be whole", this::isWhole);
      } catch (RuntimeException e) {
        throw new AssertionError(List.of(history, stores, agents, index, trainers).toString(), e);
      }
    }

    /** The allocator, the scheduler and the nodes must all name the same containers. */
    private boolean isWhole() {
      checkCaps();
      List<SimNode> all = Stream.concat(Stream.of(cluster.nodes().get(0)), hosts.stream()).toList();
      Set<ContainerId> held =
          idsOf(
              Stream.of(stores, agents, index, trainers)
                  .flatMap(group -> group.containers().stream()));
      Set<ContainerId> running = idsOf(all.stream().flatMap(host -> host.containers().stream()));
      running.remove(
          framework.master.app().rmApp().getCurrentAppAttempt().getMasterContainer().getId());
      return stores.containers().size() == 4
          && index.containers().size() == 1
          && trainers.containers().stream()
              .map(trainers::rankOf)
              .sorted()
              .toList()
              .equals(List.of(0, 1, 2, 3, 4))
          && agents.containers().size() == all.size()
          && held.equals(inScheduler(framework))
          && held.equals(running);
    }

    private void checkCaps() {
      List<String> used = hostsOf(stores.containers());
      List<String> racks = used.stream().map(SimRacks::rackOf).toList();
      assertThat(used).doesNotHaveDuplicates();
      assertThat(racks).allMatch(rack -> Collections.frequency(racks, rack) <= 2);
      assertThat(hostsOf(agents.containers())).doesNotHaveDuplicates();
      assertThat(hostsOf(trainers.containers())).doesNotHaveDuplicates();
    }
  }
}

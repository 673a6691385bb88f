package io.heddle.tools.it.am;

import static io.heddle.tools.it.am.Framework.BRISK;
import static io.heddle.tools.it.am.Framework.PATIENT;
import static io.heddle.tools.it.am.Framework.group;
import static io.heddle.tools.it.am.Framework.wholeHost;
import static io.heddle.tools.it.am.Framework.workers;
import static io.heddle.tools.it.fixture.Grants.hostsOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;

import io.heddle.am.ContainerGroup;
import io.heddle.am.GroupSpec;
import io.heddle.am.GroupStatus;
import io.heddle.am.GroupStatus.Reason;
import io.heddle.am.SharedCap;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.Filler;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimMaster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.it.fixture.TestCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.records.Resource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Gangs, priorities and services on the two stock schedulers, with eight hosts of 8 GB. */
@ParameterizedClass
@MethodSource("schemes")
class GangsAndServicesTest {
  @RegisterExtension static final TestCluster FIXTURE = new TestCluster();

  private static SimCluster cluster;
  private static List<SimNode> hosts;

  @Parameter Scheme scheme;

  static List<Scheme> schemes() {
    return List.of(Scheme.SINGLE, Scheme.FAIR);
  }

  @BeforeParameterizedClassInvocation
  static void startCluster(Scheme scheme) {
    cluster = FIXTURE.start(SimCluster.builder(scheme));
    hosts = cluster.addNodes(8, wholeHost());
  }

  private static Framework framework(Duration pace) {
    return FIXTURE.closeLater(new Framework(cluster, pace));
  }

  private static GroupSpec.Builder wholeHosts(String name, int count) {
    return GroupSpec.builder(name, count, wholeHost());
  }

  private static void silence(SimNode host) {
    host.silence();
    FIXTURE.closeLater(host::resume);
  }

  private static void report(List<SimNode> some) {
    some.forEach(SimNode::heartbeat);
    cluster.drain();
  }

  @Test
  void twoGangsThatEachHoldHalfRunOneAfterTheOther() {
    List<Framework> both = List.of(framework(BRISK), framework(BRISK));
    Map<ContainerGroup, Framework> gangs = new LinkedHashMap<>();
    both.forEach(
        framework -> gangs.put(framework.request(wholeHosts("gang", 6).allOrNothing()), framework));
    // Both have seen eight free hosts. The second asks first, and gets four before the first asks.
    both.get(1).heartbeat();
    report(hosts.subList(0, 4));
    both.get(0).heartbeat();
    report(hosts.subList(4, 8));
    assertThat(both).allMatch(framework -> framework.live() == 4);

    cluster.heartbeatUntil(
        "both gangs to have run",
        () -> {
          gangs.forEach(
              (gang, framework) -> {
                framework.heartbeat();
                if (framework.granted.size() == 6) {
                  gang.resize(0);
                }
              });
          return both.stream().allMatch(framework -> framework.released.size() == 6);
        });

    assertThat(both).allMatch(framework -> framework.failures.isEmpty());
  }

  @Test
  void gangLargerThanTheClusterSendsNoAsk() {
    Framework framework = framework(PATIENT);

    GroupStatus status =
        framework.fail(
            framework.request(wholeHosts("gang", 20).allOrNothing().shortfallGrace(Duration.ZERO)));

    assertThat(status.reason()).isEqualTo(Reason.TOO_FEW_HOSTS);
    assertThat(status.toString()).contains("can hold 8 of 20 containers of <memory:8192");
    assertThat(framework.client.asks()).isZero();
  }

  @Test
  void masterServersAndWorkersStartTogetherInOneRound() {
    Framework framework = framework(PATIENT);
    List<ContainerGroup> job =
        framework.allocator.requestTogether(
            List.of(
                group("master", 1).build(),
                group("servers", 3).build(),
                wholeHosts("workers", 7).build()),
            framework);

    framework.fill(job.get(0));

    assertThat(framework.granted).hasSize(11);
    assertThat(job).allMatch(group -> group.status().rounds() == 1);
    assertThat(framework.client.releases()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "capped", "shared", "reserving"})
  void gangThatLosesAHeldHostGoesRoundASilentOne(String kind) {
    GroupSpec.Builder spec = wholeHosts("gang", 6).allOrNothing();
    switch (kind) {
      case "capped" -> spec.maxPerHost(1);
      case "shared" -> spec.share(SharedCap.perHost(1));
      case "reserving" -> spec.maxPerHost(1).reserveAfter(Duration.ZERO);
      default -> spec.replaceLost(false);
    }
    Framework framework = framework(BRISK);
    ContainerGroup gang = framework.request(spec);
    framework.heartbeat();
    for (int next = 0; framework.live() < 5; next++) {
      report(hosts.subList(next, next + 1));
    }
    framework.heartbeat();
    assertThat(gang.status().held()).isEqualTo(5);
    Map<Boolean, List<SimNode>> byUse =
        hosts.stream()
            .collect(Collectors.partitioningBy(host -> host.inScheduler().getNumContainers() > 0));
    List<SimNode> idle = byUse.get(false);

    byUse.get(true).get(0).unregister();
    silence(idle.get(0));

    assertThat(hostsOf(framework.fill(gang)))
        .hasSize(6)
        .contains(idle.get(1).host(), idle.get(2).host());
  }

  @Test
  void freedHostsGoToTheCappedGroupOfHigherPriority() {
    FIXTURE.closeLater(new Filler(cluster, hosts.subList(2, 8), wholeHost()));
    Filler filler = new Filler(cluster, hosts.subList(0, 2), wholeHost());
    Framework framework = framework(BRISK);
    ContainerGroup low = framework.request(wholeHosts("low", 2).priority(9));
    ContainerGroup high = framework.request(wholeHosts("high", 2).priority(0).maxPerHost(1));
    framework.runOn();

    filler.close();

    assertThat(framework.fill(high)).hasSize(2);
    assertThat(low.status().held()).isZero();
  }

  @Test
  void hostThatAnotherApplicationHasReservedUsesUpNoRounds() {
    List<String> home = List.of(hosts.get(0).host());
    FIXTURE.closeLater(new Filler(cluster, hosts.subList(0, 1), Resource.newInstance(1024, 1)));
    Framework other = framework(PATIENT);
    other.request(wholeHosts("large", 1).requireHosts(home).reserveAfter(Duration.ZERO));
    other.runUntil(
        "the reservation", () -> !other.master.inScheduler().getReservedContainers().isEmpty());
    Framework framework = framework(BRISK);
    ContainerGroup group = framework.request(workers(1).requireHosts(home).maxRounds(1));

    framework.runUntilItSays(group, Reason.NO_ROOM, "down or reserved for others");

    SimMaster.kill(cluster, other.master.app());
    assertThat(framework.fill(group)).hasSize(1);
  }

  @Test
  void groupAboveItsFairShareGoesRoundADeadHost() {
    assumeThat(scheme).isEqualTo(Scheme.FAIR);
    Framework neighbour = FIXTURE.closeLater(new Framework(cluster, "other", PATIENT));
    neighbour.fill(neighbour.request(workers(1)));
    Framework framework = framework(BRISK);
    ContainerGroup group = framework.request(wholeHosts("workers", 4));
    List<String> taken = new ArrayList<>(hostsOf(framework.fill(group)));
    taken.addAll(hostsOf(neighbour.granted));
    framework.runUntil(
        "no headroom", () -> framework.client.getAvailableResources().getMemorySize() == 0);
    List<SimNode> idle = hosts.stream().filter(host -> !taken.contains(host.host())).toList();

    silence(idle.get(0));
    ContainerGroup more =
        framework.request(
            wholeHosts("more", 2)
                .preferHosts(List.of(idle.get(0).host()))
                .preferenceDelay(Duration.ZERO));

    assertThat(hostsOf(framework.fill(more)))
        .containsExactlyInAnyOrder(idle.get(1).host(), idle.get(2).host());
  }

  @Test
  void groupOnEveryHostFollowsAHostThatLeavesAndComesBack() {
    Framework framework = framework(BRISK);
    ContainerGroup agents =
        framework.request(
            GroupSpec.onEveryHost("agents", Resource.newInstance(1024, 1))
                .shortfallGrace(Duration.ZERO));
    assertThat(hostsOf(framework.fill(agents))).hasSize(8).doesNotHaveDuplicates();

    hosts.get(0).unregister();
    framework.runUntil("seven", () -> agents.toString().endsWith("ready with 7 of 7 containers"));
    hosts.get(0).register();

    framework.runUntil("its return", () -> framework.granted.size() == 9);
    assertThat(hostsOf(agents.containers())).hasSize(8).doesNotHaveDuplicates();
  }
}

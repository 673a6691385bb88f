package io.heddle.tools.it.am;

import static io.heddle.tools.it.am.Framework.BRISK;
import static io.heddle.tools.it.am.Framework.PATIENT;
import static io.heddle.tools.it.am.Framework.group;
import static io.heddle.tools.it.am.Framework.wholeHost;
import static io.heddle.tools.it.am.Framework.workers;
import static io.heddle.tools.it.fixture.Grants.hostsOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.heddle.am.Allocator;
import io.heddle.am.ContainerGroup;
import io.heddle.am.GroupSpec;
import io.heddle.am.GroupStatus.Reason;
import io.heddle.am.NodeSource;
import io.heddle.tools.cluster.Await;
import io.heddle.tools.cluster.sim.Filler;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimMaster;
import io.heddle.tools.cluster.sim.SimNode;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.Resource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The ways in which AMRMClient and the stock scheduler mislead a master. */
@Tag("every-version")
class TrapsTest extends TwelveHosts {
  static Stream<Arguments> impossibleGroups() {
    return Stream.of(
        arguments("default", sized(16_385, 1), "is above the maximum allocation of <memory:16384"),
        arguments("default", sized(1024, 9), "is above the maximum allocation"),
        arguments("default", sized(9000, 1), "is larger than every node on the 10 hosts"),
        arguments("default", workers(1).nodeLabel("gpu"), "may not use the node label \"gpu\""),
        arguments("small", workers(1).nodeLabel("ssd"), "may not use the node label \"ssd\""));
  }

  private static GroupSpec.Builder sized(int memory, int cores) {
    return GroupSpec.builder("sized", 1, Resource.newInstance(memory, cores));
  }

  /** Had any of these been sent, every later heartbeat would throw or the ask would hang. */
  @ParameterizedTest
  @MethodSource("impossibleGroups")
  void whatCanNeverSucceedFailsAtOnceWithNothingSent(
      String queue, GroupSpec.Builder spec, String why) {
    Framework framework = FIXTURE.closeLater(new Framework(cluster, queue, PATIENT));

    ContainerGroup group = framework.request(spec);

    assertThat(group.status().reason()).isEqualTo(Reason.IMPOSSIBLE);
    assertThat(group.ready()).isCompletedExceptionally();
    assertThat(group.toString()).contains(why);
    framework.heartbeat();
    assertThat(framework.client.asks()).isZero();
    assertThat(framework.fill(framework.request(group("next", 1)))).hasSize(1);
  }

  @Test
  void nearlyFullHostsAreNotReserved() {
    FIXTURE.closeLater(new Filler(cluster, hosts.subList(0, 8), Resource.newInstance(6144, 1)));
    Framework framework = framework(BRISK);
    ContainerGroup group =
        framework.request(
            GroupSpec.builder("large", 4, Resource.newInstance(4096, 1)).maxPerHost(1));

    framework.runUntil(
        "two containers and a while",
        () -> {
          assertThat(framework.master.inScheduler().getReservedContainers()).isEmpty();
          return framework.granted.size() == 2 && framework.client.heartbeats() > 20;
        });

    framework.runUntilItSays(
        group, Reason.NO_ROOM, "no host has room for the 2 missing of <memory:4096");
  }

  @Test
  void afterALongWaitOneBusyHostIsReservedForEachMissingContainer() {
    Framework framework = framework(BRISK);
    ContainerGroup group;
    try (Filler filler = new Filler(cluster, hosts.subList(0, 8), Resource.newInstance(6144, 1))) {
      group =
          framework.request(
              GroupSpec.builder("large", 4, Resource.newInstance(4096, 1))
                  .maxPerHost(1)
                  .reserveAfter(Duration.ofMillis(100)));
      Supplier<List<?>> reserved = () -> framework.master.inScheduler().getReservedContainers();
      framework.runUntil(
          "two reservations",
          () -> {
            assertThat(reserved.get()).hasSizeLessThan(3);
            return reserved.get().size() == 2 && framework.granted.size() == 2;
          });
    }

    assertThat(hostsOf(framework.fill(group))).hasSize(4).doesNotHaveDuplicates();
  }

  /** Each heartbeat crosses grants that are on their way, so a restated count would overshoot. */
  @Test
  void grantsThatTrickleInCauseNoSurplus() {
    Framework framework = framework(PATIENT);
    ContainerGroup group = framework.request(workers(30).maxPerHost(5));
    for (SimNode host : hosts) {
      AllocateResponse response = framework.master.heartbeat();
      host.heartbeat();
      cluster.drain();
      framework.allocator.onHeartbeat(response);
    }

    assertThat(framework.fill(group)).hasSize(30);
    framework.runOn();
    assertThat(framework.client.grants()).isEqualTo(30);
  }

  /** An offer of 60 containers has 10 hosts, 3 racks and the "*". Split, some would come twice. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void noHeartbeatFallsInsideAnOfferOrAWithdrawal(boolean onlyTheAsynchronousClient) {
    SimMaster master =
        FIXTURE.closeLater(new SimMaster(cluster, cluster.submit("user", app -> {})));
    AtomicReference<Allocator> built = new AtomicReference<>();
    master.registerAsync(
        0,
        async -> {
          NodeSource nodes = NodeSource.of(master.yarn());
          built.set(
              (onlyTheAsynchronousClient
                      ? Allocator.builder(async.client(), async.registration(), nodes)
                      : Allocator.builder(master.client(), async.registration(), nodes))
                  .heartbeatInterval(PATIENT)
                  .build());
          return new SimMaster.Callbacks(grants -> {}, statuses -> {});
        });
    Allocator allocator = FIXTURE.closeLater(built.get());

    for (int round = 1; round <= 15; round++) {
      ContainerGroup group = allocator.request(group("g" + round, 60).maxPerHost(6).build());
      Await.until("the offer", () -> master.pending() == 60);
      group.cancel();
      Await.until("the withdrawal", () -> master.pending() == 0);
    }

    assertThat(master.client().asks()).isEqualTo(15 * 2 * 14);
  }

  @Test
  void roundedSizesAreMatchedByIdAndUsedForRoom() {
    Framework framework = framework(BRISK);
    long step = cluster.scheduler().getMinimumResourceCapability().getMemorySize();
    ContainerGroup small =
        framework.request(
            GroupSpec.builder("odd", 5, Resource.newInstance(2049 - step, 3))
                .requireHosts(names(hosts.get(0))));
    ContainerGroup exact =
        framework.request(
            GroupSpec.builder("even", 2, Resource.newInstance(2048, 1))
                .requireHosts(names(hosts.get(1))));

    assertThat(hostsOf(framework.fill(exact))).containsOnly(hosts.get(1).host()).hasSize(2);
    framework.runUntilItSays(small, Reason.NO_ROOM, "the 1 missing of <memory:2048, vCores:1>");
  }

  @Test
  void oneGroupsExcludedAndFullHostsStayOpenToAnother() {
    Framework framework = framework(PATIENT);
    List<String> first = names(hosts.get(0));
    ContainerGroup workers = framework.request(workers(9).maxPerHost(1).excludeHosts(first));
    assertThat(hostsOf(framework.fill(workers))).doesNotContainAnyElementsOf(first);

    ContainerGroup monitors = framework.request(group("monitors", 10).maxPerHost(1));

    assertThat(hostsOf(framework.fill(monitors))).hasSize(10).doesNotHaveDuplicates();
    assertThat(framework.master.inScheduler().getBlacklistedNodes()).isEmpty();
  }

  /** Hosts heartbeat in order, so a relaxed ask for a late one would be taken by an earlier. */
  @Test
  void preferredHostIsHonouredEveryTimeOnAnIdleCluster() {
    Framework framework = framework(PATIENT);
    for (SimNode host : hosts) {
      ContainerGroup group = framework.request(group(host.host(), 1).preferHosts(names(host)));
      assertThat(hostsOf(framework.fill(group))).containsExactly(host.host());
    }
  }

  @Test
  void groupWithNoLabelGetsTheApplicationsOwn() {
    SimApp app = cluster.submit("user", submission -> submission.setNodeLabelExpression("ssd"));
    Framework framework = FIXTURE.closeLater(new Framework(cluster, app, PATIENT, nodes -> nodes));

    assertThat(hostsOf(framework.fill(framework.request(workers(2).maxPerHost(1)))))
        .containsExactlyInAnyOrderElementsOf(names(labelled.get(0), labelled.get(1)));
    assertThat(hostsOf(framework.fill(framework.request(group("plain", 1).nodeLabel("")))))
        .doesNotContainAnyElementsOf(names(labelled.get(0), labelled.get(1)));
  }

  @Test
  void secondAttemptAdoptsByGroupNameAndAsksOnlyForTheRest() {
    SimApp app =
        cluster.submit(
            "user",
            submission -> {
              submission.setUnmanagedAM(false);
              submission.setMaxAppAttempts(2);
              submission.setKeepContainersAcrossApplicationAttempts(true);
            });
    Framework first = new Framework(cluster, app, PATIENT, nodes -> nodes);
    List<Container> running = first.fill(first.request(workers(6).maxPerHost(1)));
    List<Container> dropped = first.fill(first.request(group("dropped", 2)));
    first.fill(first.request(group("grown", 3)));
    first.fill(first.request(group("cut", 3)));
    first.master.disconnect();
    first.allocator.close();
    Container own = app.rmApp().getCurrentAppAttempt().getMasterContainer();
    cluster.node(own.getNodeId()).finish(own.getId(), 1);
    cluster.heartbeatUntil("a second attempt", () -> app.attemptId().getAttemptId() == 2);

    Framework second = FIXTURE.closeLater(new Framework(cluster, app, PATIENT, nodes -> nodes));
    assertThat(second.allocator.adoptable("workers")).containsExactlyInAnyOrderElementsOf(running);
    assertThat(second.fill(second.request(group("grown", 1).adoptAll()))).hasSize(3);
    assertThat(second.fill(second.request(group("cut", 1)))).hasSize(1);
    assertThat(second.notAdopted).hasSize(2);
    second.adopted.clear();
    ContainerGroup group = second.request(workers(10).maxPerHost(1));

    assertThat(second.allocator.releaseUnadopted()).containsExactlyInAnyOrderElementsOf(dropped);
    assertThat(hostsOf(second.fill(group))).hasSize(10).doesNotHaveDuplicates();
    assertThat(second.adopted).containsExactlyInAnyOrderElementsOf(running);
    assertThat(second.granted).hasSize(4);
    second.end(running.get(0), 1);
    assertThat(second.fill(group)).hasSize(10).doesNotContain(running.get(0));
  }

  /** Hadoop's own opportunistic allocator ignores "relaxLocality", so each grant is checked. */
  @Test
  void opportunisticGroupKeepsItsCapOnFullHosts() {
    FIXTURE.closeLater(new Filler(cluster, hosts, wholeHost()));
    Framework framework = framework(BRISK);

    List<Container> containers =
        framework.fill(
            framework.request(
                workers(10).maxPerHost(1).executionType(ExecutionType.OPPORTUNISTIC)));

    assertThat(hostsOf(containers)).hasSize(10).doesNotHaveDuplicates();
    assertThat(containers).allMatch(c -> c.getExecutionType() == ExecutionType.OPPORTUNISTIC);
  }
}

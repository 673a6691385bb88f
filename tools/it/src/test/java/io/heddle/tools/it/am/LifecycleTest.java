package io.heddle.tools.it.am;

import static io.heddle.tools.it.am.Framework.BRISK;
import static io.heddle.tools.it.am.Framework.PATIENT;
import static io.heddle.tools.it.am.Framework.group;
import static io.heddle.tools.it.am.Framework.wholeHost;
import static io.heddle.tools.it.am.Framework.workers;
import static io.heddle.tools.it.fixture.Grants.hostsOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.heddle.am.Allocator;
import io.heddle.am.ContainerGroup;
import io.heddle.am.GroupSpec;
import io.heddle.am.GroupStatus;
import io.heddle.am.GroupStatus.Reason;
import io.heddle.am.GroupStatus.State;
import io.heddle.am.NodeSource;
import io.heddle.am.SharedCap;
import io.heddle.tools.cluster.Await;
import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.sim.Filler;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimMaster;
import io.heddle.tools.cluster.sim.SimNode;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.hadoop.security.AccessControlException;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a framework does with its groups, against a real RM. */
class LifecycleTest extends TwelveHosts {
  @Test
  void groupGrowsAndShrinksWhileRunning() {
    Framework framework = framework(PATIENT);
    ContainerGroup group = framework.request(workers(3).maxPerHost(1));
    List<Container> oldest = framework.fill(group);

    group.resize(8);
    assertThat(hostsOf(framework.fill(group))).hasSize(8).doesNotHaveDuplicates();
    group.resize(3);
    assertThat(group.release(oldest.get(0).getId())).isTrue();
    assertThat(group.release(oldest.get(0).getId())).isFalse();

    assertThat(framework.fill(group)).containsExactly(oldest.get(1), oldest.get(2));
    framework.runOn();
    assertThat(framework.released).hasSize(6);
    assertThat(framework.live()).isEqualTo(2);
    assertThat(framework.lost).isEmpty();
    assertThat(framework.ownCompletions).isEmpty();
  }

  @Test
  void finishedContainersAndUnwantedReplacementsShrinkTheGroup() {
    Framework framework = framework(PATIENT);
    ContainerGroup replaced = framework.request(workers(2).maxPerHost(1));
    ContainerGroup once = framework.request(group("once", 2).replaceLost(false));

    framework.end(framework.fill(replaced).get(0), 0);
    framework.end(framework.fill(once).get(0), 1);
    framework.runOn();

    assertThat(framework.finished).hasSize(1);
    assertThat(replaced.status().wanted()).isOne();
    assertThat(once.status().wanted()).isOne();
    assertThat(framework.client.grants()).isEqualTo(4);
  }

  @Test
  void frameworksOwnRequestsAndContainersAreLeftAlone() {
    Framework framework = framework(PATIENT);
    Priority same = Priority.newInstance(1);
    framework.client.addContainerRequest(
        new ContainerRequest(Resource.newInstance(1024, 1), null, null, same));
    framework.fill(framework.request(workers(10).maxPerHost(1)));
    framework.runUntil("its own grant", () -> framework.ownGrants.size() == 1);
    Container own = framework.ownGrants.get(0);
    framework.client.addContainerRequest(
        new ContainerRequest(Resource.newInstance(1024, 1), null, null, same, 7L));

    framework.allocator.close();
    cluster.launch(own);
    cluster.heartbeatAll();
    cluster.node(own.getNodeId()).finish(own.getId(), 1);
    framework.runUntil("its second grant", () -> framework.ownGrants.size() == 2);

    assertThat(framework.ownCompletions)
        .extracting(ContainerStatus::getContainerId)
        .containsExactly(own.getId());
    assertThat(framework.client.releases()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"group", "future", "interrupt", "close"})
  void cancellingWithdrawsAndReleasesWhatWasOnItsWay(String how) {
    Framework framework = framework(PATIENT);
    ContainerGroup group = framework.request(workers(10).maxPerHost(1).allOrNothing());
    CompletableFuture<List<Container>> ready = group.ready();
    framework.heartbeat();
    hosts.get(0).heartbeat();
    cluster.drain();
    framework.heartbeat();
    hosts.get(1).heartbeat();
    cluster.drain();
    assertThat(group.status().held()).isOne();

    switch (how) {
      case "group" -> group.cancel();
      case "future" -> ready.cancel(false);
      case "close" -> framework.allocator.close();
      default -> {
        Thread.currentThread().interrupt();
        assertThatThrownBy(group::await).isInstanceOf(InterruptedException.class);
      }
    }
    framework.heartbeat();
    framework.runOn();

    assertThat(group.status().state()).isEqualTo(State.CANCELLED);
    Await.until("the future", ready::isCancelled);
    assertThat(framework.master.pending()).isZero();
    assertThat(framework.client.releases()).isEqualTo(2);
    assertThat(framework.live()).isZero();
    assertThat(framework.granted).isEmpty();
  }

  @Test
  void hostThatKeepsFailingContainersIsExcludedForATime() {
    Framework framework = framework(BRISK);
    ContainerGroup group =
        framework.request(
            workers(1)
                .requireHosts(names(hosts.get(0)))
                .excludeFailingHosts(2, Duration.ofSeconds(3)));
    framework.end(framework.fill(group).get(0), 1);
    Container second = framework.fill(group).get(0);
    long beforeSecondFailure = System.nanoTime();
    framework.end(second, 1);

    framework.runUntil(
        "the exclusion", () -> group.toString().contains("1 host excluded for failing containers"));

    assertThat(framework.fill(group)).hasSize(1);
    assertThat(Duration.ofNanos(System.nanoTime() - beforeSecondFailure))
        .isGreaterThan(Duration.ofMillis(2990));
  }

  @Test
  void preemptionALostNodeAndTheFrameworksOwnReleaseDoNotCountAgainstAHost() {
    SimNode host = hosts.get(0);
    Framework framework = framework(BRISK);
    ContainerGroup group =
        framework.request(
            workers(1)
                .requireHosts(names(host))
                .shortfallGrace(Duration.ofSeconds(30))
                .excludeFailingHosts(1, Duration.ofHours(1)));

    ContainerId preempted = framework.fill(group).get(0).getId();
    cluster.scheduler().markContainerForKillable(cluster.scheduler().getRMContainer(preempted));
    framework.runUntil("the preemption", () -> framework.lost.size() == 1);
    framework.client.releaseAssignedContainer(framework.fill(group).get(0).getId());
    framework.runUntil("the release", () -> framework.lost.size() == 2);
    framework.fill(group);
    host.unregister();
    cluster.drain();
    host.register();
    framework.runUntil("the loss", () -> framework.lost.size() == 3);

    assertThat(hostsOf(framework.fill(group))).containsExactly(host.host());
  }

  @Test
  void launchThatThrowsMovesAPlainGroupToAnotherHost() {
    Framework framework = framework(BRISK);
    Set<String> tried = ConcurrentHashMap.newKeySet();
    ContainerGroup group =
        framework.allocator.request(
            workers(1).excludeFailingHosts(1, Duration.ofHours(1)).build(),
            (self, container) -> {
              boolean repeated = !tried.add(container.getNodeId().getHost());
              if (repeated || tried.size() < 4) {
                throw new IOException("no route to host");
              }
              framework.granted.add(container);
            });

    framework.runUntil("a launch", () -> framework.granted.size() == 1);

    framework.runOn();
    assertThat(tried).hasSize(4);
    assertThat(group.containers()).isEqualTo(framework.granted);
    assertThat(framework.live()).isOne();
  }

  @Test
  void preferenceIsWidenedAfterItsDelay() {
    FIXTURE.closeLater(new Filler(cluster, hosts.subList(0, 1), wholeHost()));
    Framework framework = framework(BRISK);
    ContainerGroup group =
        framework.request(
            workers(1).preferHosts(names(hosts.get(0))).preferenceDelay(Duration.ofMillis(200)));

    assertThat(hostsOf(framework.fill(group))).hasSize(1).doesNotContain(hosts.get(0).host());
  }

  @Test
  void unknownRequiredHostIsNamedAndAFailedGroupCanTryAgain() {
    Framework framework = framework(BRISK);
    String withPort = hosts.get(1).id().toString();
    ContainerGroup group =
        framework.request(
            workers(2)
                .maxPerHost(1)
                .allOrNothing()
                .requireHosts(List.of(hosts.get(0).host(), withPort))
                .shortfallGrace(Duration.ofMillis(100)));

    GroupStatus status = framework.fail(group);

    assertThat(status.reason()).isEqualTo(Reason.UNKNOWN_HOST);
    assertThat(status.toString())
        .contains("required " + withPort + " (did you mean " + hosts.get(1).host() + "?)");
    assertThat(framework.client.asks()).isZero();
    group.resize(1);
    assertThat(hostsOf(framework.fill(group))).containsExactly(hosts.get(0).host());
  }

  @Test
  void groupGivesUpAfterItsRounds() {
    Framework framework = framework(BRISK);
    framework.client.updateBlacklist(names(hosts.get(0)), null);
    ContainerGroup group =
        framework.request(workers(1).requireHosts(names(hosts.get(0))).maxRounds(3));

    GroupStatus status = framework.fail(group);

    assertThat(status.rounds()).isEqualTo(3);
    assertThat(status.toString()).contains("gave up after 3 fruitless rounds");
  }

  @Test
  void deadlineHoldsWhileNodeReportsHang() {
    CompletableFuture<List<NodeReport>> never = new CompletableFuture<>();
    FIXTURE.closeLater(() -> never.complete(List.of()));
    Framework framework = withNodes(never::join);
    ContainerGroup group =
        framework.request(workers(1).maxPerHost(1).deadline(Duration.ofMillis(200)));

    assertThatThrownBy(group::await).hasMessageContaining("waiting for node reports");
    assertThat(group.status().reason()).isEqualTo(Reason.NO_NODE_REPORTS);
  }

  @Test
  void refusedNodeReportsFailACappedGroupButNotAPlainOne() {
    Framework framework =
        withNodes(
            () -> {
              throw new IOException(new AccessControlException("Client cannot\nauthenticate"));
            });
    ContainerGroup capped =
        framework.request(workers(1).maxPerHost(1).shortfallGrace(Duration.ofMillis(100)));

    assertThat(framework.fail(capped).toString())
        .contains("Client cannot authenticate", "ResourceManager delegation token");
    assertThat(framework.fill(framework.request(group("plain", 2)))).hasSize(2);
  }

  private Framework withNodes(NodeSource nodes) {
    SimApp app = cluster.submit("user", submission -> {});
    return FIXTURE.closeLater(new Framework(cluster, app, BRISK, usual -> nodes));
  }

  @Test
  void listenerThatWaitsForItsGroupIsRefused() {
    Framework framework = framework(PATIENT);
    CompletableFuture<Throwable> thrown = new CompletableFuture<>();
    framework.allocator.request(
        workers(1).build(), (group, container) -> thrown.complete(catchThrowable(group::await)));

    framework.runUntil("the listener", thrown::isDone);

    assertThat(thrown.join()).isInstanceOf(IllegalStateException.class);
  }

  @Test
  void groupsAreSafeFromManyThreadsBesideTheAsynchronousClient() {
    SimMaster master =
        FIXTURE.closeLater(new SimMaster(cluster, cluster.submit("user", app -> {})));
    AtomicReference<Allocator> built = new AtomicReference<>();
    master.registerAsync(
        5,
        async -> {
          Allocator allocator =
              Allocator.builder(async.client(), async.registration(), NodeSource.of(master.yarn()))
                  .heartbeatInterval(BRISK)
                  .build();
          built.set(FIXTURE.closeLater(allocator));
          return new SimMaster.Callbacks(
              allocator::onContainersAllocated, allocator::onContainersCompleted);
        });
    SharedCap cap = SharedCap.perHost(2);
    ExecutorService threads = Executors.newFixedThreadPool(4);
    FIXTURE.closeLater(threads::shutdownNow);
    List<Future<List<Container>>> results = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      GroupSpec spec = group("g" + i, 1).share(cap).maxRounds(1000).build();
      Random random = new Random(i);
      results.add(
          threads.submit(
              () -> {
                ContainerGroup group = built.get().request(spec);
                for (int step = 0; step < 10; step++) {
                  group.resize(random.nextInt(6));
                  if (random.nextBoolean()) {
                    group.await();
                  }
                }
                group.resize(5);
                return group.await();
              }));
    }

    cluster.heartbeatUntil("all groups", () -> results.stream().allMatch(Future::isDone));

    List<String> used = new ArrayList<>();
    results.forEach(r -> used.addAll(hostsOf(ClusterException.attempt("get", r::get))));
    assertThat(used).hasSize(20).allMatch(host -> Collections.frequency(used, host) == 2);
    cluster.heartbeatUntil(
        "nothing else to be held or pending",
        () -> master.pending() == 0 && master.inScheduler().getLiveContainers().size() == 20);
  }
}

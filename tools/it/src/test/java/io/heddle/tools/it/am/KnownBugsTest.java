package io.heddle.tools.it.am;

import static io.heddle.tools.it.am.Framework.BRISK;
import static io.heddle.tools.it.am.Framework.PATIENT;
import static io.heddle.tools.it.am.Framework.wholeHost;
import static io.heddle.tools.it.am.Framework.workers;
import static io.heddle.tools.it.fixture.Grants.hostsOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.heddle.am.AllocationException;
import io.heddle.am.ContainerGroup;
import io.heddle.am.GroupStatus;
import io.heddle.am.GroupStatus.Reason;
import io.heddle.am.NodeSource;
import io.heddle.tools.cluster.Await;
import io.heddle.tools.cluster.sim.Filler;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimNode;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.UnaryOperator;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.junit.jupiter.api.Test;

/** Cases from frameworks' bug trackers, with their right results. */
class KnownBugsTest extends TwelveHosts {
  @Test
  void tenWorkersGetTenHostsInTwoHeartbeatsEveryTime() {
    for (int run = 0; run < 5; run++) {
      try (Framework framework = new Framework(cluster, PATIENT)) {
        ContainerGroup group = framework.request(workers(10).maxPerHost(1));

        assertThat(hostsOf(framework.fill(group))).hasSize(10).doesNotHaveDuplicates();
        assertThat(framework.client.heartbeats()).isEqualTo(2);
        assertThat(framework.client.releases()).isZero();
      }
    }
  }

  @Test
  void tenWorkersOnNineHostsFailWithTheNumbersAfterTheGrace() {
    lose(hosts.get(9));
    Framework framework = framework(BRISK);
    long start = System.nanoTime();
    ContainerGroup group =
        framework.request(workers(10).maxPerHost(1).shortfallGrace(Duration.ofMillis(500)));

    GroupStatus status = framework.fail(group);

    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(499));
    assertThat(status.reason()).isEqualTo(Reason.TOO_FEW_HOSTS);
    assertThatThrownBy(group::await)
        .isInstanceOf(AllocationException.class)
        .hasMessageContaining(
            "9 suitable hosts in 3 racks can hold 9 of 10 containers at 1 per host")
        .hasMessageContaining("2 are labelled");
    Await.until("the listener", () -> framework.failures.size() == 1);
  }

  @Test
  void hostThatJoinsWithinTheGraceCompletesTheGroup() {
    lose(hosts.get(9));
    Framework framework = framework(BRISK);
    ContainerGroup group =
        framework.request(workers(10).maxPerHost(1).shortfallGrace(Duration.ofMinutes(1)));
    framework.runUntil("nine workers", () -> framework.granted.size() == 9);
    framework.runUntilItSays(group, Reason.TOO_FEW_HOSTS, "can hold 9 of 10");

    hosts.get(9).register();

    assertThat(hostsOf(framework.fill(group))).hasSize(10).doesNotHaveDuplicates();
  }

  @Test
  void killedWorkerWithALabelGetsExactlyOneReplacementWithTheLabel() {
    Framework framework = framework(PATIENT);
    ContainerGroup group = framework.request(workers(3).nodeLabel("ssd").maxPerHost(2));

    framework.end(framework.fill(group).get(0), 137);
    framework.fill(group);
    framework.runOn();

    assertThat(hostsOf(framework.granted))
        .hasSize(4)
        .isSubsetOf(names(labelled.get(0), labelled.get(1)));
    assertThat(framework.client.grants()).isEqualTo(4);
    assertThat(framework.master.pending()).isZero();
  }

  /** The RM reports the end of a container that it never handed out, and grants it again itself. */
  @Test
  void completionOfAContainerNeverSeenChangesNoCount() {
    Framework framework = framework(PATIENT);
    ContainerGroup group = framework.request(workers(3).maxPerHost(1));
    framework.heartbeat();
    hosts.get(0).heartbeat();
    cluster.drain();
    assertThat(framework.live()).isOne();
    lose(hosts.get(0));

    framework.heartbeat();

    assertThat(framework.ownCompletions).hasSize(1);
    assertThat(group.status().wanted()).isEqualTo(3);
    assertThat(group.status().held()).isZero();
    assertThat(hostsOf(framework.fill(group))).hasSize(3).doesNotHaveDuplicates();
    framework.runOn();
    assertThat(group.status().rounds()).isOne();
    assertThat(framework.client.grants()).isEqualTo(3);
    assertThat(framework.lost).isEmpty();
  }

  @Test
  void grantsThatArriveDuringAndAfterTheMakingOfANewRoundKeepTheCapAndTheTotal() {
    // One read at the registration, and one for the first round.
    Semaphore reads = new Semaphore(2);
    SimApp app = cluster.submit("user", submission -> {});
    UnaryOperator<NodeSource> gated =
        nodes ->
            () -> {
              List<NodeReport> beforeTheWait = nodes.nodes();
              reads.acquireUninterruptibly();
              return beforeTheWait;
            };
    Framework framework = FIXTURE.closeLater(new Framework(cluster, app, BRISK, gated));
    ContainerGroup group = framework.request(workers(10).maxPerHost(1));
    framework.heartbeat();
    cluster.heartbeatAll();
    List<Container> delayed = framework.master.heartbeat().getAllocatedContainers();
    assertThat(delayed).hasSize(10);
    int asked = framework.client.asks();
    framework.runUntil("the round's withdrawal", () -> framework.client.asks() > asked);
    framework.runUntil("a read of the nodes", reads::hasQueuedThreads);

    framework.allocator.onContainersAllocated(delayed.subList(0, 4));
    reads.release(1_000_000);
    Await.until(
        "the next round to be granted",
        () -> {
          framework.heartbeat();
          cluster.heartbeatAll();
          return framework.live() == 16;
        });
    framework.allocator.onContainersAllocated(delayed.subList(4, 7));

    assertThat(hostsOf(framework.fill(group))).hasSize(10).doesNotHaveDuplicates();
    framework.allocator.onContainersAllocated(delayed.subList(7, 10));
    framework.runOn();
    assertThat(framework.granted).hasSize(10);
    assertThat(framework.live()).isEqualTo(10);
  }

  @Test
  void queueWithRoomForFiveOfTenWaitsUntilTheDeadlineAndNamesTheHeadroom() {
    Framework framework = FIXTURE.closeLater(new Framework(cluster, "small", BRISK));
    ContainerGroup group =
        framework.request(workers(10).maxPerHost(1).maxRounds(3).deadline(Duration.ofSeconds(3)));

    GroupStatus status = framework.fail(group);

    assertThat(status.reason()).isEqualTo(Reason.NO_HEADROOM);
    assertThat(status.toString())
        .contains("reached its deadline of 3 s with 5 of 10 containers")
        .contains("the queue's headroom of <memory:0,")
        .contains("has room for 0 of the 5 missing");
    assertThat(group.containers()).hasSize(5);
  }

  @Test
  void workerWaitsForTheBusyHostThatHoldsItsState() {
    SimNode home = hosts.get(6);
    Framework framework = framework(BRISK);
    ContainerGroup group;
    try (Filler filler = new Filler(cluster, List.of(home), wholeHost())) {
      group =
          framework.request(
              workers(1).preferHosts(names(home)).preferenceDelay(Duration.ofMinutes(1)));
      framework.runUntil("a while", () -> framework.client.heartbeats() >= 20);
      framework.runUntilItSays(group, Reason.NO_ROOM, "room on preferred hosts for 1 container");
    }

    assertThat(hostsOf(framework.fill(group))).containsExactly(home.host());
  }
}

package io.heddle.am.internal.state;

import static io.heddle.am.internal.state.FakeCluster.agents;
import static io.heddle.am.internal.state.FakeCluster.group;
import static io.heddle.am.internal.state.FakeCluster.hostOf;
import static io.heddle.am.internal.state.FakeCluster.hostsOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.am.GroupSpec;
import io.heddle.am.GroupStatus.Reason;
import io.heddle.am.GroupStatus.State;
import io.heddle.am.SharedCap;
import io.heddle.am.internal.model.Cluster;
import io.heddle.am.internal.state.FakeCluster.Master;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Groups on a cluster whose hosts and RM come and go. */
class ChangingClusterTest {
  private final FakeCluster cluster = new FakeCluster(5, 1);
  private final Master master = cluster.master();

  @ParameterizedTest
  @CsvSource({
    // host is gone, restart is seen, containers are listed
    "true, true, true",
    "true, true, false",
    "true, false, true",
    "false, false, true"
  })
  void containerWhoseEndIsNeverReportedIsReplaced(boolean gone, boolean seen, boolean listed) {
    master.listsContainers = listed;
    GroupState group = master.started(group("stores", 3, 1).maxPerHost(1).keepTrying());
    Container dead = group.containers().get(0);

    master.remove(dead.getId());
    cluster.up.removeIf(host -> gone && host.equals(hostOf(dead)));
    if (seen) {
      master.allocator.onResourceManagerRestart();
    }

    cluster.pass(119);
    assertThat(group.containers()).contains(dead);
    cluster.passUntil(40, () -> master.live.size() == 3 && group.state() == State.READY);
    assertThat(group.containers()).containsExactlyInAnyOrderElementsOf(master.live.values());
  }

  @Test
  void containerWhoseHostIsSlowToFindTheRmIsKept() {
    GroupState group = master.started(group("stores", 3, 1).maxPerHost(1));
    Container slow = group.containers().get(0);

    for (int restart = 0; restart < 3; restart++) {
      master.live.remove(slow.getId());
      cluster.up.remove(hostOf(slow));
      master.allocator.onResourceManagerRestart();
      cluster.pass(100);
      master.live.put(slow.getId(), slow);
      cluster.up.add(hostOf(slow));
    }
    cluster.pass(600);

    assertThat(group.containers()).contains(slow);
    assertThat(master.released).isZero();
  }

  @Test
  void timeInWhichTheRmIsDownCountsAgainstNoContainer() {
    GroupState group = master.started(group("stores", 3, 1).keepTrying());
    List<Container> all = group.containers();
    master.live.clear();
    cluster.pass(35);

    // Hadoop's client waits for the next RM, which answers before any node has found it.
    master.reportsHang = true;
    cluster.pass(600);
    Cluster empty = new Cluster(List.of(), false, null);
    empty.containers = Set.of();
    master.allocator.reports.succeeded(cluster.now, empty);
    master.reportsHang = false;
    cluster.pass(20);
    all.forEach(container -> master.live.put(container.getId(), container));
    cluster.pass(600);

    assertThat(group.containers()).isEqualTo(all);
  }

  @Test
  void jobWaitsForAnAbsentHostAsLongAsTheRmWould() {
    GroupState group = master.started(group("workers", 3, 1).maxPerHost(1));
    Container away = group.containers().get(0);
    master.live.remove(away.getId());
    cluster.up.remove(hostOf(away));
    master.allocator.onResourceManagerRestart();

    cluster.pass(599);
    assertThat(group.containers()).contains(away);
    cluster.passUntil(40, () -> !group.containers().contains(away));
  }

  @Test
  void containerThatTheRmHasIsKeptThoughItsHostIsNotListed() {
    GroupState group = master.started(group("stores", 3, 1).maxPerHost(1).keepTrying());
    cluster.up.remove(hostsOf(group).get(0));
    master.allocator.onResourceManagerRestart();

    cluster.pass(3600);

    assertThat(master.released).isZero();
  }

  @Test
  void masterWhoseTokenHasExpiredSeldomTriesItAgain() {
    GroupState group = master.started(group("workers", 3, 1));
    NodeReportCache reports = master.allocator.reports;
    long before = reports.finished();
    master.reportsHang = true;

    cluster.pass(
        3600,
        () -> {
          if (reports.unansweredFor(cluster.now) > 0) {
            reports.failed(cluster.now, "the token has expired", true);
          }
        });

    assertThat(reports.finished() - before).isEqualTo(2);
    assertThat(group.state()).isEqualTo(State.READY);
  }

  @Test
  void hostThatASourceLeavesOutCostsNoContainer() {
    master.listsContainers = false;
    GroupState group = master.started(group("stores", 3, 1).maxPerHost(1));
    master.allocator.onResourceManagerRestart();
    cluster.pass(2);

    cluster.up.remove(hostsOf(group).get(0));
    cluster.pass(3600);

    assertThat(master.released).isZero();
  }

  @Test
  void containerThatComesBackAfterItsReplacementIsReleased() {
    GroupState group = master.started(group("stores", 1, 1));
    Container zombie = group.containers().get(0);
    master.live.remove(zombie.getId());
    cluster.pass(1000);

    master.live.put(zombie.getId(), zombie);
    cluster.pass(35);

    assertThat(master.live.values()).hasSize(1).doesNotContain(zombie);
  }

  @Test
  void agentLeavesADrainingHostAndComesBackWithIt() {
    GroupState group = master.started(agents());

    cluster.draining.add("h2");
    cluster.pass(12);
    assertThat(master.drainNotices).extracting(FakeCluster::hostOf).containsExactly("h2");
    assertThat(master.live).hasSize(4);
    assertThat(group.explain().text).endsWith("is ready with 4 of 4 containers");
    cluster.draining.clear();

    cluster.passUntil(14, () -> hostsOf(group).contains("h2"));
  }

  @Test
  void otherContainersHearOnceOfEachDrainAndRunOn() {
    GroupState group = master.started(group("stores", 5, 1).maxPerHost(1));

    cluster.draining.add("h2");
    master.allocator.onDraining(Set.of(NodeId.newInstance("h2", 1)));
    cluster.pass(200);
    assertThat(master.drainNotices).hasSize(1);
    cluster.draining.clear();
    cluster.pass(40);
    cluster.draining.add("h2");
    cluster.pass(40);

    assertThat(master.drainNotices).extracting(FakeCluster::hostOf).containsExactly("h2", "h2");
    assertThat(group.containers()).hasSize(5);
  }

  @Test
  void groupWithNoRulesGoesRoundDrainingHostsThatTheSchedulerStillUses() {
    cluster.draining.addAll(List.of("h0", "h1", "h2", "h3"));
    GroupState group = master.request(group("workers", 2, 1));

    cluster.settle(10, group, State.READY);

    assertThat(hostsOf(group)).containsOnly("h4");
  }

  @Test
  void repeatedWarningIsHeardOnceAndALaterOneAgain() {
    ContainerId victim = master.started(group("workers", 2, 1)).containers().get(0).getId();

    cluster.pass(60, () -> master.allocator.onPreemptionWarning(victim));
    assertThat(master.warnings).hasSize(1);
    cluster.pass(60);
    master.allocator.onPreemptionWarning(victim);

    assertThat(master.warnings).extracting(Container::getId).containsExactly(victim, victim);
  }

  @Test
  void agentThatKeepsFailingDelaysOnlyItsOwnHost() {
    GroupState group =
        master.started(agents().restartBackOff(Duration.ofMinutes(5), Duration.ofHours(1)));
    for (int failure = 0; failure < 2; failure++) {
      cluster.passUntil(5, () -> hostsOf(group).contains("h0"));
      master.endAndHear(
          group, hostsOf(group).indexOf("h0"), ContainerExitStatus.KILLED_EXCEEDED_PMEM);
    }

    cluster.lose("h1");
    cluster.pass(15);
    cluster.up.addAll(List.of("h5", "h6"));
    cluster.silent.add("h6");
    cluster.passUntil(15, () -> hostsOf(group).contains("h5"));
    cluster.silent.clear();
    cluster.pass(200);

    assertThat(hostsOf(group)).containsExactlyInAnyOrder("h2", "h3", "h4", "h5", "h6");
    assertThat(group.explain().reason).isEqualTo(Reason.BACKING_OFF);
    cluster.settle(100, group, State.READY);
  }

  @ParameterizedTest
  @CsvSource({"4, 0", "5, 1"})
  void masterLeavesSurvivorsTheirHostsUnlessItHasNoOther(int survivors, int released) {
    SharedCap alone = SharedCap.perHost(1);
    IntStream.range(0, survivors).forEach(index -> master.inherit("workers", World.host(index)));
    cluster.taken.put("h4", 6);

    master.started(group("master", 1, 1).share(alone));
    master.request(group("workers", survivors, 1).share(alone));

    assertThat(master.notAdopted).hasSize(released);
  }

  @Test
  void survivorsThatNobodyAdoptsHoldAGroupUpForOnlyAMinute() {
    IntStream.range(0, 4).forEach(index -> master.inherit("dropped", World.host(index)));
    cluster.fill("h4");

    GroupState group = master.request(group("master", 1, 1).share(SharedCap.perHost(1)));

    cluster.pass(59);
    assertThat(group.held()).isZero();
    cluster.settle(15, group, State.READY);
  }

  @ParameterizedTest
  @CsvSource({"true, false", "true, true", "false, true"})
  void groupsFindTheFewHostsThatTheSchedulerAllows(boolean together, boolean shared) {
    IntStream.range(5, 400).forEach(index -> cluster.up.add(World.host(index)));
    cluster.silent.addAll(cluster.up);
    Stream.of(77, 150, 151, 290, 333, 398).map(World::host).forEach(cluster.silent::remove);
    GroupSpec.Builder chief = group("chief", 1, 8);
    GroupSpec.Builder workers = group("workers", 4, 8).maxPerHost(1);
    if (shared) {
      SharedCap alone = SharedCap.perHost(1);
      chief.share(alone);
      workers.share(alone);
    }

    List<GroupState> job =
        together
            ? master.together(chief, workers)
            : List.of(master.request(chief), master.request(workers));

    cluster.passUntil(60, () -> job.stream().allMatch(group -> group.state() == State.READY));
    assertThat(master.live).hasSize(5);
  }

  @ParameterizedTest
  @CsvSource({"1000, 30000, 120", "100, 30000, 120", "1000, 1000, 120", "1000, 60000, 240"})
  void nodesGetSeveralTriesToFindTheRmHoweverFastTheHeartbeats(
      long beat, long retry, long seconds) {
    assertThat(new Timeouts(beat, retry, 600_000).recovery()).isEqualTo(1000 * seconds);
  }
}

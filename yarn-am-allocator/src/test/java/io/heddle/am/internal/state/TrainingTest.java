package io.heddle.am.internal.state;

import static io.heddle.am.internal.state.FakeCluster.group;
import static io.heddle.am.internal.state.FakeCluster.hostOf;
import static io.heddle.am.internal.state.FakeCluster.hostsOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.heddle.am.GroupSpec;
import io.heddle.am.GroupStatus.Reason;
import io.heddle.am.GroupStatus.State;
import io.heddle.am.internal.model.RequestIds;
import io.heddle.am.internal.state.FakeCluster.Master;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Elastic groups, ranks, replacements and restarts. */
class TrainingTest {
  private final FakeCluster cluster = new FakeCluster(6, 1);
  private final Master master = cluster.master();

  private GroupState started(GroupSpec.Builder spec) {
    GroupState group = master.request(spec);
    cluster.settle(5, group, State.READY);
    return group;
  }

  private static Map<Integer, Container> byRank(GroupState group) {
    Map<Integer, Container> ranks = new TreeMap<>();
    group.containers().forEach(c -> ranks.put(RequestIds.rankIn(c.getAllocationRequestId()), c));
    return ranks;
  }

  private void endRank(GroupState group, int rank, int exitStatus) {
    master.endAndHear(group, group.containers().indexOf(byRank(group).get(rank)), exitStatus);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void elasticGroupStartsAsAGangAndGrowsAsRoomAppears(boolean ranked) {
    cluster.fill("h1", "h2", "h3", "h4", "h5");
    GroupSpec.Builder spec = group("workers", 2, 8).growTo(5);
    GroupState group = master.request(ranked ? spec.ranked() : spec);
    cluster.pass(30);
    assertThat(master.live).isEmpty();

    cluster.free("h1");
    cluster.settle(10, group, State.READY);
    assertThat(master.starts).hasSize(2).containsOnly(master.starts.get(0));
    Runnable staysReady = () -> assertThat(group.shownState()).isEqualTo(State.READY);
    cluster.free("h2", "h3");
    cluster.silent.add("h3");
    cluster.pass(3600, staysReady);
    assertThat(group.containers()).hasSize(3);
    cluster.silent.clear();
    cluster.free("h4", "h5");
    cluster.pass(60, staysReady);

    assertThat(master.live).hasSize(5);
    assertThat(master.released).isZero();
  }

  @Test
  void elasticGroupFailsOnlyBelowItsMinimum() {
    GroupState group = started(group("workers", 2, 8).growTo(6).deadline(Duration.ofMinutes(1)));
    cluster.passUntil(15, () -> group.held() == 6);

    for (String host : List.of("h0", "h1", "h2", "h3")) {
      cluster.lose(host);
      cluster.pass(600, () -> assertThat(group.shownState()).isEqualTo(State.READY));
    }
    assertThat(group.explain().text).endsWith("is ready with 2 of 2 containers");
    cluster.lose("h4");
    cluster.pass(59);
    assertThat(group.shownState()).isEqualTo(State.WAITING);

    cluster.settle(5, group, State.FAILED);
  }

  @Test
  void elasticGroupLeavesRoomToAGroupThatNeedsIt() {
    cluster.fill("h2", "h3", "h4", "h5");
    GroupState elastic = started(group("workers", 2, 8).growTo(6).priority(0));
    GroupState gang = master.request(group("servers", 2, 8).allOrNothing().priority(5));

    cluster.free("h2");
    cluster.pass(30);
    cluster.free("h3");

    cluster.settle(10, gang, State.READY);
    assertThat(elastic.held()).isEqualTo(2);
  }

  @Test
  void elasticGroupStopsGrowingOnceWorkFinishesUntilItIsResized() {
    GroupState group = started(group("workers", 2, 1).growTo(4));
    cluster.passUntil(15, () -> group.held() == 4);

    master.endAll(group, 0);
    cluster.pass(60);
    assertThat(group.wanted()).isZero();
    group.resize(3);
    cluster.pass(30);

    assertThat(master.live).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void replacementKeepsItsRankAndShrinkingDropsTheHighest(boolean capped) {
    GroupSpec.Builder spec = group("workers", 5, 1).ranked();
    GroupState group = started(capped ? spec.maxPerHost(1) : spec);
    Map<Integer, Container> before = byRank(group);

    endRank(group, 1, 1);
    cluster.settle(5, group, State.READY);
    assertThat(byRank(group)).containsOnlyKeys(0, 1, 2, 3, 4).doesNotContainValue(before.get(1));
    endRank(group, 0, 1);
    group.resize(3);
    cluster.settle(5, group, State.READY);
    assertThat(byRank(group)).containsOnlyKeys(0, 1, 2).containsEntry(2, before.get(2));
    endRank(group, 1, 0);
    endRank(group, 2, 1);
    cluster.settle(5, group, State.READY);

    assertThat(byRank(group)).containsOnlyKeys(0, 2);
  }

  @ParameterizedTest
  @CsvSource({"plain, 0 1 2, 2", "adoptAll, 0 1 2 3 4, 1", "elastic, 0 1 2 3 4 5, 1"})
  void nextAttemptAdoptsEachRankOnceAndFillsTheGaps(String kind, String ranks, int released) {
    master.inherit("workers", "h0", 2);
    master.inherit("workers", "h1", 4);
    master.inherit("workers", "h2", 2);
    GroupSpec.Builder spec = group("workers", 3, 1).ranked();

    GroupState group =
        master.request(
            kind.equals("plain")
                ? spec
                : kind.equals("elastic") ? spec.growTo(6) : spec.adoptAll());
    cluster.pass(30);

    assertThat(byRank(group).keySet()).map(String::valueOf).containsExactly(ranks.split(" "));
    assertThat(hostOf(byRank(group).get(2))).isEqualTo("h0");
    assertThat(master.notAdopted).hasSize(released);
  }

  @ParameterizedTest
  @CsvSource({"0, true", "10, true", "30, false"})
  void replacementWaitsAWhileForItsPredecessorsHost(int busySeconds, boolean returns) {
    GroupState group = started(group("stores", 4, 1).maxPerHost(1).preferPreviousHost());
    Map<Integer, Container> before = byRank(group);
    cluster.taken.put(hostOf(before.get(3)), 7);
    cluster.fill(hostOf(before.get(1)));

    master.end(before.get(1), 1);
    master.end(before.get(3), 1);
    cluster.pass(busySeconds);
    cluster.free(hostOf(before.get(1)));
    cluster.pass(8);

    assertThat(hostOf(byRank(group).get(3))).isEqualTo(hostOf(before.get(3)));
    assertThat(hostOf(byRank(group).get(1)).equals(hostOf(before.get(1)))).isEqualTo(returns);
  }

  @Test
  void rankThatKeepsFailingDelaysNoOther() {
    GroupState group =
        started(
            group("workers", 3, 1)
                .ranked()
                .restartBackOff(Duration.ofMinutes(1), Duration.ofMinutes(5)));
    endRank(group, 0, 1);
    cluster.settle(5, group, State.READY);

    endRank(group, 0, 1);
    endRank(group, 2, 1);
    cluster.pass(50);

    assertThat(byRank(group)).containsOnlyKeys(1, 2);
    cluster.settle(15, group, State.READY);
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "ranked", "elastic"})
  void oldContainerGoesOnlyOnceItsSuccessorIsLaunched(String kind) {
    cluster.fill("h3", "h4", "h5");
    GroupSpec.Builder spec = group("stores", kind.equals("elastic") ? 1 : 3, 1).maxPerHost(1);
    GroupState group =
        started(
            kind.equals("plain")
                ? spec
                : kind.equals("ranked") ? spec.ranked() : spec.ranked().growTo(3));
    cluster.passUntil(15, () -> group.held() == 3);
    Container old = group.containers().get(1);

    assertThat(group.replace(old.getId())).isTrue();
    assertThat(group.replace(old.getId())).isTrue();
    cluster.pass(40);
    master.slowToLaunch = true;
    cluster.free("h3");
    cluster.passUntil(15, () -> group.containers().size() == 4);
    master.endAndHear(group, 3, 1);
    cluster.pass(10);
    assertThat(group.containers()).hasSize(4).contains(old);
    master.slowToLaunch = false;
    cluster.pass(2);

    assertThat(master.live.values()).hasSize(3).doesNotContain(old);
    assertThat(hostsOf(group)).contains("h3");
    assertThat(byRank(group)).containsKey(RequestIds.rankIn(old.getAllocationRequestId()));
  }

  @ParameterizedTest
  @CsvSource({"lost, 3", "released, 3", "finished, 2"})
  void containerThatEndsWhileItIsReplacedGetsOneSuccessorUnlessItFinished(String how, int count) {
    GroupState group = started(group("stores", 3, 8).ranked());
    cluster.silent.addAll(cluster.up);
    Container old = group.containers().get(1);
    group.replace(old.getId());

    if (how.equals("released")) {
      group.release(old.getId());
    } else {
      master.end(old, how.equals("lost") ? ContainerExitStatus.PREEMPTED : 0);
    }
    cluster.pass(3);
    cluster.silent.clear();
    cluster.pass(10);

    assertThat(master.live.values()).hasSize(count).doesNotContain(old);
    assertThat(group.state()).isEqualTo(State.READY);
  }

  @Test
  void elasticGroupThatCannotGrowStillLetsAMovedContainerGo() {
    master.limit = 3;
    GroupState group = started(group("stores", 2, 1).growTo(10));
    cluster.pass(30);
    Container old = group.containers().get(0);

    group.replace(old.getId());
    cluster.pass(30);
    assertThat(group.containers()).hasSize(3).contains(old);
    master.limit = 4;
    cluster.pass(60);

    assertThat(master.live.values()).hasSize(4).doesNotContain(old);
  }

  @Test
  void containerOfAnotherRankIsNoSuccessor() {
    cluster.fill("h3", "h4", "h5");
    GroupState group = started(group("workers", 3, 8).growTo(5).ranked());
    cluster.fillAll();
    endRank(group, 2, 0);
    Container old = byRank(group).get(0);

    group.replace(old.getId());
    master.inherit("workers", "h5", 4);
    cluster.pass(10);
    cluster.free("h3");
    cluster.pass(30);

    assertThat(byRank(group)).containsOnlyKeys(0, 1, 4);
    assertThat(master.live.values()).hasSize(3).doesNotContain(old);
  }

  @Test
  void elasticGroupDoesNotFailWhileItMovesOneOfItsMinimum() {
    cluster.fill("h2", "h3", "h4", "h5");
    GroupState group = started(group("workers", 2, 8).growTo(4).deadline(Duration.ofMinutes(1)));
    Container old = group.containers().get(0);

    group.replace(old.getId());
    cluster.pass(600, () -> assertThat(group.state()).isNotEqualTo(State.FAILED));

    cluster.lose(hostOf(old));
    cluster.pass(59, () -> assertThat(group.state()).isNotEqualTo(State.FAILED));
    cluster.settle(5, group, State.FAILED);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, ContainerExitStatus.KILLED_BY_APPMASTER, ContainerExitStatus.PREEMPTED})
  void endOfAContainerThatHasItsSuccessorRestartsNothing(int exitStatus) {
    GroupState group = started(group("workers", 3, 1).ranked().restartTogether().maxRestarts(0));
    Container old = group.containers().get(0);
    master.slowToLaunch = true;
    group.replace(old.getId());
    cluster.passUntil(10, () -> group.containers().size() == 4);

    master.end(old, exitStatus);
    cluster.pass(30);

    assertThat(master.starts).hasSize(4);
    assertThat(group.state()).isEqualTo(State.READY);
  }

  @Test
  void restartedGangRunsTheRanksThatFinishedAndNotThoseThatWereReleased() {
    GroupState group = started(group("workers", 4, 1).ranked().restartTogether());
    group.release(byRank(group).get(0).getId());
    endRank(group, 3, 0);

    endRank(group, 1, 1);
    cluster.settle(30, group, State.READY);

    assertThat(byRank(group)).containsOnlyKeys(1, 2, 3);
  }

  @ParameterizedTest
  @CsvSource({"1, 3", "0, 3", "-102, 10"})
  void serviceIsRestartedUpToItsLimit(int exitStatus, int starts) {
    GroupState group =
        started(group("server", 1, 1).keepTrying().restartOnSuccess().maxRestarts(2));

    while (master.starts.size() < 10 && group.state() == State.READY) {
      master.endAndHear(group, 0, exitStatus);
      cluster.passUntil(10, () -> group.state() != State.WAITING);
    }

    assertThat(master.starts).hasSize(starts);
    assertThat(group.explain().reason)
        .isEqualTo(starts < 10 ? Reason.TOO_MANY_RESTARTS : Reason.NONE);
  }

  @Test
  void wholeGangStartsAgainTogetherWhenOneMemberDies() {
    List<GroupState> job =
        master.together(
            group("chief", 1, 8),
            group("workers", 5, 8).preferPreviousHost().restartTogether().maxRestarts(1));
    GroupState workers = job.get(1);
    cluster.settle(5, workers, State.READY);
    List<Container> first = List.copyOf(master.live.values());
    Map<Integer, Container> before = byRank(workers);
    endRank(workers, 0, 0);

    master.end(before.get(1), 1);
    master.end(before.get(2), 1);
    cluster.passUntil(30, () -> master.starts.size() > 6);

    assertThat(master.starts.subList(6, 12)).containsOnly(cluster.now);
    assertThat(master.live.values()).hasSize(6).doesNotContainAnyElementsOf(first);
    assertThat(byRank(workers)).containsOnlyKeys(0, 1, 2, 3, 4);
    endRank(workers, 3, 1);
    assertThat(workers.explain().text).contains("gave up after 1 restart", "exit status 1");
  }

  @ParameterizedTest
  @CsvSource({"3, false, 3", "2, false, 0", "2, true, 0"})
  void nextAttemptKeepsAGangThatRestartsTogetherOnlyIfItIsWhole(
      int survivors, boolean keepTrying, int kept) {
    for (int rank = 0; rank < survivors; rank++) {
      master.inherit("workers", World.host(rank), rank);
    }
    List<Container> old = List.copyOf(master.live.values());
    GroupSpec.Builder spec = group("workers", 3, 1).ranked().restartTogether().maxRestarts(0);

    GroupState group = master.request(keepTrying ? spec.keepTrying() : spec);
    cluster.pass(30);

    assertThat(byRank(group)).containsOnlyKeys(0, 1, 2);
    assertThat(master.live.values()).hasSize(3).filteredOn(old::contains).hasSize(kept);
    assertThat(master.starts).hasSize(survivors + 3 - kept);
  }

  @Test
  void optionsThatContradictEachOtherAreRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> group("g", 3, 1).growTo(2))
        .withMessage("growTo must be at least 3, not 2");
    assertThatIllegalArgumentException()
        .isThrownBy(GroupSpec.onEveryHost("g", World.SIZE).ranked()::build)
        .withMessageContaining("cannot have ranked");
    assertThatIllegalArgumentException()
        .isThrownBy(group("g", 3, 1).restartTogether().replaceLost(false)::build)
        .withMessage("restartTogether needs replaceLost");
  }
}

package io.heddle.am.internal.state;

import static io.heddle.am.internal.state.FakeCluster.agents;
import static io.heddle.am.internal.state.FakeCluster.group;
import static io.heddle.am.internal.state.FakeCluster.hostsOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.am.GroupSpec;
import io.heddle.am.GroupStatus.Reason;
import io.heddle.am.GroupStatus.State;
import io.heddle.am.internal.state.FakeCluster.Master;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Groups that run for months. */
class ServiceTest {
  private final FakeCluster cluster = new FakeCluster(5, 1);
  private final Master master = cluster.master();

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void groupThatKeepsTryingReplacesOthersWhileAHostIsAwayForHours(boolean gang) {
    GroupSpec.Builder spec = group("workers", 5, 1).maxPerHost(1).keepTrying();
    GroupState group = master.started(gang ? spec.allOrNothing() : spec);

    cluster.lose("h4");
    cluster.pass(7200);
    assertThat(group.explain().reason).isEqualTo(Reason.TOO_FEW_HOSTS);
    master.endAndHear(group, 0, 1);
    cluster.passUntil(4, () -> group.containers().size() == 4);
    cluster.up.add("h4");
    cluster.silent.add("h4");
    cluster.pass(3600);
    cluster.silent.clear();

    cluster.settle(15, group, State.READY);
    assertThat(master.released).isZero();
  }

  @Test
  void groupOnEveryHostFollowsTheCluster() {
    GroupState group = master.started(agents().excludeHosts(List.of("h1")));
    assertThat(hostsOf(group)).containsExactlyInAnyOrder("h0", "h2", "h3", "h4");

    cluster.lose("h0");
    cluster.pass(3);
    assertThat(group.explain().text).endsWith("is ready with 3 of 3 containers");
    cluster.up.addAll(List.of("h5", "h6"));
    cluster.fill("h6");
    cluster.pass(13);
    assertThat(group.explain().text).contains("is waiting with 4 of 5 containers");
    cluster.free("h6");
    cluster.settle(5, group, State.READY);
    List.copyOf(cluster.up).stream().filter(host -> !host.equals("h1")).forEach(cluster::lose);
    cluster.pass(60);
    assertThat(group.wanted()).isZero();
    cluster.up.add("h0");

    cluster.passUntil(13, () -> hostsOf(group).equals(List.of("h0")));
    assertThat(master.released).isZero();
  }

  @Test
  void hostWhoseContainerIsDoneGetsAnotherOnlyWhenItJoinsAgain() {
    GroupState group = master.started(agents());
    String finished = hostsOf(group).get(0);
    master.endAndHear(group, 0, 0);
    group.release(group.containers().get(0).getId());
    cluster.pass(60);
    assertThat(group.wanted()).isEqualTo(3);

    cluster.lose(finished);
    cluster.pass(11);
    cluster.up.add(finished);

    cluster.passUntil(13, () -> hostsOf(group).contains(finished));
    assertThat(group.wanted()).isEqualTo(4);
  }

  @Test
  void resizeSetsTheMostThatAGroupOnEveryHostHas() {
    GroupState group = master.started(agents().maxPerHost(2));
    assertThat(group.held()).isEqualTo(10);

    group.resize(0);
    cluster.pass(30);
    assertThat(master.live).isEmpty();
    group.resize(7);
    cluster.pass(30);

    assertThat(master.live).hasSize(7);
  }

  @ParameterizedTest
  @CsvSource({"count, 4", "learnt, 7", "adoptAll, 7", "adoptAll by rack, 5", "every host, 5"})
  void nextAttemptKeepsWhatItIsToldTo(String how, int kept) {
    IntStream.range(0, 7).forEach(index -> master.inherit("agents", World.host(index % 5)));
    GroupSpec.Builder spec =
        switch (how) {
          case "count" -> group("agents", 4, 1);
          case "learnt" -> group("agents", master.allocator.adoptable("agents").size(), 1);
          case "adoptAll" -> group("agents", 4, 1).adoptAll();
          case "adoptAll by rack" -> group("agents", 0, 1).adoptAll().maxPerRack(3);
          default -> agents();
        };

    GroupState group = master.started(spec);

    assertThat(group.containers()).hasSize(kept);
    assertThat(master.notAdopted).hasSize(7 - kept);
    assertThat(group.rounds.total()).isZero();
  }

  @Test
  void containerFoundLateIsAdoptedUnlessItWasReplacedOrTheGroupWasResized() {
    GroupState group = master.started(group("stores", 3, 1).adoptAll());

    IntStream.range(0, 3).forEach(index -> master.inherit("stores", World.host(index)));
    assertThat(group.wanted()).isEqualTo(3);
    assertThat(master.notAdopted).hasSize(3);
    master.inherit("stores", "h3");
    assertThat(group.wanted()).isEqualTo(4);
    group.resize(4);
    master.inherit("stores", "h4");

    assertThat(master.notAdopted).hasSize(4);
  }

  /** Returns the seconds between the first starts of a container that ends after some seconds. */
  private List<Long> gaps(GroupSpec.Builder spec, int exitStatus, int life, int starts) {
    GroupState group = master.started(spec);
    while (master.starts.size() < starts) {
      cluster.pass(life);
      master.endAndHear(group, 0, exitStatus);
      cluster.settle(70, group, State.READY);
    }
    return IntStream.range(1, starts)
        .mapToObj(i -> (master.starts.get(i) - master.starts.get(i - 1)) / 1000 - life)
        .toList();
  }

  /** Hearing of the end, asking and being granted take a heartbeat each. */
  @ParameterizedTest
  @CsvSource({
    "-104, 0, 600, 0 1 2 4 8 16 32 60 60",
    "1, 0, 600, 0 1 2 4 8 16 32 60 60",
    "-104, 0, 20, 0 1 2 4 8 10 10",
    "-104, 60, 600, 0 0 0 0",
    "-102, 0, 600, 0 0 0 0"
  })
  void containerThatKeepsFailingIsReplacedEverMoreSlowly(
      int exitStatus, int life, int deadline, String delays) {
    List<Long> expected =
        Stream.of(delays.split(" ")).map(delay -> Long.parseLong(delay) + 3).toList();
    GroupSpec.Builder spec = group("workers", 1, 1).deadline(Duration.ofSeconds(deadline));

    assertThat(gaps(spec, exitStatus, life, expected.size() + 1)).isEqualTo(expected);
  }

  @Test
  void oneFailingContainerDelaysNoOtherAndIsTheFirstToBeDropped() {
    GroupState group =
        master.started(
            group("workers", 5, 1).restartBackOff(Duration.ofMinutes(1), Duration.ofMinutes(2)));
    master.endAndHear(group, 4, 1);
    cluster.settle(3, group, State.READY);
    master.endAndHear(group, 4, 1);
    assertThat(group.explain().reason).isEqualTo(Reason.BACKING_OFF);
    assertThat(group.explain().text).endsWith("for 60 s more after 2 failures in a row");

    master.endAll(group, ContainerExitStatus.KILLED_EXCEEDED_PMEM);
    cluster.pass(4);
    assertThat(master.live).hasSize(4);
    group.resize(4);
    cluster.pass(1);
    group.resize(5);

    cluster.settle(3, group, State.READY);
  }

  @ParameterizedTest
  @CsvSource({"1, false", "1, true", "5, true"})
  void excludingEveryHostNeverStopsTheTriesForLong(int count, boolean keepTrying) {
    GroupSpec.Builder spec =
        group("workers", count, 1).maxPerHost(1).restartBackOff(Duration.ZERO, Duration.ZERO);
    GroupState group = master.started(keepTrying ? spec.keepTrying() : spec);

    cluster.pass(
        1500,
        () -> {
          master.endAll(group, 1);
          assertThat(cluster.now - master.starts.get(master.starts.size() - 1)).isLessThan(30_000);
        });

    assertThat(group.state()).isNotEqualTo(State.FAILED);
  }

  @Test
  void groupWhoseOnlyHostIsExcludedUntilItsDeadlineFailsAfterTheGrace() {
    GroupState group = master.started(group("workers", 1, 1).requireHosts(List.of("h0")));

    cluster.passUntil(
        30,
        () -> {
          master.endAll(group, 1);
          return group.state() == State.FAILED;
        });

    assertThat(master.starts).hasSize(3);
    assertThat(group.explain().text).contains("1 host excluded for failing containers");
  }
}

package io.heddle.am.internal.state;

import static io.heddle.am.internal.state.World.group;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.heddle.am.GroupStatus.Reason;
import io.heddle.am.GroupStatus.State;
import io.heddle.am.SharedCap;
import io.heddle.am.internal.model.Grant;
import io.heddle.am.internal.model.RequestIds;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.Resource;
import org.junit.jupiter.api.Test;

/** Stories about time, at the default settings, on a clock that the test moves. */
class AllocatorStateTest {
  private final World world = new World(10);

  @Test
  void shortfallFailsOnceItOutlastsTenSeconds() {
    GroupState group = world.request(group("workers", 11).maxPerHost(1));
    world.grant(world.up);

    world.pass(9500);
    assertThat(group.state()).isEqualTo(State.WAITING);
    world.pass(1500);

    assertThat(group.explain().text)
        .isEqualTo(
            "Group \"workers\" gave up after 10 s of grace with 10 of 11 containers: too few hosts:"
                + " 10 suitable hosts in 4 racks can hold 10 of 11 containers at 1 per host");
  }

  @Test
  void clusterWithNoNodesIsNoShortfall() {
    List<String> hosts = List.copyOf(world.up);
    world.up.clear();
    GroupState group = world.request(group("workers", 10).maxPerHost(1));
    world.pass(60_000);
    assertThat(group.explain().reason).isEqualTo(Reason.NO_NODE_REPORTS);

    world.up.addAll(hosts.subList(0, 4));
    world.pass(5000);
    world.up.addAll(hosts);
    world.pass(10_000);

    assertThat(world.grant(hosts)).isEqualTo(10);
    assertThat(group.state()).isEqualTo(State.READY);
  }

  @Test
  void readThatNeverReturnsShowsInTheStatus() {
    GroupState group = world.request(group("workers", 1).maxPerHost(1));
    world.grant(world.up);
    group.resize(2);
    world.advance();

    world.now += 42_000;

    assertThat(group.explain().reason).isEqualTo(Reason.NO_NODE_REPORTS);
    assertThat(group.explain().text).endsWith("node reports, with no answer for 42 s");
  }

  @Test
  void unansweredRoundsBackOffAndEndAtTwenty() {
    GroupState group =
        world.request(group("workers", 1).maxPerHost(1).deadline(Duration.ofHours(1)));
    List<Long> starts = new ArrayList<>();
    while (group.state() == State.WAITING) {
      if (starts.size() < world.rounds.size()) {
        starts.add(world.now);
      }
      world.pass(500);
    }

    // Time-outs of 5, 10, 20, 30 and 30 s, with pauses of 1.5, 2, 4, 8 and 8 s.
    assertThat(starts).hasSize(20).startsWith(0L, 6500L, 18_500L, 42_500L, 80_500L, 118_500L);
    assertThat(group.explain().text).contains("20 fruitless rounds");
  }

  @Test
  void waitingForHeadroomUsesUpNoRounds() {
    world.allocator.onHeadroom(Resource.newInstance(0, 0));
    GroupState group = world.request(group("workers", 2).maxPerHost(1).maxRounds(1));

    world.pass(599_000);
    assertThat(group.state()).isEqualTo(State.WAITING);
    assertThat(world.rounds).hasSize(1);
    world.pass(1000);

    assertThat(group.state()).isEqualTo(State.FAILED);
    assertThat(group.explain().reason).isEqualTo(Reason.NO_HEADROOM);
  }

  @Test
  void roundOutlastsAMasterThatHeartbeatsRarely() {
    world.allocator.onBeat();
    world.request(group("workers", 1).maxPerHost(1));

    world.pass(60_000);

    assertThat(world.asks).hasSize(1);
    assertThat(world.rounds).hasSize(1);
  }

  @Test
  void partlyFilledRoundIsSoonRestatedUnderANewId() {
    world.request(group("tasks", 10));
    world.grant(List.of("h0", "h1", "h2"));

    world.pass(5000);

    assertThat(world.asks.keySet()).singleElement().isSameAs(world.latest());
    assertThat(world.rounds).extracting(round -> round.offer.count).containsExactly(10, 7);
  }

  @Test
  void eachLossIsOneAskAndHasADeadlineOfItsOwn() {
    GroupState group =
        world.request(group("workers", 5).maxPerHost(1).deadline(Duration.ofSeconds(30)));
    world.grant(world.up);

    // Some container is missing at every moment, but none for long.
    world.complete(group.containers().get(0).getId(), ContainerExitStatus.PREEMPTED);
    for (int loss = 0; loss < 30; loss++) {
      world.pass(2000);
      assertThat(world.latest().offer.count).isOne();
      world.complete(group.containers().get(0).getId(), ContainerExitStatus.PREEMPTED);
      assertThat(world.grant(world.up)).isOne();
    }

    assertThat(group.state()).isEqualTo(State.WAITING);
    assertThat(world.released).isEmpty();
  }

  @Test
  void roundMovesOnWhenItsHostFillsUp() {
    world.up.stream().skip(1).forEach(world.full::add);
    world.request(group("workers", 1).maxPerHost(1));

    world.full.add("h0");
    world.pass(4500);
    assertThat(world.asks).isEmpty();
    world.full.remove("h5");
    world.pass(2000);

    assertThat(world.latest().unused).containsOnlyKeys("h5");
  }

  @Test
  void preferredHostThatNeverAnswersIsPassedOver() {
    world.request(group("workers", 1).preferHosts(List.of("H3")));
    world.pass(14_000);
    assertThat(world.rounds).allSatisfy(round -> assertThat(round.unused).containsOnlyKeys("h3"));

    world.pass(8000);

    assertThat(world.latest().unused).hasSize(10);
  }

  @Test
  void absentPreferredHostHoldsUpOnlyOneContainer() {
    GroupState group = world.request(group("workers", 3).maxPerHost(1).preferHosts(List.of("h99")));

    assertThat(world.grant(world.up)).isEqualTo(2);
    assertThat(group.explain().reason).isEqualTo(Reason.UNKNOWN_HOST);
    world.pass(17_000);

    assertThat(world.grant(world.up)).isOne();
  }

  @Test
  void groupLeavesAlonePlacesThatOthersUnderItsCapWaitFor() {
    SharedCap cap = SharedCap.perHost(1);
    world.full.add("h0");
    world.request(group("coordinator", 1).share(cap).requireHosts(List.of("h0")));
    world.full.clear();
    world.allocator.reports.noteEvent();

    world.request(group("workers", 9).share(cap));
    world.pass(2000);

    assertThat(world.grant(world.up)).isEqualTo(10);
    assertThat(world.hostsOf(group -> group.rules.count == 1)).containsExactly("h0");
  }

  @Test
  void grantThatArrivesExpiredOrAfterItsOwnCompletionIsNotHandedOver() {
    GroupState group = world.request(group("workers", 2).maxPerHost(1));
    Grant ended = world.place("h0").orElseThrow();
    world.grantLife = 0;
    Grant expired = world.place("h1").orElseThrow();

    world.complete(ended.id, ContainerExitStatus.ABORTED);
    world.allocator.onGrant(ended);
    world.allocator.onGrant(expired);
    world.pass(2000);

    assertThat(group.held()).isZero();
    assertThat(world.released).containsExactly(expired.id);
    assertThat(world.latest().offer.count).isEqualTo(2);
  }

  @Test
  void grantOfANewResourceManagerVoidsThoseOfTheOld() {
    GroupState group = world.request(group("gang", 3).maxPerHost(1).allOrNothing());
    world.grant(List.of("h0", "h1"));
    Grant late = world.mint(world.latest().id, "h3");

    world.issuer++;
    world.grant(List.of("h2"));
    world.allocator.onGrant(late);

    assertThat(world.handedOver).isEmpty();
    assertThat(world.released).hasSize(3);
    assertThat(group.held()).isOne();
  }

  @Test
  void adoptionUnderARackCapWaitsForTheRacks() {
    for (String host : List.of("h0", "h1", "h3")) {
      world.allocator.onInherited(world.mint(RequestIds.next(RequestIds.keyOf("workers")), host));
    }

    world.request(group("workers", 3).maxPerRack(1));

    assertThat(world.hostsOf(group -> true)).containsExactly("h0", "h3");
    assertThat(world.released).hasSize(1);
    assertThat(world.latest().offer.count).isOne();
  }

  @Test
  void vastOfferIsThinnedWithoutLeavingOutAHost() {
    World large = new World(30_000);

    large.request(group("tasks", 4).excludeHosts(List.of("h0")));

    // 29,999 hosts x 4 is above the limit of 100,000; x 2 is not.
    assertThat(large.latest().unused).hasSize(29_999);
    assertThat(new HashSet<>(large.latest().unused.values())).containsExactly(2);
  }

  @Test
  void nameIsFreeAgainOnceItsGroupIsCancelledAndEmpty() {
    GroupState first = world.request(group("workers", 1));
    Grant late = world.place("h0").orElseThrow();
    assertThatThrownBy(() -> world.request(group("workers", 1)))
        .hasMessage("there is a group named \"workers\" already");
    first.cancel();
    world.step();

    GroupState second = world.request(group("workers", 1));
    world.allocator.onGrant(late);

    assertThat(second.held()).isZero();
    assertThat(world.released).containsExactly(late.id);
  }

  /** A later attempt, perhaps of a later release, finds its groups by these bits. */
  @Test
  void layoutOfRequestIdsIsFixed() {
    // CBF43926 is the published check value of CRC-32.
    assertThat(RequestIds.next(RequestIds.keyOf("123456789")) >>> 24).isEqualTo(0x48CBF43926L);
  }
}

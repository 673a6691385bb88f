package io.heddle.am.internal.state;

import static io.heddle.am.internal.state.FakeCluster.group;
import static io.heddle.am.internal.state.FakeCluster.hostsOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.am.GroupSpec;
import io.heddle.am.GroupStatus.Reason;
import io.heddle.am.GroupStatus.State;
import io.heddle.am.SharedCap;
import io.heddle.am.internal.state.FakeCluster.Master;
import java.time.Duration;
import java.util.List;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Who gets room, and what counts as room. */
class PrecedenceTest {
  private final FakeCluster cluster = new FakeCluster(4, 1);
  private final Master master = cluster.master();

  /** The urgent group asks for busy hosts from the 60th second on. */
  @ParameterizedTest
  @CsvSource({
    "WIDE, PLAIN, 10, false", "WIDE, PLAIN, 10, true", "WIDE, PLAIN, 90, false",
        "EXACT, PLAIN, 90, true",
    "PLAIN, PLAIN, 10, true", "WIDE, WIDE, 90, true", "EXACT, EXACT, 90, true",
        "PLAIN, WIDE, 90, true"
  })
  void freedHostsGoToTheHigherPriority(AskKind high, AskKind low, int seconds, boolean lowFirst) {
    for (boolean gang : List.of(false, true)) {
      FakeCluster full = new FakeCluster(4, 1);
      full.fillAll();
      Master one = full.master();
      GroupSpec.Builder lowSpec =
          low.of(group("low", 4, 8)).priority(9).reserveAfter(Duration.ZERO);
      GroupState early = lowFirst ? one.request(lowSpec) : null;
      full.pass(2);
      GroupSpec.Builder highSpec = high.of(group("high", 2, 8)).priority(0);
      GroupState urgent = one.request(gang ? highSpec.allOrNothing() : highSpec);
      GroupState other = lowFirst ? early : one.request(lowSpec);
      full.pass(seconds);

      full.free("h2");
      full.pass(12);
      full.free("h3");
      full.settle(30, urgent, State.READY);

      assertThat(other.held()).isZero();
      full.free("h0", "h1");
      full.passUntil(15, () -> other.held() == 2);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void overdueReportsDoNotLetALowerPriorityAskAhead(boolean gang) {
    cluster.fillAll();
    master.request(group("high", 2, 8).priority(0).maxPerHost(1));
    master.reportsHang = true;
    cluster.pass(3);
    GroupSpec.Builder spec = group("low", 2, 8).priority(9);
    GroupState other = master.request(gang ? spec.allOrNothing() : spec);

    cluster.pass(30);

    assertThat(other.rounds.total()).isZero();
  }

  @Test
  void lowerPriorityGetsWhatTheHigherCannotUse() {
    cluster.fill("h0");
    GroupState urgent = master.request(group("high", 1, 8).priority(0).requireHosts(List.of("h0")));
    GroupState other = master.request(group("low", 4, 8).priority(9));

    cluster.passUntil(3, () -> other.held() == 3);
    cluster.pass(10);
    cluster.free("h0");

    cluster.settle(10, urgent, State.READY);
  }

  @Test
  void smallContainersDoNotEatTheRoomThatALargeUrgentOneWaitsFor() {
    cluster.fillAll();
    GroupState urgent = master.request(group("high", 1, 8).priority(0).maxPerHost(1));
    GroupState other = master.request(group("low", 100, 1).priority(9));

    for (int left = 7; left >= 0; left--) {
      cluster.taken.put("h2", left);
      cluster.pass(5);
      assertThat(other.held()).isZero();
      assertThat(other.explain().reason).isEqualTo(Reason.NO_ROOM);
    }

    cluster.settle(5, urgent, State.READY);
  }

  @Test
  void waitingForAHostThatAnotherApplicationHasReservedUsesUpNoRounds() {
    cluster.taken.put("h0", 2);
    cluster.silent.add("h0");
    GroupState group = master.request(group("workers", 4, 1).maxPerHost(1).maxRounds(1));

    cluster.pass(500);

    assertThat(group.state()).isEqualTo(State.WAITING);
    assertThat(group.explain().reason).isEqualTo(Reason.NO_ROOM);
    cluster.silent.clear();
    cluster.settle(3, group, State.READY);
  }

  @Test
  void reservedHostDoesNotKeepAGroupFromAskingForBusyOnes() {
    cluster.fillAll();
    cluster.taken.put("h0", 2);
    cluster.silent.add("h0");
    GroupState group = master.request(group("workers", 1, 4).maxPerHost(1));

    cluster.passUntil(80, () -> group.rounds.open() != null && group.rounds.open().offer.busy == 1);

    assertThat(group.rounds.open().unused).hasSize(2).containsKey("h0");
  }

  @ParameterizedTest
  @ValueSource(strings = {"shared cap", "preferred", "reserving", "gang"})
  void groupWithNoHeadroomGoesRoundDeadHosts(String how) {
    master.share = 0;
    cluster.silent.addAll(List.of("h0", "h1"));
    GroupSpec.Builder spec = group("workers", 1, 8).maxRounds(1).share(SharedCap.perHost(1));
    switch (how) {
      case "preferred" -> spec.preferHosts(List.of("h0"));
      case "reserving" -> spec.reserveAfter(Duration.ZERO);
      case "gang" -> spec.allOrNothing();
      default -> spec.maxPerRack(1);
    }

    cluster.settle(45, master.request(spec), State.READY);
  }

  @ParameterizedTest
  @CsvSource({"required, 1, 1", "required, 5, 0", "excluded, 1, 1", "crashing, 1, 1"})
  void waitingWorkerLeavesTheMastersOnlyHostToItsReplacement(
      String how, int masterPriority, int workerPriority) {
    SharedCap cap = SharedCap.perHost(1);
    GroupState workers =
        master.request(group("workers", 0, 1).share(cap).priority(workerPriority).keepTrying());
    GroupSpec.Builder spec = group("master", 1, 1).share(cap).priority(masterPriority);
    GroupState head =
        master.request(
            how.equals("excluded")
                ? spec.excludeHosts(List.of("h1", "h2", "h3"))
                : spec.requireHosts(List.of("h0")));
    cluster.settle(3, head, State.READY);
    workers.resize(4);
    cluster.pass(90);

    for (int loss = 0; loss < 2; loss++) {
      master.endAndHear(head, 0, how.equals("crashing") ? 1 : ContainerExitStatus.PREEMPTED);
      cluster.taken.put("h0", 8);
      cluster.pass(loss * 20);
      cluster.free("h0");
      cluster.settle(10, head, State.READY);
    }

    assertThat(hostsOf(workers)).containsExactlyInAnyOrder("h1", "h2", "h3");
  }

  @Test
  void standingAskGivesUpAPlaceUnderTheCapToANarrowerGroup() {
    SharedCap cap = SharedCap.perHost(1);
    cluster.fill("h0");
    master.request(group("workers", 4, 1).share(cap).reserveAfter(Duration.ZERO));
    cluster.pass(10);
    GroupState head = master.request(group("master", 1, 1).share(cap).requireHosts(List.of("h0")));
    cluster.pass(5);

    cluster.free("h0");

    cluster.settle(5, head, State.READY);
  }
}

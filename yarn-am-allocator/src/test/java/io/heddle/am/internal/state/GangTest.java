package io.heddle.am.internal.state;

import static io.heddle.am.internal.state.FakeCluster.group;
import static io.heddle.am.internal.state.FakeCluster.hostsOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.heddle.am.GroupSpec;
import io.heddle.am.GroupStatus.Reason;
import io.heddle.am.GroupStatus.State;
import io.heddle.am.SharedCap;
import io.heddle.am.internal.state.FakeCluster.Master;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class GangTest {
  private static GroupSpec.Builder gang(int wholeHosts) {
    return group("gang", wholeHosts, 8).allOrNothing();
  }

  /**
   * Runs each gang for some seconds once it starts, and returns the share of host time held idle.
   */
  private static double runAll(
      FakeCluster cluster, Map<GroupState, Master> gangs, int seconds, Runnable arrivals) {
    Map<GroupState, Long> started = new HashMap<>();
    long[] idleAndAll = new long[2];
    cluster.passUntil(
        20 * (seconds + 60),
        () -> {
          arrivals.run();
          gangs.forEach(
              (gang, master) -> {
                assertThat(gang.state()).isNotEqualTo(State.FAILED);
                if (gang.state() == State.READY
                    && cluster.now - started.computeIfAbsent(gang, g -> cluster.now)
                        >= 1000L * seconds) {
                  master.endAll(gang, 0);
                }
              });
          long live =
              gangs.values().stream().distinct().mapToLong(master -> master.live.size()).sum();
          long working =
              gangs.keySet().stream()
                  .flatMap(
                      gang ->
                          gang.containers().stream()
                              .filter(c -> gangs.get(gang).live.containsKey(c.getId())))
                  .count();
          idleAndAll[0] += live - working;
          idleAndAll[1] += cluster.up.size();
          return gangs.keySet().stream().allMatch(gang -> gang.wanted() == 0);
        });
    return (double) idleAndAll[0] / idleAndAll[1];
  }

  @ParameterizedTest
  @EnumSource
  void twoGangsThatEachGetHalfRunOneAfterTheOther(AskKind kind) {
    int released = 0;
    for (int seed = 0; seed < 20; seed++) {
      FakeCluster cluster = new FakeCluster(8, seed);
      Map<GroupState, Master> gangs = new LinkedHashMap<>();
      for (Master master : List.of(cluster.master(), cluster.master())) {
        gangs.put(master.request(kind.of(gang(6))), master);
      }

      runAll(cluster, gangs, 20, () -> {});

      released += gangs.values().stream().mapToInt(master -> master.released).sum();
    }
    assertThat(released).as("the gangs did collide").isPositive();
  }

  /** At the longer run times, gangs wait long enough to ask for busy hosts. */
  @ParameterizedTest
  @CsvSource({"1, 20, 0", "2, 20, 0", "3, 60, 0", "1, 20, 2", "2, 60, 5", "3, 60, 5", "4, 300, 20"})
  void twentyGangsOfTenMastersAllRunOnFiftyHostsAndHoldLittleIdle(
      int seed, int seconds, int apart) {
    FakeCluster cluster = new FakeCluster(50, seed);
    Random random = new Random(seed);
    Map<GroupState, Master> gangs = new LinkedHashMap<>();
    List<Master> masters = Stream.generate(cluster::master).limit(10).toList();
    Runnable arrivals =
        () -> {
          while (gangs.size() < 20 && cluster.now >= 1000L * apart * gangs.size()) {
            Master master = masters.get(gangs.size() % 10);
            GroupSpec.Builder spec = group("g" + gangs.size(), 2 + random.nextInt(24), 8);
            gangs.put(master.request(spec.allOrNothing().deadline(Duration.ofHours(2))), master);
          }
        };

    assertThat(runAll(cluster, gangs, seconds, arrivals)).isLessThan(0.1);
  }

  @Test
  void twoGangsOfOneMasterDoNotCollide() {
    FakeCluster cluster = new FakeCluster(8, 1);
    Master master = cluster.master();
    Map<GroupState, Master> gangs =
        Map.of(
            master.request(gang(6)),
            master,
            master.request(group("other", 6, 8).allOrNothing()),
            master);

    runAll(cluster, gangs, 20, () -> {});

    assertThat(master.released).isZero();
  }

  @ParameterizedTest
  @EnumSource
  void gangLargerThanTheClusterAsksForNothingAndFailsAfterTheGrace(AskKind kind) {
    FakeCluster cluster = new FakeCluster(8, 1);
    GroupState gang = cluster.master().request(kind.of(gang(20)));

    cluster.pass(9);
    assertThat(gang.state()).isEqualTo(State.WAITING);
    cluster.settle(3, gang, State.FAILED);

    assertThat(gang.rounds.total()).isZero();
    assertThat(gang.explain().reason).isEqualTo(Reason.TOO_FEW_HOSTS);
    assertThat(gang.explain().text)
        .contains("8 suitable hosts in 3 racks can hold 8 of 20 containers");
  }

  @ParameterizedTest
  @EnumSource
  void gangOnABusyClusterAsksOnlyOnceAllOfItFits(AskKind kind) {
    FakeCluster cluster = new FakeCluster(8, 1);
    cluster.fill("h0", "h1", "h2");
    GroupState gang = cluster.master().request(kind.of(gang(6)));

    cluster.pass(50);
    assertThat(gang.rounds.total()).isZero();
    assertThat(gang.explain().reason).isEqualTo(Reason.NO_ROOM);
    assertThat(gang.explain().text).contains("room for only 5 for the 6 missing");
    cluster.free("h1");

    cluster.settle(9, gang, State.READY);
  }

  @ParameterizedTest
  @CsvSource({"1, , 300", "0, , 60", "1, 5, 5"})
  void gangAsksForBusyHostsLateIfRoomStaysFree(int freeHosts, Integer reserveAfter, int second) {
    FakeCluster cluster = new FakeCluster(4, 1);
    cluster.up.stream().skip(freeHosts).forEach(cluster::fill);
    Master master = cluster.master();
    GroupState gang =
        master.request(
            reserveAfter == null
                ? gang(4)
                : gang(4).reserveAfter(Duration.ofSeconds(reserveAfter)));

    cluster.pass(second - 1);
    assertThat(gang.rounds.total()).isZero();
    cluster.passUntil(12, () -> gang.rounds.open() != null);

    assertThat(gang.rounds.open().offer.busy).isEqualTo(4 - freeHosts);
    cluster.pass(70);
    assertThat(master.live).as("it lets go when no busy host comes").isEmpty();
  }

  @Test
  void gangOnASaturatedClusterCollectsHostsThatAreFreeOnlyForAMoment() {
    FakeCluster cluster = new FakeCluster(4, 1);
    cluster.fillAll();
    GroupState gang = cluster.master().request(gang(4));
    cluster.pass(70);

    for (String host : cluster.up) {
      cluster.free(host);
      cluster.pass(1);
      cluster.fill(host);
      cluster.pass(20);
    }

    assertThat(gang.state()).isEqualTo(State.READY);
  }

  @ParameterizedTest
  @CsvSource({"busy, NO_ROOM", "silent, NO_ROOM", "queue, NO_HEADROOM"})
  void gangThatOneThingKeepsOutMostlyHoldsNothingAndStartsWhenItGoes(String obstacle, Reason why) {
    FakeCluster cluster = new FakeCluster(8, 1);
    Master master = cluster.master();
    switch (obstacle) {
      case "busy" -> cluster.fill("h3");
      case "silent" -> cluster.silent.add("h3");
      default -> master.limit = 40;
    }
    GroupState gang = master.request(gang(8).deadline(Duration.ofHours(2)));
    int[] ticksHolding = new int[1];

    cluster.pass(3600, () -> ticksHolding[0] += master.live.isEmpty() ? 0 : 1);
    cluster.passUntil(300, master.live::isEmpty);
    cluster.pass(15);

    assertThat(ticksHolding[0]).isLessThan(4 * 3600 / 10);
    assertThat(gang.explain().reason).isEqualTo(why);
    cluster.free("h3");
    cluster.silent.clear();
    master.limit = 64;
    cluster.settle(obstacle.equals("silent") ? 180 : 50, gang, State.READY);
  }

  @ParameterizedTest
  @EnumSource
  void gangThatLosesAHeldHostGoesRoundASilentOne(AskKind kind) {
    FakeCluster cluster = new FakeCluster(10, 1);
    cluster.fill("h7", "h8", "h9");
    Master master = cluster.master();
    master.share = 0;
    GroupState gang = master.request(kind.of(gang(8)).reserveAfter(Duration.ZERO));
    cluster.passUntil(5, () -> gang.held() == 7);

    cluster.lose("h0");
    cluster.silent.add("h7");
    cluster.free("h7", "h8", "h9");

    cluster.settle(30, gang, State.READY);
    assertThat(hostsOf(gang)).hasSize(8).contains("h8", "h9");
  }

  /** The round ends while the reports count grants that only the next heartbeat can bring. */
  @ParameterizedTest
  @CsvSource({"PLAIN, 0", "WIDE, 0", "EXACT, 0", "PLAIN, 4", "WIDE, 4", "EXACT, 4"})
  void gangWaitsForItsOwnGrantsThatTheReportsCountAlready(AskKind kind, int held) {
    FakeCluster cluster = new FakeCluster(6, 1);
    cluster.up.stream().skip(held).forEach(cluster.silent::add);
    Master master = cluster.master();
    GroupState gang = master.request(kind.of(gang(6)));
    cluster.pass(3);
    assertThat(gang.held()).isEqualTo(held);

    master.stalledUntil = cluster.now + 10_000;
    cluster.silent.clear();
    cluster.pass(9);
    assertThat(master.live).hasSize(6);
    assertThat(gang.rounds.open()).isNull();

    cluster.settle(2, gang, State.READY);
    assertThat(master.released).isZero();
  }

  @ParameterizedTest
  @EnumSource
  void gangAloneOnTheClusterReleasesNothingHoweverLateItsHeartbeatsAre(AskKind kind) {
    for (int seed = 0; seed < 100; seed++) {
      Random random = new Random(seed);
      FakeCluster cluster = new FakeCluster(6, seed);
      Master master = cluster.master();
      cluster.pass(1);
      Map<String, Integer> answersAt = new HashMap<>();
      cluster.up.forEach(host -> answersAt.put(host, 1000 + random.nextInt(4000)));
      cluster.silent.addAll(cluster.up);
      List<GroupState> job =
          seed % 2 == 0
              ? List.of(master.request(kind.of(gang(6))))
              : master.together(kind.of(group("a", 2, 8)), kind.of(group("b", 4, 8)));

      cluster.passUntil(
          60,
          () -> {
            cluster.silent.removeIf(host -> cluster.now >= answersAt.get(host));
            if (cluster.now > master.stalledUntil + 1000 && random.nextInt(4) == 0) {
              master.stalledUntil = cluster.now + random.nextInt(10_000);
            }
            return job.get(0).state() == State.READY;
          });

      assertThat(master.released).as("seed %d", seed).isZero();
    }
  }

  @Test
  void groupsOfOneGangAreHandedNothingUntilAllAreComplete() {
    FakeCluster cluster = new FakeCluster(6, 1);
    cluster.fill("h5");
    Master master = cluster.master();
    List<GroupState> job =
        master.together(group("master", 1, 2), group("servers", 2, 3), group("workers", 5, 8));

    cluster.pass(30);
    assertThat(master.live).isEmpty();
    assertThat(job.get(0).explain().text).endsWith("no room for the 3 groups of its gang at once");
    cluster.free("h5");

    cluster.settle(10, job.get(0), State.READY);
    assertThat(master.starts).hasSize(8).containsOnly(cluster.now);
    assertThat(master.released).isZero();

    master.endAndHear(job.get(2), 0, 1);
    assertThat(job.get(0).state()).as("each is on its own now").isEqualTo(State.READY);
    cluster.settle(5, job.get(2), State.READY);
  }

  /** Each case fits its hosts exactly, and only in one way. */
  @ParameterizedTest
  @ValueSource(strings = {"small first", "named host", "capped", "packed", "shared cap"})
  void tightGangIsPlacedWithNothingReleased(String shape) {
    FakeCluster cluster = new FakeCluster(4, 1);
    Master master = cluster.master();
    SharedCap cap = SharedCap.perHost(1);
    List<GroupState> job =
        switch (shape) {
          case "small first" -> master.together(group("a", 8, 1), group("b", 3, 8));
          case "named host" ->
              master.together(group("a", 3, 8), group("b", 1, 1).requireHosts(List.of("h0")));
          case "capped" -> master.together(group("a", 4, 4), group("b", 4, 4).maxPerHost(1));
          case "packed" -> master.together(group("a", 4, 4), group("b", 4, 3), group("c", 2, 2));
          default ->
              master.together(
                  group("a", 3, 1).share(cap),
                  group("b", 1, 1).share(cap).excludeHosts(List.of("/r1", "h1", "h2")));
        };

    cluster.settle(3, job.get(0), State.READY);

    assertThat(master.released).isZero();
  }

  @Test
  void groupsThatFitOnlyApartFailTogetherAndTryAgainTogether() {
    FakeCluster cluster = new FakeCluster(4, 1);
    Master master = cluster.master();
    List<GroupState> job = master.together(group("master", 1, 5), group("workers", 4, 5));

    cluster.settle(13, job.get(0), State.FAILED);

    assertThat(job)
        .allSatisfy(group -> assertThat(group.explain().reason).isEqualTo(Reason.TOO_FEW_HOSTS));
    assertThat(job.get(1).explain().text)
        .contains("gave up with its gang", "even idle, they cannot hold the 2 groups");
    assertThat(master.live).isEmpty();
    job.get(1).resize(3);
    cluster.settle(5, job.get(0), State.READY);
    assertThat(master.starts).hasSize(4);
  }

  @Test
  void cancellingOneGroupCancelsItsGangAndATakenNameAddsNothing() {
    FakeCluster cluster = new FakeCluster(4, 1);
    cluster.silent.add("h3");
    Master master = cluster.master();
    assertThatThrownBy(() -> master.together(group("a", 1, 8), group("a", 1, 8)))
        .hasMessage("there is a group named \"a\" already");
    List<GroupState> job = master.together(group("a", 1, 8), group("b", 3, 8));
    cluster.passUntil(3, () -> master.live.size() == 3);

    job.get(1).cancel();
    cluster.pass(3);

    assertThat(job.get(0).state()).isEqualTo(State.CANCELLED);
    assertThat(master.live).isEmpty();
    assertThat(master.starts).isEmpty();
  }
}

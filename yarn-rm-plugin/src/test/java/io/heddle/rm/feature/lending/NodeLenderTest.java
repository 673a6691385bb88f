package io.heddle.rm.feature.lending;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.common.settings.Problem;
import io.heddle.rm.config.SchedulerSettings;
import io.heddle.rm.config.Schema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A node of 100,000 MB and 100 vcores, with a window of 80 s and the default margin of 15%. */
class NodeLenderTest {
  private static final Room SIZE = new Room(100_000, 100);
  private static final Room ALLOCATED = new Room(130_000, 130);

  private final NodeLender<Integer> lender = new NodeLender<>();
  private final List<Integer> killed = new ArrayList<>();
  private LendingSettings settings = settings(Map.of());
  private Room young = Room.NONE;
  private boolean victimsLeave = true;
  private boolean guarded = true;
  private Map<Integer, Integer> measured = Map.of();
  private int borrowers = 6;
  private long now = -1_000_000;

  private static LendingSettings settings(Map<String, String> more) {
    Map<String, String> values =
        new HashMap<>(Map.of("lending.enabled", "true", "lending.window", "80s"));
    values.putAll(more);
    List<Problem> problems = new ArrayList<>();
    Configuration conf = new Configuration(false);
    values.forEach((key, value) -> conf.set(SchedulerSettings.PREFIX + key, value));
    LendingSettings read =
        new LendingSettings(
            new SchedulerSettings(conf, Schema.CORE.and(LendingSettings.SCHEMA), problems));
    assertThat(problems).isEmpty();
    return read;
  }

  /** A heartbeat each second, with a new sample in every third. */
  private void run(int seconds, long machineMb, long usedMb, long containersMb, double cpu) {
    for (int second = 0; second < seconds; second++) {
      now += 1000;
      double noise = Math.floorMod(Math.floorDiv(now, 3000), 2) * 1e-9;
      beat(new Sample(machineMb, usedMb, containersMb, cpu - noise));
    }
  }

  private void run(int seconds, long usedMb, double cpu) {
    run(seconds, 100_000, usedMb, usedMb, cpu);
  }

  private void beat(Sample sample) {
    lender.observe(sample, ALLOCATED, guarded, settings, now);
    List<BorrowedContainer<Integer>> all =
        IntStream.range(0, borrowers)
            .filter(id -> !killed.contains(id))
            .mapToObj(id -> new BorrowedContainer<>(id, new Room(5000, 5), true, 0, 0, id))
            .collect(Collectors.toList());
    all.forEach(one -> one.usedMb = measured.getOrDefault(one.container, -1));
    lender
        .takeBack(SIZE, ALLOCATED, () -> all, id -> victimsLeave, settings, now)
        .forEach(victim -> killed.add(victim.container));
  }

  private Room offer(Room borrowed) {
    return lender.offer(SIZE, ALLOCATED, borrowed, () -> young, settings, now);
  }

  private long offeredMb() {
    return offer(Room.NONE).memoryMb;
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    // machine, used, by containers, cpu, young, borrowed; offered MB, vcores
    "the ratios bind,                 100000,  40000, 40000, 0.125,     0,     0, 30000, 50",
    "what is borrowed counts in them, 100000,  40000, 40000, 0.125,     0, 20000, 10000, 30",
    "the margin binds,                100000,  70000, 70000, 0.625,     0,     0, 15000, 22",
    "young containers count in full,  100000,  50000, 50000, 0.625, 20000,     0, 15000,  2",
    "use outside YARN counts,         100000,  80000, 20000, 0.125,     0,     0,  5000, 50",
    "a large machine adds nothing,    400000,  80000, 75000, 0.125,     0,     0, 10000, 50",
    "containers are not measured,     400000,  80000,     0, 0.125,     0,     0,  5000, 50",
    "nothing is measured,             100000,      0,     0,     0,     0,     0,     0,  0",
    "all is used,                     100000,  86000, 86000, 0.125,     0,     0,     0,  0",
    "the processors are busy,         100000,  40000, 40000, 0.875,     0,     0,     0,  0"
  })
  void offers(
      String name,
      long machine,
      long used,
      long containers,
      double cpu,
      long youngMb,
      long borrowedMb,
      long mb,
      long vcores) {
    young = new Room(youngMb, youngMb / 1000);
    run(81, machine, used, containers, cpu);

    Room offer = offer(new Room(borrowedMb, borrowedMb / 1000));
    assertThat(offer.memoryMb).isEqualTo(mb);
    assertThat(offer.vcores).isEqualTo(vcores);
    assertThat(killed).isEmpty();
  }

  @Test
  void aPeakIsRememberedForAWindowAndABurstOfCpuIsNot() {
    run(80, 40_000, 0.1);
    assertThat(offeredMb()).isZero();
    run(1, 40_000, 0.1);
    assertThat(offeredMb()).isEqualTo(30_000);

    run(1, 80_000, 1);
    run(80, 40_000, 0.1);
    assertThat(offeredMb()).isEqualTo(5000);
    run(10, 40_000, 0.1);
    assertThat(offeredMb()).isEqualTo(30_000);
  }

  @Test
  void silenceAGapInTheSamplesOrAFrozenMonitorEndsTheOffer() {
    run(81, 40_000, 0.1);
    now += 31_000;
    assertThat(offeredMb()).isZero();
    run(80, 40_000, 0.1);
    assertThat(offeredMb()).isZero();
    run(1, 40_000, 0.1);
    assertThat(offeredMb()).isPositive();

    run(1, 0, 0);
    run(80, 40_000, 0.1);
    assertThat(offeredMb()).isZero();

    for (int second = 0; second <= 121; second++) {
      assertThat(offeredMb() > 0).isEqualTo(second > 0);
      now += 1000;
      beat(new Sample(100_000, 40_001, 40_001, 0.1));
    }
    assertThat(offeredMb()).isZero();
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "lending stops first,              100000,  92000,  92000, 0",
    "just over the line,               100000,  93000,  93000, 1",
    "each frees 3.8 GB of 6.5,         100000,  99000,  99000, 2",
    "each frees 1.5 GB of 6.5,         100000,  99000,  39000, 5",
    "containers fit the node's size,   400000, 110000, 100000, 0",
    "containers outgrow it,            400000, 110000, 105000, 2",
    "others do so on a large machine,  400000, 300000,      0, 0"
  })
  void takesBack(String name, long machine, long used, long containers, int victims) {
    run(1, machine, used, containers, 0.1);

    assertThat(killed).isEqualTo(IntStream.range(0, victims).boxed().collect(Collectors.toList()));
  }

  @Test
  void victimsCountAsGoneUntilASampleCanShowItButAFurtherRiseDoesNotWait() {
    victimsLeave = false;
    run(30, 93_000, 0.1);
    assertThat(killed).hasSize(1);
    run(1, 97_000, 0.1);
    assertThat(killed).hasSize(2);

    victimsLeave = true;
    run(1, 93_000, 0.1);
    assertThat(killed).hasSize(2);
    run(3, 93_000, 0.1);
    assertThat(killed).hasSize(3);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "a jump that stays under the line, 40 40 40 90, 3, 0",
    "two jumps,                        40 40 70 90, 3, 0",
    "a climb that will stay under it,  80 83 86 89, 3, 0",
    "one that will cross it,           78 82 86 90, 3, 1",
    "one that would outrun its victims, 52 62 72 82, 3, 1",
    "steps with pauses are no climb,   78 82 86 90, 9, 0"
  })
  void aSteadyClimbIsMetASampleEarly(String name, String percents, int seconds, int victims) {
    for (String percent : percents.split(" ", -1)) {
      run(seconds, 1000 * Long.parseLong(percent), 0.1);
    }

    assertThat(killed).hasSize(victims);
  }

  @Test
  void victimsAreChosenByWhatTheyUse() {
    measured = Map.of(0, 100, 1, 100, 2, 4900);
    run(1, 96_000, 0.1);
    assertThat(killed).containsExactly(2);
  }

  /** Containers hold 130,000 MB and use 50,000, so they could gain 48,000 before any is gone. */
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "a guard needs no room for that,  true,  100000, 30000, 0",
    "a large machine has it,          false, 140000, 30000, 0",
    "92.5% less 98000 is left,        false, 120000, 13000, 0",
    "none is left,                    false, 100000,     0, 0",
    "each frees 3.8 GB of 6,          false,  92000,     0, 2"
  })
  void anUnguardedNodeLeavesRoomForASuddenRise(
      String name, boolean hasGuard, long machine, long offered, int victims) {
    guarded = hasGuard;
    victimsLeave = false;
    run(9, machine, 50_000, 50_000, 0.1);
    assertThat(killed).as("while word of a guard may yet come").isEmpty();
    run(72, machine, 50_000, 50_000, 0.1);
    assertThat(offeredMb()).isEqualTo(offered);
    assertThat(killed).hasSize(victims);
  }

  @Test
  void busyProcessorsKillOnlyAfterAWholeWindow() {
    run(80, 40_000, 1);
    run(1, 40_000, 0.5);
    run(80, 40_000, 1);
    assertThat(killed).isEmpty();

    run(1, 40_000, 1);
    assertThat(killed).hasSize(2);
  }

  @Test
  void unwatchedProcessorsNeitherStopLendingNorKill() {
    settings = settings(Map.of("lending.watch-cpu", "false"));
    run(200, 40_000, 1);

    assertThat(offer(Room.NONE).vcores).isEqualTo(50);
    assertThat(killed).isEmpty();
  }

  @Test
  void theRestDoublesWhileSpikesRecurAndIsShortAgainAfterACalm() {
    borrowers = 100;
    List<Integer> windows = new ArrayList<>();
    for (int calm : List.of(100, 100, 100, 100, 100, 700)) {
      run(calm, 40_000, 0.1);
      run(1, 93_000, 0.1);
      int rest = 0;
      for (; offeredMb() == 0; rest++) {
        run(1, 40_000, 0.1);
      }
      windows.add(rest / 80);
    }

    assertThat(windows).containsExactly(1, 2, 4, 8, 8, 1);
  }

  @Test
  void aDryRunTakesBackWhatItWouldHaveLentAndNoMore() {
    borrowers = 0;
    long taken = 0;
    for (int second = 0; second < 120; second++) {
      run(1, second < 100 ? 40_000 : 100_000, 0.1);
      taken += lender.wouldTakeBackMb(SIZE, SIZE, offer(Room.NONE), settings, now);
      assertThat(taken).isEqualTo(second < 100 ? 0 : 30_000);
    }
  }
}

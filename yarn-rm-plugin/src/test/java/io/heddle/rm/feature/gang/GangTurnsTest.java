package io.heddle.rm.feature.gang;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.rm.feature.gang.GangClaim.Standing;
import io.heddle.rm.feature.gang.GangTurns.Holding;
import io.heddle.rm.feature.gang.GangTurns.Step;
import io.heddle.rm.queues.Turn;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Gangs with a timeout of 10 s. */
class GangTurnsTest {
  private static final GangClaim HERE = in("");

  private final GangTurns turns = new GangTurns();
  private final GangTurns.Turn gang = turns.new Turn();
  private final GangTurns.Turn other = turns.new Turn();

  private static GangClaim in(String partitions) {
    return new GangClaim(
        Set.of(partitions.split(" ")), null, "a", "ada", 0, Standing.BEYOND_GUARANTEE);
  }

  private static GangClaim claim(String text) {
    String[] parts = text.split(" ");
    return new GangClaim(
        Set.of(""),
        null,
        parts[0],
        parts[1],
        Integer.parseInt(parts[2]),
        Standing.valueOf(parts[3]));
  }

  private static Step holdsSome(GangTurns.Turn turn, GangClaim claim, long now) {
    return turn.review(Holding.SOME, () -> claim, true, 10_000, now);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    // case, its turn so far, what it holds, could be whole, pass finished, time, step, has a turn
    "its first container begins a turn, none, SOME, true, false, 0, GO_ON, true",
    "which goes on, accumulating, SOME, true, true, 9999, GO_ON, true",
    "until the timeout, accumulating, SOME, true, true, 10000, TIME_OUT, false",
    "or until it is whole, accumulating, ALL, true, true, 10000, STOP, false",
    "or holds nothing, accumulating, NOTHING, true, true, 10000, STOP, false",
    "or can no longer fit, accumulating, SOME, false, false, 1, GIVE_BACK, false",
    "another has the partition, behind, SOME, true, false, 1, GIVE_BACK, false",
    "placed at once while the pass lasts, atOnce, SOME, true, false, 1, GO_ON, true",
    "also before its first container, atOnce, NOTHING, true, false, 1, GO_ON, true",
    "but no longer, atOnce, SOME, true, true, 1, GIVE_BACK, false",
    "unless it is whole, atOnce, ALL, true, true, 1, STOP, false"
  })
  void aReview(
      String name,
      String turn,
      Holding holding,
      boolean possible,
      boolean finished,
      long now,
      Step step,
      boolean hasTurn) {
    switch (turn) {
      case "accumulating" -> holdsSome(gang, HERE, 0);
      case "behind" -> holdsSome(other, HERE, 0);
      case "atOnce" -> gang.placeAtOnce(() -> true, 0);
      default -> gang.end();
    }

    assertThat(gang.review(holding, () -> possible ? HERE : null, finished, 10_000, now))
        .isEqualTo(step);
    assertThat(gang.isAccumulating() || gang.isPlacedAtOnce()).isEqualTo(hasTurn);
  }

  @ParameterizedTest(name = "{0} beside {1}")
  @CsvSource({"x, x, false", "x, y, true", "x y, y z, false"})
  void oneGangAccumulatesInAPartition(String first, String second, boolean both) {
    holdsSome(gang, in(first), 0);

    assertThat(other.mayAccumulate(in(second), 0)).isEqualTo(both);
    gang.end();
    assertThat(other.mayAccumulate(in(second), 0)).isTrue();
  }

  @Test
  void theTimeoutRunsFromTheFirstContainerAndIsFollowedByARestAsLong() {
    holdsSome(gang, HERE, 1000);
    holdsSome(gang, HERE, 5000);

    assertThat(holdsSome(gang, HERE, 11_000)).isEqualTo(Step.TIME_OUT);
    assertThat(gang.mayAccumulate(HERE, 20_999)).isFalse();
    assertThat(gang.mayAccumulate(HERE, 21_000)).isTrue();
    assertThat(gang.placeAtOnce(() -> true, 11_000))
        .as("room for all is taken at any time")
        .isTrue();
  }

  @Test
  void oneGangIsPlacedAtOnceAndOnlyIfItFits() {
    assertThat(gang.placeAtOnce(() -> false, 0)).isFalse();
    assertThat(gang.placeAtOnce(() -> true, 0)).isTrue();
    assertThat(other.placeAtOnce(() -> true, 0)).isFalse();
    gang.end();
    assertThat(other.placeAtOnce(() -> true, 0)).isTrue();
  }

  @ParameterizedTest(name = "{0} failures: {1} ms")
  @CsvSource({"1, 1000", "2, 2000", "6, 32000", "20, 32000"})
  void triesAtOnceThatFailComeEverMoreRarely(int failures, long rest) {
    long now = 0;
    for (int i = 0; i < failures; i++) {
      now += 100_000;
      gang.placeAtOnce(() -> true, now);
      holdsSome(gang, HERE, now);
    }

    assertThat(gang.placeAtOnce(() -> true, now + rest - 1)).isFalse();
    assertThat(gang.placeAtOnce(() -> true, now + rest)).isTrue();
  }

  @ParameterizedTest(name = "{1} after {0}")
  @CsvSource({
    // queue, user, priority and standing of the gang that has the turn; of a newcomer; it yields
    "a ada 0 LIMITED, b bo 0 BEYOND_GUARANTEE, true",
    "a ada 9 BEYOND_GUARANTEE, b bo 0 WITHIN_GUARANTEE, true",
    "a ada 0 WITHIN_GUARANTEE, b bo 9 WITHIN_GUARANTEE, false",
    "a ada 0 BEYOND_GUARANTEE, b bo 0 LIMITED, false",
    "a ada 0 BEYOND_GUARANTEE, a bo 0 WITHIN_GUARANTEE, false",
    "a ada 0 WITHIN_GUARANTEE, a ada 1 BEYOND_GUARANTEE, true",
    "a ada 9 LIMITED, a bo 0 BEYOND_GUARANTEE, true",
    "a ada 0 BEYOND_GUARANTEE, a bo 9 LIMITED, false",
    "a ada 0 LIMITED, a ada 0 BEYOND_GUARANTEE, false"
  })
  void aGangYieldsToABetterClaim(String holder, String newcomer, boolean yields) {
    holdsSome(gang, claim(holder), 0);

    assertThat(holdsSome(other, claim(newcomer), 1))
        .isEqualTo(yields ? Step.GO_ON : Step.GIVE_BACK);
    assertThat(holdsSome(gang, claim(holder), 2)).isEqualTo(yields ? Step.GIVE_BACK : Step.GO_ON);
  }

  @ParameterizedTest(name = "nodes {0} and {1}, {2}")
  @CsvSource({
    "n1, n2, BEYOND_GUARANTEE, true",
    "n1 n2, n2, BEYOND_GUARANTEE, false",
    "n1, , BEYOND_GUARANTEE, false",
    "n1, n2, LIMITED, false"
  })
  void gangsOnDifferentNodesPassEachOtherUnlessALimitHoldsOneUp(
      String own, String others, Standing standing, boolean passes) {
    holdsSome(other, on(others, Standing.BEYOND_GUARANTEE), 0);

    assertThat(gang.mayAccumulate(on(own, standing), 0)).isEqualTo(passes);
  }

  private static GangClaim on(String nodes, Standing standing) {
    return new GangClaim(
        Set.of(""), nodes == null ? null : Set.of(nodes.split(" ")), "a", "ada", 0, standing);
  }

  @ParameterizedTest
  @CsvSource({
    "0, 0, 29999, false",
    "0, 0, 30000, true",
    "0, 5000, 30000, false",
    "1, 0, 59999, false",
    "1, 0, 60000, true"
  })
  void aGangIsStalledAfterATimeThatDoublesWheneverItGivesWay(
      int yields, long gainedAt, long now, boolean stalled) {
    for (int i = 0; i < yields; i++) {
      gang.giveWay(-5000);
    }
    holdsSome(gang, HERE, 0);
    gang.gained(gainedAt);

    assertThat(gang.isStalled(now)).isEqualTo(stalled);
  }

  @Test
  void aGangWhoseFirstContainerSpoilsItsClaimRests() {
    holdsSome(other, claim("b bob 0 BEYOND_GUARANTEE"), 0);
    GangClaim before = claim("a ada 0 WITHIN_GUARANTEE");

    assertThat(holdsSome(gang, claim("a ada 0 LIMITED"), 0)).isEqualTo(Step.GIVE_BACK);

    assertThat(gang.mayAccumulate(before, 999)).isFalse();
    assertThat(gang.mayAccumulate(before, 1000)).isTrue();
  }
}

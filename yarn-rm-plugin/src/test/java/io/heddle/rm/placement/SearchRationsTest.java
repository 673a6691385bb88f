package io.heddle.rm.placement;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SearchRationsTest {
  private static final long PASS_MILLIS = 100;

  private final SearchRations<String> rations = new SearchRations<>();
  private final List<AskState> asks = Stream.generate(AskState::new).limit(1000).toList();
  private long now;

  /** Every ask is awake, and none finds a node. Returns those that were searched for. */
  private List<AskState> walk(int nodes, long millisPerSearch) {
    long began = now;
    rations.beginWalk(began);
    List<AskState> searched = new ArrayList<>();
    for (AskState ask : asks) {
      if (rations.putOffUntil("job", ask) <= began) {
        now += millisPerSearch;
        searched.add(ask);
        rations.searchedInVain("job", ask, Wait.Kind.FIRST_IN_LINE, nodes, PASS_MILLIS, now);
      }
    }
    return searched;
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "quick searches all run,             2000,  0, 1000",
    "slow ones stop after a pass's time, 2000,  1,  101",
    "a pause is not the job's fault,       10, 50, 1000"
  })
  void howManyAsksOneWalkSearchesFor(String name, int nodes, long millisPerSearch, int searches) {
    assertThat(walk(nodes, millisPerSearch)).hasSize(searches);
    assertThat(rations.putOffUntil("another job", new AskState())).isLessThan(0);
  }

  @Test
  void onePauseAmongQuickSearchesStartsNoRound() {
    for (int ask = 0; ask < 100; ask++) {
      rations.searchedInVain(
          "job", asks.get(ask), Wait.Kind.BARRED, 5000, PASS_MILLIS, ask < 50 ? 0 : 5000);
    }

    assertThat(rations.putOffUntil("job", asks.get(0))).isLessThan(0);
  }

  @Test
  void anUrgentAskThatIsPutOffStillHoldsUpTheOthers() {
    walk(2000, 1);

    assertThat(rations.kindOf("job", asks.get(0))).isEqualTo(Wait.Kind.FIRST_IN_LINE);
    assertThat(rations.kindOf("job", asks.get(999))).isEqualTo(Wait.Kind.HELD_BACK);
  }

  @Test
  void eachAskHasOneSearchBeforeAnyHasTwoAndTheyTakeAFifthOfTheTime() {
    List<AskState> searched = new ArrayList<>();
    while (searched.size() < 2 * asks.size()) {
      searched.addAll(walk(2000, 1));
      now += 10;
    }

    assertThat(searched.subList(0, asks.size())).isEqualTo(asks);
    assertThat(searched.subList(asks.size(), 2 * asks.size())).isEqualTo(asks);
    assertThat((double) searched.size() / now).isBetween(0.1, 0.2);
  }

  @Test
  void aWalkThatIsCutShortIsCarriedOnPastTheAsksThatItHasSearchedFor() {
    rations.beginWalk(0);
    for (int job = 0; job < 50; job++) {
      assertThat(rations.cutWalkShort()).as("so few searches are not to blame").isFalse();
      rations.searchedInVain(
          "job" + job, asks.get(job), Wait.Kind.FIRST_IN_LINE, 2000, PASS_MILLIS, job);
    }
    assertThat(rations.cutWalkShort()).isTrue();

    assertThat(rations.beginWalk(100)).isTrue();
    assertThat(asks.stream().filter(rations::passesOver)).isEqualTo(asks.subList(0, 50));
    assertThat(rations.kindOf("job0", asks.get(0))).isEqualTo(Wait.Kind.FIRST_IN_LINE);

    assertThat(rations.beginWalk(101)).isFalse();
    assertThat(asks).noneMatch(rations::passesOver);
  }
}

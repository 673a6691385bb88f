package io.heddle.rm.feature.preempt;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A queue that is guaranteed 40 of 100 GB. Memory alone counts. */
class PreemptionBudgetTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    // case, used, reserved, marked, due, instalment, idle, extra, may lose, may gain
    "a debtor may lose what is above its due, 90, 0, 0, 60, 10, 0, 0, 30, ",
    "less what is marked already, 90, 0, 20, 60, 10, 0, 0, 10, ",
    "no container pays for a reservation, 90, 25, 0, 60, 10, 0, 0, 5, ",
    "and more by what lies idle, 90, 0, 0, 60, 10, 5, 0, 35, ",
    "but never its guarantee, 70, 0, 0, 60, 10, 30, 0, 30, ",
    "unless it is due less than that, 70, 0, 0, 30, 10, 30, 0, 40, ",
    "Hadoop says who owes, 62, 0, 0, 60, 0, 0, 0, , 0",
    "a creditor may gain up to its due, 10, 0, 0, 60, 0, 0, 0, , 50",
    "its reservations have still to be served, 30, 20, 0, 60, 0, 0, 0, , 50",
    "room beyond the nodes' sizes is due to no one, 10, 0, 0, 60, 0, 0, 15, , 35",
    "which leaves the guarantee whole, 10, 0, 0, 60, 0, 0, 30, , 30",
    "then own room says who owes, 55, 0, 0, 60, 0, 0, 15, 10, ",
    "even against Hadoop, 40, 0, 0, 60, 10, 0, 15, 0, 5"
  })
  void aQueue(
      String name,
      long used,
      long reserved,
      long marked,
      long due,
      long instalment,
      long idle,
      long extra,
      Long loses,
      Long gains) {
    PreemptionBudget.Share share = share(used, due, instalment);
    share.reserved = gb(reserved);
    share.marked = gb(marked);

    PreemptionBudget budget = new PreemptionBudget(List.of(share), gb(100), gb(idle), gb(extra));

    assertThat(budget.owed.get("q")).isEqualTo(loses == null ? null : gb(loses));
    assertThat(budget.credits.get("q")).isEqualTo(gains == null ? null : gb(gains));
    assertThat(budget.pace).isEqualTo(gb(instalment));
  }

  @Test
  void anExemptQueueLosesNothingAndOneWithoutAsksGainsNothing() {
    PreemptionBudget.Share share = share(90, 60, 10);
    share.exempt = true;
    share.hasAsks = false;

    PreemptionBudget budget = new PreemptionBudget(List.of(share), gb(100), gb(0), gb(0));

    assertThat(budget.owed).isEmpty();
    assertThat(budget.credits).isEmpty();
    assertThat(budget.pace).isEqualTo(gb(0));
  }

  @Test
  void withoutBalancingACreditEndsAtTheGuarantee() {
    PreemptionBudget.Share share = share(10, 60, 0);
    share.balances = false;

    assertThat(new PreemptionBudget(List.of(share), gb(100), gb(0), gb(0)).credits.get("q"))
        .isEqualTo(gb(30));
  }

  @Test
  void plannedVictimsComeOffTheDebtAndThePace() {
    PreemptionBudget budget =
        new PreemptionBudget(List.of(share(90, 60, 10)), gb(100), gb(0), gb(0));

    budget.take(
        VictimChoice.of(
            gb(8), List.of(new VictimChoice.Victim<>("c", "q", gb(8), 0, 1)), budget.owed));

    assertThat(budget.owed.get("q")).isEqualTo(gb(22));
    assertThat(budget.pace).isEqualTo(gb(2));
  }

  @ParameterizedTest(name = "{0} GB and {1} GPUs by containers of {2} and {3}")
  @CsvSource({
    "32, 0, 4, 0, 8",
    "33, 0, 4, 0, 9",
    "8, 8, 4, 1, 8",
    "32, 8, 4, 0, 8",
    "0, 0, 4, 1, 0"
  })
  void aCreditIsUsedUpInEveryTypeThatAContainerHas(
      long gb, long gpus, long ofGb, long ofGpus, long count) {
    assertThat(PreemptionBudget.toUseUp(new long[] {gb, gpus}, new long[] {ofGb, ofGpus}))
        .isEqualTo(count);
  }

  private static PreemptionBudget.Share share(long used, long due, long instalment) {
    PreemptionBudget.Share share = new PreemptionBudget.Share("q", 1);
    share.used = gb(used);
    share.due = gb(due);
    share.instalment = gb(instalment);
    share.guarantee = gb(40);
    share.hasAsks = true;
    share.balances = true;
    return share;
  }

  private static long[] gb(long amount) {
    return new long[] {amount};
  }
}

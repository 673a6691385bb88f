package io.heddle.rm.feature.preempt;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The queues a and b are guaranteed 50 GB each, and their children x and y 25 each. */
class GuaranteesTest {
  private static Guarantees holding(long ax, long ay, long bx, long by, String exempt) {
    Guarantees guarantees = new Guarantees(0.1);
    guarantees.add("root", gb(ax + ay + bx + by), gb(100), false);
    guarantees.add("root.a", gb(ax + ay), gb(50), false);
    guarantees.add("root.b", gb(bx + by), gb(50), false);
    Map.of("root.a.x", ax, "root.a.y", ay, "root.b.x", bx, "root.b.y", by)
        .forEach(
            (path, held) -> guarantees.add(path, gb(held), gb(25), path.equals("root." + exempt)));
    return guarantees;
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    // case, what a.x, a.y, b.x and b.y hold, who is exempt, GB that a.x needs, debts, its credit
    "a sibling owes its surplus, 0, 40, 0, 0, , 8, a.y=15, 10",
    "so does another branch, 0, 0, 70, 10, , 8, b.x=45 b=30, 25",
    "but not while that is within its guarantee, 0, 0, 50, 0, , 8, '', 25",
    "nor to a parent that would pass its own, 0, 45, 55, 5, , 8, a.y=20, 25",
    "a small surplus is ignored, 0, 27, 0, 0, , 8, '', 23",
    "an exempt leaf owes nothing, 0, 40, 0, 0, a.y, 8, '', 10",
    "and no one does beyond the guarantee, 20, 40, 40, 0, , 8, '', 5"
  })
  void debts(
      String name,
      long ax,
      long ay,
      long bx,
      long by,
      String exempt,
      long needed,
      String debts,
      long credit) {
    PreemptionBudget budget =
        holding(ax, ay, bx, by, exempt).budgetOf("root.a.x", gb(needed), gb(0));

    assertThat(
            budget.owed.entrySet().stream()
                .map(debt -> debt.getKey().substring("root.".length()) + "=" + debt.getValue()[0])
                .sorted()
                .collect(Collectors.joining(" ")))
        .isEqualTo(debts);
    assertThat(budget.credits.get("root.a.x")).isEqualTo(gb(credit));
  }

  @ParameterizedTest
  @CsvSource({"12, true", "20, false"})
  void aLeafLosesNoMoreThanItsParentOwes(long lacking, boolean possible) {
    PreemptionBudget budget = holding(0, 0, 60, 0, null).budgetOf("root.a.x", gb(lacking), gb(0));
    VictimChoice.Victim<String> each = new VictimChoice.Victim<>("c", "root.b.x", gb(4), 0, 1);

    assertThat(VictimChoice.of(gb(lacking), Collections.nCopies(15, each), budget.owed) != null)
        .isEqualTo(possible);
  }

  private static long[] gb(long amount) {
    return new long[] {amount};
  }
}

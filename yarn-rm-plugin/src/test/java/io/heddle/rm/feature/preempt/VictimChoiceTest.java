package io.heddle.rm.feature.preempt;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A container is written as its queue, GB and age: {@code a4@10}. */
class VictimChoiceTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    // case, GB lacking, containers, a's debt, b's debt, victims, work lost
    "the youngest, 8, a4@30 a4@10 a4@20, 64, 0, a4@10 a4@20, 120",
    "no more than needed, 8, a2@1 a8@5 a4@9, 64, 0, a8@5, 40",
    "no one where room is coming, 0, a4@1, 64, 0, '', 0",
    "only who owes, 4, b4@1 a4@9, 64, 0, a4@9, 36",
    "each queue up to its debt, 12, a4@1 a4@2 a4@3 b4@9, 8, 4, a4@1 a4@2 b4@9, 48",
    "the last may pass the debt, 8, a4@1 a4@2, 5, 0, a4@1 a4@2, 12",
    "too little is owed, 12, a4@1 a4@2 a4@3, 8, 0, , 0",
    "too little runs there, 12, a4@1, 64, 0, , 0"
  })
  void victims(
      String name, long lacking, String running, long a, long b, String expected, double lost) {
    List<VictimChoice.Victim<String>> candidates = new ArrayList<>();
    for (String one : running.split(" ")) {
      String[] parts = one.substring(1).split("@");
      candidates.add(
          new VictimChoice.Victim<>(
              one,
              one.substring(0, 1),
              new long[] {Long.parseLong(parts[0])},
              0,
              Long.parseLong(parts[1])));
    }

    VictimChoice<String> choice =
        VictimChoice.of(
            new long[] {lacking}, candidates, Map.of("a", new long[] {a}, "b", new long[] {b}));

    if (expected == null) {
      assertThat(choice).isNull();
    } else {
      assertThat(choice.victims.stream().map(one -> one.container).collect(Collectors.joining(" ")))
          .isEqualTo(expected);
      assertThat(choice.lostWork).isEqualTo(lost);
    }
  }

  @Test
  void aContainerWithoutTheLackingTypeIsSpared() {
    var plain = new VictimChoice.Victim<>("plain", "a", new long[] {4, 0}, 0, 1);
    var withGpu = new VictimChoice.Victim<>("gpu", "a", new long[] {4, 1}, 0, 9);

    assertThat(
            VictimChoice.of(
                    new long[] {-8, 1}, List.of(plain, withGpu), Map.of("a", new long[] {8, 1}))
                .victims)
        .containsExactly(withGpu);
  }

  @Test
  void theLessUrgentJobLosesFirstHoweverLongItHasRun() {
    var old = new VictimChoice.Victim<>("old", "a", new long[] {4}, 0, 900);
    var urgent = new VictimChoice.Victim<>("urgent", "a", new long[] {4}, 10, 1);
    Map<String, long[]> debts = Map.of("a", new long[] {64});

    VictimChoice<String> onMixedNode = VictimChoice.of(new long[] {4}, List.of(urgent, old), debts);
    VictimChoice<String> onOtherNode = VictimChoice.of(new long[] {4}, List.of(urgent), debts);

    assertThat(onMixedNode.victims).containsExactly(old);
    assertThat(VictimChoice.LEAST_HARM.compare(onMixedNode, onOtherNode)).isNegative();
  }

  @Test
  void aVictimOnAnotherNodeGivesOnlyTheHeadroomThatTheNodesOwnCannot() {
    var here = new VictimChoice.Victim<>("here", "a", new long[] {4}, 0, 900);
    here.frees = new long[] {4, 4};
    List<VictimChoice.Victim<String>> candidates = new ArrayList<>();
    for (int age = 1; age <= 3; age++) {
      var other = new VictimChoice.Victim<>("other" + age, "a", new long[] {4}, 0, age);
      other.frees = new long[] {0, 4};
      other.elsewhere = true;
      candidates.add(other);
    }
    candidates.add(here);

    assertThat(
            VictimChoice.of(new long[] {4, 8}, candidates, Map.of("a", new long[] {8}))
                .containers())
        .containsExactly("here", "other1");
  }

  @Test
  void aMarkedContainerGoesFirstAndNeedsNoDebt() {
    var young = new VictimChoice.Victim<>("young", "a", new long[] {4}, 0, 1);
    var marked = new VictimChoice.Victim<>("marked", "b", new long[] {4}, 0, 900);
    marked.marked = true;

    assertThat(
            VictimChoice.of(new long[] {4}, List.of(young, marked), Map.of("a", new long[] {4}))
                .containers())
        .containsExactly("marked");
  }
}

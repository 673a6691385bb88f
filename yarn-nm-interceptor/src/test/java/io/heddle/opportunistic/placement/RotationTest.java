package io.heddle.opportunistic.placement;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RotationTest {
  private final Rotation<Integer> rotation = new Rotation<>();

  @Test
  void membersAreHandedOutInTurn() {
    IntStream.range(0, 5).forEach(member -> rotation.put(member, List.of("all")));

    assertThat(rotation.next("all", 3)).containsExactly(0, 1, 2);
    rotation.put(3, List.of("all"));
    assertThat(rotation.next("all", 3)).containsExactly(3, 4, 0);
    assertThat(rotation.next("all", 99)).containsExactly(1, 2, 3, 4, 0);
  }

  @Test
  void aMemberMovesAndLeaves() {
    rotation.put(1, List.of("old", "all"));
    rotation.put(1, List.of("new", "all"));
    assertThat(rotation.next("old", 9)).isEmpty();
    assertThat(rotation.next("new", 9)).containsExactly(1);

    rotation.remove(1);

    assertThat(rotation.next("all", 9)).isEmpty();
    assertThat(rotation.members()).isEmpty();
  }
}

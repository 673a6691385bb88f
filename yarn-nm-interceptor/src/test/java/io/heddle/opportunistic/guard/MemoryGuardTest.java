package io.heddle.opportunistic.guard;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A node of 800 MB on a machine of 1,000, whose line is at 950. */
class MemoryGuardTest {
  private record One(String name, long usedMb, long ageMillis) implements MemoryGuard.Measured {
    @Override
    public int applicationPriority() {
      return 0;
    }

    @Override
    public int priority() {
      return 0;
    }

    @Override
    public boolean isRunning() {
      return true;
    }
  }

  private final MemoryGuard<One> guard = new MemoryGuard<>();
  private final List<One> borrowed =
      new ArrayList<>(List.of(new One("a", 1, 1), new One("b", 50, 2), new One("c", 50, 3)));

  private String look(long now, long machineMb, long containersMb) {
    guard.observe(1000, machineMb, now);
    return guard.choose(800, containersMb, borrowed, now).stream()
        .map(One::name)
        .collect(Collectors.joining());
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    // the machine before, ms ago; the machine and the containers now; victims
    "both fit,                       950, 100, 950, 800, ''",
    "the machine is over,            960, 100, 960, 700, b",
    "the containers are,             900, 100, 900, 860, bc",
    "a rise will cross the line,     860, 100, 900, 700, b",
    "a rise will stay under it,      880, 100, 900, 700, ''",
    "a rise long ago is none,        500, 300, 900, 700, ''",
    "all go if that is not enough,   900, 100, 900, 999, abc"
  })
  void chooses(String name, long before, long ago, long machine, long containers, String victims) {
    guard.observe(1000, before, -ago);
    assertThat(look(0, machine, containers)).isEqualTo(victims);
  }

  @Test
  void aVictimCountsAsGoneForASecondAndIsNeverChosenAgain() {
    assertThat(look(0, 960, 700)).isEqualTo("b");
    assertThat(look(500, 960, 700)).isEmpty();
    assertThat(look(1000, 960, 700)).isEqualTo("c");
  }

  @Test
  void aVictimThatHasLeftCountsNoLonger() {
    assertThat(look(0, 960, 700)).isEqualTo("b");
    borrowed.remove(1);
    assertThat(look(300, 960, 700)).isEqualTo("c");
  }
}

package io.heddle.tools.bench.stories;

import java.util.List;
import java.util.SplittableRandom;

/** The random choices of one story. */
public final class Dice {
  private final SplittableRandom random;

  public Dice(long seed) {
    random = new SplittableRandom(seed);
  }

  public boolean chance(int percent) {
    return random.nextInt(100) < percent;
  }

  /** Both ends included. */
  public int between(int least, int most) {
    return least + random.nextInt(Math.max(least, most) - least + 1);
  }

  public <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  public int anyOf(int... choices) {
    return choices[random.nextInt(choices.length)];
  }

  public String anyOf(String... choices) {
    return any(List.of(choices));
  }

  /** Gives the line this option, with a chance. */
  Line maybe(int percent, Line line, String option, Object value) {
    return chance(percent) ? line.with(option, value) : line;
  }
}

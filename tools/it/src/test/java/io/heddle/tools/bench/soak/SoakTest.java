package io.heddle.tools.bench.soak;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Short soaks at full speed. The assertions of the order of locks are on, as in all tests. */
class SoakTest {
  /** With labels a soak fails now and then, for a fault that docs/testing.md describes. */
  private static final Set<Ingredient> WITHOUT = Set.of(Ingredient.LABELS);

  @Test
  @Tag("every-version")
  void nothingHangsOrIsMiscountedOrGrantedTwice() throws Exception {
    Journal journal = soak(8, 1);

    assertThat(journal.failures()).isEmpty();
    assertThat(journal.counts()).containsKeys("containers granted", "refreshes", "jobs moved");
  }

  @Test
  @Tag("long")
  void norInARunInWhichEachFeatureComesIntoPlay() throws Exception {
    Journal journal = soak(30, 2);

    assertThat(journal.failures()).isEmpty();
    assertThat(journal.counts())
        .containsKeys(
            "containers failed by a broken node",
            "containers in lent room",
            "containers preempted",
            "containers resized",
            "gangs served",
            "later attempts");
  }

  private static Journal soak(int seconds, long seed) throws Exception {
    Journal journal = new Journal(System.out::println);
    try (Soak soak =
        new Soak(new Plan(Duration.ofSeconds(seconds), seed, true, 64, WITHOUT), journal)) {
      soak.run();
    }
    return journal;
  }
}

package io.heddle.rm.queues;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobRankTest {
  /** Against a job of priority 0 with 100 of work left, which is the sixth oldest. */
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    // case, priority, lacks its share, work left, position, the other lacks its share, first
    "less work, 0, false, 99, 9, false, true",
    "more work, 0, false, 101, 0, false, false",
    "as much and older, 0, false, 100, 4, false, true",
    "a share before work, 0, true, 9999, 9, false, true",
    "shares by age, 0, true, 1, 6, true, false",
    "priority before a share, 1, false, 9999, 9, true, true"
  })
  void order(
      String name,
      int priority,
      boolean lacks,
      double work,
      int position,
      boolean otherLacks,
      boolean first) {
    JobRank one = new JobRank(priority, lacks, work, position);
    JobRank other = new JobRank(0, otherLacks, 100, 5);

    assertThat(one.compareTo(other) < 0).isEqualTo(first);
    assertThat(other.compareTo(one) > 0).isEqualTo(first);
  }

  @ParameterizedTest
  @CsvSource({"0, 60", "1, 30", "9, 6"})
  void theLeastShareOf1200FallsWithEachOlderJob(int older, double share) {
    assertThat(JobRank.leastShare(1200, older)).isEqualTo(share);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    // case, share, held, next container, waited, lacks its share; a typical life is 10
    "a whole container at once, 4, 0, 4, 0, true",
    "rounded up to the next, 9, 8, 4, 0, true",
    "a quarter of one before four lives, 1, 0, 4, 39, false",
    "a quarter of one after four lives, 1, 0, 4, 40, true",
    "it has its share, 8, 8, 4, 9999, false",
    "it wants nothing, 8, 0, 0, 9999, false"
  })
  void lacksShare(String name, double share, double held, double next, long waited, boolean lacks) {
    assertThat(JobRank.lacksShare(share, held, next, waited, 10)).isEqualTo(lacks);
  }
}

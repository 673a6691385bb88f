package io.heddle.rm.queues;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobRankTest {
  /** Against a job of priority 0 with 100 of work left, which is the sixth oldest. */
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    // case, priority, standing, work left, position, the other's standing, first
    "less work, 0, BY_WORK, 99, 9, BY_WORK, true",
    "more work, 0, BY_WORK, 101, 0, BY_WORK, false",
    "as much and older, 0, BY_WORK, 100, 4, BY_WORK, true",
    "a share before work, 0, LACKS_SHARE, 9999, 9, BY_WORK, true",
    "shares by age, 0, LACKS_SHARE, 1, 6, LACKS_SHARE, false",
    "too much that is untried, 0, UNTRIED, 1, 0, BY_WORK, false",
    "priority before a share, 1, UNTRIED, 9999, 9, LACKS_SHARE, true"
  })
  void order(
      String name,
      int priority,
      JobRank.Standing standing,
      double work,
      int position,
      JobRank.Standing others,
      boolean first) {
    JobRank one = new JobRank(priority, standing, work, position);
    JobRank other = new JobRank(0, others, 100, 5);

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

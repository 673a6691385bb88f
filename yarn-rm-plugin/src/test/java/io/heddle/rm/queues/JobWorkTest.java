package io.heddle.rm.queues;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Containers have a size of 1, and the queue's typically live for 10. */
class JobWorkTest {
  private static final long TYPICAL = 10;

  /** A history lists what the job holds from each time on: {@code 4@0} is 4 from time 0. */
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    // case, history, waiting, life, work left
    "a new job has the queue's life, 0@0, 30, 10, 300",
    "waiting is no work, 0@0 0@500, 30, 10, 300",
    "what it holds is still to do, 4@0, 26, 10, 300",
    "short tasks: (9 x 2 + 10) / 10, 9@0 0@2, 100, 2.8, 280",
    "long tasks: (9 x 50 + 10) / 10, 9@0 0@50, 100, 46, 4600",
    "executors age: (9 x 1010 + 10) / 10, 9@0 9@1000, 1, 910, 9100",
    "in pieces: the 40 that it has had outweigh 1 x 10, 1@0 0@10 1@10 0@20 1@20 0@30 1@30 0@40, 1, 10, 40"
  })
  void workLeft(String name, String history, int waiting, double life, double left) {
    JobWork work = JobWork.begun(0, 0, 0, 0);
    for (String step : history.split(" ", -1)) {
      String[] parts = step.split("@", -1);
      long held = Long.parseLong(parts[0]);
      work = work.holding(Long.parseLong(parts[1]), held, (double) held);
    }

    assertThat(work.lifeMillis(TYPICAL, 1)).isCloseTo(life, within(1e-9));
    assertThat(work.left(waiting, life)).isCloseTo(left, within(1e-9));
  }

  @Test
  void aJobThatIsFirstSeenRunningHasItsContainersAges() {
    assertThat(JobWork.begun(5, 9, 9, 1000).lifeMillis(TYPICAL, 1)).isEqualTo(910);
  }

  @ParameterizedTest
  @CsvSource({"8, 8, 8", "8, 6, 4", "8, 4, 0", "8, 0, 0"})
  void whatItHoldsBeyondWhatHasEndedIsUntried(long first, long then, double untried) {
    JobWork work = JobWork.begun(0, first, (double) first, 0).holding(5, then, (double) then);

    assertThat(work.untried()).isEqualTo(untried);
  }
}

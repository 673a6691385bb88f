package io.heddle.rm.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A job holds 1 MB in one container from second 0, so its MB-seconds are its seconds. */
class JobRunTest {
  private static final Size ONE = new Size(1, 1, 0);

  private static JobLine line(String queue, long since, long at, Inherited... inherited) {
    return new JobLine(
        new Job("application_1_0001", "ada", "job", "YARN", List.of(), 0),
        queue,
        JobLine.RUNNING,
        since * 1000,
        at * 1000,
        1,
        Totals.held(ONE, (double) (at - since)),
        List.of(),
        Map.of("queue-limit", (at - since) / 10.0),
        new Preempted(at - since, 0, 0),
        List.of(inherited));
  }

  private static double held(JobLine... lines) {
    return new JobRun(List.of(lines)).totals.allocatedMbSeconds;
  }

  @Test
  void repeatedMissingAndShuffledLinesChangeNothing() {
    JobRun run = new JobRun(List.of(line("a", 0, 900), line("a", 0, 300), line("a", 0, 900)));
    assertThat(run.totals.allocatedMbSeconds).isEqualTo(900);
    assertThat(run.waitedSeconds).containsExactly(Map.entry("queue-limit", 90.0));
    assertThat(run.preempted.containers).isEqualTo(900);
  }

  @Test
  void eachQueueGetsItsOwnTime() {
    assertThat(new JobRun(List.of(line("a", 0, 100), line("b", 0, 130))).periods)
        .map(one -> one.queue + " " + one.totals.allocatedMbSeconds + " " + one.waitedSeconds)
        .containsExactly("a 100.0 10.0", "b 30.0 3.0");
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "the first crashed long after its last line, 300",
    "it wrote one as it stopped, 500",
    "it was cut off and counted on, 650"
  })
  void aFailoverAtSecond500LosesAndDoublesNothing(String story, long lastLine) {
    assertThat(held(line("a", 0, lastLine), line("a", 500, 700, new Inherited(ONE, 0))))
        .isCloseTo(700, within(1e-9));
  }

  @Test
  void withoutAnEarlierLineInheritedContainersCountFromTheirStart() {
    assertThat(held(line("a", 500, 700, new Inherited(ONE, 0)))).isEqualTo(700);
  }

  @Test
  void aContainerThatBeganInTheGapCountsOnlyFromThere() {
    Inherited late = new Inherited(new Size(1000, 1, 0), 490_000);
    assertThat(
            held(
                line("a", 0, 300),
                line("a", 500, 500),
                line("a", 500, 700, new Inherited(ONE, 0), late)))
        .isEqualTo(700 + 10 * 1000);
  }
}

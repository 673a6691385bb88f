package io.heddle.rm.history;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SizeAdviceTest {
  private static SizeAdvice advice(
      String type, Role role, long mb, long peakMb, double measured, long outOfMemory, long step) {
    Totals totals = new Totals(1000, 1, 0, 1000 * measured, 1, 1, 1);
    SizeUse use = new SizeUse(role, new Size(mb, 1, 0), 5, outOfMemory, totals, peakMb, 1);
    return JobSizes.NONE.plus(List.of(use), true).advice(type, step).get(0);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # The peak and a quarter, rounded up; Spark's heap and its overhead fill that.
          SPARK     | TASK   | 22528 | 8000 | 1024 | 10240 | {spark.executor.memory=9309m}
          spark     | MASTER |  4096 | 1000 |    1 |  1408 | {spark.driver.memory=1024m}
          SPARK     | TASK   |  4096 |  100 |    1 |   896 | {spark.executor.memory=512m}
          TEZ       | TASK   |  4096 | 1000 |  512 |  1536 | {tez.task.resource.memory.mb=1536}
          TEZ       | MASTER |  4096 | 1000 |   32 |  1280 | {tez.am.resource.memory.mb=1280}
          MAPREDUCE | MAP    |  4096 |  700 | 1024 |  1024 | {mapreduce.map.memory.mb=1024}
          MAPREDUCE | REDUCE |  4096 |  900 | 1024 |  2048 | {mapreduce.reduce.memory.mb=2048}
          MAPREDUCE | MASTER |  2048 |  400 | 1024 |  1024 | {yarn.app.mapreduce.am.resource.mb=1024, yarn.app.mapreduce.am.command-opts=-Xmx819m}
          YARN      | TASK   |  4096 |  700 | 1024 |  1024 | {}
          """)
  void namesTheSizeAndItsKeys(
      String type, Role role, long mb, long peak, long step, long advised, String settings) {
    SizeAdvice advice = advice(type, role, mb, peak, 1, 0, step);
    assertThat(advice.advisedMb).isEqualTo(advised);
    assertThat(advice.settings).hasToString(settings);
  }

  @ParameterizedTest
  @CsvSource({
    "3000, 1, 0, No smaller size",
    "5000, 1, 0, No smaller size",
    "500, 0.4, 0, Less than half",
    "0, 0, 0, No NodeManager",
    "500, 1, 2, 2 of these ran out of memory"
  })
  void saysWhyThereIsNone(long peak, double measured, long outOfMemory, String why) {
    SizeAdvice advice = advice("TEZ", Role.TASK, 4096, peak, measured, outOfMemory, 1);
    assertThat(advice.advisedMb).isNull();
    assertThat(advice.settings).isEmpty();
    assertThat(advice.text).contains(why);
  }

  private static List<SizeUse> run(Role role, long mb, long peakMb, long outOfMemory) {
    Totals totals = new Totals(1000, 1, 0, 1000, 1, 1, 1);
    return List.of(new SizeUse(role, new Size(mb, 1, 0), 5, outOfMemory, totals, peakMb, 1));
  }

  @ParameterizedTest
  @CsvSource({
    "TASK,    2048,  900, 1, 2560",
    "TASK,    4096, 4000, 0, 5120",
    "TASK,    7168,  900, 1,",
    "TASK,   16384, 9000, 1, 1280",
    "MASTER,  2048,  900, 1, 1280"
  })
  void doesNotLeadBackToASizeThatWasTooSmall(
      Role role, long mb, long peak, long outOfMemory, Long advised) {
    JobSizes sizes =
        JobSizes.NONE
            .plus(run(role, mb, peak, outOfMemory), false)
            .plus(run(Role.TASK, 8192, 1000, 0), true);
    assertThat(sizes.advice("TEZ", 1).get(1).advisedMb).isEqualTo(advised);
  }

  @Test
  void doubtsThePeakUntilARunHasSucceeded() {
    List<SizeUse> run = run(Role.TASK, 8192, 300, 0);
    JobSizes failedTwice = JobSizes.NONE.plus(run, false).plus(run, false);
    assertThat(failedTwice.advice("SPARK", 1).get(0).text).contains("may be too low");
    assertThat(failedTwice.plus(run, true).plus(run, false).advice("SPARK", 1).get(0).text)
        .doesNotContain("may be too low")
        .contains("on top of this heap");
  }

  @Test
  void sparkAsksForNoMoreThanIsAdvisedAndItsHeapHoldsThePeak() {
    for (long peak = 1; peak < 100_000; peak += 37) {
      SizeAdvice advice = advice("SPARK", Role.TASK, 1 << 20, peak, 1, 0, 1);
      long heap = Long.parseLong(advice.settings.values().iterator().next().replace("m", ""));
      assertThat(heap).isGreaterThanOrEqualTo(peak);
      assertThat(heap + Math.max(384, heap / 10)).isLessThanOrEqualTo(advice.advisedMb);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "Billing 2027-01-02T03:00, billing #t#",
    "HIVE-0f8fad5b-d9cb-469f-a165-70867728950e, hive-#",
    "HIVE-deadbeef-d9cb-469f-a165-70867728950e, hive-#",
    "load_20270102_a1b2c3d4e5, load_#",
    "facade decade, facade decade"
  })
  void runsOfOneJobShareAName(String name, String recurring) {
    assertThat(new Job("id", "ada", name, "TEZ", List.of(), 0).recurringName())
        .isEqualTo(recurring);
  }
}

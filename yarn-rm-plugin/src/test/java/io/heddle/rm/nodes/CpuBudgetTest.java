package io.heddle.rm.nodes;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.rm.nodes.CpuBudget.Use;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CpuBudgetTest {
  private static final long MILLI = 1_000_000;

  private final CpuBudget budget = new CpuBudget();

  @Test
  void aLoneWorkerRestsFortyTimesAsLongAsItHasWorked() {
    assertThat(budget.charge(Use.SURVEYS, "survey", 10 * MILLI, 1000)).isEqualTo(1400);
    assertThat(budget.charge(Use.SURVEYS, "survey", 10 * MILLI, 1010)).isEqualTo(1800);
    assertThat(budget.charge(Use.RETRIES, "job", 10 * MILLI, 5000)).isEqualTo(5400);
  }

  @Test
  void aDearJobSlowsItsOwnRetriesAndHardlyAnyOthers() {
    long last = 0;
    for (int ask = 0; ask < 2000; ask++) {
      last = budget.charge(Use.RETRIES, "dear", MILLI, 0);
    }

    assertThat(last).isEqualTo(60_000);
    assertThat(budget.charge(Use.RETRIES, "cheap", MILLI, 0)).isEqualTo(80);
    assertThat(budget.charge(Use.SURVEYS, "survey", 10 * MILLI, 0)).isEqualTo(800);
  }

  @ParameterizedTest
  @CsvSource({"1, 0", "1, 1", "30, 1", "200, 2"})
  void allTogetherTakeAFortiethOfTheTime(int jobs, int reviews) {
    long[] next = new long[jobs + reviews];
    long spent = 0;
    for (long now = 0; now < 400_000; now += 5) {
      for (int worker = 0; worker < next.length; worker++) {
        if (now >= next[worker]) {
          int millis = 1 + worker % 3;
          Use use = worker < jobs ? Use.RETRIES : Use.REVIEWS;
          next[worker] = budget.charge(use, worker, millis * MILLI, now);
          spent += now >= 100_000 ? millis : 0;
        }
      }
    }

    assertThat(spent / 300_000.0).isBetween(0.022, 0.028);
  }
}

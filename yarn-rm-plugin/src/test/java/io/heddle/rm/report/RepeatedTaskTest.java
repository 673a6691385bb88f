package io.heddle.rm.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class RepeatedTaskTest {
  private final RepeatedTask timer = new RepeatedTask("test", "count", () -> 0);
  private final AtomicInteger runs = new AtomicInteger();

  @AfterEach
  void stop() {
    timer.stop();
  }

  @Test
  void aRunOutlastsItsCallersPatienceAndIsSharedWithTheNext() {
    Semaphore gate = new Semaphore(0);
    Runnable slow =
        () -> {
          gate.acquireUninterruptibly();
          runs.incrementAndGet();
        };

    timer.runNow(slow, () -> false);
    assertThat(runs).hasValue(0);

    timer.runNow(
        () -> runs.addAndGet(100),
        () -> {
          gate.release();
          return true;
        });
    assertThat(runs).hasValue(1);
  }

  @Test
  void aFailureReachesTheCaller() {
    assertThatThrownBy(() -> timer.runNow(() -> Integer.parseInt("x"), () -> true))
        .hasMessage("Heddle could not count")
        .hasCauseInstanceOf(NumberFormatException.class);
  }

  @Test
  void nothingRunsAfterTheStop() {
    timer.stop();
    timer.runNow(runs::incrementAndGet, () -> true);
    assertThat(runs).hasValue(0);
  }
}

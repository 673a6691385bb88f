package io.heddle.rm.report;

import io.heddle.common.log.ThrottledLog;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;
import org.apache.hadoop.classification.InterfaceAudience;

/** Keeps a report up to date on a daemon thread of its own. A run that fails is logged. */
@InterfaceAudience.Private
public final class RepeatedTask {
  private final ScheduledExecutorService timer;
  private final String purpose;
  private final ThrottledLog failures;

  /** {@code purpose} follows the words "could not". */
  public RepeatedTask(String threadName, String purpose, LongSupplier millis) {
    this.timer =
        Executors.newSingleThreadScheduledExecutor(
            new BasicThreadFactory.Builder().namingPattern(threadName).daemon(true).build());
    this.purpose = purpose;
    this.failures = new ThrottledLog(SchedulerLog.LOG, millis);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The task throws nothing, and ends with the timer.
  public void start(Runnable task, long intervalMillis) {
    Runnable guarded =
        () -> {
          try {
            task.run();
          } catch (RuntimeException e) {
            failures.warn(() -> "Heddle could not " + purpose, e);
          }
        };
    timer.scheduleWithFixedDelay(guarded, intervalMillis, intervalMillis, TimeUnit.MILLISECONDS);
  }

  public void stop() {
    timer.shutdownNow();
  }
}

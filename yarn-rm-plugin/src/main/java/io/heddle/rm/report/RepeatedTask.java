package io.heddle.rm.report;

import io.heddle.common.log.ThrottledLog;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;
import org.apache.hadoop.classification.InterfaceAudience;

/** Keeps a report up to date on a daemon thread of its own. A run that fails is logged. */
@InterfaceAudience.Private
public final class RepeatedTask {
  private static final long LOOK_MILLIS = 20;

  private final ScheduledExecutorService timer;
  private final String purpose;
  private final ThrottledLog failures;
  private Future<?> outOfTurn = CompletableFuture.completedFuture("none yet");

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

  /**
   * Has the timer's thread run a task out of turn, and waits for it while the caller is patient.
   * Callers who come before it has ended share that run.
   */
  public void runNow(Runnable task, BooleanSupplier patient) {
    Future<?> run;
    synchronized (this) {
      if (timer.isShutdown()) {
        return;
      } else if (outOfTurn.isDone()) {
        outOfTurn = timer.submit(task);
      }
      run = outOfTurn;
    }
    boolean ended = false;
    while (!ended && patient.getAsBoolean() && !timer.isShutdown()) {
      ended = await(run);
    }
  }

  /** Waits a moment, and says whether to stop waiting. */
  private boolean await(Future<?> run) {
    try {
      run.get(LOOK_MILLIS, TimeUnit.MILLISECONDS);
      return true;
    } catch (TimeoutException stillRunning) {
      return false;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return true;
    } catch (ExecutionException e) {
      throw new IllegalStateException("Heddle could not " + purpose, e.getCause());
    }
  }

  public synchronized void stop() {
    timer.shutdownNow();
  }
}

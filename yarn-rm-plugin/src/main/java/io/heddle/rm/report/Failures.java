package io.heddle.rm.report;

import io.heddle.common.log.ThrottledLog;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.metrics2.lib.MutableCounterLong;

/** One kind of exception that the scheduler survives: each is counted, and one a minute logged. */
@InterfaceAudience.Private
public final class Failures {
  private final MutableCounterLong counter;
  private final ThrottledLog log;

  public Failures(MutableCounterLong counter, LongSupplier millis) {
    this.counter = counter;
    this.log = new ThrottledLog(SchedulerLog.LOG, millis);
  }

  /** Only a lack of memory is passed on. */
  public void report(Supplier<String> message, Throwable failure) {
    if (failure instanceof OutOfMemoryError) {
      throw (OutOfMemoryError) failure;
    }
    counter.incr();
    log.warn(message, failure);
  }
}

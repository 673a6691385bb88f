package io.heddle.opportunistic.hadoop;

import java.util.function.LongSupplier;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.util.Time;

/** The time. Each half is handed one, and reads no other. */
@InterfaceAudience.Private
public final class Clock {
  public static final Clock SYSTEM = new Clock(Time::monotonicNow);

  private final LongSupplier monotonicMillis;

  public Clock(LongSupplier monotonicMillis) {
    this.monotonicMillis = monotonicMillis;
  }

  /** For ages and intervals. */
  public long monotonicMillis() {
    return monotonicMillis.getAsLong();
  }

  /** For tokens, which Hadoop judges by the real date even in a simulation. */
  public long wallMillis() {
    return Time.now();
  }
}

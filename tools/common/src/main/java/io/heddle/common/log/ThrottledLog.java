package io.heddle.common.log;

import java.util.function.BiConsumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/** One kind of message, logged at most once a minute however often it occurs. Thread-safe. */
@InterfaceAudience.Private
public final class ThrottledLog {
  private static final long INTERVAL_MILLIS = 60_000;

  private final Logger log;
  private final LongSupplier millis;
  private long quietUntil = Long.MIN_VALUE;
  private long suppressed;

  /** Logs to {@code log}, by a monotonic clock. */
  public ThrottledLog(Logger log, LongSupplier millis) {
    this.log = log;
    this.millis = millis;
  }

  /** Logs a warning if one is due. The message is built only then. */
  public void warn(Supplier<String> message, @Nullable Throwable cause) {
    write(message, cause, log::warn);
  }

  /** As {@link #warn}, at the level of an error. */
  public void error(Supplier<String> message, @Nullable Throwable cause) {
    write(message, cause, log::error);
  }

  private synchronized void write(
      Supplier<String> message,
      @Nullable Throwable cause,
      BiConsumer<String, @Nullable Throwable> level) {
    long now = millis.getAsLong();
    if (now < quietUntil) {
      suppressed++;
      return;
    }
    String more = suppressed == 0 ? "" : " (" + suppressed + " more since the last such warning)";
    level.accept(message.get() + more, cause);
    quietUntil = now + INTERVAL_MILLIS;
    suppressed = 0;
  }
}

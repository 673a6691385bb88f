package io.heddle.rm;

import java.util.function.Supplier;
import org.apache.hadoop.util.Time;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One kind of warning, logged at most once a minute however often it occurs. Thread-safe. */
final class Warning {
  private static final Logger LOG = LoggerFactory.getLogger(HeddleScheduler.class);
  private static final long INTERVAL_MILLIS = 60_000;
  private static final int LONGEST_SHOWN = 200;

  private long quietUntil = Long.MIN_VALUE;
  private long suppressed;

  synchronized void log(Supplier<String> message, @Nullable Throwable cause) {
    long now = Time.monotonicNow();
    if (now < quietUntil) {
      suppressed++;
      return;
    }
    String more = suppressed == 0 ? "" : " (" + suppressed + " more since the last such warning)";
    LOG.warn(message.get() + more, cause);
    quietUntil = now + INTERVAL_MILLIS;
    suppressed = 0;
  }

  /** A user's text, made unable to forge or flood a log line. */
  static String printable(String text) {
    String shown = text.length() > LONGEST_SHOWN ? text.substring(0, LONGEST_SHOWN) + "..." : text;
    return shown.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", "?");
  }
}

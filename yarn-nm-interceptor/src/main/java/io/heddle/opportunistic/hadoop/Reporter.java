package io.heddle.opportunistic.hadoop;

import io.heddle.opportunistic.wire.Envelope;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.metrics2.MetricsSource;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.slf4j.Logger;

/** One half's log lines and its metrics2 source. Thread-safe. */
@InterfaceAudience.Private
public final class Reporter {
  private static final long QUIET_MILLIS = 60_000;
  private static final int MAX_DETAIL = 2000;

  private final Logger log;
  private final LongSupplier clockMillis;
  private final Map<String, Long> lastWarned = new HashMap<>();

  public Reporter(Logger log, LongSupplier clockMillis) {
    this.log = log;
    this.clockMillis = clockMillis;
  }

  /** Shows a source at /jmx, in place of that of a ResourceManager that was active before. */
  public static synchronized void register(String name, String description, MetricsSource source) {
    DefaultMetricsSystem.instance().unregisterSource(name);
    DefaultMetricsSystem.instance().register(name, description, source);
  }

  /** Logs the start-up line. */
  public void started(String half, String settings) {
    String version = Reporter.class.getPackage().getImplementationVersion();
    log.info(
        "Heddle opportunistic {} {} (messages version {}) started with {}",
        half,
        version == null ? "unpackaged" : version,
        Envelope.VERSION,
        settings);
  }

  /**
   * Warns, at most once a minute for each headline.
   *
   * @param headline one of a fixed set of texts
   * @param detail may hold a user's text
   */
  public void warn(String headline, Object detail) {
    if (isDue(headline, QUIET_MILLIS)) {
      log.warn("{}: {}", headline, oneLine(detail));
    }
  }

  /** As {@link #warn}, but once only. */
  public void warnOnce(String headline, Object detail) {
    if (isDue(headline, Long.MAX_VALUE)) {
      log.warn("{}: {}", headline, oneLine(detail));
    }
  }

  /** Reports a fault with its stack trace, at most once a minute for each headline. */
  public void fault(String headline, Throwable cause) {
    if (isDue(headline, QUIET_MILLIS)) {
      log.error(headline, cause);
    }
  }

  /** A text that can neither forge a log line nor flood one. */
  public static String oneLine(Object detail) {
    String text = detail.toString();
    return text.substring(0, Math.min(text.length(), MAX_DETAIL))
        .replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", "?");
  }

  private synchronized boolean isDue(String headline, long quietMillis) {
    long now = clockMillis.getAsLong();
    Long last = lastWarned.get(headline);
    if (last != null && now - last < quietMillis) {
      return false;
    }
    lastWarned.put(headline, now);
    return true;
  }
}

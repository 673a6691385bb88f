package io.heddle.opportunistic.hadoop;

import io.heddle.common.log.LogText;
import io.heddle.common.log.ThrottledLog;
import io.heddle.opportunistic.wire.Envelope;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.metrics2.MetricsSource;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.slf4j.Logger;

/** One half's log lines and its metrics2 source. Thread-safe. */
@InterfaceAudience.Private
public final class Reporter {
  private static final int MAX_DETAIL = 2000;

  private final Logger log;
  private final Clock clock;
  private final Map<String, ThrottledLog> byHeadline = new ConcurrentHashMap<>();
  private final Set<String> warnedOnce = ConcurrentHashMap.newKeySet();

  public Reporter(Logger log, Clock clock) {
    this.log = log;
    this.clock = clock;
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
    throttled(headline).warn(() -> headline + ": " + oneLine(detail), null);
  }

  /** As {@link #warn}, but once only. */
  public void warnOnce(String headline, Object detail) {
    if (warnedOnce.add(headline)) {
      warn(headline, detail);
    }
  }

  /** Reports a fault with its stack trace, at most once a minute for each headline. */
  public void fault(String headline, Throwable cause) {
    throttled(headline).error(() -> headline, cause);
  }

  /** A text that can neither forge a log line nor flood one. */
  public static String oneLine(Object detail) {
    return LogText.printable(detail.toString(), MAX_DETAIL);
  }

  private ThrottledLog throttled(String headline) {
    return byHeadline.computeIfAbsent(
        headline, unused -> new ThrottledLog(log, clock::monotonicMillis));
  }
}

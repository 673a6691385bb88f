package io.heddle.rm.engine;

import io.heddle.rm.config.SchedulerSettings;
import io.heddle.rm.placement.Advice;
import io.heddle.rm.placement.Cause;
import io.heddle.rm.placement.Reason;
import io.heddle.rm.report.SchedulerLog;
import io.heddle.rm.report.SchedulerMetrics;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.metrics2.lib.MutableGaugeLong;
import org.jspecify.annotations.Nullable;

/**
 * Says who places containers: Heddle's passes, or Hadoop's own loop on each heartbeat. While Hadoop
 * does, Heddle only keeps its tables true, so that it can take over again at any moment.
 */
@InterfaceAudience.Private
public final class OffSwitch {
  /** It switches itself off once so many passes in a row have failed, over so long a time. */
  private static final int FAILED_PASSES = 5;

  private static final long FAILING_MILLIS = 10_000;

  private static final String KEY = SchedulerSettings.PREFIX + SchedulerSettings.ENABLED.key();

  private final MutableGaugeLong offGauge;
  private final MutableGaugeLong failedGauge;

  /** Null while Heddle is on. */
  private volatile @Nullable Reason off;

  private int failedPasses;
  private long failingSince;

  public OffSwitch(SchedulerMetrics metrics) {
    offGauge = metrics.gauge("SwitchedOff", "1 while Hadoop's own loop places containers");
    failedGauge =
        metrics.gauge("SwitchedOffByFailures", "1 if that is because passes kept failing");
  }

  /** Needs no lock. */
  public boolean isOn() {
    return off == null;
  }

  /** Null while Heddle is on. Needs no lock. */
  public @Nullable Reason whyOff() {
    return off;
  }

  /** Any refresh follows the setting, and so ends a switch that failures have caused. */
  void configure(SchedulerSettings settings) {
    failedPasses = 0;
    failedGauge.set(0);
    if (!settings.get(SchedulerSettings.ENABLED)) {
      SchedulerLog.LOG.warn(switchOff("Heddle is switched off."));
    } else if (!isOn()) {
      off = null;
      offGauge.set(0);
      SchedulerLog.LOG.info("Heddle places containers again");
    }
  }

  void passEnded(boolean failed, long now) {
    failedPasses = failed ? failedPasses + 1 : 0;
    failingSince = failedPasses == 1 ? now : failingSince;
    if (failedPasses >= FAILED_PASSES && now - failingSince >= FAILING_MILLIS && isOn()) {
      failedGauge.set(1);
      SchedulerLog.LOG.error(
          switchOff(
              "Heddle has switched itself off until the next refresh, because its passes kept failing."));
    }
  }

  private String switchOff(String why) {
    String text = why + " Hadoop's own loop places containers.";
    off = new Reason(Cause.OFF, text, Advice.set(KEY, true));
    offGauge.set(1);
    return text;
  }
}

package io.heddle.rm.scaling;

import io.heddle.rm.nodes.Clock;
import io.heddle.rm.report.SchedulerLog;
import io.heddle.rm.report.SchedulerMetrics;
import java.util.Map;
import java.util.Timer;
import java.util.TimerTask;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;

/**
 * Surveys the hosts for each REST call, and now and then for the metrics. A reader of metrics must
 * not do that itself: it holds a lock that Hadoop takes while it holds an application's.
 */
@InterfaceAudience.Private
public final class ScalingAdvice {
  private static final long INTERVAL_MILLIS = 30_000;

  private final CapacityScheduler scheduler;
  private final SchedulerMetrics metrics;
  private final Clock clock;
  private final Timer timer = new Timer("heddle-host-survey", /* isDaemon= */ true);

  /** Starts the surveys. */
  public ScalingAdvice(CapacityScheduler scheduler, SchedulerMetrics metrics, Clock clock) {
    this.scheduler = scheduler;
    this.metrics = metrics;
    this.clock = clock;
    timer.schedule(
        new TimerTask() {
          @Override
          public void run() {
            try {
              survey();
            } catch (RuntimeException e) {
              SchedulerLog.LOG.warn("Heddle could not survey the hosts for its metrics", e);
            }
          }
        },
        INTERVAL_MILLIS,
        INTERVAL_MILLIS);
  }

  public void stop() {
    timer.cancel();
  }

  /** Returns a fresh survey as maps, lists and plain values. */
  public Map<String, Object> toJson() {
    return survey().toJson();
  }

  /** One at a time, so that many callers cannot take more than one core. */
  private synchronized HostSurvey survey() {
    HostSurvey survey = new HostSurvey(scheduler, clock);
    metrics.emptyHosts.set(survey.empty.size());
    metrics.shuffleOnlyHosts.set(survey.shuffleOnly.size());
    metrics.drainableHosts.set(
        (int) survey.inUse.stream().filter(host -> host.masters == 0).count());
    metrics.hostsNeeded.set(survey.hostsNeeded());
    return survey;
  }
}

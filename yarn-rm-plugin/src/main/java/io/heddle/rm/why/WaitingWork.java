package io.heddle.rm.why;

import io.heddle.common.log.ThrottledLog;
import io.heddle.rm.gang.Gangs;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.queues.SchedulerParts;
import io.heddle.rm.report.SchedulerLog;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.metrics2.lib.MutableGaugeInt;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceUsage;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.jspecify.annotations.Nullable;

/**
 * Says why applications wait: on request, and every few seconds in the gauges and the diagnostics.
 * Surveys are spaced by what they cost, so no amount of asking takes much from scheduling.
 */
@InterfaceAudience.Private
public final class WaitingWork {
  private static final long INTERVAL_MILLIS = 5000;

  /** A survey stands for so many times its cost, unasked and when asked for. */
  private static final int REST_PER_WORK = 200;

  private static final int ASKED_REST_PER_WORK = 40;

  /** Nobody is made to wait for a new survey if the last one took longer than this. */
  private static final long LONGEST_ASKED_NANOS = TimeUnit.MILLISECONDS.toNanos(400);

  private static final long STRETCH_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
  private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

  /** Costs are in CPU time, so that a pause of the collector does not put the next survey off. */
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  private final SchedulerParts parts;
  private final Gangs gangs;
  private final Lock lock;
  private final WaitNotes notes = new WaitNotes();
  private final Map<Cause, MutableGaugeInt> gauges = new EnumMap<>(Cause.class);
  private final ThrottledLog failures;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(
          task -> {
            Thread thread = new Thread(task, "heddle-waiting-survey");
            thread.setDaemon(true);
            return thread;
          });

  private volatile @Nullable Result latest;

  public WaitingWork(SchedulerParts parts, Gangs gangs, Lock lock) {
    this.parts = parts;
    this.gangs = gangs;
    this.lock = lock;
    this.failures = new ThrottledLog(SchedulerLog.LOG, parts.clock::millis);
    for (Cause cause : Cause.values()) {
      gauges.put(cause, parts.metrics.waitingAsksGauge(cause.key()));
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The task throws nothing, and ends with the timer.
  public void start() {
    timer.scheduleWithFixedDelay(
        this::surveyIfDue, INTERVAL_MILLIS, INTERVAL_MILLIS, TimeUnit.MILLISECONDS);
  }

  public void stop() {
    timer.shutdownNow();
  }

  /** All that waits, as of a moment ago. */
  public WaitingReport report() {
    return recent().report;
  }

  /** What one application waits for now; null if the scheduler has no attempt of it. */
  public @Nullable WaitingApplication explain(ApplicationId id) {
    SchedulerApplication<FiCaSchedulerApp> known =
        parts.scheduler.getSchedulerApplications().get(id);
    FiCaSchedulerApp app = known == null ? null : known.getCurrentAppAttempt();
    if (app == null) {
      return null;
    }
    ResourceUsage usage = app.getAppAttemptResourceUsage();
    List<String> partitions =
        parts.scheduler.getRootQueue().getNodeLabelsForQueue().stream()
            .filter(one -> Amounts.isAnyAboveZero(usage.getPending(one)))
            .collect(Collectors.toList());
    Result result = recent();
    Survey old = result.survey;
    // Only a survey knows who is ahead of a newcomer.
    Survey order =
        partitions.stream().allMatch(one -> old.aheadOf(app, one) != null)
            ? old
            : renew(result).survey;
    List<WaitingAsk> asks = new ArrayList<>();
    lock.lock();
    try {
      Diagnosis diagnosis = new Diagnosis(parts, gangs);
      for (String partition : partitions) {
        Ahead ahead = order.aheadOf(app, partition);
        asks.addAll(diagnosis.of(app, partition, ahead == null ? Ahead.NOBODY : ahead).keySet());
      }
    } finally {
      lock.unlock();
    }
    return order.describe(app, asks);
  }

  private Result recent() {
    Result result = latest;
    return result != null
            && (result.costNanos > LONGEST_ASKED_NANOS
                || result.stands(ASKED_REST_PER_WORK, parts.clock.nanos()))
        ? result
        : renew(result);
  }

  private void surveyIfDue() {
    try {
      Result result = latest;
      if (result == null || !result.stands(REST_PER_WORK, parts.clock.nanos())) {
        renew(result);
      }
    } catch (RuntimeException e) {
      failures.warn(() -> "Heddle could not work out why applications wait", e);
    }
  }

  /** Those who ask during a survey share its result. */
  private synchronized Result renew(@Nullable Result outdated) {
    Result result = latest;
    if (result == null || result.equals(outdated)) {
      result = survey();
      latest = result;
      publish(result.report);
    }
    return result;
  }

  private Result survey() {
    Survey survey = null;
    long cpuBefore = THREADS.getCurrentThreadCpuTime();
    while (true) {
      lock.lock();
      try {
        long start = parts.clock.nanos();
        survey = survey == null ? new Survey(parts, gangs, notes) : survey;
        boolean more = survey.advance();
        while (more && parts.clock.nanos() - start < STRETCH_NANOS) {
          more = survey.advance();
        }

        if (!more) {
          notes.removeStale();
          break;
        }
      } finally {
        lock.unlock();
      }
      // The lock is not fair: taken again at once, it would let no one else in.
      LockSupport.parkNanos(PAUSE_NANOS);
    }
    return new Result(survey, THREADS.getCurrentThreadCpuTime() - cpuBefore, parts.clock.nanos());
  }

  private void publish(WaitingReport report) {
    Map<Cause, Integer> counts = new EnumMap<>(Cause.class);
    report.applications.forEach(
        app -> app.asks.forEach(ask -> counts.merge(ask.cause, ask.asks, Integer::sum)));
    gauges.forEach((cause, gauge) -> gauge.set(counts.getOrDefault(cause, 0)));
    parts.metrics.waitingAsks.set(counts.values().stream().mapToInt(Integer::intValue).sum());
    parts.metrics.oldestWaitingAsk.set(
        report.applications.isEmpty()
            ? 0
            : TimeUnit.MILLISECONDS.toSeconds(report.applications.get(0).ageMillis));
  }

  /** A finished survey. */
  private static final class Result {
    final Survey survey;
    final WaitingReport report;
    final long costNanos;
    final long endedAt;

    Result(Survey survey, long costNanos, long endedAt) {
      this.survey = survey;
      this.report = survey.report();
      this.costNanos = costNanos;
      this.endedAt = endedAt;
    }

    boolean stands(int restPerWork, long now) {
      return now - endedAt < costNanos * restPerWork;
    }
  }
}

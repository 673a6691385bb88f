package io.heddle.rm.explain;

import static java.util.Objects.requireNonNull;

import io.heddle.rm.engine.ActivityRecorder;
import io.heddle.rm.engine.Ask;
import io.heddle.rm.engine.Features;
import io.heddle.rm.hadoop.Diagnostics;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.CpuBudget;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.SchedulerLock;
import io.heddle.rm.placement.Cause;
import io.heddle.rm.placement.Reason;
import io.heddle.rm.queues.QueueOrder;
import io.heddle.rm.report.RepeatedTask;
import io.heddle.rm.report.SchedulerMetrics;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.metrics2.lib.MutableGaugeLong;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.jspecify.annotations.Nullable;

/**
 * Says why applications wait: on request, and every few seconds in the gauges and the diagnostics.
 * Surveys draw on the {@link CpuBudget}, so no amount of asking takes much from scheduling.
 */
@InterfaceAudience.Private
public final class WaitingWork {
  private static final long INTERVAL_MILLIS = 5000;

  /** When nobody asks for one, a survey stands so many times as long as the budget demands. */
  private static final int UNASKED_RESTS = 5;

  /** A report waits no longer for a new survey, and not at all if the last one took longer. */
  private static final long LONGEST_ASKED_NANOS = TimeUnit.MILLISECONDS.toNanos(400);

  private static final long STRETCH_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
  private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

  private final CapacityScheduler scheduler;
  private final NodeTable nodes;
  private final Diagnosis diagnosis;
  private final Features features;

  /** Every cause that there is, in order. */
  public final List<Cause> causes;

  private final SchedulerLock lock;
  private final Clock clock;
  private final CpuBudget budget;

  private final WaitNotes notes;
  private final Map<Cause, MutableGaugeLong> gauges = new HashMap<>();
  private final MutableGaugeLong waitingAsks;
  private final MutableGaugeLong oldestWaitingAsk;
  private final MutableGaugeLong mastersWithoutANode;

  private final RepeatedTask timer;

  private volatile @Nullable Result latest;

  public WaitingWork(
      CapacityScheduler scheduler,
      NodeTable nodes,
      Diagnosis diagnosis,
      Features features,
      SchedulerLock lock,
      CpuBudget budget,
      SchedulerMetrics metrics,
      Clock clock) {
    this.budget = budget;
    this.notes =
        new WaitNotes(
            scheduler
                .getRMContext()
                .getYarnConfiguration()
                .getBoolean(
                    YarnConfiguration.YARN_ACL_ENABLE, YarnConfiguration.DEFAULT_YARN_ACL_ENABLE));
    this.scheduler = scheduler;
    this.nodes = nodes;
    this.diagnosis = diagnosis;
    this.features = features;
    this.causes = features.causes();
    this.lock = lock;
    this.clock = clock;
    Diagnostics.clearOnUnregistering(
        scheduler.getRMContext(), id -> notes.unregistered(scheduler.getApplicationAttempt(id)));
    this.timer =
        new RepeatedTask("heddle-waiting-survey", "work out why applications wait", clock::millis);
    this.waitingAsks = metrics.gauge("WaitingAsks", "Asks that wait for containers");
    this.mastersWithoutANode =
        metrics.gauge(
            "MastersWithoutNode",
            "ApplicationMasters that a rule or a plugin keeps off every node");
    this.oldestWaitingAsk =
        metrics.gauge(
            "OldestWaitingAskSeconds", "The longest that an ask has gone without a container");
    for (Cause cause : causes) {
      gauges.put(
          cause, metrics.gauge("WaitingAsksByCause." + cause.key, "Asks that wait for this cause"));
    }
  }

  public void start() {
    timer.start(this::surveyIfDue, INTERVAL_MILLIS);
  }

  public void stop() {
    timer.stop();
  }

  /** All that waits, as of a moment ago. */
  public WaitingReport report() {
    return recent().report;
  }

  /** Like {@link #explain} while the budget allows, and otherwise as of the latest survey. */
  public @Nullable WaitingApplication explainWithinBudget(ApplicationId id) {
    return budget.<@Nullable WaitingApplication>survey(
        diagnosis,
        clock,
        () -> explain(id),
        () -> {
          Result result = recent();
          FiCaSchedulerApp app = attemptOf(id);
          return app == null
              ? null
              : result.report.applications.stream()
                  .filter(one -> one.id.equals(id))
                  .findAny()
                  .orElseGet(
                      () ->
                          result.survey.describe(
                              app, new ArrayList<>(), result.report.takenAtMillis));
        });
  }

  private @Nullable FiCaSchedulerApp attemptOf(ApplicationId id) {
    SchedulerApplication<FiCaSchedulerApp> known = scheduler.getSchedulerApplications().get(id);
    return known == null ? null : known.getCurrentAppAttempt();
  }

  /** What one application waits for now; null if the scheduler has no attempt of it. */
  public @Nullable WaitingApplication explain(ApplicationId id) {
    FiCaSchedulerApp app = attemptOf(id);
    if (app == null) {
      return null;
    }
    Result result = recent();
    Survey old = result.survey;
    // Only a survey knows who is ahead of a newcomer.
    Survey order =
        partitionsOf(app).stream().allMatch(one -> old.aheadOf(app, one) != null)
            ? old
            : renew(result).survey;
    return order.describe(
        app,
        lock.call(
            () -> {
              List<WaitingAsk> asks = new ArrayList<>(diagnose(app, order).keySet());
              asks.addAll(
                  diagnosis.besideItsAsks(app, admission(), clock.millis(), clock.wallMillis()));
              return asks;
            }),
        clock.wallMillis());
  }

  private ApplicationReasons admission() {
    return new ApplicationReasons(scheduler, nodes, diagnosis.limits);
  }

  /** Explains the applications whose activities someone has asked for. Needs the lock. */
  public void recordActivities(ActivityRecorder activities) {
    Result result = latest;
    for (SchedulerApplication<FiCaSchedulerApp> known :
        scheduler.getSchedulerApplications().values()) {
      FiCaSchedulerApp app = known.getCurrentAppAttempt();
      if (app != null && !app.getSchedulerKeys().isEmpty()) {
        activities.recordIfAsked(
            app,
            () -> {
              Map<Ask, String> texts = new LinkedHashMap<>();
              diagnose(app, result == null ? null : result.survey)
                  .forEach((waiting, ask) -> texts.put(ask, waiting.explanation));
              return texts;
            });
      }
    }
  }

  private Map<WaitingAsk, Ask> diagnose(FiCaSchedulerApp app, @Nullable Survey order) {
    diagnosis.startAfresh();
    Reason unadmitted = admission().ofApplication(app);
    Map<WaitingAsk, Ask> asks = new LinkedHashMap<>();
    for (String partition : partitionsOf(app)) {
      Ahead ahead = order == null ? null : order.aheadOf(app, partition);
      asks.putAll(
          diagnosis.of(
              app, partition, unadmitted, ahead == null ? Ahead.NOBODY : ahead, clock.millis()));
    }
    return asks;
  }

  private List<String> partitionsOf(FiCaSchedulerApp app) {
    return scheduler.getRootQueue().getNodeLabelsForQueue().stream()
        .filter(one -> QueueOrder.hasAsks(app, one))
        .collect(Collectors.toList());
  }

  private Result recent() {
    Result result = latest;
    if (result == null) {
      return renew(null);
    } else if (result.costNanos <= LONGEST_ASKED_NANOS && !result.stands(1, clock.millis())) {
      long deadline = clock.nanos() + LONGEST_ASKED_NANOS;
      timer.runNow(() -> renew(result), () -> clock.nanos() < deadline);
    }
    return requireNonNull(latest);
  }

  private void surveyIfDue() {
    Result result = latest;
    if (result == null || !result.stands(UNASKED_RESTS, clock.millis())) {
      renew(result);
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
    // This object's monitor is held, and so must come before the scheduler's lock.
    lock.assertNotHeld();
    long cpuBefore = clock.cpuNanos();
    Survey survey = lock.call(() -> new Survey(scheduler, diagnosis, admission(), notes, clock));
    while (lock.call(() -> advance(survey))) {
      // The lock is not fair: taken again at once, it would let no one else in.
      LockSupport.parkNanos(PAUSE_NANOS);
    }
    long cost = clock.cpuNanos() - cpuBefore;
    long now = clock.millis();
    return new Result(
        survey, cost, now, budget.charge(CpuBudget.Use.SURVEYS, this, cost, now) - now);
  }

  /** Takes a survey on for one stretch, and says whether more is left. */
  private boolean advance(Survey survey) {
    long start = clock.nanos();
    while (survey.advance()) {
      if (clock.nanos() - start >= STRETCH_NANOS) {
        return true;
      }
    }
    notes.removeStale();
    return false;
  }

  private void publish(WaitingReport report) {
    Map<ApplicationId, Cause> byApplication = new HashMap<>();
    report.applications.forEach(app -> byApplication.put(app.id, app.cause));
    features.forEach(feature -> feature.surveyed(byApplication));
    Map<Cause, Integer> counts = new HashMap<>();
    report.applications.forEach(
        app -> app.asks.forEach(ask -> counts.merge(ask.cause, ask.asks, Integer::sum)));
    gauges.forEach((cause, gauge) -> gauge.set(counts.getOrDefault(cause, 0)));
    waitingAsks.set(counts.values().stream().mapToInt(Integer::intValue).sum());
    mastersWithoutANode.set(
        report.applications.stream()
            .flatMap(app -> app.asks.stream())
            .filter(
                ask ->
                    ask.master
                        && !ask.savesUp
                        && (ask.cause.equals(Cause.RULE) || ask.cause.equals(Cause.PLUGIN)))
            .count());
    oldestWaitingAsk.set(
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
    final long restMillis;

    Result(Survey survey, long costNanos, long endedAt, long restMillis) {
      this.restMillis = restMillis;
      this.survey = survey;
      this.report = survey.report();
      this.costNanos = costNanos;
      this.endedAt = endedAt;
    }

    boolean stands(int rests, long now) {
      return now - endedAt < rests * restMillis;
    }
  }
}

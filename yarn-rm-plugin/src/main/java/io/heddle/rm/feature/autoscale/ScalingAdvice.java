package io.heddle.rm.feature.autoscale;

import static java.util.Objects.requireNonNull;

import io.heddle.rm.engine.Asks;
import io.heddle.rm.engine.Demand;
import io.heddle.rm.engine.Feature;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.CpuBudget;
import io.heddle.rm.report.RepeatedTask;
import io.heddle.rm.report.SchedulerMetrics;
import java.util.Collections;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.metrics2.lib.MutableGaugeLong;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.jspecify.annotations.Nullable;

/**
 * Surveys the hosts for each REST call, and now and then for the metrics. A reader of metrics must
 * not do that itself: it holds a lock that Hadoop takes while it holds an application's.
 */
@InterfaceAudience.Private
public final class ScalingAdvice implements Feature {
  private static final long INTERVAL_MILLIS = 30_000;

  private final CapacityScheduler scheduler;
  private final Asks asks;
  private final Demand demand;
  private final Clock clock;
  private final MutableGaugeLong empty;
  private final MutableGaugeLong shuffleOnly;
  private final MutableGaugeLong drainable;
  private final MutableGaugeLong needed;
  private final RepeatedTask timer;
  private final CpuBudget budget;
  private @Nullable HostSurvey latest;

  public ScalingAdvice(
      CapacityScheduler scheduler,
      Asks asks,
      Demand demand,
      CpuBudget budget,
      SchedulerMetrics metrics,
      Clock clock) {
    this.budget = budget;
    this.asks = asks;
    this.demand = demand;
    this.scheduler = scheduler;
    this.clock = clock;
    empty = metrics.gauge("EmptyHosts", "Hosts that can go with nothing lost");
    shuffleOnly = metrics.gauge("ShuffleOnlyHosts", "Hosts with only running applications' data");
    drainable = metrics.gauge("DrainableHosts", "Hosts in use that run no ApplicationMaster");
    needed = metrics.gauge("HostsNeeded", "Further hosts that the waiting asks need");
    timer =
        new RepeatedTask("heddle-host-survey", "survey the hosts for its metrics", clock::millis);
  }

  @Override
  public void start() {
    timer.start(this::survey, INTERVAL_MILLIS);
  }

  @Override
  public void stop() {
    timer.stop();
  }

  @Override
  public Map<String, Supplier<?>> pages() {
    return Collections.singletonMap("/hosts", () -> surveyWithinBudget().toJson());
  }

  private synchronized HostSurvey surveyWithinBudget() {
    return budget.survey(this, clock, this::survey, () -> requireNonNull(latest));
  }

  /** One at a time, so that many callers cannot take more than one core. */
  private synchronized HostSurvey survey() {
    HostSurvey survey = new HostSurvey(scheduler, asks, demand, clock);
    empty.set(survey.empty.size());
    shuffleOnly.set(survey.shuffleOnly.size());
    drainable.set(survey.inUse.stream().filter(host -> host.masters == 0).count());
    needed.set(survey.hostsNeeded());
    latest = survey;
    return survey;
  }
}

package io.heddle.rm.feature.autoscale;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.heddle.common.settings.Setting;
import io.heddle.rm.config.SchedulerSettings;
import io.heddle.rm.config.Schema;
import io.heddle.rm.engine.Asks;
import io.heddle.rm.engine.Demand;
import io.heddle.rm.engine.Feature;
import io.heddle.rm.engine.Features;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.CpuBudget;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.SchedulerLock;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.AttributeTerms;
import io.heddle.rm.placement.PlacementRules;
import io.heddle.rm.queues.LimitsSource;
import io.heddle.rm.report.RepeatedTask;
import io.heddle.rm.report.SchedulerMetrics;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.metrics2.lib.MutableGaugeLong;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceOption;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * Surveys the hosts for each REST call, and now and then for the metrics. A reader of metrics must
 * not do that itself: it holds a lock that Hadoop takes while it holds an application's.
 */
@InterfaceAudience.Private
public final class ScalingAdvice implements Feature {
  private static final Setting<Duration> HORIZON =
      Setting.duration(
          "autoscale.horizon",
          "0",
          Duration.ZERO,
          Duration.ofHours(24),
          "Advise the hosts that would end the waiting work within this time. With 0, all that waits counts.");

  private static final Setting<Double> DRAIN_BUDGET =
      Setting.share(
          "autoscale.drain-budget",
          0.25,
          "The share of the hosts that may be marked while they hold containers or data.");

  public static final Schema SCHEMA = Schema.of(Arrays.asList(HORIZON, DRAIN_BUDGET));

  private static final long INTERVAL_MILLIS = 30_000;

  /** A long plan gives the scheduler's lock up after this long, for a moment. */
  private static final long LONGEST_HOLD_MILLIS = 10;

  private final CapacityScheduler scheduler;
  private final NodeTable nodes;
  private final Asks asks;
  private final Demand demand;
  private final LimitsSource limits;
  private final Features features;
  private final SchedulerLock lock;
  private final Clock clock;
  private final HostKinds kinds;
  private final MutableGaugeLong empty;
  private final MutableGaugeLong shuffleOnly;
  private final MutableGaugeLong drainable;
  private final MutableGaugeLong needed;
  private final MutableGaugeLong draining;
  private final RepeatedTask timer;
  private final CpuBudget budget;

  private long horizonMillis;
  private volatile double drainShare;
  private volatile Resource configuredMaximum = Resources.none();

  // Under this object's monitor.
  private @Nullable HostAdvice latest;
  private final Map<String, Long> opportunisticAt = new HashMap<>();
  private Map<String, Long> spareSince = Collections.emptyMap();

  public ScalingAdvice(
      CapacityScheduler scheduler,
      NodeTable nodes,
      Asks asks,
      Demand demand,
      LimitsSource limits,
      Features features,
      SchedulerLock lock,
      CpuBudget budget,
      SchedulerMetrics metrics,
      Clock clock) {
    this.scheduler = scheduler;
    this.nodes = nodes;
    this.asks = asks;
    this.demand = demand;
    this.limits = limits;
    this.features = features;
    this.lock = lock;
    this.budget = budget;
    this.clock = clock;
    this.kinds = new HostKinds(scheduler, nodes, features);
    empty = metrics.gauge("EmptyHosts", "Hosts that can go with nothing lost");
    shuffleOnly = metrics.gauge("ShuffleOnlyHosts", "Hosts with only running applications' data");
    drainable = metrics.gauge("DrainableHosts", "Hosts in use that run no ApplicationMaster");
    needed = metrics.gauge("HostsNeeded", "Further hosts that the waiting asks need");
    draining = metrics.gauge("DrainingHosts", "Hosts that are marked, or being decommissioned");
    timer =
        new RepeatedTask("heddle-host-survey", "survey the hosts for its metrics", clock::millis);
  }

  @Override
  public void configure(SchedulerSettings settings) {
    horizonMillis = settings.get(HORIZON).toMillis();
    drainShare = settings.get(DRAIN_BUDGET);
    configuredMaximum =
        ResourceUtils.fetchMaximumAllocationFromConfig(scheduler.getConfiguration());
    asks.order.estimateInAllQueues(horizonMillis > 0);
  }

  @Override
  public void start() {
    timer.start(() -> survey(false), INTERVAL_MILLIS);
  }

  @Override
  public void stop() {
    timer.stop();
  }

  @Override
  public void nodeChanged(TrackedNode node) {
    if (node.isRemoved()) {
      kinds.leaves(node);
    }
  }

  @Override
  public void onResize(NodeId id, ResourceOption size, Runnable next) {
    TrackedNode node = nodes.get(id);
    if (node != null && node.node.getRMNode().getState() == NodeState.RUNNING) {
      kinds.stays(node);
    } else if (node != null) {
      kinds.leaves(node);
    }
    next.run();
  }

  @Override
  public Map<String, Supplier<?>> pages() {
    return Collections.singletonMap("/hosts", this::adviseWithinBudget);
  }

  /** See {@link GoneKinds#exchange}. */
  public Object exchangeKinds(JsonNode kept) {
    return kinds.gone.exchange(kept);
  }

  /**
   * Hadoop refuses an ask that is larger than any node that is there. Then no one could ask for a
   * large host or one with GPUs, once an autoscaler has removed the last. Needs no lock.
   */
  public Resource maximumAllocation(Resource ofHadoop) {
    Resource gone = kinds.gone.largest();
    return gone == null || !features.offSwitch.isOn()
        ? ofHadoop
        : Resources.componentwiseMax(ofHadoop, Resources.componentwiseMin(gone, configuredMaximum));
  }

  /** Fresh advice, whatever it costs. Without the lock. */
  public HostAdvice advise() {
    return survey(true);
  }

  private synchronized HostAdvice adviseWithinBudget() {
    return budget.survey(this, clock, this::advise, () -> requireNonNull(latest));
  }

  /**
   * One at a time, so that many callers cannot take more than one core. Only a survey that someone
   * has {@code asked} for bears on later advice.
   */
  private synchronized HostAdvice survey(boolean asked) {
    lock.assertNotHeld();
    HostSurvey survey = new HostSurvey(scheduler, nodes, limits, features, opportunisticAt, clock);
    Iterator<Runnable> steps = lock.call(() -> beginPlan(survey));
    while (steps.hasNext()) {
      lock.run(() -> takeSome(steps));
    }
    SpareHosts spare = survey.list(drainShare, spareSince);
    HostAdvice advice = survey.advice;
    empty.set(advice.empty.size());
    shuffleOnly.set(advice.shuffleOnly.size());
    drainable.set(spare.drainable);
    needed.set(advice.hostsNeeded);
    draining.set(advice.draining.size());
    spareSince = asked ? spare.spareSince : spareSince;
    latest = advice;
    return advice;
  }

  /** Reads the room and the asks at one moment, and returns the steps that are left for later. */
  private Iterator<Runnable> beginPlan(HostSurvey survey) {
    survey.readRoom();
    List<Runnable> steps =
        new HostPlan(asks, demand, features, kinds, survey::partition, horizonMillis, clock)
            .stepsFor(new WaitingContainers(scheduler, asks));
    if (!nodes.config().source.rules.nodesOfMasters().isEmpty()) {
      steps.add(() -> keepForMasters(scheduler.getRootQueue(), survey, new HashSet<>()));
    }
    steps.add(survey::settleSizes);
    Iterator<Runnable> left = steps.iterator();
    takeSome(left);
    return left;
  }

  private void takeSome(Iterator<Runnable> steps) {
    long until = clock.millis() + LONGEST_HOLD_MILLIS;
    while (steps.hasNext() && clock.millis() < until) {
      steps.next().run();
    }
  }

  private void keepForMasters(CSQueue queue, HostSurvey survey, Set<String> done) {
    List<CSQueue> children = queue.getChildQueues();
    if (children != null && !children.isEmpty()) {
      children.forEach(child -> keepForMasters(child, survey, done));
      return;
    }
    AttributeTerms terms =
        PlacementRules.required(nodes.config().source.rules.of(queue.getQueuePath()), true);
    String partition = StringUtils.defaultString(queue.getDefaultNodeLabelExpression());
    if (!terms.isEmpty() && done.add(partition + " " + terms)) {
      survey.keepForMasters(partition, terms);
    }
  }
}

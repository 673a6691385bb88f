package io.heddle.rm.feature.preempt;

import io.heddle.common.settings.Setting;
import io.heddle.rm.config.SchedulerSettings;
import io.heddle.rm.config.Schema;
import io.heddle.rm.engine.Ask;
import io.heddle.rm.engine.Asks;
import io.heddle.rm.engine.Demand;
import io.heddle.rm.engine.Feature;
import io.heddle.rm.engine.Features;
import io.heddle.rm.engine.OffSwitch;
import io.heddle.rm.nodes.ChangeTracker;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.Pool;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.Cause;
import io.heddle.rm.placement.Reason;
import io.heddle.rm.placement.Wait;
import io.heddle.rm.queues.LimitsSource;
import io.heddle.rm.report.Failures;
import io.heddle.rm.report.SchedulerMetrics;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Supplier;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerPreemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * Takes the orders of Hadoop's preemption policy, and lets those through that would serve an ask.
 */
@InterfaceAudience.Private
public final class Preemption implements Feature {
  public static final Cause CAUSE =
      Cause.after(Cause.RESERVATION, "preemption", "Preemption under way");
  public static final Setting<Boolean> STEER =
      Setting.flag(
          "steer-preemption",
          true,
          "Whether preemption clears one node for an ask that Hadoop's own victims would not help.");
  public static final Schema SCHEMA = Schema.of(Collections.singletonList(STEER));

  private final CapacityScheduler scheduler;
  private final NodeTable nodes;
  private final LimitsSource limits;
  private final Clock clock;
  private final OffSwitch offSwitch;
  private final Clearings clearings;
  private final RoundPlanner planner;
  private final SubstituteVictims substitutes;
  private final Failures failures;

  /** By partition, or by partition and queue. */
  private final Map<List<Object>, RoundPlan> plans = new HashMap<>();

  /** Hadoop believes that these were warned. They were not, so its order to kill them is void. */
  private final Set<RMContainer> spared = Collections.newSetFromMap(new WeakHashMap<>());

  private volatile boolean steers;
  private long planningMillis;
  private @Nullable PreemptionRound round;

  public Preemption(
      CapacityScheduler scheduler,
      NodeTable nodes,
      Asks asks,
      Demand demand,
      LimitsSource limits,
      ChangeTracker changes,
      Features features,
      SchedulerMetrics metrics,
      Clock clock) {
    this.scheduler = scheduler;
    this.nodes = nodes;
    this.limits = limits;
    this.clock = clock;
    this.offSwitch = features.offSwitch;
    this.clearings = new Clearings(scheduler, nodes, changes, features, metrics);
    this.planner = new RoundPlanner(scheduler, asks, demand, limits, features, clearings, clock);
    this.substitutes = new SubstituteVictims(scheduler, nodes, limits, clearings);
    this.failures = new Failures(metrics.passFailures, clock::millis);
  }

  @Override
  public void configure(SchedulerSettings settings) {
    steers = settings.get(STEER);
    planningMillis = settings.passMaxTime.toMillis();
  }

  private boolean isSteering() {
    return steers && offSwitch.isOn();
  }

  @Override
  public List<Cause> causes() {
    return Collections.singletonList(CAUSE);
  }

  /** A victim's end frees headroom at once, and its room only once its node has stopped it. */
  @Override
  public @Nullable Wait objection(Ask ask, Pool pool, long now) {
    for (Clearing clearing : clearings.all()) {
      if (clearing.partition.equals(pool)
          && ask.state().holds == 0
          && !clearing.ask.app.equals(ask.app)
          && clearing.ask.holds(clearing.node)
          && !clearing.ask.hasReserved(clearing.node)
          && limits
              .inHadoop(pool.name())
              .crowdsOut(ask.app, ask.resource, clearing.ask.app, clearing.ask.resource)) {
        return Wait.until(
            now + Wait.REFUSAL_MILLIS,
            Wait.Kind.HELD_BACK,
            pool,
            () ->
                new Reason(
                    Cause.OTHERS_AHEAD,
                    "What its queues' maximums leave is kept for an ask that preemption is clearing "
                        + clearing.node.id()
                        + " for.",
                    null));
      }
    }
    return null;
  }

  @Override
  public void beforePass(long now) {
    if (isSteering()) {
      clearings.review(now);
    } else {
      clearings.endAll();
    }
  }

  @Override
  public boolean afterPass(long now, boolean finished) {
    clearings.review(now);
    return false;
  }

  /** Only the thread that handles the scheduler's events touches the round and its plans. */
  @Override
  public void beforeEvent(SchedulerEvent event) {
    if (!(event instanceof ContainerPreemptEvent)) {
      return;
    }
    PreemptionRound latest = null;
    try {
      latest = isSteering() ? PreemptionRound.latest(scheduler, round) : null;
    } catch (RuntimeException e) {
      failures.report(() -> "Preemption's shares could not be read; its orders stand", e);
    }
    if (!Objects.equals(latest, round)) {
      round = latest;
      plans.clear();
      substitutes.beginRound();
    }
  }

  @Override
  public void onEvent(SchedulerEvent event, Runnable next) {
    if (!(event instanceof ContainerPreemptEvent) || stands((ContainerPreemptEvent) event)) {
      next.run();
    }
  }

  private boolean stands(ContainerPreemptEvent order) {
    boolean warns = order.getType() == SchedulerEventType.MARK_CONTAINER_FOR_PREEMPTION;
    RMContainer victim = order.getContainer();
    TrackedNode node = nodes.get(victim.getAllocatedNode());
    if ((!warns && order.getType() != SchedulerEventType.MARK_CONTAINER_FOR_KILLABLE)
        || node == null
        || isOverfull(node)) {
      return true;
    }
    boolean unwarned = spared.remove(victim) && !warns;
    boolean allowed = true;
    try {
      allowed = allows(victim, node, warns);
    } catch (RuntimeException e) {
      failures.report(() -> "Preemption could not be steered; its order stands", e);
    }
    if (warns && !allowed) {
      spared.add(victim);
    }
    return allowed && !unwarned;
  }

  private boolean allows(RMContainer victim, TrackedNode node, boolean warns) {
    FiCaSchedulerApp app = scheduler.getApplicationAttempt(victim.getApplicationAttemptId());
    PreemptionRound latest = round;
    if (latest == null || app == null || victim.getState() == RMContainerState.RESERVED) {
      return true;
    }
    CSQueue queue = (CSQueue) app.getQueue();
    RoundPlan between =
        planOf(
            Collections.singletonList(node.home()),
            victim,
            node,
            () ->
                new RoundPlan(
                    latest,
                    node.home(),
                    latest.budgetOf(node.partition(), scheduler, limits),
                    null));
    long[] debt = between.budget.owed.get(queue.getQueuePath());
    // An order may be for a neighbour in the victim's own queue, who waits for other queues'
    // clearings.
    RoundPlan within =
        queue.getIntraQueuePreemptionDisabled()
                || (debt != null && !clearings.of(between).isEmpty())
            ? null
            : planOf(
                Arrays.asList(node.home(), queue),
                victim,
                node,
                () -> amongNeighbours(latest, app, victim, node));
    if (clearings.hasWarned(victim)) {
      return false;
    } else if (isForReservation(node, queue) && limits.isInOwnRoom(victim)) {
      return true;
    } else if (substitutes.redirect(victim, queue, warns, between)) {
      return false;
    } else if (debt != null && (!between.steered || between.takes(victim, debt))) {
      return true;
    }
    if (within == null || !within.hasCreditors) {
      return debt == null;
    }
    return !within.steered || within.takes(victim);
  }

  private RoundPlan amongNeighbours(
      PreemptionRound latest, FiCaSchedulerApp app, RMContainer victim, TrackedNode node) {
    NeighbourDebt debt =
        new NeighbourDebt(
            app,
            victim,
            node.partition(),
            limits.inHadoop(node.partition()),
            scheduler.getConfiguration(),
            nodes.types());
    return new RoundPlan(latest, node.home(), debt.budget, debt);
  }

  /** The first order of a round that concerns a plan has it made. */
  private RoundPlan planOf(
      List<Object> key, RMContainer victim, TrackedNode node, Supplier<RoundPlan> blank) {
    RoundPlan plan = plans.get(key);
    if (plan == null) {
      nodes.catchUp();
      clearings.review(clock.millis());
      plan = blank.get();
      plans.put(key, plan);
      planner.fill(plan, victim, node, planningMillis);
    }
    return plan;
  }

  /** Hadoop also kills to make room for another queue's reservation. */
  private static boolean isForReservation(TrackedNode node, CSQueue victims) {
    RMContainer reservation = node.node.getReservedContainer();
    return reservation != null
        && node.hold() == null
        && !victims.getQueuePath().equals(reservation.getQueueName());
  }

  /** Orders for such a node come from an admin's resize, and not from the policy. */
  private static boolean isOverfull(TrackedNode node) {
    return !Resources.fitsIn(node.node.getAllocatedResource(), node.node.getTotalResource())
        && node.node.isOvercommitTimeOutSet();
  }
}

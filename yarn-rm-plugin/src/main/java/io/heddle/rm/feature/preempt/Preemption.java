package io.heddle.rm.feature.preempt;

import io.heddle.common.settings.Setting;
import io.heddle.rm.config.SchedulerSettings;
import io.heddle.rm.config.Schema;
import io.heddle.rm.engine.Asks;
import io.heddle.rm.engine.Demand;
import io.heddle.rm.engine.Feature;
import io.heddle.rm.engine.Features;
import io.heddle.rm.nodes.ChangeTracker;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.Cause;
import io.heddle.rm.queues.LimitsSource;
import io.heddle.rm.report.Failures;
import io.heddle.rm.report.SchedulerMetrics;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;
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
  private final Clearings clearings;
  private final RoundPlanner planner;
  private final SubstituteVictims substitutes;
  private final Failures failures;
  private final Map<Partition, RoundPlan> plans = new HashMap<>();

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
    this.clearings = new Clearings(scheduler, nodes, changes, features, metrics);
    this.planner = new RoundPlanner(scheduler, asks, demand, limits, features, clearings, clock);
    this.substitutes = new SubstituteVictims(scheduler, nodes, limits, clearings);
    this.failures = new Failures(metrics.passFailures, clock::millis);
  }

  @Override
  public void configure(SchedulerSettings settings) {
    steers = settings.get(STEER);
    planningMillis = settings.passMaxTime.toMillis();
    if (!steers) {
      clearings.endAll();
    }
  }

  @Override
  public List<Cause> causes() {
    return Collections.singletonList(CAUSE);
  }

  @Override
  public void beforePass(long now) {
    clearings.review(now);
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
      latest = steers ? PreemptionRound.latest(scheduler, round) : null;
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

  /** The first order of a round, in each partition, has the round planned. */
  private boolean allows(RMContainer victim, TrackedNode node, boolean warns) {
    FiCaSchedulerApp app = scheduler.getApplicationAttempt(victim.getApplicationAttemptId());
    if (round == null || app == null || victim.getState() == RMContainerState.RESERVED) {
      return true;
    }
    RoundPlan plan = plans.get(node.home());
    if (plan == null) {
      nodes.catchUp();
      clearings.review(clock.millis());
      plan = new RoundPlan(round, node.home(), round.budgetOf(node.partition(), scheduler, limits));
      plans.put(node.home(), plan);
      planner.fill(plan, victim, node, planningMillis);
    }
    CSQueue queue = (CSQueue) app.getQueue();
    if (clearings.hasWarned(victim)) {
      return false;
    } else if (isForReservation(node, queue) && limits.isInOwnRoom(victim)) {
      return true;
    } else if (substitutes.redirect(victim, queue, warns, plan)) {
      return false;
    }
    long[] debt = plan.budget.owed.get(queue.getQueuePath());
    // An order may be for a neighbour in the victim's own queue. It waits only for a clearing.
    boolean mayBeForNeighbour =
        !queue.getIntraQueuePreemptionDisabled() && clearings.in(plan.partition).isEmpty();
    return !plan.steered || debt == null || mayBeForNeighbour || plan.takes(victim, debt);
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

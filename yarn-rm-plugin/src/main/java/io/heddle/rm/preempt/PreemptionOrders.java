package io.heddle.rm.preempt;

import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.queues.SchedulerParts;
import io.heddle.rm.report.Failures;
import io.heddle.rm.seam.OpportunisticVictims;
import io.heddle.rm.seam.PreemptionGuard;
import io.heddle.rm.seam.PreemptionRound;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerPreemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/** Takes the orders of Hadoop's preemption policy, on the scheduler's thread. */
@InterfaceAudience.Private
public final class PreemptionOrders {
  private final SchedulerParts parts;
  private final Clearings clearings;
  private final SubstituteVictims substitutes;
  private final Failures failures;
  private final Map<Partition, RoundPlan> plans = new HashMap<>();

  /** Hadoop believes that these were warned. They were not, so its order to kill them is void. */
  private final Set<RMContainer> spared = Collections.newSetFromMap(new WeakHashMap<>());

  private @Nullable PreemptionRound round;

  public PreemptionOrders(SchedulerParts parts, Clearings clearings) {
    this.parts = parts;
    this.clearings = clearings;
    this.substitutes = new SubstituteVictims(parts, clearings);
    this.failures = new Failures(parts.metrics.passFailures, parts.clock::millis);
  }

  /** To be called before each order, without the scheduler's lock. */
  public void readRound() {
    PreemptionRound latest = null;
    try {
      latest =
          parts.settings().steersPreemption ? PreemptionRound.latest(parts.scheduler, round) : null;
    } catch (RuntimeException e) {
      failures.report(() -> "Preemption's shares could not be read; its orders stand", e);
    }
    if (!Objects.equals(latest, round)) {
      round = latest;
      plans.clear();
      substitutes.beginRound();
    }
  }

  /**
   * Has Hadoop {@code carryOut} an order, unless it is outdated or other victims take its place.
   */
  public void handle(ContainerPreemptEvent order, Runnable carryOut) {
    if (!stands(order)) {
      return;
    }
    // Lazy preemption would count a borrowed container as room for anyone.
    if (OpportunisticVictims.concerns(order)
        || (order.getType() == SchedulerEventType.MARK_CONTAINER_FOR_KILLABLE
            && substitutes.isBorrowed(order.getContainer()))) {
      OpportunisticVictims.handle(parts.scheduler, order);
    } else {
      PreemptionGuard.handle(parts.scheduler, order, carryOut);
    }
  }

  private boolean stands(ContainerPreemptEvent order) {
    boolean warns = order.getType() == SchedulerEventType.MARK_CONTAINER_FOR_PREEMPTION;
    if ((!warns && order.getType() != SchedulerEventType.MARK_CONTAINER_FOR_KILLABLE)
        || isOverfull(order.getContainer())) {
      return true;
    }
    RMContainer victim = order.getContainer();
    boolean unwarned = spared.remove(victim) && !warns;
    boolean allowed = true;
    try {
      allowed = allows(victim, warns);
    } catch (RuntimeException e) {
      failures.report(() -> "Preemption could not be steered; its order stands", e);
    }
    if (warns && !allowed) {
      spared.add(victim);
    }
    return allowed && !unwarned;
  }

  /** The first order of a round, in each partition, has the round planned. */
  private boolean allows(RMContainer victim, boolean warns) {
    TrackedNode node = parts.nodes.get(victim.getAllocatedNode());
    FiCaSchedulerApp app = parts.scheduler.getApplicationAttempt(victim.getApplicationAttemptId());
    if (round == null
        || node == null
        || app == null
        || victim.getState() == RMContainerState.RESERVED) {
      return true;
    }
    RoundPlan plan = plans.get(node.home());
    if (plan == null) {
      clearings.review(parts.clock.millis());
      plan = new RoundPlan(parts, clearings, round, victim, node);
      plans.put(node.home(), plan);
      plan.make();
    }
    CSQueue queue = (CSQueue) app.getQueue();
    if (clearings.hasWarned(victim)) {
      return false;
    }
    return (isAimed(node, queue) && !node.loan.containers().contains(victim))
        || (!substitutes.redirect(victim, queue, warns, plan) && plan.allows(queue, victim));
  }

  /** Hadoop also kills to make room for another queue's reservation. */
  private boolean isAimed(TrackedNode node, CSQueue victims) {
    RMContainer reservation = node.node.getReservedContainer();
    return reservation != null
        && !node.isKept()
        && !victims.getQueuePath().equals(reservation.getQueueName());
  }

  /** Such orders come from an admin's resize, and not from the policy. */
  private boolean isOverfull(RMContainer victim) {
    TrackedNode node = parts.nodes.get(victim.getAllocatedNode());
    return node != null
        && !Resources.fitsIn(node.node.getAllocatedResource(), node.node.getTotalResource())
        && node.node.isOvercommitTimeOutSet();
  }
}

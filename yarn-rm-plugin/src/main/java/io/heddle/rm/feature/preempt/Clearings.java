package io.heddle.rm.feature.preempt;

import io.heddle.rm.engine.Ask;
import io.heddle.rm.engine.Asks;
import io.heddle.rm.engine.Features;
import io.heddle.rm.hadoop.PreemptionGuard;
import io.heddle.rm.nodes.ChangeTracker;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.Pool;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.Advice;
import io.heddle.rm.placement.NodeHold;
import io.heddle.rm.placement.Reason;
import io.heddle.rm.queues.LimitsSource;
import io.heddle.rm.report.SchedulerLog;
import io.heddle.rm.report.SchedulerMetrics;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.metrics2.lib.MutableCounterLong;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/** The clearings that stand, and what they do to nodes and containers. */
final class Clearings {
  private static final long SUITS_MILLIS = 250;

  private final CapacityScheduler scheduler;
  private final NodeTable nodes;
  private final Asks asks;
  private final LimitsSource limits;
  private final ChangeTracker changes;
  private final Features features;
  private final Losers losers;
  private final HeldUpJobs heldUp;
  private final FruitlessKills fruitless;
  private final Clock clock;
  private final MutableCounterLong started;
  private final List<Clearing> standing = new ArrayList<>();

  final UnfinishedGangs unfinishedGangs;

  Clearings(
      CapacityScheduler scheduler,
      NodeTable nodes,
      Asks asks,
      LimitsSource limits,
      ChangeTracker changes,
      Features features,
      Losers losers,
      HeldUpJobs heldUp,
      FruitlessKills fruitless,
      SchedulerMetrics metrics,
      Clock clock) {
    this.clock = clock;
    this.heldUp = heldUp;
    this.unfinishedGangs = new UnfinishedGangs(features);
    this.scheduler = scheduler;
    this.nodes = nodes;
    this.asks = asks;
    this.limits = limits;
    this.changes = changes;
    this.features = features;
    this.losers = losers;
    this.fruitless = fruitless;
    this.started =
        metrics.counter("NodesCleared", "Nodes that preemption began to clear for one ask");
  }

  /** Ends those that have served their ask, or no longer can. The newest go first. */
  void review(long now) {
    for (int i = standing.size() - 1; i >= 0; i--) {
      Clearing clearing = standing.get(i);
      Ask ask = clearing.ask.readAgain();
      if (now > clearing.expiry && wasLeftUnused(clearing)) {
        fruitless.leftUnused(clearing.ask, now);
      }
      if (ask == null
          || !ask.holds(clearing.node)
          || !ask.resource.equals(clearing.ask.resource)
          || ask.state().holds > ask.wanted()
          || now > clearing.expiry
          || !clearing.partition.has(clearing.node)
          || !stillSuits(clearing, ask, now)) {
        end(clearing);
      } else {
        clearing.count(asks);
      }
    }
  }

  /**
   * Free room that waited for another clearing's headroom has cost nothing, and was never on offer.
   */
  private boolean wasLeftUnused(Clearing clearing) {
    return clearing.isClear()
        && !clearing.hasVictimsLeft()
        && (clearing.hasKilled || clearing.endsWithAnyGrant || clearing.hasHeadroom(limits));
  }

  /** Caps make this dear, and every pass reviews. Each round, which may kill, looks afresh. */
  private boolean stillSuits(Clearing clearing, Ask ask, long now) {
    if (now < clearing.suitsUntil) {
      return true;
    }
    clearing.suitsUntil = now + SUITS_MILLIS;
    return ask.fitForHold(clearing.node, now).suits()
        && !features.bar(ask, clearing.partition, now);
  }

  void reviewAfresh(long now) {
    standing.forEach(clearing -> clearing.suitsUntil = Long.MIN_VALUE);
    review(now);
  }

  /** Not if kills have done it no good, nor if it would take back what it has just lost. */
  boolean mayMakeRoomFor(Ask ask, Partition partition, long now) {
    return !fruitless.rulesOut(ask, now) && losers.maySaveUp(ask.app, partition);
  }

  /** Once may be chance. The second time, its own kills have probably lowered a limit. */
  void killedInVainFor(Ask ask, long now) {
    if (fruitless.needsHold(ask, now)) {
      fruitless.leftUnused(ask, now);
    }
    fruitless.missed(ask, now);
  }

  boolean areNeededFor(Ask ask, long now) {
    return fruitless.needsHold(ask, now);
  }

  /** Follows every grant. */
  void granted(TrackedNode node, FiCaSchedulerApp app, RMContainer container) {
    // A container on another node has used the headroom that free room was held with.
    boolean elsewhere = node.hold() == null;
    for (int i = standing.size() - 1; i >= 0; i--) {
      Clearing clearing = standing.get(i);
      if ((clearing.endsWithAnyGrant || (elsewhere && clearing.onlyHoldsFreeRoom()))
          && clearing.ask.app.equals(app)
          && clearing.ask.key.equals(container.getAllocatedSchedulerKey())) {
        elsewhere = false;
        end(clearing);
      }
    }
    if (node.hold() == null) {
      return;
    }
    for (Clearing clearing : standing) {
      if (clearing.node.equals(node)
          && clearing.stands()
          && clearing.ask.app.equals(app)
          && clearing.hasVictimsLeft()) {
        clearing.hasServed = true;
        return;
      }
    }
    nodes.release(node);
  }

  void endAll() {
    new ArrayList<>(standing).forEach(this::end);
  }

  List<Clearing> of(RoundPlan plan) {
    return standing.stream().filter(plan::has).collect(Collectors.toList());
  }

  List<Clearing> all() {
    return standing;
  }

  /**
   * The headroom that a queue gains by the time that a partition's clearings, but one, have ended.
   */
  Resource gainOf(CSQueue queue, Pool partition, @Nullable Clearing except) {
    Resource gain = Resources.createResource(0, 0);
    for (Clearing one : standing) {
      if (one.partition.equals(partition) && !one.equals(except) && one.stands()) {
        Resources.addTo(gain, one.gains.getOrDefault(queue.getQueuePath(), Resources.none()));
      }
    }
    return gain;
  }

  boolean hasWarned(RMContainer container) {
    return standing.stream().anyMatch(one -> one.warned.containsKey(container));
  }

  Clearing start(TrackedNode node, Ask ask, RoundPlan plan, long now) {
    Reason reason =
        new Reason(
            Preemption.CAUSE,
            "Preemption is clearing " + node.id() + " for it.",
            Advice.set(CapacitySchedulerConfiguration.PREEMPTION_WAIT_TIME_BEFORE_KILL, 0),
            node.id());
    Clearing clearing = new Clearing(node, ask, plan);
    clearing.expiry = now + plan.round.longestGrantMillis();
    standing.add(clearing);
    nodes.hold(
        node,
        new NodeHold(
            ask.state(), ask.app, reason, "Preemption is clearing the node for another ask"));
    nodes.reviewReservationsOf(ask.app);
    changes.applicationChanged(ask.app, true);
    changes.nodeChanged(node);
    return clearing;
  }

  void end(Clearing clearing) {
    standing.remove(clearing);
    if (clearing.stands()) {
      nodes.release(clearing.node);
    }
    heldUp.add(clearing.ask.app);
    heldUp.wake();
  }

  /** Makes these the clearing's victims. */
  void warn(Clearing clearing, VictimChoice<RMContainer> choice, PreemptionRound round, long now) {
    features.took(clearing.ask.app, clearing.node, null, now);
    if (!choice.victims.isEmpty() || !clearing.isClear()) {
      clearing.expiry = now + round.longestGrantMillis();
    }
    Set<RMContainer> victims = new LinkedHashSet<>(choice.containers());
    SchedulerLog.PLACEMENTS.debug(
        "Clearing {} of {} for {} ({})", clearing.node.id(), victims, clearing.ask, clearing.kind);
    started.incr(clearing.warned.isEmpty() && !victims.isEmpty() ? 1 : 0);
    clearing.warned.keySet().retainAll(victims);
    for (RMContainer victim : victims) {
      if (clearing.warned.putIfAbsent(victim, now) == null) {
        warn(victim);
      }
    }
    clearing.count(asks);
  }

  void warn(RMContainer victim) {
    scheduler.markContainerForPreemption(victim.getApplicationAttemptId(), victim);
  }

  /** Kills at once, under lazy preemption too: the grants that it is for are certain. */
  void kill(RMContainer victim, RoundPlan plan, List<Ask> served) {
    noteKill(victim, plan, served);
    PreemptionGuard.kill(scheduler, victim);
    changes.nodeChanged(nodes.get(victim.getNodeId()));
    changes.applicationChanged(asks.applicationOf(victim), true);
    served.forEach(ask -> changes.applicationChanged(ask.app, true));
  }

  /** Comes before every kill of a plan's, whoever carries it out. */
  void noteKill(RMContainer victim, RoundPlan plan, List<Ask> served) {
    FiCaSchedulerApp app = asks.applicationOf(victim);
    if (app != null) {
      losers.add(victim, app, plan, served.stream().anyMatch(features::needsAllTogether));
    }
    served.forEach(ask -> fruitless.killed(victim, ask.app));
    served.forEach(ask -> unfinishedGangs.killed(victim, plan, ask, clock.millis()));
  }
}

package io.heddle.rm.feature.preempt;

import static java.util.Objects.requireNonNull;

import io.heddle.common.settings.Setting;
import io.heddle.rm.config.SchedulerSettings;
import io.heddle.rm.config.Schema;
import io.heddle.rm.engine.Ask;
import io.heddle.rm.engine.Asks;
import io.heddle.rm.engine.Demand;
import io.heddle.rm.engine.Feature;
import io.heddle.rm.engine.Features;
import io.heddle.rm.engine.OffSwitch;
import io.heddle.rm.engine.PlacementPipeline;
import io.heddle.rm.engine.Recovery;
import io.heddle.rm.hadoop.PreemptionPolicy;
import io.heddle.rm.nodes.ChangeTracker;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.Pool;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.Cause;
import io.heddle.rm.placement.Reason;
import io.heddle.rm.placement.Wait;
import io.heddle.rm.queues.Limits;
import io.heddle.rm.queues.LimitsSource;
import io.heddle.rm.report.Failures;
import io.heddle.rm.report.SchedulerLog;
import io.heddle.rm.report.SchedulerMetrics;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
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
 * Takes the orders of Hadoop's preemption policy, lets those through that would serve an ask, and
 * clears nodes for the asks that they would not.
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
  private final Asks asks;
  private final PlacementPipeline pipeline;
  private final Features features;
  private final LimitsSource limits;

  private final OffSwitch offSwitch;
  private final ChangeTracker changes;
  private final Clock clock;
  private final StandingOrders orders = new StandingOrders();
  private final HeldUpJobs heldUp;
  private final Losers losers;
  private final FruitlessKills fruitless;
  private final Clearings clearings;
  private final Victims victims;
  private final RoundPlans plans;
  private final FreedRoom freedRoom;
  private final SubstituteVictims substitutes;
  private final Failures failures;

  /** Hadoop believes that these were warned. They were not, so its order to kill them is void. */
  private final Set<RMContainer> spared = Collections.newSetFromMap(new WeakHashMap<>());

  private volatile boolean steers;

  private @Nullable PreemptionRound round;

  public Preemption(
      CapacityScheduler scheduler,
      NodeTable nodes,
      Asks asks,
      Demand demand,
      PlacementPipeline pipeline,
      LimitsSource limits,
      ChangeTracker changes,
      Features features,
      SchedulerMetrics metrics,
      Clock clock) {
    this.scheduler = scheduler;
    this.nodes = nodes;
    this.limits = limits;
    this.asks = asks;
    this.pipeline = pipeline;
    this.features = features;
    this.offSwitch = features.offSwitch;
    this.clock = clock;
    this.changes = changes;
    this.heldUp = new HeldUpJobs(changes);
    this.losers = new Losers(nodes, clock);
    this.fruitless = new FruitlessKills(asks, clock);
    this.clearings =
        new Clearings(
            scheduler, nodes, asks, limits, changes, features, losers, heldUp, fruitless, metrics,
            clock);
    this.victims = new Victims(nodes, asks, limits, features, clearings, clock);
    RoundPlanner planner =
        new RoundPlanner(
            scheduler, nodes, asks, demand, limits, features, clearings, orders, victims, clock);
    this.plans =
        new RoundPlans(scheduler, nodes, asks, limits, clearings, fruitless, planner, clock);
    this.freedRoom = new FreedRoom(nodes, planner);
    this.substitutes =
        new SubstituteVictims(
            scheduler, nodes, asks, limits, clearings, freedRoom, plans::killedFor);
    this.failures = new Failures(metrics.passFailures, clock::millis);
  }

  @Override
  public void configure(SchedulerSettings settings) {
    steers = settings.get(STEER);
    plans.configure(settings);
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
    if (!losers.mayRun(ask.app, pool) && ask.state().holds == 0) {
      return keptForOthers(
          pool, now, "The room that preemption has just freed is kept for the job that it is for.");
    } else if (clearings.all().isEmpty() || ask.state().holds > 0) {
      return null;
    }
    Limits inHadoop = limits.inHadoop(pool.name());
    for (CSQueue queue = (CSQueue) ask.app.getQueue(); queue != null; queue = queue.getParent()) {
      Resource gain = clearings.gainOf(queue, pool, null);
      Resource headroom = inHadoop.headroom(queue);
      if (inHadoop.fits(ask.resource, headroom)
          && !inHadoop.fits(ask.resource, Resources.add(headroom, gain))) {
        return keptForOthers(
            pool,
            now,
            "What its queues may still take is kept for an ask that preemption is clearing a node for.");
      }
    }
    return null;
  }

  @Override
  public @Nullable Wait admit(Ask ask, Pool pool, long now) {
    Wait objection = objection(ask, pool, now);
    if (objection != null) {
      heldUp.add(ask.app);
    }
    return objection;
  }

  private static Wait keptForOthers(Pool pool, long now, String text) {
    return Wait.until(
        now + Wait.REFUSAL_MILLIS,
        Wait.Kind.HELD_BACK,
        pool,
        () -> new Reason(Cause.OTHERS_AHEAD, text, null));
  }

  /** A reservation would take the headroom that a kill has freed, and then move to its room. */
  @Override
  public boolean mayReserve(Ask ask, Pool pool, long now) {
    boolean may = losers.maySaveUp(ask.app, pool);
    if (!may) {
      heldUp.add(ask.app);
    }
    return may;
  }

  /**
   * A reservation would be first to get the room of one of Hadoop's victims. And if marks make
   * room, Hadoop kills in place of reserving.
   */
  @Override
  public boolean mayReserveOn(Ask ask, TrackedNode node) {
    return !orders.freeRoomForOthers(node, ask)
        && !(node.hasKillable()
            && node.hasRoom(ask.size())
            && !node.hasFree(ask.size())
            && !mayKillOn(ask, node));
  }

  /**
   * A container on a held node ends its clearing, unless victims there are still under warning and
   * the ask wants more. An ask whose own tasks come and go would else never see a wait out.
   */
  @Override
  public void took(
      FiCaSchedulerApp app, TrackedNode node, @Nullable RMContainer container, long now) {

    if (container != null) {
      clearings.granted(node, app, container);
    }
  }

  @Override
  public void killedFor(FiCaSchedulerApp app, RMContainer victim) {
    fruitless.killed(victim, app);
  }

  @Override
  public void exited(RMContainer container, int exitStatus) {
    fruitless.exited(container);
  }

  /** A gang that times out gives back what the kills have brought it. */
  @Override
  public void takenBack(RMContainer grant) {
    fruitless.takenBack(grant);
  }

  @Override
  public Reason remark(Reason reason, Ask ask, Partition partition) {
    String why = isSteering() ? fruitless.why(ask, clock.millis()) : null;
    return why == null ? reason : reason.followedBy(why);
  }

  /**
   * Hadoop kills whichever marked containers come first, and a mark can outlast its reason. A gang
   * has nodes cleared instead, since one grant is of no use to it.
   */
  @Override
  public boolean mayKillOn(Ask ask, TrackedNode node) {
    return !isSteering()
        || (Resources.fitsIn(features.neededTogether(ask), ask.resource)
            && !fruitless.rulesOut(ask, clock.millis())
            && !hasOwnMarks(ask, node));
  }

  private boolean hasOwnMarks(Ask ask, TrackedNode node) {
    boolean alone = ((CSQueue) ask.app.getQueue()).getIntraQueuePreemptionDisabled();
    return node.node.getKillableContainers().values().stream()
        .filter(marked -> !marked.completed())
        .map(asks::applicationOf)
        .anyMatch(
            app ->
                app != null
                    && (app.equals(ask.app)
                        || (alone && app.getQueue().equals(ask.app.getQueue()))));
  }

  @Override
  public void beforePass(long now) {
    freedRoom.hold();
    if (isSteering()) {
      clearings.review(now);
    } else {
      clearings.endAll();
    }
  }

  /** A node that is clear goes to its ask, even if others come first and are saving up in vain. */
  @Override
  public boolean afterPass(long now, boolean finished) {
    boolean served = false;
    for (Clearing clearing : new ArrayList<>(clearings.all())) {
      TrackedNode node = clearing.node;
      if (finished && isLeftUnusable(clearing)) {
        if (clearing.hasKilled && !clearing.hasServed) {
          clearings.killedInVainFor(clearing.ask, now);
        }
        clearings.end(clearing);
        served = true;
      } else if (finished
          && clearing.isClear()
          && node.node.getReservedContainer() == null
          && clearing.hasHeadroom(limits)) {
        pipeline.catchUp();
        PlacementPipeline.Chooser chooser =
            (ask, unused) ->
                ask.holds(node)
                        && ask.fit(node, now).isUsable()
                        && features.objection(ask, clearing.partition, now) == null
                    ? node
                    : null;
        served |=
            pipeline.placeFor(
                    (CSQueue) clearing.ask.app.getQueue(),
                    any -> true,
                    clearing.partition,
                    chooser,
                    now)
                != null;
        pipeline.finish();
      }
    }
    clearings.review(now);
    orders.forget(now, finished && !served);
    if (losers.forget(now, finished && !served)) {
      heldUp.wake();
      return true;
    }
    return served;
  }

  /** Whether nothing is left to kill, and the ask's user may not have the room after all. */
  private boolean isLeftUnusable(Clearing clearing) {
    return clearing.isClear()
        && !clearing.hasVictimsLeft()
        && limits.inHadoop(clearing.partition.name()).isBeyondUserLimit(clearing.ask.app);
  }

  @Override
  public void nodeChanged(TrackedNode node) {
    orders.nodeChanged(node);
  }

  /** Only the thread that handles the scheduler's events touches the round and its plans. */
  @Override
  public void beforeEvent(SchedulerEvent event) {
    if (!(event instanceof ContainerPreemptEvent || event instanceof PreemptionPolicy.RoundEnded)) {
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
      plans.beginRound();
      substitutes.beginRound();
    }
  }

  @Override
  public void onEvent(SchedulerEvent event, Runnable next) {
    if (event instanceof PreemptionPolicy.RoundEnded) {
      endRound();
    } else if (!(event instanceof ContainerPreemptEvent) || stands((ContainerPreemptEvent) event)) {
      next.run();
    }
  }

  private void endRound() {
    try {
      if (round != null && !round.observesOnly && Recovery.isOver(scheduler)) {
        plans.endRound(round);
      }
    } catch (RuntimeException e) {
      failures.report(() -> "Preemption could not be planned; Hadoop's orders stand", e);
    }
  }

  private boolean stands(ContainerPreemptEvent order) {
    boolean warns = order.getType() == SchedulerEventType.MARK_CONTAINER_FOR_PREEMPTION;
    RMContainer victim = order.getContainer();
    TrackedNode node = nodes.get(victim.getAllocatedNode());
    if (node == null || isOverfull(node)) {
      return true;
    } else if (!warns && order.getType() != SchedulerEventType.MARK_CONTAINER_FOR_KILLABLE) {
      return order.getType() != SchedulerEventType.KILL_RESERVED_CONTAINER
          || standsIf(() -> allowsDrop(victim, node));
    }
    orders.remove(victim, node);
    boolean unwarned = spared.remove(victim) && !warns;
    boolean allowed = standsIf(() -> allows(victim, node, warns, unwarned)) && !unwarned;
    SchedulerLog.PLACEMENTS.debug(
        "Hadoop's order to {} {} on {} {}",
        warns ? "warn" : "kill",
        victim.getContainerId(),
        node.id(),
        allowed ? "stands" : "is dropped");
    if (warns && !allowed) {
      spared.add(victim);
    }
    return allowed;
  }

  private boolean standsIf(BooleanSupplier allowed) {
    try {
      return allowed.getAsBoolean();
    } catch (RuntimeException e) {
      failures.report(() -> "Preemption could not be steered; its order stands", e);
      return true;
    }
  }

  private boolean allowsDrop(RMContainer reservation, TrackedNode node) {
    FiCaSchedulerApp app = asks.applicationOf(reservation);
    if (round == null || app == null) {
      return true;
    }
    RoundPlan plan = plans.between(round, node.home());
    return plan.budget.credits.keySet().stream()
        .map(scheduler::getQueue)
        .anyMatch(gaining -> victims.yieldsReservations((CSQueue) app.getQueue(), gaining, plan));
  }

  /**
   * An order to kill one that is {@code unwarned} can only go to substitutes, and counts for no
   * ask.
   */
  private boolean allows(RMContainer victim, TrackedNode node, boolean warns, boolean unwarned) {
    FiCaSchedulerApp app = asks.applicationOf(victim);
    PreemptionRound latest = round;
    if (latest == null
        || app == null
        || !latest.victims.contains(victim)
        || victim.getState() == RMContainerState.RESERVED) {
      return true;
    }
    CSQueue queue = (CSQueue) app.getQueue();
    RoundPlan between = plans.between(latest, node.home());
    long[] debt = between.budget.owed.get(queue.getQueuePath());
    RoundPlan within = plans.within(latest, node.home(), app, victim);
    if (clearings.hasWarned(victim)) {
      return false;
    } else if (unwarned) {
      substitutes.redirect(victim, app, false, between, within);
      return false;
    }
    Ask reserving = limits.isInOwnRoom(victim) ? reservationServedBy(node, queue, latest) : null;
    if (reserving != null) {
      if (!warns && !latest.isLazy) {
        plans.killedFor(reserving);
        fruitless.killed(victim, reserving.app);
      }
      return true;
    } else if (enforcesMaximum(queue, node.home())) {
      return true;
    } else if (substitutes.redirect(victim, app, warns, between, within)
        || (!warns && wouldOvertakeLessUrgent(victim, app, node, latest))) {
      return false;
    }
    // A mark kills only to make a grant.
    if (latest.isLazy
        && (debt != null || within != null)
        && !between.budget.countsExtra
        && clearings.all().stream().noneMatch(one -> one.partition.equals(node.home()))) {
      return true;
    }
    List<Ask> served = new ArrayList<>();
    RoundPlan plan = between;
    if (debt == null || !between.takes(victim, debt, served::add)) {
      if (within == null || !within.takes(victim, null, served::add)) {
        return false;
      }
      plan = within;
    }
    if (!served.isEmpty()) {
      long now = clock.millis();
      long lasts = warns ? latest.longestGrantMillis() : PreemptionRound.STOPPING_MILLIS;
      orders.add(victim, node, served, now, now + lasts);
      changes.nodeChanged(node);
    }
    if (!warns) {
      served.forEach(plans::killedFor);
      if (!latest.isLazy) {
        clearings.noteKill(victim, plan, served);
        served.forEach(ask -> freedRoom.killed(node, ask, latest));
      }
    }
    return true;
  }

  /** Whether another of Hadoop's victims would do as well, and has yet to see its wait out. */
  private boolean wouldOvertakeLessUrgent(
      RMContainer victim, FiCaSchedulerApp app, TrackedNode node, PreemptionRound latest) {
    return node.node.getCopiedListOfRunningContainers().stream()
        .filter(
            other ->
                latest.victims.contains(other)
                    && !other.completed()
                    && !orders.hasStoodSince(clock.millis() - latest.killWaitMillis, other, node)
                    && other.getAllocatedResource().equals(victim.getAllocatedResource()))
        .map(asks::applicationOf)
        .anyMatch(
            other ->
                other != null
                    && other.getQueue().equals(app.getQueue())
                    && other.getPriority().getPriority() < app.getPriority().getPriority());
  }

  /**
   * Hadoop also kills for another queue's reservation. That is no use to a gang that lacks more.
   */
  private @Nullable Ask reservationServedBy(
      TrackedNode node, CSQueue losing, PreemptionRound latest) {
    RMContainer reservation = node.node.getReservedContainer();
    Ask ask =
        reservation == null || latest.victims.contains(reservation)
            ? null
            : asks.ofReservation(reservation);
    if (ask == null
        || node.hold() != null
        || fruitless.needsHold(ask, clock.millis())
        || fruitless.rulesOut(ask, clock.millis())) {
      return null;
    }
    CSQueue gaining = (CSQueue) ask.app.getQueue();
    Limits inHadoop = limits.inHadoop(node.partition());
    Predicate<RMContainer> going =
        one -> {
          FiCaSchedulerApp app = latest.victims.contains(one) ? asks.applicationOf(one) : null;
          return app != null && !gaining.equals(app.getQueue());
        };
    // The reservation needs all of them, so their orders stand or fall together.
    Resource lost =
        node.node.getCopiedListOfRunningContainers().stream()
            .filter(
                one ->
                    !one.completed()
                        && going.test(one)
                        && losing.equals(requireNonNull(asks.applicationOf(one)).getQueue()))
            .map(RMContainer::getAllocatedResource)
            .reduce(Resources.none(), Resources::add);
    return !losing.equals(gaining)
            && !wouldOweBack(gaining, losing, lost, inHadoop)
            && inHadoop.fits(features.neededTogether(ask), ask.resource)
            && inHadoop.fits(ask.resource, victims.roomWithout(node, going))
        ? ask
        : null;
  }

  /**
   * Whether a queue's reservation takes it over its guarantee, and the kills the other below its
   * own.
   */
  private static boolean wouldOweBack(
      CSQueue gaining, CSQueue losing, Resource lost, Limits limits) {
    return limits.isBelow(limits.guarantee(gaining), limits.used(gaining))
        && limits.isBelow(
            Resources.subtract(limits.running(losing), lost), limits.guarantee(losing));
  }

  /**
   * In a non-exclusive partition or in lent room, the victim's job would be given the room again at
   * once.
   */
  private boolean enforcesMaximum(CSQueue leaf, Partition partition) {
    Limits own = limits.inOwnRoom(partition.name());
    for (CSQueue queue = leaf;
        queue.getParent() != null && !partition.isNonExclusive();
        queue = queue.getParent()) {
      if (!own.fits(own.running(queue), own.maximum(queue))) {
        return true;
      }
    }
    return false;
  }

  /** Orders for such a node come from an admin's resize, and not from the policy. */
  private static boolean isOverfull(TrackedNode node) {
    return !Resources.fitsIn(node.node.getAllocatedResource(), node.node.getTotalResource())
        && node.node.isOvercommitTimeOutSet();
  }
}

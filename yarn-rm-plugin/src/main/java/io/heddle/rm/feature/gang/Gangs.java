package io.heddle.rm.feature.gang;

import io.heddle.common.settings.Setting;
import io.heddle.rm.config.SchedulerSettings;
import io.heddle.rm.config.Schema;
import io.heddle.rm.engine.Ask;
import io.heddle.rm.engine.Asks;
import io.heddle.rm.engine.Demand;
import io.heddle.rm.engine.Feature;
import io.heddle.rm.engine.Features;
import io.heddle.rm.engine.OffSwitch;
import io.heddle.rm.hadoop.WithheldGrants;
import io.heddle.rm.nodes.ApplicationRules;
import io.heddle.rm.nodes.ChangeTracker;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.Pool;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.Advice;
import io.heddle.rm.placement.Cause;
import io.heddle.rm.placement.Reason;
import io.heddle.rm.placement.Rule;
import io.heddle.rm.placement.Wait;
import io.heddle.rm.queues.LimitsSource;
import io.heddle.rm.queues.Turn;
import io.heddle.rm.report.SchedulerLog;
import io.heddle.rm.report.SchedulerMetrics;
import io.heddle.rm.report.Words;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.metrics2.lib.MutableCounterLong;
import org.apache.hadoop.metrics2.lib.MutableGaugeLong;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAttemptAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/** The gangs that are not yet with their masters. */
@InterfaceAudience.Private
public final class Gangs implements Feature {
  public static final Cause CAUSE = Cause.after(Cause.NODES_DOWN, "gang", "Gang");

  private static final Setting<Double> MAX_IDLE =
      Setting.share(
          "gangs.max-idle",
          1.0,
          "The share of a partition that gangs may hold while they are not whole.");
  private static final Rule<Integer> SIZE =
      Rule.tagOnly(
          Setting.integer(
              "gang",
              1,
              1,
              10_000,
              "How many of the first containers come together or not at all."),
          Math::max);
  private static final Rule<Duration> TIMEOUT =
      Rule.boundByDefault(
          Setting.duration(
              "gang.timeout",
              "10m",
              Duration.ofMillis(1),
              Duration.ofHours(24),
              "How long a gang may hold room without becoming whole."),
          BinaryOperator.minBy(Comparator.<Duration>naturalOrder()));
  public static final Schema SCHEMA = Schema.of(Collections.singletonList(MAX_IDLE), SIZE, TIMEOUT);

  /** How often a gang that waits for its turn looks whether it fits at once. */
  private static final long AT_ONCE_RETRY_MILLIS = 250;

  /** A review reads all of a gang's containers, so not every pass makes one. */
  private static final long REVIEW_MILLIS = 100;

  private final CapacityScheduler scheduler;

  private final Asks asks;
  private final GangFit fit;
  private final OffSwitch offSwitch;
  private final ChangeTracker changes;
  private final MutableCounterLong timeouts;
  private final MutableGaugeLong waitingGauge;
  private final MutableGaugeLong idleGauge;
  private final boolean hadoopSubtractsGrants;
  private final GangTurns turns = new GangTurns();

  /** Read without the lock by every allocate call. */
  private final Map<ApplicationId, Gang> waiting = new ConcurrentHashMap<>();

  private double maxIdle;

  public Gangs(
      CapacityScheduler scheduler,
      NodeTable nodes,
      Asks asks,
      Demand demand,
      LimitsSource limits,
      ChangeTracker changes,
      Features features,
      SchedulerMetrics metrics) {
    this.scheduler = scheduler;

    this.asks = asks;
    this.fit = new GangFit(nodes, demand, limits);
    this.offSwitch = features.offSwitch;
    this.hadoopSubtractsGrants = WithheldGrants.areSubtractedOnDelivery(scheduler);
    this.changes = changes;
    timeouts = metrics.counter("GangTimeouts", "Gangs that gave their room back at their timeout");
    waitingGauge = metrics.gauge("GangsWaiting", "Gangs that their masters do not have yet");
    idleGauge = metrics.gauge("GangIdleMB", "Memory that gangs hold while they are not whole");
  }

  @Override
  public void configure(SchedulerSettings settings) {
    maxIdle = settings.get(MAX_IDLE);
  }

  @Override
  public List<Cause> causes() {
    return Collections.singletonList(CAUSE);
  }

  @Override
  public void onEvent(SchedulerEvent event, Runnable next) {
    next.run();
    if (event instanceof AppAttemptAddedSchedulerEvent) {
      AppAttemptAddedSchedulerEvent added = (AppAttemptAddedSchedulerEvent) event;
      FiCaSchedulerApp app = scheduler.getApplicationAttempt(added.getApplicationAttemptId());
      if (app != null && lostTogether(app) > 1) {
        dissolve(app);
        waiting.put(
            app.getApplicationId(),
            new Gang(app, lostTogether(app), added.getIsAttemptRecovering(), turns.new Turn()));
      }
    }
  }

  @Override
  public int lostTogether(FiCaSchedulerApp app) {
    return asks.rule(app, SIZE);
  }

  /** No pass may add to a gang, nor preemption take from it, between its count and its delivery. */
  @Override
  public boolean locksCall(FiCaSchedulerApp app, List<ContainerId> releases) {
    return ofWorkers(app) != null;
  }

  /** Hadoop could not restore an ask with constraints, so a job that makes one has no gang. */
  @Override
  public boolean withholdsGrants(
      FiCaSchedulerApp app, List<ResourceRequest> update, boolean constrained) {
    Gang gang = ofWorkers(app);
    if (gang == null) {
      return false;
    }
    gang.forgetReading();
    if (!update.isEmpty()) {
      if (!hadoopSubtractsGrants || gang.withheld().count() < gang.size) {
        gang.subtractFrom(update, scheduler);
      }
      gang.restated = true;
      gang.judgedUntil = Long.MIN_VALUE;
      gang.nextReview = Long.MIN_VALUE;
    }
    if (constrained) {
      dissolve(app);
    }
    return !mayDeliver(app) && gang.withheld().count() > 0;
  }

  @Override
  public boolean mayDeliver(FiCaSchedulerApp app) {
    Gang gang = ofWorkers(app);
    if (gang != null
        && (gang.withheld().count() >= gang.size
            || gang.withheld().anyRuns
            || isLeftToHadoop(gang))) {
      dissolve(app);
    }
    return of(app) == null;
  }

  @Override
  public void bypassed(FiCaSchedulerApp app, TrackedNode node) {
    dissolve(app);
  }

  @Override
  public @Nullable Wait objection(Ask ask, Pool pool, long now) {
    Gang gang = of(ask);
    MissingContainers missing = gang == null ? null : missingOf(gang);
    return gang == null || missing == null || isServedAlready(gang, missing)
        ? null
        : objection(gang, missing, ask, pool, now);
  }

  @Override
  public @Nullable Wait admit(Ask ask, Pool pool, long now) {
    Gang gang = of(ask);
    MissingContainers missing = gang == null ? null : missingOf(gang);
    if (gang == null || missing == null) {
      return null;
    } else if (isServedAlready(gang, missing)) {
      dissolve(gang.app);
      return null;
    }
    Wait objection = objection(gang, missing, ask, pool, now);
    if (objection != null
        && obstacleTo(gang, missing, now) == null
        && gang.turn.placeAtOnce(() -> fit.fitsNow(gang, missing, null, now), now)) {
      gang.active = true;
      return null;
    }
    return objection;
  }

  /** After a restart, fewer asks than the gang may be a later wave, which would wait for ever. */
  private static boolean isServedAlready(Gang gang, MissingContainers missing) {
    return gang.withheld().anyRuns || (gang.recovered && missing.asked < gang.size);
  }

  private @Nullable Wait objection(
      Gang gang, MissingContainers missing, Ask ask, Pool pool, long now) {
    String obstacle = obstacleTo(gang, missing, now);
    if (obstacle != null) {
      return waitOf(gang, obstacle, Wait.Kind.BARRED, pool, now + Wait.REFUSAL_MILLIS);
    } else if (!gang.turn.mayAccumulate(fit.claimOf(gang, missing), now)) {
      return waitOf(
          gang,
          "waits for its turn to gather room, or for room for all at once",
          Wait.Kind.BARRED,
          pool,
          now + AT_ONCE_RETRY_MILLIS);
    } else if (maxIdle < 1 && fit.shareWith(gang, ask, pool) > maxIdle) {
      return waitOf(
          gang,
          "may hold no more idle room (gangs.max-idle), and waits for room for all at once",
          Wait.Kind.HELD_BACK,
          pool,
          now + AT_ONCE_RETRY_MILLIS);
    }
    return null;
  }

  private Wait waitOf(Gang gang, String why, Wait.Kind kind, Pool pool, long until) {
    return Wait.until(
        until,
        kind,
        pool,
        () ->
            new Reason(
                CAUSE,
                "Its gang of " + gang.size + " " + why + ".",
                kind == Wait.Kind.HELD_BACK
                    ? Advice.set(SchedulerSettings.PREFIX + MAX_IDLE.key(), 1)
                    : Advice.ofRule(
                        Rule.PREFIX + SIZE.name() + "=" + lostTogether(gang.app), "1")));
  }

  @Override
  public boolean placesAtOnce(FiCaSchedulerApp app) {
    Gang gang = of(app);
    return gang != null && gang.turn.isPlacedAtOnce();
  }

  @Override
  public Resource neededTogether(Ask ask) {
    Gang gang = of(ask);
    MissingContainers missing = gang == null ? null : missingOf(gang);
    return missing == null ? Resources.none() : missing.total;
  }

  @Override
  public long keepsRoomMillis(Ask ask, long now) {
    Gang gang = of(ask);
    return gang == null
        ? Long.MAX_VALUE
        : asks.rule(ask.app, TIMEOUT).toMillis() - gang.turn.lasted(now);
  }

  @Override
  public void took(
      FiCaSchedulerApp app, TrackedNode node, @Nullable RMContainer container, long now) {
    Gang gang = ofWorkers(app);
    if (gang != null) {
      gang.active = true;
      if (container != null) {
        gang.granted(container);
        gang.turn.gained(now);
      }
      review(gang, now, false);
    }
  }

  @Override
  public void beforePass(long now) {
    waiting.values().forEach(Gang::forgetReading);
    afterPass(now, false);
  }

  @Override
  public boolean afterPass(long now, boolean finished) {
    boolean gaveBack = false;
    long idleMb = 0;
    for (Gang gang : waiting.values()) {
      if (gang.app.isStopped() || isLeftToHadoop(gang)) {
        dissolve(gang.app);
        continue;
      }
      settleSize(gang, now);
      if (gang.active) {
        gaveBack |= followRules(gang);
        gaveBack |=
            (gang.turn.isPlacedAtOnce() || now >= gang.nextReview) && review(gang, now, finished);
        gaveBack |= finished && yieldIfStalled(gang, now);
        idleMb += gang.turn.isAccumulating() ? gang.heldMb : 0;
      }
    }
    waitingGauge.set(waiting.size());
    idleGauge.set(idleMb);
    return gaveBack;
  }

  private boolean isLeftToHadoop(Gang gang) {
    return !offSwitch.isOn() && !gang.app.isWaitingForAMContainer();
  }

  /** A job that has stopped asking for more may be waiting for its first containers to go on. */
  private void settleSize(Gang gang, long now) {
    if (gang.restated) {
      gang.restated = false;
      gang.askedFor(new MissingContainers(gang, asks.of(gang.app)).asked, now);
    }
    if (gang.shrinksToAsks(now)) {
      SchedulerLog.LOG.info(
          "{} asks for only {} of its gang of {}, and gets those together",
          gang.app.getApplicationId(),
          gang.size,
          lostTogether(gang.app));
      changes.applicationChanged(gang.app, true);
    }
  }

  /**
   * Has a gang give back the grants that new rules forbid, since its master has yet to see them.
   * Says whether there were any.
   */
  private boolean followRules(Gang gang) {
    ApplicationRules rules = asks.rulesOf(gang.app);
    if (rules.equals(gang.rules)) {
      return false;
    }
    gang.rules = rules;
    List<RMContainer> forbidden = fit.forbiddenBy(rules, gang);
    if (forbidden.isEmpty()) {
      return false;
    }
    forbidden.forEach(grant -> Gang.giveBack(grant, scheduler));
    gang.judgedUntil = Long.MIN_VALUE;
    gang.nextReview = Long.MIN_VALUE;
    changes.beginFilterEpoch();
    return true;
  }

  /** Has a gang give back what it may no longer hold, and says whether it did. */
  private boolean review(Gang gang, long now, boolean passFinished) {
    gang.nextReview = now + REVIEW_MILLIS;
    int withheld = gang.withheld().count();
    GangTurns.Holding holding =
        withheld >= gang.size
            ? GangTurns.Holding.ALL
            : withheld > 0 || savesUp(gang) ? GangTurns.Holding.SOME : GangTurns.Holding.NOTHING;
    boolean hadTurn = gang.turn.isAccumulating() || gang.turn.isPlacedAtOnce();
    Supplier<@Nullable GangClaim> claim =
        () -> {
          MissingContainers missing = new MissingContainers(gang, asks.of(gang.app));
          return obstacleTo(gang, missing, now) == null ? fit.claimOf(gang, missing) : null;
        };
    GangTurns.Step step =
        gang.turn.review(
            holding, claim, passFinished, asks.rule(gang.app, TIMEOUT).toMillis(), now);
    if (step == GangTurns.Step.GO_ON) {
      gang.heldMb = gang.turn.isAccumulating() ? gang.held().getMemorySize() : 0;
      return false;
    }
    boolean givesBack = step != GangTurns.Step.STOP;
    if (givesBack) {
      timeouts.incr(step == GangTurns.Step.TIME_OUT ? 1 : 0);
      gang.giveBack(scheduler);
      changes.beginFilterEpoch();
    }
    // A whole gang can still lose a member before it is delivered.
    gang.active = holding == GangTurns.Holding.ALL;
    if (givesBack || hadTurn) {
      wakeAll();
    }
    return givesBack;
  }

  /**
   * Has a stalled gang give back room that makes another whole, unless that one has a worse claim.
   */
  private boolean yieldIfStalled(Gang gang, long now) {
    if (now < gang.nextOffer || !gang.turn.isStalled(now) || hasHolds(gang)) {
      return false;
    }
    gang.nextOffer = now + Wait.REFUSAL_MILLIS;
    MissingContainers own = missingOf(gang);
    for (Gang other : waiting.values()) {
      MissingContainers missing =
          other.active || other.app.isWaitingForAMContainer() ? null : missingOf(other);
      if (own != null
          && missing != null
          && obstacleTo(other, missing, now) == null
          && !fit.claimOf(gang, own).mayPass(fit.claimOf(other, missing))
          && fit.fitsNow(other, missing, gang, now)) {
        gang.turn.giveWay(now);
        gang.giveBack(scheduler);
        gang.active = false;
        changes.beginFilterEpoch();
        wakeAll();
        return true;
      }
    }
    return false;
  }

  private boolean savesUp(Gang gang) {
    return !gang.app.getReservedContainers().isEmpty() || hasHolds(gang);
  }

  private boolean hasHolds(Gang gang) {
    return asks.of(gang.app).stream().anyMatch(ask -> ask.state().holds > 0);
  }

  /** From now on the application gets its containers one by one. */
  private void dissolve(FiCaSchedulerApp app) {
    Gang gang = waiting.remove(app.getApplicationId());
    if (gang != null) {
      gang.turn.end();
      changes.applicationChanged(app, true);
      wakeAll();
    }
  }

  private void wakeAll() {
    waiting.values().forEach(gang -> changes.applicationChanged(gang.app, true));
    changes.wake();
  }

  /** Why the gang may hold nothing at all, in words that follow its name; null if it may. */
  private @Nullable String obstacleTo(Gang gang, MissingContainers missing, long now) {
    if (missing.asked < gang.size) {
      return "has been asked for only "
          + missing.asked
          + " containers so far. It gets those together unless it asks for more within "
          + Words.duration(Gang.ASKING_MILLIS);
    } else if (now >= gang.judgedUntil) {
      // The master of a gang that waits does not leave.
      Predicate<RMContainer> stays =
          one ->
              one.isAMContainer()
                  && waiting.containsKey(one.getApplicationAttemptId().getApplicationId());
      gang.unfit = fit.whyNever(gang, missing, stays, now);
      gang.judgedUntil = now + Wait.REFUSAL_MILLIS;
    }
    return gang.unfit == null ? null : "cannot fit: " + gang.unfit;
  }

  /** Null if the gang lacks nothing, or is being placed at once. */
  private @Nullable MissingContainers missingOf(Gang gang) {
    return gang.turn.isPlacedAtOnce() || gang.withheld().count() >= gang.size
        ? null
        : new MissingContainers(gang, asks.of(gang.app));
  }

  private @Nullable Gang of(Ask ask) {
    Gang gang = of(ask.app);
    return gang == null || ask.isMaster() || ask.isUpdate() ? null : gang;
  }

  /** Null until the application has its master. */
  private @Nullable Gang ofWorkers(FiCaSchedulerApp app) {
    Gang gang = of(app);
    return gang == null || app.isWaitingForAMContainer() ? null : gang;
  }

  private @Nullable Gang of(FiCaSchedulerApp app) {
    return waiting.isEmpty() ? null : waiting.get(app.getApplicationId());
  }
}

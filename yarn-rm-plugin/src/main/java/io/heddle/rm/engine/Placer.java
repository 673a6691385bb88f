package io.heddle.rm.engine;

import io.heddle.rm.index.NodeOrder;
import io.heddle.rm.nodes.ActivePolicy;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.ChangeTracker;
import io.heddle.rm.nodes.HeddleSortingManager;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.Pool;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.AskState;
import io.heddle.rm.placement.Choice;
import io.heddle.rm.placement.NodeSelector;
import io.heddle.rm.placement.Reason;
import io.heddle.rm.placement.Wait;
import io.heddle.rm.queues.Limits;
import io.heddle.rm.queues.LimitsSource;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.jspecify.annotations.Nullable;

/**
 * Finds an ask a node in a pool, by its application's policy. Every search comes through here: the
 * queues' turns, reservations that move, features' own pools, and explanations.
 */
@InterfaceAudience.Private
public final class Placer {
  private final HeddleSortingManager manager;
  private final ChangeTracker changes;
  private final LimitsSource limits;
  private final Features features;
  private final RoomReasons reasons;
  private final Substitutes substitutes;

  public Placer(
      HeddleSortingManager manager,
      ChangeTracker changes,
      LimitsSource limits,
      Features features,
      RoomReasons reasons) {
    this.features = features;
    this.limits = limits;
    this.manager = manager;
    this.changes = changes;
    this.reasons = reasons;
    this.substitutes = new Substitutes(features);
  }

  /**
   * For the ask's turn: free room, or else room that preemption is making, or a node to reserve.
   */
  Choice<TrackedNode> choose(Ask ask, AskWalk walk, boolean atOnce) {
    AskState state = ask.state();
    Partition pool = walk.partition;
    ActivePolicy policy =
        state.trustsPolicy() ? manager.policyOf(ask.app) : manager.config().spread;
    boolean ownOrder = ask.hook.isCustom() && state.trustsPolicy();
    ask.hook.policyName = ownOrder ? "own-allocator" : policy.name();
    state.enter(changes.filterEpoch());
    try {
      NodeOrder<TrackedNode> order =
          ownOrder
              ? pool.foreignOrder(
                  () -> ask.hook.customOrder(walk), node -> false, ask.rules().scorers)
              : policy.orderOf(pool, ask.rules().scorers);
      boolean mayKill = walk.traversal.mayKill((CSQueue) ask.app.getQueue());
      // The walk counts marked containers as headroom, and the commit only those that it kills.
      boolean needsHeadroom = pool.hasKillable() && lacksHeadroom(ask, walk, false);
      if (needsHeadroom && (ask.reservations() == 0 || lacksHeadroom(ask, walk, true))) {
        HeadroomByKills kills =
            new HeadroomByKills(ask, limits.inHadoop(pool.name()), walk.traversal.mode);
        return orUntilHeadroom(
            selector(ask, state, order, pool, walk.now)
                .chooseKillable(mayKill, kills::sufficesOn, whyNoNode(ask, pool)),
            ask,
            kills.leastNeeded(),
            pool,
            ask.reservations() > 0);
      }
      Choice<TrackedNode> choice =
          selector(ask, state, order, pool, walk.now)
              .choose(
                  atOnce ? 0 : localityWait(),
                  mayKill,
                  !needsHeadroom && features.mayReserve(ask, pool, walk.now)
                      ? manager.settings().maxReservations
                      : 0,
                  whyNoNode(ask, pool));
      if (needsHeadroom) {
        orUntilHeadroom(choice, ask, ask.resource, pool, false);
      }
      return choice.free == null || ownOrder
          ? choice
          : Choice.of(bestInPlaceOf(choice.free, ask, policy, order, pool, walk.now));
    } catch (RuntimeException | Error e) {
      manager.reportFailure(policy, ask, e);
      state.policyFailed();
      return Choice.none(Wait.retrySoon(pool, walk.now, "Its policy has failed."));
    }
  }

  /** Has a refusal end with the lack of headroom too. Only the partition's own is watched. */
  private Choice<TrackedNode> orUntilHeadroom(
      Choice<TrackedNode> choice, Ask ask, Resource size, Partition pool, boolean forAReservation) {
    Limits inHadoop = limits.inHadoop(pool.name());
    Resource needed = inHadoop.needed(ask.app, size, forAReservation);
    if (choice.refusal != null && inHadoop.fits(needed, inHadoop.unused())) {
      choice.refusal.until.untilAnyChange();
    } else if (choice.refusal != null) {
      choice.refusal.until.untilHeadroom(Amounts.toArray(needed, ask.size().length));
    }
    return choice;
  }

  private boolean lacksHeadroom(Ask ask, AskWalk walk, boolean forAReservation) {
    return limits
        .inHadoop(walk.partition.name())
        .lacksHeadroom(ask.app, ask.resource, forAReservation, walk.traversal.mode);
  }

  /** Someone else's order is followed as it is. */
  private TrackedNode bestInPlaceOf(
      TrackedNode found,
      Ask ask,
      ActivePolicy policy,
      NodeOrder<TrackedNode> order,
      Pool pool,
      long now) {
    return policy.isHeddles() && ask.rules().scorers.isEmpty()
        ? substitutes
            .lookFor(
                ask, order, some -> selector(ask, new AskState(), some, pool, now).freeNode(0), now)
            .bestInPlaceOf(found, policy.packs())
        : found;
  }

  /** Whether an ask may make, or keep, a reservation on a node that suits it. */
  boolean mayReserveOn(Ask ask, TrackedNode node, long now) {
    return !ask.isOutrankedOn(node, now) && features.mayReserveOn(ask, node);
  }

  /** For the ask's turn in a pool where nothing is reserved or preempted. */
  public @Nullable TrackedNode chooseFree(Ask ask, Pool pool, long now) {
    ask.hook.policyName = manager.policyOf(ask.app).name();
    ask.state().enter(changes.filterEpoch());
    return inOrder(
        ask, pool, order -> selector(ask, ask.state(), order, pool, now).freeNode(localityWait()));
  }

  /** The best node with free room, without waiting for any host. The ask's state is left alone. */
  public @Nullable TrackedNode findFree(Ask ask, Pool pool, long now) {
    return inOrder(ask, pool, order -> selector(ask, new AskState(), order, pool, now).freeNode(0));
  }

  /** Likewise, for a container that is going to run there. */
  @Nullable TrackedNode findBestFree(Ask ask, Pool pool, long now) {
    return inOrder(
        ask,
        pool,
        order -> {
          TrackedNode found = selector(ask, new AskState(), order, pool, now).freeNode(0);
          return found == null
              ? null
              : bestInPlaceOf(found, ask, manager.policyOf(ask.app), order, pool, now);
        });
  }

  /** Some node that the ask would take if it had its turn now. Its state is left alone. */
  public @Nullable TrackedNode preview(Ask ask, Pool pool, long now) {
    long wait = ask.state().holdsOutUntil(localityWait()) > now ? localityWait() : 0;
    return selector(ask, new AskState(), pool.anyOrder(), pool, now).freeNode(wait);
  }

  /** The wait of an ask that no node of the pool suits, however empty; null for any other. */
  @Nullable Wait ifNoNodeSuits(Ask ask, Partition pool, long now) {
    return selector(ask, ask.state(), pool.anyOrder(), pool, now)
        .ifNoNodeSuits(whyNoNode(ask, pool));
  }

  /** Runs a search in the order of the ask's policy. If that throws, there is no node. */
  @Nullable TrackedNode inOrder(
      Ask ask, Pool pool, Function<NodeOrder<TrackedNode>, @Nullable TrackedNode> search) {
    ActivePolicy policy = manager.policyOf(ask.app);
    try {
      return search.apply(policy.orderOf(pool, ask.rules().scorers));
    } catch (RuntimeException | Error e) {
      manager.reportFailure(policy, ask, e);
      return null;
    }
  }

  /** The reason is of the moment at which it is read, since a wait outlasts its search. */
  private Supplier<Reason> whyNoNode(Ask ask, Partition pool) {
    return () -> {
      Ask fresh = ask.readAgain();
      return reasons.whyNoNode(fresh == null ? ask : fresh, pool);
    };
  }

  private NodeSelector<TrackedNode> selector(
      Ask ask, AskState state, NodeOrder<TrackedNode> order, Pool pool, long now) {
    return new NodeSelector<>(ask, state, ask.rules().check, order, pool, now)
        .confinedTo(node -> features.mayKillOn(ask, node), node -> mayReserveOn(ask, node, now));
  }

  private long localityWait() {
    return manager.settings().localityWait.toMillis();
  }
}

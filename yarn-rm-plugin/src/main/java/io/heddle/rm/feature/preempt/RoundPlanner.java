package io.heddle.rm.feature.preempt;

import io.heddle.rm.engine.Ask;
import io.heddle.rm.engine.Asks;
import io.heddle.rm.engine.Demand;
import io.heddle.rm.engine.Features;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.Fit;
import io.heddle.rm.placement.Request;
import io.heddle.rm.placement.Wait;
import io.heddle.rm.queues.Limits;
import io.heddle.rm.queues.LimitsSource;
import io.heddle.rm.queues.QueueOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * Fills a {@link RoundPlan}. It goes through the creditors' asks in their order. Those that
 * Hadoop's own victims would serve are left to Hadoop, and others get a {@link Clearing}.
 */
final class RoundPlanner {
  /** What it takes from a kill to the grant. */
  private static final long GRANT_MILLIS = 3000;

  /**
   * Past the deadline and so many applications, no other is looked at, and Hadoop's orders stand.
   */
  private static final int LEAST_APPLICATIONS = 64;

  private static final int NODES_TRIED_WITH_OTHERS = 3;

  private final CapacityScheduler scheduler;
  private final NodeTable nodes;
  private final Asks asks;
  private final Demand demand;
  private final LimitsSource limits;
  private final Features features;
  private final Clearings clearings;
  private final StandingOrders orders;
  private final Victims victims;
  private final Clock clock;

  RoundPlanner(
      CapacityScheduler scheduler,
      NodeTable nodes,
      Asks asks,
      Demand demand,
      LimitsSource limits,
      Features features,
      Clearings clearings,
      StandingOrders orders,
      Victims victims,
      Clock clock) {
    this.scheduler = scheduler;
    this.nodes = nodes;
    this.asks = asks;
    this.demand = demand;
    this.limits = limits;
    this.features = features;
    this.clearings = clearings;
    this.orders = orders;
    this.victims = victims;
    this.clock = clock;
  }

  /**
   * Carries the standing clearings on, and until the deadline starts new ones for the asks given.
   */
  void fill(RoundPlan plan, Predicate<Ask> concerned, long deadline) {
    new Planning(plan, concerned, deadline).run();
  }

  /** Holds a node that has room for an ask, if only others' saving up keeps the ask from it. */
  void holdFreeRoom(RoundPlan plan, Ask ask) {
    new Planning(plan, any -> true, Long.MAX_VALUE).holdFreeRoom(ask);
  }

  /** Holds one of the nodes where kills have just made room for an ask, or else a free one. */
  void holdUntilNextGrant(RoundPlan plan, Ask ask, List<TrackedNode> freed) {
    new Planning(plan, any -> true, Long.MAX_VALUE).holdUntilNextGrant(ask, freed);
  }

  /** The least that is of use to an ask: one container, or the rest of its gang. */
  Resource leastOfUse(Ask ask) {
    return Resources.componentwiseMax(ask.resource, features.neededTogether(ask));
  }

  private final class Planning {
    private final RoundPlan plan;
    private final Predicate<Ask> concerned;
    private final Partition partition;
    private final PreemptionBudget budget;
    private final Limits inHadoop;
    private final long now = clock.millis();
    private final long deadline;
    private final HadoopsVictims hadoops;
    private final Map<List<?>, List<TrackedNode>> cheapest = new HashMap<>();
    private boolean hasSearched;
    private int applications;

    Planning(RoundPlan plan, Predicate<Ask> concerned, long deadline) {
      this.plan = plan;
      this.concerned = concerned;
      this.partition = plan.partition;
      this.budget = plan.budget;
      this.inHadoop = limits.inHadoop(partition.name());
      this.deadline = deadline;
      this.hadoops = new HadoopsVictims(plan, nodes, asks, demand, limits, victims, now);
    }

    void run() {
      List<Clearing> ripe = new ArrayList<>();
      for (Clearing clearing : clearings.of(plan)) {
        if (clearing.stands() && carryOn(clearing)) {
          ripe.add(clearing);
        }
      }
      // Only now, since a gang's clearings stand or fall together.
      ripe.stream().filter(Clearing::stands).forEach(this::kill);
      budget.credits.forEach(
          (queue, credit) -> {
            Iterator<FiCaSchedulerApp> apps =
                asks.order.waitingIn(scheduler.getQueue(queue), partition.name());
            while (apps.hasNext()
                && PreemptionBudget.isAnyLeft(credit)
                && (!budget.owed.isEmpty() || plan.kind == RoundPlan.Kind.FOR_GUARANTEE)) {
              FiCaSchedulerApp app = apps.next();
              if (++applications > LEAST_APPLICATIONS && clock.millis() > deadline) {
                plan.leaveAllToHadoop();
                return;
              }
              if (QueueOrder.hasAsks(app, partition.name())
                  && plan.mayGain(app)
                  && !isAtUserLimit(app)) {
                serve(app, credit);
              }
            }
          });
    }

    /** What its own user loses, it gains under the limit. */
    private boolean isAtUserLimit(FiCaSchedulerApp app) {
      return !takesFromOwnUser(app) && inHadoop.isBeyondUserLimit(app);
    }

    private boolean takesFromOwnUser(FiCaSchedulerApp app) {
      return plan.neighbours != null && plan.neighbours.sameUser(app);
    }

    /**
     * Chooses again, since containers end and debts shrink, and says whether all have had their
     * wait.
     */
    private boolean carryOn(Clearing clearing) {
      Shortage shortage = victims.shortageOf(clearing.ask, plan, clearing);
      VictimChoice<RMContainer> choice =
          victims.onAndBeyond(
              clearing.node, clearing.ask, shortage, plan, clearing.warned::containsKey);
      boolean forGang = features.needsAllTogether(clearing.ask);
      // Another user may have come since, and lowered the limit.
      int coming = Math.max(clearing.ask.state().holds, membersOf(clearing.ask));
      if (choice == null
          || !plan.mayGain(clearing.ask.app)
          || (!choice.victims.isEmpty() && !allowsUser(clearing.ask, coming - 1))
          || (clearing.hasServed && !isOwedMore(clearing.ask))) {
        if (clearing.hasKilled && !clearing.hasServed && !forGang) {
          clearings.killedInVainFor(clearing.ask, now);
        }
        // The rest of a gang's may be too few now, so it is planned afresh.
        clearings.of(plan).stream()
            .filter(
                one ->
                    one.equals(clearing)
                        || (forGang
                            && one.ask.app.equals(clearing.ask.app)
                            && !one.warned.isEmpty()))
            .forEach(clearings::end);
        return false;
      }
      long wait =
          isForBalance(clearing.ask) ? plan.round.balancingWaitMillis : plan.round.killWaitMillis;
      boolean ripe =
          choice.victims.stream()
              .filter(victim -> !victim.marked)
              .map(victim -> clearing.warned.get(victim.container))
              .allMatch(since -> since != null && now - since >= wait);
      commit(clearing, choice, shortage);
      return ripe;
    }

    private void kill(Clearing clearing) {
      clearing.hasKilled |= !clearing.warned.isEmpty();
      new ArrayList<>(clearing.warned.keySet())
          .forEach(victim -> clearings.kill(victim, plan, Collections.singletonList(clearing.ask)));
      clearing.count(asks);
    }

    private boolean isOwedMore(Ask ask) {
      long[] credit = budget.credits.get(ask.queue());
      return credit != null
          && PreemptionBudget.toUseUp(credit, ask.size()) >= ask.state().holds
          && PreemptionBudget.covers(credit, ask.size());
    }

    private boolean isForBalance(Ask ask) {
      Limits own = limits.inOwnRoom(partition.name());
      CSQueue queue = (CSQueue) ask.app.getQueue();
      return plan.kind == RoundPlan.Kind.BETWEEN_QUEUES
          && plan.round.balances
          && !own.fits(Resources.add(own.running(queue), ask.resource), own.guarantee(queue));
    }

    private void commit(Clearing clearing, VictimChoice<RMContainer> choice, Shortage shortage) {
      budget.take(choice);
      shortage.reservations.forEach(scheduler::killReservedContainer);
      clearings.warn(clearing, choice, plan.round, now);
    }

    /** Less urgent asks wait behind one that finds no room, so room made for them would be lost. */
    private void serve(FiCaSchedulerApp app, long[] credit) {
      int blocking = Integer.MAX_VALUE;
      long[] creditOfApp = credit.clone();
      Ask hopeless = null;
      for (Ask ask : asks.of(app)) {
        int priority = ask.key.getPriority().getPriority();
        if (priority > blocking
            || !ask.partition().equals(partition.name())
            || ask.isLike(hopeless)) {
          continue;
        }
        int owed = (int) Math.min(ask.wanted(), PreemptionBudget.toUseUp(credit, ask.size()));
        int servable = demand.servable(ask, partition, Math.max(1, owed), now);
        hopeless = servable == 0 && ask.wanted() > 0 ? ask : null;
        Resource together = features.neededTogether(ask);
        int members = membersOf(ask);
        if (!concerned.test(ask)) {
          // It is served in another way, which uses up as much.
          VictimChoice.subtract(
              credit, Amounts.toArray(Resources.multiply(ask.resource, servable), credit.length));
        } else if (owed > 0
            && servable > 0
            && clearings.mayMakeRoomFor(ask, partition, now)
            && (plan.neighbours == null || !plan.neighbours.wouldOnlySwap(ask.app, ask.resource))
            && PreemptionBudget.covers(creditOfApp, Amounts.toArray(together, credit.length))
            && couldBeWhole(ask, members)) {
          serve(ask, servable, members, credit);
        }
        boolean firstInLine =
            ask.wanted() > 0
                && ask.relaxesTo(Request.ANYWHERE)
                && !plan.hasLeftToHadoop(ask)
                && (servable > 0 || demand.waitsForRoom(ask, partition, now));
        blocking = ask.state().holds > 0 || firstInLine ? priority : blocking;
      }
    }

    /** How many of the ask's containers its gang lacks. */
    private int membersOf(Ask ask) {
      long together = features.neededTogether(ask).getMemorySize();
      return (int) Math.min(ask.wanted(), together / Math.max(1, ask.resource.getMemorySize()));
    }

    /**
     * Whether the debts pay for room for all of a gang, and in time before it gives its room back.
     * That is not asked again while nodes are being cleared for it.
     */
    private boolean couldBeWhole(Ask ask, int count) {
      if (count == 0 || ask.state().holds > 0) {
        return true;
      }
      List<Partition> pools = nodes.poolsOf(ask.partition());
      int atATime = Math.max(1, demand.slots(ask, pools, count, node -> ask.resource, now));
      int waits = (count + atATime - 1) / atATime;
      // The next warning on a node comes only in the round after the grant.
      long needed =
          waits * (plan.round.killWaitMillis + GRANT_MILLIS)
              + (waits - 1) * plan.round.intervalMillis;
      if (needed > features.keepsRoomMillis(ask, now)
          || !victims.couldFreeHeadroom(ask, count, plan)
          || !allowsUser(ask, count - 1)) {
        return false;
      }
      ToIntFunction<TrackedNode> most =
          node -> {
            if (!mayClear(node, ask) || !ask.fitForHold(node, now).suits()) {
              return 0;
            }
            return ask.hasCaps() ? demand.slotsOn(ask, node, count, now) : count;
          };
      Map<TrackedNode, Resource> rooms = victims.roomFor(ask, count, most, plan);
      return demand.slots(
              ask,
              pools,
              count,
              node ->
                  rooms.getOrDefault(
                      node,
                      victims.mayTakeOver(node, ask, plan)
                          ? node.node.getUnallocatedResource()
                          : Resources.none()),
              now)
          >= count;
    }

    /** The first {@code members} containers are of a gang. */
    private void serve(Ask ask, int servable, int members, long[] credit) {
      long[] size = ask.size();
      Shortage shortage = victims.shortageOf(ask, plan, null);
      boolean limited = isLimited(shortage);
      boolean hasRoom = hasRoom(ask);
      if (hasRoom && !limited && features.objection(ask, partition, now) != null) {
        return;
      }
      holdFreeRoom(ask);
      int standing = ask.state().holds;
      // Where only a limit is in the way, a kill below that limit helps on any node.
      boolean anyNode = hasRoom && limited;
      Predicate<RMContainer> helps = hadoops.helping(ask, shortage, anyNode);
      boolean needsHold = clearings.areNeededFor(ask, now);
      boolean mayLeave = !needsHold && mayLeaveToHadoop(ask, members);
      if (mayLeave && hadoops.areAsGoodAsClearings(ask, servable, shortage, anyNode, helps)) {
        VictimChoice.subtract(
            credit, Amounts.toArray(Resources.multiply(ask.resource, standing), size.length));
        plan.leaveToHadoop(ask, servable - standing, shortage, credit, helps);
        return;
      }
      // Hadoop kills for one container even if that is more than is owed.
      int atLeast = needsHold && hadoops.suffice(ask, shortage, helps) ? 1 : 0;
      for (int container = 0;
          container < servable && (container < atLeast || PreemptionBudget.covers(credit, size));
          container++) {
        if (container >= standing
            && mayStartMore(ask, container < members && ask.state().holds > 0)
            && allowsUser(ask, ask.state().holds)
            && !start(ask)) {
          if (mayLeave && hadoops.suffice(ask, shortage, helps)) {
            plan.leaveToHadoop(ask, servable - container, shortage, credit, helps);
          }
          return;
        }
        VictimChoice.subtract(credit, size);
      }
    }

    /**
     * Lazy preemption's marks end nothing until there is a grant to make. A gang's victims had best
     * die together, since the debt may not outlast the first.
     */
    private boolean mayLeaveToHadoop(Ask ask, int members) {
      return plan.round.isLazy
          ? members < 2 && !inHadoop.isBeyondUserLimit(ask.app)
          : members < 2 || hadoops.outrunsClearings(ask, members);
    }

    void holdFreeRoom(Ask ask) {
      if (now - ask.waitingSince() >= Wait.REFUSAL_MILLIS
          && hasRoom(ask)
          && !isLimited(victims.shortageOf(ask, plan, null))
          && features.objection(ask, partition, now) == null
          && clearings.mayMakeRoomFor(ask, partition, now)) {
        start(ask);
      }
    }

    void holdUntilNextGrant(Ask ask, List<TrackedNode> freed) {
      Shortage shortage = victims.shortageOf(ask, plan, null);
      if (!isLimited(shortage)
          && (startAmong(freed, ask, shortage, false) || (hasRoom(ask) && start(ask)))) {
        clearings.all().get(clearings.all().size() - 1).endsWithAnyGrant = true;
      }
    }

    private boolean hasRoom(Ask ask) {
      return ask.state().holds == 0 && demand.hasFreeNode(ask, partition, now);
    }

    private boolean isLimited(Shortage shortage) {
      return !shortage.isNone() || !shortage.reservations.isEmpty();
    }

    /**
     * Whether its user may have one more after so many. Within a queue, another user loses as much.
     */
    private boolean allowsUser(Ask ask, int before) {
      Resource coming =
          Resources.multiply(ask.resource, Math.max(0, before - ask.reservationsIn(partition)));
      return before == 0
          || takesFromOwnUser(ask.app)
          || inHadoop.allowsUserAfter(
              ask.app, plan.neighbours == null ? coming : Resources.negate(ask.resource), coming);
    }

    /**
     * Every round may start one, however short the time, and however slow any pace above 0. The
     * rest of a gang follows its first, whose room is idle meanwhile.
     */
    private boolean mayStartMore(Ask ask, boolean restOfGang) {
      if ((plan.neighbours == null ? plan.round.perInstalment : plan.round.perRound) <= 0) {
        return false;
      }
      boolean first = clearings.all().stream().noneMatch(plan::sharesPaceWith);
      return (first
              || restOfGang
              || (budget.hasPaceFor(ask.size(), Amounts.toArray(inHadoop.size(), nodes.types()))
                  && !wouldShutOutOtherQueues(ask)))
          && (clock.millis() < deadline || (first && !hasSearched));
    }

    /** A node has one hold, so debts within queues leave half the nodes to those between them. */
    private boolean wouldShutOutOtherQueues(Ask ask) {
      return plan.neighbours != null
          && 2
                  * clearings.all().stream()
                      .filter(one -> one.kind == plan.kind && one.partition.equals(partition))
                      .count()
              >= partition.members().size()
          && pendingMb(scheduler.getRootQueue()) > pendingMb((CSQueue) ask.app.getQueue());
    }

    private long pendingMb(CSQueue queue) {
      return queue.getQueueResourceUsage().getPending(partition.name()).getMemorySize();
    }

    /**
     * Says whether some node can be cleared. Those that the ask has reserved are saving up already.
     */
    private boolean start(Ask ask) {
      hasSearched = true;
      Shortage shortage = victims.shortageOf(ask, plan, null);
      if (startAmong(ask.reservedNodes(), ask, new Shortage(), false)) {
        return true;
      }
      List<TrackedNode> candidates =
          cheapest.computeIfAbsent(
              Arrays.asList(ask.resource, plan.neighbours == null ? null : ask.app),
              same -> victims.cheapestNodes(ask, plan));
      return startAmong(candidates, ask, shortage, false)
          || (!shortage.isNone() && startAmong(candidates, ask, shortage, true));
    }

    /** Victims {@code beyond} the node are dear to find, so few nodes are tried with them. */
    private boolean startAmong(
        List<TrackedNode> candidates, Ask ask, Shortage shortage, boolean beyond) {
      int tries = beyond ? NODES_TRIED_WITH_OTHERS : Integer.MAX_VALUE;
      for (Fit.Kind wanted : Arrays.asList(Fit.Kind.FITS, Fit.Kind.AVOID)) {
        for (TrackedNode node : candidates) {
          if (mayClear(node, ask) && ask.fitForHold(node, now).kind == wanted && tries-- > 0) {
            VictimChoice<RMContainer> choice =
                beyond
                    ? victims.onAndBeyond(node, ask, shortage, plan, any -> false)
                    : victims.on(node, ask, shortage, plan, any -> false);
            if (choice != null) {
              commit(clearings.start(node, ask, plan, now), choice, shortage);
              return true;
            }
          }
        }
      }
      return false;
    }

    private boolean mayClear(TrackedNode node, Ask ask) {
      return partition.has(node)
          && node.hold() == null
          && !orders.cameFirst(node, ask)
          && victims.mayTakeOver(node, ask, plan);
    }
  }
}

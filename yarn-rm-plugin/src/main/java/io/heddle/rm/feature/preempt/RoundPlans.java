package io.heddle.rm.feature.preempt;

import io.heddle.rm.config.SchedulerSettings;
import io.heddle.rm.engine.Ask;
import io.heddle.rm.engine.Asks;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.queues.Limits;
import io.heddle.rm.queues.LimitsSource;
import io.heddle.rm.queues.QueueOrder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * The plans of one round. Each is made when it is first needed, and no later than the round's end.
 */
final class RoundPlans {
  private final CapacityScheduler scheduler;
  private final NodeTable nodes;
  private final Asks asks;
  private final LimitsSource limits;
  private final Clearings clearings;
  private final FruitlessKills fruitless;
  private final RoundPlanner planner;
  private final Clock clock;
  private final Map<Partition, RoundPlan> betweenQueues = new HashMap<>();
  private final Map<List<Object>, RoundPlan> withinQueues = new HashMap<>();

  /**
   * What plans within queues draw on together: a queue's pace, and the debt of a user's like jobs.
   */
  private final Map<List<Object>, long[]> shared = new HashMap<>();

  /** The asks that one of Hadoop's kills was for, and when. */
  private final Map<Ask, Long> killedFor = new LinkedHashMap<>();

  /** The paths of the leaves in which Hadoop has victims. */
  private final Map<Partition, Set<String>> losing = new HashMap<>();

  private long planningMillis;
  private long deadline;

  /** When the round before ended. Hadoop's latest has seen every ask that waited then. */
  private long lastEnd = Long.MIN_VALUE;

  RoundPlans(
      CapacityScheduler scheduler,
      NodeTable nodes,
      Asks asks,
      LimitsSource limits,
      Clearings clearings,
      FruitlessKills fruitless,
      RoundPlanner planner,
      Clock clock) {
    this.scheduler = scheduler;
    this.nodes = nodes;
    this.asks = asks;
    this.limits = limits;
    this.clearings = clearings;
    this.fruitless = fruitless;
    this.planner = planner;
    this.clock = clock;
  }

  void configure(SchedulerSettings settings) {
    planningMillis = settings.passMaxTime.toMillis();
  }

  void beginRound() {
    deadline = clock.millis() + planningMillis;
    betweenQueues.clear();
    withinQueues.clear();
    shared.clear();
  }

  RoundPlan between(PreemptionRound round, Partition partition) {
    RoundPlan plan = betweenQueues.get(partition);
    if (plan == null) {
      catchUp();
      plan =
          new RoundPlan(
              RoundPlan.Kind.BETWEEN_QUEUES,
              round,
              partition,
              round.budgetOf(partition.name(), scheduler, limits),
              null);
      betweenQueues.put(partition, plan);
      planner.fill(plan, ask -> true, deadline);
    }
    return plan;
  }

  /**
   * For what a victim's application may owe to others of its queue. Null if it cannot, or while
   * nodes are being cleared of its queue for other queues.
   */
  @Nullable RoundPlan within(
      PreemptionRound round, Partition partition, FiCaSchedulerApp app, RMContainer victim) {
    CSQueue queue = (CSQueue) app.getQueue();
    if (queue.getIntraQueuePreemptionDisabled()) {
      return null;
    }
    RoundPlan between = between(round, partition);
    return between.budget.owed.containsKey(queue.getQueuePath()) && !clearings.of(between).isEmpty()
        ? null
        : within(round, partition, app, victim, ask -> true);
  }

  private RoundPlan within(
      PreemptionRound round,
      Partition partition,
      FiCaSchedulerApp app,
      RMContainer victim,
      Predicate<Ask> concerned) {
    List<Object> key = Arrays.asList(partition, app);
    RoundPlan plan = withinQueues.get(key);
    if (plan == null) {
      catchUp();
      NeighbourDebt debt =
          new NeighbourDebt(
              app,
              victim,
              partition.name(),
              limits.inHadoop(partition.name()),
              asks.order,
              scheduler.getConfiguration(),
              nodes.types());
      String queue = ((CSQueue) app.getQueue()).getQueuePath();
      long[] pace = shared.computeIfAbsent(Arrays.asList(partition, queue), none -> debt.pace);
      long[] owed =
          shared.computeIfAbsent(
              Arrays.asList(partition, queue, app.getUser(), app.getPriority()),
              none -> debt.amount);
      PreemptionBudget budget =
          new PreemptionBudget(
              Collections.singletonMap(queue, owed),
              queue,
              Amounts.toArray(limits.inHadoop(partition.name()).size(), nodes.types()),
              pace);
      plan = new RoundPlan(RoundPlan.Kind.WITHIN_QUEUE, round, partition, budget, debt);
      withinQueues.put(key, plan);
      planner.fill(plan, concerned, deadline);
    }
    return plan;
  }

  /**
   * Serves the debts that Hadoop has given no order for, and then the guarantees that it overlooks.
   */
  void endRound(PreemptionRound round) {
    losing.clear();
    // Hadoop gives no order while its victims are under warning.
    for (RMContainer victim : round.victims) {
      FiCaSchedulerApp app = victim.completed() ? null : asks.applicationOf(victim);
      TrackedNode node = nodes.get(victim.getAllocatedNode());
      if (app != null && node != null) {
        within(round, node.home(), app, victim);
        if (victim.getState() != RMContainerState.RESERVED) {
          losing
              .computeIfAbsent(node.home(), none -> new HashSet<>())
              .add(((CSQueue) app.getQueue()).getQueuePath());
        }
      }
    }
    losing.forEach(
        (partition, leaves) -> leaves.forEach(leaf -> takeFromLastJob(round, partition, leaf)));
    for (UnfinishedGangs.Begun gang : clearings.unfinishedGangs.standing(clock.millis())) {
      within(round, gang.partition, gang.debtor, gang.victim, ask -> ask.app.equals(gang.ask.app));
    }
    new ArrayList<>(clearings.all()).forEach(clearing -> carryOnWithinQueue(round, clearing));
    for (Partition partition : new ArrayList<>(nodes.partitions())) {
      if (QueueOrder.hasAsks(scheduler.getRootQueue(), partition.name())) {
        serveGuarantees(round, between(round, partition));
      }
    }
    followKillsUp(round);
    fruitless.forgetOld();
    lastEnd = clock.millis();
  }

  /**
   * In a queue that goes by work, Hadoop can spend each round on jobs that the order has put first.
   * The last job that is less urgent than another of its user's, or whose user is beyond the limit,
   * still owes.
   */
  private void takeFromLastJob(PreemptionRound round, Partition partition, String path) {
    CSQueue leaf = scheduler.getQueue(path);
    if (!asks.order.goesByWork(leaf) || leaf.getIntraQueuePreemptionDisabled()) {
      return;
    }
    Limits inHadoop = limits.inHadoop(partition.name());
    Iterator<FiCaSchedulerApp> waiting = asks.order.waitingIn(leaf, partition.name());
    FiCaSchedulerApp first = waiting.hasNext() ? waiting.next() : null;
    for (FiCaSchedulerApp app : asks.order.lastFirst(leaf, partition.name())) {
      Resource beyond = inHadoop.beyondUserShare(app);
      boolean outranked =
          first != null
              && first.getUser().equals(app.getUser())
              && first.getPriority().getPriority() > app.getPriority().getPriority();
      for (RMContainer one : app.getLiveContainers()) {
        if (!one.isAMContainer()
            && (outranked || inHadoop.fits(one.getAllocatedResource(), beyond))
            && partition.name().equals(asks.partitionOf(one))) {
          within(round, partition, app, one);
          return;
        }
      }
    }
  }

  /**
   * The debt stands while Hadoop has a victim of the same user and priority, whichever job it is
   * of.
   */
  private void carryOnWithinQueue(PreemptionRound round, Clearing clearing) {
    FiCaSchedulerApp debtor = clearing.debtor;
    if (debtor == null || withinQueues.containsKey(Arrays.asList(clearing.partition, debtor))) {
      return;
    }
    for (RMContainer victim : round.victims) {
      FiCaSchedulerApp app = victim.completed() ? null : asks.applicationOf(victim);
      if (app != null
          && app.getQueue().equals(debtor.getQueue())
          && app.getUser().equals(debtor.getUser())
          && app.getPriority().equals(debtor.getPriority())) {
        within(round, clearing.partition, debtor, victim, ask -> false);
        return;
      }
    }
  }

  private void serveGuarantees(PreemptionRound round, RoundPlan between) {
    Partition partition = between.partition;
    long now = clock.millis();
    deadline = now + planningMillis / 2;
    Predicate<Ask> overlooked =
        ask ->
            clearings.all().stream()
                    .noneMatch(
                        one -> one.kind != RoundPlan.Kind.FOR_GUARANTEE && ask.holds(one.node))
                && ask.waitingSince()
                    <= (between.hasLeftToHadoop(ask) ? now - round.longestGrantMillis() : lastEnd);
    List<CSQueue> leaves = new ArrayList<>();
    addLeavesWithAsks(scheduler.getRootQueue(), partition, leaves);
    leaves.sort(
        Comparator.comparing(leaf -> leaf.getQueueCapacities().getUsedCapacity(partition.name())));
    for (CSQueue leaf : leaves) {
      Ask first =
          clearings.all().stream()
              .filter(one -> isForGuarantee(one, leaf, partition))
              .map(one -> one.ask)
              .findFirst()
              .orElseGet(
                  () ->
                      clock.millis() > deadline
                          ? null
                          : firstWithinGuarantee(leaf, partition, overlooked));
      if (first != null) {
        PreemptionBudget budget =
            guaranteesFor(leaf, partition, round)
                .budgetOf(
                    leaf.getQueuePath(),
                    Amounts.toArray(planner.leastOfUse(first), nodes.types()),
                    paceFor(leaf, partition, round));
        planner.fill(
            new RoundPlan(RoundPlan.Kind.FOR_GUARANTEE, round, partition, budget, null),
            overlooked,
            deadline);
      }
    }
  }

  private @Nullable Ask firstWithinGuarantee(
      CSQueue leaf, Partition partition, Predicate<Ask> among) {
    Limits own = limits.inOwnRoom(partition.name());
    Resource credit =
        Resources.componentwiseMax(
            Resources.subtract(own.guarantee(leaf), own.running(leaf)), Resources.none());
    for (Iterator<FiCaSchedulerApp> apps = asks.order.waitingIn(leaf, partition.name());
        credit.getMemorySize() > 0 && apps.hasNext(); ) {
      for (Ask ask : asks.of(apps.next())) {
        if (ask.wanted() > 0
            && ask.partition().equals(partition.name())
            && own.fits(planner.leastOfUse(ask), credit)
            && among.test(ask)) {
          return ask;
        }
      }
    }
    return null;
  }

  /** As the queues will stand once the clearings for other leaves have ended. */
  private Guarantees guaranteesFor(CSQueue leaf, Partition partition, PreemptionRound round) {
    Limits own = limits.inOwnRoom(partition.name());
    Guarantees guarantees = new Guarantees(round.ignoredSurplus);
    losing.getOrDefault(partition, Collections.emptySet()).forEach(guarantees::waiveMarginOf);
    Deque<CSQueue> queues = new ArrayDeque<>(Collections.singleton(scheduler.getRootQueue()));
    for (CSQueue queue = queues.poll(); queue != null; queue = queues.poll()) {
      Resource holds = own.running(queue);
      for (Clearing one : clearings.all()) {
        if (one.partition.equals(partition) && !one.ask.app.getQueue().equals(leaf)) {
          Resources.subtractFrom(
              holds, one.gains.getOrDefault(queue.getQueuePath(), Resources.none()));
        }
      }
      List<CSQueue> children = queue.getChildQueues();
      guarantees.add(
          queue.getQueuePath(),
          Amounts.toArray(holds, nodes.types()),
          Amounts.toArray(own.guarantee(queue), nodes.types()),
          children == null && queue.getPreemptionDisabled());
      queues.addAll(children == null ? Collections.emptyList() : children);
    }
    return guarantees;
  }

  /**
   * What Hadoop would take of a debt as large as it allows for a round, less what others have
   * taken.
   */
  private long[] paceFor(CSQueue leaf, Partition partition, PreemptionRound round) {
    Resource pace =
        Resources.multiply(limits.inOwnRoom(partition.name()).size(), round.perInstalment);
    for (Clearing one : clearings.all()) {
      if (one.partition.equals(partition) && !isForGuarantee(one, leaf, partition)) {
        one.warned
            .keySet()
            .forEach(victim -> Resources.subtractFrom(pace, victim.getAllocatedResource()));
      }
    }
    return Amounts.toArray(pace, nodes.types());
  }

  private static boolean isForGuarantee(Clearing clearing, CSQueue leaf, Partition partition) {
    return clearing.kind == RoundPlan.Kind.FOR_GUARANTEE
        && clearing.partition.equals(partition)
        && clearing.ask.app.getQueue().equals(leaf);
  }

  private static void addLeavesWithAsks(CSQueue queue, Partition partition, List<CSQueue> leaves) {
    if (QueueOrder.hasAsks(queue, partition.name())) {
      List<CSQueue> children = queue.getChildQueues();
      if (children == null) {
        leaves.add(queue);
      } else {
        children.forEach(child -> addLeavesWithAsks(child, partition, leaves));
      }
    }
  }

  private void catchUp() {
    nodes.catchUp();
    clearings.reviewAfresh(clock.millis());
  }

  void killedFor(Ask ask) {
    killedFor.put(ask, clock.millis());
    ask.state().stopHoldingOut(ask.wanted());
  }

  /**
   * Holds free room for an ask that a kill was for, if someone ahead of it is saving that room up.
   * Hadoop's further kills do not count for one that they have not helped.
   */
  private void followKillsUp(PreemptionRound round) {
    long now = clock.millis();
    killedFor.entrySet().removeIf(kill -> kill.getKey().waitingSince() >= kill.getValue());
    long tooOld = now - round.longestGrantMillis();
    // Lazy preemption's marks have ended nothing.
    if (!round.isLazy) {
      killedFor.entrySet().stream()
          .filter(kill -> now - kill.getValue() >= PreemptionRound.STOPPING_MILLIS)
          .forEach(kill -> fruitless.missed(kill.getKey(), now));
    }
    killedFor.values().removeIf(time -> time < tooOld);
    for (Ask ask : killedFor.keySet()) {
      if (clock.millis() > now + planningMillis / 2) {
        break;
      }
      Partition partition = nodes.partition(ask.partition());
      Ask fresh = ask.readAgain();
      if (partition != null && fresh != null && fresh.wanted() > 0) {
        planner.holdFreeRoom(RoundPlan.withoutDebts(round, partition, fresh), fresh);
      }
    }
  }
}

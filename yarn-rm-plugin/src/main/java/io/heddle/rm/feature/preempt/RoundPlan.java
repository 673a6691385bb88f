package io.heddle.rm.feature.preempt;

import io.heddle.rm.engine.Ask;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.placement.AskState;
import io.heddle.rm.queues.ApplicationOrder;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * Who owes whom in one round and one partition, and which of Hadoop's orders may stand for that.
 */
final class RoundPlan {
  /** Where the debts come from. */
  enum Kind {
    /** Hadoop's shares. */
    BETWEEN_QUEUES,
    /** A {@link NeighbourDebt}. */
    WITHIN_QUEUE,
    /** The {@link Guarantees}, for one leaf whose asks Hadoop's shares do nothing for. */
    FOR_GUARANTEE
  }

  /** Room that Hadoop's own victims are to make for one ask. */
  private static final class Left {
    final Ask ask;
    final long[] amount;
    final Predicate<RMContainer> helps;

    Left(Ask ask, long[] amount, Predicate<RMContainer> helps) {
      this.ask = ask;
      this.amount = amount;
      this.helps = helps;
    }
  }

  final Kind kind;
  final PreemptionRound round;
  final Partition partition;
  final PreemptionBudget budget;

  /** Null unless it is within a queue. */
  final @Nullable NeighbourDebt neighbours;

  private final Map<AskState, Left> leftToHadoop = new LinkedHashMap<>();
  private final Map<CSQueue, Map<FiCaSchedulerApp, Integer>> behind = new HashMap<>();
  private final Map<CSQueue, Function<FiCaSchedulerApp, Set<RMContainer>>> sharesByLeaf =
      new HashMap<>();
  private final Map<FiCaSchedulerApp, Set<RMContainer>> leastShares = new HashMap<>();
  private boolean unfinished;

  RoundPlan(
      Kind kind,
      PreemptionRound round,
      Partition partition,
      PreemptionBudget budget,
      @Nullable NeighbourDebt neighbours) {
    this.kind = kind;
    this.neighbours = neighbours;
    this.round = round;
    this.partition = partition;
    this.budget = budget;
  }

  /** One under which room can be held for an ask, and nothing be killed. */
  static RoundPlan withoutDebts(PreemptionRound round, Partition partition, Ask ask) {
    int types = ask.size().length;
    return new RoundPlan(
        Kind.FOR_GUARANTEE,
        round,
        partition,
        new PreemptionBudget(Collections.emptyMap(), ask.queue(), new long[types], new long[types]),
        null);
  }

  /** Whether an application may lose containers to an ask. */
  boolean mayLose(FiCaSchedulerApp app, Ask to) {
    return budget.owed.containsKey(((CSQueue) app.getQueue()).getQueuePath())
        && (neighbours == null || neighbours.owes(app, to.app));
  }

  boolean mayGain(FiCaSchedulerApp app) {
    return budget.credits.containsKey(((CSQueue) app.getQueue()).getQueuePath())
        && (neighbours == null || neighbours.isOwedTo(app));
  }

  /** How many jobs must lose containers before this one. None, unless its queue goes by work. */
  int jobsBehind(FiCaSchedulerApp app, ApplicationOrder order) {
    return behind
        .computeIfAbsent(
            (CSQueue) app.getQueue(),
            leaf -> {
              Map<FiCaSchedulerApp, Integer> places = new HashMap<>();
              if (order.goesByWork(leaf)) {
                order
                    .lastFirst(leaf, partition.name())
                    .forEach(one -> places.put(one, places.size()));
              }
              return places;
            })
        .getOrDefault(app, 0);
  }

  /** Whether a container is of its job's least share, and so the last of its queue to go. */
  boolean isOfLeastShare(RMContainer container, FiCaSchedulerApp app, ApplicationOrder order) {
    return leastShares
        .computeIfAbsent(
            app,
            sharesByLeaf.computeIfAbsent(
                (CSQueue) app.getQueue(), leaf -> order.leastSharesIn(leaf, partition.name())))
        .contains(container);
  }

  /** Whether a clearing is this plan's to carry on. */
  boolean has(Clearing clearing) {
    return clearing.kind == kind
        && sharesPaceWith(clearing)
        && Objects.equals(clearing.debtor, debtor())
        && (kind == Kind.BETWEEN_QUEUES || isCreditor(clearing));
  }

  /** Whether a clearing is the one that the plan may always have. */
  boolean sharesPaceWith(Clearing clearing) {
    return clearing.partition.equals(partition)
        && (kind == Kind.FOR_GUARANTEE
            || (clearing.kind == kind && (kind == Kind.BETWEEN_QUEUES || isCreditor(clearing))));
  }

  /** The application that Hadoop would take from, if the plan is within a queue. */
  @Nullable FiCaSchedulerApp debtor() {
    return neighbours == null ? null : neighbours.debtor;
  }

  private boolean isCreditor(Clearing clearing) {
    return budget.credits.containsKey(clearing.ask.queue());
  }

  /**
   * Lets the orders that help an ask make room for so many containers, and takes that off a credit.
   */
  void leaveToHadoop(
      Ask ask, int count, Shortage shortage, long[] credit, Predicate<RMContainer> helps) {
    long[] amount = Arrays.stream(ask.size()).map(size -> size * Math.max(0, count)).toArray();
    VictimChoice.subtract(credit, amount);
    leftToHadoop.put(
        ask.state(), new Left(ask, count > 0 ? shortage.atLeast(amount) : amount, helps));
  }

  void leaveAllToHadoop() {
    unfinished = true;
  }

  boolean hasLeftToHadoop(Ask ask) {
    return unfinished || leftToHadoop.containsKey(ask.state());
  }

  /** Whether room of this size would hold a container of any ask that was left to Hadoop. */
  boolean suitsAllThatIsLeft(Resource room) {
    return leftToHadoop.values().stream()
        .allMatch(left -> Amounts.cover(left.ask.size(), room, Resources.none()));
  }

  boolean needsMore() {
    return unfinished
        || leftToHadoop.values().stream().anyMatch(left -> PreemptionBudget.isAnyLeft(left.amount));
  }

  /**
   * Whether a kill is needed for something that was left to Hadoop. If so, it counts.
   *
   * @param debt of the victim's queue; null where only Hadoop knows it
   * @param served is told of each ask that it is for
   */
  boolean takes(RMContainer victim, long @Nullable [] debt, Consumer<Ask> served) {
    long[] size = Amounts.toArray(victim.getAllocatedResource(), budget.pace.length);
    if (debt != null && !VictimChoice.reduces(size, debt)) {
      return false;
    }
    // A victim that is larger than one ask needs goes on to the next.
    long[] unspent = size.clone();
    for (Left left : leftToHadoop.values()) {
      if (unspent[0] > 0 && VictimChoice.reduces(unspent, left.amount) && left.helps.test(victim)) {
        long[] spent = PreemptionBudget.each(unspent, left.amount, Math::min);
        VictimChoice.subtract(left.amount, spent);
        VictimChoice.subtract(unspent, spent);
        served.accept(left.ask);
      }
    }
    boolean needed = unfinished || !Arrays.equals(unspent, size);
    if (needed && debt != null) {
      VictimChoice.subtract(debt, size);
    }
    return needed;
  }
}

package io.heddle.rm.feature.preempt;

import io.heddle.rm.engine.Ask;
import io.heddle.rm.engine.Asks;
import io.heddle.rm.engine.Features;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.queues.Limits;
import io.heddle.rm.queues.LimitsSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/** Finds whom to kill on a node, and what work that would lose. */
final class Victims {
  private final NodeTable nodes;
  private final Asks asks;
  private final LimitsSource limits;
  private final Features features;
  private final Clearings clearings;
  private final Clock clock;

  Victims(
      NodeTable nodes,
      Asks asks,
      LimitsSource limits,
      Features features,
      Clearings clearings,
      Clock clock) {
    this.nodes = nodes;
    this.asks = asks;
    this.limits = limits;
    this.features = features;
    this.clearings = clearings;
    this.clock = clock;
  }

  /** For the ask's next container or, with {@code own}, the one that a clearing is for. */
  Shortage shortageOf(Ask ask, RoundPlan plan, @Nullable Clearing own) {
    // A reservation is charged already, and can move to the node.
    boolean charged =
        own == null
            ? ask.reservationsIn(plan.partition) > ask.state().holds
            : ask.hasReserved(own.node) || ask.reservationsIn(plan.partition) >= ask.state().holds;
    return shortageOf(ask, charged ? 0 : 1, plan, own);
  }

  /** Whether the debts pay for the headroom of so many containers. */
  boolean couldFreeHeadroom(Ask ask, int count, RoundPlan plan) {
    Shortage shortage = shortageOf(ask, count - ask.reservationsIn(plan.partition), plan, null);
    return shortage.isNone() || wouldEnd(containersBeside(null, plan), ask, shortage, plan);
  }

  private Shortage shortageOf(Ask ask, int count, RoundPlan plan, @Nullable Clearing own) {
    Shortage shortage = new Shortage();
    Limits inHadoop = limits.inHadoop(plan.partition.name());
    if (inHadoop.isBeyondUserLimit(ask.app)) {
      shortage.add(
          app -> app.getQueue().equals(ask.app.getQueue()) && app.getUser().equals(ask.user()),
          inHadoop.userMustLose(ask.app));
    }
    if (count <= 0) {
      return shortage;
    }
    Resource size = Resources.multiply(ask.resource, count);
    for (CSQueue queue = (CSQueue) ask.app.getQueue(); queue != null; queue = queue.getParent()) {
      Resource left =
          Resources.add(inHadoop.headroom(queue), clearings.gainOf(queue, plan.partition, own));
      shortage.reservations.forEach(one -> Resources.addTo(left, one.getReservedResource()));
      for (TrackedNode node : nodes.reserved()) {
        if (inHadoop.fits(size, left)) {
          break;
        }
        RMContainer reservation = node.node.getReservedContainer();
        FiCaSchedulerApp app = reservation == null ? null : asks.applicationOf(reservation);
        if (app != null
            && plan.partition.has(node)
            && yieldsReservation(app, ask, plan)
            && Shortage.isBelow(app, queue)
            && !shortage.reservations.contains(reservation)) {
          shortage.reservations.add(reservation);
          Resources.addTo(left, reservation.getReservedResource());
        }
      }
      if (!inHadoop.fits(size, left)) {
        CSQueue full = queue;
        shortage.add(
            app -> Shortage.isBelow(app, full),
            Amounts.toArray(Resources.subtract(size, left), nodes.types()));
      }
    }
    return shortage;
  }

  /** The nodes that can be cleared for an ask, the one with the least harmful choice first. */
  List<TrackedNode> cheapestNodes(Ask ask, RoundPlan plan) {
    Map<TrackedNode, VictimChoice<?>> costs = new LinkedHashMap<>();
    Shortage none = new Shortage();
    for (TrackedNode node : plan.partition.members()) {
      VictimChoice<RMContainer> choice =
          plan.budget.owed.isEmpty() && !node.hasRoom(ask.size())
              ? null
              : on(node, ask, none, plan, any -> false);
      if (choice != null) {
        costs.put(node, choice);
      }
    }
    List<TrackedNode> order = new ArrayList<>(costs.keySet());
    order.sort(Comparator.comparing(costs::get, VictimChoice.LEAST_HARM));
    return order;
  }

  /** Null if the budget does not allow enough. Those that are {@code warned} go first. */
  @Nullable VictimChoice<RMContainer> on(
      TrackedNode node, Ask ask, Shortage shortage, RoundPlan plan, Predicate<RMContainer> warned) {
    return choose(
        lacking(node, ask.size(), shortage),
        candidatesOn(node, ask, shortage, plan, warned),
        ask,
        plan);
  }

  /** Likewise, but what the limits still lack then may come from other nodes. */
  @Nullable VictimChoice<RMContainer> onAndBeyond(
      TrackedNode node, Ask ask, Shortage shortage, RoundPlan plan, Predicate<RMContainer> warned) {
    VictimChoice<RMContainer> here = on(node, ask, shortage, plan, warned);
    if (here != null || shortage.isNone()) {
      return here;
    }
    List<VictimChoice.Victim<RMContainer>> candidates =
        candidatesOn(node, ask, shortage, plan, warned);
    addCandidates(candidates, containersBeside(node, plan), false, ask, shortage, plan, warned);
    return choose(lacking(node, ask.size(), shortage), candidates, ask, plan);
  }

  /** Whether the debts pay for enough of these containers to end a shortage. */
  boolean wouldEnd(Collection<RMContainer> containers, Ask ask, Shortage shortage, RoundPlan plan) {
    List<VictimChoice.Victim<RMContainer>> candidates = new ArrayList<>();
    addCandidates(candidates, containers, false, ask, shortage, plan, any -> false);
    return choose(shortage.after(new long[nodes.types()]), candidates, ask, plan) != null;
  }

  private @Nullable VictimChoice<RMContainer> choose(
      long[] lacking, List<VictimChoice.Victim<RMContainer>> candidates, Ask ask, RoundPlan plan) {
    VictimChoice<RMContainer> choice = VictimChoice.of(lacking, candidates, plan.budget.owed);
    return choice == null || lowersUserLimitTooFar(choice.containers(), ask, plan) ? null : choice;
  }

  /** A user's limit is a share of what the queue's users hold, so it sinks as others lose. */
  boolean lowersUserLimitTooFar(Collection<RMContainer> victims, Ask ask, RoundPlan plan) {
    if (plan.neighbours == null
        || plan.neighbours.sameUser(ask.app)
        || ask.reservationsIn(plan.partition) > 0) {
      return false;
    }
    return !allowsUserAfter(victims, ask, plan);
  }

  /** Whether the ask's user may have another container once other users have lost these. */
  private boolean allowsUserAfter(Collection<RMContainer> victims, Ask ask, RoundPlan plan) {
    Resource change = Resources.createResource(0, 0);
    victims.forEach(victim -> Resources.subtractFrom(change, victim.getAllocatedResource()));
    return limits
        .inHadoop(plan.partition.name())
        .allowsUserAfter(ask.app, change, Resources.none());
  }

  /**
   * The room that the debts could pay for on each node, the cheapest first, until there is room for
   * so many containers.
   *
   * @param most how many containers a node may take
   */
  Map<TrackedNode, Resource> roomFor(
      Ask ask, int count, ToIntFunction<TrackedNode> most, RoundPlan plan) {
    PreemptionBudget budget = plan.budget.copy();
    Map<TrackedNode, Resource> rooms = new HashMap<>();
    Shortage none = new Shortage();
    int left = count;
    for (TrackedNode node : cheapestNodes(ask, plan)) {
      VictimChoice<RMContainer> choice = null;
      int here = 0;
      for (int limit = left == 0 ? 0 : Math.min(left, most.applyAsInt(node));
          here < limit;
          here++) {
        long[] size = Amounts.toArray(Resources.multiply(ask.resource, here + 1.0), nodes.types());
        VictimChoice<RMContainer> more =
            VictimChoice.of(
                lacking(node, size, none),
                candidatesOn(node, ask, none, plan, any -> false),
                budget.owed);
        if (more == null) {
          break;
        }
        choice = more;
      }
      if (choice != null) {
        budget.take(choice);
        rooms.put(node, Resources.multiply(ask.resource, here));
        left -= here;
      }
    }
    return rooms;
  }

  /** What a node lacks once its ended containers have gone, followed by the shortage. */
  private long[] lacking(TrackedNode node, long[] size, Shortage shortage) {
    long[] lacking = size.clone();
    Arrays.setAll(
        lacking, type -> size[type] - Amounts.of(node.node.getUnallocatedResource(), type));
    for (RMContainer container : node.node.getCopiedListOfRunningContainers()) {
      // Its queue has the headroom back already.
      if (container.completed() && limits.isInOwnRoom(container)) {
        VictimChoice.subtract(
            lacking, Amounts.toArray(container.getAllocatedResource(), size.length));
      }
    }
    return shortage.after(lacking);
  }

  private List<VictimChoice.Victim<RMContainer>> candidatesOn(
      TrackedNode node, Ask ask, Shortage shortage, RoundPlan plan, Predicate<RMContainer> warned) {
    List<VictimChoice.Victim<RMContainer>> candidates = new ArrayList<>();
    addCandidates(
        candidates,
        node.node.getCopiedListOfRunningContainers(),
        true,
        ask,
        shortage,
        plan,
        warned);
    return candidates;
  }

  private void addCandidates(
      List<VictimChoice.Victim<RMContainer>> candidates,
      Collection<RMContainer> containers,
      boolean onNode,
      Ask ask,
      Shortage shortage,
      RoundPlan plan,
      Predicate<RMContainer> warned) {
    long now = clock.wallMillis();
    for (RMContainer container : containers) {
      FiCaSchedulerApp app = asks.applicationOf(container);
      // Most containers are of no debtor, and that can be seen without their locks.
      if (app == null
          || app.equals(ask.app)
          || !(plan.partition.hasKillable() || plan.mayLose(app, ask))
          || container.completed()
          || !limits.isInOwnRoom(container)) {
        continue;
      }
      boolean marked = isMarked(container);
      // The warned go first, in the order that they had: the debts may not pay for another.
      int priority =
          app.getPriority().getPriority() + (warned.test(container) ? Integer.MIN_VALUE / 2 : 0);
      if ((marked || (!container.isAMContainer() && plan.mayLose(app, ask)))
          && !onlyLowersLimit(container, app, ask, plan)
          && (warned.test(container) || !clearings.hasWarned(container))) {
        long[] size = Amounts.toArray(container.getAllocatedResource(), nodes.types());
        double lost =
            (double) Math.max(1, now - clock.startOf(container)) * features.lostTogether(app);
        VictimChoice.Victim<RMContainer> victim =
            new VictimChoice.Victim<>(
                container,
                ((CSQueue) app.getQueue()).getQueuePath(),
                size,
                marked ? Integer.MIN_VALUE : priority,
                marked ? 0 : lost);
        victim.frees = shortage.freedBy(app, size, onNode);
        victim.elsewhere = !onNode;
        victim.marked = marked;
        victim.jobsBehind =
            marked
                ? 0
                : plan.isOfLeastShare(container, app, asks.order)
                    ? Integer.MAX_VALUE
                    : plan.jobsBehind(app, asks.order);
        candidates.add(victim);
      }
    }
  }

  /**
   * Where the ask's own user owes, another user's container may be one that it could not replace.
   */
  private boolean onlyLowersLimit(
      RMContainer container, FiCaSchedulerApp app, Ask ask, RoundPlan plan) {
    return plan.neighbours != null
        && plan.neighbours.sameUser(ask.app)
        && !app.getUser().equals(ask.user())
        && !allowsUserAfter(Collections.singleton(container), ask, plan);
  }

  private static List<RMContainer> containersBeside(@Nullable TrackedNode node, RoundPlan plan) {
    return plan.partition.members().stream()
        .filter(other -> !other.equals(node))
        .flatMap(other -> other.node.getCopiedListOfRunningContainers().stream())
        .collect(Collectors.toList());
  }

  private boolean isMarked(RMContainer container) {
    TrackedNode node = nodes.get(container.getNodeId());
    return node != null
        && node.hasKillable()
        && node.node.getKillableContainers().containsKey(container.getContainerId());
  }

  /**
   * A node's room once the containers that are {@code going} have ended, and those that are ending.
   */
  Resource roomWithout(TrackedNode node, Predicate<RMContainer> going) {
    Resource room = Resources.clone(node.node.getUnallocatedResource());

    for (RMContainer one : node.node.getCopiedListOfRunningContainers()) {
      if (limits.isInOwnRoom(one) && (one.completed() || isMarked(one) || going.test(one))) {
        Resources.addTo(room, one.getAllocatedResource());
      }
    }
    return room;
  }

  /** A debtor's reservation gives way to the hold. */
  boolean mayTakeOver(TrackedNode node, Ask ask, RoundPlan plan) {
    RMContainer reservation = node.node.getReservedContainer();
    FiCaSchedulerApp holder = reservation == null ? null : asks.applicationOf(reservation);
    return holder == null || ask.hasReserved(node) || yieldsReservation(holder, ask, plan);
  }

  private boolean yieldsReservation(FiCaSchedulerApp holder, Ask ask, RoundPlan plan) {
    return plan.mayLose(holder, ask)
        && (plan.neighbours != null
            || yieldsReservations((CSQueue) holder.getQueue(), (CSQueue) ask.app.getQueue(), plan));
  }

  /**
   * A queue can owe for its reservations alone. It then yields only to a guarantee, or its large
   * asks would never start beside short tasks.
   */
  boolean yieldsReservations(CSQueue losing, CSQueue gaining, RoundPlan plan) {
    Limits own = limits.inOwnRoom(plan.partition.name());
    return !own.isBelow(own.running(losing), own.guarantee(losing))
        || own.isBelow(own.running(gaining), own.guarantee(gaining));
  }
}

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
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import org.apache.hadoop.yarn.api.records.ContainerId;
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
    Shortage shortage = new Shortage();
    // A reservation is charged already, and can move to the node.
    if (own == null
        ? ask.reservations() > ask.state().holds
        : ask.hasReserved(own.node) || ask.reservations() >= ask.state().holds) {
      return shortage;
    }
    Limits inHadoop = limits.inHadoop(plan.partition.name());
    for (CSQueue queue = (CSQueue) ask.app.getQueue(); queue != null; queue = queue.getParent()) {
      Resource left =
          Resources.add(inHadoop.headroom(queue), clearings.gainOf(queue, plan.partition, own));
      shortage.reservations.forEach(one -> Resources.addTo(left, one.getReservedResource()));
      for (TrackedNode node : nodes.reserved()) {
        RMContainer reservation = node.node.getReservedContainer();
        FiCaSchedulerApp app = reservation == null ? null : asks.applicationOf(reservation);
        if (app != null
            && !inHadoop.fits(ask.resource, left)
            && plan.partition.has(node)
            && plan.mayLose(app, ask)
            && Shortage.isBelow(app, queue)
            && !shortage.reservations.contains(reservation)) {
          shortage.reservations.add(reservation);
          Resources.addTo(left, reservation.getReservedResource());
        }
      }
      if (!inHadoop.fits(ask.resource, left)) {
        shortage.add(queue, Amounts.toArray(Resources.subtract(ask.resource, left), nodes.types()));
      }
    }
    return shortage;
  }

  /** The nodes that can be cleared for an ask, the one with the least harmful choice first. */
  List<TrackedNode> cheapestNodes(Ask ask, RoundPlan plan) {
    Map<TrackedNode, VictimChoice<?>> costs = new LinkedHashMap<>();
    Shortage none = new Shortage();
    for (TrackedNode node : plan.partition.members()) {
      VictimChoice<RMContainer> choice = on(node, ask, none, plan, any -> false);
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
    return on(node, ask, ask.size(), shortage, plan, plan.budget, warned);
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
    int left = count;
    for (TrackedNode node : cheapestNodes(ask, plan)) {
      VictimChoice<RMContainer> choice = null;
      int here = 0;
      for (int limit = left == 0 ? 0 : Math.min(left, most.applyAsInt(node));
          here < limit;
          here++) {
        long[] size = Amounts.toArray(Resources.multiply(ask.resource, here + 1.0), nodes.types());
        VictimChoice<RMContainer> more =
            on(node, ask, size, new Shortage(), plan, budget, any -> false);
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

  private @Nullable VictimChoice<RMContainer> on(
      TrackedNode node,
      Ask ask,
      long[] size,
      Shortage shortage,
      RoundPlan plan,
      PreemptionBudget budget,
      Predicate<RMContainer> warned) {
    long[] lacking = shortage.after(size.clone());
    for (int type = 0; type < size.length; type++) {
      lacking[type] -= Amounts.of(node.node.getUnallocatedResource(), type);
    }
    List<VictimChoice.Victim<RMContainer>> candidates = new ArrayList<>();
    Map<ContainerId, RMContainer> marked = node.node.getKillableContainers();
    long now = clock.wallMillis();
    for (RMContainer container : node.node.getCopiedListOfRunningContainers()) {
      if (!limits.isInOwnRoom(container)) {
        continue;
      }
      long[] own = Amounts.toArray(container.getAllocatedResource(), size.length);
      FiCaSchedulerApp app = asks.applicationOf(container);
      if (container.completed()) {
        // Its queue has the headroom back already.
        VictimChoice.subtract(lacking, Arrays.copyOf(own, lacking.length));
      } else if (app != null && marked.containsKey(container.getContainerId())) {
        VictimChoice.subtract(lacking, shortage.freedBy(app, own));
      } else if (app != null && !container.isAMContainer() && plan.mayLose(app, ask)) {
        double lost =
            warned.test(container)
                ? 0
                : (double) Math.max(1, now - clock.startOf(container)) * features.lostTogether(app);
        VictimChoice.Victim<RMContainer> victim =
            new VictimChoice.Victim<>(
                container,
                ((CSQueue) app.getQueue()).getQueuePath(),
                own,
                warned.test(container) ? Integer.MIN_VALUE : app.getPriority().getPriority(),
                lost);
        victim.frees = shortage.freedBy(app, own);
        candidates.add(victim);
      }
    }
    return VictimChoice.of(lacking, candidates, budget.owed);
  }

  /**
   * A node's room once the containers that are {@code going} have ended, and those that are ending.
   */
  Resource roomWithout(TrackedNode node, Predicate<RMContainer> going) {
    Resource room = Resources.clone(node.node.getUnallocatedResource());
    Map<ContainerId, RMContainer> marked = node.node.getKillableContainers();
    for (RMContainer one : node.node.getCopiedListOfRunningContainers()) {
      if (limits.isInOwnRoom(one)
          && (one.completed() || marked.containsKey(one.getContainerId()) || going.test(one))) {
        Resources.addTo(room, one.getAllocatedResource());
      }
    }
    return room;
  }

  /** A debtor's reservation gives way to the hold. */
  boolean mayTakeOver(TrackedNode node, Ask ask, RoundPlan plan) {
    RMContainer reservation = node.node.getReservedContainer();
    FiCaSchedulerApp holder = reservation == null ? null : asks.applicationOf(reservation);
    return holder == null || ask.hasReserved(node) || plan.mayLose(holder, ask);
  }
}

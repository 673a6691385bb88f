package io.heddle.rm.feature.preempt;

import static java.util.Objects.requireNonNull;

import io.heddle.rm.engine.Ask;
import io.heddle.rm.engine.Asks;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.queues.LimitsSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Consumer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * Redirects two kinds of Hadoop's orders to as much of other containers, so the pace stays
 * Hadoop's.
 *
 * <ul>
 *   <li>Hadoop picks the youngest containers, and so those that run beyond their nodes' sizes,
 *       though their end frees no room that a creditor could use. Such an order goes to containers
 *       in the nodes' own room, of the queues that hold too much of that.
 *   <li>Hadoop knows nothing of the order by work. An order against such a queue goes to the jobs
 *       that it serves later than the victim's, if the end of their containers would help.
 * </ul>
 */
final class SubstituteVictims {
  private final CapacityScheduler scheduler;
  private final NodeTable nodes;
  private final LimitsSource limits;
  private final Asks asks;
  private final Clearings clearings;
  private final FreedRoom freedRoom;
  private final Consumer<Ask> killedFor;

  /** For each of Hadoop's victims, those that were warned in its place. */
  private final Map<RMContainer, List<RMContainer>> warned = new WeakHashMap<>();

  // The round in progress.
  private final Set<RMContainer> taken = new HashSet<>();
  private final Map<RoundPlan, Map<String, Deque<RMContainer>>> candidates = new HashMap<>();

  /** By plan and queue: the containers not yet tried, and the memory warned beyond the orders. */
  private final Map<List<Object>, Deque<RMContainer>> ofLaterJobs = new HashMap<>();

  private final Map<List<Object>, Long> surplus = new HashMap<>();

  SubstituteVictims(
      CapacityScheduler scheduler,
      NodeTable nodes,
      Asks asks,
      LimitsSource limits,
      Clearings clearings,
      FreedRoom freedRoom,
      Consumer<Ask> killedFor) {
    this.freedRoom = freedRoom;
    this.asks = asks;
    this.killedFor = killedFor;
    this.scheduler = scheduler;
    this.nodes = nodes;
    this.limits = limits;
    this.clearings = clearings;
  }

  void beginRound() {
    warned.keySet().removeIf(RMContainer::completed);
    candidates.clear();
    ofLaterJobs.clear();
    surplus.clear();
    taken.clear();
    warned.values().forEach(taken::addAll);
  }

  /**
   * Carries an order out on other containers if it must be, and says whether.
   *
   * @param within the plan for what the victim's job owes to its neighbours, if it may
   */
  boolean redirect(
      RMContainer victim,
      FiCaSchedulerApp app,
      boolean warns,
      RoundPlan between,
      @Nullable RoundPlan within) {
    String queue = ((CSQueue) app.getQueue()).getQueuePath();
    long[] debt = between.budget.owed.get(queue);
    RoundPlan plan = debt == null && within != null ? within : between;
    List<RMContainer> earlier = warned.remove(victim);
    if (earlier != null) {
      earlier.forEach(taken::remove);
      if (!warns) {
        earlier.forEach(one -> killIfNeeded(one, between, within));
        return true;
      }
    }
    long[] size = Amounts.toArray(victim.getAllocatedResource(), nodes.types());
    if (between.budget.countsExtra
        && debt != null
        && !(limits.isInOwnRoom(victim)
            && !taken.contains(victim)
            && VictimChoice.reduces(size, debt))) {
      if (warns) {
        warned.put(victim, warnInstead(size[0], queue, between));
      }
      return true;
    } else if (warns && plan.budget.owed.containsKey(queue) && warnsLaterJobs(victim, app, plan)) {
      return true;
    } else if (between.budget.countsExtra && debt != null) {
      taken.add(victim);
    }
    return false;
  }

  private boolean warnsLaterJobs(RMContainer victim, FiCaSchedulerApp app, RoundPlan plan) {
    int place = plan.jobsBehind(app, asks.order);
    if (place == 0) {
      return false;
    }
    String queue = ((CSQueue) app.getQueue()).getQueuePath();
    List<Object> key = Arrays.asList(plan, queue);
    long lacking = victim.getAllocatedResource().getMemorySize() - surplus.getOrDefault(key, 0L);
    List<RMContainer> chosen = new ArrayList<>();
    Deque<RMContainer> left =
        ofLaterJobs.computeIfAbsent(key, none -> ownRoomOf(queue, plan.partition));
    long[] debt = plan.neighbours == null ? plan.budget.owed.get(queue) : null;
    while (lacking > 0 && plan.needsMore() && !left.isEmpty()) {
      FiCaSchedulerApp later = asks.applicationOf(left.element());
      if (later != null && plan.jobsBehind(later, asks.order) >= place) {
        break;
      }
      RMContainer next = left.remove();
      if (later != null
          && (plan.neighbours == null || plan.neighbours.sameUser(later))
          && !plan.isOfLeastShare(next, later, asks.order)
          && canStandIn(next, victim, plan)
          && warn(next, debt, plan)) {
        chosen.add(next);
        lacking -= next.getAllocatedResource().getMemorySize();
      }
    }
    if (lacking > 0 && chosen.isEmpty()) {
      return false;
    }
    surplus.put(key, Math.max(0, -lacking));
    warned.put(victim, chosen);
    return true;
  }

  /** The plan counts on the room of Hadoop's victims, so another must do without that. */
  private static boolean canStandIn(RMContainer other, RMContainer victim, RoundPlan plan) {
    return !plan.round.victims.contains(other)
        && (Resources.fitsIn(victim.getAllocatedResource(), other.getAllocatedResource())
            || plan.suitsAllThatIsLeft(other.getAllocatedResource()));
  }

  /** The victim's own queue comes first. */
  private List<RMContainer> warnInstead(long memory, String firstQueue, RoundPlan plan) {
    Set<String> debtors = new LinkedHashSet<>();
    debtors.add(firstQueue);
    debtors.addAll(plan.budget.owed.keySet());
    List<RMContainer> chosen = new ArrayList<>();
    long lacking = memory;
    for (String debtor : debtors) {
      long[] debt = requireNonNull(plan.budget.owed.get(debtor));
      while (lacking > 0 && plan.needsMore() && PreemptionBudget.isAnyLeft(debt)) {
        RMContainer next =
            candidates
                .computeIfAbsent(plan, none -> new HashMap<>())
                .computeIfAbsent(debtor, path -> ownRoomOf(path, plan.partition))
                .poll();
        if (next == null) {
          break;
        } else if (warn(next, debt, plan)) {
          chosen.add(next);
          lacking -= next.getAllocatedResource().getMemorySize();
        }
      }
    }
    return chosen;
  }

  /** Warns a container if the plan needs its end, and says whether. */
  private boolean warn(RMContainer container, long @Nullable [] debt, RoundPlan plan) {
    if (taken.contains(container)
        || clearings.hasWarned(container)
        || !plan.takes(container, debt, ask -> {})) {
      return false;
    }
    clearings.warn(container);
    taken.add(container);
    return true;
  }

  /** The queue's last application first, and its newest container. */
  private Deque<RMContainer> ownRoomOf(String queuePath, Partition partition) {
    Deque<RMContainer> order = new ArrayDeque<>();
    asks.order
        .lastFirst(scheduler.getQueue(queuePath), partition.name())
        .forEach(
            app ->
                app.getLiveContainers().stream()
                    .filter(one -> isCandidate(one, partition))
                    .sorted(
                        Comparator.comparing(RMContainer::getAllocatedSchedulerKey)
                            .thenComparing(RMContainer::getContainerId)
                            .reversed())
                    .forEach(order::add));
    return order;
  }

  private boolean isCandidate(RMContainer container, Partition partition) {
    TrackedNode node = nodes.get(container.getAllocatedNode());
    return node != null
        && partition.has(node)
        && !container.isAMContainer()
        && limits.isInOwnRoom(container)
        && !node.node.getKillableContainers().containsKey(container.getContainerId());
  }

  private void killIfNeeded(RMContainer substitute, RoundPlan between, @Nullable RoundPlan within) {
    FiCaSchedulerApp app = asks.applicationOf(substitute);
    if (app == null || substitute.completed()) {
      return;
    }
    long[] debt = between.budget.owed.get(((CSQueue) app.getQueue()).getQueuePath());
    RoundPlan plan = debt != null ? between : within;
    List<Ask> served = new ArrayList<>();
    if (plan != null
        && (debt != null || app.getQueue().equals(requireNonNull(plan.debtor()).getQueue()))
        && plan.takes(substitute, debt, served::add)) {
      clearings.kill(substitute, plan, served);
      served.forEach(killedFor);
      TrackedNode node = nodes.get(substitute.getNodeId());
      if (node != null) {
        served.forEach(ask -> freedRoom.killed(node, ask, plan.round));
      }
    }
  }
}

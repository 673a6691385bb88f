package io.heddle.rm.feature.preempt;

import static java.util.Objects.requireNonNull;

import io.heddle.rm.engine.Ask;
import io.heddle.rm.hadoop.QueueGetters;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.queues.LimitsSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;

/**
 * Redirects orders against containers that run beyond their nodes' sizes. Hadoop picks the youngest
 * containers, and so those, though their end frees no room that a creditor could use. Such an order
 * goes to containers in the nodes' own room, of the queues that hold too much of that. So the pace
 * stays Hadoop's.
 */
final class SubstituteVictims {
  private final CapacityScheduler scheduler;
  private final NodeTable nodes;
  private final LimitsSource limits;
  private final Clearings clearings;

  /** For each of Hadoop's victims, those that were warned in its place. */
  private final Map<RMContainer, List<RMContainer>> warned = new WeakHashMap<>();

  // The round in progress.
  private final Set<RMContainer> taken = new HashSet<>();
  private final Map<RoundPlan, Map<String, Deque<RMContainer>>> candidates = new HashMap<>();

  SubstituteVictims(
      CapacityScheduler scheduler, NodeTable nodes, LimitsSource limits, Clearings clearings) {
    this.scheduler = scheduler;
    this.nodes = nodes;
    this.limits = limits;
    this.clearings = clearings;
  }

  void beginRound() {
    warned.keySet().removeIf(RMContainer::completed);
    candidates.clear();
    taken.clear();
    warned.values().forEach(taken::addAll);
  }

  /** Carries an order out on other containers if it must be, and says whether. */
  boolean redirect(RMContainer victim, CSQueue queue, boolean warns, RoundPlan plan) {
    List<RMContainer> earlier = warned.remove(victim);
    if (earlier != null) {
      earlier.forEach(taken::remove);
      if (!warns) {
        earlier.forEach(one -> killIfNeeded(one, plan));
        return true;
      }
    }
    long[] debt = plan.budget.owed.get(queue.getQueuePath());
    long[] size = Amounts.toArray(victim.getAllocatedResource(), nodes.types());
    if (!plan.budget.countsExtra || debt == null) {
      return false;
    } else if (limits.isInOwnRoom(victim)
        && !taken.contains(victim)
        && VictimChoice.reduces(size, debt)) {
      taken.add(victim);
      return false;
    }
    if (warns) {
      warned.put(victim, warnInstead(size[0], queue.getQueuePath(), plan));
    }
    return true;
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
        } else if (!taken.contains(next)
            && !clearings.hasWarned(next)
            && plan.takes(next, debt, ask -> {})) {
          clearings.warn(next);
          taken.add(next);
          chosen.add(next);
          lacking -= next.getAllocatedResource().getMemorySize();
        }
      }
    }
    return chosen;
  }

  /** In Hadoop's order: the queue's last application first, and its newest container. */
  private Deque<RMContainer> ownRoomOf(String queuePath, Partition partition) {
    Deque<RMContainer> order = new ArrayDeque<>();
    QueueGetters.orderOf(scheduler.getQueue(queuePath))
        .getPreemptionIterator()
        .forEachRemaining(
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

  private void killIfNeeded(RMContainer substitute, RoundPlan plan) {
    FiCaSchedulerApp app = scheduler.getApplicationAttempt(substitute.getApplicationAttemptId());
    long[] debt =
        app == null ? null : plan.budget.owed.get(((CSQueue) app.getQueue()).getQueuePath());
    List<Ask> served = new ArrayList<>();
    if (debt != null && !substitute.completed() && plan.takes(substitute, debt, served::add)) {
      clearings.kill(substitute, plan, served);
    }
  }
}

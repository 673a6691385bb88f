package io.heddle.rm.preempt;

import io.heddle.rm.api.Verdict;
import io.heddle.rm.filter.FilterChain;
import io.heddle.rm.filter.Request;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.queues.PendingRequest;
import io.heddle.rm.queues.SchedulerParts;
import io.heddle.rm.seam.PreemptionRound;
import io.heddle.rm.seam.QueueLimits;
import io.heddle.rm.seam.QueueOrderings;
import io.heddle.rm.select.Miss;
import io.heddle.rm.select.RequestState;
import io.heddle.rm.select.VictimChoice;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.IteratorSelector;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * One round of preemption in one partition. It goes through the creditors' asks in their order.
 * Those that Hadoop's kind of victim would serve are left to Hadoop, and others get a {@link
 * Clearing}. Hadoop's orders then stand only as far as asks were left to it.
 */
final class RoundPlan {
  private final SchedulerParts parts;
  private final Clearings clearings;
  private final PreemptionRound round;
  final Partition partition;
  final Debts debts;
  private final NodeSurvey survey;
  private final long now;
  private final long deadline;

  /** Hadoop's first victim of the round, which stands for all of them, and its node. */
  private final Resource sample;

  private final TrackedNode sampleNode;

  /** How much Hadoop's own orders may take. */
  private final long[] leftToHadoop;

  /** Whether any ask was not left to Hadoop. If none, all its orders stand. */
  private boolean steered;

  RoundPlan(
      SchedulerParts parts,
      Clearings clearings,
      PreemptionRound round,
      RMContainer victim,
      TrackedNode node) {
    this.parts = parts;
    this.clearings = clearings;
    this.round = round;
    this.partition = node.home();
    this.debts = new Debts(round, partition.name(), parts);
    this.survey = new NodeSurvey(parts, partition, debts);
    this.now = parts.clock.millis();
    this.deadline = now + parts.settings().passMaxTime.toMillis();
    this.sample = victim.getAllocatedResource();
    this.sampleNode = node;
    this.leftToHadoop = new long[parts.nodes.types()];
    this.steered = debts.lent;
  }

  /** Carries the standing clearings on, and starts new ones. */
  void make() {
    for (Clearing clearing : clearings.in(partition)) {
      carryOn(clearing);
    }
    debts.credits.forEach(
        (queue, credit) -> {
          IteratorSelector selector = new IteratorSelector();
          selector.setPartition(partition.name());
          Iterator<FiCaSchedulerApp> apps =
              QueueOrderings.ofLeaf(queue).getAssignmentIterator(selector);
          while (apps.hasNext() && Arrays.stream(credit).anyMatch(amount -> amount > 0)) {
            FiCaSchedulerApp app = apps.next();
            if (QueueLimits.isWithinUserLimit(app, partition.name(), parts.scheduler)) {
              serve(app, credit);
            }
          }
        });
  }

  /** Whether Hadoop's own orders may take any more. */
  boolean needsMore() {
    return Arrays.stream(leftToHadoop).anyMatch(amount -> amount > 0);
  }

  /** Whether one of Hadoop's own orders, against a container of this queue, stands. */
  boolean allows(CSQueue queue, RMContainer victim) {
    long[] debt = debts.owed.get(queue.getQueuePath());

    // An order may be for a neighbour in the victim's own queue. It waits only for a clearing.
    if (!steered
        || debt == null
        || (!queue.getIntraQueuePreemptionDisabled() && clearings.in(partition).isEmpty())) {
      return true;
    }
    return takes(victim, debt);
  }

  /** Whether a kill is needed both for what was left to Hadoop and for a debt. If so, it counts. */
  boolean takes(RMContainer victim, long[] debt) {
    long[] size = Amounts.toArray(victim.getAllocatedResource(), leftToHadoop.length);
    if (!VictimChoice.reduces(size, leftToHadoop) || !VictimChoice.reduces(size, debt)) {
      return false;
    }
    VictimChoice.subtract(leftToHadoop, size);
    VictimChoice.subtract(debt, size);
    return true;
  }

  /**
   * Chooses again, since containers end and debts shrink, and kills once all have had their wait.
   */
  private void carryOn(Clearing clearing) {
    VictimChoice<RMContainer> choice =
        survey.victimsOn(clearing.node, clearing.request.size(), clearing.warned::containsKey);
    if (choice == null || !debts.credits.containsKey(clearing.request.app.getQueue())) {
      clearings.end(clearing);
      return;
    }
    boolean ripe =
        choice.victims.stream()
            .map(victim -> clearing.warned.get(victim.container))
            .allMatch(since -> since != null && now - since >= round.killWaitMillis);
    commit(clearing, choice);
    if (ripe) {
      choice.victims.forEach(victim -> clearings.kill(victim.container));
    }
  }

  private void commit(Clearing clearing, VictimChoice<RMContainer> choice) {
    steered = true;
    debts.take(choice);
    clearings.warn(clearing, choice, round, now);
  }

  /** Less urgent asks wait behind one that finds no room, so room made for them would be lost. */
  private void serve(FiCaSchedulerApp app, long[] credit) {
    int blocking = Integer.MAX_VALUE;
    long[] creditOfApp = credit.clone();
    for (PendingRequest request : PendingRequest.allOf(app, parts.nodes)) {
      int priority = request.key.getPriority().getPriority();
      if (priority <= blocking) {
        serve(request, credit, creditOfApp);
        blocking = clearings.countFor(request) > 0 ? priority : blocking;
      }
    }
  }

  private void serve(PendingRequest request, long[] credit, long[] creditOfApp) {
    long[] size = request.size();
    if (!request.partition().equals(partition.name()) || !VictimChoice.reduces(size, credit)) {
      return;
    }
    FilterChain filters = parts.manager.config().rulesOf(request.app).filters;
    if (!clearings.gangs.mayPreempt(request, creditOfApp, now)) {
      steered = true;
      return;
    }
    int standing = clearings.countFor(request);
    if (standing == 0 && isServedByHadoop(request, filters)) {
      leaveToHadoop(size, request.wanted(), credit);
      return;
    }
    if (Miss.ifNoNodeSuits(request, new RequestState(), filters, partition, now) != null) {
      // Lazy preemption's marks kill no one for such an ask.
      steered |= !parts.scheduler.getConfiguration().getLazyPreemptionEnabled();
      return;
    }
    for (int container = 0; container < request.wanted(); container++) {
      if (IntStream.range(0, size.length).anyMatch(type -> size[type] > credit[type])) {
        // The queue is not owed this much, so kills would be in vain.
        steered = true;
        return;
      }
      if (container >= standing && mayStartMore() && !start(request, filters)) {
        leaveToHadoop(size, request.wanted() - container, credit);
        return;
      }
      VictimChoice.subtract(credit, size);
    }
  }

  private boolean isServedByHadoop(PendingRequest request, FilterChain filters) {
    Resource freed =
        Resources.add(
            sample,
            Resources.componentwiseMax(sampleNode.node.getUnallocatedResource(), Resources.none()));
    return parts.scheduler.getResourceCalculator().fitsIn(request.resource, freed)
        && request.relaxesTo(Request.ANYWHERE)
        && !filters.hasPlugins()
        && FilterChain.permits(filters.filter(request, sampleNode));
  }

  private void leaveToHadoop(long[] size, int count, long[] credit) {
    for (int type = 0; type < size.length; type++) {
      long amount = Math.max(0, Math.min(size[type] * count, credit[type]));
      leftToHadoop[type] += amount;
      credit[type] -= amount;
    }
  }

  /** Every round may start one, however slow Hadoop's pace or short the time. */
  private boolean mayStartMore() {
    return clearings.in(partition).isEmpty()
        || (debts.pace[0] > 0 && parts.clock.millis() < deadline);
  }

  /**
   * Says whether some node can be cleared. Those that the ask has reserved are saving up already.
   */
  private boolean start(PendingRequest request, FilterChain filters) {
    List<TrackedNode> reserved =
        request.app.getReservedContainers().stream()
            .filter(request::made)
            .map(reservation -> parts.nodes.get(reservation.getReservedNode()))
            .filter(node -> node != null && node.home().equals(partition))
            .collect(Collectors.toList());
    return startAmong(reserved, request, filters)
        || startAmong(survey.cheapestFirst(request), request, filters);
  }

  private boolean startAmong(List<TrackedNode> nodes, PendingRequest request, FilterChain filters) {
    for (Verdict.Kind wanted : Arrays.asList(Verdict.Kind.ALLOW, Verdict.Kind.AVOID)) {
      for (TrackedNode node : nodes) {
        RMContainer reservation = node.node.getReservedContainer();
        if (!node.isKept()
            && (reservation == null || request.made(reservation))
            && node.isLive(now)
            && filters.filter(request.apartFrom(reservation), node).kind() == wanted) {
          VictimChoice<RMContainer> choice = survey.victimsOn(node, request.size(), any -> false);
          if (choice != null) {
            commit(clearings.start(node, request), choice);
            return true;
          }
        }
      }
    }
    return false;
  }
}

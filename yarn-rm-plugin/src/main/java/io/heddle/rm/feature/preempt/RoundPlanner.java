package io.heddle.rm.feature.preempt;

import io.heddle.rm.engine.Ask;
import io.heddle.rm.engine.Asks;
import io.heddle.rm.engine.Demand;
import io.heddle.rm.engine.Features;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.Fit;
import io.heddle.rm.placement.Request;
import io.heddle.rm.queues.Limits;
import io.heddle.rm.queues.LimitsSource;
import io.heddle.rm.queues.QueueOrder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * Plans a round of preemption in one partition. It goes through the creditors' asks in their order.
 * Those that Hadoop's kind of victim would serve are left to Hadoop, and others get a {@link
 * Clearing}.
 */
final class RoundPlanner {
  private final CapacityScheduler scheduler;
  private final Asks asks;
  private final Demand demand;
  private final LimitsSource limits;
  private final Features features;
  private final Clearings clearings;
  private final Victims victims;
  private final Clock clock;

  RoundPlanner(
      CapacityScheduler scheduler,
      Asks asks,
      Demand demand,
      LimitsSource limits,
      Features features,
      Clearings clearings,
      Clock clock) {
    this.scheduler = scheduler;
    this.asks = asks;
    this.demand = demand;
    this.limits = limits;
    this.features = features;
    this.clearings = clearings;
    this.victims = new Victims(asks, limits, features, clock);
    this.clock = clock;
  }

  /**
   * Carries the standing clearings on, and starts new ones for up to {@code maxMillis}.
   *
   * @param sample Hadoop's first victim of the round, which stands for all of them
   */
  void fill(RoundPlan plan, RMContainer sample, TrackedNode sampleNode, long maxMillis) {
    new Planning(plan, sample, sampleNode, maxMillis).run();
  }

  private final class Planning {
    private final RoundPlan plan;
    private final Partition partition;
    private final PreemptionBudget budget;
    private final Limits inHadoop;
    private final TrackedNode sampleNode;
    private final Resource freedBySample;
    private final long now = clock.millis();
    private final long deadline;
    private final Map<Resource, List<TrackedNode>> cheapestBySize = new HashMap<>();

    Planning(RoundPlan plan, RMContainer sample, TrackedNode sampleNode, long maxMillis) {
      this.plan = plan;
      this.partition = plan.partition;
      this.budget = plan.budget;
      this.inHadoop = limits.inHadoop(partition.name());
      this.sampleNode = sampleNode;
      this.freedBySample =
          Resources.add(
              sample.getAllocatedResource(),
              Resources.componentwiseMax(
                  sampleNode.node.getUnallocatedResource(), Resources.none()));
      this.deadline = now + maxMillis;
    }

    void run() {
      clearings.of(plan).forEach(this::carryOn);
      budget.credits.forEach(
          (queue, credit) -> {
            Iterator<FiCaSchedulerApp> apps =
                QueueOrder.applicationsOf(scheduler.getQueue(queue), partition.name());
            while (apps.hasNext() && PreemptionBudget.isAnyLeft(credit)) {
              FiCaSchedulerApp app = apps.next();
              if (QueueOrder.hasAsks(app, partition.name())
                  && plan.mayGain(app)
                  && !isAtUserLimit(app)) {
                plan.hasCreditors = true;
                serve(app, credit);
              }
            }
          });
    }

    /**
     * What its own user loses, it gains under the limit. Lazy preemption's marks lose no one
     * anything.
     */
    private boolean isAtUserLimit(FiCaSchedulerApp app) {
      return (plan.neighbours == null
              || !plan.neighbours.sameUser(app)
              || scheduler.getConfiguration().getLazyPreemptionEnabled())
          && exceedsUserLimit(app);
    }

    private boolean exceedsUserLimit(FiCaSchedulerApp app) {
      return inHadoop.checkUser(
              app,
              SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY,
              !app.getReservedContainers().isEmpty())
          != null;
    }

    /**
     * Chooses again, since containers end and debts shrink, and kills once all have had their wait.
     */
    private void carryOn(Clearing clearing) {
      VictimChoice<RMContainer> choice =
          victims.on(clearing.node, clearing.ask.size(), plan, clearing.warned::containsKey);
      if (choice == null
          || !plan.mayGain(clearing.ask.app)
          || (choice.victims.isEmpty() && exceedsUserLimit(clearing.ask.app))) {
        clearings.end(clearing);
        return;
      }
      boolean ripe =
          choice.victims.stream()
              .map(victim -> clearing.warned.get(victim.container))
              .allMatch(since -> since != null && now - since >= plan.round.killWaitMillis);
      commit(clearing, choice);
      if (ripe) {
        choice.victims.forEach(victim -> clearings.kill(victim.container));
      }
    }

    private void commit(Clearing clearing, VictimChoice<RMContainer> choice) {
      plan.steered = true;
      budget.take(choice);
      clearings.warn(clearing, choice, plan.round, now);
    }

    /** Less urgent asks wait behind one that finds no room, so room made for them would be lost. */
    private void serve(FiCaSchedulerApp app, long[] credit) {
      int blocking = Integer.MAX_VALUE;
      long[] creditOfApp = credit.clone();
      for (Ask ask : asks.of(app)) {
        int priority = ask.key.getPriority().getPriority();
        if (priority > blocking
            || !ask.partition().equals(partition.name())
            || !VictimChoice.reduces(ask.size(), credit)) {
          continue;
        }
        if (PreemptionBudget.covers(
            creditOfApp, Amounts.toArray(features.neededTogether(ask), credit.length))) {
          serve(ask, credit);
        } else {
          plan.steered = true;
        }
        blocking = ask.state().holds > 0 ? priority : blocking;
      }
    }

    private void serve(Ask ask, long[] credit) {
      long[] size = ask.size();
      int owed = (int) Math.min(ask.wanted(), PreemptionBudget.toUseUp(credit, size));
      int servable = demand.servable(ask, partition, owed, now);
      // Hadoop orders kills for the rest too. Lazy preemption only marks, which harms no one.
      plan.steered |= servable < owed && !scheduler.getConfiguration().getLazyPreemptionEnabled();
      int standing = ask.state().holds;
      if (lacksOnlyHeadroom(ask)
          || staysAtUserLimit(ask)
          || (standing == 0 && isServedByAnyVictim(ask))) {
        plan.leaveToHadoop(size, servable, credit);
        return;
      }
      for (int container = 0; container < servable; container++) {
        if (!PreemptionBudget.covers(credit, size)) {
          // The queue is not owed this much, so kills would be in vain.
          plan.steered = true;
          return;
        } else if (container >= standing && mayStartMore() && !start(ask)) {
          if (ask.fitForHold(sampleNode, now).suits()) {
            plan.leaveToHadoop(size, servable - container, credit);
          } else {
            // Hadoop's victims are where it may not run.
            plan.steered = true;
          }
          return;
        }
        VictimChoice.subtract(credit, size);
      }
    }

    /** Whether it would be refused even on a node that its user's other jobs had left for it. */
    private boolean staysAtUserLimit(Ask ask) {
      return plan.neighbours != null
          && plan.neighbours.sameUser(ask.app)
          && inHadoop.isBelow(ask.resource, inHadoop.beyondUserLimit(ask.app));
    }

    /** Then it needs kills under the limit that it has reached, on whatever nodes. */
    private boolean lacksOnlyHeadroom(Ask ask) {
      boolean hasReserved = ask.reservations() > 0;
      // Others' reservations are charged in full, and so can use the partition up beside free room.
      boolean limited =
          inHadoop.checkQueues(ask.app, ask.resource, hasReserved) != null
              || exceedsUserLimit(ask.app)
              || (!hasReserved && !inHadoop.fits(ask.resource, inHadoop.unused()));
      return limited && demand.hasFreeNode(ask, partition, now);
    }

    private boolean isServedByAnyVictim(Ask ask) {
      return inHadoop.fits(ask.resource, freedBySample)
          && ask.relaxesTo(Request.ANYWHERE)
          && !ask.rules().check.hasFilters()
          && ask.fit(sampleNode, now).suits();
    }

    /** Every round may start one, however slow Hadoop's pace or short the time. */
    private boolean mayStartMore() {
      return clearings.of(plan).isEmpty() || (budget.pace[0] > 0 && clock.millis() < deadline);
    }

    /**
     * Says whether some node can be cleared. Those that the ask has reserved are saving up already.
     */
    private boolean start(Ask ask) {
      return startAmong(ask.reservedNodes(), ask)
          || startAmong(
              cheapestBySize.computeIfAbsent(
                  ask.resource, size -> victims.cheapestNodes(ask.size(), plan)),
              ask);
    }

    private boolean startAmong(List<TrackedNode> nodes, Ask ask) {
      for (Fit.Kind wanted : Arrays.asList(Fit.Kind.FITS, Fit.Kind.AVOID)) {
        for (TrackedNode node : nodes) {
          if (partition.has(node)
              && node.hold() == null
              && (node.node.getReservedContainer() == null || ask.hasReserved(node))
              && ask.fitForHold(node, now).kind == wanted) {
            VictimChoice<RMContainer> choice = victims.on(node, ask.size(), plan, any -> false);
            if (choice != null) {
              commit(clearings.start(node, ask, plan), choice);
              return true;
            }
          }
        }
      }
      return false;
    }
  }
}

package io.heddle.rm.feature.preempt;

import io.heddle.rm.engine.Ask;
import io.heddle.rm.engine.Asks;
import io.heddle.rm.engine.Demand;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.Fit;
import io.heddle.rm.placement.Request;
import io.heddle.rm.queues.Limits;
import io.heddle.rm.queues.LimitsSource;
import io.heddle.rm.queues.QueueOrder;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * The victims that Hadoop has chosen among one plan's debtors, and what their end would do for an
 * ask.
 */
final class HadoopsVictims {
  /** If so many victims that help are not enough for one container, more are not looked for. */
  private static final int MOST_HELPERS = 128;

  private final RoundPlan plan;
  private final Partition partition;
  private final NodeTable nodes;
  private final Asks asks;
  private final Demand demand;
  private final LimitsSource limits;
  private final Limits inHadoop;
  private final Victims victims;
  private final long now;
  private final Set<RMContainer> chosen = new LinkedHashSet<>();
  private final Map<TrackedNode, Resource> roomAfterHadoops = new HashMap<>();

  HadoopsVictims(
      RoundPlan plan,
      NodeTable nodes,
      Asks asks,
      Demand demand,
      LimitsSource limits,
      Victims victims,
      long now) {
    this.plan = plan;
    this.partition = plan.partition;
    this.nodes = nodes;
    this.asks = asks;
    this.demand = demand;
    this.limits = limits;
    this.inHadoop = limits.inHadoop(partition.name());
    this.victims = victims;
    this.now = now;
    if (plan.kind != RoundPlan.Kind.FOR_GUARANTEE) {
      plan.round.victims.stream().filter(this::isOfDebtor).forEach(chosen::add);
    }
  }

  private boolean isOfDebtor(RMContainer victim) {
    TrackedNode node = nodes.get(victim.getAllocatedNode());
    FiCaSchedulerApp app = asks.applicationOf(victim);
    return node != null
        && app != null
        && partition.has(node)
        && !victim.completed()
        && victim.getState() != RMContainerState.RESERVED
        && plan.budget.owed.containsKey(((CSQueue) app.getQueue()).getQueuePath())
        && (plan.neighbours == null || app.equals(plan.debtor()));
  }

  /**
   * Says which victims' end helps an ask.
   *
   * @param anyNode whether only a limit is in its way, so that it needs no victim's room
   */
  Predicate<RMContainer> helping(Ask ask, Shortage shortage, boolean anyNode) {
    return victim ->
        (anyNode || makesRoom(victim, ask))
            && eases(victim, ask, shortage)
            && !victims.lowersUserLimitTooFar(Collections.singleton(victim), ask, plan);
  }

  /** Whether those that help are enough for one container. */
  boolean suffice(Ask ask, Shortage shortage, Predicate<RMContainer> helps) {
    boolean oneWillDo = shortage.isNone() || plan.budget.countsExtra;
    List<RMContainer> helpers =
        chosen.stream()
            .filter(helps)
            .limit(oneWillDo ? 1 : MOST_HELPERS)
            .collect(Collectors.toList());
    return !helpers.isEmpty() && (oneWillDo || victims.wouldEnd(helpers, ask, shortage, plan));
  }

  /** Whether the ask had better be left to them than have nodes cleared. */
  boolean areAsGoodAsClearings(
      Ask ask, int servable, Shortage shortage, boolean anyNode, Predicate<RMContainer> helps) {
    if (anyNode || outrunsClearings(ask, servable)) {
      return suffice(ask, shortage, helps);
    }
    return takesAnyOfTheirNodes(ask)
        && suffice(ask, shortage, victim -> servesAlone(victim, ask) && helps.test(victim));
  }

  /**
   * No kill does if the victim's queue is then served first, and takes the room again. In a
   * partition that it did not ask for, it never is.
   */
  private boolean eases(RMContainer victim, Ask ask, Shortage shortage) {
    FiCaSchedulerApp app = asks.applicationOf(victim);
    return app != null
        && shortage.isEasedBy(app, Amounts.toArray(victim.getAllocatedResource(), nodes.types()))
        && (plan.neighbours == null || !plan.neighbours.isServedBefore(ask.app))
        && ((partition.isNonExclusive() && victim.getNodeLabelExpression().isEmpty())
            || QueueOrder.staysBehind(
                (CSQueue) app.getQueue(),
                victim.getAllocatedResource(),
                (CSQueue) ask.app.getQueue(),
                limits.inOwnRoom(partition.name())));
  }

  /** Whether the ask could run on a victim's node once Hadoop's victims there had ended. */
  private boolean makesRoom(RMContainer victim, Ask ask) {
    TrackedNode node = nodes.get(victim.getAllocatedNode());
    if (node == null
        || (node.hold() != null && !ask.holds(node))
        || !victims.mayTakeOver(node, ask, plan)) {
      return false;
    }
    // An order against lent room goes to substitutes that hold as much, on whatever nodes.
    Resource room = limits.isInOwnRoom(victim) ? roomAfterHadoops(node) : Resources.none();
    if (!limits.isInOwnRoom(victim) || !chosen.contains(victim)) {
      room = Resources.add(room, victim.getAllocatedResource());
    }
    return inHadoop.fits(ask.resource, room) && ask.fitForHold(node, now).suits();
  }

  private Resource roomAfterHadoops(TrackedNode node) {
    return roomAfterHadoops.computeIfAbsent(
        node, same -> victims.roomWithout(node, chosen::contains));
  }

  /** Whether Hadoop's victims make room for more containers than clearings could, at one a node. */
  boolean outrunsClearings(Ask ask, int servable) {
    List<Partition> pool = Collections.singletonList(partition);
    int cleared =
        chosen.size() < 2 ? servable : demand.slots(ask, pool, servable, node -> ask.resource, now);
    return cleared < servable
        && demand.slots(ask, pool, servable, this::roomAfterHadoops, now) > cleared;
  }

  /**
   * Whether no rule stands between the ask and the room of Hadoop's victims, however many there
   * are.
   */
  private boolean takesAnyOfTheirNodes(Ask ask) {
    return ask.relaxesTo(Request.ANYWHERE)
        && (!ask.rules().check.hasFilters()
            || (!ask.hasCaps()
                && chosen.stream()
                    .map(victim -> nodes.get(victim.getAllocatedNode()))
                    .distinct()
                    .allMatch(node -> node != null && ask.fit(node, now).kind == Fit.Kind.FITS)));
  }

  /** Several victims may end at different times, and only a hold keeps the room of the first. */
  private boolean servesAlone(RMContainer victim, Ask ask) {
    TrackedNode node = nodes.get(victim.getAllocatedNode());
    return node != null
        && inHadoop.fits(
            ask.resource,
            Resources.add(
                victim.getAllocatedResource(),
                Resources.componentwiseMax(node.node.getUnallocatedResource(), Resources.none())));
  }
}

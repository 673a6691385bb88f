package io.heddle.rm.feature.gang;

import io.heddle.rm.engine.Ask;
import io.heddle.rm.engine.Demand;
import io.heddle.rm.feature.gang.GangClaim.Standing;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.ApplicationRules;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.Pool;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.PlacementRules;
import io.heddle.rm.placement.Request;
import io.heddle.rm.queues.Limits;
import io.heddle.rm.queues.LimitsSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/** Holds what a gang lacks against the limits and the nodes. */
final class GangFit {
  private final NodeTable nodes;
  private final Demand demand;
  private final LimitsSource limits;

  GangFit(NodeTable nodes, Demand demand, LimitsSource limits) {
    this.nodes = nodes;
    this.demand = demand;
    this.limits = limits;
  }

  /** Those of its grants that are on nodes which the rules forbid, or are beyond their caps. */
  List<RMContainer> forbiddenBy(ApplicationRules inForce, Gang gang) {
    int perHost = inForce.rules.get(PlacementRules.MAX_PER_HOST);
    int perRack = inForce.rules.get(PlacementRules.MAX_PER_RACK);
    Map<String, Integer> onHost = new HashMap<>();
    Map<String, Integer> inRack = new HashMap<>();
    List<RMContainer> forbidden = new ArrayList<>();
    for (RMContainer grant : gang.withheld().grants) {
      TrackedNode node = nodes.get(grant.getAllocatedNode());
      if (node != null
          && (PlacementRules.ruleOut(inForce.rules, node)
              || onHost.merge(node.host(), 1, Integer::sum) > perHost
              || inRack.merge(node.rack(), 1, Integer::sum) > perRack)) {
        forbidden.add(grant);
      }
    }
    return forbidden;
  }

  /**
   * Why it would not fit even if all other work left; null if it might.
   *
   * @param stays says which containers of other applications would not leave
   */
  @Nullable String whyNever(
      Gang gang, MissingContainers missing, Predicate<RMContainer> stays, long now) {
    Function<TrackedNode, Resource> room = demand.roomBeside(gang.app, stays);
    gang.beyondLimits =
        missing.part((ask, count) -> demand.slots(ask, otherPoolsOf(ask), count, room, now));
    gang.nodes = nodesOf(gang, missing, now);
    Limits binding = limitsOf(missing);
    String limit = binding == null ? null : missing.whyNever(binding, gang.beyondLimits);
    if (limit != null) {
      return limit;
    }
    return hasSlots(missing, room, now)
        ? null
        : "the nodes that it may use are too few or too small, within its caps";
  }

  /** Whether it seems to fit in the room that is free, with that of a gang that would yield. */
  boolean fitsNow(Gang gang, MissingContainers missing, @Nullable Gang yielding, long now) {
    Resource unused = reservedBy(gang);
    missing.partitions.stream()
        .flatMap(partition -> nodes.poolsOf(partition).stream())
        .distinct()
        .forEach(pool -> Resources.addTo(unused, limits.inOwnRoom(pool.name()).unused()));
    Map<NodeId, Resource> yielded = new HashMap<>();
    Set<RMContainer> dropped = new HashSet<>();
    if (yielding != null) {
      Resources.addTo(unused, yielding.held());
      yielding
          .withheld()
          .grants
          .forEach(
              one -> yielded.merge(one.getNodeId(), one.getAllocatedResource(), Resources::add));
      dropped.addAll(yielding.app.getReservedContainers());
    }
    Function<TrackedNode, Resource> room =
        node -> {
          RMContainer reservation = node.node.getReservedContainer();
          return node.isLive(now) && (reservation == null || dropped.contains(reservation))
              ? Resources.add(
                  node.node.getUnallocatedResource(),
                  yielded.getOrDefault(node.node.getNodeID(), Resources.none()))
              : Resources.none();
        };
    Set<NodeId> freed = new HashSet<>(yielded.keySet());
    dropped.forEach(one -> freed.add(one.getReservedNode()));
    return anyLimits(missing).fits(missing.total, unused)
        && missing.asks().stream().allMatch(ask -> fitsOnAnyNode(ask, freed, room))
        && hasSlots(missing, room, now);
  }

  /** The index knows this, which spares most gangs that wait a look at every node. */
  private boolean fitsOnAnyNode(Ask ask, Set<NodeId> freed, Function<TrackedNode, Resource> room) {
    return nodes.poolsOf(ask.partition()).stream().anyMatch(pool -> pool.hasRoomFor(ask.size()))
        || freed.stream()
            .map(nodes::get)
            .anyMatch(
                node ->
                    node != null && Amounts.cover(ask.size(), room.apply(node), Resources.none()));
  }

  private @Nullable Set<TrackedNode> nodesOf(Gang gang, MissingContainers missing, long now) {
    if (missing.asks().stream()
        .anyMatch(ask -> ask.relaxesTo(Request.ANYWHERE) && !ask.rules().check.hasFilters())) {
      return null;
    }
    Set<TrackedNode> usable = new HashSet<>();
    for (Ask ask : missing.asks()) {
      for (Partition pool : nodes.poolsOf(ask.partition())) {
        pool.candidatesFor(ask).stream()
            .filter(node -> ask.fit(node, now).mayComeToSuit())
            .forEach(usable::add);
      }
    }
    gang.withheld().grants.stream()
        .map(one -> nodes.get(one.getNodeId()))
        .filter(Objects::nonNull)
        .forEach(usable::add);
    return usable;
  }

  GangClaim claimOf(Gang gang, MissingContainers missing) {
    FiCaSchedulerApp app = gang.app;
    CSQueue queue = (CSQueue) app.getQueue();
    Limits binding = limitsOf(missing);
    Limits own = anyLimits(missing);
    // Its reservations are charged already.
    Resource more = Resources.subtract(missing.total, reservedBy(gang));
    Standing standing;
    if (binding != null
        && (binding.checkQueues(app, Resources.subtract(more, gang.beyondLimits), false) != null
            || binding.checkUser(app, SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY, true)
                != null)) {
      standing = Standing.LIMITED;
    } else {
      standing =
          own.fits(Resources.add(own.used(queue), more), own.guarantee(queue))
              ? Standing.WITHIN_GUARANTEE
              : Standing.BEYOND_GUARANTEE;
    }
    return new GangClaim(
        missing.partitions,
        gang.nodes,
        queue.getQueuePath(),
        app.getUser(),
        app.getPriority().getPriority(),
        standing);
  }

  /** The share of a pool that it would hold with one more container. */
  double shareWith(Gang gang, Ask ask, Pool pool) {
    return Amounts.share(
        Resources.add(gang.held(), ask.resource),
        limits.inOwnRoom(pool.name()).size(),
        nodes.types());
  }

  /** Null where it asks for several partitions, so that the limits of no one of them bind it. */
  private @Nullable Limits limitsOf(MissingContainers missing) {
    return missing.partitions.size() == 1 ? anyLimits(missing) : null;
  }

  /** In a non-exclusive partition that it does not name, its queue has no maximum. */
  private List<Partition> otherPoolsOf(Ask ask) {
    List<Partition> pools = nodes.poolsOf(ask.partition());
    pools.removeIf(pool -> pool.name().equals(ask.partition()));
    return pools;
  }

  private Limits anyLimits(MissingContainers missing) {
    return limits.inOwnRoom(missing.partitions.iterator().next());
  }

  private static Resource reservedBy(Gang gang) {
    Resource reserved = Resources.createResource(0, 0);
    gang.app
        .getReservedContainers()
        .forEach(one -> Resources.addTo(reserved, one.getReservedResource()));
    return reserved;
  }

  private boolean hasSlots(
      MissingContainers missing, Function<TrackedNode, Resource> room, long now) {
    return missing.fit(
        (ask, count) ->
            demand.slots(ask, nodes.poolsOf(ask.partition()), count, room, now) >= count);
  }
}

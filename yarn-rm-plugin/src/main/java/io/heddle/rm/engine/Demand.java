package io.heddle.rm.engine;

import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.PlacementRules;
import io.heddle.rm.placement.Rules;
import io.heddle.rm.placement.Slots;
import io.heddle.rm.queues.Limits;
import io.heddle.rm.queues.LimitsSource;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * How much of an ask could be served if there were room. An ask counts for nothing beyond that:
 * nothing is killed for it, and no room is set aside.
 */
@InterfaceAudience.Private
public final class Demand {
  private final NodeTable nodes;
  private final LimitsSource limits;
  private final Placer placer;
  private final Features features;

  public Demand(NodeTable nodes, LimitsSource limits, Placer placer, Features features) {
    this.nodes = nodes;
    this.limits = limits;
    this.placer = placer;
    this.features = features;
  }

  /**
   * How many of the ask's containers, up to {@code most}, could run in its partition if all other
   * applications left.
   */
  public int servable(Ask ask, Partition partition, int most, long now) {
    if (!waitsForRoom(ask, partition, now)) {
      return 0;
    }
    Limits own = limits.inOwnRoom(partition.name());
    int allowed = 0;
    for (int step = Integer.highestOneBit(most); step > 0; step /= 2) {
      int count = allowed + step;
      if (count <= Math.min(most, ask.wanted())
          && own.whyNever(ask.app, Resources.multiply(ask.resource, count), ask.resource) == null) {
        allowed = count;
      }
    }
    return slots(
        ask,
        Collections.singletonList(partition),
        allowed,
        roomBeside(ask.app, other -> false),
        now);
  }

  /** Whether it lacks only room or headroom, even if it can never have so much. */
  public boolean waitsForRoom(Ask ask, Partition partition, long now) {
    return !features.bar(ask, partition, now) && !hasNoNode(ask, partition, now);
  }

  /** Whether a node that it may use has room for it now. */
  public boolean hasFreeNode(Ask ask, Partition partition, long now) {
    return placer.preview(ask, partition, now) != null;
  }

  /**
   * Whether no node suits the ask. One that is saving up for it does, though it may be what fills a
   * cap.
   */
  public boolean hasNoNode(Ask ask, Partition partition, long now) {
    return ask.reservations() + ask.state().holds == 0
        && placer.ifNoNodeSuits(ask, partition, now) != null;
  }

  /**
   * How many of the ask's containers, up to {@code most}, the nodes would hold if each had so much
   * {@code room}. It errs on the side of more: a node counts if it may come to suit the ask.
   */
  public int slots(
      Ask ask, List<Partition> pools, int most, Function<TrackedNode, Resource> room, long now) {
    return slotsAmong(
        ask,
        pools.stream().map(pool -> pool.candidatesFor(ask)).collect(Collectors.toList()),
        most,
        room,
        now);
  }

  /** Likewise for one node, if it were empty. */
  public int slotsOn(Ask ask, TrackedNode node, int most, long now) {
    return slotsAmong(
        ask,
        Collections.singletonList(Collections.singletonList(node)),
        most,
        TrackedNode::ownSize,
        now);
  }

  private int slotsAmong(
      Ask ask,
      List<Collection<TrackedNode>> groups,
      int most,
      Function<TrackedNode, Resource> room,
      long now) {
    Slots slots = slotsWithin(ask, PlacementRules.NO_CAP, null);
    for (Collection<TrackedNode> group : groups) {
      for (TrackedNode node : group) {
        if (slots.count() >= most) {
          return most;
        } else if (ask.fit(node, now).mayComeToSuit()) {
          slots.add(node, Amounts.toArray(room.apply(node), nodes.types()));
        }
      }
    }
    return (int) Math.min(most, slots.count());
  }

  /**
   * Each node's room if all left but an application's own containers, and others that {@code stay}.
   */
  public Function<TrackedNode, Resource> roomBeside(
      FiCaSchedulerApp app, Predicate<RMContainer> stay) {
    return node -> {
      Resource room = Resources.clone(node.ownSize());
      for (RMContainer one : node.node.getCopiedListOfRunningContainers()) {
        boolean own =
            one.getApplicationAttemptId().getApplicationId().equals(app.getApplicationId());
        if ((own || stay.test(one)) && !one.completed() && limits.isInOwnRoom(one)) {
          Resources.subtractFrom(room, one.getAllocatedResource());
        }
      }
      return room;
    };
  }

  /**
   * A count of an ask's containers within its caps and its own anti-affinity, for a plan. {@code
   * earlier} is the count for another ask of the same application, if the plan has one.
   */
  public Slots slotsFor(Ask ask, @Nullable Slots earlier) {
    return slotsWithin(ask, ask.hook.mostPerNode(), earlier);
  }

  private Slots slotsWithin(Ask ask, int mostPerHost, @Nullable Slots earlier) {
    Rules rules = ask.caps();
    int perHost = Math.min(mostPerHost, rules.get(PlacementRules.MAX_PER_HOST));
    Slots slots = new Slots(ask.size(), perHost, rules.get(PlacementRules.MAX_PER_RACK), earlier);
    if (ask.hasCaps() && earlier == null) {
      ask.app.getLiveContainers().stream()
          .filter(ask::counts)
          .map(running -> nodes.get(running.getNodeId()))
          .filter(Objects::nonNull)
          .forEach(node -> slots.occupy(node, 1));
    }
    return slots;
  }

  /** Whether a container's end would free some of its node's own room. */
  public boolean isInOwnRoom(RMContainer container) {
    return limits.isInOwnRoom(container);
  }
}

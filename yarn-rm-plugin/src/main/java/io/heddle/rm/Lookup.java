package io.heddle.rm;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.jspecify.annotations.Nullable;

/**
 * One search for one ask in one partition: a wanted host, else a wanted rack, else any node, and
 * within each the policy's best. Only when nothing fits does it look for a node to reserve.
 */
final class Lookup {
  /** The best host is chosen among at most this many wanted hosts that have room. */
  private static final int HOSTS_COMPARED = 128;

  /** The most steps along the policy's order before the wanted nodes are ranked directly. */
  private static final int LONGEST_WALK = 64;

  /** A step along the order costs about as much as looking at this many wanted nodes. */
  private static final int STEP_COST = 8;

  private final Ask ask;
  private final HoldOut holdOut;
  private final NodeOrder order;
  private final Partition partition;
  private final NodeTable nodes;
  private final long now;
  private final long waitMillis;

  private boolean holdingOut;
  private int refusals;

  // What the search learns of the places that the ask names.
  private final List<List<FiCaSchedulerNode>> wantedRacks = new ArrayList<>();
  private boolean someHostCouldDo;
  private boolean someRackIsRelaxed;

  Lookup(
      Ask ask,
      HoldOut holdOut,
      NodeOrder order,
      Partition partition,
      NodeTable nodes,
      long now,
      long waitMillis) {
    this.ask = ask;
    this.holdOut = holdOut;
    this.order = order;
    this.partition = partition;
    this.nodes = nodes;
    this.now = now;
    this.waitMillis = waitMillis;
  }

  /** The best node where the ask fits without killing anything, if it may have one now. */
  @Nullable FiCaSchedulerNode withFreeRoom() {
    if (!ask.namesPlaces()) {
      return anywhere();
    }
    FiCaSchedulerNode node = onWantedHost();
    if (node != null) {
      return node;
    }
    boolean relaxed = ask.relaxesTo(ResourceRequest.ANY);
    // A wait that is under way may be for hosts in another partition.
    if ((holdOut.isWaiting() || (someHostCouldDo && (relaxed || someRackIsRelaxed)))
        && keepsHoldingOut()) {
      return null;
    }
    node = inWantedRack();
    if (node != null || !relaxed || (someRackCouldDo() && keepsHoldingOut())) {
      return node;
    }
    return anywhere();
  }

  /** Whether {@link #withFreeRoom} found nothing because the ask is waiting for its own places. */
  boolean isHoldingOut() {
    return holdingOut;
  }

  /** How many nodes had room but were not allowed, which is what makes a search expensive. */
  int refusals() {
    return refusals;
  }

  /** The best node where the ask fits once the containers marked by lazy preemption are killed. */
  @Nullable FiCaSchedulerNode withKillableRoom() {
    if (partition.nodesWithKillable == 0) {
      return null;
    }
    return first(
        order.fitting(
            ask.size,
            node ->
                NodeTable.hasKillable(node)
                    && (!holdingOut || ask.wantsHost(node))
                    && isAllowed(node)));
  }

  /**
   * The node to reserve. A node with no room at all is left alone: reserving it would charge the
   * queue and save nothing up. So is one that preemption is clearing for some other ask.
   */
  @Nullable FiCaSchedulerNode closestToFitting() {
    return order.closestToFitting(
        ask.size,
        node ->
            nodes.hasFree(node, nodes.minimumAllocation())
                && !(NodeTable.hasKillable(node) && nodes.hasRoom(node, ask.size))
                && isAllowed(node));
  }

  private boolean keepsHoldingOut() {
    holdingOut = holdOut.missed(now, waitMillis, ask.wanted);
    return holdingOut;
  }

  private @Nullable FiCaSchedulerNode anywhere() {
    // The best node nearly always does, and a policy may compare dozens to find it.
    FiCaSchedulerNode best = first(order.fitting(ask.size, node -> true));
    return best == null || takes(best) ? best : first(order.fitting(ask.size, this::takes));
  }

  private @Nullable FiCaSchedulerNode onWantedHost() {
    FiCaSchedulerNode early = walkTo(ask::wantsHost, ask.requests.size());
    if (early != null) {
      return early;
    }
    List<FiCaSchedulerNode> roomy = new ArrayList<>();
    for (Map.Entry<String, ResourceRequest> entry : ask.requests.entrySet()) {
      if (entry.getValue().getNumContainers() <= 0) {
        continue;
      }
      List<FiCaSchedulerNode> rack = nodes.inRack(entry.getKey());
      if (!rack.isEmpty() && entry.getValue().getRelaxLocality()) {
        wantedRacks.add(rack);
        someRackIsRelaxed = true;
      }
      for (FiCaSchedulerNode node : nodes.onHost(entry.getKey())) {
        if (partition.anyRanking().fits(node, ask.size) && ask.wantsRack(node) && takes(node)) {
          roomy.add(node);
        } else if (!someHostCouldDo) {
          someHostCouldDo = ask.wantsRack(node) && couldDo(node);
        }
      }
      if (roomy.size() >= HOSTS_COMPARED) {
        break;
      }
    }
    return roomy.isEmpty() ? null : first(order.fittingAmong(roomy, ask.size));
  }

  private @Nullable FiCaSchedulerNode inWantedRack() {
    int count = wantedRacks.stream().mapToInt(List::size).sum();
    FiCaSchedulerNode early = walkTo(ask::wantsRack, count);
    if (early != null || count == 0) {
      return early;
    }
    List<FiCaSchedulerNode> members = new ArrayList<>(count);
    wantedRacks.forEach(members::addAll);
    Iterator<FiCaSchedulerNode> ranked = order.fittingAmong(members, ask.size);
    while (ranked.hasNext()) {
      FiCaSchedulerNode node = ranked.next();
      if (takes(node)) {
        return node;
      }
    }
    return null;
  }

  /** Where many nodes are wanted, one of them is likely to be near the front of the order. */
  private @Nullable FiCaSchedulerNode walkTo(Predicate<FiCaSchedulerNode> wanted, int count) {
    int steps = Math.min(count / STEP_COST, LONGEST_WALK);
    if (steps == 0) {
      return null;
    }
    Iterator<FiCaSchedulerNode> fitting = order.fitting(ask.size, node -> true);
    for (; steps > 0 && fitting.hasNext(); steps--) {
      FiCaSchedulerNode node = fitting.next();
      if (wanted.test(node) && takes(node)) {
        return node;
      }
    }
    return null;
  }

  private boolean someRackCouldDo() {
    return wantedRacks.stream().anyMatch(rack -> rack.stream().anyMatch(this::couldDo));
  }

  /** Whether a node that has no room now is worth waiting for. */
  private boolean couldDo(FiCaSchedulerNode node) {
    return partition.name.equals(node.getPartition())
        && nodes.isLargeEnough(node, ask.size)
        && nodes.isLive(node, now)
        && ask.allows(node);
  }

  /** For a node that the index says has room, which may be killable room. */
  private boolean takes(FiCaSchedulerNode node) {
    return (partition.nodesWithKillable == 0 || nodes.hasFree(node, ask.size)) && isAllowed(node);
  }

  private boolean isAllowed(FiCaSchedulerNode node) {
    if (!ask.allows(node)) {
      refusals++;
      return false;
    }
    return nodes.confirmLive(node, now);
  }

  private static @Nullable FiCaSchedulerNode first(Iterator<FiCaSchedulerNode> nodes) {
    return nodes.hasNext() ? nodes.next() : null;
  }
}

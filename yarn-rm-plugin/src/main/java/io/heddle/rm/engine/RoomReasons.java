package io.heddle.rm.engine;

import static java.util.Objects.requireNonNull;

import io.heddle.rm.config.SchedulerSettings;
import io.heddle.rm.nodes.AbsentNode;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.HeddleSortingManager;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.Advice;
import io.heddle.rm.placement.Cause;
import io.heddle.rm.placement.Fit;
import io.heddle.rm.placement.Obstacle;
import io.heddle.rm.placement.Reason;
import io.heddle.rm.placement.Request;
import io.heddle.rm.placement.Scope;
import io.heddle.rm.placement.Wait;
import io.heddle.rm.queues.Limits;
import io.heddle.rm.queues.LimitsSource;
import io.heddle.rm.queues.PreemptionAdvice;
import io.heddle.rm.queues.ShareAdvice;
import io.heddle.rm.report.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/** Puts into words why a search found an ask no node, and what is being saved up for it. */
@InterfaceAudience.Private
public final class RoomReasons {
  private final HeddleSortingManager manager;
  private final NodeTable table;
  private final LimitsSource limits;
  private final Features features;
  private final Clock clock;
  private final boolean preempts;
  public final NodeReasons nodeReasons;
  private final Map<Partition, FreeRoom> freeRoom = new HashMap<>();
  private final Map<Partition, PreemptionAdvice> preemptionAdvice = new HashMap<>();
  private final Map<List<Object>, Optional<Advice>> shareAdvice = new HashMap<>();

  /** {@code preempts} is whether Hadoop's preemption is on. */
  public RoomReasons(
      HeddleSortingManager manager,
      NodeTable table,
      LimitsSource limits,
      Features features,
      Clock clock,
      RMContext context,
      boolean preempts) {
    this.manager = manager;
    this.table = table;
    this.limits = limits;
    this.features = features;
    this.clock = clock;
    this.preempts = preempts;
    this.nodeReasons = new NodeReasons(table, context);
  }

  /** The nodes' free room is read once for a whole run of asks. This ends the run. */
  public void forgetRoom() {
    freeRoom.clear();
    preemptionAdvice.clear();
    shareAdvice.clear();
    nodeReasons.forgetAbsent();
  }

  /** For an ask that has a node set aside or reserved; null for any other. */
  private @Nullable Reason ofItsOwnNodes(Ask ask) {
    TrackedNode held =
        ask.state().holds == 0 ? null : closest(ask, table.held().stream().filter(ask::holds));
    if (held != null) {
      return requireNonNull(held.hold()).reason.followedBy(progress(ask, held));
    }
    int others = ask.reservations() - 1;
    TrackedNode reserved = others < 0 ? null : closest(ask, ask.reservedNodes().stream());
    if (reserved == null) {
      return null;
    }
    return new Reason(
        Cause.RESERVATION,
        String.format(
            "It has reserved %s%s, and waits for containers there to end. %s",
            reserved.id(),
            others > 0 ? " and " + Words.count(others, "other node") : "",
            progress(ask, reserved)),
        null,
        reserved.id());
  }

  /** For an ask without a label, in a non-exclusive partition that has room. */
  public static Reason savedForOwnAsks(Partition pool) {
    return new Reason(
        Cause.OTHERS_AHEAD,
        "The room in " + Words.partition(pool.name()) + " is saved up for asks that name it.",
        null);
  }

  /** The reason behind every {@link Wait} that a search gives. */
  public Reason whyNoNode(Ask ask, Partition pool) {
    long now = clock.millis();
    Reason own = ofItsOwnNodes(ask);
    Reason reason = own != null ? null : nodeReasons.ofAll(ask, pool, now);
    if (reason != null || (own != null && !own.cause.equals(Cause.RESERVATION))) {
      return requireNonNull(own != null ? own : reason);
    }
    FreeRoom room = freeRoom.computeIfAbsent(pool, none -> new FreeRoom(pool, table.types(), now));
    boolean strict = !ask.relaxesTo(Request.ANYWHERE);
    Collection<TrackedNode> nodes = strict ? pool.candidatesFor(ask) : room.of(ask).roomy;
    reason = ofNodesWithRoom(ask, nodes, now);
    Reason down = reason == null && !strict ? ofNodesThatAreDown(ask, room, now) : null;
    // On a large cluster some node is always down, and that is then not why the ask waits.
    if (down != null && 2 * room.down.size() >= pool.members().size()) {
      reason = down.within(Scope.of(pool.name()));
    }
    if (own != null) {
      // A reservation is only a consequence of whatever keeps the ask from idle room.
      return reason != null && reason.cause.comesBefore(Cause.RESERVATION)
          ? withShare(reason.followedBy(own.text), ask, pool)
          : withShare(own, ask, pool);
    } else if (reason != null) {
      return reason.cause.equals(Cause.OTHERS_AHEAD)
          ? reason.within(Scope.of(pool.name()))
          : reason;
    }
    TrackedNode closest =
        strict ? closest(ask, nodes.stream().filter(node -> node.isLive(now))) : null;
    return closest == null
        ? withoutRoom(ask, pool, room, down)
        : new Reason(
            Cause.HOSTS_FULL,
            String.format(
                "It insists on %s. The node with most room is %s. %s",
                Words.names(NodeReasons.placesOf(ask)), closest.id(), progress(ask, closest)),
            null,
            closest.id());
  }

  /** Why the ask takes none of the live nodes that have room; null if there is no such node. */
  private @Nullable Reason ofNodesWithRoom(Ask ask, Collection<TrackedNode> nodes, long now) {
    List<TrackedNode> refused = new ArrayList<>();
    int reserved = 0;
    for (TrackedNode node : nodes) {
      if (!node.hasFree(ask.size()) || !node.isLive(now)) {
        continue;
      }
      if (!ask.fit(node, now).isUsable()) {
        refused.add(node);
      } else if (node.node.getReservedContainer() != null) {
        reserved++;
      } else {
        return despiteRoom(ask, node, now);
      }
    }
    if (reserved > 0) {
      return new Reason(
              Cause.OTHERS_AHEAD,
              "Larger asks have reserved "
                  + Words.which(reserved, reserved)
                  + " with "
                  + Words.amount(ask.size())
                  + " free.",
              null)
          .orAdvising(
              () ->
                  limits
                      .inHadoop(ask.partition())
                      .shareAdvice()
                      .onReservations(ask.app, ask.resource, features.needsAllTogether(ask)));
    }
    Obstacle<TrackedNode> obstacle = nodeReasons.obstacle(ask, refused, now);
    return obstacle == null
        ? null
        : nodeReasons.describe(
            ask, obstacle, Words.which(obstacle.stopped, refused.size()) + " with room");
  }

  /** Null unless a node that is silent or draining would hold the ask. */
  private @Nullable Reason ofNodesThatAreDown(Ask ask, FreeRoom room, long now) {
    List<TrackedNode> down =
        room.down.stream()
            .filter(
                node ->
                    node.hasFree(ask.size()) && ask.fit(node, now).hurdle == Fit.Hurdle.LIVENESS)
            .collect(Collectors.toList());
    Obstacle<TrackedNode> obstacle = nodeReasons.obstacle(ask, down, now);
    return obstacle == null
        ? null
        : nodeReasons.describe(ask, obstacle, Words.which(down.size(), down.size()) + " with room");
  }

  /** For an ask that could run on this node now. */
  public Reason despiteRoom(Ask ask, TrackedNode node, long now) {
    long holdsOut = ask.state().holdsOutUntil(manager.settings().localityWait.toMillis());
    return holdsOut > now
        ? new Reason(
            Cause.LOCALITY_WAIT,
            String.format(
                "%s has room, but it holds out for %s for up to %s more.",
                node.id(), Words.names(NodeReasons.placesOf(ask)), Words.duration(holdsOut - now)),
            Advice.set(SchedulerSettings.PREFIX + "locality-wait", 0))
        : new Reason(
            Cause.NEXT_PASS,
            node.id()
                + " has room. The next pass places it, unless its policy leaves that node out.",
            null,
            node.id());
  }

  private Reason withoutRoom(Ask ask, Partition pool, FreeRoom room, @Nullable Reason down) {
    String none =
        "No node in " + Words.partition(pool.name()) + " has " + Words.amount(ask.size()) + " free";
    TrackedNode closest = room.of(ask).closest;
    Reason reason;
    if (closest != null && FreeRoom.cover(room.usable, ask.size()) >= 1) {
      int most = manager.settings().maxReservations;
      boolean limited = !ask.mayReserve(most) && ask.mayReserve(Integer.MAX_VALUE);
      reason =
          new Reason(
              Cause.FRAGMENTATION,
              String.format(
                  "%s, though %s is free in all. The closest is %s, with %s.%s",
                  none,
                  Words.room(room.total),
                  closest.id(),
                  Words.room(freeOn(closest)),
                  limited
                      ? " The application may reserve no more than "
                          + Words.count(most, "node")
                          + "."
                      : ""),
              limited && couldReserve(ask, pool)
                  ? Advice.set(ShareAdvice.RESERVATIONS, ask.applicationReservations() + 1)
                  : null,
              closest.id());
    } else {
      reason =
          new Reason(
              Cause.CLUSTER_FULL,
              String.format(
                  "%s: %s of %s is free in all.",
                  none,
                  Words.room(room.total),
                  limits.inHadoop(pool.name()).describe(limits.inHadoop(pool.name()).size())),
              null);
    }
    reason = down == null ? reason : reason.followedBy(down.text);
    List<AbsentNode> absent = nodeReasons.absentFor(ask);
    if (!absent.isEmpty()) {
      reason =
          reason.followedBy(
              "Out of service: "
                  + Words.count(absent.size(), "node")
                  + ". "
                  + absent.get(0).reason());
    }
    return withShare(reason.within(Scope.of(pool.name())), ask, pool);
  }

  private boolean couldReserve(Ask ask, Partition pool) {
    Limits now = limits.inHadoop(pool.name());
    return now.fits(ask.resource, now.unused())
        && pool.anyOrder()
                .closestToFitting(
                    ask.size(),
                    pool.minimumAllocation(),
                    node -> ask.fit(node, clock.millis()).isUsable())
            != null;
  }

  /** Adds how the ask's queue stands, and what would have room made for it. */
  private Reason withShare(Reason reason, Ask ask, Partition pool) {
    Limits now = limits.inHadoop(pool.name());
    CSQueue queue = (CSQueue) ask.app.getQueue();
    Resource held = ask.reservations() > 0 ? now.running(queue) : now.used(queue);
    boolean owed = now.fits(Resources.add(held, ask.resource), now.guarantee(queue));
    Reason whole =
        features.remark(
            reason.followedBy(
                String.format(
                    "%s holds %s, and is guaranteed %s.",
                    queue.getQueuePath(),
                    now.describe(now.running(queue)),
                    now.describe(now.guarantee(queue)))),
            ask,
            pool);
    return whole.orAdvising(
        () ->
            shareAdvice
                .computeIfAbsent(
                    Arrays.asList(queue, pool, ask.resource, owed),
                    none ->
                        Optional.ofNullable(
                            owed
                                ? preemptionAdvice
                                    .computeIfAbsent(pool, same -> now.preemptionAdvice())
                                    .forLeaf(queue, ask.resource, preempts)
                                : now.shareAdvice().onGuarantee(queue, ask.resource)))
                .orElse(null));
  }

  private @Nullable TrackedNode closest(Ask ask, Stream<TrackedNode> nodes) {
    return nodes
        .max(Comparator.comparingDouble(node -> FreeRoom.cover(freeOn(node), ask.size())))
        .orElse(null);
  }

  private String progress(Ask ask, TrackedNode node) {
    return "It needs "
        + Words.amount(ask.size())
        + ", and "
        + Words.room(freeOn(node))
        + " is free there.";
  }

  private long[] freeOn(TrackedNode node) {
    return Amounts.toArray(node.node.getUnallocatedResource(), table.types());
  }
}

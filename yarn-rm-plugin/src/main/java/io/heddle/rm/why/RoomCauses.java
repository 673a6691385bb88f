package io.heddle.rm.why;

import io.heddle.rm.config.SchedulerSettings;
import io.heddle.rm.filter.FilterChain;
import io.heddle.rm.filter.Request;
import io.heddle.rm.nodes.ActiveConfig;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.queues.PendingRequest;
import io.heddle.rm.queues.SchedulerParts;
import io.heddle.rm.seam.QueueLimits;
import io.heddle.rm.select.Obstacle;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/** Why an ask that is within its limits, and that some node suits, has no room yet. */
final class RoomCauses {
  private final SchedulerParts parts;
  private final NodeCauses nodeCauses;
  private final Map<Partition, FreeRoom> freeRoom = new HashMap<>();

  RoomCauses(SchedulerParts parts, NodeCauses nodeCauses) {
    this.parts = parts;
    this.nodeCauses = nodeCauses;
  }

  /** For an ask that has room saved up or cleared for it; null for any other. */
  @Nullable Reason ofHeldNodes(PendingRequest request, Partition pool) {
    TrackedNode kept =
        request.state().keptNodes == 0
            ? null
            : pool.members().stream().filter(request::isKeptFor).findFirst().orElse(null);
    if (kept != null) {
      return new Reason(
          Cause.PREEMPTION,
          "Preemption is clearing " + idOf(kept) + " for it. " + progress(request, kept),
          CapacitySchedulerConfiguration.PREEMPTION_WAIT_TIME_BEFORE_KILL,
          idOf(kept));
    }
    int reservations = request.reservations();
    TrackedNode best =
        reservations == 0
            ? null
            : closest(
                request,
                request.app.getReservedContainers().stream()
                    .filter(request::made)
                    .map(one -> parts.nodes.get(one.getReservedNode()))
                    .filter(Objects::nonNull));
    if (best == null) {
      return null;
    }
    return new Reason(
        Cause.RESERVATION,
        "It has reserved "
            + idOf(best)
            + (reservations > 1 ? " and " + Words.count(reservations - 1, "other node") : "")
            + ", and waits for containers there to end. "
            + progress(request, best),
        SchedulerSettings.PREFIX + "reservations.patience",
        idOf(best));
  }

  /**
   * The cause, when there is no other.
   *
   * @param moreUrgent an ask of the same application that this one may not overtake
   */
  Reason of(
      PendingRequest request,
      Partition pool,
      Ahead ahead,
      @Nullable PendingRequest moreUrgent,
      long now) {
    boolean strict = !request.relaxesTo(Request.ANYWHERE);
    FreeRoom room =
        freeRoom.computeIfAbsent(pool, none -> new FreeRoom(pool, parts.nodes.types(), now));
    Collection<TrackedNode> nodes =
        strict ? pool.candidatesFor(request) : room.fitOf(request).roomy;
    FilterChain filters = parts.manager.config().rulesOf(request.app).filters;
    List<TrackedNode> refused = new ArrayList<>();
    int reserved = 0;
    for (TrackedNode node : nodes) {
      if (!node.hasFree(request.size()) || !node.isLive(now)) {
        continue;
      }
      if (!FilterChain.permits(filters.filter(request, node))) {
        refused.add(node);
      } else if (node.node.getReservedContainer() != null) {
        reserved++;
      } else {
        return despiteRoom(request, node, ahead, moreUrgent, now);
      }
    }
    if (reserved > 0) {
      return new Reason(
          Cause.OTHERS_AHEAD,
          "Larger asks have reserved "
              + Words.which(reserved, reserved)
              + " with "
              + Words.amount(request.size())
              + " free.",
          SchedulerSettings.PREFIX + "reservations.max-per-application");
    }
    Obstacle<TrackedNode> obstacle = nodeCauses.obstacle(request, refused, now);
    if (obstacle != null) {
      return nodeCauses.describe(
          request, obstacle, Words.which(obstacle.stopped, refused.size()) + " with room");
    }
    TrackedNode closest =
        strict ? closest(request, nodes.stream().filter(node -> node.isLive(now))) : null;
    if (closest != null) {
      return new Reason(
          Cause.HOSTS_FULL,
          "It insists on "
              + Words.names(NodeCauses.placesOf(request))
              + ". The node with most room is "
              + idOf(closest)
              + ". "
              + progress(request, closest),
          null,
          idOf(closest));
    }
    return withoutRoom(request, pool, room, ahead);
  }

  private Reason despiteRoom(
      PendingRequest request,
      TrackedNode node,
      Ahead ahead,
      @Nullable PendingRequest moreUrgent,
      long now) {
    SchedulerSettings settings = parts.settings();
    String hasRoom = idOf(node) + " has room, but ";
    long holdsOut = request.state().holdsOutUntil(settings.localityWait.toMillis());
    if (request.state().ramped && !settings.ramp.isZero()) {
      return new Reason(
          Cause.RAMP,
          hasRoom
              + "beyond its guarantee a queue or user grows by one partition in "
              + Words.duration(settings.ramp.toMillis())
              + ".",
          SchedulerSettings.PREFIX + "ramp");
    } else if (holdsOut > now) {
      return new Reason(
          Cause.LOCALITY_WAIT,
          hasRoom
              + "it holds out for "
              + Words.names(NodeCauses.placesOf(request))
              + " for up to "
              + Words.duration(holdsOut - now)
              + " more.",
          SchedulerSettings.PREFIX + "locality-wait");
    } else if (moreUrgent != null) {
      return new Reason(
          Cause.OTHERS_AHEAD,
          hasRoom
              + "the application's own ask for "
              + Words.amount(moreUrgent.size())
              + " at priority "
              + moreUrgent.key.getPriority()
              + " comes first.",
          null);
    }
    Resource unused = QueueLimits.unusedIn(node.partition(), parts.scheduler);
    PendingRequest saver = ahead.saverInQueue != null ? ahead.saverInQueue : ahead.saver;
    if (!parts.scheduler.getResourceCalculator().fitsIn(request.resource, unused)) {
      Resource reserved =
          parts.scheduler.getRootQueue().getQueueResourceUsage().getReserved(node.partition());
      return new Reason(
          Cause.OTHERS_AHEAD,
          hasRoom
              + "the queues are charged for all of it: larger asks have reserved "
              + amount(reserved)
              + ".",
          SchedulerSettings.PREFIX + "reservations.max-per-application");
    } else if (saver != null) {
      return new Reason(
          Cause.OTHERS_AHEAD,
          hasRoom
              + "it is saved up for an ask for "
              + Words.amount(saver.size())
              + " in "
              + saver.queue()
              + ", which comes first.",
          orderKey(request, node.partition(), ahead.saverInQueue != null));
    }
    return new Reason(
        Cause.NEXT_PASS,
        idOf(node) + " has room. The next pass places it, unless its policy leaves that node out.",
        null,
        idOf(node));
  }

  private Reason withoutRoom(PendingRequest request, Partition pool, FreeRoom room, Ahead ahead) {
    CSQueue queue = (CSQueue) request.app.getQueue();
    String partition = pool.name();
    Resource used = queue.getQueueResourceUsage().getUsed(partition);
    Resource guarantee = queue.getEffectiveCapacity(partition);
    String none =
        "No node in "
            + Words.partition(partition)
            + " has "
            + Words.amount(request.size())
            + " free";
    String share =
        " "
            + queue.getQueuePath()
            + " holds "
            + amount(used)
            + ", and is guaranteed "
            + amount(guarantee)
            + "."
            + lentRoom(request, pool);
    int before = ahead.inQueue + ahead.elsewhere;
    if (before > 0) {
      return new Reason(
          Cause.OTHERS_AHEAD,
          none
              + ", and "
              + Words.count(before, "application")
              + (before == 1 ? " comes" : " come")
              + " first: "
              + ahead.inQueue
              + " in its queue, and "
              + ahead.elsewhere
              + " in queues that are served before it."
              + share,
          orderKey(request, partition, ahead.inQueue > 0));
    }
    TrackedNode closest = room.fitOf(request).closest;
    if (closest != null && FreeRoom.cover(room.total, request.size()) >= 1) {
      int most = parts.settings().maxReservations;
      boolean capped = !request.mayReserve(most);
      return new Reason(
          Cause.FRAGMENTATION,
          none
              + ", though "
              + Words.amount(room.total)
              + " is free in all. The closest is "
              + idOf(closest)
              + ", with "
              + amount(closest.node.getUnallocatedResource())
              + "."
              + (capped
                  ? " The application may reserve no more than " + Words.count(most, "node") + "."
                  : ""),
          SchedulerSettings.PREFIX + "reservations.max-per-application",
          idOf(closest));
    }
    boolean owed =
        parts
            .scheduler
            .getResourceCalculator()
            .fitsIn(Resources.add(used, request.resource), guarantee);
    boolean preempts =
        parts
            .scheduler
            .getConfig()
            .getBoolean(YarnConfiguration.RM_SCHEDULER_ENABLE_MONITORS, false);
    return new Reason(
        Cause.CLUSTER_FULL,
        none
            + ": "
            + Words.amount(room.total)
            + " of "
            + amount(QueueLimits.sizeOf(partition, parts.scheduler))
            + " is free in all. It is next in line."
            + share,
        !owed
            ? Words.key(queue, partition, "capacity")
            : preempts ? null : YarnConfiguration.RM_SCHEDULER_ENABLE_MONITORS);
  }

  /** Why lending does not help either, where it might. */
  private String lentRoom(PendingRequest request, Partition pool) {
    if (!parts.settings().lending.lends || request.isMaster()) {
      return "";
    }
    ActiveConfig config = parts.manager.config();
    boolean offered = pool.lentRoom(config).hasRoomFor(request.size());
    if (request.mayBorrow(config.rulesOf(request.app))) {
      return offered ? "" : " No node has that much left to lend.";
    }
    return offered
        ? " Lent room would hold it, but it may not borrow (see the rule use-lent-room)."
        : "";
  }

  private static String orderKey(PendingRequest request, String partition, boolean withinQueue) {
    CSQueue queue = (CSQueue) request.app.getQueue();
    return withinQueue
        ? Words.key(queue, "ordering-policy")
        : Words.key(queue, partition, "capacity");
  }

  private @Nullable TrackedNode closest(PendingRequest request, Stream<TrackedNode> nodes) {
    return nodes
        .max(
            Comparator.comparingDouble(
                node ->
                    FreeRoom.cover(
                        Amounts.toArray(node.node.getUnallocatedResource(), parts.nodes.types()),
                        request.size())))
        .orElse(null);
  }

  private String progress(PendingRequest request, TrackedNode node) {
    return "It needs "
        + Words.amount(request.size())
        + ", and "
        + amount(node.node.getUnallocatedResource())
        + " is free there.";
  }

  private static String idOf(TrackedNode node) {
    return node.node.getNodeID().toString();
  }

  private String amount(Resource resource) {
    return Words.amount(Amounts.toArray(resource, parts.nodes.types()));
  }
}

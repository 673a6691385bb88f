package io.heddle.rm.why;

import static java.util.Objects.requireNonNull;

import io.heddle.rm.gang.Gangs;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.queues.PendingRequest;
import io.heddle.rm.queues.SchedulerParts;
import io.heddle.rm.rules.PlacementRules;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.jspecify.annotations.Nullable;

/**
 * Gives each ask of an application its one cause. It remembers what it has read of nodes and
 * queues, so it serves one survey. Needs the scheduler's lock.
 */
final class Diagnosis {
  /**
   * Of one application's asks that differ, so many are explained. The rest go by priority and size.
   */
  static final int MOST_ASKS = 100;

  private final SchedulerParts parts;
  private final Gangs gangs;
  private final LimitCauses limits;
  private final NodeCauses nodes;
  private final RoomCauses room;

  Diagnosis(SchedulerParts parts, Gangs gangs) {
    this.parts = parts;
    this.gangs = gangs;
    this.limits = new LimitCauses(parts);
    this.nodes = new NodeCauses(parts);
    this.room = new RoomCauses(parts, nodes);
  }

  /**
   * An application's asks for one partition, the most urgent first, each with its oldest request.
   */
  Map<WaitingAsk, PendingRequest> of(FiCaSchedulerApp app, String partition, Ahead ahead) {
    long now = parts.clock.millis();
    Reason ofApplication = limits.ofApplication(app);
    String policy = parts.manager.policyOf(app).name();
    Map<WaitingAsk, PendingRequest> asks = new LinkedHashMap<>();
    PendingRequest holder = null;
    Ahead before = ahead;
    for (List<PendingRequest> alike : group(app, partition, now)) {
      PendingRequest request =
          Collections.min(alike, Comparator.comparingLong(PendingRequest::waitingSince));
      boolean held = holder != null && !holder.key.getPriority().equals(request.key.getPriority());
      Reason reason =
          ofApplication != null ? ofApplication : of(request, before, held ? holder : null, now);
      asks.put(new WaitingAsk(alike, request, policy, reason, now), request);
      if (reason.savesUp) {
        before = before.behind(request, false);
        holder = holder == null && request.isPlain() ? request : holder;
      }
    }
    return asks;
  }

  /** Asks that must have the same cause, as Flink's have, are looked at once. */
  private Collection<List<PendingRequest>> group(FiCaSchedulerApp app, String partition, long now) {
    long wait = parts.settings().localityWait.toMillis();
    Map<Object, List<PendingRequest>> groups = new LinkedHashMap<>();
    for (PendingRequest request : PendingRequest.allOf(app, parts.nodes)) {
      if (request.wanted() > 0 && request.partition().equals(partition)) {
        boolean special =
            !request.isPlain()
                || request.state().keptNodes > 0
                || request.reservations() > 0
                || request.state().holdsOutUntil(wait) > now;
        Object kind =
            special && groups.size() < MOST_ASKS
                ? request.key
                : Arrays.asList(request.key.getPriority(), request.resource, special);
        groups.computeIfAbsent(kind, none -> new ArrayList<>()).add(request);
      }
    }
    return groups.values();
  }

  private Reason of(
      PendingRequest request, Ahead ahead, @Nullable PendingRequest moreUrgent, long now) {
    List<Partition> pools = parts.nodes.poolsOf(request.partition());
    if (request.isMaster()) {
      pools.removeIf(pool -> !pool.name().equals(request.partition()));
    }
    Reason hopeless = nodes.ofPartition(request, pools);
    if (hopeless != null) {
      return hopeless;
    }
    for (Partition pool : pools) {
      Reason barred = nodes.ofAll(request, pool, now);
      if (barred == null) {
        return inPool(request, pool, ahead, moreUrgent, now);
      }
      hopeless = hopeless == null ? barred : hopeless;
    }
    return requireNonNull(hopeless);
  }

  private Reason inPool(
      PendingRequest request,
      Partition pool,
      Ahead ahead,
      @Nullable PendingRequest moreUrgent,
      long now) {
    String gang = gangs.explain(request, pool, now);
    if (gang != null) {
      return new Reason(
          Cause.GANG,
          gang,
          PlacementRules.PREFIX
              + "gang="
              + parts.manager.config().rulesOf(request.app).placement.gang);
    }
    Reason held = room.ofHeldNodes(request, pool);
    if (held != null && request.reservations() + request.state().keptNodes >= request.wanted()) {
      return held.savingUp();
    }
    Reason limit = limits.of(request, pool.name());
    if (limit != null) {
      return limit;
    }
    return (held != null ? held : room.of(request, pool, ahead, moreUrgent, now)).savingUp();
  }
}

package io.heddle.rm.gang;

import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.queues.Gate;
import io.heddle.rm.queues.PendingRequest;
import io.heddle.rm.queues.SchedulerParts;
import io.heddle.rm.seam.QueueLimits;
import io.heddle.rm.select.Miss;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * The gangs that are not yet with their masters. In each partition one at a time gathers room, the
 * first that the queues serve, so no two wait for each other's. Another starts only when it fits at
 * once. Everything but {@link #isWaiting} needs the scheduler's lock.
 */
@InterfaceAudience.Private
public final class Gangs implements Gate {
  /** How often a gang that waits for its turn looks whether it fits at once. */
  private static final long RUSH_RETRY_MILLIS = 250;

  /** A review reads all of a gang's containers, so not every pass makes one. */
  private static final long REVIEW_MILLIS = 100;

  private final SchedulerParts parts;
  private final Map<ApplicationId, Gang> waiting = new ConcurrentHashMap<>();

  public Gangs(SchedulerParts parts) {
    this.parts = parts;
  }

  public void attemptAdded(FiCaSchedulerApp app, boolean recovered) {
    int size = parts.manager.config().rulesOf(app).placement.gang;
    if (size > 1) {
      waiting.put(app.getApplicationId(), new Gang(app, size, recovered));
    }
  }

  /** Whether the application's calls must take the scheduler's lock. Needs none. */
  public boolean isWaiting(FiCaSchedulerApp app) {
    return of(app) != null;
  }

  /**
   * Prepares a call's normalised asks, and says whether the call must leave grants where they are.
   */
  public boolean withholdsFrom(FiCaSchedulerApp app, List<ResourceRequest> asks) {
    Gang gang = of(app);
    if (gang == null) {
      return false;
    } else if (!asks.isEmpty()) {
      gang.subtractFrom(asks, parts.scheduler);
      gang.judgedUntil = Long.MIN_VALUE;
      gang.nextReview = Long.MIN_VALUE;
    }
    return !deliver(app) && !gang.withheld().isEmpty();
  }

  /** Says whether a call may pull the application's grants, and if so is done with its gang. */
  public boolean deliver(FiCaSchedulerApp app) {
    Gang gang = of(app);
    if (gang != null && (gang.withheld().size() >= gang.size || gang.hasStarted())) {
      dissolve(app);
    }
    return !isWaiting(app);
  }

  /** From now on the application gets its containers one by one. */
  public void dissolve(FiCaSchedulerApp app) {
    if (waiting.remove(app.getApplicationId()) != null) {
      parts.changes.applicationChanged(app, true);
      wakeAll();
    }
  }

  @Override
  public @Nullable Miss objectionTo(PendingRequest request, Partition partition, long now) {
    Gang gang = request.isMaster() || request.isUpdate() ? null : of(request.app);
    if (gang == null || gang.turn.isRushing()) {
      return null;
    }
    List<RMContainer> withheld = gang.withheld();
    if (withheld.size() >= gang.size) {
      return null;
    }
    Shortfall shortfall = new Shortfall(parts, gang, withheld);
    // After a restart, fewer asks than the gang may be a later wave, which would wait for ever.
    if (gang.hasStarted() || (gang.recovered && shortfall.asked() < gang.size)) {
      dissolve(gang.app);
      return null;
    }
    String obstacle = obstacleTo(gang, shortfall, now);
    if (obstacle != null) {

      return Miss.heldBack(partition, now + Miss.REFUSAL_MILLIS);
    } else if (mayGather(gang, shortfall, now) && staysWithinIdleLimit(gang, request, partition)) {
      return null;
    } else if (gang.turn.mayRush(now)
        && waiting.values().stream().noneMatch(other -> other.turn.isRushing())
        && shortfall.fitsNow(now)) {
      gang.turn.rush();
      gang.active = true;
      return null;
    }
    return Miss.heldBack(partition, now + RUSH_RETRY_MILLIS);
  }

  /** Why {@link #objectionTo} holds an ask back, in a sentence; null if it does not. */
  public @Nullable String explain(PendingRequest request, Partition partition, long now) {
    Gang gang = request.isMaster() || request.isUpdate() ? null : of(request.app);
    List<RMContainer> withheld = gang == null ? Collections.emptyList() : gang.withheld();
    if (gang == null || withheld.size() >= gang.size) {
      return null;
    }
    Shortfall shortfall = new Shortfall(parts, gang, withheld);
    String why = obstacleTo(gang, shortfall, now);
    if (why == null && !mayGather(gang, shortfall, now)) {
      why = "waits for its turn to gather room, or for room for all at once";
    } else if (why == null && !staysWithinIdleLimit(gang, request, partition)) {
      why = "may hold no more idle room (gangs.max-idle), and waits for room for all at once";
    }
    return why == null ? null : "Its gang of " + gang.size + " " + why + ".";
  }

  @Override
  public boolean isRushing(FiCaSchedulerApp app) {
    Gang gang = of(app);
    return gang != null && gang.turn.isRushing();
  }

  @Override
  public void took(FiCaSchedulerApp app, long now) {
    Gang gang = app.isWaitingForAMContainer() ? null : of(app);
    if (gang != null) {
      gang.active = true;
      review(gang, now, false);
    }
  }

  /** Whether kills for this ask would be of use: its gang, if any, may gather and is owed all. */
  public boolean mayPreempt(PendingRequest request, long[] credit, long now) {
    Gang gang = request.isMaster() ? null : of(request.app);
    List<RMContainer> withheld = gang == null ? Collections.emptyList() : gang.withheld();
    if (gang == null || withheld.size() >= gang.size) {
      return true;
    }
    Shortfall shortfall = new Shortfall(parts, gang, withheld);
    long[] lacking = Amounts.toArray(shortfall.total(), credit.length);
    return obstacleTo(gang, shortfall, now) == null
        && mayGather(gang, shortfall, now)
        && IntStream.range(0, credit.length).allMatch(type -> lacking[type] <= credit[type]);
  }

  /** Whether the application is a gang that may hold no room now. */
  public boolean isBarred(FiCaSchedulerApp app) {
    Gang gang = app.isWaitingForAMContainer() ? null : of(app);
    return gang != null && !gang.active;
  }

  /**
   * Has gangs give back what they may no longer hold, and says whether any did.
   *
   * @param passEnded whether the queues have just placed all that they can
   */
  public boolean review(long now, boolean passEnded) {
    boolean gaveBack = false;
    long idleMb = 0;
    for (Gang gang : waiting.values()) {
      if (gang.app.isStopped()) {
        dissolve(gang.app);
      } else if (gang.active) {
        gaveBack |=
            (gang.turn.isRushing() || now >= gang.nextReview) && review(gang, now, passEnded);
        idleMb += gang.turn.isGathering() ? gang.heldMb : 0;
      }
    }
    parts.metrics.gangsWaiting.set(waiting.size());
    parts.metrics.gangIdleMb.set(idleMb);
    return gaveBack;
  }

  private boolean review(Gang gang, long now, boolean passEnded) {
    gang.nextReview = now + REVIEW_MILLIS;
    List<RMContainer> withheld = gang.withheld();
    if (withheld.size() >= gang.size) {
      endTurn(gang);
      return false;
    } else if (gang.turn.isRushing()) {
      if (passEnded) {
        gang.turn.rushFailed(now);
        giveBack(gang);
      }
      return passEnded;
    } else if (withheld.isEmpty() && !savesUp(gang)) {
      gang.active = false;
      endTurn(gang);
      return false;
    }
    Shortfall shortfall = new Shortfall(parts, gang, withheld);
    long timeout = parts.manager.config().rulesOf(gang.app).placement.gangTimeout().toMillis();
    if (gang.turn.timeOut(now, timeout)) {
      parts.metrics.gangTimeouts.incr();
    } else if (obstacleTo(gang, shortfall, now) == null && mayGather(gang, shortfall, now)) {
      gang.turn.gather(now);
      gang.partitions = shortfall.partitions();
      gang.heldMb = gang.held().getMemorySize();
      return false;
    }
    giveBack(gang);
    return true;
  }

  private boolean savesUp(Gang gang) {
    return !gang.app.getReservedContainers().isEmpty()
        || PendingRequest.allOf(gang.app, parts.nodes).stream()
            .anyMatch(request -> request.state().keptNodes > 0);
  }

  private void giveBack(Gang gang) {
    gang.giveBack(parts.scheduler);
    gang.active = false;
    gang.turn.end();
    parts.changes.beginEra();
    wakeAll();
  }

  private void endTurn(Gang gang) {
    if (gang.turn.isGathering() || gang.turn.isRushing()) {
      gang.turn.end();
      wakeAll();
    }
  }

  private void wakeAll() {
    waiting.values().forEach(gang -> parts.changes.applicationChanged(gang.app, true));
    parts.changes.wake();
  }

  /** Why the gang may hold nothing at all, in words that follow its name; null if it may. */
  private @Nullable String obstacleTo(Gang gang, Shortfall shortfall, long now) {
    if (shortfall.asked() < gang.size) {
      return "has been asked for only " + shortfall.asked() + " containers so far";
    } else if (now >= gang.judgedUntil) {
      // The master of a gang that waits does not leave.
      List<RMContainer> masters = new ArrayList<>();
      waiting.values().forEach(other -> other.master().ifPresent(masters::add));
      gang.unfit = shortfall.whyNever(masters, now);
      gang.judgedUntil = now + Miss.REFUSAL_MILLIS;
    }
    return gang.unfit == null ? null : "cannot fit: " + gang.unfit;
  }

  private boolean mayGather(Gang gang, Shortfall shortfall, long now) {
    Set<String> partitions = shortfall.partitions();
    return gang.turn.mayGather(now)
        && waiting.values().stream()
            .noneMatch(
                other ->
                    !other.equals(gang)
                        && other.turn.isGathering()
                        && !Collections.disjoint(partitions, other.partitions));
  }

  private boolean staysWithinIdleLimit(Gang gang, PendingRequest request, Partition partition) {
    double limit = parts.settings().gangsMaxIdle;
    return limit >= 1
        || Amounts.share(
                Resources.add(gang.held(), request.resource),
                QueueLimits.sizeOf(partition.name(), parts.scheduler),
                parts.nodes.types())
            <= limit;
  }

  private @Nullable Gang of(FiCaSchedulerApp app) {
    return waiting.isEmpty() ? null : waiting.get(app.getApplicationId());
  }
}

package io.heddle.rm;

import java.util.Iterator;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AppSchedulingInfo;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.jspecify.annotations.Nullable;

/** Decides what each ask is offered when the queues give it a turn. */
final class Offers {
  /** A policy that throws this often in a row for one ask is passed over for one container. */
  private static final int FAILURES_BEFORE_SPREADING = 2;

  /** A fruitless search rests one millisecond for this many nodes that it had to refuse. */
  private static final int REFUSALS_PER_MILLI = 100;

  private static final int REFUSALS_BEFORE_RESTING = 256;
  private static final int PROBES_TRIED = 16;

  private final CapacityScheduler scheduler;
  private final HeddleSortingManager manager;
  private final NodeTable nodes;
  private final Explanations explanations;

  private long era;
  private long deadline = Long.MAX_VALUE;

  Offers(
      CapacityScheduler scheduler,
      HeddleSortingManager manager,
      NodeTable nodes,
      Explanations explanations) {
    this.scheduler = scheduler;
    this.manager = manager;
    this.nodes = nodes;
    this.explanations = explanations;
  }

  /** Forgets which lookups found nothing, because there may be more room now. */
  void newEra() {
    era++;
  }

  /** Leaves an ask out for the rest of the era, because Hadoop refused what it was offered. */
  void setAside(AskHistory history, Partition partition) {
    history.foundNothing(era, partition);
  }

  /** Takes the earliest end of the waits that lookups have met since the last call. */
  long takeDeadline() {
    long earliest = deadline;
    deadline = Long.MAX_VALUE;
    return earliest;
  }

  Offer make(
      Round round, HeddleAllocator allocator, AppSchedulingInfo info, SchedulerRequestKey key) {
    FiCaSchedulerApp app = scheduler.getApplicationAttempt(info.getApplicationAttemptId());
    if (app == null) {
      return Offer.NONE;
    }
    Ask ask = new Ask(app, key, allocator);
    if (ask.namesPlaces() && app.getSchedulingOpportunities(key) == 0) {
      // With one missed turn, and one node in the cluster, Hadoop's own delays are all over.
      app.addSchedulingOpportunity(key);
    }
    if (round.node != null && round.purpose == Round.Purpose.FULFIL) {
      allocator.history.policyName = manager.policyOf(app).name();
      return Offer.of(round.node);
    }
    if (ask.wanted <= 0
        || !ask.partition().equals(round.servedPartition())
        || round.wouldOvertake(ask)) {
      return Offer.NONE;
    }
    AskHistory history = allocator.history;
    if (round.purpose == Round.Purpose.PLACE
        && history.isWorthLooking(era, round.partition, round.now)) {
      Offer offer = lookUpGuarded(round, ask, history);
      if (offer != null) {
        return offer;
      }
      history.foundNothing(era, round.partition);
    }
    return decline(round, ask, history);
  }

  private @Nullable Offer lookUpGuarded(Round round, Ask ask, AskHistory history) {
    Policy policy =
        history.policyFailures < FAILURES_BEFORE_SPREADING
            ? manager.policyOf(ask.app)
            : manager.setup().spread;
    boolean custom = ask.allocator.isCustom() && history.policyFailures < FAILURES_BEFORE_SPREADING;
    history.policyName = custom ? "own-allocator" : policy.name();
    try {
      NodeOrder order =
          custom
              ? new ForeignOrder(
                  () -> ask.allocator.customOrder(round), round.partition.anyRanking())
              : policy.orderOf(round.partition);
      return lookUp(round, ask, history, order);
    } catch (RuntimeException | Error e) {
      manager.reportFailure(policy, ask, e);
      history.policyFailures++;
      return null;
    }
  }

  private @Nullable Offer lookUp(Round round, Ask ask, AskHistory history, NodeOrder order) {
    SchedulerSettings settings = manager.setup().settings;
    Lookup lookup =
        new Lookup(
            ask,
            history.holdOut,
            order,
            round.partition,
            nodes,
            round.now,
            settings.localityWait.toMillis());
    FiCaSchedulerNode free = lookup.withFreeRoom();
    if (free != null) {
      return Offer.of(free);
    }
    FiCaSchedulerNode killable = lookup.withKillableRoom();
    FiCaSchedulerNode closest =
        !lookup.isHoldingOut() && ask.mayReserve(settings.maxReservations)
            ? lookup.closestToFitting()
            : null;
    if (killable != null) {
      // Only Hadoop knows whether this queue may preempt. If not, it goes on to the next node.
      return (closest != null ? Offer.of(closest) : Offer.probe(killable)).after(killable);
    }
    if (closest == null && lookup.refusals() > REFUSALS_BEFORE_RESTING) {
      history.rest(round.now + lookup.refusals() / REFUSALS_PER_MILLI);
    }
    return closest == null ? null : Offer.of(closest);
  }

  private Offer decline(Round round, Ask ask, AskHistory history) {
    boolean holdingOut = false;
    if (history.holdOut.isWaiting()) {
      long end = history.holdOut.deadline(manager.setup().settings.localityWait.toMillis());
      holdingOut = end > round.now;
      if (holdingOut) {
        deadline = Math.min(deadline, end);
        round.holdsOut(ask);
      }
    }
    explanations.record(round, ask, holdingOut);
    // A blacklisted probe would make Hadoop skip the application's other asks too.
    Iterator<FiCaSchedulerNode> candidates = round.getAllNodes().values().iterator();
    for (int tried = 0; tried < PROBES_TRIED && candidates.hasNext(); tried++) {
      FiCaSchedulerNode node = candidates.next();
      if (!ask.hasBlacklisted(node)) {
        return Offer.probe(node);
      }
    }
    return Offer.NONE;
  }
}

package io.heddle.rm.engine;

import io.heddle.rm.hadoop.PreemptionGuard;
import io.heddle.rm.hadoop.QueueGetters;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.ChangeTracker;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.HeddleSortingManager;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.Request;
import io.heddle.rm.placement.Wait;
import io.heddle.rm.queues.Limits;
import io.heddle.rm.queues.LimitsSource;
import io.heddle.rm.report.HealthReport;
import io.heddle.rm.report.SchedulerLog;
import io.heddle.rm.report.SchedulerMetrics;
import java.util.Collections;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSAssignment;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.ResourceCommitRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.SchedulerContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/** Commits what the queues propose, and keeps the records that the stock loop keeps. */
@InterfaceAudience.Private
public final class Committer {
  private final CapacityScheduler scheduler;
  private final HeddleSortingManager manager;
  private final Asks asks;
  private final LimitsSource limits;
  private final ChangeTracker changes;
  private final Features features;
  private final SchedulerMetrics metrics;
  private final Clock clock;

  private final NodeTable nodes;
  private final HealthReport health;

  public Committer(
      CapacityScheduler scheduler,
      HeddleSortingManager manager,
      Asks asks,
      LimitsSource limits,
      ChangeTracker changes,
      Features features,
      SchedulerMetrics metrics,
      Clock clock) {
    this.scheduler = scheduler;
    this.manager = manager;
    this.asks = asks;
    this.limits = limits;
    this.changes = changes;
    this.features = features;
    this.metrics = metrics;
    this.clock = clock;
    this.nodes = asks.nodes;
    this.health = new HealthReport(scheduler.getSchedulerHealth());
  }

  long startTiming() {
    return clock.nanos();
  }

  /** Commits a proposal, if it holds anything. The walk began at {@link #startTiming}. */
  Outcome commit(AskWalk walk, CSAssignment proposal, long start) {
    ResourceCommitRequest<FiCaSchedulerApp, FiCaSchedulerNode> commit =
        scheduler.createResourceCommitRequest(proposal);
    if (commit == null) {
      return Outcome.NOTHING;
    }
    RMContainer unreserved = proposal.getExcessReservation();

    Resource killable = walk.partition.hasKillable() ? killableIn(walk) : null;
    if (!commit.anythingAllocatedOrReserved()) {
      changes.applicationChanged(proposal.getApplication(), true);
      return tryCommit(commit, unreserved) ? Outcome.COMMITTED : Outcome.NOTHING;
    }
    SchedulerContainer<FiCaSchedulerApp, FiCaSchedulerNode> proposed =
        commit.getFirstAllocatedOrReservedContainer().getAllocatedOrReservedContainer();
    FiCaSchedulerApp app = proposed.getSchedulerApplicationAttempt();
    // The AM may have replaced the ask while the container was being placed.
    Ask ask = asks.of(app, proposed.getSchedulerRequestKey());
    // The commit of its last container takes the ask away.
    boolean anywhere = ask != null && ask.relaxesTo(Request.ANYWHERE);
    boolean reserves = !proposed.isAllocated() && walk.purpose != AskWalk.Purpose.FULFIL;
    boolean committed =
        (!reserves || (ask != null && ask.mayReserve(manager.settings().maxReservations)))
            && tryCommit(commit, unreserved);
    TrackedNode node = nodes.get(proposed.getSchedulerNode().getNodeID());
    if (node != null) {
      nodes.read(node);
    }
    if (!committed) {
      // The queues would propose the same again, and keep everyone behind this ask waiting.
      if (ask != null) {
        Wait wait = afterRefusal(walk, ask, commit.getTotalReleasedResource());
        walk.traversal.sleepers.add(app, ask.state(), wait, Collections.emptySet());
      }
      return Outcome.UNFINISHED;
    }
    // What Hadoop allows an ask depends on its reservations, and on how many more it wants.
    changes.applicationChanged(
        app,
        unreserved != null
            || walk.purpose == AskWalk.Purpose.FULFIL
            || (ask != null && ask.reservations() > 0));
    if (killable != null) {
      reportKills(app, commit, Resources.subtract(killable, killableIn(walk)));
    }
    changes.tagsChanged(proposed.getRmContainer().getAllocationTags());

    if (proposed.isAllocated()) {

      ContainerId grown = proposed.getSchedulerRequestKey().getContainerToUpdate();
      if (grown != null) {
        PreemptionGuard.unmark(scheduler, app.getRMContainer(grown));
        changes.readAgain(node);
      }
      allocated(proposal, proposed, ask);

      if (ask != null && anywhere) {
        walk.partition.granted(ask.size());
      }

      CapacitySchedulerMetrics.getMetrics().addAllocate(clock.nanos() - start);
    } else if (reserves) {
      metrics.reservationsMade.incr();
      health.reserved(proposed.getRmContainer());
    }
    if (node != null) {
      features.took(app, node, proposed.isAllocated() ? proposed.getRmContainer() : null, walk.now);
    }
    return Outcome.COMMITTED;
  }

  /**
   * While marks count as headroom, Hadoop sees no need to give up a reservation for an ask, and
   * then refuses it for lack of headroom. Only more of that helps.
   */
  private Wait afterRefusal(AskWalk walk, Ask ask, Resource released) {
    String what = "Hadoop did not accept the node that was chosen.";
    Limits inHadoop = limits.inHadoop(walk.partition.name());
    Resource needed = Resources.subtract(ask.resource, released);
    return walk.partition.hasKillable() && !inHadoop.fits(needed, inHadoop.unused())
        ? Wait.retryWithHeadroom(
            walk.partition, walk.now, Amounts.toArray(needed, nodes.types()), what)
        : Wait.retrySoon(walk.partition, walk.now, what);
  }

  private Resource killableIn(AskWalk walk) {
    return limits.inHadoop(walk.partition.name()).killable(scheduler.getRootQueue());
  }

  /**
   * Hadoop kills a grant's victims unannounced. To keep a parent within its maximum, it may also
   * kill marked containers that the commit does not list.
   */
  private void reportKills(
      FiCaSchedulerApp gaining,
      ResourceCommitRequest<FiCaSchedulerApp, FiCaSchedulerNode> commit,
      Resource killed) {
    for (SchedulerContainer<FiCaSchedulerApp, FiCaSchedulerNode> victim :
        commit.getFirstAllocatedOrReservedContainer().getToRelease()) {
      changes.applicationChanged(victim.getSchedulerApplicationAttempt(), true);
      RMContainer container = victim.getRmContainer();
      // The others are reservations that the grant replaces.
      if (container.getState() == RMContainerState.KILLED) {
        Resources.subtractFrom(killed, container.getAllocatedResource());
        features.forEach(feature -> feature.killedFor(gaining, container));
      }
    }
    if (!Resources.isNone(killed)) {
      changes.everythingChanged();
    }
  }

  void publishHealth() {
    health.publish(clock.wallMillis());
  }

  /** A refusal must report no change, or it would wake its own ask to be refused again. */
  private boolean tryCommit(
      ResourceCommitRequest<FiCaSchedulerApp, FiCaSchedulerNode> commit,
      @Nullable RMContainer unreserved) {
    boolean committed = scheduler.tryCommit(scheduler.getClusterResource(), commit, true);
    if (committed && unreserved != null) {
      changes.readAgain(nodes.get(unreserved.getReservedNode()));
    }
    return committed;
  }

  private void allocated(
      CSAssignment proposal,
      SchedulerContainer<FiCaSchedulerApp, FiCaSchedulerNode> placed,
      @Nullable Ask ask) {
    String policy = ask == null ? AskHook.NO_POLICY : ask.hook.policyName;
    if (ask != null) {
      ask.state().placed(ask.wanted() - 1);
    }
    FiCaSchedulerApp app = placed.getSchedulerApplicationAttempt();
    if (app.getNumReservedContainers(placed.getSchedulerRequestKey()) > 0) {
      // One of them may be surplus now.
      nodes.reviewReservationsOf(app);
    }
    if (proposal.isFulfilledReservation()) {
      // Hadoop leaves this out, so that a fair queue's order would depend on when it was last read.
      QueueGetters.orderOf((CSQueue) app.getQueue())
          .containerAllocated(app, placed.getRmContainer());
    }
    metrics.placed(policy, proposal.getType(), proposal.isFulfilledReservation());
    health.allocated(placed.getRmContainer(), proposal.isFulfilledReservation());
    if (SchedulerLog.PLACEMENTS.isDebugEnabled()) {
      SchedulerLog.PLACEMENTS.debug(
          "Placed {} on {} policy={} locality={}",
          placed.getRmContainer().getContainerId(),
          placed.getSchedulerNode().getNodeID(),
          policy,
          proposal.getType());
    }
  }
}

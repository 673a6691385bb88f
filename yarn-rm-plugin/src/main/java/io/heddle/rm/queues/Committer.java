package io.heddle.rm.queues;

import io.heddle.rm.filter.Request;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.report.HealthReport;
import io.heddle.rm.report.SchedulerLog;
import io.heddle.rm.seam.PreemptionGuard;
import io.heddle.rm.seam.QueueOrderings;
import io.heddle.rm.select.Miss;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSAssignment;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.ResourceCommitRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.SchedulerContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.jspecify.annotations.Nullable;

/** Commits what the queues propose, and keeps the records that the stock loop keeps. */
final class Committer {
  private final SchedulerParts parts;
  private final CapacityScheduler scheduler;
  private final Gate gate;
  private final HealthReport health;

  Committer(SchedulerParts parts, Gate gate) {
    this.gate = gate;
    this.parts = parts;
    this.scheduler = parts.scheduler;
    this.health = new HealthReport(scheduler.getSchedulerHealth());
  }

  /** Commits a proposal, if it holds anything. The walk began at {@code start}, in nanoseconds. */
  Outcome commit(QueueWalk walk, CSAssignment proposal, long start) {
    ResourceCommitRequest<FiCaSchedulerApp, FiCaSchedulerNode> commit =
        scheduler.createResourceCommitRequest(proposal);
    if (commit == null) {
      return Outcome.NOTHING;
    }
    RMContainer unreserved = proposal.getExcessReservation();

    boolean mayKill = walk.partition.hasKillable();
    if (!commit.anythingAllocatedOrReserved()) {
      parts.changes.applicationChanged(proposal.getApplication(), true);
      return tryCommit(commit, unreserved) ? Outcome.COMMITTED : Outcome.NOTHING;
    }
    SchedulerContainer<FiCaSchedulerApp, FiCaSchedulerNode> proposed =
        commit.getFirstAllocatedOrReservedContainer().getAllocatedOrReservedContainer();
    FiCaSchedulerApp app = proposed.getSchedulerApplicationAttempt();
    // The AM may have replaced the ask while the container was being placed.
    RequestHook hook = RequestHook.of(app, proposed.getSchedulerRequestKey());
    PendingRequest request = hook == null ? null : PendingRequest.of(app, hook, parts.nodes);
    // The commit of its last container takes the ask away.
    boolean anywhere = request != null && request.relaxesTo(Request.ANYWHERE);
    boolean reserves = !proposed.isAllocated() && walk.purpose != QueueWalk.Purpose.FULFIL;
    boolean committed =
        (!reserves || (request != null && request.mayReserve(parts.settings().maxReservations)))
            && tryCommit(commit, unreserved);
    TrackedNode node = parts.nodes.get(proposed.getSchedulerNode().getNodeID());
    if (node != null) {
      parts.nodes.read(node);
    }
    if (!committed) {
      // The queues would propose the same again, and keep everyone behind this ask waiting.
      if (hook != null) {
        walk.lane.sleepers.add(
            app, hook.state, Miss.retrySoon(walk.partition, walk.now), Collections.emptySet());
      }
      return Outcome.REFUSED;
    }
    // What Hadoop allows an ask depends on its reservations, and on how many more it wants.
    parts.changes.applicationChanged(
        app,
        unreserved != null
            || walk.purpose == QueueWalk.Purpose.FULFIL
            || (request != null && request.reservations() > 0));
    if (mayKill) {
      // Hadoop may have killed containers of any queue.
      parts.changes.everythingChanged();
    }
    parts.changes.tagsChanged(proposed.getRmContainer().getAllocationTags());
    List<RMContainer> victims = proposal.getContainersToKill();
    if (proposed.isAllocated()) {
      if (victims != null) {
        PreemptionGuard.killSurvivors(scheduler, victims);
      }
      ContainerId grown = proposed.getSchedulerRequestKey().getContainerToUpdate();
      if (grown != null) {
        PreemptionGuard.unmark(scheduler, app.getRMContainer(grown));
        parts.changes.readAgain(node);
      }
      allocated(proposal, proposed, request, walk.now);
      if (node != null) {
        node.arrivals.add(proposed.getRmContainer());
      }
      if (node != null && node.isKept()) {
        node.keepFor(null);
      }
      if (request != null && anywhere) {
        walk.partition.granted(request.size());
      }

      CapacitySchedulerMetrics.getMetrics().addAllocate(parts.clock.nanos() - start);
    } else if (reserves) {
      parts.metrics.reservationsMade.incr();
      health.reserved(proposed.getRmContainer());
    }
    gate.took(app, walk.now);
    return Outcome.COMMITTED;
  }

  void publishHealth() {
    health.publish(parts.clock.wallMillis());
  }

  /** A refusal must report no change, or it would wake its own ask to be refused again. */
  private boolean tryCommit(
      ResourceCommitRequest<FiCaSchedulerApp, FiCaSchedulerNode> commit,
      @Nullable RMContainer unreserved) {
    boolean committed = scheduler.tryCommit(scheduler.getClusterResource(), commit, true);
    if (committed && unreserved != null) {
      parts.changes.readAgain(parts.nodes.get(unreserved.getReservedNode()));
    }
    return committed;
  }

  private void allocated(
      CSAssignment proposal,
      SchedulerContainer<FiCaSchedulerApp, FiCaSchedulerNode> placed,
      @Nullable PendingRequest request,
      long now) {
    String policy = request == null ? RequestHook.NO_POLICY : request.hook.policyName;
    if (request != null) {
      request.hook.placed(request.wanted() - 1, now);
    }
    FiCaSchedulerApp app = placed.getSchedulerApplicationAttempt();
    if (app.getNumReservedContainers(placed.getSchedulerRequestKey()) > 0) {
      // One of them may be surplus now.
      parts.nodes.reviewReservationsOf(app);
    }
    if (proposal.isFulfilledReservation()) {
      // Hadoop leaves this out, so that a fair queue's order would depend on when it was last read.
      QueueOrderings.ofLeaf((CSQueue) app.getQueue())
          .containerAllocated(app, placed.getRmContainer());
    }
    parts.metrics.placed(policy, proposal.getType(), proposal.isFulfilledReservation());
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

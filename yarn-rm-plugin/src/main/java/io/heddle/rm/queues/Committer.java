package io.heddle.rm.queues;

import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.report.HealthReport;
import io.heddle.rm.report.SchedulerLog;
import io.heddle.rm.seam.PreemptionGuard;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSAssignment;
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
  private final HealthReport health;

  Committer(SchedulerParts parts) {
    this.parts = parts;
    this.scheduler = parts.scheduler;
    this.health = new HealthReport(scheduler.getSchedulerHealth());
  }

  /**
   * Commits a proposal, if it holds anything.
   *
   * @param start when the walk began, in nanoseconds
   * @param served told which application has got a container
   */
  Outcome commit(
      QueueWalk walk, CSAssignment proposal, long start, Consumer<FiCaSchedulerApp> served) {
    ResourceCommitRequest<FiCaSchedulerApp, FiCaSchedulerNode> commit =
        scheduler.createResourceCommitRequest(proposal);
    if (commit == null) {
      return Outcome.NOTHING;
    }
    RMContainer unreserved = proposal.getExcessReservation();
    if (unreserved != null) {
      parts.changes.readAgain(parts.nodes.get(unreserved.getReservedNode()));
    }
    if (!commit.anythingAllocatedOrReserved()) {
      return tryCommit(commit) ? Outcome.COMMITTED : Outcome.NOTHING;
    }
    SchedulerContainer<FiCaSchedulerApp, FiCaSchedulerNode> proposed =
        commit.getFirstAllocatedOrReservedContainer().getAllocatedOrReservedContainer();
    FiCaSchedulerApp app = proposed.getSchedulerApplicationAttempt();
    // The AM may have replaced the ask while the container was being placed.
    RequestHook hook = RequestHook.of(app, proposed.getSchedulerRequestKey());
    PendingRequest request = hook == null ? null : PendingRequest.of(app, hook, parts.nodes);
    boolean reserves = !proposed.isAllocated() && walk.purpose != QueueWalk.Purpose.FULFIL;
    boolean committed =
        (!reserves || (request != null && request.mayReserve(parts.settings().maxReservations)))
            && tryCommit(commit);
    TrackedNode node = parts.nodes.get(proposed.getSchedulerNode().getNodeID());
    if (node != null) {
      parts.nodes.read(node);
    }
    if (!committed) {
      // The queues would propose the same again, and keep everyone behind this ask waiting.
      if (hook != null) {
        hook.state.beginTurn(parts.changes.era(), walk.partition.name(), walk.now);
        hook.state.foundNothing();
      }
      return Outcome.REFUSED;
    }
    Set<String> tags = proposed.getRmContainer().getAllocationTags();
    List<RMContainer> victims = proposal.getContainersToKill();
    if (unreserved != null || victims != null || (tags != null && !tags.isEmpty())) {
      // There is new room, or a tag that some other ask must be near.
      parts.changes.beginEra();
    }
    if (proposed.isAllocated()) {
      if (victims != null) {
        PreemptionGuard.killSurvivors(scheduler, victims);
      }
      allocated(proposal, proposed, request);
      served.accept(app);
      CapacitySchedulerMetrics.getMetrics().addAllocate(parts.clock.nanos() - start);
    } else if (reserves) {
      parts.metrics.reservationsMade.incr();
      health.reserved(proposed.getRmContainer());
    }
    return Outcome.COMMITTED;
  }

  void publishHealth() {
    health.publish(parts.clock.wallMillis());
  }

  private boolean tryCommit(ResourceCommitRequest<FiCaSchedulerApp, FiCaSchedulerNode> commit) {
    return scheduler.tryCommit(scheduler.getClusterResource(), commit, true);
  }

  private void allocated(
      CSAssignment proposal,
      SchedulerContainer<FiCaSchedulerApp, FiCaSchedulerNode> placed,
      @Nullable PendingRequest request) {
    String policy = request == null ? RequestHook.NO_POLICY : request.hook.policyName;
    if (request != null) {
      request.hook.state.placed(request.wanted() - 1);
    }
    FiCaSchedulerApp app = placed.getSchedulerApplicationAttempt();
    if (app.getNumReservedContainers(placed.getSchedulerRequestKey()) > 0) {
      // One of them may be surplus now.
      parts.nodes.reviewReservationsOf(app);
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

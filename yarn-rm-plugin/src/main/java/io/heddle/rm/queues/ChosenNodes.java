package io.heddle.rm.queues;

import io.heddle.rm.api.RequestView;
import io.heddle.rm.filter.FilterChain;
import io.heddle.rm.nodes.TrackedNode;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;

/** Holds the nodes that others choose to the same filters as those that Heddle chooses. */
@InterfaceAudience.Private
public final class ChosenNodes {
  private final SchedulerParts parts;

  public ChosenNodes(SchedulerParts parts) {
    this.parts = parts;
  }

  /** For the placement constraint processor, whose requests are none of the application's asks. */
  public boolean mayPlace(
      SchedulerApplicationAttempt app, SchedulingRequest request, SchedulerNode node) {
    TrackedNode tracked = parts.nodes.get(node.getNodeID());
    if (tracked == null || tracked.isKept() || request.getResourceSizing() == null) {
      return false;
    }
    RequestView view =
        new ApplicationRequest(
            (FiCaSchedulerApp) app, request.getResourceSizing().getResources(), parts.nodes, null);
    return FilterChain.permits(filtersOf(app).filterByPlugins(view, tracked));
  }

  /** For preemption, which moves a reservation to a node that it could clear. */
  public boolean mayMove(RMContainer reservation, SchedulerNode target) {
    FiCaSchedulerApp app =
        parts.scheduler.getApplicationAttempt(reservation.getApplicationAttemptId());
    PendingRequest request = app == null ? null : PendingRequest.of(app, reservation, parts.nodes);
    TrackedNode tracked = parts.nodes.get(target.getNodeID());
    return request != null
        && tracked != null
        && FilterChain.permits(filtersOf(request.app).filter(request, tracked));
  }

  private FilterChain filtersOf(SchedulerApplicationAttempt app) {
    return parts.manager.config().rulesOf(app).filters;
  }
}

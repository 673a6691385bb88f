package io.heddle.rm.queues;

import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivityDiagnosticConstant.NODE_DO_NOT_HAVE_SUFFICIENT_RESOURCE;
import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivityDiagnosticConstant.NODE_SKIPPED_BECAUSE_OF_OFF_SWITCH_DELAY;
import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivityDiagnosticConstant.NODE_TOTAL_RESOURCE_INSUFFICIENT_FOR_REQUEST;

import io.heddle.common.log.LogText;
import io.heddle.rm.api.Verdict;
import io.heddle.rm.filter.FilterChain;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.seam.ShownNodes;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivitiesLogger;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivitiesManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivityLevel;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.jspecify.annotations.Nullable;

/**
 * Tells the activities API why an ask got no node. Hadoop learns that by trying each node, but
 * under Heddle it is never shown those that would not do.
 */
final class ActivityRecorder {
  private static final int MOST_NODES = 100;

  private final ActivitiesManager activities;
  private final SchedulerParts parts;
  private boolean recorded;

  ActivityRecorder(ActivitiesManager activities, SchedulerParts parts) {
    this.activities = activities;
    this.parts = parts;
  }

  /** Opens the record of a walk, and says whether someone has asked for it. */
  boolean begin(NodeId recordedAs) {
    ActivitiesLogger.NODE.startNodeUpdateRecording(activities, recordedAs);
    return checkRecording();
  }

  void end(NodeId recordedAs, Partition partition) {
    ActivitiesLogger.NODE.finishNodeUpdateRecording(activities, recordedAs, partition.name());
  }

  /** Whether someone has asked for the activities of what this thread is doing. */
  boolean checkRecording() {
    boolean recording = activities.getOptionalDiagnosticsCollector().isPresent();
    recorded |= recording;
    return recording;
  }

  /** Whether anything was recorded since the last call. */
  boolean takeRecorded() {
    boolean any = recorded;
    recorded = false;
    return any;
  }

  void explain(QueueWalk walk, PendingRequest request, boolean holdingOut) {
    if (!checkRecording()) {
      return;
    }
    walk.getAllNodes().values().stream()
        .limit(MOST_NODES)
        .forEach(
            node ->
                ActivitiesLogger.APP.recordSkippedAppActivityWithoutAllocation(
                    activities,
                    node,
                    request.app,
                    request.key,
                    reason(parts.nodes.get(node.getNodeID()), request, holdingOut, walk.now),
                    ActivityLevel.NODE));
  }

  /** A node for an ask to decline, so that Hadoop checks its headroom. */
  ShownNodes probe(FiCaSchedulerNode node, PendingRequest request) {
    return !checkRecording()
        ? ShownNodes.probe(node)
        : ShownNodes.unrecordedProbe(
            node,
            () ->
                ActivitiesLogger.APP.recordSkippedAppActivityWithoutAllocation(
                    activities,
                    null,
                    request.app,
                    request.key,
                    "No node can take the request now; the page /heddle says why",
                    ActivityLevel.REQUEST));
  }

  private String reason(
      @Nullable TrackedNode node, PendingRequest request, boolean holdingOut, long now) {
    if (node == null || !node.isLive(now)) {
      return "Node is not running, or has not reported lately";
    }
    Verdict verdict = parts.manager.config().rulesOf(request.app).filters.filter(request, node);
    RMContainer reservation = node.node.getReservedContainer();
    if (!FilterChain.permits(verdict)) {
      return LogText.printable(verdict.reason());
    } else if (reservation != null && request.made(reservation)) {
      return "Node is reserved for this request"
          + shortfall(request, node.node.getUnallocatedResource());
    } else if (!node.isLargeEnough(request.size())) {
      return NODE_TOTAL_RESOURCE_INSUFFICIENT_FOR_REQUEST
          + shortfall(request, node.node.getTotalResource());
    } else if (!node.hasFree(request.size())) {
      return NODE_DO_NOT_HAVE_SUFFICIENT_RESOURCE
          + shortfall(request, node.node.getUnallocatedResource());
    } else if (reservation != null) {
      return "Node has been reserved";
    } else if (verdict.kind() == Verdict.Kind.AVOID) {
      return LogText.printable(verdict.reason());
    }
    return holdingOut ? NODE_SKIPPED_BECAUSE_OF_OFF_SWITCH_DELAY : "Node was not offered";
  }

  private String shortfall(PendingRequest request, Resource available) {
    return activities.getResourceDiagnostics(
        parts.scheduler.getResourceCalculator(), request.resource, available);
  }
}

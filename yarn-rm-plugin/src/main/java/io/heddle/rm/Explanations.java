package io.heddle.rm;

import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivityDiagnosticConstant.NODE_DO_NOT_HAVE_SUFFICIENT_RESOURCE;
import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivityDiagnosticConstant.NODE_DO_NOT_MATCH_PARTITION_OR_PLACEMENT_CONSTRAINTS;
import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivityDiagnosticConstant.NODE_IS_BLACKLISTED;
import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivityDiagnosticConstant.NODE_SKIPPED_BECAUSE_OF_OFF_SWITCH_DELAY;
import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivityDiagnosticConstant.NODE_SKIPPED_BECAUSE_OF_RELAX_LOCALITY;
import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivityDiagnosticConstant.NODE_TOTAL_RESOURCE_INSUFFICIENT_FOR_REQUEST;

import org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivitiesLogger;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivitiesManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivityLevel;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.util.resource.ResourceCalculator;

/**
 * Tells the activities API why an ask got no node. Hadoop learns that by trying each node, but
 * under Heddle it is never shown those that would not do.
 */
final class Explanations {
  private static final int MOST_NODES = 100;

  private final ActivitiesManager activities;
  private final ResourceCalculator calculator;
  private final NodeTable nodes;

  Explanations(ActivitiesManager activities, ResourceCalculator calculator, NodeTable nodes) {
    this.activities = activities;
    this.calculator = calculator;
    this.nodes = nodes;
  }

  /** Whether someone has asked for the activities of what this thread is doing. */
  boolean isRecording() {
    return activities.getOptionalDiagnosticsCollector().isPresent();
  }

  void record(Round round, Ask ask, boolean holdingOut) {
    if (!isRecording()) {
      return;
    }
    round.getAllNodes().values().stream()
        .limit(MOST_NODES)
        .forEach(
            node ->
                ActivitiesLogger.APP.recordSkippedAppActivityWithoutAllocation(
                    activities,
                    node,
                    ask.app,
                    ask.key,
                    reason(node, ask, holdingOut, round.now),
                    ActivityLevel.NODE));
  }

  private String reason(FiCaSchedulerNode node, Ask ask, boolean holdingOut, long now) {
    if (!nodes.isLive(node, now)) {
      return "Node is not running, or has not reported lately";
    } else if (ask.hasBlacklisted(node)) {
      return NODE_IS_BLACKLISTED;
    } else if (!ask.constraintsAllow(node)) {
      return NODE_DO_NOT_MATCH_PARTITION_OR_PLACEMENT_CONSTRAINTS;
    } else if (!ask.localityAllows(node)) {
      return NODE_SKIPPED_BECAUSE_OF_RELAX_LOCALITY;
    } else if (!nodes.isLargeEnough(node, ask.size)) {
      return NODE_TOTAL_RESOURCE_INSUFFICIENT_FOR_REQUEST
          + activities.getResourceDiagnostics(calculator, ask.size, node.getTotalResource());
    } else if (!nodes.hasFree(node, ask.size)) {
      return NODE_DO_NOT_HAVE_SUFFICIENT_RESOURCE
          + activities.getResourceDiagnostics(calculator, ask.size, node.getUnallocatedResource());
    } else if (node.getReservedContainer() != null) {
      return "Node has been reserved";
    }
    return holdingOut ? NODE_SKIPPED_BECAUSE_OF_OFF_SWITCH_DELAY : "Node was not offered";
  }
}

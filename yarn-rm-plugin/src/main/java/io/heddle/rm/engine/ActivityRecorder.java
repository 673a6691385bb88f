package io.heddle.rm.engine;

import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivityDiagnosticConstant.NODE_DO_NOT_HAVE_SUFFICIENT_RESOURCE;
import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivityDiagnosticConstant.NODE_TOTAL_RESOURCE_INSUFFICIENT_FOR_REQUEST;

import io.heddle.common.log.LogText;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.Fit;
import io.heddle.rm.placement.Wait;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivitiesLogger;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivitiesManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivityLevel;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivityState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSAssignment;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.util.resource.ResourceCalculator;
import org.jspecify.annotations.Nullable;

/**
 * Tells the activities API why an ask got no node. Hadoop learns that by trying each node, but
 * under Heddle it is never shown those that would not do.
 */
@InterfaceAudience.Private
public final class ActivityRecorder {
  private static final long RECORDING_MILLIS = 1000;
  private static final int MOST_NODES = 100;
  private static final int LONGEST_TEXT = 1000;

  private final ActivitiesManager activities;
  private final ResourceCalculator calculator;
  private final NodeTable nodes;
  private final RoomReasons reasons;
  private boolean recorded;
  private long applicationRecordedAt;

  public ActivityRecorder(
      ActivitiesManager activities,
      ResourceCalculator calculator,
      NodeTable nodes,
      RoomReasons reasons) {
    this.activities = activities;
    this.calculator = calculator;
    this.nodes = nodes;
    this.reasons = reasons;
  }

  /** Opens the record of a walk, and says whether someone has asked for it. */
  boolean begin(NodeId recordedAs) {
    ActivitiesLogger.NODE.startNodeUpdateRecording(activities, recordedAs);
    return checkRecording();
  }

  void end(NodeId recordedAs, Partition partition) {
    ActivitiesLogger.NODE.finishNodeUpdateRecording(activities, recordedAs, partition.name());
    reasons.forgetRoom();
  }

  /** Whether someone has asked for the activities of what this thread is doing. */
  boolean checkRecording() {
    boolean recording = activities.getOptionalDiagnosticsCollector().isPresent();
    recorded |= recording;
    return recording;
  }

  /** Whether some application's activities have just been recorded, and so probably still are. */
  boolean followsAnApplication() {
    return Clock.SYSTEM.wallMillis() - applicationRecordedAt < RECORDING_MILLIS;
  }

  /** Whether anything was recorded since the last call. */
  boolean takeRecorded() {
    boolean any = recorded;
    recorded = false;
    return any;
  }

  /** Records how the walk's first nodes stand with an ask. */
  void recordNodes(AskWalk walk, Ask ask) {
    walk.getAllNodes().keySet().stream()
        .limit(MOST_NODES)
        .map(nodes::get)
        .filter(Objects::nonNull)
        .forEach(node -> record(ask, node.node, standing(node, ask, walk.now), ActivityLevel.NODE));
  }

  /** Records why an ask waits. Only if that is its last entry does the API show it. */
  void recordReason(Ask ask, @Nullable Wait wait) {
    record(
        ask,
        null,
        wait == null ? "Node was not offered" : wait.reason().text,
        ActivityLevel.REQUEST);
  }

  private void record(Ask ask, @Nullable FiCaSchedulerNode node, String text, ActivityLevel level) {
    ActivitiesLogger.APP.recordSkippedAppActivityWithoutAllocation(
        activities,
        node,
        ask.app,
        ask.key,
        LogText.printable(text.replace('\n', ' '), LONGEST_TEXT),
        level);
  }

  private String standing(TrackedNode node, Ask ask, long now) {
    Fit fit = ask.fit(node, now);
    if (ask.hasReserved(node)) {
      return "Node is reserved for this request"
          + shortfall(ask, node.node.getUnallocatedResource());
    } else if (fit.hurdle == Fit.Hurdle.SIZE) {
      return NODE_TOTAL_RESOURCE_INSUFFICIENT_FOR_REQUEST + shortfall(ask, node.ownSize());
    } else if (!fit.isUsable()) {
      return fit.reason;
    } else if (!node.hasFree(ask.size())) {
      return NODE_DO_NOT_HAVE_SUFFICIENT_RESOURCE
          + shortfall(ask, node.node.getUnallocatedResource());
    } else if (node.node.getReservedContainer() != null) {
      return "Node has been reserved";
    }
    return fit.kind == Fit.Kind.AVOID ? fit.reason : "Node was not offered";
  }

  private String shortfall(Ask ask, Resource available) {
    return activities.getResourceDiagnostics(calculator, ask.resource, available);
  }

  /**
   * Gives an application an entry with each ask's explanation, if someone has asked for its
   * activities. Walks record only the asks that they reach, and a limit or a full cluster stops
   * them sooner.
   */
  public void recordIfAsked(FiCaSchedulerApp app, Supplier<Map<Ask, String>> explanations) {
    if (begin(app)) {
      explanations.get().forEach((ask, text) -> record(ask, null, text, ActivityLevel.REQUEST));
      end(app);
    }
  }

  /** Runs an application's turn in Heddle's walk, which may be the first to meet its recording. */
  CSAssignment recordTurnIfAsked(FiCaSchedulerApp app, Supplier<CSAssignment> turn) {
    if (!begin(app)) {
      return turn.get();
    }
    try {
      return turn.get();
    } finally {
      end(app);
    }
  }

  private boolean begin(FiCaSchedulerApp app) {
    // Hadoop ends a recording by the date, whatever the scheduler's clock.
    ActivitiesLogger.APP.startAppAllocationRecording(
        activities, null, Clock.SYSTEM.wallMillis(), app);
    return checkRecording();
  }

  /** A grant has closed its own entry already. */
  private void end(FiCaSchedulerApp app) {
    applicationRecordedAt = Clock.SYSTEM.wallMillis();
    ActivitiesLogger.APP.finishSkippedAppAllocationRecording(
        activities, app.getApplicationId(), ActivityState.SKIPPED, "");
    ActivitiesLogger.NODE.finishNodeUpdateRecording(
        activities, ActivitiesManager.EMPTY_NODE_ID, "");
  }
}

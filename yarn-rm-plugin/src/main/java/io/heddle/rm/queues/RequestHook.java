package io.heddle.rm.queues;

import io.heddle.rm.log.LogText;
import io.heddle.rm.seam.ConstraintTags;
import io.heddle.rm.seam.Diagnostics;
import io.heddle.rm.seam.ShownNodes;
import io.heddle.rm.seam.WrappingAllocator;
import io.heddle.rm.select.RequestState;
import java.util.Collections;
import java.util.Set;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.AppPlacementAllocator;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.jspecify.annotations.Nullable;

/** Where Hadoop's queues, having picked an ask, call back for its nodes. There is one to an ask. */
@InterfaceAudience.Private
public final class RequestHook extends WrappingAllocator {
  static final String NO_POLICY = "unknown";

  final RequestState state = new RequestState();

  /** The policy that chose the latest node. */
  String policyName = NO_POLICY;

  private volatile boolean explained;

  static @Nullable RequestHook of(FiCaSchedulerApp app, SchedulerRequestKey key) {
    AppPlacementAllocator<SchedulerNode> allocator =
        app.getAppSchedulingInfo().getAppPlacementAllocator(key);
    return allocator instanceof RequestHook ? (RequestHook) allocator : null;
  }

  SchedulerRequestKey key() {
    return schedulerRequestKey;
  }

  ApplicationAttemptId attempt() {
    return appSchedulingInfo.getApplicationAttemptId();
  }

  /** The allocation tags that the ask's constraints count. */
  Set<String> tags() {
    SchedulingRequest request = getSchedulingRequest();
    return request == null
        ? Collections.emptySet()
        : ConstraintTags.of(request, appSchedulingInfo.getApplicationId(), rmContext);
  }

  boolean hasAnyOn(SchedulerNode node, Set<String> tags) {
    return ConstraintTags.isAnyOn(node, tags, rmContext);
  }

  @Override
  protected @Nullable ShownNodes shownNodes() {
    QueueWalk walk = QueueWalk.current();
    return walk == null ? null : walk.nodesFor(this);
  }

  @Override
  protected boolean isInWalk() {
    QueueWalk walk = QueueWalk.current();
    return walk != null && walk.isAt(this);
  }

  @Override
  protected void askChanged() {
    state.requestChanged();
    if (explained) {
      // The next pass explains it again, unless it has been cancelled.
      explained = false;
      Diagnostics.clear(attempt(), rmContext);
    }
  }

  /**
   * Says in the application's diagnostics why the ask is held back, or with null that it is not.
   */
  void explain(@Nullable String reason) {
    if (reason != null) {
      Diagnostics.heldBack(attempt(), rmContext, LogText.printable(reason));
    } else if (explained) {
      Diagnostics.clear(attempt(), rmContext);
    }
    explained = reason != null;
  }
}

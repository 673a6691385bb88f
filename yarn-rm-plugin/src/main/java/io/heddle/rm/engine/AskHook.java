package io.heddle.rm.engine;

import io.heddle.rm.hadoop.AddedTags;
import io.heddle.rm.hadoop.ConstraintTags;
import io.heddle.rm.hadoop.Diagnostics;
import io.heddle.rm.hadoop.ShownNodes;
import io.heddle.rm.hadoop.WrappingAllocator;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.placement.AskState;
import java.util.Collections;
import java.util.Set;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.NodeType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.ContainerRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.AppPlacementAllocator;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.jspecify.annotations.Nullable;

/** Where Hadoop's queues, having picked an ask, call back for its nodes. There is one to an ask. */
@InterfaceAudience.Private
public final class AskHook extends WrappingAllocator {
  static final String NO_POLICY = "unknown";

  final AskState state = new AskState();

  /** The policy that chose the latest node. */
  String policyName = NO_POLICY;

  /** When the ask was made, or last got a container. */
  volatile long waitingSince;

  /** A tag for the container that is being committed. */
  @Nullable String addedTag;

  /** Null if no other ask can be like this one. */
  volatile @Nullable AskShape shape;

  private volatile boolean noted;

  static @Nullable AskHook of(FiCaSchedulerApp app, SchedulerRequestKey key) {
    AppPlacementAllocator<SchedulerNode> allocator =
        app.getAppSchedulingInfo().getAppPlacementAllocator(key);
    return allocator instanceof AskHook ? (AskHook) allocator : null;
  }

  public SchedulerRequestKey key() {
    return schedulerRequestKey;
  }

  public ApplicationAttemptId attempt() {
    return appSchedulingInfo.getApplicationAttemptId();
  }

  boolean isOfSameAttemptAs(AskHook other) {
    return appSchedulingInfo.equals(other.appSchedulingInfo);
  }

  /** The allocation tags that the ask's constraints count. */
  Set<String> tags() {
    SchedulingRequest request = getSchedulingRequest();
    return request == null
        ? Collections.emptySet()
        : ConstraintTags.of(request, appSchedulingInfo.getApplicationId(), rmContext);
  }

  /** How many of its containers the ask's own constraint allows on one node. */
  int mostPerNode() {
    SchedulingRequest request = getSchedulingRequest();
    return request == null ? Integer.MAX_VALUE : ConstraintTags.mostPerNode(request);
  }

  boolean hasAnyOn(SchedulerNode node, Set<String> tags) {
    return ConstraintTags.isAnyOn(node, tags, rmContext);
  }

  @Override
  protected @Nullable ShownNodes shownNodes() {
    AskWalk walk = AskWalk.current();
    return walk == null ? null : walk.nodesFor(this);
  }

  @Override
  protected boolean isInWalk() {
    AskWalk walk = AskWalk.current();
    return walk != null && walk.isAt(this);
  }

  @Override
  protected boolean isHeldBack() {
    return state.heldBack;
  }

  @Override
  protected void askChanged(int wantedBefore) {
    shape = AskShape.of(this);
    state.askChanged();
    int more = Math.max(0, total().getCount()) - Math.max(0, wantedBefore);
    if (more != 0 && isForContainers()) {
      features().askChanged(this, more);
    }
    if (wantedBefore <= 0) {
      waitingSince = now();
    } else if (noted && total().getCount() <= 0) {
      note(null);
    }
  }

  /** Hadoop calls this as it commits a container, whoever chose the node. */
  @Override
  public ContainerRequest allocate(SchedulerRequestKey key, NodeType type, SchedulerNode node) {
    waitingSince = now();
    note(null);
    ContainerRequest served = super.allocate(key, type, node);
    if (shape == null) {
      // It may have had its last wanted host.
      shape = AskShape.of(this);
    }
    if (addedTag != null) {
      AddedTags.add(served, addedTag);
    }
    if (total().getCount() <= 0 && isForContainers()) {
      features().askServed(this);
    }
    return served;
  }

  /** Otherwise it is to grow or to promote one. */
  boolean isForContainers() {
    return schedulerRequestKey.getContainerToUpdate() == null;
  }

  private Features features() {
    return ((Features.Owner) rmContext.getScheduler()).features();
  }

  private long now() {
    return Clock.of((CapacityScheduler) rmContext.getScheduler()).millis();
  }

  /** Puts a note on the ask in the application's diagnostics, or with null takes it out. */
  void note(@Nullable String text) {
    if (text != null || noted) {
      Diagnostics.write(attempt(), rmContext, text);
      noted = text != null;
    }
  }
}

package io.heddle.rm.queues;

import io.heddle.rm.nodes.Partition;
import io.heddle.rm.seam.ShownNodes;
import java.util.Collections;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.CandidateNodeSet;
import org.jspecify.annotations.Nullable;

/**
 * One walk through the queues, which ends in at most one allocation or reservation. To Hadoop it is
 * the set of candidate nodes, and so it reaches the {@link RequestHook} of each ask in turn.
 */
final class QueueWalk implements CandidateNodeSet<FiCaSchedulerNode> {
  /** What a walk is for. */
  enum Purpose {
    /** To find the next ask a node anywhere in the partition. */
    PLACE,
    /** To turn one node's reservation into a container. */
    FULFIL,
    /** To tell the activities API why nothing goes to one node. */
    EXPLAIN
  }

  final Purpose purpose;
  final Partition partition;
  final SchedulingMode mode;
  final long now;

  /** The only node, unless the purpose is to place. */
  final @Nullable FiCaSchedulerNode node;

  private final BiFunction<QueueWalk, RequestHook, ShownNodes> placer;
  private @Nullable Thread thread = Thread.currentThread();

  // The ask that is holding out in the application now having its turn.
  private @Nullable FiCaSchedulerApp holdingApp;
  private int holdingPriority;

  QueueWalk(
      Purpose purpose,
      Partition partition,
      @Nullable FiCaSchedulerNode node,
      SchedulingMode mode,
      BiFunction<QueueWalk, RequestHook, ShownNodes> placer,
      long now) {
    this.purpose = purpose;
    this.partition = partition;
    this.node = node;
    this.mode = mode;
    this.placer = placer;
    this.now = now;
  }

  ShownNodes nodesFor(RequestHook hook) {
    return placer.apply(this, hook);
  }

  boolean borrows() {
    return mode == SchedulingMode.IGNORE_PARTITION_EXCLUSIVITY;
  }

  /** The partition that an ask must name to be served by this walk. */
  String servedPartition() {
    return borrows() ? RMNodeLabelsManager.NO_LABEL : partition.name();
  }

  void holdsOut(PendingRequest request) {
    holdingApp = request.app;
    holdingPriority = request.key.getPriority().getPriority();
  }

  /** Whether a more urgent ask of the same application is holding out. A lower number is that. */
  boolean wouldOvertake(PendingRequest request) {
    return request.app.equals(holdingApp)
        && request.key.getPriority().getPriority() > holdingPriority;
  }

  /** Whether the walk is under way on the calling thread. Needs no lock. */
  boolean isOnThisThread() {
    return Thread.currentThread().equals(thread);
  }

  void end() {
    thread = null;
    holdingApp = null;
  }

  @Override
  public Map<NodeId, FiCaSchedulerNode> getAllNodes() {
    return node == null ? partition.nodes() : Collections.singletonMap(node.getNodeID(), node);
  }

  @Override
  public long getVersion() {
    return 0;
  }

  @Override
  public String getPartition() {
    return partition.name();
  }
}

package io.heddle.rm;

import java.util.Collections;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AppSchedulingInfo;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.CandidateNodeSet;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.jspecify.annotations.Nullable;

/**
 * One walk through the queues, which ends in at most one allocation or reservation. To Hadoop it is
 * the set of candidate nodes, and so it reaches the {@link HeddleAllocator} of each ask in turn.
 */
final class Round implements CandidateNodeSet<FiCaSchedulerNode> {
  /** What a round is for. */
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

  private final Offers offers;
  private @Nullable Thread thread = Thread.currentThread();

  // The ask that is holding out in the application now having its turn.
  private @Nullable FiCaSchedulerApp holdingApp;
  private int holdingPriority;

  Round(
      Purpose purpose,
      Partition partition,
      @Nullable FiCaSchedulerNode node,
      SchedulingMode mode,
      Offers offers,
      long now) {
    this.purpose = purpose;
    this.partition = partition;
    this.node = node;
    this.mode = mode;
    this.offers = offers;
    this.now = now;
  }

  Offer offerFor(HeddleAllocator allocator, AppSchedulingInfo info, SchedulerRequestKey key) {
    return offers.make(this, allocator, info, key);
  }

  /** The partition that an ask must name to be served by this round. */
  String servedPartition() {
    return mode == SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY
        ? partition.name
        : RMNodeLabelsManager.NO_LABEL;
  }

  void holdsOut(Ask ask) {
    holdingApp = ask.app;
    holdingPriority = ask.key.getPriority().getPriority();
  }

  /** Whether a more urgent ask of the same application is holding out. A lower number is that. */
  boolean wouldOvertake(Ask ask) {
    return ask.app.equals(holdingApp) && ask.key.getPriority().getPriority() > holdingPriority;
  }

  /** Whether the round is under way on the calling thread. Needs no lock. */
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
    return partition.name;
  }
}

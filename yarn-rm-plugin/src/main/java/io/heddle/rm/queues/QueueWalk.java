package io.heddle.rm.queues;

import io.heddle.rm.nodes.Partition;
import io.heddle.rm.seam.ShownNodes;
import io.heddle.rm.walk.Lane;
import io.heddle.rm.walk.LaneWalk;
import java.util.Collections;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.jspecify.annotations.Nullable;

/** A {@link LaneWalk} with a purpose, which answers each {@link RequestHook} that Hadoop calls. */
final class QueueWalk extends LaneWalk {
  /** What a walk is for. */
  enum Purpose {
    /** To find the next ask a node anywhere in the partition. */
    PLACE,
    /** To turn one node's reservation into a container. */
    FULFIL,
    /** To tell the activities API why nothing goes to one node. */
    EXPLAIN
  }

  private static final ThreadLocal<@Nullable QueueWalk> CURRENT = new ThreadLocal<>();

  final Purpose purpose;
  final Partition partition;

  /** The only node, unless the purpose is to place. */
  final @Nullable FiCaSchedulerNode node;

  private final BiFunction<QueueWalk, RequestHook, ShownNodes> placer;

  // The ask that is having its turn.
  private @Nullable RequestHook asking;
  private @Nullable ShownNodes shown;

  // The ask that holds up the less urgent ones in the application now having its turn.
  private @Nullable FiCaSchedulerApp holdingApp;
  private int holdingPriority;

  QueueWalk(
      Purpose purpose,
      Lane lane,
      @Nullable FiCaSchedulerNode node,
      BiFunction<QueueWalk, RequestHook, ShownNodes> placer,
      long now) {
    super(lane, now);
    this.purpose = purpose;
    this.partition = lane.partition;
    this.node = node;
    this.placer = placer;
  }

  /** The walk that the calling thread is in. */
  static @Nullable QueueWalk current() {
    return CURRENT.get();
  }

  void begin() {
    CURRENT.set(this);
  }

  @Nullable ShownNodes nodesFor(RequestHook hook) {
    if (!isAt(hook)) {
      asking = hook;
      shown = null;
      shown = placer.apply(this, hook);
    }
    return shown;
  }

  boolean isAt(RequestHook hook) {
    return hook.equals(asking);
  }

  void holdsUpLessUrgent(PendingRequest request) {
    holdingApp = request.app;
    holdingPriority = request.key.getPriority().getPriority();
  }

  /**
   * Whether a more urgent ask of the same application holds this one up. A lower number is that.
   */
  boolean wouldOvertake(PendingRequest request) {
    return request.app.equals(holdingApp)
        && request.key.getPriority().getPriority() > holdingPriority;
  }

  void end() {
    CURRENT.set(null);
  }

  @Override
  public Map<NodeId, FiCaSchedulerNode> getAllNodes() {
    return node == null ? partition.nodes() : Collections.singletonMap(node.getNodeID(), node);
  }
}

package io.heddle.rm.engine;

import io.heddle.rm.hadoop.ShownNodes;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.placement.Wait;
import io.heddle.rm.queues.QueueTraversal;
import io.heddle.rm.queues.QueueWalk;
import java.util.Collections;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSAssignment;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.jspecify.annotations.Nullable;

/** A {@link QueueWalk} with a purpose, which answers each {@link AskHook} that Hadoop calls. */
final class AskWalk extends QueueWalk {
  /** What a walk is for. */
  enum Purpose {
    /** To find the next ask a node anywhere in the partition. */
    PLACE,
    /** To turn one node's reservation into a container. */
    FULFIL,
    /** To tell the activities API why nothing goes to one node. */
    EXPLAIN
  }

  static final long NO_RETRY = Long.MIN_VALUE;

  private static final ThreadLocal<@Nullable AskWalk> CURRENT = new ThreadLocal<>();

  final Purpose purpose;
  final Partition partition;

  /** The only node, unless the purpose is to place. */
  final @Nullable FiCaSchedulerNode node;

  private final BiFunction<AskWalk, AskHook, ShownNodes> placer;

  /** Set while someone may have asked for an application's activities. */
  @Nullable ActivityRecorder activities;

  /** When the pass must end. */
  long endNanos = Long.MAX_VALUE;

  /** The CPU time at which the latest search began, if only time had woken its ask. */
  long retryBegan = NO_RETRY;

  // The ask that is having its turn.
  private @Nullable AskHook asking;
  private @Nullable ShownNodes shown;

  // The ask that holds up the less urgent ones in the application now having its turn.
  private @Nullable FiCaSchedulerApp holdingApp;
  private int holdingPriority;

  // The first ask there that would end its turn in Hadoop, but that a rule lets the others pass.
  private @Nullable Ask passed;

  // The latest ask that was found asleep or put to sleep, and why.
  private @Nullable Ask refused;
  private @Nullable Wait refusal;

  AskWalk(
      Purpose purpose,
      QueueTraversal traversal,
      @Nullable FiCaSchedulerNode node,
      BiFunction<AskWalk, AskHook, ShownNodes> placer,
      long now) {
    super(traversal, now);
    this.purpose = purpose;
    this.partition = traversal.partition;
    this.node = node;
    this.placer = placer;
  }

  /** The walk that the calling thread is in. */
  static @Nullable AskWalk current() {
    return CURRENT.get();
  }

  void begin() {
    CURRENT.set(this);
  }

  @Override
  protected CSAssignment give(FiCaSchedulerApp app, Supplier<CSAssignment> assign) {
    try {
      return activities == null ? assign.get() : activities.recordTurnIfAsked(app, assign);
    } finally {
      // Hadoop's own leaf may give the application another turn in this walk, under other limits.
      refused = null;
    }
  }

  @Nullable ShownNodes nodesFor(AskHook hook) {
    if (!givesTurns()) {
      // This is no turn, so the ask must not find the answer again when it has one.
      return ShownNodes.NONE;
    } else if (!isAt(hook)) {
      asking = hook;
      shown = null;
      shown = placer.apply(this, hook);
    }
    return shown;
  }

  boolean isAt(AskHook hook) {
    return hook.equals(asking);
  }

  void holdsUpLessUrgent(Ask ask) {
    holdingApp = ask.app;
    holdingPriority = ask.key.getPriority().getPriority();
  }

  /**
   * Whether a more urgent ask of the same application holds this one up. A lower number is that.
   */
  boolean wouldOvertake(Ask ask) {
    return ask.app.equals(holdingApp) && ask.key.getPriority().getPriority() > holdingPriority;
  }

  void refused(Ask ask, Wait wait) {
    refused = ask;
    refusal = wait;
  }

  /** The refusal of the ask before, if the two are alike. */
  @Nullable Wait refusalOfItsLike(AskHook hook) {
    return refused != null && hook.isOfSameAttemptAs(refused.hook) && refused.isLike(hook)
        ? refusal
        : null;
  }

  void letsOthersPass(Ask ask) {
    passed = passed != null && passed.app.equals(ask.app) ? passed : ask;
  }

  /** Whether the ask has its turn only because an earlier one has let it pass. */
  boolean hasPassed(Ask ask) {
    return passed != null && passed.app.equals(ask.app) && !ask.key.equals(passed.key);
  }

  void end() {
    CURRENT.set(null);
  }

  @Override
  public Map<NodeId, FiCaSchedulerNode> getAllNodes() {
    return node == null ? partition.nodes() : Collections.singletonMap(node.getNodeID(), node);
  }
}

package io.heddle.rm.nodes;

import io.heddle.rm.config.PolicyDefinition;
import io.heddle.rm.index.NodeIndex;
import io.heddle.rm.index.NodeState;
import io.heddle.rm.score.PackScorer;
import io.heddle.rm.score.SpreadScorer;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.api.records.OpportunisticContainersStatus;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * An index for one of Heddle's policies, and the reader of Hadoop's nodes that feeds it. Not
 * thread-safe.
 *
 * @param <N> the caller's handle on a node
 */
@InterfaceAudience.Private
public final class RankedNodes<N> {
  private static final int MB_PER_GB = 1024;

  private final NodeIndex<N> index;
  private final LoadGuard loadGuard;
  private final NodeState reading;

  /** An empty ranking that counts the first {@code types} resource types. */
  public RankedNodes(PolicyDefinition policy, int types, Clock clock) {
    double[] weights = policy.weights(types);
    this.index =
        new NodeIndex<>(
            types,
            policy.isPack()
                ? new PackScorer(weights, policy.threshold())
                : new SpreadScorer(weights));
    this.loadGuard = new LoadGuard(policy.loadLimits(), clock::wallMillis);
    this.reading = new NodeState(types);
  }

  public NodeIndex<N> index() {
    return index;
  }

  /**
   * A node's state, for the index to copy. It is good until the next call.
   *
   * @param expected counts as in use for the node's rank, but takes none of its room away
   */
  public NodeState read(SchedulerNode node, Resource expected) {
    return read(node, expected, Resources.none());
  }

  /**
   * Likewise, as if the {@code extra} part of its total, and the containers in it, were not there.
   */
  NodeState read(SchedulerNode node, Resource expected, Resource extra) {
    Resource total = node.getTotalResource();
    Resource used = node.getAllocatedResource();
    Resource killable =
        node instanceof FiCaSchedulerNode
            ? ((FiCaSchedulerNode) node).getTotalKillableResources()
            : Resources.none();
    OpportunisticContainersStatus status = node.getRMNode().getOpportunisticContainersStatus();
    for (int type = 0; type < reading.types(); type++) {
      reading.set(
          type,
          Amounts.of(total, type) - Amounts.of(extra, type),
          Amounts.of(used, type) - Amounts.of(extra, type) + Amounts.of(expected, type),
          Amounts.of(killable, type) + Amounts.of(expected, type),
          opportunisticAmount(status, type));
    }
    reading.setOverloaded(loadGuard.isOverloaded(node));
    return reading;
  }

  /** The state of a node that had this total and use, and nothing else on it. */
  public NodeState readAs(SchedulerNode node, Resource total, Resource used) {
    for (int type = 0; type < reading.types(); type++) {
      reading.set(type, Amounts.of(total, type), Amounts.of(used, type), 0, 0);
    }
    reading.setOverloaded(loadGuard.isOverloaded(node));
    return reading;
  }

  /**
   * NodeManagers report only vcores and memory, and the memory in whole GB, though documented as
   * bytes.
   */
  private static long opportunisticAmount(
      @Nullable OpportunisticContainersStatus status, int type) {
    if (status == null || type >= NodeState.FIRST_DEVICE) {
      return 0;
    }
    return type == Resource.MEMORY_INDEX
        ? status.getOpportMemoryUsed() * MB_PER_GB
        : status.getOpportCoresUsed();
  }
}

package io.heddle.rm.policy;

import io.heddle.rm.index.NodeIndex;
import io.heddle.rm.index.NodeState;
import io.heddle.rm.index.Scorer;
import java.util.Collection;
import java.util.Iterator;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.server.api.records.OpportunisticContainersStatus;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * One partition's scheduler nodes in one policy's order: the adapter between Hadoop's types and the
 * {@link NodeIndex}. It knows a node as of the last {@link #update}.
 *
 * <p>Not thread-safe: the caller holds one lock for every call, lookups and their iterators
 * included. Nodes are compared by identity.
 *
 * @param <N> the scheduler's type of node
 */
@InterfaceAudience.Private
public final class RankedNodes<N extends SchedulerNode> {
  private static final int MB_PER_GB = 1024;

  private final NodeIndex<N> index;
  private final LoadGuard loadGuard;
  private final NodeState reading;

  RankedNodes(int types, Scorer scorer, LoadGuard loadGuard) {
    this.index = new NodeIndex<>(types, scorer);
    this.loadGuard = loadGuard;
    this.reading = new NodeState(types);
  }

  /**
   * Adds a node or reads it again.
   *
   * @param open false to keep the node but offer it to no one
   * @return whether anything changed
   */
  public boolean update(N node, boolean open) {
    return update(node, open, Resources.none());
  }

  /** Ranks the node as if {@code expected} were in use too, but takes none of its room away. */
  boolean update(N node, boolean open, Resource expected) {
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
          amount(total, type),
          amount(used, type) + amount(expected, type),
          amount(killable, type) + amount(expected, type),
          opportunisticAmount(status, type));
    }
    reading.setOverloaded(loadGuard.isOverloaded(node));
    return index.update(node, reading, open);
  }

  /** Forgets a node, if it is known. */
  public void remove(N node) {
    index.remove(node);
  }

  public boolean contains(N node) {
    return index.nodes().contains(node);
  }

  public int size() {
    return index.nodes().size();
  }

  /** A live view of the known nodes, open or not, in no order. */
  public Set<N> nodes() {
    return index.nodes();
  }

  /** Whether the node is open and has room for the ask. Killable containers count as room. */
  public boolean fits(N node, Resource ask) {
    return index.fits(node, amounts(ask));
  }

  /** The open, eligible nodes with room for the ask, best first, found as they are taken. */
  public Iterator<N> fitting(Resource ask, Predicate<? super N> eligible) {
    return index.fitting(amounts(ask), eligible);
  }

  /** Like {@link #fitting}, but among a few nodes only, at a cost that grows with their number. */
  public Iterator<N> fittingAmong(Collection<? extends N> nodes, Resource ask) {
    return index.fittingAmong(nodes, amounts(ask));
  }

  /** The open, eligible node that lacks the least for the ask and is large enough, if any. */
  public @Nullable N closestToFitting(Resource ask, Predicate<? super N> eligible) {
    return index.closestToFitting(amounts(ask), eligible);
  }

  /** How many resource types count. */
  int types() {
    return reading.types();
  }

  private long[] amounts(Resource ask) {
    long[] amounts = new long[reading.types()];
    for (int type = 0; type < amounts.length; type++) {
      amounts[type] = Math.max(0, amount(ask, type));
    }
    return amounts;
  }

  /** The ResourceManager has already converted every amount to its type's configured unit. */
  static long amount(Resource resource, int type) {
    ResourceInformation[] all = resource.getResources();
    return type < all.length ? all[type].getValue() : 0;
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

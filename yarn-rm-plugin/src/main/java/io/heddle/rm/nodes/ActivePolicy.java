package io.heddle.rm.nodes;

import io.heddle.rm.config.PolicyDefinition;
import io.heddle.rm.index.NodeOrder;
import java.util.Collection;
import java.util.List;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.MultiNodeLookupPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.MultiNodePolicySpec;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.MultiNodeSorter;
import org.jspecify.annotations.Nullable;

/** A named policy in force: one of Heddle's, served by an index, or someone else's. */
@InterfaceAudience.Private
public final class ActivePolicy {
  final PolicyDefinition definition;

  /** Hadoop's own runner for a policy that keeps its own order. */
  private final @Nullable MultiNodeSorter<FiCaSchedulerNode> sorter;

  private final LoadGuard loadGuard;

  /** Builds the policy, or throws. Nothing runs until {@link #start}. */
  ActivePolicy(PolicyDefinition definition, RMContext context, Configuration conf, Clock clock) {
    this.definition = definition;
    this.loadGuard = new LoadGuard(definition.loadLimits(), clock::wallMillis);
    if (definition.isIndexed()) {
      sorter = null;
    } else {
      sorter =
          new MultiNodeSorter<>(
              context,
              new MultiNodePolicySpec(definition.className(), definition.sortingIntervalMillis()));
      sorter.init(conf);
    }
  }

  public String name() {
    return definition.name();
  }

  public boolean isHeddles() {
    return sorter == null;
  }

  public boolean packs() {
    return definition.isPack();
  }

  /** The order for one lookup. Someone else's policy may throw here, or from the result. */
  public NodeOrder<TrackedNode> orderOf(Pool pool, List<ActivePlugin> scorers) {
    if (sorter == null) {
      return pool.indexedOrder(definition, scorers);
    }
    MultiNodeLookupPolicy<FiCaSchedulerNode> policy = sorter.getMultiNodeLookupPolicy();
    Collection<FiCaSchedulerNode> nodes = pool.nodes().values();
    if (!sorter.isSorterThreadRunning()) {
      policy.addAndRefreshNodesSet(nodes, pool.name());
    }
    return pool.foreignOrder(
        () -> policy.getPreferredNodeIterator(nodes, pool.name()),
        loadGuard::isOverloaded,
        scorers);
  }

  /** Starts the sorter thread, if there is one and it is not running yet. */
  void start() {
    if (sorter != null) {
      sorter.start();
    }
  }

  void stop() {
    if (sorter != null) {
      sorter.stop();
    }
  }

  @Override
  public String toString() {
    return definition.toString();
  }
}

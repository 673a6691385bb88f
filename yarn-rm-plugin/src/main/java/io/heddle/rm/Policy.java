package io.heddle.rm;

import io.heddle.rm.policy.PolicyDefinition;
import java.util.Collection;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.MultiNodeLookupPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.MultiNodePolicySpec;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.MultiNodeSorter;
import org.jspecify.annotations.Nullable;

/** A named policy in force: one of Heddle's, served by an index, or someone else's. */
final class Policy {
  final PolicyDefinition definition;

  /** Hadoop's own runner for a policy that keeps its own order. */
  private final @Nullable MultiNodeSorter<FiCaSchedulerNode> sorter;

  private Policy(PolicyDefinition definition, @Nullable MultiNodeSorter<FiCaSchedulerNode> sorter) {
    this.definition = definition;
    this.sorter = sorter;
  }

  /** The policy of a queue that names none. */
  static Policy defaultSpread() {
    return new Policy(PolicyDefinition.defaultSpread(), null);
  }

  /** Builds the policy, or throws. Nothing runs until {@link #start}. */
  static Policy create(PolicyDefinition definition, RMContext context, Configuration conf) {
    if (definition.isIndexed()) {
      return new Policy(definition, null);
    }
    MultiNodeSorter<FiCaSchedulerNode> sorter =
        new MultiNodeSorter<>(
            context,
            new MultiNodePolicySpec(definition.className(), definition.sortingIntervalMillis()));
    sorter.init(conf);
    return new Policy(definition, sorter);
  }

  String name() {
    return definition.name();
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

  /** The order for one lookup. Someone else's policy may throw here, or from the result. */
  NodeOrder orderOf(Partition partition) {
    if (sorter == null) {
      return new IndexedOrder(partition.ranking(definition));
    }
    MultiNodeLookupPolicy<FiCaSchedulerNode> policy = sorter.getMultiNodeLookupPolicy();
    Collection<FiCaSchedulerNode> nodes = partition.nodes().values();
    if (!sorter.isSorterThreadRunning()) {
      policy.addAndRefreshNodesSet(nodes, partition.name);
    }
    return new ForeignOrder(
        () -> definition.guard(policy.getPreferredNodeIterator(nodes, partition.name)),
        partition.anyRanking());
  }
}

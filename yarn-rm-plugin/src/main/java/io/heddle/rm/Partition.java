package io.heddle.rm;

import io.heddle.rm.policy.PolicyDefinition;
import io.heddle.rm.policy.RankedNodes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.util.resource.ResourceCalculator;

/** The nodes of one partition, and an index of them for each of Heddle's policies in use here. */
final class Partition {
  final String name;

  /** How many open nodes have room for the minimum allocation. */
  int roomyNodes;

  /** How many nodes have containers that lazy preemption may kill. */
  int nodesWithKillable;

  private final ResourceCalculator calculator;
  private final Predicate<FiCaSchedulerNode> isOpen;
  private final Map<NodeId, FiCaSchedulerNode> nodes = new LinkedHashMap<>();
  private final Map<NodeId, FiCaSchedulerNode> view = Collections.unmodifiableMap(nodes);

  // Parallel lists, never empty. Equal definitions share an index.
  private final List<PolicyDefinition> definitions = new ArrayList<>();
  private final List<RankedNodes<FiCaSchedulerNode>> rankings = new ArrayList<>();

  Partition(
      String name,
      ResourceCalculator calculator,
      Predicate<FiCaSchedulerNode> isOpen,
      Setup setup) {
    this.name = name;
    this.calculator = calculator;
    this.isOpen = isOpen;
    reindex(setup);
  }

  Map<NodeId, FiCaSchedulerNode> nodes() {
    return view;
  }

  /** Adds a node, which the indexes learn of with its first {@link #update}. */
  void add(FiCaSchedulerNode node) {
    nodes.put(node.getNodeID(), node);
  }

  void remove(FiCaSchedulerNode node) {
    nodes.remove(node.getNodeID());
    rankings.forEach(ranking -> ranking.remove(node));
  }

  /** Reads a node again, and says whether anything changed. */
  boolean update(FiCaSchedulerNode node, boolean open) {
    boolean changed = false;
    for (int i = 0; i < rankings.size(); i++) {
      changed |= rankings.get(i).update(node, open);
    }
    return changed;
  }

  /** A policy's index. It is built on first use, so a policy costs nothing where it is not used. */
  RankedNodes<FiCaSchedulerNode> ranking(PolicyDefinition definition) {
    int known = definitions.indexOf(definition);
    if (known >= 0) {
      return rankings.get(known);
    }
    RankedNodes<FiCaSchedulerNode> ranking = definition.newRanking(calculator);
    nodes.values().forEach(node -> ranking.update(node, isOpen.test(node)));
    definitions.add(definition);
    rankings.add(ranking);
    return ranking;
  }

  /** An index for questions of fit, to which all give the same answer. */
  RankedNodes<FiCaSchedulerNode> anyRanking() {
    return rankings.get(0);
  }

  /** Drops the indexes of policies that are gone, and makes sure that one is left. */
  void reindex(Setup setup) {
    Set<PolicyDefinition> inForce = new HashSet<>();
    setup.policies().forEach(policy -> inForce.add(policy.definition));
    PolicyDefinition usual = setup.clusterWidePolicy().definition;
    PolicyDefinition standing = usual.isIndexed() ? usual : setup.spread.definition;
    inForce.add(standing);
    for (int i = definitions.size() - 1; i >= 0; i--) {
      if (!inForce.contains(definitions.get(i))) {
        definitions.remove(i);
        rankings.remove(i);
      }
    }
    ranking(standing);
  }
}

package io.heddle.rm.nodes;

import io.heddle.rm.config.PolicyDefinition;
import io.heddle.rm.index.NodeOrder;
import io.heddle.rm.index.NodeState;
import io.heddle.rm.placement.Candidate;
import io.heddle.rm.placement.FreedNodes;
import io.heddle.rm.placement.NodePool;
import io.heddle.rm.score.KeptRoom;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.jspecify.annotations.Nullable;

/**
 * Nodes of one partition, and an index of their room for each order that is in use. A subclass says
 * what their room is.
 */
@InterfaceAudience.Private
public abstract class Pool implements NodePool<TrackedNode> {
  private final String name;
  final NodeTable table;
  private final Map<NodeId, FiCaSchedulerNode> nodes = new LinkedHashMap<>();
  private final Map<NodeId, FiCaSchedulerNode> view = Collections.unmodifiableMap(nodes);

  /** Never empty. */
  private final List<Ranking> rankings = new ArrayList<>();

  private final Set<TrackedNode> members = new LinkedHashSet<>();
  private final FreedNodes freedNodes;

  protected Pool(String name, NodeTable table) {
    this.name = name;
    this.table = table;
    this.freedNodes = new FreedNodes(table.types());
    reindex(table.config());
  }

  /** Reads a node's room into the state that {@code ranking} keeps for that. */
  protected abstract NodeState read(TrackedNode node, RankedNodes<TrackedNode> ranking);

  /** Whether searches may offer the node. */
  protected abstract boolean isOpen(TrackedNode node);

  public Map<NodeId, FiCaSchedulerNode> nodes() {
    return view;
  }

  /** An order for whoever cares only whether there is a node, and not which. */
  public NodeOrder<TrackedNode> anyOrder() {
    return rankings.get(0).nodes.index();
  }

  /** An order that someone else makes, held to what is known of the nodes. */
  public NodeOrder<TrackedNode> foreignOrder(
      Supplier<Iterator<FiCaSchedulerNode>> order,
      Predicate<SchedulerNode> isOverloaded,
      List<ActivePlugin> scorers) {
    return new ForeignOrder(order, table, anyOrder(), isOverloaded, scorers);
  }

  /** An order of Heddle's. Its index is built on first use, so it costs nothing until then. */
  final NodeOrder<TrackedNode> indexedOrder(PolicyDefinition policy, List<ActivePlugin> scorers) {
    for (Ranking ranking : rankings) {
      if (ranking.policy.equals(policy) && ranking.scorers.equals(scorers)) {
        return ranking.nodes.index();
      }
    }
    Ranking ranking = new Ranking(policy, scorers);
    members.forEach(ranking::update);
    rankings.add(ranking);
    return ranking.nodes.index();
  }

  /** Adds a node, which the indexes learn of with its first {@link #update}. */
  protected void add(TrackedNode node) {
    nodes.put(node.node.getNodeID(), node.node);
    members.add(node);
  }

  protected void remove(TrackedNode node) {
    nodes.remove(node.node.getNodeID());
    members.remove(node);
    rankings.forEach(ranking -> ranking.nodes.index().remove(node));
  }

  /** Reads a node again, and says whether anything changed. */
  protected boolean update(TrackedNode node) {
    boolean changed = false;
    for (int i = 0; i < rankings.size(); i++) {
      changed |= rankings.get(i).update(node);
    }

    return changed;
  }

  /** Tells the policies of a container whose ask would have taken any node. */
  public void granted(long[] size) {
    for (int i = 0; i < rankings.size(); i++) {
      Ranking ranking = rankings.get(i);
      if (ranking.kept != null) {
        ranking.kept.granted(size, ranking.nodes.index()).forEach(ranking::update);
      }
    }
  }

  /** Drops the indexes of policies and plugins that are gone, and makes sure that one is left. */
  final void reindex(ActiveConfig config) {
    PolicyDefinition usual = config.clusterWidePolicy().definition;
    PolicyDefinition standing = usual.isIndexed() ? usual : config.spread.definition;
    rankings.removeIf(
        ranking ->
            !(ranking.policy.equals(standing) || config.has(ranking.policy))
                || !config.plugins().containsAll(ranking.scorers));
    indexedOrder(standing, config.clusterWideRules().scorers);
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public List<TrackedNode> named(String nodeName) {
    return table.named(nodeName);
  }

  @Override
  public List<TrackedNode> inRack(String rack) {
    return table.inRack(rack);
  }

  @Override
  public long[] minimumAllocation() {
    return table.minimumAllocation;
  }

  @Override
  public Collection<TrackedNode> members() {
    return members;
  }

  @Override
  public boolean hasRoomFor(long[] size) {
    return rankings.get(0).nodes.index().fitsAnywhere(size);
  }

  @Override
  public boolean has(Candidate node) {
    return members.contains(node);
  }

  @Override
  public FreedNodes freedNodes() {
    return freedNodes;
  }

  private final class Ranking {
    final PolicyDefinition policy;
    final List<ActivePlugin> scorers;
    final RankedNodes<TrackedNode> nodes;
    final boolean packs;
    final @Nullable KeptRoom<TrackedNode> kept;

    Ranking(PolicyDefinition policy, List<ActivePlugin> scorers) {
      this.policy = policy;
      this.scorers = scorers;
      this.packs = policy.isPack();
      this.nodes = new RankedNodes<>(policy, table.types(), table.clock);
      this.kept = policy.keepsRoom() ? new KeptRoom<>(table.types()) : null;
    }

    boolean update(TrackedNode node) {
      NodeState state = read(node, nodes);
      state.setPluginScore(ActivePlugin.sumOfScores(scorers, node));
      state.setCohort(node.cohort);
      if (packs) {
        state.setBusySince(table.lifetimes.busySince(node));
      }
      if (kept != null) {
        kept.mark(node, state);
      }
      return nodes.index().update(node, state, isOpen(node));
    }
  }
}

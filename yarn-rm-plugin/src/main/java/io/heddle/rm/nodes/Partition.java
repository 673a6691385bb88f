package io.heddle.rm.nodes;

import io.heddle.rm.config.PolicyDefinition;
import io.heddle.rm.index.NodeOrder;
import io.heddle.rm.index.NodeState;
import io.heddle.rm.score.KeptRoom;
import io.heddle.rm.select.Candidate;
import io.heddle.rm.select.NodePool;
import io.heddle.rm.sleep.Gains;
import java.util.ArrayList;
import java.util.Arrays;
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
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * The nodes of one partition, and an index of them for each order that is in use here. Their lent
 * room is a second such object, so no search for own room ever meets it.
 */
@InterfaceAudience.Private
public final class Partition implements NodePool<TrackedNode> {
  private final String name;
  private final NodeTable table;
  private final Map<NodeId, FiCaSchedulerNode> nodes = new LinkedHashMap<>();
  private final Map<NodeId, FiCaSchedulerNode> view = Collections.unmodifiableMap(nodes);

  /** Never empty. */
  private final List<Ranking> rankings = new ArrayList<>();

  private final Set<TrackedNode> members = new LinkedHashSet<>();
  private final Gains gains;
  private final long[] room;

  private final boolean ofLentRoom;
  private int nodesWithKillable;

  /** Made when someone first wants to borrow, and brought up to date only then. */
  private @Nullable Partition lent;

  private final Set<TrackedNode> staleInLent = new LinkedHashSet<>();

  Partition(String name, NodeTable table, ActiveConfig config) {
    this(name, table, config, false);
  }

  private Partition(String name, NodeTable table, ActiveConfig config, boolean ofLentRoom) {
    this.ofLentRoom = ofLentRoom;
    this.name = name;
    this.table = table;
    this.gains = new Gains(table.types());
    this.room = new long[table.types()];
    reindex(config);
  }

  public Map<NodeId, FiCaSchedulerNode> nodes() {
    return view;
  }

  /** The same nodes, each with only its lent room. It is good until a node changes. */
  public Partition lentRoom(ActiveConfig config) {
    if (lent == null) {
      lent = new Partition(name, table, config, true);
      members.forEach(lent::add);
      staleInLent.addAll(members);
    }
    if (!staleInLent.isEmpty()) {
      staleInLent.forEach(lent::update);
      staleInLent.clear();
    }
    return lent;
  }

  void offerChanged(TrackedNode node) {
    if (lent != null && !node.removed) {
      staleInLent.add(node);
    }
  }

  /** Whether some open node has room for the minimum allocation. */
  public boolean hasRoom() {
    return gains.listsAnyNode();
  }

  /** See {@link Loans#trueUseFactor}. */
  public float trueUseFactor(CSQueue queue) {
    return table.loans.trueUseFactor(queue, name);
  }

  /** Whether asks for no label may borrow the partition's idle nodes. */
  public boolean isNonExclusive() {
    return table.isNonExclusive(name);
  }

  /** An order that someone else makes, held to what is known of the nodes. */
  public NodeOrder<TrackedNode> foreignOrder(
      Supplier<Iterator<FiCaSchedulerNode>> order,
      Predicate<SchedulerNode> isOverloaded,
      List<ActivePlugin> scorers) {
    return new ForeignOrder(order, table, rankings.get(0).nodes.index(), isOverloaded, scorers);
  }

  /** An order of Heddle's. Its index is built on first use, so it costs nothing until then. */
  NodeOrder<TrackedNode> indexedOrder(PolicyDefinition policy, List<ActivePlugin> scorers) {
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
  void add(TrackedNode node) {
    nodes.put(node.node.getNodeID(), node.node);
    members.add(node);
    if (lent != null) {
      lent.add(node);
      staleInLent.add(node);
    }
  }

  void remove(TrackedNode node) {
    count(node, false, false);
    nodes.remove(node.node.getNodeID());
    members.remove(node);
    rankings.forEach(ranking -> ranking.nodes.index().remove(node));
    if (lent != null) {
      lent.remove(node);
      staleInLent.remove(node);
    }
  }

  /** Reads a node again, and says whether anything changed. */
  boolean update(TrackedNode node) {
    boolean changed = false;
    for (int i = 0; i < rankings.size(); i++) {
      changed |= rankings.get(i).update(node);
    }
    count(node, node.isOpen() && node.hasRoom(table.minimumAllocation), node.hasKillable());
    if (changed || !node.isOpen()) {
      offerChanged(node);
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
  void reindex(ActiveConfig config) {
    lent = null;
    staleInLent.clear();
    PolicyDefinition usual = config.clusterWidePolicy().definition;
    PolicyDefinition standing = usual.isIndexed() ? usual : config.spread.definition;
    rankings.removeIf(
        ranking ->
            !(ranking.policy.equals(standing) || config.has(ranking.policy))
                || !config.plugins().containsAll(ranking.scorers));
    indexedOrder(standing, config.clusterWideRules().scorers);
  }

  private void count(TrackedNode node, boolean roomy, boolean killable) {
    if (ofLentRoom) {
      return;
    }

    nodesWithKillable += Boolean.compare(killable, node.countedKillable);
    if (roomy) {
      Resource free = node.node.getUnallocatedResource();
      Resource victims = node.node.getTotalKillableResources();
      Arrays.setAll(room, type -> Amounts.of(free, type) + Amounts.of(victims, type));
      gains.update(node.gain, room);
    } else {
      gains.remove(node.gain);
    }

    node.countedKillable = killable;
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
  public boolean hasKillable() {
    return nodesWithKillable > 0;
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
  public Gains gains() {
    return gains;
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
      NodeState state =
          ofLentRoom
              ? nodes.readLent(node)
              : nodes.read(node.node, Resources.none(), node.loan.borrowed());
      state.setPluginScore(ActivePlugin.sumOfScores(scorers, node));
      state.setCohort(node.cohort);
      if (packs) {
        state.setBusySince(table.lifetimes.busySince(node));
      }
      if (kept != null) {
        kept.mark(node, state);
      }
      return nodes.index().update(node, state, ofLentRoom ? node.live : node.isOpen());
    }
  }
}

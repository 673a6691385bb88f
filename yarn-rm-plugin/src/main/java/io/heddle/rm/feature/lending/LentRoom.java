package io.heddle.rm.feature.lending;

import io.heddle.rm.index.NodeState;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.Pool;
import io.heddle.rm.nodes.RankedNodes;
import io.heddle.rm.nodes.TrackedNode;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/**
 * For each partition, a pool of the same nodes with only their lent room. So no ordinary search
 * ever meets that room. A pool is made when someone first wants to borrow, and brought up to date
 * only then.
 */
final class LentRoom {
  private final NodeTable nodes;
  private final Loans loans;
  private final Map<Partition, LentPool> pools = new HashMap<>();
  private final Set<TrackedNode> changed = new LinkedHashSet<>();

  LentRoom(NodeTable nodes, Loans loans) {
    this.nodes = nodes;
    this.loans = loans;
  }

  /** It is good until a node changes. */
  Pool of(Partition partition) {
    if (!changed.isEmpty()) {
      changed.forEach(this::follow);
      changed.clear();
    }
    return pools.computeIfAbsent(partition, LentPool::new);
  }

  void nodeChanged(TrackedNode node) {
    if (node.isRemoved()) {
      changed.remove(node);
      follow(node);
    } else if (!pools.isEmpty()) {
      changed.add(node);
    }
  }

  /** Drops the pools, whose indexes are for the policies and plugins of one configuration. */
  void clear() {
    pools.clear();
    changed.clear();
  }

  private void follow(TrackedNode node) {
    pools.keySet().removeIf(partition -> partition.members().isEmpty());
    pools.values().forEach(pool -> pool.follow(node));
  }

  private final class LentPool extends Pool {
    private final Partition partition;

    LentPool(Partition partition) {
      super(partition.name(), nodes);
      this.partition = partition;
      partition.members().forEach(this::follow);
    }

    void follow(TrackedNode node) {
      if (partition.has(node)) {
        add(node);
        update(node);
      } else if (has(node)) {
        remove(node);
      }
    }

    @Override
    protected NodeState read(TrackedNode node, RankedNodes<TrackedNode> ranking) {
      Loan loan = loans.of(node);
      return ranking.readAs(node.node, loan.lent(), loan.borrowed());
    }

    /** A reservation saves up only the node's own room. */
    @Override
    protected boolean isOpen(TrackedNode node) {
      return node.seemsLive();
    }

    @Override
    public boolean hasKillable() {
      return false;
    }
  }
}

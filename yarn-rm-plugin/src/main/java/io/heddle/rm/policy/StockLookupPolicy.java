package io.heddle.rm.policy;

import io.heddle.rm.nodes.Clock;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.MultiNodeLookupPolicy;
import org.jspecify.annotations.Nullable;

/**
 * A Heddle policy as Hadoop's own sorting manager runs it. {@code HeddleScheduler} does not come
 * through here: it keeps the indexes itself.
 *
 * <p>Hadoop calls from its sorter thread and from every scheduling thread. This object's monitor
 * guards the map of partitions, and each partition has its own.
 */
abstract class StockLookupPolicy<N extends SchedulerNode> implements MultiNodeLookupPolicy<N> {
  private final String className;
  private final Map<String, StockPartition<N>> partitions = new HashMap<>();
  private @Nullable StockScheduler scheduler;

  StockLookupPolicy(String className) {
    this.className = className;
  }

  @Override
  public final Iterator<N> getPreferredNodeIterator(Collection<N> nodes, String partition) {
    return nodes.isEmpty() ? Collections.emptyIterator() : partition(partition, nodes).offer(nodes);
  }

  @Override
  public final void addAndRefreshNodesSet(Collection<N> nodes, String partition) {
    if (nodes.isEmpty()) {
      synchronized (this) {
        partitions.remove(partition);
      }
    } else {
      partition(partition, nodes).readAll(nodes);
    }
  }

  @Override
  public final Set<N> getNodesPerPartition(String partition) {
    StockPartition<N> known;
    synchronized (this) {
      known = partitions.get(partition);
    }
    return known == null ? Collections.emptySet() : known.inOrder();
  }

  private synchronized StockPartition<N> partition(String name, Collection<N> nodes) {
    StockScheduler current = scheduler;
    if (current == null || current.wasReconfigured()) {
      // Hadoop gives a policy no configuration. A node is the only way to the scheduler and to it.
      current = new StockScheduler(nodes.iterator().next(), className, current, Clock.SYSTEM);
      scheduler = current;
      partitions.clear();
    }
    StockPartition<N> partition = partitions.get(name);
    if (partition == null) {
      partition = new StockPartition<>(name, current);
      partitions.put(name, partition);
    }
    return partition;
  }
}

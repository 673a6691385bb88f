package io.heddle.am.internal.state;

import io.heddle.am.internal.model.Cluster;
import io.heddle.am.internal.model.Grant;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;

/** Tells groups, once, which of their containers the cluster wants back. */
final class Notices {
  private final AllocatorState allocator;

  /** Containers on draining nodes, each with the first read that could show a recommission. */
  private final Map<ContainerId, Long> draining = new HashMap<>();

  /** When the RM last named each container for preemption. It repeats itself until the kill. */
  private final Map<ContainerId, Long> warnedAt = new HashMap<>();

  private long seenRead;

  Notices(AllocatorState allocator) {
    this.allocator = allocator;
  }

  void advance(Collection<GroupState> groups) {
    Cluster cluster = allocator.reports.latest();
    if (cluster != null && seenRead < allocator.reports.finished()) {
      seenRead = allocator.reports.finished();
      onDraining(groups, cluster.draining);
      draining.values().removeIf(read -> read <= seenRead);
    }
  }

  void onDraining(Collection<GroupState> groups, Set<NodeId> nodes) {
    if (nodes.isEmpty()) {
      return;
    }
    for (GroupState group : groups) {
      for (Grant grant : group.running()) {
        if (nodes.contains(grant.container.getNodeId())
            && draining.put(grant.id, allocator.reports.next()) == null) {
          allocator.effects.draining(group, grant.container);
          if (group.rules.onEveryHost) {
            group.giveBack(grant.id);
          }
        }
      }
    }
  }

  void onPreemptionWarning(GroupState group, Grant grant) {
    Long last = warnedAt.put(grant.id, allocator.now());
    if (last == null || allocator.now() - last >= allocator.timeouts.warning()) {
      allocator.effects.preemptionWarning(group, grant.container);
    }
  }

  void forget(ContainerId id) {
    draining.remove(id);
    warnedAt.remove(id);
  }
}

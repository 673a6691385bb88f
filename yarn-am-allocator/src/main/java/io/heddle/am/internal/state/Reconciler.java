package io.heddle.am.internal.state;

import io.heddle.am.internal.model.Cluster;
import io.heddle.am.internal.model.Grant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.jspecify.annotations.Nullable;

/**
 * Compares, now and then, the containers that were handed over with what the RM has.
 *
 * <p>An RM that restarts learns of containers from their nodes. It never reports the end of one
 * whose node died meanwhile, or came back without it.
 */
final class Reconciler {
  private static final long NEVER = Long.MAX_VALUE;
  private static final int REMEMBERED = 10_000;

  private final AllocatorState allocator;

  /** Containers from before the RM's restart whose nodes it has not listed since. */
  private final Set<ContainerId> unconfirmed = new HashSet<>();

  private final Set<ContainerId> writtenOff = Recent.set(REMEMBERED);
  private Map<ContainerId, Long> missingSince = new HashMap<>();
  private long dueAt = NEVER;
  private long awaitedRead = NEVER;

  Reconciler(AllocatorState allocator) {
    this.allocator = allocator;
  }

  void onResourceManagerRestart(Collection<ContainerId> held) {
    unconfirmed.addAll(held);
    missingSince.clear();
    awaitedRead = NEVER;
    dueAt = allocator.now();
  }

  void forget(ContainerId id) {
    unconfirmed.remove(id);
  }

  /** Acts on the read that it asked for, or asks for one if it is time. */
  void advance(Collection<GroupState> groups, int held) {
    NodeReportCache reports = allocator.reports;
    if (reports.finished() >= awaitedRead) {
      if (allocator.now() - dueAt >= allocator.timeouts.outage()) {
        // The client waits for an RM that is down, and the next one knows no containers at first.
        missingSince.clear();
      }
      awaitedRead = NEVER;
      dueAt = NEVER;
      compare(groups, reports.latest());
    }
    if (held == 0) {
      dueAt = NEVER;
    } else if (dueAt == NEVER) {
      Cluster cluster = reports.cluster();
      int size = missingSince.isEmpty() && cluster != null ? cluster.hosts.size() + held : 0;
      dueAt = allocator.now() + allocator.timeouts.audit(size, reports.refused());
    } else if (allocator.now() >= dueAt && awaitedRead == NEVER) {
      awaitedRead = reports.demandContainers();
    }
  }

  private void compare(Collection<GroupState> groups, @Nullable Cluster cluster) {
    Map<ContainerId, Long> before = missingSince;
    missingSince = new HashMap<>();
    if (cluster == null) {
      // The RM may be down, and then the nodes need their whole time to find the next.
      return;
    }
    Set<ContainerId> listed = cluster.containers;
    if (listed != null) {
      // The RM forgets a release of a container that it does not have.
      writtenOff.stream().filter(listed::contains).forEach(allocator::release);
      writtenOff.removeIf(listed::contains);
    }
    long now = allocator.now();
    for (GroupState group : groups) {
      for (Grant grant : group.running()) {
        boolean nodeIsThere = cluster.lists(grant.container.getNodeId());
        if (nodeIsThere) {
          unconfirmed.remove(grant.id);
        }
        if (listed != null
            ? !listed.contains(grant.id)
            : unconfirmed.contains(grant.id) && !cluster.mayOmitNodes) {
          long since = before.getOrDefault(grant.id, now);
          // It may run on behind a NodeManager that is down. A service would rather have its count.
          long patience =
              nodeIsThere || group.rules.keepTrying
                  ? allocator.timeouts.recovery()
                  : allocator.timeouts.nodeLoss();
          if (now - since < patience) {
            missingSince.put(grant.id, since);
          } else {
            writtenOff.add(grant.id);
            group.writeOff(
                grant.id,
                ContainerExitStatus.ABORTED,
                "The ResourceManager has not had it for " + Diagnosis.duration(now - since));
          }
        }
      }
    }
  }
}

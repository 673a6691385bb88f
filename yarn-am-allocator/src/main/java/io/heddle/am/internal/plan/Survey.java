package io.heddle.am.internal.plan;

import io.heddle.am.internal.model.Cluster;
import io.heddle.am.internal.model.Fit;
import io.heddle.am.internal.model.Host;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
import org.jspecify.annotations.Nullable;

/** The cluster as one group sees it: which hosts suit it, and how much they can take. */
@InterfaceAudience.Private
public final class Survey {
  public final Cluster cluster;
  public final String partition;

  /** Hosts that the group's required and excluded hosts allow. */
  public int allowed;

  /** Those of them that are in its partition. */
  public int inPartition;

  /** Those of them with a node that is large enough. */
  public int largeEnough;

  /** Those of them that are left out for failing containers. */
  public int failing;

  /** The failing hosts that the caps would let the group use. */
  public final List<String> failingWithRoom = new ArrayList<>();

  /** Hosts that show free room, but were asked for it in vain. */
  public int silent;

  /** The racks of the hosts that remain. */
  public final int racks;

  /** The node with the most memory among those in the partition. */
  public @Nullable Resource largest;

  /** Whether some host's size, and not a cap, limits {@link #possible}. */
  public boolean limitedBySize;

  /** The most containers that the group could have before its deadline, counting those it has. */
  public final long possible;

  /** The same, without the hosts that are left out now for failing containers. */
  public final long usable;

  /** The most that it could have with the room that is free now. */
  public final long attainable;

  final Demand group;
  final List<Candidate> candidates = new ArrayList<>();

  private final Fit fit;
  private final Claims claims;
  private final boolean idle;
  private final Map<String, Long> possibleByRack = new HashMap<>();
  private final Map<String, Long> usableByRack = new HashMap<>();

  private Survey(Demand group, Cluster cluster, Fit fit, Claims claims, boolean idle) {
    this.group = group;
    this.cluster = cluster;
    this.fit = fit;
    this.claims = claims;
    this.idle = idle;
    this.partition = cluster.partitionOf(group.rules);
    for (Host host : cluster.hosts.values()) {
      if (group.rules.allows(host.key, host.rack) && !group.done.contains(host.key)) {
        allowed++;
        visit(host);
      }
    }
    racks = possibleByRack.size();
    possible = group.held + sum(possibleByRack, rack -> group.caps.rackRoom(rack, false));
    usable = group.held + sum(usableByRack, rack -> group.caps.rackRoom(rack, false));
    attainable =
        group.held + reach(candidates, c -> c.free, rack -> group.caps.rackRoom(rack, true));
  }

  public static Survey of(Demand group, Cluster cluster) {
    return of(group, cluster, Claims.NONE, false);
  }

  /**
   * Surveys what the claims leave, of the cluster as it is or as it would be with no other work.
   */
  static Survey of(Demand group, Cluster cluster, Claims claims, boolean idle) {
    Fit fit = group.fit;
    Survey result = new Survey(group, cluster, fit == null ? Fit.ALL_TYPES : fit, claims, idle);
    // Not knowing what the scheduler counts, try hosts with room in every type first.
    return fit == null && result.attainable < group.held + group.missing
        ? new Survey(group, cluster, Fit.MEMORY, claims, idle)
        : result;
  }

  /** Returns how many containers some hosts can take between them, within their racks' room. */
  static long reach(
      List<Candidate> hosts, ToIntFunction<Candidate> room, ToIntFunction<String> rackRoom) {
    Map<String, Long> byRack = new HashMap<>();
    for (Candidate candidate : hosts) {
      byRack.merge(candidate.host.rack, (long) room.applyAsInt(candidate), Long::sum);
    }
    return sum(byRack, rackRoom);
  }

  private static long sum(Map<String, Long> byRack, ToIntFunction<String> rackRoom) {
    long sum = 0;
    for (Map.Entry<String, Long> rack : byRack.entrySet()) {
      sum += Math.min(rack.getValue(), rackRoom.applyAsInt(rack.getKey()));
    }
    return sum;
  }

  boolean isSilent(Host host) {
    return !idle && group.silent.containsKey(host.key);
  }

  private void visit(Host host) {
    List<Host.Node> nodes = suitableNodes(host);
    if (nodes.isEmpty()) {
      return;
    }
    largeEnough++;
    long most = most(host, nodes);
    if (!group.failures.excludes(host.key, group.deadline - 1)) {
      possibleByRack.merge(host.rack, most, Long::sum);
    }
    if (group.failures.excludes(host.key, group.now)) {
      failing++;
      if (most > 0) {
        failingWithRoom.add(host.key);
      }
      return;
    }
    usableByRack.merge(host.rack, most, Long::sum);
    int room = Math.min(group.missing, group.caps.hostRoom(host.key, true));
    if (room == 0 || group.resting.test(host.key)) {
      return;
    }
    Candidate candidate = candidate(host, nodes, room);
    silent += isSilent(host) && candidate.free > 0 ? 1 : 0;
    // A gang that counted on such a host would hold the others in vain.
    if (!(group.gang && isSilent(host))) {
      candidates.add(candidate);
    }
  }

  /** A host's size is no limit on containers that may run one after another. */
  private long most(Host host, List<Host.Node> nodes) {
    long underCaps = group.caps.hostRoom(host.key, false);
    if (!(group.gang || group.rules.onEveryHost) || group.rules.isOpportunistic()) {
      return underCaps;
    }
    long bySize = -group.caps.heldOn(host.key);
    for (Host.Node node : nodes) {
      bySize += fit.copies(group.size, node.capacity, null);
    }
    limitedBySize |= bySize < underCaps;
    return Math.max(0, Math.min(underCaps, bySize));
  }

  private Candidate candidate(Host host, List<Host.Node> nodes, int room) {
    // An opportunistic container queues on its node, so it needs no free room.
    boolean queues = group.rules.isOpportunistic();
    nodes.sort(Comparator.comparingLong(node -> -freeMemory(node)));
    int[] freeByNode = new int[nodes.size()];
    long free = 0;
    long whenIdle = -group.caps.heldOn(host.key);
    for (int i = 0; i < nodes.size(); i++) {
      Host.Node node = nodes.get(i);
      freeByNode[i] = fit.copies(group.size, node.capacity, queues ? null : used(node));
      free += freeByNode[i];
      whenIdle += fit.copies(group.size, node.capacity, claims.onTopOf(null, node));
    }
    if (queues && group.gang) {
      free = room;
    } else if (idle) {
      free = Math.max(0, whenIdle);
    }
    long ceiling = claims.contest(host.key) ? free : Math.max(free, whenIdle);
    return new Candidate(
        host,
        (int) Math.min(room, free),
        (int) Math.min(room, ceiling),
        freeMemory(nodes.get(0)),
        nodes,
        freeByNode,
        cluster.portsInNames);
  }

  private @Nullable Resource used(Host.Node node) {
    return claims.onTopOf(idle ? null : node.used, node);
  }

  private long freeMemory(Host.Node node) {
    Resource used = used(node);
    return node.capacity.getMemorySize() - (used == null ? 0 : used.getMemorySize());
  }

  private List<Host.Node> suitableNodes(Host host) {
    List<Host.Node> suitable = new ArrayList<>(1);
    boolean labelled = false;
    for (Host.Node node : host.nodes) {
      if (node.label.equals(partition)) {
        labelled = true;
        if (largest == null || node.capacity.getMemorySize() > largest.getMemorySize()) {
          largest = node.capacity;
        }
        if (!group.oversize && fit.copies(group.size, node.capacity, null) > 0) {
          suitable.add(node);
        }
      }
    }
    inPartition += labelled ? 1 : 0;
    return suitable;
  }
}

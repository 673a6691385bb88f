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
  public final List<Candidate> candidates = new ArrayList<>();

  /** Hosts that the group's required and excluded hosts allow. */
  public int allowed;

  /** Those of them that are in its partition. */
  public int inPartition;

  /** Those of them with a node that is large enough. */
  public int largeEnough;

  /** Those of them that are left out for failing containers. */
  public int failing;

  /** The racks of the hosts that remain. */
  public final int racks;

  /** The node with the most memory among those in the partition. */
  public @Nullable Resource largest;

  /** The most containers that the group could have before its deadline, counting those it has. */
  public final long possible;

  /** The most that it could have with the room that is free now. */
  public final long attainable;

  public final Demand group;
  private final Fit fit;
  private final Map<String, Long> possibleByRack = new HashMap<>();

  public Survey(Demand group, Cluster cluster, Fit fit, long now) {
    this.group = group;
    this.cluster = cluster;
    this.fit = fit;
    this.partition = cluster.partitionOf(group.rules);
    for (Host host : cluster.hosts.values()) {
      if (group.rules.allows(host.key, host.rack)) {
        allowed++;
        visit(host, now);
      }
    }
    racks = possibleByRack.size();
    possible = group.held + sum(possibleByRack, rack -> group.caps.rackRoom(rack, false));
    attainable =
        group.held + reach(candidates, c -> c.free, rack -> group.caps.rackRoom(rack, true));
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

  private void visit(Host host, long now) {
    List<Host.Node> nodes = suitableNodes(host);
    if (nodes.isEmpty()) {
      return;
    }
    largeEnough++;
    if (!group.failures.excludes(host.key, group.deadline)) {
      possibleByRack.merge(host.rack, (long) group.caps.hostRoom(host.key, false), Long::sum);
    }
    if (group.failures.excludes(host.key, now)) {
      failing++;
      return;
    }
    int room = Math.min(group.missing, group.caps.hostRoom(host.key, true));
    if (room == 0) {
      return;
    }
    // An opportunistic container queues on its node, so it needs no free room.
    boolean queues = group.rules.isOpportunistic();
    nodes.sort(Comparator.comparingLong(Host.Node::freeMemory).reversed());
    int[] freeByNode = new int[nodes.size()];
    long free = 0;
    long whenIdle = 0;
    for (int i = 0; i < nodes.size(); i++) {
      Host.Node node = nodes.get(i);
      freeByNode[i] = fit.copies(group.size, node.capacity, queues ? null : node.used);
      free += freeByNode[i];
      whenIdle += fit.copies(group.size, node.capacity, null);
    }
    long ceiling = Math.max(free, whenIdle - group.caps.heldOn(host.key));
    candidates.add(
        new Candidate(
            host,
            (int) Math.min(room, free),
            (int) Math.min(room, ceiling),
            nodes,
            freeByNode,
            cluster.portsInNames));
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
        if (fit.copies(group.size, node.capacity, null) > 0) {
          suitable.add(node);
        }
      }
    }
    inPartition += labelled ? 1 : 0;
    return suitable;
  }
}

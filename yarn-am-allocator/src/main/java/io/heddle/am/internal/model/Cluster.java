package io.heddle.am.internal.model;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.QueueInfo;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/** The cluster as one set of node reports saw it. */
@InterfaceAudience.Private
public final class Cluster {
  public final Map<String, Host> hosts = new LinkedHashMap<>();

  /** Whether the scheduler may know nodes as host:port. */
  public final boolean portsInNames;

  public final @Nullable QueueInfo queue;

  /** The present maximum allocation, if it was asked for and the source knows it. */
  public @Nullable Resource maximum;

  /** Nodes that still run containers but take no more. They are not among the hosts. */
  public final Set<NodeId> draining = new HashSet<>();

  /** The containers that the RM has for this application, if they were read. */
  public @Nullable Set<ContainerId> containers;

  /** Whether a node that is not listed may be running, as with a framework's own source. */
  public boolean mayOmitNodes;

  /** Whether the application has the tag by which HeddleScheduler gathers a gang for it. */
  public boolean hasGangTag;

  /** The most and the least that any node has, type by type. Null without nodes. */
  public final @Nullable Resource largest;

  public final @Nullable Resource smallest;

  private final Set<String> racks = new HashSet<>();

  public Cluster(Collection<Host> hosts, boolean portsInNames, @Nullable QueueInfo queue) {
    for (Host host : hosts) {
      this.hosts.put(host.key, host);
      racks.add(host.rack);
    }
    this.largest = sizeOfNodes(hosts, Resources::componentwiseMax);
    this.smallest = sizeOfNodes(hosts, Resources::componentwiseMin);
    this.portsInNames = portsInNames;
    this.queue = queue;
  }

  private static @Nullable Resource sizeOfNodes(
      Collection<Host> hosts, BinaryOperator<Resource> choice) {
    return hosts.stream()
        .flatMap(host -> host.nodes.stream())
        .map(node -> node.capacity)
        .distinct()
        .reduce(choice)
        .orElse(null);
  }

  /** Returns whether the RM has a node, be it draining or not. */
  public boolean lists(NodeId id) {
    Host host = hosts.get(Host.keyOf(id.getHost()));
    return draining.contains(id)
        || (host != null && host.nodes.stream().anyMatch(node -> node.port == id.getPort()));
  }

  /** Returns the label of the nodes that the scheduler will use for a group. */
  public String partitionOf(GroupRules rules) {
    if (rules.label != null) {
      return rules.label;
    }
    String label = queue == null ? null : queue.getDefaultNodeLabelExpression();
    return label == null ? "" : label.trim();
  }

  public List<String> unknownAmong(Places places) {
    List<String> unknown = new ArrayList<>();
    for (String name : places.names()) {
      if (!hosts.containsKey(name) && !racks.contains(name)) {
        unknown.add(name);
      }
    }
    return unknown;
  }
}

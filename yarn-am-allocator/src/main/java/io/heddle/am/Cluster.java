package io.heddle.am;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.QueueInfo;
import org.apache.hadoop.yarn.api.records.Resource;
import org.jspecify.annotations.Nullable;

/** The cluster as one set of node reports saw it. */
final class Cluster {
  final Map<String, Host> hosts = new LinkedHashMap<>();

  /** Whether the scheduler may know nodes as host:port. */
  final boolean portsInNames;

  final @Nullable QueueInfo queue;

  /** The maximum allocation, where no registration gave it. */
  final @Nullable Resource maximum;

  private final Set<String> racks = new HashSet<>();

  Cluster(
      Collection<Host> hosts,
      boolean portsInNames,
      @Nullable QueueInfo queue,
      @Nullable Resource maximum) {
    for (Host host : hosts) {
      this.hosts.put(host.key, host);
      racks.add(host.rack);
    }
    this.portsInNames = portsInNames;
    this.queue = queue;
    this.maximum = maximum;
  }

  /** Returns the label of the nodes that the scheduler will use for a group. */
  String partitionOf(GroupSpec spec) {
    if (spec.label != null) {
      return spec.label;
    }
    String label = queue == null ? null : queue.getDefaultNodeLabelExpression();
    return label == null ? "" : label.trim();
  }

  List<String> unknownAmong(Places places) {
    List<String> unknown = new ArrayList<>();
    for (String name : places.names()) {
      if (!hosts.containsKey(name) && !racks.contains(name)) {
        unknown.add(name);
      }
    }
    return unknown;
  }
}

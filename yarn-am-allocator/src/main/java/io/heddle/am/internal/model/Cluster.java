package io.heddle.am.internal.model;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.QueueInfo;
import org.apache.hadoop.yarn.api.records.Resource;
import org.jspecify.annotations.Nullable;

/** The cluster as one set of node reports saw it. */
@InterfaceAudience.Private
public final class Cluster {
  public final Map<String, Host> hosts = new LinkedHashMap<>();

  /** Whether the scheduler may know nodes as host:port. */
  public final boolean portsInNames;

  public final @Nullable QueueInfo queue;

  /** The maximum allocation, where no registration gave it. */
  public final @Nullable Resource maximum;

  private final Set<String> racks = new HashSet<>();

  public Cluster(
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

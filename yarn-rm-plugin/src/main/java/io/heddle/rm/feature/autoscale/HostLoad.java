package io.heddle.rm.feature.autoscale;

import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.Clock;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.api.records.OpportunisticContainersStatus;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;

/** What would be lost with one host, over all its NodeManagers. */
final class HostLoad {
  /** An AM takes its whole application with it, so no amount of work outweighs one. */
  static final Comparator<HostLoad> CHEAPEST_FIRST =
      Comparator.<HostLoad>comparingInt(host -> host.masters)
          .thenComparingDouble(host -> host.workMillis)
          .thenComparing(host -> host.name);

  final String name;

  /** False if any of its nodes is already being decommissioned. */
  boolean running = true;

  int masters;

  private int containers;
  private boolean reserved;
  private boolean servesApplications;

  /** The sum over containers of age times the largest share of their node. */
  private double workMillis;

  HostLoad(String name) {
    this.name = name;
  }

  void add(SchedulerNode node, int types, Clock clock) {
    RMNode reported = node.getRMNode();
    running &= reported.getState() == NodeState.RUNNING;
    reserved |= node.getReservedContainer() != null;
    servesApplications |= !reported.getRunningApps().isEmpty();
    Resource total = reported.getTotalCapability();
    long now = clock.wallMillis();
    int known = 0;
    for (RMContainer container : node.getCopiedListOfRunningContainers()) {
      known++;
      masters += container.isAMContainer() ? 1 : 0;
      workMillis +=
          Math.max(0, now - clock.startOf(container))
              * Math.min(1, Amounts.share(container.getAllocatedResource(), total, types));
    }
    // The scheduler hears late of opportunistic containers that a NodeManager placed.
    OpportunisticContainersStatus status = reported.getOpportunisticContainersStatus();
    int opportunistic =
        status == null
            ? 0
            : status.getRunningOpportContainers() + status.getQueuedOpportContainers();
    containers += Math.max(known, node.getNumContainers() + opportunistic);
  }

  boolean isInUse() {
    return containers > 0 || reserved;
  }

  /** Whether an application that has run here is still running, and may want its shuffle data. */
  boolean servesApplications() {
    return servesApplications;
  }

  Map<String, Object> toJson() {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("host", name);
    json.put("containers", containers);
    json.put("masters", masters);
    json.put("workSeconds", TimeUnit.MILLISECONDS.toSeconds(Math.round(workMillis)));
    return json;
  }
}

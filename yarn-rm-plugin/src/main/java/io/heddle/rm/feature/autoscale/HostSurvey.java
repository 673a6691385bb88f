package io.heddle.rm.feature.autoscale;

import static java.util.stream.Collectors.toList;

import io.heddle.rm.engine.Ask;
import io.heddle.rm.engine.Asks;
import io.heddle.rm.engine.Demand;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.Clock;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;

/** Which hosts could go, and how many more are needed, at one moment. */
final class HostSurvey {
  private static final int MOST_TO_DRAIN = 100;

  final List<String> empty = new ArrayList<>();
  final List<String> shuffleOnly = new ArrayList<>();
  final List<HostLoad> inUse = new ArrayList<>();

  private final Map<String, Shortfall> partitions = new TreeMap<>();
  private final int types;

  private final long takenAt;

  HostSurvey(CapacityScheduler scheduler, Asks asks, Demand demand, Clock clock) {
    takenAt = clock.wallMillis();
    types = Amounts.typesOf(scheduler.getResourceCalculator());
    Map<String, HostLoad> hosts = new TreeMap<>();
    for (SchedulerNode node : scheduler.getAllNodes()) {
      hosts.computeIfAbsent(node.getNodeID().getHost(), HostLoad::new).add(node, types, clock);
      if (node.getRMNode().getState() == NodeState.RUNNING) {
        partition(node.getPartition())
            .addNode(
                Amounts.toArray(node.getRMNode().getTotalCapability(), types),
                Amounts.toArray(node.getUnallocatedResource(), types));
      }
    }
    hosts.values().stream().filter(host -> host.running).forEach(this::classify);
    inUse.sort(HostLoad.CHEAPEST_FIRST);
    List<Ask> waiting = new ArrayList<>();
    for (SchedulerApplication<FiCaSchedulerApp> application :
        scheduler.getSchedulerApplications().values()) {
      FiCaSchedulerApp attempt = application.getCurrentAppAttempt();
      if (attempt != null && !attempt.isStopped()) {
        waiting.addAll(asks.of(attempt));
      }
    }
    demand
        .servableOnNewNodes(waiting)
        .forEach((ask, count) -> partition(ask.partition()).addWaiting(ask.size(), count));
    partitions.values().forEach(Shortfall::workOut);
  }

  private void classify(HostLoad host) {
    if (host.isInUse()) {
      inUse.add(host);
    } else {
      (host.servesApplications() ? shuffleOnly : empty).add(host.name);
    }
  }

  private Shortfall partition(String name) {
    return partitions.computeIfAbsent(name, unused -> new Shortfall());
  }

  long hostsNeeded() {
    return partitions.values().stream().mapToLong(Shortfall::nodes).sum();
  }

  Map<String, Object> toJson() {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("takenAt", takenAt);
    json.put("empty", empty);
    json.put("shuffleOnly", shuffleOnly);
    json.put(
        "cheapestToDrain",
        inUse.stream().limit(MOST_TO_DRAIN).map(HostLoad::toJson).collect(toList()));
    json.put("hostsNeeded", hostsNeeded());
    List<Object> needs = new ArrayList<>();
    partitions.forEach(
        (name, shortfall) -> {
          Map<String, Object> need = new LinkedHashMap<>();
          need.put("name", name);
          need.put("hostsNeeded", shortfall.nodes());
          need.put("containersFittingNoNode", shortfall.tooLarge());
          needs.add(need);
        });
    json.put("partitions", needs);
    return json;
  }
}

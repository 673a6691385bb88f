package io.heddle.rm.feature.autoscale;

import static java.util.stream.Collectors.toList;

import io.heddle.rm.engine.Features;
import io.heddle.rm.nodes.AbsentNode;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.AttributeTerms;
import io.heddle.rm.queues.LimitsSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;

/** One look at the hosts, and the advice that comes of it. Its steps are in the order of use. */
final class HostSurvey {
  final HostAdvice advice;

  private final CapacityScheduler scheduler;
  private final LimitsSource limits;
  private final Features features;
  private final Map<TrackedNode, String> troubled;
  private final int types;
  private final long now;

  /** The cheapest to lose first. */
  private final List<HostLoad> hosts;

  private final Map<String, PartitionPlan> partitions = new TreeMap<>();

  /**
   * Reads the hosts' containers, without the scheduler's lock.
   *
   * @param opportunisticAt when each host was last seen with an opportunistic container, of whose
   *     end the scheduler keeps no time. This is brought up to date.
   */
  HostSurvey(
      CapacityScheduler scheduler,
      NodeTable nodes,
      LimitsSource limits,
      Features features,
      Map<String, Long> opportunisticAt,
      Clock clock) {
    this.scheduler = scheduler;
    this.limits = limits;
    this.features = features;
    this.troubled = features.troubledNodes();
    this.types = nodes.types();
    this.now = clock.millis();
    this.advice = new HostAdvice(clock.wallMillis());
    Map<String, HostLoad> byName = new TreeMap<>();
    for (SchedulerNode known : scheduler.getAllNodes()) {
      TrackedNode node = nodes.get(known.getNodeID());
      if (node != null) {
        byName.computeIfAbsent(node.host(), HostLoad::new).add(node, types, clock);
      }
    }
    hosts = new ArrayList<>(byName.values());
    opportunisticAt.keySet().retainAll(byName.keySet());
    for (HostLoad host : hosts) {
      if (host.hasOpportunistic) {
        opportunisticAt.put(host.name, now);
      }
      host.usedAt = Math.max(host.usedAt, opportunisticAt.getOrDefault(host.name, Long.MIN_VALUE));
    }
    hosts.sort(HostLoad.CHEAPEST_FIRST);
  }

  /** Reads the free room. This and the next two need the lock. */
  void readRoom() {
    for (int i = hosts.size() - 1; i >= 0; i--) {
      HostLoad host = hosts.get(i);
      for (TrackedNode node : host.nodes) {
        PartitionPlan plan = partition(node.partition());
        if (!node.isRemoved() && node.reports(now)) {
          (node.isMarked() ? plan.marked : plan.inService).add(new NodeRoom(node, host, types));
        }
      }
    }
  }

  /** Keeps one host on which masters that are confined to these nodes can start. */
  void keepForMasters(String partition, AttributeTerms terms) {
    PartitionPlan plan = partitions.get(partition);
    if (plan != null) {
      Stream.concat(plan.inService.all.stream(), plan.marked.all.stream())
          .filter(room -> room.host.isSound() && terms.mayBeMetBy(room.node))
          .min(Comparator.comparing(room -> troubled.containsKey(room.node)))
          .ifPresent(room -> room.host.needed = true);
    }
  }

  void settleSizes() {
    for (PartitionPlan plan : partitions.values()) {
      plan.keep(plan.growth.sizeToKeep(scheduler.getRootQueue()));
      plan.settleSize();
      plan.shortfall.hosts().forEach((kind, count) -> advice.add.add(kind.order(count)));
      advice.partitions.add(plan.need);
      advice.hostsNeeded += plan.need.hostsNeeded;
    }
  }

  /**
   * Fills the lists of hosts.
   *
   * @param drainShare the share of the hosts that may be marked while they hold something
   * @param spareSince as the last survey left it
   */
  SpareHosts list(double drainShare, Map<String, Long> spareSince) {
    hosts.stream().sorted(Comparator.comparing(host -> host.name)).forEach(this::listByState);
    troubled.forEach(
        (node, why) -> advice.broken.add(new HostAdvice.Broken(node.host(), "failing", why)));
    for (AbsentNode absent : AbsentNode.allIn(scheduler.getRMContext())) {
      advice.broken.add(
          new HostAdvice.Broken(absent.node.getHostName(), absent.state, absent.reason()));
    }
    long draining =
        hosts.stream()
            .filter(host -> host.decommissioning || (host.marked && !host.needed))
            .filter(host -> !host.holdsNothing())
            .count();
    long budget = (long) Math.ceil(drainShare * hosts.size()) - draining;
    SpareHosts spare = new SpareHosts(advice, this::partition, budget, now);
    spare.choose(
        hosts.stream()
            .filter(host -> host.isSound() && !host.marked && !host.needed)
            .collect(toList()),
        spareSince);
    if (!features.offSwitch.isOn()) {
      // Hadoop places containers on marked hosts too.
      advice.mark.clear();
      advice.remove.clear();
    }
    return spare;
  }

  private void listByState(HostLoad host) {
    if (host.silent) {
      advice.broken.add(
          new HostAdvice.Broken(host.name, "silent", host.name + " has missed its heartbeats."));
    }
    if (host.marked || host.decommissioning) {
      advice.draining.add(host.asDraining());
    } else if (!host.silent) {
      advice.inService.add(host.name);
    }
    if (host.marked && host.needed) {
      advice.unmark.add(host.name);
    } else if (host.marked && host.holdsNothing()) {
      advice.remove.add(host.name);
    }
  }

  PartitionPlan partition(String name) {
    return partitions.computeIfAbsent(
        name, none -> new PartitionPlan(name, scheduler, limits, types));
  }
}

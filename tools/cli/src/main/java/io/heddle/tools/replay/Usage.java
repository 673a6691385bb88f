package io.heddle.tools.replay;

import io.heddle.tools.workload.Size;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What a schedule took of the cluster. A host is in use while it holds a container. Free room is
 * stranded while it lies on a node that holds one, and fits no size of the history.
 */
public final class Usage {
  private final Schedule schedule;
  private final List<String> types;
  private final Bill inUse;
  private final Bill bill;
  private final double[] used;
  private final double[] stranded;

  /** A node, and since when it has been as it is. */
  private static final class NodeState {
    final String host;
    final long[] free;
    int containers;
    long since;

    NodeState(String host, long[] free) {
      this.host = host;
      this.free = free;
    }
  }

  private record Change(long time, int sign, Run run) {}

  public Usage(Schedule schedule, Site site) {
    this.schedule = schedule;
    this.types = site.types();
    this.used = new double[types.size()];
    this.stranded = new double[types.size()];
    List<NodeState> nodes =
        site.nodes().stream()
            .map(node -> new NodeState(node.host(), node.size().amountsOf(types)))
            .toList();
    List<long[]> smallest = smallestSizes();
    Map<String, Integer> containersByHost = new HashMap<>();
    Map<String, Long> usedSince = new HashMap<>();
    List<Bill.Period> periods = new ArrayList<>();
    for (Change change : changes()) {
      NodeState node = nodes.get(change.run().node());
      double hours = (change.time() - node.since) / HostCount.MILLIS_PER_HOUR;
      boolean unusable =
          node.containers > 0
              && smallest.stream().noneMatch(size -> Rotation.fits(size, node.free));
      long[] size = change.run().size().amountsOf(types);
      double ran = (change.time() - change.run().start()) / HostCount.MILLIS_PER_HOUR;
      for (int type = 0; type < size.length; type++) {
        stranded[type] += unusable ? Math.max(0, node.free[type]) * hours : 0;
        used[type] += size[type] * ran;
        node.free[type] -= change.sign() * size[type];
      }
      node.since = change.time();
      node.containers += change.sign();
      long since = usedSince.computeIfAbsent(node.host, host -> change.time());
      if (containersByHost.merge(node.host, change.sign(), Integer::sum) == 0) {
        periods.add(new Bill.Period(node.host, since, change.time()));
        usedSince.remove(node.host);
      }
    }
    this.inUse = new Bill(periods, site);
    this.bill = site.autoscaling().isPresent() ? new Bill(schedule.rented(), site) : inUse;
  }

  private List<Change> changes() {
    List<Change> changes = new ArrayList<>();
    for (Run run :
        Stream.concat(schedule.runs().stream(), schedule.takenBack().stream()).toList()) {
      changes.add(new Change(run.start(), 1, run));
      changes.add(new Change(run.end(), -1, run));
    }
    changes.sort(Comparator.comparingLong(Change::time));
    return changes;
  }

  /** Returns the sizes that hold no other. */
  private List<long[]> smallestSizes() {
    List<long[]> smallest = new ArrayList<>();
    for (Size each : schedule.runs().stream().map(Run::size).distinct().toList()) {
      long[] size = each.amountsOf(types);
      if (smallest.stream().noneMatch(other -> Rotation.fits(other, size))) {
        smallest.removeIf(other -> Rotation.fits(size, other));
        smallest.add(size);
      }
    }
    return smallest;
  }

  public Schedule schedule() {
    return schedule;
  }

  public HostCount hosts() {
    return inUse.hosts();
  }

  /** Returns what an autoscaler rented. Without one, a host counts while it is in use. */
  public Bill bill() {
    return bill;
  }

  /** Returns the hours for which containers held a type, times the amount. */
  public double resourceHours(String type) {
    return used[types.indexOf(type)];
  }

  public double strandedHours(String type) {
    return stranded[types.indexOf(type)];
  }
}

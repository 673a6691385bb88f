package io.heddle.tools.replay;

import io.heddle.tools.workload.History;
import io.heddle.tools.workload.Job;
import io.heddle.tools.workload.Node;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * The hosts that a history would need if no container waited, and all could be moved at any moment:
 * the fewest that have enough of each type, taken one type at a time and the largest first.
 */
public final class Bound {
  private Bound() {}

  public static HostCount of(History history, Site site) {
    List<String> types = site.types();
    Map<Long, long[]> changes = new TreeMap<>();
    for (Job job : history.jobs()) {
      long start = job.submit() - history.start();
      long[] atStart = changes.computeIfAbsent(start, time -> new long[types.size()]);
      long[] atEnd =
          changes.computeIfAbsent(start + job.duration(), time -> new long[types.size()]);
      for (int type = 0; type < types.size(); type++) {
        long amount = job.size().get(types.get(type)) * job.count();
        atStart[type] += amount;
        atEnd[type] -= amount;
      }
    }
    List<long[]> sums = types.stream().map(type -> runningSums(site.nodes(), type)).toList();
    long[] demand = new long[types.size()];
    HostCount hosts = new HostCount();
    changes.forEach(
        (time, change) -> {
          long needed = 0;
          for (int type = 0; type < demand.length; type++) {
            demand[type] += change[type];
            needed = Math.max(needed, hostsFor(demand[type], sums.get(type)));
          }
          hosts.set(time, needed);
        });
    return hosts;
  }

  /** Returns what the largest host has of a type, then the largest two, and so on. */
  private static long[] runningSums(List<Node> nodes, String type) {
    long[] sums =
        nodes.stream()
            .collect(
                Collectors.groupingBy(
                    Node::host, Collectors.summingLong(node -> node.size().get(type))))
            .values()
            .stream()
            .filter(amount -> amount > 0)
            .sorted(Comparator.reverseOrder())
            .mapToLong(Long::longValue)
            .toArray();
    Arrays.parallelPrefix(sums, Long::sum);
    return sums;
  }

  /** What the whole cluster cannot hold counts as further hosts like the largest. */
  private static long hostsFor(long demand, long[] sums) {
    long beyond = demand - sums[sums.length - 1];
    if (beyond > 0) {
      return sums.length + (beyond + sums[0] - 1) / sums[0];
    }
    int found = Arrays.binarySearch(sums, demand);
    return demand == 0 ? 0 : found >= 0 ? found + 1 : -found;
  }
}

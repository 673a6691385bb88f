package io.heddle.rm.feature.autoscale;

import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.Lifetimes;
import io.heddle.rm.nodes.TrackedNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;

/** Of the hosts in service that no plan needs, those to offer, and those to mark. */
final class SpareHosts {
  private static final int MOST_TO_DRAIN = 100;

  /** Since when each host with containers has been spare, for the next survey. */
  final Map<String, Long> spareSince = new HashMap<>();

  int drainable;

  private final HostAdvice advice;
  private final Function<String, PartitionPlan> partitions;
  private final long now;

  /** The hosts whose room others' containers would go to. */
  private final Set<HostLoad> receivers = new HashSet<>();

  private final Set<HostLoad> leaving = new HashSet<>();

  /** How many more hosts may be marked that cannot go at once. */
  private long budget;

  SpareHosts(HostAdvice advice, Function<String, PartitionPlan> partitions, long budget, long now) {
    this.advice = advice;
    this.partitions = partitions;
    this.budget = budget;
    this.now = now;
  }

  /** Takes them with the cheapest to lose first, and the last survey's {@link #spareSince}. */
  void choose(List<HostLoad> unneeded, Map<String, Long> before) {
    List<HostLoad> brief = new ArrayList<>();
    for (HostLoad host : unneeded) {
      if (!canSpare(host)) {
        continue;
      } else if (!host.isInUse()) {
        (host.holdsData ? advice.shuffleOnly : advice.empty).add(host.name);
        giveUp(host, host.usedAt);
        continue;
      }
      drainable += host.masters == 0 ? 1 : 0;
      if (advice.cheapestToDrain.size() < MOST_TO_DRAIN) {
        advice.cheapestToDrain.add(host.asInUse());
        // A mark would waste the rest of a host for as long as a lasting container stays.
        if (host.masters == 0 && host.oldestMillis < Lifetimes.BRIEF_MILLIS) {
          brief.add(host);
        }
      }
    }
    brief.sort(Comparator.comparing(host -> before.getOrDefault(host.name, now)));
    for (HostLoad host : brief) {
      if (budget > 0 && !receivers.contains(host) && canSpare(host) && fitsElsewhere(host)) {
        long since = before.getOrDefault(host.name, now);
        spareSince.put(host.name, since);
        giveUp(host, since);
      }
    }
    advice.empty.sort(null);
    advice.shuffleOnly.sort(null);
  }

  private boolean canSpare(HostLoad host) {
    return host.nodes.stream().allMatch(node -> planOf(node).canSpare(node));
  }

  private void giveUp(HostLoad host, long since) {
    leaving.add(host);
    host.nodes.forEach(node -> planOf(node).giveUp(node));
    if (host.holdsNothing() || budget-- > 0) {
      advice.mark.add(
          new HostAdvice.Spare(host.name, TimeUnit.MILLISECONDS.toSeconds(now - since)));
    }
  }

  /**
   * Whether other hosts in use, with the same attributes, have room for containers like its own. If
   * so, that room is taken.
   */
  private boolean fitsElsewhere(HostLoad host) {
    Map<NodeRoom, long[]> rest = new HashMap<>();
    for (TrackedNode node : host.nodes) {
      List<NodeRoom> others = new ArrayList<>(planOf(node).inService.all);
      others.removeIf(
          room ->
              room.host.equals(host)
                  || !room.host.isInUse()
                  || leaving.contains(room.host)
                  || room.node.node.getReservedContainer() != null
                  || !room.node.attributes().equals(node.attributes()));
      if (node.node.getReservedContainer() != null
          || others.isEmpty()
          || !node.node.getCopiedListOfRunningContainers().stream()
              .allMatch(container -> move(container, others, rest))) {
        return false;
      }
    }
    rest.forEach(
        (room, free) -> {
          room.free = free;
          receivers.add(room.host);
        });
    return true;
  }

  private static boolean move(
      RMContainer container, List<NodeRoom> others, Map<NodeRoom, long[]> rest) {
    long[] size = Amounts.toArray(container.getAllocatedResource(), others.get(0).free.length);
    for (NodeRoom room : others) {
      long[] free = rest.getOrDefault(room, room.free);
      if (Shortfall.copies(size, free) > 0) {
        rest.put(room, Shortfall.less(free, size, 1));
        return true;
      }
    }
    return false;
  }

  private PartitionPlan planOf(TrackedNode node) {
    return partitions.apply(node.partition());
  }
}

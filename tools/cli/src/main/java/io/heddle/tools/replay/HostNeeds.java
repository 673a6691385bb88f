package io.heddle.tools.replay;

import io.heddle.tools.workload.Node;
import io.heddle.tools.workload.Size;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Works out how many more hosts of each size are wanted, of those that a site still has. Hosts that
 * are booting count as not there. One object answers one question.
 */
final class HostNeeds {
  private final List<String> types;
  private final Map<Size, Integer> waiting;

  /** How many of each size are not up, and not yet wanted. */
  private final Map<Size, Long> left;

  private final Map<Size, Long> wanted = new LinkedHashMap<>();

  /**
   * Wants nothing yet.
   *
   * @param types those that the scheduler counts
   * @param down the hosts that are not up, with the size to prefer first
   */
  HostNeeds(List<String> types, List<Size> down, Map<Size, Integer> waiting) {
    this.types = types;
    this.waiting = waiting;
    this.left =
        down.stream()
            .collect(
                Collectors.groupingBy(size -> size, LinkedHashMap::new, Collectors.counting()));
  }

  /**
   * Returns hosts' positions: those without devices first, and then the smallest, as the
   * scheduler's advice has it for an empty cluster. No scheme is to gain by buying another kind.
   */
  static List<Integer> inOrderOfPreference(List<Node> hosts) {
    Comparator<Node> order =
        Comparator.<Node>comparingInt(host -> host.size().types().size())
            .thenComparingLong(host -> host.size().get(Size.MEMORY))
            .thenComparingDouble(host -> host.price().orElse(0));
    return IntStream.range(0, hosts.size())
        .boxed()
        .sorted(Comparator.comparing(hosts::get, order))
        .toList();
  }

  /** Says whether a host of this size holds something that waits. */
  boolean couldUse(Size host) {
    return waiting.keySet().stream().anyMatch(size -> holds(host, size));
  }

  /** Returns the hosts on which all that waits has a place at once, by first fit. */
  Map<Size, Long> forAllThatWaits(List<Size> freeRooms) {
    List<long[]> rooms = new ArrayList<>();
    freeRooms.forEach(room -> rooms.add(room.amountsOf(types)));
    for (Size size : largestFirst(waiting.keySet())) {
      long[] need = size.amountsOf(types);
      long count = waiting.getOrDefault(size, 0);
      for (long[] room : rooms) {
        count -= fill(room, need, count);
      }
      for (Size host : left.keySet()) {
        while (count > 0 && holds(host, size) && take(host)) {
          long[] room = host.amountsOf(types);
          count -= fill(room, need, count);
          rooms.add(room);
        }
      }
    }
    return wanted;
  }

  /** Returns one host that holds something that waits, if there is any. */
  Map<Size, Long> oneMore() {
    for (Size host : left.keySet()) {
      if (couldUse(host) && take(host)) {
        break;
      }
    }
    return wanted;
  }

  /** Returns the hosts that were advised, with as much room in other sizes where one runs out. */
  Map<Size, Long> following(Map<Size, Long> advised) {
    Map<Size, Long> unmet = new LinkedHashMap<>();
    advised.forEach(
        (host, count) -> {
          long missing = count;
          while (missing > 0 && take(host)) {
            missing--;
          }
          unmet.put(host, missing);
        });
    unmet.forEach(this::substitute);
    return wanted;
  }

  private void substitute(Size advised, long count) {
    List<Size> served = waiting.keySet().stream().filter(size -> holds(advised, size)).toList();
    double missing = (double) count;
    for (Size host : left.keySet()) {
      // What it is worth in the advised size, by the type of which it has least.
      double worth =
          types.stream()
              .filter(type -> served.stream().anyMatch(size -> size.get(type) > 0))
              .mapToDouble(type -> (double) host.get(type) / advised.get(type))
              .min()
              .orElse(0);
      boolean serves = worth > 0 && served.stream().anyMatch(size -> holds(host, size));
      while (serves && missing > 0 && take(host)) {
        missing -= worth;
      }
    }
  }

  private boolean take(Size host) {
    if (left.getOrDefault(host, 0L) == 0) {
      return false;
    }
    left.merge(host, -1L, Long::sum);
    wanted.merge(host, 1L, Long::sum);
    return true;
  }

  private boolean holds(Size host, Size container) {
    return Rotation.fits(container.amountsOf(types), host.amountsOf(types));
  }

  /** Those with devices come first, since only some hosts have them. */
  private List<Size> largestFirst(Set<Size> sizes) {
    return sizes.stream()
        .sorted(
            Comparator.<Size>comparingInt(size -> size.types().size())
                .thenComparingLong(size -> size.get(Size.MEMORY))
                .reversed())
        .toList();
  }

  /** Puts up to so many containers into a room, and returns how many went in. */
  private static long fill(long[] room, long[] need, long most) {
    long count = most;
    for (int type = 0; type < need.length; type++) {
      count = need[type] == 0 ? count : Math.min(count, room[type] / need[type]);
    }
    for (int type = 0; type < need.length; type++) {
      room[type] -= count * need[type];
    }
    return count;
  }
}

package io.heddle.tools.scaling;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/**
 * Follows the advice on hosts. It remembers nothing.
 *
 * @param least so many hosts are kept in use, or on their way
 * @param most no host is ordered beyond so many, whatever their state
 * @param idle how long a host must have been spare before it is marked
 */
public record Scaler(int least, int most, Duration idle) {
  /** How often to look at the advice. */
  public static final Duration INTERVAL = Duration.ofSeconds(10);

  /**
   * The hosts at one moment. Each counts towards the most hosts.
   *
   * @param inUse hosts that take work, and that may be marked
   * @param marked hosts that this autoscaler has marked, and not yet begun to remove
   * @param kept how many more take work, and may not be marked
   * @param outOfUse how many more take none: broken, being removed, or marked by someone else
   * @param booting one entry for each host that is ordered and has not joined
   */
  public record Fleet(
      Set<String> inUse, Set<String> marked, int kept, int outOfUse, List<HostKind> booting) {
    public int size() {
      return inUse.size() + marked.size() + kept + outOfUse + booting.size();
    }
  }

  /**
   * What to do now.
   *
   * @param add one entry for each host to order
   * @param denied how many more would be ordered, but for the most hosts
   */
  public record Steps(
      List<HostKind> add,
      List<String> mark,
      List<String> unmark,
      List<String> remove,
      long denied) {}

  public Scaler {
    if (least < 0 || most < least) {
      throw new IllegalArgumentException("from " + least + " to " + most + " hosts");
    }
  }

  public Steps decide(Advice advice, Fleet fleet) {
    int working = fleet.inUse().size() + fleet.kept();
    int lacking = least - working - fleet.booting().size();
    List<String> unmark = unmark(advice, fleet, lacking);
    List<String> remove = new ArrayList<>(new TreeSet<>(fleet.marked()));
    remove.removeIf(host -> !advice.remove().contains(host) || unmark.contains(host));
    Map<HostKind, Long> wanted = wanted(advice, fleet, lacking - unmark.size());
    List<HostKind> add = inTurns(wanted, most - fleet.size());
    List<String> mark =
        advice.mark().entrySet().stream()
            .filter(spare -> spare.getValue() * 1000 >= idle.toMillis())
            .map(Map.Entry::getKey)
            .filter(fleet.inUse()::contains)
            .limit(Math.max(0, working - least))
            .toList();
    return new Steps(add, mark, unmark, remove, sum(wanted) - add.size());
  }

  private static List<String> unmark(Advice advice, Fleet fleet, int lacking) {
    List<String> back = new ArrayList<>();
    Set<String> marked = new TreeSet<>(fleet.marked());
    marked.stream().filter(advice.unmark()::containsKey).forEach(back::add);
    marked.stream()
        .filter(host -> !advice.unmark().containsKey(host))
        .limit(Math.max(0, lacking - back.size()))
        .forEach(back::add);
    return back;
  }

  /**
   * A host that the advice wants back, and that is not ours to unmark, needs another in its place.
   * Each booting host is set against one that is needed: of its own kind first.
   */
  private static Map<HostKind, Long> wanted(Advice advice, Fleet fleet, int lacking) {
    Map<HostKind, Long> wanted = new LinkedHashMap<>(advice.add());
    advice
        .unmark()
        .forEach(
            (host, kind) -> wanted.merge(kind, fleet.marked().contains(host) ? 0L : 1L, Long::sum));
    List<HostKind> unclaimed = new ArrayList<>();
    for (HostKind host : fleet.booting()) {
      if (!claim(wanted, host::equals)) {
        unclaimed.add(host);
      }
    }
    unclaimed.forEach(host -> claim(wanted, host::standsInFor));
    if (lacking > sum(wanted)) {
      wanted.merge(HostKind.ANY, lacking - sum(wanted), Long::sum);
    }
    return wanted;
  }

  private static boolean claim(Map<HostKind, Long> wanted, Predicate<HostKind> served) {
    for (Map.Entry<HostKind, Long> need : wanted.entrySet()) {
      if (need.getValue() > 0 && served.test(need.getKey())) {
        need.setValue(need.getValue() - 1);
        return true;
      }
    }
    return false;
  }

  /**
   * The kinds take turns, so that near the most hosts a large need does not shut a small one out.
   */
  private static List<HostKind> inTurns(Map<HostKind, Long> wanted, int room) {
    List<HostKind> add = new ArrayList<>();
    long all = Math.min(room, sum(wanted));
    for (long turn = 0; add.size() < all; turn++) {
      for (Map.Entry<HostKind, Long> need : wanted.entrySet()) {
        if (need.getValue() > turn && add.size() < all) {
          add.add(need.getKey());
        }
      }
    }
    return Collections.unmodifiableList(add);
  }

  private static long sum(Map<HostKind, Long> counts) {
    return counts.values().stream().mapToLong(Long::longValue).sum();
  }
}

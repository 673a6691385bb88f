package io.heddle.am.internal.state;

import io.heddle.am.internal.model.Grant;
import io.heddle.am.internal.model.GroupRules;
import io.heddle.am.internal.model.Host;
import io.heddle.am.internal.plan.AskPlan;
import io.heddle.am.internal.plan.Demand;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.jspecify.annotations.Nullable;

/**
 * Which ranks one group's containers have, and which it asks for. An unranked group uses none.
 *
 * <p>The ranks in use are the lowest that have not retired, by finishing or being released.
 */
final class Ranks {
  private static final long NOT_YET = Long.MAX_VALUE;

  private final GroupState group;
  private final GroupRules rules;
  private final AllocatorState allocator;
  private final Map<Integer, ContainerId> holders = new HashMap<>();
  private final BitSet retired = new BitSet();
  private final BitSet vacated = new BitSet();
  private final Map<Integer, String> previousHosts = new HashMap<>();

  /** Since when a rank could have gone back to its previous host. */
  private final Map<Integer, Long> homesickSince = new HashMap<>();

  Ranks(GroupState group, AllocatorState allocator) {
    this.group = group;
    this.rules = group.rules;
    this.allocator = allocator;
  }

  /** Returns the first rank that the group has no use for. */
  private int end() {
    return rules.isElastic() ? group.sizing.limit() : group.wanted() + retired.cardinality();
  }

  boolean isWanted(int rank) {
    return rank >= 0 && rank < end() && !retired.get(rank);
  }

  /** Returns whether no container has a rank, and none is barred from it. */
  boolean isFree(int rank) {
    return rank >= 0
        && !holders.containsKey(rank)
        && !retired.get(rank)
        && !group.restarts.isResting(Integer.toString(rank));
  }

  @Nullable ContainerId holderOf(int rank) {
    return holders.get(rank);
  }

  void take(Grant grant) {
    if (rules.ranked) {
      holders.put(grant.rank, grant.id);
      vacated.clear(grant.rank);
      previousHosts.remove(grant.rank);
      homesickSince.remove(grant.rank);
    }
  }

  void vacate(Grant grant) {
    if (holders.remove(grant.rank, grant.id) && isWanted(grant.rank)) {
      vacated.set(grant.rank);
    }
  }

  /** Returns whether a rank has had a container, and waits for another. */
  boolean isLost(int rank) {
    return isWanted(rank) && vacated.get(rank);
  }

  int lost() {
    return (int) vacated.stream().filter(this::isWanted).count();
  }

  void retire(Grant grant) {
    if (rules.ranked) {
      retired.set(grant.rank);
    }
  }

  /** Remembers where a container ran that is to be replaced. */
  void noteHost(Grant grant) {
    if (rules.preferPreviousHost && !allocator.isDraining(grant)) {
      previousHosts.put(grant.rank, grant.host);
    }
  }

  /** Brings back the ranks that have finished. An elastic group may grow into any. */
  void startOver(List<Integer> finished) {
    if (rules.isElastic()) {
      retired.clear();
      vacated.clear();
    } else if (rules.ranked) {
      finished.forEach(retired::clear);
    }
  }

  /** Brings the lowest retired ranks back into use. */
  void revive(int count) {
    vacated.andNot(retired);
    vacated.clear(end(), Math.max(end(), vacated.length()));
    retired.stream()
        .limit(Math.max(0, count))
        .boxed()
        .collect(Collectors.toList())
        .forEach(retired::clear);
  }

  /** Keeps the lowest ranks in use, up to a count, and returns the first rank above them. */
  int keep(int count) {
    int next = 0;
    for (int kept = 0; kept < count; kept++) {
      next = retired.nextClearBit(next) + 1;
    }
    int end = next;
    retired.clear(end, Math.max(end, retired.length()));
    previousHosts.keySet().removeIf(rank -> rank >= end);
    homesickSince.keySet().removeIf(rank -> rank >= end);
    group.restarts.retain(place -> Integer.parseInt(place) < end);
    return end;
  }

  /** Returns the ranks to ask for. An elastic group has more to choose from than it asks for. */
  private List<Integer> open(int count) {
    IntStream promised =
        rules.isElastic()
            ? IntStream.concat(group.replacements.ranks(), vacated.stream())
            : IntStream.empty();
    return IntStream.concat(promised.filter(this::isWanted), IntStream.range(0, end()))
        .distinct()
        .filter(this::isFree)
        .limit(count)
        .boxed()
        .collect(Collectors.toList());
  }

  /** Returns the previous hosts of the first ranks to ask for. */
  List<Demand.Home> homes(int count) {
    List<Demand.Home> homes = new ArrayList<>();
    if (!previousHosts.isEmpty()) {
      for (int rank : open(count)) {
        String host = previousHosts.get(rank);
        if (host != null) {
          homesickSince.putIfAbsent(rank, allocator.now());
          homes.add(new Demand.Home(host, isPatient(rank)));
        }
      }
    }
    return homes;
  }

  boolean hasHomes() {
    return !previousHosts.isEmpty();
  }

  private boolean isPatient(int rank) {
    long since = homesickSince.getOrDefault(rank, NOT_YET);
    return since != NOT_YET && allocator.now() - since < rules.preferenceMillis;
  }

  /** Returns a rank for each of an offer's requests, or none at all in an unranked group. */
  List<Integer> assign(AskPlan offer) {
    List<Integer> assigned = new ArrayList<>();
    if (!rules.ranked) {
      return assigned;
    }
    List<Integer> open = open(group.askable());
    Map<String, Deque<Integer>> byHost = new HashMap<>();
    for (int rank : open) {
      byHost
          .computeIfAbsent(previousHosts.getOrDefault(rank, ""), h -> new ArrayDeque<>())
          .add(rank);
    }
    Map<Integer, Integer> returning = new HashMap<>();
    List<AskPlan.Request> requests = offer.requests();
    for (int i = 0; i < offer.count; i++) {
      List<String> nodes = requests.get(i).nodes;
      Deque<Integer> ranks = nodes.isEmpty() ? null : byHost.get(Host.keyOf(nodes.get(0)));
      if (ranks != null && !ranks.isEmpty()) {
        returning.put(i, ranks.remove());
      }
    }
    open.removeAll(new HashSet<>(returning.values()));
    open.sort(Comparator.comparing(this::isPatient));
    Iterator<Integer> others = open.iterator();
    for (int i = 0; i < offer.count; i++) {
      assigned.add(returning.containsKey(i) ? returning.get(i) : others.next());
    }
    return assigned;
  }
}

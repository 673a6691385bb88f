package io.heddle.am.internal.state;

import io.heddle.am.internal.model.Cluster;
import io.heddle.am.internal.plan.Claim;
import io.heddle.am.internal.plan.Claims;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * The order in which one allocator's waiting groups get room, at one moment.
 *
 * <p>The scheduler keeps priorities only among the asks that it has, and a group with placement
 * rules has none while no host has room. Nor does it know of shared caps. So a group that is not
 * asking for all it needs claims places here, and those behind it plan around them.
 */
final class Precedence {
  /** By priority, and then the group with the fewest suitable hosts first. Gangs stay together. */
  final List<GroupState> order;

  private final Map<GroupState, Integer> priorities = new HashMap<>();
  private final Map<GroupState, Claim> claims = new HashMap<>();

  Precedence(List<GroupState> waiting) {
    Map<GroupState, Integer> hosts = new HashMap<>();
    for (GroupState group : waiting) {
      for (GroupState member : group.withItsGang()) {
        priorities.merge(member, priorityAmong(waiting, group), Math::min);
        hosts.merge(member, group.outlook.suitableHosts(), Math::min);
      }
    }
    order = new ArrayList<>(waiting);
    order.sort(
        Comparator.comparingInt(this::priority)
            .thenComparing(group -> hosts.getOrDefault(group, 0)));
  }

  /** An elastic group grows last. A group keeps the scarce place that it has just lost. */
  private static int priorityAmong(List<GroupState> waiting, GroupState group) {
    if (group.sizing.hasEnough()) {
      return Integer.MAX_VALUE;
    }
    int priority = group.rules.priority;
    if (group.isReplacing() && !group.rules.sharedCaps.isEmpty()) {
      for (GroupState other : waiting) {
        if (other.outlook.suitableHosts() > group.outlook.suitableHosts()
            && other.rules.sharesACapWith(group.rules)) {
          priority = Math.min(priority, other.rules.priority);
        }
      }
    }
    return priority;
  }

  private int priority(GroupState group) {
    return priorities.getOrDefault(group, group.rules.priority);
  }

  /**
   * Returns whether a plain ask of a group could take room that one of higher priority waits for.
   *
   * @param inDoubt the answer if the other group has not yet seen the cluster
   */
  boolean isOutranked(GroupState group, Cluster cluster, boolean inDoubt) {
    for (GroupState other : order) {
      if (priority(other) >= priority(group) || group.rules.isOpportunistic()) {
        break;
      }
      if (other.outlook.wantsRoom(inDoubt)
          && !other.rules.isOpportunistic()
          && cluster.partitionOf(other.rules).equals(cluster.partitionOf(group.rules))) {
        return true;
      }
    }
    return false;
  }

  /**
   * Returns the claims that a group must respect.
   *
   * @param ofAskingGangs whether to count the room that other gangs are being granted just now
   */
  Claims claimsOn(GroupState group, Cluster cluster, boolean ofAskingGangs) {
    List<Claim> ahead = new ArrayList<>();
    for (GroupState other : order.subList(0, order.indexOf(group))) {
      Gang gang = other.gang();
      boolean binds =
          priority(other) < priority(group)
              || group.withItsGang().stream()
                  .anyMatch(member -> member.rules.sharesACapWith(other.rules));
      // The scheduler knows neither gangs nor that an elastic group's growth comes last.
      boolean asking =
          other.rounds.open() != null
              && (group.sizing.hasEnough() || (ofAskingGangs && gang != null));
      if (!group.withItsGang().contains(other)
          && (asking || (binds && other.outlook.wantsRoom(true)))) {
        ahead.add(claimOf(other, cluster));
      }
    }
    return new Claims(ahead);
  }

  private Claim claimOf(GroupState group, Cluster cluster) {
    Claim claim = claims.get(group);
    if (claim == null) {
      List<Claim> ahead = new ArrayList<>(claimsOn(group, cluster, false).all);
      List<GroupState> gang = group.withItsGang();
      for (GroupState earlier : gang.subList(0, gang.indexOf(group))) {
        ahead.add(claimOf(earlier, cluster));
      }
      Round round = group.rounds.open();
      Map<String, Integer> offered = round == null ? Collections.emptyMap() : round.unused;
      claim =
          withoutOffers(
              order.subList(order.indexOf(group), order.size()),
              () -> Claim.of(group.demand(group.missing()), cluster, new Claims(ahead), offered));
      claims.put(group, claim);
    }
    return claim;
  }

  /** Does some work as if the open rounds of some groups took nothing under the shared caps. */
  static <T> T withoutOffers(List<GroupState> groups, Supplier<T> work) {
    groups.forEach(group -> group.rounds.countOffer(-1));
    try {
      return work.get();
    } finally {
      groups.forEach(group -> group.rounds.countOffer(1));
    }
  }
}

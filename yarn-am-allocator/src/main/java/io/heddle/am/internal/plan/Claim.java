package io.heddle.am.internal.plan;

import io.heddle.am.internal.model.Cluster;
import io.heddle.am.internal.model.Host;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.util.resource.Resources;

/** The places that one group is about to take, which groups planned after it must leave alone. */
@InterfaceAudience.Private
public final class Claim {
  public final String group;

  final Map<Host.Node, Resource> room = new HashMap<>();

  /** Hosts on which the group waits for room, so that no other may queue for it there. */
  final Set<String> contested = new HashSet<>();

  private final Caps caps;
  private final Map<String, Integer> underCaps = new HashMap<>();

  /** Claims the places of an exact plan. */
  Claim(Demand demand, AskPlan plan) {
    this.group = demand.rules.name;
    this.caps = demand.caps;
    plan.rooms.forEach(
        (candidate, places) -> {
          underCaps.put(candidate.host.key, places);
          for (int slot = 0; slot < places && !demand.rules.isOpportunistic(); slot++) {
            room.merge(candidate.nodeOf(slot), demand.size, Resources::add);
          }
        });
  }

  /**
   * Claims a place for each missing container: a free one, or else the nearest to being free.
   *
   * @param ahead the claims that come before this one
   * @param offered what the group's open round has put under its shared caps already
   */
  public static Claim of(
      Demand demand, Cluster cluster, Claims ahead, Map<String, Integer> offered) {
    AskPlan plan =
        Planner.plan(demand, cluster, ahead, Planner.Room.BUSY_TOO, Planner.Style.SPREAD);
    Claim claim = new Claim(demand, plan);
    claim.underCaps.replaceAll(
        (host, places) -> Math.max(0, places - offered.getOrDefault(host, 0)));
    if (!demand.rules.isOpportunistic()) {
      plan.candidates.forEach(candidate -> claim.contested.add(candidate.host.key));
    }
    return claim;
  }

  boolean names(String host) {
    return underCaps.containsKey(host) || contested.contains(host);
  }

  void countUnderCaps(int sign) {
    underCaps.forEach((host, places) -> caps.addOffered(host, sign * places));
  }
}

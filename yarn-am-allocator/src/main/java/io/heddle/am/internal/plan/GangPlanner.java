package io.heddle.am.internal.plan;

import io.heddle.am.internal.model.Cluster;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/**
 * Finds places for all of a gang's missing containers, or for none.
 *
 * <p>Placing several sizes is bin packing, so this tries four greedy ways and takes the first that
 * works: the group with the least choice first or the largest size first, each spread or packed.
 */
@InterfaceAudience.Private
public final class GangPlanner {
  private GangPlanner() {}

  /** Returns a plan for each group, or null if it finds no places for all. */
  public static @Nullable Map<Demand, AskPlan> plan(
      List<Demand> groups, Cluster cluster, Claims claims, Planner.Room room) {
    if (groups.size() == 1) {
      return inTurn(groups, cluster, claims, room, Planner.Style.WIDE);
    }
    Map<Demand, Double> choice = new HashMap<>();
    for (Demand group : groups) {
      AskPlan alone = Planner.plan(group, cluster, claims, room, Planner.Style.WIDE);
      if (alone.count < group.missing) {
        return null;
      }
      choice.put(
          group, alone.candidates.stream().mapToDouble(c -> c.ceiling).sum() / group.missing);
    }
    Comparator<Demand> leastChoice = Comparator.comparing(choice::get);
    Comparator<Demand> largest = Comparator.comparingLong(group -> -group.size.getMemorySize());
    for (Planner.Style style : Arrays.asList(Planner.Style.SPREAD, Planner.Style.PACK)) {
      for (Comparator<Demand> order :
          Arrays.asList(leastChoice.thenComparing(largest), largest.thenComparing(leastChoice))) {
        List<Demand> sorted = new ArrayList<>(groups);
        sorted.sort(order);
        Map<Demand, AskPlan> plans = inTurn(sorted, cluster, claims, room, style);
        if (plans != null) {
          return plans;
        }
      }
    }
    return null;
  }

  private static @Nullable Map<Demand, AskPlan> inTurn(
      List<Demand> groups, Cluster cluster, Claims ahead, Planner.Room room, Planner.Style style) {
    Map<Demand, AskPlan> plans = new LinkedHashMap<>();
    Claims claims = ahead;
    for (Demand group : groups) {
      AskPlan plan = Planner.plan(group, cluster, claims, room, style);
      if (plan.count < group.missing) {
        return null;
      }
      plans.put(group, plan);
      if (plans.size() < groups.size()) {
        claims = claims.and(new Claim(group, plan));
      }
    }
    return plans;
  }
}

package io.heddle.am.internal.plan;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.hadoop.classification.InterfaceAudience;

/**
 * Adds all other free hosts to exact plans, once chosen hosts have left an ask unanswered.
 *
 * <p>A scheduler may have rules that no node report shows, such as a queue's {@code nodes.require}.
 * Trying a few hosts at a time could then take longer than any deadline.
 */
@InterfaceAudience.Private
public final class Widening {
  private Widening() {}

  public static AskPlan of(Demand group, AskPlan plan) {
    return Objects.requireNonNull(of(Collections.singletonMap(group, plan)).get(group));
  }

  /** Widens plans that are asked for together. Each keeps the hosts that were chosen for it. */
  public static Map<Demand, AskPlan> of(Map<Demand, AskPlan> plans) {
    if (plans.keySet().stream().noneMatch(group -> group.doubtsHosts)) {
      return plans;
    }
    Set<String> chosen = new HashSet<>();
    plans.values().forEach(plan -> plan.rooms.keySet().forEach(c -> chosen.add(c.host.key)));
    Map<String, Demand> owners = deal(plans);
    Map<Demand, AskPlan> widened = new LinkedHashMap<>(plans);
    widened.replaceAll(
        (group, plan) ->
            plan.isFreeChoice()
                ? widen(
                    group,
                    plan,
                    host ->
                        !chosen.contains(host)
                            && !group.silent.containsKey(host)
                            && owners.getOrDefault(host, group).equals(group))
                : plan);
    return widened;
  }

  /** Groups with shared caps must not name the same host, so each gets hosts as it has needs. */
  private static Map<String, Demand> deal(Map<Demand, AskPlan> plans) {
    Map<String, List<Demand>> takers = new LinkedHashMap<>();
    plans.forEach(
        (group, plan) -> {
          if (!group.rules.sharedCaps.isEmpty()) {
            plan.candidates.forEach(
                c -> takers.computeIfAbsent(c.host.key, host -> new ArrayList<>()).add(group));
          }
        });
    Map<String, Demand> owners = new HashMap<>();
    Map<Demand, Integer> dealt = new HashMap<>();
    takers.forEach(
        (host, groups) -> {
          Demand next =
              Collections.min(
                  groups,
                  Comparator.comparingDouble(g -> (double) dealt.getOrDefault(g, 0) / g.missing));
          dealt.merge(next, 1, Integer::sum);
          owners.put(host, next);
        });
    return owners;
  }

  private static AskPlan widen(Demand group, AskPlan plan, Predicate<String> mayAdd) {
    int most = Math.min(plan.count, Math.max(1, Planner.MAX_ROOM / plan.candidates.size()));
    Map<Candidate, Integer> rooms = new LinkedHashMap<>(plan.rooms);
    Map<String, Integer> rackRooms = new HashMap<>();
    for (Candidate candidate : plan.candidates) {
      int rackRoom =
          rackRooms.computeIfAbsent(candidate.host.rack, rack -> group.caps.rackRoom(rack, true));
      int room = Math.min(Math.min(candidate.free, most), rackRoom);
      if (room > 0 && mayAdd.test(candidate.host.key)) {
        rooms.put(candidate, room);
      }
    }
    if (rooms.size() == plan.rooms.size()) {
      return plan;
    }
    AskPlan wider = new AskPlan(plan.count, plan.candidates, rooms, rackRooms, 0, 0, 0);
    wider.widened = true;
    return wider;
  }
}

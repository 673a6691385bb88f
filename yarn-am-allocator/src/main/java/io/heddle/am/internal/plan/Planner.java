package io.heddle.am.internal.plan;

import io.heddle.am.internal.model.CapLimit;
import io.heddle.am.internal.model.Host;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import org.apache.hadoop.classification.InterfaceAudience;

/**
 * Turns a survey into one offer. Use each instance once.
 *
 * <p>An offer is wide where it can be: it names all free room and lets the scheduler choose. It is
 * exact, naming no more room than it asks for, where the choice matters: so that preferred hosts
 * are filled, groups that share a cap do not collide, and few busy hosts are reserved.
 */
@InterfaceAudience.Private
public final class Planner {
  /** Above this much room, a wide offer names less of each host's. */
  static final int MAX_ROOM = 100_000;

  private final Demand group;
  private final Survey survey;
  private final int patient;
  private final boolean reserve;
  private final Predicate<Host> passedOver;
  private final Predicate<Host> wantedByOthers;
  private final Map<Candidate, Integer> picked = new LinkedHashMap<>();
  private final Map<String, Integer> takenInRack = new HashMap<>();

  /**
   * Prepares to plan.
   *
   * @param patient how many missing containers may still wait for a preferred host
   * @param reserve whether busy hosts may be asked for
   * @param passedOver hosts that were offered in vain during this wait
   * @param wantedByOthers hosts that waiting groups with the same shared cap name
   */
  public Planner(
      Survey survey,
      int patient,
      boolean reserve,
      Predicate<Host> passedOver,
      Predicate<Host> wantedByOthers) {
    this.group = survey.group;
    this.survey = survey;
    this.patient = patient;
    this.reserve = reserve;
    this.passedOver = passedOver;
    this.wantedByOthers = wantedByOthers;
  }

  public AskPlan plan() {
    int missing = group.missing;
    boolean mayBeWide = group.rules.sharedCaps.isEmpty();
    List<Candidate> preferred = where(h -> isPreferred(h) && (patient > 0 || !passedOver.test(h)));
    if (mayBeWide && reach(preferred, CapLimit.NONE) >= missing) {
      return wide(preferred, missing, missing, 0);
    }
    int preferring = take(preferred, missing, c -> c.free, picked);
    int mayWait = Math.max(0, patient - preferring);
    int awaited =
        take(preferred, mayWait, c -> c.ceiling, reserve ? picked : new HashMap<>(picked));
    int absent =
        Math.min(mayWait - awaited, survey.cluster.unknownAmong(group.rules.preferred).size());
    int busy = reserve ? awaited : 0;
    int deferred = awaited - busy + absent;
    preferring += busy;

    int rest = missing - preferring - deferred;
    List<Candidate> others = where(h -> patient == 0 || !isPreferred(h));
    long reach = reach(others, CapLimit.NONE);
    if (mayBeWide && picked.isEmpty() && (reach >= rest || !reserve)) {
      return wide(others, (int) Math.min(rest, reach), 0, deferred);
    }
    others.sort(Comparator.comparingLong(Candidate::freeMemory).reversed());
    List<Candidate> firstChoice = new ArrayList<>(others);
    firstChoice.removeIf(c -> passedOver.test(c.host) || wantedByOthers.test(c.host));
    rest -= take(firstChoice, rest, c -> c.free, picked);
    rest -= take(others, rest, c -> c.free, picked);
    if (reserve) {
      int reserved = take(others, rest, c -> c.ceiling, picked);
      busy += reserved;
      rest -= reserved;
    }
    return new AskPlan(
        missing - deferred - rest, picked, Collections.emptyMap(), busy, preferring, deferred);
  }

  private boolean isPreferred(Host host) {
    return group.rules.preferred.covers(host.key, host.rack);
  }

  private List<Candidate> where(Predicate<Host> test) {
    return survey.candidates.stream()
        .filter(candidate -> test.test(candidate.host))
        .collect(Collectors.toCollection(ArrayList::new));
  }

  private int rackRoom(String rack) {
    return group.caps.rackRoom(rack, true) - takenInRack.getOrDefault(rack, 0);
  }

  private long reach(List<Candidate> hosts, int mostPerHost) {
    return Survey.reach(hosts, c -> Math.min(c.free, mostPerHost), this::rackRoom);
  }

  /** Takes up to a number of places, one from each host in turn, and returns how many it found. */
  private int take(
      List<Candidate> hosts,
      int wanted,
      ToIntFunction<Candidate> room,
      Map<Candidate, Integer> into) {
    int taken = 0;
    List<Candidate> open = hosts;
    while (taken < wanted && !open.isEmpty()) {
      List<Candidate> stillOpen = new ArrayList<>();
      for (Candidate candidate : open) {
        if (taken < wanted
            && into.getOrDefault(candidate, 0) < room.applyAsInt(candidate)
            && rackRoom(candidate.host.rack) > 0) {
          into.merge(candidate, 1, Integer::sum);
          takenInRack.merge(candidate.host.rack, 1, Integer::sum);
          stillOpen.add(candidate);
          taken++;
        }
      }
      open = stillOpen;
    }
    return taken;
  }

  private AskPlan wide(List<Candidate> hosts, int count, int preferring, int deferred) {
    int most = count;
    while (most > 1 && roomOf(hosts, most) > MAX_ROOM && reach(hosts, most / 2) >= count) {
      most /= 2;
    }
    Map<Candidate, Integer> rooms = new LinkedHashMap<>();
    Map<String, Integer> rackRooms = new HashMap<>();
    for (Candidate candidate : hosts) {
      int rackRoom = rackRooms.computeIfAbsent(candidate.host.rack, this::rackRoom);
      int room = Math.min(Math.min(candidate.free, most), rackRoom);
      if (room > 0) {
        rooms.put(candidate, room);
      }
    }
    return new AskPlan(count, rooms, rackRooms, 0, preferring, deferred);
  }

  private static long roomOf(List<Candidate> hosts, int mostPerHost) {
    return hosts.stream().mapToLong(c -> Math.min(c.free, mostPerHost)).sum();
  }
}

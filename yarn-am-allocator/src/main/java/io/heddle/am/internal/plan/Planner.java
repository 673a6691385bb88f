package io.heddle.am.internal.plan;

import io.heddle.am.internal.model.CapLimit;
import io.heddle.am.internal.model.Cluster;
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
 * Turns a survey into one offer.
 *
 * <p>An offer is wide where it can be: it names all free room and lets the scheduler choose. It is
 * exact, naming no more room than it asks for, where the choice matters: so that preferred hosts
 * are filled, groups that share a cap do not collide, and few busy hosts are reserved. Ranked
 * containers are asked for one by one, so only an exact offer keeps them under their caps.
 */
@InterfaceAudience.Private
public final class Planner {
  /** Above this much room, a wide offer names less of each host's. */
  static final int MAX_ROOM = 100_000;

  /** The room that a plan may use. */
  public enum Room {
    FREE,
    /** Also what the scheduler would have to reserve or preempt. */
    BUSY_TOO,
    /** What there would be with no other work. */
    IF_IDLE
  }

  /** How a plan chooses among hosts. */
  public enum Style {
    /** Leaves the choice to the scheduler where it can, and else spreads. */
    WIDE,
    /** One from each host in turn, the emptiest first. */
    SPREAD,
    /** Fills each host in turn, the fullest first. */
    PACK
  }

  private final Demand group;
  private final Survey survey;
  private final int patient;
  private final boolean reserve;
  private final List<Demand.Home> homes;
  private final Style style;
  private final Map<Candidate, Integer> picked = new LinkedHashMap<>();
  private final Map<String, Integer> takenInRack = new HashMap<>();

  private Planner(Survey survey, Room room, Style style) {
    this.group = survey.group;
    this.survey = survey;
    this.patient = room == Room.IF_IDLE ? 0 : group.patient;
    this.reserve = room == Room.BUSY_TOO;
    this.homes = room == Room.IF_IDLE ? Collections.emptyList() : group.homes;
    this.style = style;
  }

  /** Plans for as many of a group's missing containers as the claims of others leave room for. */
  public static AskPlan plan(Demand group, Cluster cluster, Claims claims, Room room, Style style) {
    return claims.whileUnderCaps(
        () ->
            new Planner(Survey.of(group, cluster, claims, room == Room.IF_IDLE), room, style)
                .plan());
  }

  private AskPlan plan() {
    int awaitedHomes = takeHomes();
    int returning = picked.values().stream().mapToInt(Integer::intValue).sum();
    int missing = group.missing - returning - awaitedHomes;
    boolean mayBeWide =
        style == Style.WIDE && group.rules.sharedCaps.isEmpty() && !group.rules.ranked;
    List<Candidate> preferred = where(h -> isPreferred(h) && (patient > 0 || !survey.isSilent(h)));
    if (mayBeWide && reach(preferred, CapLimit.NONE) >= missing) {
      return wide(preferred, missing, missing, 0);
    }
    int preferring = take(preferred, missing, c -> c.free, picked);
    int mayWait = Math.max(0, Math.min(missing, patient) - preferring);
    int awaited =
        take(preferred, mayWait, c -> c.ceiling, reserve ? picked : new HashMap<>(picked));
    int absent =
        Math.min(mayWait - awaited, survey.cluster.unknownAmong(group.rules.preferred).size());
    int busy = reserve ? awaited : 0;
    int deferred = awaited - busy + absent;
    preferring += busy;

    int rest = missing - preferring - deferred;
    Predicate<Host> isOther = h -> patient == 0 || !isPreferred(h);
    List<Candidate> answering = where(isOther.and(h -> !survey.isSilent(h)));
    if (mayBeWide && picked.isEmpty() && (!reserve || reach(answering, CapLimit.NONE) >= rest)) {
      List<Candidate> others = where(isOther);
      return wide(others, (int) Math.min(rest, reach(others, CapLimit.NONE)), 0, deferred);
    }
    answering.sort(
        Comparator.comparingLong(c -> style == Style.PACK ? c.freeMemory : -c.freeMemory));
    List<Candidate> firstChoice = new ArrayList<>(answering);
    firstChoice.removeIf(
        c -> group.namedByOthers.contains(c.host.key) || group.namedByOthers.contains(c.host.rack));
    rest -= take(firstChoice, rest, c -> c.free, picked);
    rest -= take(answering, rest, c -> c.free, picked);
    int reserved = reserve ? take(answering, rest, c -> c.ceiling, picked) : 0;
    busy += reserved;
    // A silent host may be dead or reserved, so it is named as well as a busy one, not instead.
    List<Candidate> silent = where(isOther.and(survey::isSilent));
    silent.sort(Comparator.comparing(c -> group.silent.getOrDefault(c.host.key, 0L)));
    rest = Math.max(0, rest - reserved - take(silent, rest, c -> c.free, picked));
    if (reserve) {
      int more = take(silent, rest, c -> c.ceiling, picked);
      busy += more;
      rest -= more;
    }
    return new AskPlan(
        returning + missing - deferred - rest,
        survey.candidates,
        picked,
        Collections.emptyMap(),
        busy,
        returning + preferring,
        awaitedHomes + deferred);
  }

  /**
   * Takes a place on each predecessor's host that has one, and returns how many wait for theirs.
   */
  private int takeHomes() {
    if (homes.isEmpty()) {
      return 0;
    }
    Map<String, List<Candidate>> byHost =
        survey.candidates.stream().collect(Collectors.groupingBy(c -> c.host.key));
    int awaited = 0;
    for (Demand.Home home : homes) {
      if ((home.patient || !group.silent.containsKey(home.host))
          && !group.failures.excludes(home.host, group.now)) {
        List<Candidate> host = byHost.getOrDefault(home.host, Collections.emptyList());
        awaited += take(host, 1, c -> c.free, picked) == 0 && home.patient ? 1 : 0;
      }
    }
    return awaited;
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

  /** Takes up to a number of places from the hosts in turn, and returns how many it found. */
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
        int turn = style == Style.PACK ? wanted : taken + 1;
        while (taken < Math.min(wanted, turn)
            && into.getOrDefault(candidate, 0) < room.applyAsInt(candidate)
            && rackRoom(candidate.host.rack) > 0) {
          into.merge(candidate, 1, Integer::sum);
          takenInRack.merge(candidate.host.rack, 1, Integer::sum);
          taken++;
        }
        if (taken == turn) {
          stillOpen.add(candidate);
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
    return new AskPlan(count, survey.candidates, rooms, rackRooms, 0, preferring, deferred);
  }

  private static long roomOf(List<Candidate> hosts, int mostPerHost) {
    return hosts.stream().mapToLong(c -> Math.min(c.free, mostPerHost)).sum();
  }
}

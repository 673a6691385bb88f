package io.heddle.am.internal.plan;

import io.heddle.am.internal.model.CapLimit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.classification.InterfaceAudience;

/** What one round asks for: a number of containers, and the room that they may take. */
@InterfaceAudience.Private
public final class AskPlan {
  public final int count;

  /** The room on each host. Empty for a plain ask, which any host may fill. */
  public final Map<Candidate, Integer> rooms;

  /** How many of the count have no free room, and rely on a reservation or on preemption. */
  public final int busy;

  /** How many containers are asked for on preferred hosts. */
  public final int preferring;

  /** How many containers are left out, to wait for preferred hosts. */
  public final int deferred;

  /** Whether this process gets a host's rack wrong, so that a strict ask is never granted. */
  public final boolean relaxed;

  /** All the hosts that the plan chose among. */
  public final List<Candidate> candidates;

  /** Whether it is an exact plan to which {@link Widening} has added other hosts. */
  public boolean widened;

  private final Map<String, Integer> rackRooms;

  AskPlan(
      int count,
      List<Candidate> candidates,
      Map<Candidate, Integer> rooms,
      Map<String, Integer> rackRooms,
      int busy,
      int preferring,
      int deferred) {
    this.count = count;
    this.candidates = candidates;
    this.rooms = rooms;
    this.rackRooms = rackRooms;
    this.busy = busy;
    this.preferring = preferring;
    this.deferred = deferred;
    this.relaxed = rooms.keySet().stream().anyMatch(c -> !c.host.rack.equals(c.host.localRack));
  }

  public static AskPlan plain(int count) {
    return new AskPlan(
        count, Collections.emptyList(), Collections.emptyMap(), Collections.emptyMap(), 0, 0, 0);
  }

  public boolean isPlain() {
    return rooms.isEmpty();
  }

  /** Returns whether it names the planner's own choice of free hosts, with no preference in it. */
  boolean isFreeChoice() {
    return !isPlain() && rackRooms.isEmpty() && busy + preferring + deferred == 0;
  }

  /**
   * Spells the offer as one request per container, which is all that AMRMClient takes.
   *
   * <p>The client counts a host once for each request that names it, and a rack once for each
   * request that names any of its hosts. So each rack's hosts are dealt over exactly as many
   * requests as the rack has room. Racks take their requests in turn, which leaves none empty.
   */
  public List<Request> requests() {
    List<Request> requests = new ArrayList<>(count);
    for (int i = 0; i < count; i++) {
      requests.add(new Request());
    }
    Map<String, List<Candidate>> byRack = new LinkedHashMap<>();
    for (Candidate candidate : rooms.keySet()) {
      byRack.computeIfAbsent(candidate.host.rack, rack -> new ArrayList<>()).add(candidate);
    }
    int first = 0;
    for (Map.Entry<String, List<Candidate>> rack : byRack.entrySet()) {
      int width = Math.min(count, rackRooms.getOrDefault(rack.getKey(), CapLimit.NONE));
      int dealt = 0;
      for (Candidate candidate : rack.getValue()) {
        int room = Math.min(width, rooms.getOrDefault(candidate, 0));
        for (int slot = 0; slot < room; slot++) {
          Request request = requests.get((first + dealt++ % width) % count);
          request.nodes.addAll(candidate.namesOf(slot));
          if (relaxed) {
            request.racks.add(rack.getKey());
            request.racks.add(candidate.host.localRack);
          }
        }
      }
      first = (first + Math.min(dealt, width)) % count;
    }
    return requests;
  }

  /** The places that one request names. */
  public static final class Request {
    public final List<String> nodes = new ArrayList<>();

    /**
     * In a relaxed offer, the nodes' racks. The client relaxes each rack that is named, so the
     * scheduler may use any host there, though it tries the named ones first. This process's own
     * names are among them, because the client refuses a rack that is both relaxed and strict.
     */
    public final Set<String> racks = new LinkedHashSet<>(2);
  }
}

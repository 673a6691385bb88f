package io.heddle.am;

import java.util.HashMap;
import java.util.Map;

/** A limit per host and per rack, and what counts against it: containers and open offers. */
final class Cap {
  static final int NONE = Integer.MAX_VALUE;

  final int perHost;
  final int perRack;
  final Tally held;

  /** The room that open offers name. Kept for shared caps, whose groups must not overlap. */
  final Tally offered;

  Cap(int perHost, int perRack, Reports reports) {
    this.perHost = perHost;
    this.perRack = perRack;
    this.held = new Tally(reports);
    this.offered = new Tally(reports);
  }

  /** Returns how many more containers a host may take, less open offers if those are counted. */
  int hostRoom(String host, boolean countOffers) {
    return room(perHost, held.onHost(host) + (countOffers ? offered.onHost(host) : 0));
  }

  int rackRoom(String rack, boolean countOffers) {
    return room(perRack, held.inRack(rack) + (countOffers ? offered.inRack(rack) : 0));
  }

  private static int room(int limit, int taken) {
    return limit == NONE ? NONE : Math.max(0, limit - taken);
  }

  /** Counts by host and rack. A host's rack may be learnt after its containers were counted. */
  static final class Tally {
    private final Reports reports;
    private final Map<String, Integer> byHost = new HashMap<>();
    private final Map<String, Integer> byRack = new HashMap<>();
    private int rackChangesSeen;

    Tally(Reports reports) {
      this.reports = reports;
    }

    void add(String host, int containers) {
      followRacks();
      add(byHost, host, containers);
      add(byRack, reports.rackOf(host), containers);
    }

    private static void add(Map<String, Integer> counts, String key, int containers) {
      counts.merge(key, containers, Integer::sum);
      counts.remove(key, 0);
    }

    int onHost(String host) {
      return byHost.getOrDefault(host, 0);
    }

    int inRack(String rack) {
      followRacks();
      return byRack.getOrDefault(rack, 0);
    }

    private void followRacks() {
      if (rackChangesSeen != reports.rackChanges()) {
        rackChangesSeen = reports.rackChanges();
        byRack.clear();
        byHost.forEach((host, containers) -> add(byRack, reports.rackOf(host), containers));
      }
    }
  }
}

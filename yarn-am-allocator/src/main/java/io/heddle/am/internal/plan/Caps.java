package io.heddle.am.internal.plan;

import io.heddle.am.internal.model.CapLimit;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.classification.InterfaceAudience;

/** All the caps that bind one group: its own and those it shares. */
@InterfaceAudience.Private
public final class Caps {
  private final Cap own;
  private final List<Cap> shared;
  private final List<Cap> all = new ArrayList<>();

  /** An earlier attempt's containers, whose groups may yet turn out to share a cap. */
  private final Tally survivors;

  private boolean sparing = true;

  public Caps(Cap own, List<Cap> shared, Tally survivors) {
    this.survivors = survivors;
    this.own = own;
    this.shared = shared;
    all.add(own);
    all.addAll(shared);
  }

  public int hostRoom(String host, boolean countOffers) {
    int room = CapLimit.NONE;
    for (Cap cap : all) {
      room = Math.min(room, spare(cap, cap.hostRoom(host, countOffers), survivors.onHost(host)));
    }
    return room;
  }

  public int rackRoom(String rack, boolean countOffers) {
    int room = CapLimit.NONE;
    for (Cap cap : all) {
      room = Math.min(room, spare(cap, cap.rackRoom(rack, countOffers), survivors.inRack(rack)));
    }
    return room;
  }

  private int spare(Cap cap, int room, int survivorsThere) {
    return sparing && !cap.equals(own) && room != CapLimit.NONE
        ? Math.max(0, room - survivorsThere)
        : room;
  }

  /** Returns whether places under the shared caps are being kept for survivors. */
  public boolean sparesSurvivors() {
    return sparing && !shared.isEmpty() && !survivors.hosts().isEmpty();
  }

  public void spareSurvivors(boolean spare) {
    sparing = spare;
  }

  /** Returns whether one more container fits. A survivor need leave no place to other survivors. */
  public boolean admit(String host, String rack, boolean survivor) {
    boolean before = sparing;
    sparing &= !survivor;
    boolean fits = hostRoom(host, false) > 0 && rackRoom(rack, false) > 0;
    sparing = before;
    return fits;
  }

  /** Returns the group's own containers on a host. */
  int heldOn(String host) {
    return own.held.onHost(host);
  }

  public void addHeld(String host, int containers) {
    all.forEach(cap -> cap.held.add(host, containers));
  }

  public void addOffered(String host, int containers) {
    shared.forEach(cap -> cap.offered.add(host, containers));
  }

  /** Returns words such as "1 per host and 3 per rack (shared)", or none if there is no cap. */
  public String describe() {
    List<String> parts = new ArrayList<>();
    for (Cap cap : all) {
      String suffix = shared.contains(cap) ? " (shared)" : "";
      if (cap.limit.perHost != CapLimit.NONE) {
        parts.add(cap.limit.perHost + " per host" + suffix);
      }
      if (cap.limit.perRack != CapLimit.NONE) {
        parts.add(cap.limit.perRack + " per rack" + suffix);
      }
    }
    return String.join(" and ", parts);
  }
}

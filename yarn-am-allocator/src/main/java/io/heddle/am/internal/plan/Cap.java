package io.heddle.am.internal.plan;

import io.heddle.am.internal.model.CapLimit;
import io.heddle.am.internal.model.Racks;
import org.apache.hadoop.classification.InterfaceAudience;

/** A limit per host and per rack, and what counts against it: containers and open offers. */
@InterfaceAudience.Private
public final class Cap {

  public final CapLimit limit;
  public final Tally held;

  /** The room that open offers name. Kept for shared caps, whose groups must not overlap. */
  final Tally offered;

  public Cap(CapLimit limit, Racks racks) {
    this.limit = limit;
    this.held = new Tally(racks);
    this.offered = new Tally(racks);
  }

  /** Returns how many more containers a host may take, less open offers if those are counted. */
  public int hostRoom(String host, boolean countOffers) {
    return room(limit.perHost, held.onHost(host) + (countOffers ? offered.onHost(host) : 0));
  }

  public int rackRoom(String rack, boolean countOffers) {
    return room(limit.perRack, held.inRack(rack) + (countOffers ? offered.inRack(rack) : 0));
  }

  private static int room(int limit, int taken) {
    return limit == CapLimit.NONE ? CapLimit.NONE : Math.max(0, limit - taken);
  }
}

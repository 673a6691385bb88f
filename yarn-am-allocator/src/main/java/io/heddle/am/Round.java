package io.heddle.am;

import java.util.HashMap;
import java.util.Map;

/**
 * One offer under an allocation request id of its own.
 *
 * <p>Its counts are never restated: a restated count crosses grants that are on their way, and the
 * scheduler then makes them again (YARN-1902). A round is only ever withdrawn whole.
 */
final class Round {
  final long id;
  final GroupSpec spec;
  final Offer offer;

  /** How many containers the group was missing when the round began. */
  final int missingAtStart;

  /** The offered room that has not been granted, by host. */
  final Map<String, Integer> unused = new HashMap<>();

  int granted;
  int accepted;

  /** The time and the heartbeat of the round's start or latest grant. */
  long activeAt;

  long activeAtBeat;

  Round(long id, GroupSpec spec, Offer offer, int missingAtStart) {
    this.id = id;
    this.spec = spec;
    this.offer = offer;
    this.missingAtStart = missingAtStart;
    offer.rooms.forEach((candidate, room) -> unused.put(candidate.host.key, room));
  }

  int outstanding() {
    return offer.count - granted;
  }
}

package io.heddle.am.internal.state;

import io.heddle.am.internal.model.Cluster;
import io.heddle.am.internal.plan.Candidate;
import io.heddle.am.internal.plan.Claims;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Watches a round on whose chosen hosts the scheduler gathers room, under the tag {@code
 * heddle.gang}. No grant comes until all do, so only the node reports show how that goes.
 */
final class Gathering {
  private static final long NEVER = Long.MAX_VALUE;

  private final GroupState group;
  private final Round round;
  private final AllocatorState allocator;
  private final boolean awaitsPreferredHosts;

  /** The least that free room could have given the group, and since when there has been more. */
  private long leastAttainable;

  private long roomierSince = NEVER;

  Gathering(GroupState group, Round round, AllocatorState allocator) {
    this.group = group;
    this.round = round;
    this.allocator = allocator;
    this.awaitsPreferredHosts =
        round.offer.busy > 0 && round.offer.preferring > 0 && group.patient() > 0;
    this.leastAttainable = group.outlook.attainable();
  }

  /** Takes in new reports, and returns whether to give the gathered room up and choose again. */
  boolean isInVain() {
    Cluster cluster = allocator.reports.cluster();
    return cluster != null
        && ((awaitsPreferredHosts && group.patient() == 0)
            || missesItsFreeRoom(cluster)
            || hasIdleRoomElsewhere());
  }

  /** Checks once, at the round's time-out, that the scheduler has taken the room that was free. */
  private boolean missesItsFreeRoom(Cluster cluster) {
    if (round.timedOut
        || allocator.now() - round.activeAt < allocator.timeouts.timeout(0)
        || !allocator.hasBeatSince(round.activeAtBeat + RoundController.BEATS_TO_ANSWER)) {
      return false;
    }
    round.timedOut = true;
    Map<String, Candidate> named = new HashMap<>();
    round.offer.rooms.keySet().forEach(candidate -> named.put(candidate.host.key, candidate));
    List<String> untouched = new ArrayList<>();
    for (Candidate candidate : group.rounds.replan(cluster, Claims.NONE).candidates) {
      Candidate earlier = named.get(candidate.host.key);
      if (earlier != null && earlier.free > 0 && !candidate.isFullerThan(earlier)) {
        untouched.add(candidate.host.key);
      }
    }
    group.rounds.noteSilence(untouched);
    // If all its hosts had room and the gang has not come, others have taken some of it.
    Gang gang = group.gang();
    return !untouched.isEmpty() || (gang != null && gang.isRacing());
  }

  private boolean hasIdleRoomElsewhere() {
    long attainable = group.outlook.attainable();
    if (round.offer.busy == 0 || attainable <= leastAttainable) {
      leastAttainable = attainable;
      roomierSince = NEVER;
      return false;
    }
    roomierSince = Math.min(roomierSince, allocator.now());
    return allocator.now() - roomierSince >= allocator.timeouts.idleRoom();
  }
}

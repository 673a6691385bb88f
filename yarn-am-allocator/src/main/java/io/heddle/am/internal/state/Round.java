package io.heddle.am.internal.state;

import io.heddle.am.internal.model.GroupRules;
import io.heddle.am.internal.model.RequestIds;
import io.heddle.am.internal.plan.AskPlan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.classification.InterfaceAudience;

/**
 * One offer, under an allocation request id that no recent round has had.
 *
 * <p>Its counts are never restated: a restated count crosses grants that are on their way, and the
 * scheduler then makes them again (YARN-1902). A round is only ever withdrawn whole.
 */
@InterfaceAudience.Private
public final class Round {
  public final long id;
  public final GroupRules rules;
  public final AskPlan offer;

  /** How many containers the group was missing when the round began. */
  final int missingAtStart;

  /** The offered room that has not been granted, by host. */
  final Map<String, Integer> unused = new HashMap<>();

  int granted;
  int accepted;

  /** Whether it has gone unanswered for its whole time-out. */
  boolean timedOut;

  /** Whether one of the hosts that left it unanswered may be reserved by another application. */
  boolean mayBeReserved;

  /** Whether it stands until the scheduler has gathered the application's gang. */
  boolean standing;

  /** Whether the RM has refused a heartbeat because of it. */
  public boolean refused;

  /** How many containers the group could have had when the round began. */
  long attainableAtStart;

  /** The time and the heartbeat of the round's start or latest grant. */
  long activeAt;

  long activeAtBeat;

  /** The rank of each request, if the group is ranked. */
  private final List<Integer> ranks;

  Round(long id, GroupRules rules, AskPlan offer, List<Integer> ranks, int missingAtStart) {
    this.ranks = ranks;
    this.id = id;
    this.rules = rules;
    this.offer = offer;
    this.missingAtStart = missingAtStart;
    offer.rooms.forEach((candidate, room) -> unused.put(candidate.host.key, room));
  }

  /** Returns the allocation request id of the offer's nth request. */
  public long idOf(int request) {
    return ranks.isEmpty() ? id : RequestIds.withRank(id, ranks.get(request));
  }

  int outstanding() {
    return offer.count - granted;
  }
}

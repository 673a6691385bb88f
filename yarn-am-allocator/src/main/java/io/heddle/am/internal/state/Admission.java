package io.heddle.am.internal.state;

import io.heddle.am.internal.model.CapLimit;
import io.heddle.am.internal.model.Grant;
import io.heddle.am.internal.model.GroupRules;

/** Decides which grants, and which containers of an earlier attempt, one group takes. */
final class Admission {
  private final GroupState group;
  private final GroupRules rules;
  private final AllocatorState allocator;

  /** How many containers earlier attempts have left to the group, adopted or not. */
  private int inherited;

  Admission(GroupState group, AllocatorState allocator) {
    this.group = group;
    this.rules = group.rules;
    this.allocator = allocator;
  }

  /** Returns whether the group needs a grant, and every rule allows it. */
  boolean accepts(Grant grant) {
    return group.rounds.issued(grant.round)
        && allocator.canLaunch(grant)
        && group.askable() > 0
        && group.rounds.isFullSize(grant)
        && allows(grant, false)
        && (!rules.ranked || (group.ranks.isFree(grant.rank) && group.ranks.isWanted(grant.rank)))
        && !group.restarts.isResting(group.placeOf(grant))
        && !allocator.isDraining(grant)
        && !group.failures.excludes(grant.host, allocator.now())
        && !group.rounds.bypassesPreference(grant)
        && !group.growth.takesNeededRoom(grant);
  }

  /**
   * Has the group adopt a running container of an earlier attempt, or releases it.
   *
   * @return false if that cannot be decided until node reports give the container's rack
   */
  boolean offerSurvivor(Grant grant) {
    boolean wanted = group.isActive() && hasPlaceFor(grant);
    // A group with nothing missing has no deadline that would end the wait.
    if (wanted
        && !canJudge(grant)
        && (group.missing() > 0 || !allocator.hasReportsSinceInheriting())) {
      return false;
    }
    inherited++;
    if (wanted && allows(grant, true)) {
      group.adopt(grant);
    } else {
      allocator.release(grant.id);
      allocator.effects.notAdopted(group, grant.container);
    }
    return true;
  }

  private boolean hasPlaceFor(Grant survivor) {
    int limit = group.sizing.limit();
    if (rules.ranked) {
      return group.ranks.isFree(survivor.rank)
          && (survivor.rank < limit || group.ranks.isWanted(survivor.rank))
          && (group.missing() > 0 || group.wanted() < limit);
    }
    // One that turns up after its replacement has started is no sign that the group had grown.
    return group.missing() > 0
        || (group.wanted() < limit && (inherited >= rules.count || rules.isElastic()));
  }

  boolean isRackKnown(Grant grant) {
    return !allocator.reports.racks.of(grant.host).isEmpty();
  }

  private boolean canJudge(Grant grant) {
    return isRackKnown(grant)
        || (group.caps.rackRoom("", false) == CapLimit.NONE
            && !rules.required.hasRacks()
            && !rules.excluded.hasRacks());
  }

  private boolean allows(Grant grant, boolean survivor) {
    String rack = allocator.reports.racks.of(grant.host);
    return group.isActive()
        && canJudge(grant)
        && rules.allows(grant.host, rack)
        && group.caps.admit(grant.host, rack, survivor);
  }
}

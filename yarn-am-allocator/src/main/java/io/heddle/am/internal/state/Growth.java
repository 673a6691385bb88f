package io.heddle.am.internal.state;

import io.heddle.am.internal.model.Grant;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * How much of its queue's headroom an elastic group may grow into. An ask beyond the headroom stays
 * with the scheduler, and takes the room of the next container that ends, whoever needs that.
 *
 * <p>A queue beyond its guarantee is told of one minimum allocation, however much it could have. So
 * while no one else needs any, the group tries one container more, and twice as many after each
 * success.
 */
final class Growth {
  private final GroupState group;
  private final AllocatorState allocator;
  private int trial = 1;

  /** How many containers the group has if the latest trial succeeds. */
  private int aim = Integer.MAX_VALUE;

  Growth(GroupState group, AllocatorState allocator) {
    this.group = group;
    this.allocator = allocator;
  }

  /** Returns the count to want next, where the hosts have room for this one. */
  int nextCount(int withRoom) {
    trial = group.held() >= aim ? Math.min(2 * trial, withRoom) : 1;
    Resource needed = neededFirst();
    int spare = spare(needed);
    boolean tries = needed.getMemorySize() == 0 && spare <= trial;
    int count = (int) Math.min(withRoom, withoutGrowth() + (tries ? trial : spare));
    aim = tries && count > group.held() ? count : Integer.MAX_VALUE;
    return count;
  }

  /** Takes back the asks for which others' needs have since left no headroom. */
  void giveWay() {
    Resource needed = group.missing() == 0 ? Resources.none() : neededFirst();
    if (needed.getMemorySize() > 0) {
      group.oweAtMost((int) Math.min(group.wanted(), withoutGrowth() + spare(needed)));
    }
  }

  /** Returns whether a grant, which the headroom already counts, has taken what another needs. */
  boolean takesNeededRoom(Grant grant) {
    boolean isGrowth =
        group.rules.ranked ? !group.ranks.isLost(grant.rank) : group.replacements.all().isEmpty();
    Resource needed = isGrowth && group.sizing.hasEnough() ? neededFirst() : Resources.none();
    return needed.getMemorySize() > 0 && allocator.headroomFor(needed) == 0;
  }

  private long withoutGrowth() {
    return Math.max(group.sizing.promised(), group.held() + group.ranks.lost());
  }

  private int spare(Resource needed) {
    return group.rules.isOpportunistic()
        ? Integer.MAX_VALUE
        : allocator.headroomFor(group.size(), needed);
  }

  /** Returns what the groups lack that could run, leaving growth aside. */
  private Resource neededFirst() {
    if (group.rules.isOpportunistic()) {
      return Resources.none();
    }
    Resource needed = Resource.newInstance(0, 0);
    for (GroupState other : allocator.groups()) {
      if (other.isActive()
          && !other.rules.isOpportunistic()
          && allocator.shareAPartition(group, other)
          && other.outlook.couldUseRoom(true)) {
        int count = other.sizing.hasEnough() ? other.ranks.lost() : other.missing();
        Resources.multiplyAndAddTo(needed, other.size(), count);
      }
    }
    return needed;
  }
}

package io.heddle.am.internal.state;

import io.heddle.am.internal.model.Grant;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.jspecify.annotations.Nullable;

/**
 * One group's containers that run on only until their successors have been launched. They count
 * against its caps, but not towards its count.
 */
final class Replacements {
  private final GroupState group;
  private final AllocatorState allocator;
  private final Map<ContainerId, Grant> leaving = new LinkedHashMap<>();

  /** How many containers the group had when the present moves began. */
  private int countBefore;

  Replacements(GroupState group, AllocatorState allocator) {
    this.group = group;
    this.allocator = allocator;
  }

  Collection<Grant> all() {
    return leaving.values();
  }

  IntStream ranks() {
    return all().stream().mapToInt(grant -> grant.rank);
  }

  @Nullable Grant get(ContainerId id) {
    return leaving.get(id);
  }

  void add(Grant grant) {
    countBefore = Math.max(leaving.isEmpty() ? 0 : countBefore, group.counted().size() + 1);
    leaving.put(grant.id, grant);
  }

  @Nullable Grant remove(ContainerId id) {
    return leaving.remove(id);
  }

  /** Returns whether a leaving container's successor is still to be handed over. */
  boolean awaitsSuccessor(Grant grant) {
    ContainerId holder = group.ranks.holderOf(grant.rank);
    return group.rules.ranked
        ? group.ranks.isWanted(grant.rank) && (holder == null || group.running(holder) == null)
        : target() > group.counted().size();
  }

  /**
   * Keeps a place for each rank's successor. In an elastic group another rank may have taken it.
   */
  void keepPlaces() {
    long awaited =
        all().stream().filter(this::awaitsSuccessor).map(grant -> grant.rank).distinct().count();
    if (group.rules.ranked && group.counted().size() + awaited > group.wanted()) {
      group.want(group.counted().size() + (int) awaited);
    }
  }

  /** Returns whether a container that has ended was a successor whose predecessor still runs. */
  boolean standsInFor(Grant ended) {
    return isStarting(ended.id)
        && (group.rules.ranked
            ? ranks().anyMatch(rank -> rank == ended.rank)
            : !leaving.isEmpty() && group.counted().size() + leaving.size() >= target());
  }

  /** An elastic group's growth may never come, so a move does not wait for it. */
  private int target() {
    return group.sizing.hasEnough() ? Math.min(countBefore, group.wanted()) : group.wanted();
  }

  /**
   * Returns those that the group can now do without. Containers that were lost are made up first.
   */
  List<Grant> relieved() {
    if (leaving.isEmpty()) {
      return Collections.emptyList();
    }
    if (group.rules.ranked) {
      return all().stream()
          .filter(grant -> !awaitsSuccessor(grant) && !isStarting(group.ranks.holderOf(grant.rank)))
          .collect(Collectors.toList());
    }
    long launched = group.counted().stream().filter(grant -> !isStarting(grant.id)).count();
    long spare = launched + leaving.size() - target();
    return all().stream().limit(Math.max(0, spare)).collect(Collectors.toList());
  }

  private boolean isStarting(@Nullable ContainerId id) {
    return id != null && allocator.effects.isStarting(group, id);
  }
}

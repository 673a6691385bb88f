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
        : group.wanted() > group.counted().size();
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
    long spare = launched + leaving.size() - group.wanted();
    return all().stream().limit(Math.max(0, spare)).collect(Collectors.toList());
  }

  private boolean isStarting(@Nullable ContainerId id) {
    return id != null && allocator.effects.isStarting(group, id);
  }
}

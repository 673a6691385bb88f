package io.heddle.am.internal.state;

import io.heddle.am.internal.model.Grant;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.jspecify.annotations.Nullable;

/** One group's grants that wait for the rest of its gang, oldest first. */
final class HeldBack {
  private static final long NEVER = Long.MAX_VALUE;

  private final Map<ContainerId, Grant> grants = new LinkedHashMap<>();
  private final Consumer<Grant> release;
  private long firstExpiry = NEVER;

  HeldBack(Consumer<Grant> release) {
    this.release = release;
  }

  int size() {
    return grants.size();
  }

  void add(Grant grant) {
    grants.put(grant.id, grant);
    firstExpiry = Math.min(firstExpiry, grant.usableUntil);
  }

  @Nullable Grant remove(ContainerId id) {
    return grants.remove(id);
  }

  void handAllTo(Consumer<Grant> taker) {
    grants.values().forEach(taker);
    grants.clear();
    firstExpiry = NEVER;
  }

  void drop(Predicate<Grant> unusable) {
    firstExpiry = NEVER;
    for (Iterator<Grant> each = grants.values().iterator(); each.hasNext(); ) {
      Grant grant = each.next();
      if (unusable.test(grant)) {
        each.remove();
        release.accept(grant);
      } else {
        firstExpiry = Math.min(firstExpiry, grant.usableUntil);
      }
    }
  }

  void dropExpired(long now) {
    if (now >= firstExpiry) {
      drop(grant -> now >= grant.usableUntil);
    }
  }
}

package io.heddle.rm.walk;

import io.heddle.rm.select.Miss;
import io.heddle.rm.select.RequestState;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.jspecify.annotations.Nullable;

/** The applications and asks that got nothing in one lane. */
@InterfaceAudience.Private
public final class Sleepers {
  private final IdentityHashMap<FiCaSchedulerApp, Turn> applications = new IdentityHashMap<>();
  private final IdentityHashMap<FiCaSchedulerApp, Map<RequestState, Miss>> asks =
      new IdentityHashMap<>();
  private final Map<String, Set<FiCaSchedulerApp>> byTag = new HashMap<>();
  private final IdentityHashMap<FiCaSchedulerApp, Set<String>> tagsOf = new IdentityHashMap<>();

  private boolean anyFiltered;

  /** Why an ask is asleep; null if it is not. */
  public @Nullable Miss of(FiCaSchedulerApp app, RequestState ask, long now) {
    Map<RequestState, Miss> own = asks.get(app);
    Miss miss = own == null ? null : own.get(ask);
    if (own == null || miss == null || !miss.sleep.isOver(now)) {
      return miss;
    }
    own.remove(ask);
    return null;
  }

  /**
   * Puts an ask to sleep. A container with one of the {@code tags} that starts or ends wakes it.
   */
  public void add(FiCaSchedulerApp app, RequestState ask, Miss miss, Set<String> tags) {
    anyFiltered |= ask.filtered;
    asks.computeIfAbsent(app, none -> new HashMap<>(2)).put(ask, miss);
    for (String tag : tags) {
      byTag.computeIfAbsent(tag, none -> new HashSet<>()).add(app);
      tagsOf.computeIfAbsent(app, none -> new HashSet<>()).add(tag);
    }
  }

  /** The latest turn of an application whose asks are all still asleep; null for any other. */
  @Nullable Turn lastTurnOf(FiCaSchedulerApp app, long now) {
    Turn last = applications.get(app);
    if (last == null || !last.sleep.isOver(now)) {
      return last;
    }
    applications.remove(app);
    return null;
  }

  void add(FiCaSchedulerApp app, Turn turn) {
    applications.put(app, turn);
  }

  /** Gives an application its next turn, and a search to its asks: all, or the filtered ones. */
  void wake(FiCaSchedulerApp app, boolean asksToo) {
    applications.remove(app);
    Map<RequestState, Miss> own = asksToo || !anyFiltered ? null : asks.get(app);
    if (own != null) {
      own.keySet().removeIf(ask -> ask.filtered);
    } else if (asksToo) {
      asks.remove(app);
      Set<String> tags = tagsOf.isEmpty() ? null : tagsOf.remove(app);
      if (tags != null) {
        tags.forEach(
            tag ->
                byTag.computeIfPresent(
                    tag, (same, apps) -> apps.remove(app) && apps.isEmpty() ? null : apps));
      }
    }
  }

  List<FiCaSchedulerApp> watching(String tag) {
    return new ArrayList<>(byTag.getOrDefault(tag, Collections.emptySet()));
  }
}

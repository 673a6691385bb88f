package io.heddle.rm.queues;

import static java.util.Objects.requireNonNull;

import io.heddle.rm.placement.AskState;
import io.heddle.rm.placement.Wait;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.jspecify.annotations.Nullable;

/** The applications and asks that got nothing in one traversal. */
@InterfaceAudience.Private
public final class Sleepers {
  private final IdentityHashMap<FiCaSchedulerApp, Turn> applications = new IdentityHashMap<>();
  private final IdentityHashMap<FiCaSchedulerApp, Map<AskState, Wait>> asks =
      new IdentityHashMap<>();
  private final Map<String, Set<FiCaSchedulerApp>> byTag = new HashMap<>();
  private final IdentityHashMap<FiCaSchedulerApp, Set<String>> tagsOf = new IdentityHashMap<>();

  private boolean anyFiltered;

  /** What an ask was put to sleep with, if anything. Once that is over, it must be removed. */
  public @Nullable Wait of(FiCaSchedulerApp app, AskState ask) {
    Map<AskState, Wait> own = asks.get(app);
    return own == null ? null : own.get(ask);
  }

  public void remove(FiCaSchedulerApp app, AskState ask) {
    requireNonNull(asks.get(app)).remove(ask);
  }

  /**
   * Puts an ask to sleep. A container with one of the {@code tags} that starts or ends wakes it.
   */
  public void add(FiCaSchedulerApp app, AskState ask, Wait wait, Set<String> tags) {
    anyFiltered |= wait.endsWithOwnContainers;
    asks.computeIfAbsent(app, none -> new HashMap<>(2)).put(ask, wait);
    for (String tag : tags) {
      byTag.computeIfAbsent(tag, none -> new HashSet<>()).add(app);
      tagsOf.computeIfAbsent(app, none -> new HashSet<>()).add(tag);
    }
  }

  /** The latest turn of an application whose asks are all still asleep; null for any other. */
  @Nullable Turn lastTurnOf(FiCaSchedulerApp app, long now) {
    Turn last = applications.get(app);
    if (last == null || !last.wake.isMet(now)) {
      return last;
    }
    applications.remove(app);
    return null;
  }

  void add(FiCaSchedulerApp app, Turn turn) {
    applications.put(app, turn);
  }

  /**
   * Gives an application its next turn, and a new search to all its asks, or only to those that its
   * own containers bear on.
   */
  void wake(FiCaSchedulerApp app, boolean asksToo) {
    applications.remove(app);
    Map<AskState, Wait> own = asksToo || !anyFiltered ? null : asks.get(app);
    if (own != null) {
      own.values().removeIf(wait -> wait.endsWithOwnContainers);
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

  /** Wakes the asks whose waits {@code end}, and their applications. */
  void wakeIf(Predicate<Wait> end) {
    asks.forEach(
        (app, own) -> {
          if (own.values().removeIf(end)) {
            applications.remove(app);
          }
        });
  }

  List<FiCaSchedulerApp> watching(String tag) {
    return new ArrayList<>(byTag.getOrDefault(tag, Collections.emptySet()));
  }
}

package io.heddle.opportunistic.rm;

import io.heddle.opportunistic.settings.OpportunisticSettings;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.jspecify.annotations.Nullable;

/** The latest registered attempt of each running application, and the caps. Thread-safe. */
final class Attempts {
  private final RMContext context;
  private final CapacityScheduler scheduler;
  private final int applicationCap;
  private final int userCap;
  private final ConcurrentMap<ApplicationId, Attempt> byApplication = new ConcurrentHashMap<>();
  private final ConcurrentMap<String, Set<ApplicationId>> byUser = new ConcurrentHashMap<>();
  private int pruneAtSize;

  Attempts(RMContext context, CapacityScheduler scheduler, OpportunisticSettings settings) {
    this.context = context;
    this.scheduler = scheduler;
    this.applicationCap = settings.get(OpportunisticSettings.MAX_CONTAINERS_PER_APPLICATION);
    this.userCap = settings.get(OpportunisticSettings.MAX_CONTAINERS_PER_USER);
  }

  synchronized Attempt register(ApplicationAttemptId id, String user) {
    // An AM that dies never says so. Looking whenever the map has doubled keeps the cost constant.
    if (byApplication.size() >= pruneAtSize) {
      prune();
      pruneAtSize = 2 * byApplication.size() + 1;
    }
    Attempt attempt = get(id);
    if (attempt == null) {
      attempt = new Attempt(id, user, context.getEpoch());
      byApplication.put(id.getApplicationId(), attempt);
      byUser
          .computeIfAbsent(user, unused -> ConcurrentHashMap.newKeySet())
          .add(id.getApplicationId());
    }
    return attempt;
  }

  @Nullable Attempt get(ApplicationAttemptId id) {
    Attempt attempt = byApplication.get(id.getApplicationId());
    return attempt != null && attempt.id.equals(id) ? attempt : null;
  }

  /** The containers that wait in all interceptors. */
  synchronized long waiting() {
    prune();
    return byApplication.values().stream().mapToLong(attempt -> attempt.waiting.waiting()).sum();
  }

  /**
   * How many more containers the caps allow. It counts the scheduler's own records, so containers
   * that were recovered, demoted or granted by Hadoop's allocator count too.
   */
  int allowance(Attempt attempt) {
    return Math.max(0, Math.min(leftToApplication(attempt), leftToUser(attempt)));
  }

  /** The keys of the caps that an attempt has reached, with values that allow what it waits for. */
  Map<String, String> capsReached(Attempt attempt) {
    Map<String, String> raised = new TreeMap<>();
    long waiting = attempt.waiting.waiting();
    int left = leftToApplication(attempt);
    if (left <= 0) {
      raised.put(
          OpportunisticSettings.MAX_CONTAINERS_PER_APPLICATION.key(),
          Long.toString(waiting + applicationCap - left));
    }
    left = leftToUser(attempt);
    if (left <= 0) {
      raised.put(
          OpportunisticSettings.MAX_CONTAINERS_PER_USER.key(),
          Long.toString(waiting + userCap - left));
    }
    return raised;
  }

  private int leftToApplication(Attempt attempt) {
    return applicationCap == Integer.MAX_VALUE ? applicationCap : applicationCap - held(attempt);
  }

  private int leftToUser(Attempt attempt) {
    int left = userCap;
    if (userCap != Integer.MAX_VALUE) {
      for (ApplicationId application : byUser.getOrDefault(attempt.user, Collections.emptySet())) {
        Attempt other = byApplication.get(application);
        left -= other == null ? 0 : held(other);
      }
    }
    return left;
  }

  private int held(Attempt attempt) {
    // This is the application's current attempt, which inherits any containers that were kept.
    SchedulerApplicationAttempt current = scheduler.getApplicationAttempt(attempt.id);
    int held = 0;
    if (current != null) {
      for (RMContainer container : current.getLiveContainers()) {
        held += container.getExecutionType() == ExecutionType.OPPORTUNISTIC ? 1 : 0;
      }
    }
    return held;
  }

  private void prune() {
    for (Attempt attempt : byApplication.values()) {
      ApplicationId application = attempt.id.getApplicationId();
      if (!context.getRMApps().containsKey(application)
          || context.getRMApps().get(application).isAppInCompletedStates()) {
        byApplication.remove(application);
        byUser.computeIfPresent(
            attempt.user, (unused, own) -> own.remove(application) && own.isEmpty() ? null : own);
      }
    }
  }
}

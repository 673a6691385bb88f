package io.heddle.rm.queues;

import io.heddle.rm.hadoop.QueueGetters;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.placement.Advice;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * Works out the changes that would have preemption take room back in one partition. It remembers
 * who is over their guarantee, so it serves one survey.
 */
@InterfaceAudience.Private
public final class PreemptionAdvice {
  private static final String MARGIN =
      CapacitySchedulerConfiguration.PREEMPTION_MAX_IGNORED_OVER_CAPACITY;

  private final Limits limits;
  private final Configuration conf;
  private final int types;
  private final double margin;
  private final List<CSQueue> overGuarantee;

  PreemptionAdvice(Limits limits, CapacityScheduler scheduler) {
    this.limits = limits;
    this.conf = scheduler.getConfiguration();
    this.types = Amounts.typesOf(scheduler.getResourceCalculator());
    this.margin =
        conf.getDouble(
            MARGIN, CapacitySchedulerConfiguration.DEFAULT_PREEMPTION_MAX_IGNORED_OVER_CAPACITY);
    this.overGuarantee = overGuaranteeBelow(scheduler.getRootQueue());
  }

  /** For a leaf that is owed a container of this size; null if preemption would act, or cannot. */
  public @Nullable Advice forLeaf(CSQueue leaf, Resource size, boolean preempts) {
    Map<String, String> changes = new LinkedHashMap<>();
    if (!preempts) {
      changes.put(YarnConfiguration.RM_SCHEDULER_ENABLE_MONITORS, "true");
    }
    if (conf.getBoolean(CapacitySchedulerConfiguration.PREEMPTION_OBSERVE_ONLY, false)) {
      changes.put(CapacitySchedulerConfiguration.PREEMPTION_OBSERVE_ONLY, "false");
    }
    Map<String, String> toReachADebtor =
        debtorsOf(size).stream()
            .map(this::toReach)
            .min(Comparator.comparingInt(Map::size))
            .orElse(null);
    UsersManager users = (UsersManager) leaf.getAbstractUsersManager();
    if (toReachADebtor != null) {
      changes.putAll(toReachADebtor);
    } else if (users.getUsers().size() < 2 || QueueGetters.leastUserShare(users) >= 1) {
      return null;
    } else if (!conf.getBoolean(
        CapacitySchedulerConfiguration.INTRAQUEUE_PREEMPTION_ENABLED, false)) {
      changes.put(CapacitySchedulerConfiguration.INTRAQUEUE_PREEMPTION_ENABLED, "true");
    }
    return Advice.ofAll(changes, preempts ? Advice.Effect.NEXT_CONTAINER : Advice.Effect.RESTART);
  }

  /**
   * The leaves that hold too much of a type that the partition lacks. Where it lacks none, the room
   * is only scattered, and a small surplus is not what keeps it.
   */
  private List<CSQueue> debtorsOf(Resource size) {
    Resource unused = limits.unused();
    Resource lacking = Resources.subtract(size, unused);
    Predicate<CSQueue> owes =
        limits.fits(size, unused)
            ? queue -> !isSpared(queue, margin)
            : queue ->
                shareAType(
                    lacking, Resources.subtract(limits.running(queue), limits.guarantee(queue)));
    return overGuarantee.stream().filter(owes).collect(Collectors.toList());
  }

  private boolean shareAType(Resource one, Resource other) {
    return IntStream.range(0, types)
        .anyMatch(type -> Amounts.of(one, type) > 0 && Amounts.of(other, type) > 0);
  }

  /** What must change before preemption takes from a leaf. */
  private Map<String, String> toReach(CSQueue debtor) {
    Map<String, String> changes = new LinkedHashMap<>();
    String exemption = exemptionOf(debtor);
    if (exemption != null) {
      changes.put(exemption, "false");
    }
    if (isSpared(debtor, margin)) {
      changes.put(MARGIN, "0");
    }
    return changes;
  }

  private List<CSQueue> overGuaranteeBelow(CSQueue queue) {
    if (queue.getChildQueues() != null) {
      return queue.getChildQueues().stream()
          .flatMap(child -> overGuaranteeBelow(child).stream())
          .collect(Collectors.toList());
    }
    return isSpared(queue, 0) ? Collections.emptyList() : Collections.singletonList(queue);
  }

  private boolean isSpared(CSQueue leaf, double ignoredSurplus) {
    return !limits.isBelow(
        Resources.multiply(limits.guarantee(leaf), 1 + ignoredSurplus), limits.running(leaf));
  }

  /** The key that exempts a queue from preemption, if one does. */
  private @Nullable String exemptionOf(@Nullable CSQueue queue) {
    if (queue == null) {
      return null;
    }
    String key = QueueKeys.of(queue, "disable_preemption");
    return conf.get(key) == null
        ? exemptionOf(queue.getParent())
        : conf.getBoolean(key, false) ? key : null;
  }
}

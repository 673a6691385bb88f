package io.heddle.rm.queues;

import static java.util.Objects.requireNonNull;

import io.heddle.rm.config.SchedulerSettings;
import io.heddle.rm.hadoop.QueueGetters;
import io.heddle.rm.placement.Advice;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.WeakHashMap;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/** Works out the values that would lift one partition's {@link Limits}, and that Hadoop accepts. */
@InterfaceAudience.Private
public final class LimitAdvice {

  private static final String USERS = "user-settings.";

  /** By default, preemption spares a queue that is over its guarantee by less. */
  private static final double IGNORED_SURPLUS = 1.1;

  /** Finding these keys takes a look at all others, and a refresh brings a new configuration. */
  private static final Map<Configuration, Map<String, String>> WEIGHTS =
      Collections.synchronizedMap(new WeakHashMap<>());

  private final Limits limits;
  private final Configuration conf;

  LimitAdvice(Limits limits, Configuration conf) {
    this.limits = limits;
    this.conf = conf;
  }

  /** So that an application's queue, or one above it, may hold all that is asked for there. */
  Advice onMaximum(CSQueue queue, FiCaSchedulerApp app) {
    if (!limits.partition.isEmpty()
        && limits.maximum(queue).getMemorySize() == 0
        && hasNoShare((CSQueue) app.getQueue())) {
      return onShareOfPartition((CSQueue) app.getQueue());
    }
    Resource needed =
        Resources.add(
            Resources.add(limits.used(queue), askedOf(queue)), queue.getMinimumAllocation());
    Resource fixed = fixedMaximumOf(queue);
    String key = QueueKeys.of(queue, limits.partition, "maximum-capacity");
    if (fixed.getMemorySize() == 0) {
      CSQueue parent = queue.getParent();
      return Advice.set(
          key,
          Math.min(
              100,
              percentOf(
                  needed, parent.getParent() == null ? limits.size() : limits.maximum(parent))));
    }
    // Hadoop refuses a maximum above a parent's.
    Resource raised = Resources.componentwiseMax(fixed, needed);
    Map<String, String> parents = new TreeMap<>();
    for (CSQueue above = queue.getParent(); above.getParent() != null; above = above.getParent()) {
      if (fixedMaximumOf(above).getMemorySize() > 0
          && !Resources.fitsIn(raised, fixedMaximumOf(above))) {
        parents.put(
            QueueKeys.of(above, limits.partition, "maximum-capacity"),
            amounts(Resources.componentwiseMax(raised, fixedMaximumOf(above))));
      }
    }
    return Advice.set(key, amounts(raised)).with(parents);
  }

  /** {@code shared} is whether other users keep the limit below what one alone could have. */
  @Nullable Advice onUserLimit(FiCaSchedulerApp app, boolean shared) {
    CSQueue queue = (CSQueue) app.getQueue();
    UsersManager users = Limits.usersOf(app);
    if (shared
        || limits.isBelow(
            limits.userLimit(app, SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY),
            limits.userCeiling(app))) {
      // Hadoop refuses a percentage that, times any user's weight, is over 100.
      int most = (int) (100 / heaviestIn(queue));
      return most > 100 * QueueGetters.leastUserShare(users) + 1
          ? Advice.set(QueueKeys.of(queue, "minimum-user-limit-percent"), most)
          : onWeight(app);
    } else if (limits.isUserBoundByMaximum(app) || Limits.weightOf(app) <= 0) {
      return onWeight(app);
    }
    Resource base =
        Resources.componentwiseMax(limits.guarantee(queue), queue.getMinimumAllocation());
    double times =
        limits.largestShare(Resources.add(limits.usedByUser(app), askedOf(queue)), base)
            / Limits.weightOf(app);
    return onFactor(queue, times, users);
  }

  /** So that a leaf admits masters that hold this much in all. */
  public @Nullable Advice onMasters(CSQueue leaf, Resource needed) {
    Resource guarantee = limits.guarantee(leaf);
    if (limits.size().getMemorySize() == 0) {
      return null;
    } else if (guarantee.getMemorySize() == 0) {
      return hasNoShare(leaf) ? onShareOfPartition(leaf) : onTinyShare(leaf);
    }
    // No percentage is enough of a guarantee that lacks some type altogether.
    return hasSomeOfEach(guarantee, needed)
        ? Advice.set(
            QueueKeys.of(leaf, limits.partition, "maximum-am-resource-percent"),
            BigDecimal.valueOf(percentOf(needed, guarantee) + 1, 2))
        : onTinyShare(leaf);
  }

  private boolean hasSomeOfEach(Resource guarantee, Resource needed) {
    return limits.fits(needed, Resources.multiply(guarantee, 1e6));
  }

  /** Only a weight can grow without a sibling's share being lowered. */
  private Advice onTinyShare(CSQueue leaf) {
    BigDecimal largest =
        leaf.getParent().getChildQueues().stream()
            .map(this::shareOf)
            .reduce(BigDecimal.ZERO, BigDecimal::max);

    return Advice.set(
        capacityKey(leaf),
        isWeighed(leaf) && largest.compareTo(shareOf(leaf).max(BigDecimal.ONE)) > 0
            ? plain(largest) + "w"
            : null,
        Advice.Effect.REFRESH);
  }

  /** Likewise for one user's, of whom each may have at least an equal part. */
  public @Nullable Advice onMastersOfUser(FiCaSchedulerApp app, Resource needed) {
    CSQueue leaf = (CSQueue) app.getQueue();
    UsersManager users = Limits.usersOf(app);
    double part = Math.min(1, Limits.weightOf(app)) / Math.max(1.0, users.getUsers().size());
    if (users.getUserLimitFactor() < 0 || !hasSomeOfEach(limits.guarantee(leaf), needed)) {
      return onMasters(leaf, Resources.multiply(needed, 1 / part));
    }
    double percent = leaf.getQueueCapacities().getMaxAMResourcePercentage(limits.partition);
    return onFactor(
        leaf,
        limits.largestShare(needed, limits.guarantee(leaf)) / Math.max(percent * part, 1e-6),
        users);
  }

  /** So that a leaf's masters leave room for tasks; null if it would admit fewer already. */
  public @Nullable Advice onFewerMasters(CSQueue leaf) {
    if (!limits.fits(
        leaf.getQueueResourceUsage().getAMUsed(limits.partition),
        leaf.getQueueResourceUsage().getAMLimit(limits.partition))) {
      return null;
    }
    String own = QueueKeys.of(leaf, limits.partition, "maximum-am-resource-percent");
    double half =
        Math.min(1, leaf.getQueueCapacities().getMaxAMResourcePercentage(limits.partition)) / 2;
    return Advice.set(
        conf.get(own) != null
            ? own
            : CapacitySchedulerConfiguration.MAXIMUM_APPLICATION_MASTERS_RESOURCE_PERCENT,
        BigDecimal.valueOf(Math.max(1, Math.round(100 * half)), 2),
        Advice.Effect.NEXT_APPLICATION);
  }

  /**
   * So that a leaf is owed one more container, and comes before a queue that holds enough; null if
   * none does.
   */
  public @Nullable Advice onGuarantee(CSQueue leaf, Resource size) {
    Resource needed =
        Resources.add(Resources.add(limits.used(leaf), size), leaf.getMinimumAllocation());
    Advice advice = onGuarantee(leaf, needed, size);
    // A parent's guarantee grows with its children's in proportion.
    double times = limits.largestShare(needed, limits.guarantee(leaf));
    for (CSQueue queue = leaf.getParent();
        advice == null && queue.getParent() != null;
        queue = queue.getParent()) {
      advice =
          onGuarantee(
              queue, Resources.multiply(limits.guarantee(queue), Math.min(times, 1e6)), size);
    }
    return advice;
  }

  /**
   * Large asks pay for this, and their room goes to another unless the application's queue is owed
   * it.
   */
  public @Nullable Advice onReservations(FiCaSchedulerApp app, Resource size) {
    CSQueue leaf = (CSQueue) app.getQueue();
    return limits.fits(Resources.add(limits.used(leaf), size), limits.guarantee(leaf))
        ? Advice.set(SchedulerSettings.PREFIX + "reservations.max-per-application", 0)
        : null;
  }

  /** The leaves that hold more than preemption would leave them. */
  List<CSQueue> debtorsBelow(CSQueue queue) {
    if (queue.getChildQueues() != null) {
      return queue.getChildQueues().stream()
          .flatMap(child -> debtorsBelow(child).stream())
          .collect(Collectors.toList());
    }
    return limits.fits(
            limits.running(queue), Resources.multiply(limits.guarantee(queue), IGNORED_SURPLUS))
        ? Collections.emptyList()
        : Collections.singletonList(queue);
  }

  /** So that preemption takes room back for a leaf that is owed it; null if it would, or cannot. */
  public @Nullable Advice onPreemption(CSQueue leaf, List<CSQueue> debtors, boolean preempts) {
    Map<String, String> changes = new LinkedHashMap<>();
    if (!preempts) {
      changes.put(YarnConfiguration.RM_SCHEDULER_ENABLE_MONITORS, "true");
    }
    if (conf.getBoolean(CapacitySchedulerConfiguration.PREEMPTION_OBSERVE_ONLY, false)) {
      changes.put(CapacitySchedulerConfiguration.PREEMPTION_OBSERVE_ONLY, "false");
    }
    UsersManager users = (UsersManager) leaf.getAbstractUsersManager();
    if (debtors.isEmpty()
        && (users.getUsers().size() < 2 || QueueGetters.leastUserShare(users) >= 1)) {
      return null;
    } else if (debtors.isEmpty()
        && !conf.getBoolean(CapacitySchedulerConfiguration.INTRAQUEUE_PREEMPTION_ENABLED, false)) {
      changes.put(CapacitySchedulerConfiguration.INTRAQUEUE_PREEMPTION_ENABLED, "true");
    } else if (!debtors.isEmpty() && debtors.stream().allMatch(one -> exemptionOf(one) != null)) {
      changes.put(requireNonNull(exemptionOf(debtors.get(0))), "false");
    }
    String first = changes.keySet().stream().findFirst().orElse(null);
    return first == null
        ? null
        : Advice.set(
                first,
                changes.remove(first),
                preempts ? Advice.Effect.NEXT_CONTAINER : Advice.Effect.RESTART)
            .with(changes);
  }

  /** The key that exempts a queue from preemption, if one does. */
  private @Nullable String exemptionOf(@Nullable CSQueue queue) {
    String key = queue == null ? "" : QueueKeys.of(queue, "disable_preemption");
    return queue == null
        ? null
        : conf.get(key) == null
            ? exemptionOf(queue.getParent())
            : conf.getBoolean(key, false) ? key : null;
  }

  private @Nullable Advice onGuarantee(CSQueue queue, Resource needed, Resource size) {
    CSQueue parent = queue.getParent();
    Resource whole = limits.guarantee(parent);
    CSQueue donor =
        parent.getChildQueues().stream()
            .filter(one -> !one.equals(queue) && !QueueKeys.isOnDemand(one))
            .max(Comparator.comparingDouble(one -> limits.largestShare(limits.running(one), whole)))
            .orElse(null);
    if (donor == null
        || QueueKeys.isOnDemand(queue)
        || whole.getMemorySize() == 0
        || !limits.fits(needed, limits.maximum(queue))) {
      return null;
    }
    long percent = percentOf(needed, whole);
    double own = 100 * limits.largestShare(limits.guarantee(queue), whole);
    double left = 100 * limits.largestShare(limits.guarantee(donor), whole) - (percent - own);
    if (percent <= own
        || left < 1
        || 100 * limits.largestShare(Resources.subtract(limits.running(donor), size), whole)
            < left) {
      return null;
    }
    String key = capacityKey(queue);
    String present = conf.getTrimmed(key, "0");
    String theirs = conf.getTrimmed(capacityKey(donor), "0");
    if (present.startsWith("[") || theirs.startsWith("[") || own == 0) {
      return Advice.set(key, null, Advice.Effect.NEXT_CONTAINER);
    } // Percentages and weights alike keep their sum.
    String unit = present.endsWith("w") ? "w" : "";
    BigDecimal more =
        BigDecimal.valueOf(numberIn(present).doubleValue() * (percent / own - 1))
            .setScale(1, RoundingMode.CEILING);
    return Advice.set(key, plain(numberIn(present).add(more)) + unit, Advice.Effect.NEXT_CONTAINER)
        .with(
            Collections.singletonMap(
                capacityKey(donor),
                plain(numberIn(theirs).subtract(more).max(BigDecimal.ZERO)) + unit));
  }

  /**
   * Each queue from the root down that has no share takes all, or half of its largest sibling's.
   */
  private Advice onShareOfPartition(CSQueue leaf) {
    String usual = conf.getTrimmed(QueueKeys.of(leaf, "capacity"), "");
    if (usual.startsWith("[")) {
      return Advice.set(capacityKey(leaf), null, Advice.Effect.REFRESH);
    }
    Map<String, String> values = new TreeMap<>();
    for (CSQueue queue = leaf; queue != null; queue = queue.getParent()) {
      if (shareOf(queue).signum() > 0) {
        continue;
      }
      CSQueue largest =
          queue.getParent() == null || QueueKeys.isOnDemand(queue)
              ? queue
              : Collections.max(
                  queue.getParent().getChildQueues(), Comparator.comparing(this::shareOf));
      if (queue.getParent() != null && isWeighed(queue)) {
        values.put(capacityKey(queue), plain(shareOf(largest).max(BigDecimal.ONE)) + "w");
      } else if (shareOf(largest).signum() == 0) {
        values.put(capacityKey(queue), "100");
      } else {
        String half = plain(shareOf(largest).multiply(BigDecimal.valueOf(5, 1)));
        values.put(capacityKey(queue), half);
        values.put(capacityKey(largest), half);
      }
    }
    String first =
        values.containsKey(capacityKey(leaf))
            ? capacityKey(leaf)
            : values.keySet().iterator().next();
    return Advice.set(first, requireNonNull(values.remove(first))).with(values);
  }

  private boolean isWeighed(CSQueue queue) {
    return QueueGetters.isDynamic(queue)
        || conf.getTrimmed(QueueKeys.of(queue, "capacity"), "").endsWith("w");
  }

  private boolean hasNoShare(@Nullable CSQueue queue) {
    return queue != null && (shareOf(queue).signum() == 0 || hasNoShare(queue.getParent()));
  }

  /** As it is configured. A share that is given as an amount counts as 1. */
  private BigDecimal shareOf(CSQueue queue) {
    String usual =
        !limits.partition.isEmpty()
            ? "0"
            : queue.getParent() == null ? "100" : QueueGetters.isDynamic(queue) ? "1" : "0";
    String text = conf.getTrimmed(capacityKey(queue), usual);
    return text.startsWith("[") ? BigDecimal.ONE : numberIn(text);
  }

  private @Nullable Advice onWeight(FiCaSchedulerApp app) {
    CSQueue leaf = (CSQueue) app.getQueue();
    double most = heaviestIn(leaf);
    return Limits.weightOf(app) >= (float) most
        ? null
        : Advice.set(
            QueueKeys.of(leaf, USERS + app.getUser() + ".weight"), plain(BigDecimal.valueOf(most)));
  }

  /** The largest weight that a queue or its parents give any user, and at least 1. */
  private double heaviestIn(@Nullable CSQueue queue) {
    if (queue == null) {
      return 1;
    }
    String prefix = QueueKeys.of(queue, USERS);
    return WEIGHTS
        .computeIfAbsent(conf, same -> conf.getValByRegex("\\.user-settings\\..*\\.weight$"))
        .entrySet()
        .stream()
        .filter(one -> one.getKey().startsWith(prefix))
        .mapToDouble(one -> NumberUtils.toDouble(one.getValue().trim(), 1))
        .reduce(heaviestIn(queue.getParent()), Math::max);
  }

  private static Advice onFactor(CSQueue leaf, double times, UsersManager users) {
    return Advice.set(
        QueueKeys.of(leaf, "user-limit-factor"),
        (long)
            Math.max(Math.ceil(Math.min(times, 1e6)), Math.floor(users.getUserLimitFactor()) + 1));
  }

  /**
   * Less would go to those who are ahead. Asks without a label may be waiting for another
   * partition.
   */
  private Resource askedOf(CSQueue queue) {
    Resource pending = queue.getQueueResourceUsage().getPending(limits.partition);
    return pending.getMemorySize() > 0 ? pending : queue.getQueueResourceUsage().getPending();
  }

  private Resource fixedMaximumOf(CSQueue queue) {
    return queue.getQueueResourceQuotas().getConfiguredMaxResource(limits.partition);
  }

  private String capacityKey(CSQueue queue) {
    return QueueKeys.of(queue, limits.partition, "capacity");
  }

  private long percentOf(Resource part, Resource whole) {
    return (long) Math.ceil(100 * Math.min(1e6, limits.largestShare(part, whole)));
  }

  private static BigDecimal numberIn(String text) {
    return NumberUtils.toScaledBigDecimal(
        NumberUtils.toDouble(StringUtils.stripEnd(text, "w%")), 4, RoundingMode.HALF_UP);
  }

  private static String plain(BigDecimal number) {
    return number.stripTrailingZeros().toPlainString();
  }

  private static String amounts(Resource amount) {
    return Arrays.stream(amount.getResources())
        .filter(type -> type.getValue() > 0)
        .map(
            type ->
                type.getName().replace(ResourceInformation.MEMORY_URI, "memory")
                    + "="
                    + type.getValue())
        .collect(Collectors.joining(",", "[", "]"));
  }
}

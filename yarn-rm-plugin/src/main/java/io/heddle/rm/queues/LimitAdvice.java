package io.heddle.rm.queues;

import io.heddle.rm.hadoop.QueueGetters;
import io.heddle.rm.placement.Advice;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.WeakHashMap;
import java.util.stream.Collectors;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceUsage;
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

  /** In percent. With more, masters can fill a queue and then wait for each other. */
  private static final int MOST_FOR_MASTERS = 50;

  /** Finding these keys takes a look at all others, and a refresh brings a new configuration. */
  private static final Map<Configuration, Map<String, String>> WEIGHTS =
      Collections.synchronizedMap(new WeakHashMap<>());

  private final Limits limits;

  /** A value must also do without lent room, where the same share is a smaller amount. */
  private final Limits unlent;

  private final Configuration conf;

  LimitAdvice(Limits limits, Limits unlent, Configuration conf) {
    this.unlent = unlent;
    this.limits = limits;
    this.conf = conf;
  }

  /** So that an application's queue, or one above it, may hold all that is asked for there. */
  Advice onMaximum(CSQueue queue, FiCaSchedulerApp app) {
    if (!limits.partition.isEmpty()
        && limits.maximum(queue).getMemorySize() == 0
        && limits.shareAdvice().hasNoShare((CSQueue) app.getQueue())) {
      return limits.shareAdvice().onShareOfPartition((CSQueue) app.getQueue());
    }
    Resource needed =
        Resources.add(withAsks(limits.used(queue), queue, app), queue.getMinimumAllocation());
    Resource fixed = fixedMaximumOf(queue);
    String key = QueueKeys.of(queue, limits.partition, "maximum-capacity");
    if (fixed.getMemorySize() == 0) {
      CSQueue parent = queue.getParent();
      return Advice.set(
          key,
          Math.min(
              100,
              limits.percentOf(
                  needed, parent.getParent() == null ? unlent.size() : unlent.maximum(parent))));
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
        Resources.componentwiseMax(unlent.guarantee(queue), queue.getMinimumAllocation());
    Resource needed = withAsks(limits.usedByUser(app), queue, app);
    // Hadoop compares the largest shares of the partition, which may be of different types.
    double times =
        Math.max(
            limits.largestShare(needed, base),
            limits.largestShare(needed, limits.size()) / limits.largestShare(base, limits.size()));
    return onFactor(queue, times / Limits.weightOf(app), users);
  }

  /**
   * So that a leaf admits masters that hold this much in all; null if they would leave too little
   * for tasks. The value is worked out from {@code shown}, which is at least as much.
   */
  public @Nullable Advice onMasters(CSQueue leaf, Resource needed, Resource shown) {
    Resource guarantee = unlent.guarantee(leaf);
    if (limits.size().getMemorySize() == 0) {
      return null;
    } else if (guarantee.getMemorySize() == 0 && limits.shareAdvice().hasNoShare(leaf)) {
      return limits.shareAdvice().onShareOfPartition(leaf);
    } else if (guarantee.getMemorySize() == 0 || !hasSomeOfEach(guarantee, needed)) {
      // No percentage is enough of a guarantee that lacks some type altogether.
      return limits.shareAdvice().onTinyShare(leaf, needed);
    }
    return limits.percentOf(needed, baseOfMasters(leaf)) > MOST_FOR_MASTERS
        ? null
        : Advice.set(
            QueueKeys.of(leaf, limits.partition, "maximum-am-resource-percent"),
            BigDecimal.valueOf(
                Math.min(MOST_FOR_MASTERS, limits.percentOf(shown, guarantee) + 1), 2));
  }

  /** Hadoop takes the percentage of what a leaf could have now, if that is above its guarantee. */
  private Resource baseOfMasters(CSQueue leaf) {
    Resource left = unlent.unused();
    for (CSQueue queue = leaf; queue != null; queue = queue.getParent()) {
      left = Resources.componentwiseMin(left, unlent.headroom(queue));
    }
    Resource most =
        Resources.subtract(Resources.add(unlent.used(leaf), left), leaf.getMinimumAllocation());
    return limits.partition.isEmpty() && limits.fits(unlent.guarantee(leaf), most)
        ? most
        : unlent.guarantee(leaf);
  }

  boolean hasSomeOfEach(Resource guarantee, Resource needed) {
    return limits.fits(needed, Resources.multiply(guarantee, 1e6));
  }

  /**
   * So that the limit on the masters of an application's user is this much. Each user has at least
   * an equal part.
   */
  public @Nullable Advice onMastersOfUser(FiCaSchedulerApp app, Resource needed, Resource shown) {
    CSQueue leaf = (CSQueue) app.getQueue();
    UsersManager users = Limits.usersOf(app);
    double part = Math.min(1, Limits.weightOf(app)) / Math.max(1.0, users.getUsers().size());
    Resource guarantee = unlent.guarantee(leaf);
    if (guarantee.getMemorySize() == 0 || !hasSomeOfEach(guarantee, needed)) {
      return onMasters(leaf, needed, shown);
    }
    double percent = leaf.getQueueCapacities().getMaxAMResourcePercentage(limits.partition);
    double times = limits.largestShare(shown, guarantee) / Math.max(percent * part, 1e-6);
    // A factor of -1 sets the user's tasks no limit, and nor must the new one.
    return onFactor(
        leaf,
        users.getUserLimitFactor() < 0
            ? Math.max(times, limits.largestShare(limits.size(), guarantee))
            : times,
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
   * What is held, and what is asked for in a queue, since less would go to those who are ahead. If
   * others ask too it is the whole partition, which tells nothing of their asks.
   */
  private Resource withAsks(Resource held, CSQueue queue, FiCaSchedulerApp app) {
    Resource own = askedIn(app.getAppAttemptResourceUsage());
    return own.equals(askedIn(queue.getQueueResourceUsage()))
        ? Resources.add(held, own)
        : Resources.componentwiseMax(Resources.add(held, own), limits.size());
  }

  /** Asks without a label may be waiting for another partition. */
  private Resource askedIn(ResourceUsage usage) {
    Resource pending = usage.getPending(limits.partition);
    return pending.getMemorySize() > 0 ? pending : usage.getPending();
  }

  private Resource fixedMaximumOf(CSQueue queue) {
    return queue.getQueueResourceQuotas().getConfiguredMaxResource(limits.partition);
  }

  static String plain(BigDecimal number) {
    return number.stripTrailingZeros().toPlainString();
  }

  static String amounts(Resource amount) {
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

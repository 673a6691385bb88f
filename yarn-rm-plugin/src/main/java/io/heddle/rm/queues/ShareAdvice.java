package io.heddle.rm.queues;

import static java.util.Objects.requireNonNull;

import io.heddle.rm.config.SchedulerSettings;
import io.heddle.rm.hadoop.QueueGetters;
import io.heddle.rm.placement.Advice;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/** Works out the changes that would get a queue more of one partition, at other queues' cost. */
@InterfaceAudience.Private
public final class ShareAdvice {
  public static final String RESERVATIONS =
      SchedulerSettings.PREFIX + "reservations.max-per-application";

  private final Limits limits;
  private final Configuration conf;

  ShareAdvice(Limits limits, Configuration conf) {
    this.limits = limits;
    this.conf = conf;
  }

  /**
   * For the highest queue whose own share leaves it none of some type that is needed. Only a weight
   * can grow without a sibling's share being lowered.
   */
  Advice onTinyShare(CSQueue queue, Resource needed) {
    CSQueue parent = queue.getParent();
    if (parent.getParent() != null
        && (parent.getChildQueues().size() == 1
            || !limits.advice().hasSomeOfEach(limits.guarantee(parent), needed))) {
      return onTinyShare(parent, needed);
    }
    BigDecimal largest =
        parent.getChildQueues().stream()
            .map(this::shareOf)
            .reduce(BigDecimal.ZERO, BigDecimal::max);

    // With that weight it has at least an equal part of its parent.
    Resource part =
        Resources.multiply(limits.guarantee(parent), 1.0 / parent.getChildQueues().size());
    return Advice.set(
        capacityKey(queue),
        isWeighed(queue)
                && limits.fits(queue.getMinimumAllocation(), part)
                && largest.compareTo(shareOf(queue).max(BigDecimal.ONE)) > 0
            ? LimitAdvice.plain(largest) + "w"
            : null,
        Advice.Effect.REFRESH);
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
   * Large asks pay for this. It is sure to help only if their room is owed to the application's
   * queue, and no queue that has asks comes first once the reservations have gone. A gang may need
   * more than they leave.
   */
  public Advice onReservations(FiCaSchedulerApp app, Resource size, boolean forGang) {
    CSQueue leaf = (CSQueue) app.getQueue();
    boolean sure =
        !forGang
            && limits.fits(Resources.add(limits.used(leaf), size), limits.guarantee(leaf))
            && limits.fits(size, Resources.add(limits.unused(), limits.reserved()));
    for (CSQueue queue = leaf; queue.getParent() != null; queue = queue.getParent()) {
      double use = limits.ofGuarantee(limits.running(queue), queue);
      for (CSQueue rival : queue.getParent().getChildQueues()) {
        sure &=
            limits.ofGuarantee(limits.running(rival), rival) >= use
                || !QueueOrder.hasAsks(rival, limits.partition);
      }
    }
    return Advice.set(
        RESERVATIONS, 0, sure ? Advice.Effect.REFRESH : Advice.Effect.UNLESS_OVERTAKEN);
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
    long percent = limits.percentOf(needed, whole);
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
    if (own == 0 || present.startsWith("[") != theirs.startsWith("[")) {
      return Advice.set(key, null, Advice.Effect.NEXT_CONTAINER);
    } else if (present.startsWith("[")) {
      return onAmounts(queue, donor, percent / own - 1);
    }
    // Percentages and weights alike keep their sum.
    String unit = present.endsWith("w") ? "w" : "";
    BigDecimal more =
        BigDecimal.valueOf(numberIn(present).doubleValue() * (percent / own - 1))
            .setScale(1, RoundingMode.CEILING);
    return Advice.set(
            key,
            LimitAdvice.plain(numberIn(present).add(more)) + unit,
            Advice.Effect.NEXT_CONTAINER)
        .with(
            Collections.singletonMap(
                capacityKey(donor),
                LimitAdvice.plain(numberIn(theirs).subtract(more).max(BigDecimal.ZERO)) + unit));
  }

  /** Has a guarantee that is given as amounts grow by a share of itself, at a sibling's cost. */
  private Advice onAmounts(CSQueue queue, CSQueue donor, double growth) {
    Resource more = Resources.multiplyAndRoundUp(amountsOf(queue), growth);
    Resource raised = Resources.add(amountsOf(queue), more);
    Resource left = Resources.subtract(amountsOf(donor), more);
    Resource most = queue.getQueueResourceQuotas().getConfiguredMaxResource(limits.partition);
    List<CSQueue> children = donor.getChildQueues();
    Resource promised =
        children == null
            ? Resources.none()
            : children.stream().map(this::amountsOf).reduce(Resources.none(), Resources::add);
    // Hadoop refuses a guarantee above the queue's maximum, or below its children's.
    if (!Resources.fitsIn(promised, left)
        || (most.getMemorySize() > 0 && !Resources.fitsIn(raised, most))) {
      return Advice.set(capacityKey(queue), null, Advice.Effect.NEXT_CONTAINER);
    }
    return Advice.set(capacityKey(queue), LimitAdvice.amounts(raised), Advice.Effect.NEXT_CONTAINER)
        .with(Collections.singletonMap(capacityKey(donor), LimitAdvice.amounts(left)));
  }

  private Resource amountsOf(CSQueue queue) {
    return queue.getQueueResourceQuotas().getConfiguredMinResource(limits.partition);
  }

  /**
   * Each queue from the root down that has no share takes all, or half of its largest sibling's.
   */
  Advice onShareOfPartition(CSQueue leaf) {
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
        values.put(
            capacityKey(queue), LimitAdvice.plain(shareOf(largest).max(BigDecimal.ONE)) + "w");
      } else if (shareOf(largest).signum() == 0) {
        values.put(capacityKey(queue), "100");
      } else {
        String half = LimitAdvice.plain(shareOf(largest).multiply(BigDecimal.valueOf(5, 1)));
        values.put(capacityKey(queue), half);
        values.put(capacityKey(largest), half);
      }
      // 3.3 refuses a capacity above the queue's maximum.
      String most = QueueKeys.of(queue, limits.partition, "maximum-capacity");
      BigDecimal present = numberIn(conf.getTrimmed(most, "100"));
      String share = requireNonNull(values.get(capacityKey(queue)));
      if (!share.endsWith("w") && present.signum() >= 0 && present.compareTo(numberIn(share)) < 0) {
        values.put(most, share);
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

  boolean hasNoShare(@Nullable CSQueue queue) {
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

  private String capacityKey(CSQueue queue) {
    return QueueKeys.of(queue, limits.partition, "capacity");
  }

  private static BigDecimal numberIn(String text) {
    return NumberUtils.toScaledBigDecimal(
        NumberUtils.toDouble(StringUtils.stripEnd(text, "w%")), 4, RoundingMode.HALF_UP);
  }
}

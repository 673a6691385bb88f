package io.heddle.rm.queues;

import io.heddle.rm.hadoop.HadoopVersion;
import io.heddle.rm.nodes.Amounts;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.QueueCapacities;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * The limits that are configured in one partition, one resource type at a time and whatever its
 * size. It is good until the queues are refreshed.
 */
final class QueueShares {
  private final String partition;
  private final Map<List<Object>, Limit> guarantees = new HashMap<>();
  private final Map<CSQueue, Resource> sums = new HashMap<>();

  QueueShares(String partition) {
    this.partition = partition;
  }

  /** The root has no maximum of its own, though 3.3 reports the cluster's present size as one. */
  Limit maximum(CSQueue queue, int type) {
    if (queue.getParent() == null) {
      return Limit.WHOLE;
    }
    Limit above = maximum(queue.getParent(), type);
    if (isGivenInAmounts(queue)) {
      return above.upTo(Amounts.of(fixedMaximum(queue), type));
    }
    return above.times(queue.getQueueCapacities().getMaximumCapacity(partition));
  }

  Limit guarantee(CSQueue queue, int type) {
    if (queue.getParent() == null) {
      return Limit.WHOLE;
    }
    Limit above = guarantee(queue.getParent(), type);
    return guarantees.computeIfAbsent(
        Arrays.asList(queue, type), none -> partOf(above, queue, type));
  }

  /** Where their parent has too little, Hadoop scales guarantees that are amounts down alike. */
  private Limit partOf(Limit above, CSQueue queue, int type) {
    if (!Amounts.isAnyAboveZero(fixedGuarantee(queue))) {
      QueueCapacities shares = queue.getQueueCapacities();
      double ofParent = queue.getParent().getQueueCapacities().getAbsoluteCapacity(partition);
      return above.times(
          ofParent > 0
              ? shares.getAbsoluteCapacity(partition) / ofParent
              : shares.getCapacity(partition));
    }
    long fixed = Amounts.of(fixedGuarantee(queue), type);
    long ofAll = Amounts.of(fixedGuaranteesBelow(queue.getParent()), type);
    return fixed == 0 ? above : above.times((double) fixed / (double) ofAll).upTo(fixed);
  }

  Resource guaranteeAt(CSQueue queue, Resource size) {
    return at(size, type -> guarantee(queue, type));
  }

  Resource maximumAt(CSQueue queue, Resource size) {
    return at(size, type -> maximum(queue, type));
  }

  private static Resource at(Resource size, IntFunction<Limit> limits) {
    Resource amount = Resources.clone(size);
    for (int type = 0; type < size.getResources().length; type++) {
      Limit limit = limits.apply(type);
      amount.setResourceValue(
          type, (long) Math.min(limit.amount, limit.share * (double) Amounts.of(size, type)));
    }
    return amount;
  }

  boolean isGivenInAmounts(CSQueue queue) {
    return Amounts.isAnyAboveZero(fixedMaximum(queue))
        || Amounts.isAnyAboveZero(fixedGuarantee(queue));
  }

  Resource fixedGuaranteesBelow(CSQueue parent) {
    return sums.computeIfAbsent(
        parent,
        none ->
            parent.getChildQueues().stream()
                .map(this::fixedGuarantee)
                .reduce(Resources.none(), Resources::add));
  }

  Resource fixedMaximum(CSQueue queue) {
    return queue.getQueueResourceQuotas().getConfiguredMaxResource(partition);
  }

  Resource fixedGuarantee(CSQueue queue) {
    return queue.getQueueResourceQuotas().getConfiguredMinResource(partition);
  }

  /** {@link Limits#userCeiling} at any size. */
  Limit ofUser(FiCaSchedulerApp app, int type) {
    CSQueue leaf = (CSQueue) app.getQueue();
    Limit guarantee = guarantee(leaf, type);
    float factor = Limits.usersOf(app).getUserLimitFactor();
    Limit usual;
    if (!HadoopVersion.IS_3_3 && (factor == -1 || guarantee.most() == 0)) {
      usual = maximum(leaf, type);
    } else {
      usual = guarantee.atLeast(Amounts.of(leaf.getMinimumAllocation(), type)).times(factor);
    }
    return usual.times(Limits.weightOf(app));
  }

  /** A share of the partition, up to an amount. */
  static final class Limit {
    static final Limit WHOLE = new Limit(1, Double.POSITIVE_INFINITY);

    private final double share;
    private final double amount;

    /** What it is however small the partition. */
    private final double floor;

    Limit(double share, double amount) {
      this(share, amount, 0);
    }

    private Limit(double share, double amount, double floor) {
      this.floor = floor;
      this.share = share;
      this.amount = amount;
    }

    Limit times(double factor) {
      return factor > 0
          ? new Limit(share * factor, amount * factor, floor * factor)
          : new Limit(0, 0);
    }

    /** To Hadoop, an amount of 0 is one that is not set. */
    Limit upTo(long fixed) {
      return fixed > 0 ? new Limit(share, Math.min(amount, (double) fixed)) : this;
    }

    Limit atLeast(long least) {
      return new Limit(share, Math.max(amount, (double) least), (double) least);
    }

    double most() {
      return amount;
    }

    long sizeFor(double held) {
      return share == 0 || Math.min(held, amount) <= floor
          ? 0
          : (long) Math.ceil(Math.min(held, amount) / share);
    }
  }
}

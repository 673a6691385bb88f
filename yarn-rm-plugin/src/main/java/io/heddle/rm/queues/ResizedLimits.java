package io.heddle.rm.queues;

import io.heddle.rm.hadoop.HadoopVersion;
import io.heddle.rm.hadoop.QueueGetters;
import io.heddle.rm.nodes.Amounts;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UserInfo;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.ResourceCalculator;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * The limits that Hadoop would work out if a partition were larger by some amount, step for step
 * and with its rounding. Where several types count, it picks one of two amounts whole, by their
 * largest shares of the cluster. So a limit can jump either way as nodes join.
 */
final class ResizedLimits {
  private static final String LEGACY_MODE = "yarn.scheduler.capacity.legacy-queue-mode.enabled";

  private final ResourceCalculator calculator;
  private final String partition;
  private final Resource size;
  private final Resource cluster;
  private final QueueShares shares;
  private final Function<UsersManager, List<UserInfo>> infos;

  /** Otherwise queues' guarantees and maximums are worked out one type at a time. */
  private final boolean isLegacy;

  private final Map<CSQueue, Resource> guarantees = new HashMap<>();
  private final Map<CSQueue, Resource> maximums = new HashMap<>();
  private final Map<CSQueue, Users> users = new HashMap<>();

  /** {@code infos} gives a queue's {@link UsersManager#getUsersInfo}, which is slow. */
  ResizedLimits(
      CapacityScheduler scheduler,
      Limits now,
      QueueShares shares,
      Function<UsersManager, List<UserInfo>> infos,
      Resource growth) {
    this.infos = infos;
    this.calculator = scheduler.getResourceCalculator();
    this.partition = now.partition;
    this.size = Resources.add(now.size(), growth);
    this.cluster = Resources.add(scheduler.getClusterResource(), growth);
    this.shares = shares;
    this.isLegacy =
        HadoopVersion.IS_3_3 || scheduler.getConfiguration().getBoolean(LEGACY_MODE, true);
  }

  /**
   * Whether an application could have a container, once its queues and its user held so much more.
   * The queue's other users hold what they do now, and those that have asks go on asking.
   */
  boolean allow(FiCaSchedulerApp app, Resource container, Resource more) {
    CSQueue leaf = (CSQueue) app.getQueue();
    for (CSQueue queue = leaf; queue != null; queue = queue.getParent()) {
      Resource held = Resources.add(queue.getQueueResourceUsage().getUsed(partition), more);
      if (!calculator.fitsIn(Resources.addTo(held, container), maximum(queue))) {
        return false;
      }
    }
    UsersManager.User user = Limits.usersOf(app).getUser(app.getUser());
    if (user == null) {
      return false;
    }
    Resource before = user.getUsed(partition);
    Resource after = Resources.add(before, more);
    Users all = users.computeIfAbsent(leaf, none -> new Users(Limits.usersOf(app)));
    Resource limit =
        userLimit(
            app,
            all.shareHeld - shareOf(before) + shareOf(after),
            Resources.add(all.heldByActive, more),
            all.weightOfActive);
    return !Resources.greaterThan(calculator, cluster, after, limit)
        && calculator.fitsIn(inFixedTypes(after, leaf, container), limit);
  }

  /**
   * Keeps the types that a container takes, and of which its queue is guaranteed an amount. Hadoop
   * lets a user pass the limit in any but the largest share. Hosts that are rich in such a type
   * would stretch the limit while they stood idle, so it holds in each of these.
   */
  private Resource inFixedTypes(Resource held, CSQueue leaf, Resource container) {
    Resource fixed = Resources.clone(held);
    for (int type = 0; type < fixed.getResources().length; type++) {
      if (Amounts.of(shares.fixedGuarantee(leaf), type) == 0 || Amounts.of(container, type) == 0) {
        fixed.setResourceValue(type, 0);
      }
    }
    return fixed;
  }

  /** As {@code UsersManager.computeUserLimit}. */
  private Resource userLimit(
      FiCaSchedulerApp app, float shareHeld, Resource heldByActive, float weightOfActive) {
    CSQueue leaf = (CSQueue) app.getQueue();
    Resource minimum = leaf.getMinimumAllocation();
    Resource guarantee = Resources.max(calculator, size, guarantee(leaf), minimum);
    Resource held = Resources.multiplyAndNormalizeUp(calculator, size, shareHeld, minimum);
    Resource shared =
        Resources.lessThan(calculator, size, held, guarantee)
            ? guarantee
            : Resources.add(held, minimum);
    double percent = 100 * QueueGetters.leastUserShare(Limits.usersOf(app));
    Resource fair =
        Resources.max(
            calculator,
            size,
            calculator.divideAndCeil(Resources.add(heldByActive, minimum), weightOfActive),
            calculator.divideAndCeil(Resources.multiplyAndRoundDown(shared, (float) percent), 100));
    float factor = Limits.usersOf(app).getUserLimitFactor();
    Resource ceiling =
        !HadoopVersion.IS_3_3 && (factor == -1 || !Amounts.isAnyAboveZero(guarantee(leaf)))
            ? calculator.roundDown(maximum(leaf), minimum)
            : Resources.multiplyAndRoundDown(guarantee, factor);
    Resource usual = calculator.roundUp(Resources.min(calculator, size, fair, ceiling), minimum);
    return calculator.multiplyAndNormalizeDown(usual, Limits.weightOf(app), minimum);
  }

  private float shareOf(Resource amount) {
    return calculator.ratio(amount, size);
  }

  private Resource guarantee(CSQueue queue) {
    Resource known = guarantees.get(queue);
    if (known == null) {
      known = queue.getParent() == null ? size : guaranteeOfChild(queue);
      guarantees.put(queue, known);
    }
    return known;
  }

  /** Amounts are scaled to their parent's if that is the lesser whole, which can raise a type. */
  private Resource guaranteeOfChild(CSQueue queue) {
    if (!isLegacy) {
      return shares.guaranteeAt(queue, size);
    } else if (!shares.isGivenInAmounts(queue)) {
      return Resources.multiply(size, queue.getQueueCapacities().getAbsoluteCapacity(partition));
    }
    Resource above = guarantee(queue.getParent());
    Resource ofAll = shares.fixedGuaranteesBelow(queue.getParent());
    Resource own = Resources.clone(shares.fixedGuarantee(queue));
    if (Resources.lessThan(calculator, cluster, above, ofAll)) {
      for (int type = 0; type < own.getResources().length; type++) {
        float ratio =
            (float) Amounts.of(above, type) / (float) Math.max(1, Amounts.of(ofAll, type));
        own.setResourceValue(type, (long) ((float) Amounts.of(own, type) * ratio));
      }
    }
    return own;
  }

  private Resource maximum(CSQueue queue) {
    Resource known = maximums.get(queue);
    if (known == null) {
      known = queue.getParent() == null ? size : maximumOfChild(queue);
      maximums.put(queue, known);
    }
    return known;
  }

  private Resource maximumOfChild(CSQueue queue) {
    if (!isLegacy) {
      return shares.maximumAt(queue, size);
    } else if (!shares.isGivenInAmounts(queue)) {
      return Resources.multiply(
          size, queue.getQueueCapacities().getAbsoluteMaximumCapacity(partition));
    }
    Resource above = shares.fixedMaximum(queue.getParent());
    above = Amounts.isAnyAboveZero(above) ? above : maximum(queue.getParent());
    Resource own = shares.fixedMaximum(queue);
    return Amounts.isAnyAboveZero(own) ? Resources.min(calculator, size, own, above) : above;
  }

  /** Sums over a leaf's users. One is active while it has an ask, in any partition. */
  private final class Users {
    final Resource heldByActive = Resource.newInstance(0, 0);
    float weightOfActive;
    float shareHeld;

    Users(UsersManager manager) {
      for (UserInfo user : infos.apply(manager)) {
        UsersManager.User known = manager.getUser(user.getUsername());
        Resource held = known == null ? Resources.none() : known.getUsed(partition);
        shareHeld += shareOf(held);
        if (user.getIsActive()) {
          Resources.addTo(heldByActive, held);
          weightOfActive += user.getUserWeight();
        }
      }
    }
  }
}

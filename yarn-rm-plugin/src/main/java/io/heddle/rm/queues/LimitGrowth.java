package io.heddle.rm.queues;

import io.heddle.rm.hadoop.QueueGetters;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.queues.QueueShares.Limit;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceUsage;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UserInfo;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * How one partition's {@link Limits} would grow with it. Those given as percentages or weights grow
 * without end, and those given as amounts only up to that amount. It adds up what it is told will
 * run, so it serves one survey. Its sizes are estimates, made one resource type at a time; {@link
 * #allowedAfter} is exact. A size has one amount for each resource type that counts.
 */
@InterfaceAudience.Private
public final class LimitGrowth {
  private static final double ENDLESS = Double.POSITIVE_INFINITY;

  private final Limits limits;

  /** With containers in lent room, which Hadoop's commit holds against the maximums too. */
  private final Limits inHadoop;

  private final QueueShares shares;
  private final CapacityScheduler scheduler;
  private final String partition;
  private final int types;

  // By queue, and by a pair of queue and user.
  private final Map<Object, Resource> promised = new HashMap<>();
  private final Map<Object, Resource> promisedToMasters = new HashMap<>();

  private final Map<Resource, ResizedLimits> resized = new HashMap<>();
  private final Map<UsersManager, List<UserInfo>> users = new HashMap<>();

  public LimitGrowth(
      CapacityScheduler scheduler, LimitsSource source, String partition, int types) {
    this.scheduler = scheduler;
    this.shares = new QueueShares(partition);
    this.limits = source.inOwnRoom(partition);
    this.inHadoop = source.inHadoop(partition);
    this.partition = partition;
    this.types = types;
  }

  /** How many more containers of a size an application could have, however many nodes joined. */
  public long most(FiCaSchedulerApp app, Resource size) {
    CSQueue leaf = (CSQueue) app.getQueue();
    double most = Limits.mayAccess(leaf, partition) ? ENDLESS : 0;
    for (int type = 0; type < types; type++) {
      double each = (double) Amounts.of(size, type);
      if (each > 0) {
        most = Math.min(most, headroom(leaf, type) / each);
        // A user may pass the limit by one container.
        most = Math.min(most, (shares.ofUser(app, type).most() - heldByUser(app, type)) / each + 1);
      }
    }
    return (long) Math.max(0, most);
  }

  /**
   * Whether what a maximum that is an amount leaves goes to others first, so that they are to be
   * counted before this application: it is beyond its user's limit, or they have reserved the rest.
   */
  public boolean comesLast(FiCaSchedulerApp app, Resource size) {
    return headroom((CSQueue) app.getQueue(), 0) < ENDLESS
        && (inHadoop.isBeyondUserLimit(app)
            || (!Amounts.isAnyAboveZero(app.getAppAttemptResourceUsage().getReserved(partition))
                && inHadoop.checkQueues(app, size, false) != null));
  }

  /** Whether a limit keeps an application from so many containers at once, at the present size. */
  public boolean holdsBack(FiCaSchedulerApp app, Resource size, long together) {
    return inHadoop.checkQueues(app, size, false) != null
        || inHadoop.isBeyondUserLimit(app)
        || (together > 1 && allowedAfter(Resources.none(), app, size, together) < together);
  }

  /**
   * How many of so many containers Hadoop would allow an application, one after another, once the
   * partition had grown by an amount. Of very many, it may find up to a fifth too few.
   */
  public long allowedAfter(Resource growth, FiCaSchedulerApp app, Resource size, long count) {
    if (!Limits.mayAccess((CSQueue) app.getQueue(), partition)) {
      return 0;
    }
    ResizedLimits then =
        resized.computeIfAbsent(
            growth, none -> new ResizedLimits(scheduler, inHadoop, shares, this::usersOf, growth));
    Resource reserved = app.getAppAttemptResourceUsage().getReserved(partition);
    long allowed = 0;
    while (allowed < count) {
      long next = Math.min(count, allowed + Math.max(1, allowed / 4));
      Resource own = Resources.subtract(Resources.multiply(size, (double) (next - 1)), reserved);
      if (!then.allow(app, size, own)) {
        break;
      }
      allowed = next;
    }
    return allowed;
  }

  private List<UserInfo> usersOf(UsersManager manager) {
    return users.computeIfAbsent(manager, UsersManager::getUsersInfo);
  }

  /** Counts so many containers as running, and returns the least size that allows them. */
  public long[] sizeToRun(FiCaSchedulerApp app, Resource size, long count) {
    Resource all = Resources.multiply(size, (double) count);
    promised.merge(userOf(app), all, Resources::add);
    long[] least = sizeToHold((CSQueue) app.getQueue(), all);
    for (int type = 0; type < types; type++) {
      long each = Amounts.of(size, type);
      long forUser = shares.ofUser(app, type).sizeFor(heldByUser(app, type) - (double) each);
      least[type] = each == 0 ? 0 : Math.max(least[type], forUser);
    }
    return least;
  }

  /**
   * Hadoop keeps what a queue's maximum leaves from other queues, for an ask that is too large for
   * that. This counts it as running, and returns the least size that allows it.
   */
  public long[] sizeToSaveUp(FiCaSchedulerApp app, Resource size) {
    CSQueue leaf = (CSQueue) app.getQueue();
    Resource saved = Resource.newInstance(0, 0);
    boolean isTooLarge = false;
    for (int type = 0; type < types; type++) {
      double headroom = headroom(leaf, type);
      isTooLarge |= headroom < (double) Amounts.of(size, type);
      saved.setResourceValue(type, headroom == ENDLESS ? 0 : (long) Math.max(0, headroom));
    }
    return isTooLarge ? sizeToHold(leaf, saved) : new long[types];
  }

  /** What the maximums would leave a leaf, however many nodes joined. */
  private double headroom(CSQueue leaf, int type) {
    double least = ENDLESS;
    for (CSQueue queue = leaf; queue != null; queue = queue.getParent()) {
      least = Math.min(least, shares.maximum(queue, type).most() - held(queue, type));
    }
    return least;
  }

  private long[] sizeToHold(CSQueue leaf, Resource all) {
    long[] least = new long[types];
    for (CSQueue queue = leaf; queue != null; queue = queue.getParent()) {
      promised.merge(queue, all, Resources::add);
      for (int type = 0; type < types; type++) {
        Limit maximum = shares.maximum(queue, type);
        long lent = Amounts.of(inHadoop.size(), type) - Amounts.of(limits.size(), type);
        long ownRoom = maximum.sizeFor(with(queue, limits.running(queue), type));
        least[type] =
            Math.max(least[type], Math.max(ownRoom, maximum.sizeFor(held(queue, type)) - lent));
      }
    }
    return least;
  }

  /**
   * The least size at which an application's user can have all that has been counted, while so many
   * other users of its queue go on asking. Each then has its least share of the guarantee, or an
   * equal part of what they all hold if that is more.
   */
  public long[] sizeBesideUsers(FiCaSchedulerApp app, Resource size, int others) {
    CSQueue leaf = (CSQueue) app.getQueue();
    double leastShare = QueueGetters.leastUserShare(Limits.usersOf(app));
    double ofGuarantee = Limits.weightOf(app) * leastShare;
    double ofUse = Limits.weightOf(app) * Math.max(leastShare, 1.0 / (others + 1));
    long[] least = new long[types];
    for (int type = 0; type < types; type++) {
      double beforeLast = heldByUser(app, type) - (double) Amounts.of(size, type);
      if (Amounts.of(size, type) > 0 && beforeLast > ofUse * held(leaf, type)) {
        least[type] = shares.guarantee(leaf, type).times(ofGuarantee).sizeFor(beforeLast);
      }
    }
    return least;
  }

  /** The least size at which no queue is beyond its maximum, and so would be preempted. */
  public long[] sizeToKeep(CSQueue queue) {
    long[] least = new long[types];
    for (int type = 0; type < types && !queue.getPreemptionDisabled(); type++) {
      least[type] =
          shares.maximum(queue, type).sizeFor((double) Amounts.of(limits.running(queue), type));
    }
    List<CSQueue> children = queue.getChildQueues();
    if (children != null) {
      for (CSQueue child : children) {
        long[] below = sizeToKeep(child);
        Arrays.setAll(least, type -> Math.max(least[type], below[type]));
      }
    }
    return least;
  }

  /** Whether some size would make the limits on masters admit an application that awaits that. */
  public boolean couldAdmit(FiCaSchedulerApp app) {
    CSQueue leaf = (CSQueue) app.getQueue();
    for (int type = 0; type < types; type++) {
      double ofGuarantee =
          shares.guarantee(leaf, type).most() / atLeastOne(limits.guarantee(leaf), type);
      double ofMaximum = shares.maximum(leaf, type).most() / atLeastOne(limits.maximum(leaf), type);
      double forUser = growthForUser(app, type);
      double forQueue = growthForQueue(app, type);
      if (Math.max(forUser, forQueue) == ENDLESS
          || forUser > Math.max(1, Math.min(ofGuarantee, ofMaximum))
          || forQueue > Math.max(1, ofMaximum)) {
        return false;
      }
    }
    return true;
  }

  /** Counts such an application as admitted, and returns about the least size that admits it. */
  public long[] sizeToAdmit(FiCaSchedulerApp app) {
    long[] least = new long[types];
    for (int type = 0; type < types; type++) {
      double growth = Math.max(growthForUser(app, type), growthForQueue(app, type));
      least[type] = (long) Math.ceil(growth * (double) Amounts.of(limits.size(), type));
    }
    least[0] = Math.max(1, least[0]);
    promisedToMasters.merge(app.getQueue(), app.getAMResource(partition), Resources::add);
    promisedToMasters.merge(userOf(app), app.getAMResource(partition), Resources::add);
    return least;
  }

  private double growthForQueue(FiCaSchedulerApp app, int type) {
    ResourceUsage usage = ((CSQueue) app.getQueue()).getQueueResourceUsage();
    return growth(
        app, app.getQueue(), usage.getAMUsed(partition), usage.getAMLimit(partition), type);
  }

  private double growthForUser(FiCaSchedulerApp app, int type) {
    UsersManager.User user = Limits.usersOf(app).getUser(app.getUser());
    Resource held = user == null ? Resources.none() : user.getConsumedAMResources(partition);
    return growth(app, userOf(app), held, QueueGetters.masterLimitOfUser(app, partition), type);
  }

  /** By what factor a limit on masters must grow. A queue's first master is always admitted. */
  private double growth(
      FiCaSchedulerApp app, Object owner, Resource held, Resource limit, int type) {
    CSQueue leaf = (CSQueue) app.getQueue();
    long own = Amounts.of(app.getAMResource(partition), type);
    if (own == 0 || leaf.getQueueResourceUsage().getAMUsed(partition).getMemorySize() == 0) {
      return 0;
    }
    long before = Amounts.of(promisedToMasters.getOrDefault(owner, Resources.none()), type);
    double needed = (double) (Amounts.of(held, type) + before + own);
    if (Amounts.of(limit, type) > 0) {
      return needed / (double) Amounts.of(limit, type);
    }
    // A limit of nothing, as in a small or an empty partition, says nothing of how far off it is.
    float share = leaf.getQueueCapacities().getMaxAMResourcePercentage(partition);
    return shares.guarantee(leaf, type).times(share).most() >= needed ? 2 : ENDLESS;
  }

  private static double atLeastOne(Resource amount, int type) {
    return (double) Math.max(1, Amounts.of(amount, type));
  }

  private double held(CSQueue queue, int type) {
    return with(queue, inHadoop.running(queue), type);
  }

  private double heldByUser(FiCaSchedulerApp app, int type) {
    return with(userOf(app), limits.usedByUser(app), type)
        - (double) Amounts.of(app.getAppAttemptResourceUsage().getReserved(partition), type);
  }

  private double with(Object owner, Resource running, int type) {
    return (double)
        (Amounts.of(running, type)
            + Amounts.of(promised.getOrDefault(owner, Resources.none()), type));
  }

  private static Object userOf(FiCaSchedulerApp app) {
    return Arrays.asList(app.getQueue(), app.getUser());
  }
}

package io.heddle.rm.queues;

import io.heddle.rm.hadoop.HadoopVersion;
import io.heddle.rm.hadoop.QueueGetters;
import io.heddle.rm.nodes.Amounts;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceUsage;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.QueueCapacities;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * How one partition's {@link Limits} would grow with it. Those given as percentages or weights grow
 * without end, and those given as amounts only up to that amount. It adds up what it is told will
 * run, so it serves one survey. A size has one amount for each resource type that counts.
 */
@InterfaceAudience.Private
public final class LimitGrowth {
  private static final double ENDLESS = Double.POSITIVE_INFINITY;

  private final Limits limits;

  /** With containers in lent room, which Hadoop's commit holds against the maximums too. */
  private final Limits inHadoop;

  private final String partition;
  private final int types;

  // By queue, and by a pair of queue and user.
  private final Map<Object, Resource> promised = new HashMap<>();
  private final Map<Object, Resource> promisedToMasters = new HashMap<>();
  private final Map<List<Object>, Limit> guarantees = new HashMap<>();

  public LimitGrowth(LimitsSource source, String partition, int types) {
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
        for (CSQueue queue = leaf; queue != null; queue = queue.getParent()) {
          most = Math.min(most, (maximum(queue, type).most() - held(queue, type)) / each);
        }
        // A user may pass the limit by one container.
        most = Math.min(most, (ofUser(app, type).most() - heldByUser(app, type)) / each + 1);
      }
    }
    return (long) Math.max(0, most);
  }

  /** Counts so many containers as running, and returns the least size that allows them. */
  public long[] sizeToRun(FiCaSchedulerApp app, Resource size, long count) {
    Resource all = Resources.multiply(size, (double) count);
    long[] least = new long[types];
    promised.merge(userOf(app), all, Resources::add);
    for (CSQueue queue = (CSQueue) app.getQueue(); queue != null; queue = queue.getParent()) {
      promised.merge(queue, all, Resources::add);
      for (int type = 0; type < types; type++) {
        Limit maximum = maximum(queue, type);
        long lent = Amounts.of(inHadoop.size(), type) - Amounts.of(limits.size(), type);
        long ownRoom = maximum.sizeFor(with(queue, limits.running(queue), type));
        least[type] =
            Math.max(least[type], Math.max(ownRoom, maximum.sizeFor(held(queue, type)) - lent));
      }
    }
    for (int type = 0; type < types; type++) {
      long each = Amounts.of(size, type);
      long forUser = ofUser(app, type).sizeFor(heldByUser(app, type) - (double) each);
      least[type] = each == 0 ? 0 : Math.max(least[type], forUser);
    }
    return least;
  }

  /**
   * The least size at which an application's user can have all that has been counted, while so many
   * other users of its queue go on asking. Each then has a share of the guarantee, or of what they
   * all hold if that is more.
   */
  public long[] sizeBesideUsers(FiCaSchedulerApp app, Resource size, int others) {
    CSQueue leaf = (CSQueue) app.getQueue();
    double share =
        Limits.weightOf(app)
            * Math.max(QueueGetters.leastUserShare(Limits.usersOf(app)), 1.0 / (others + 1));
    long[] least = new long[types];
    for (int type = 0; type < types; type++) {
      double beforeLast = heldByUser(app, type) - (double) Amounts.of(size, type);
      if (Amounts.of(size, type) > 0 && beforeLast > share * held(leaf, type)) {
        least[type] = guarantee(leaf, type).times(share).sizeFor(beforeLast);
      }
    }
    return least;
  }

  /** The least size at which no queue is beyond its maximum, and so would be preempted. */
  public long[] sizeToKeep(CSQueue queue) {
    long[] least = new long[types];
    for (int type = 0; type < types && !queue.getPreemptionDisabled(); type++) {
      least[type] = maximum(queue, type).sizeFor((double) Amounts.of(limits.running(queue), type));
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
      double ofGuarantee = guarantee(leaf, type).most() / atLeastOne(limits.guarantee(leaf), type);
      double ofMaximum = maximum(leaf, type).most() / atLeastOne(limits.maximum(leaf), type);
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
    return guarantee(leaf, type).times(share).most() >= needed ? 2 : ENDLESS;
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

  /** The root has no maximum of its own, though 3.3 reports the cluster's present size as one. */
  private Limit maximum(CSQueue queue, int type) {
    if (queue.getParent() == null) {
      return Limit.WHOLE;
    }
    Limit above = maximum(queue.getParent(), type);
    Resource fixed = queue.getQueueResourceQuotas().getConfiguredMaxResource(partition);
    if (Amounts.isAnyAboveZero(fixed) || Amounts.isAnyAboveZero(fixedGuarantee(queue))) {
      return above.upTo(Amounts.of(fixed, type));
    }
    return above.times(queue.getQueueCapacities().getMaximumCapacity(partition));
  }

  private Limit guarantee(CSQueue queue, int type) {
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
    long ofAll =
        queue.getParent().getChildQueues().stream()
            .mapToLong(sibling -> Amounts.of(fixedGuarantee(sibling), type))
            .sum();
    return fixed == 0 ? above : above.times((double) fixed / (double) ofAll).upTo(fixed);
  }

  private Resource fixedGuarantee(CSQueue queue) {
    return queue.getQueueResourceQuotas().getConfiguredMinResource(partition);
  }

  /** {@link Limits#userCeiling} at any size. */
  private Limit ofUser(FiCaSchedulerApp app, int type) {
    CSQueue leaf = (CSQueue) app.getQueue();
    Limit guarantee = guarantee(leaf, type);
    float factor = Limits.usersOf(app).getUserLimitFactor();
    Limit usual;
    if (!HadoopVersion.IS_3_3 && (factor == -1 || guarantee.most() == 0)) {
      usual = maximum(leaf, type);
    } else if (guarantee.most() == 0) {
      usual = Limit.WHOLE.upTo(Amounts.of(leaf.getMinimumAllocation(), type)).times(factor);
    } else {
      usual = guarantee.times(factor);
    }
    return usual.times(Limits.weightOf(app));
  }

  /** A share of the partition, up to an amount. */
  private static final class Limit {
    static final Limit WHOLE = new Limit(1, ENDLESS);

    private final double share;
    private final double amount;

    Limit(double share, double amount) {
      this.share = share;
      this.amount = amount;
    }

    Limit times(double factor) {
      return factor > 0 ? new Limit(share * factor, amount * factor) : new Limit(0, 0);
    }

    /** To Hadoop, an amount of 0 is one that is not set. */
    Limit upTo(long fixed) {
      return fixed > 0 ? new Limit(share, Math.min(amount, (double) fixed)) : this;
    }

    double most() {
      return amount;
    }

    long sizeFor(double held) {
      return share == 0 ? 0 : (long) Math.ceil(Math.min(held, amount) / share);
    }
  }
}

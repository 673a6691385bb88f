package io.heddle.rm.queues;

import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.NodeTable;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * Keeps applications' {@link JobWork}, from the amounts in Hadoop's books. A master is no part of
 * it: that would count a job's wait as its work.
 */
final class WorkRecords {
  /** Before any of a queue's containers has ended, their typical life is 0. */
  private static final long SHORTEST_LIFE_MILLIS = 1000;

  private final CapacityScheduler scheduler;
  private final NodeTable nodes;
  private final Clock clock;
  private final NextAsk.Source nextAsks;

  /** By Hadoop's record of the application, which outlasts its attempts. */
  private final Map<Object, JobWork> records = new WeakHashMap<>();

  /** Reading an ask takes several locks, so the last one stands until its application changes. */
  private final Map<FiCaSchedulerApp, Map<String, Optional<NextAsk>>> knownAsks =
      new WeakHashMap<>();

  WorkRecords(CapacityScheduler scheduler, NodeTable nodes, NextAsk.Source nextAsks, Clock clock) {
    this.scheduler = scheduler;
    this.nodes = nodes;
    this.nextAsks = nextAsks;
    this.clock = clock;
  }

  void forgetAsks() {
    knownAsks.clear();
  }

  void update(FiCaSchedulerApp app) {
    knownAsks.remove(app);
    records.put(keyOf(app), read(app));
  }

  void forget(FiCaSchedulerApp app) {
    if (!records.isEmpty()) {
      records.remove(keyOf(app));
      knownAsks.remove(app);
    }
  }

  private Object keyOf(FiCaSchedulerApp app) {
    Object known = scheduler.getSchedulerApplications().get(app.getApplicationId());
    return known != null ? known : app;
  }

  long typicalMillis(FiCaSchedulerApp app) {
    return Math.max(SHORTEST_LIFE_MILLIS, nodes.lifetimes.ofTasks(app));
  }

  @Nullable NextAsk nextAskOf(FiCaSchedulerApp app, String partition) {
    return knownAsks
        .computeIfAbsent(app, none -> new HashMap<>(2))
        .computeIfAbsent(partition, none -> Optional.ofNullable(nextAsks.of(app, partition)))
        .orElse(null);
  }

  /** Without its next ask, whose weight is taken to be that of the smallest container. */
  double lifeMillis(FiCaSchedulerApp app) {
    return read(app)
        .lifeMillis(typicalMillis(app), scheduler.getMinimumResourceCapability().getMemorySize());
  }

  double workLeft(FiCaSchedulerApp app, JobWork work, @Nullable NextAsk next) {
    return work.left(
        sizeOf(app.getAppAttemptResourceUsage().getAllPending()),
        work.lifeMillis(typicalMillis(app), next == null ? 0 : next.size.getMemorySize()));
  }

  /**
   * Whether an application must have its next container in a partition for the sake of its least
   * share there. A gang counts as one large container. What a job holds for other asks, as reducers
   * that wait for its maps, does not keep it from one container at a time.
   */
  boolean lacksShare(
      FiCaSchedulerApp app, JobWork work, NextAsk next, String partition, double share) {
    double held =
        sizeOf(withoutMaster(app.getAppAttemptResourceUsage().getUsed(partition), app, partition));
    long typical = typicalMillis(app);
    if (next.restOfGang.getMemorySize() > 0) {
      return JobRank.lacksShare(
          share, 0, held + sizeOf(next.restOfGang), clock.millis() - work.since, typical);
    }
    double size = sizeOf(next.size);
    long waited = clock.millis() - next.waitingSince;
    return JobRank.lacksShare(share, held, size, waited, typical)
        || (waited >= typical
            && JobRank.lacksShare(share, 0, size, waited, typical)
            && next.hasNoneRunning(app));
  }

  double sizeOf(Resource amount) {
    Resource cluster = scheduler.getClusterResource();
    return Amounts.share(amount, cluster, nodes.types()) * (double) cluster.getMemorySize();
  }

  /**
   * Only an application's first reading is kept, so that a look at the order does not change it.
   */
  JobWork read(FiCaSchedulerApp app) {
    Resource held =
        withoutMaster(
            app.getAppAttemptResourceUsage().getAllUsed(), app, app.getAppAMNodePartitionName());
    long memory = held.getMemorySize();
    double size = sizeOf(held);
    return records
        .computeIfAbsent(
            keyOf(app), none -> JobWork.begun(clock.millis(), memory, size, meanAge(app)))
        .holding(clock.millis(), memory, size);
  }

  /** After a restart, or once the rule is set, running containers are all that is known. */
  private double meanAge(FiCaSchedulerApp app) {
    double memory = 0;
    double lived = 0;
    for (RMContainer container : app.getLiveContainers()) {
      if (!container.isAMContainer()) {
        double own = container.getAllocatedResource().getMemorySize();
        memory += own;
        lived += own * Math.max(0, clock.wallMillis() - clock.startOf(container));
      }
    }
    return lived / Math.max(1, memory);
  }

  private static Resource withoutMaster(Resource held, FiCaSchedulerApp app, String partition) {
    return app.getUnmanagedAM()
        ? held
        : Resources.componentwiseMax(
            Resources.subtract(held, app.getAMResource(partition)), Resources.none());
  }
}

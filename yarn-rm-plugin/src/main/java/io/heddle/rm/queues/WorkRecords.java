package io.heddle.rm.queues;

import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.NodeTable;
import java.util.IdentityHashMap;
import java.util.function.Predicate;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.PendingAsk;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.apache.hadoop.yarn.util.resource.Resources;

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
  private final IdentityHashMap<FiCaSchedulerApp, JobWork> records = new IdentityHashMap<>();

  WorkRecords(CapacityScheduler scheduler, NodeTable nodes, Clock clock) {
    this.scheduler = scheduler;
    this.nodes = nodes;
    this.clock = clock;
  }

  void update(FiCaSchedulerApp app) {
    records.put(app, read(app, scheduler.getClusterResource()));
  }

  void forget(FiCaSchedulerApp app) {
    if (!records.isEmpty()) {
      records.remove(app);
    }
  }

  void forgetIf(Predicate<FiCaSchedulerApp> gone) {
    records.keySet().removeIf(gone);
  }

  /** An application's rank in a partition, where its queue has so much {@code room}. */
  JobRank rank(
      FiCaSchedulerApp app, String partition, double room, int olderWaiting, int position) {
    Resource cluster = scheduler.getClusterResource();
    JobWork work = read(app, cluster);
    long typical = Math.max(SHORTEST_LIFE_MILLIS, nodes.lifetimes.ofTasks(app));
    Resource next = nextContainerOf(app);
    Resource held = app.getAppAttemptResourceUsage().getUsed(partition);
    double nextSize = sizeOf(next, cluster);
    double share = JobRank.leastShare(Math.max(room, nextSize), olderWaiting);
    double heldSize = sizeOf(withoutMaster(held, app, partition), cluster);
    return new JobRank(
        app.getPriority().getPriority(),
        JobRank.lacksShare(share, heldSize, nextSize, work.unchangedMillis(), typical),
        work.left(
            sizeOf(app.getAppAttemptResourceUsage().getAllPending(), cluster),
            work.lifeMillis(typical, next.getMemorySize())),
        position);
  }

  double sizeOf(Resource amount) {
    return sizeOf(amount, scheduler.getClusterResource());
  }

  private double sizeOf(Resource amount, Resource cluster) {
    return Amounts.share(amount, cluster, nodes.types()) * (double) cluster.getMemorySize();
  }

  /**
   * Only an application's first reading is kept, so that a look at the order does not change it.
   */
  private JobWork read(FiCaSchedulerApp app, Resource cluster) {
    Resource held =
        withoutMaster(
            app.getAppAttemptResourceUsage().getAllUsed(), app, app.getAppAMNodePartitionName());
    long memory = held.getMemorySize();
    double size = sizeOf(held, cluster);
    boolean waits = !app.getSchedulerKeys().isEmpty();
    JobWork last = records.get(app);
    if (last != null) {
      return last.holding(clock.millis(), memory, size, waits);
    }
    JobWork first = JobWork.begun(clock.millis(), memory, size, meanAge(app), waits);
    records.put(app, first);
    return first;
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

  private static Resource nextContainerOf(FiCaSchedulerApp app) {
    for (SchedulerRequestKey key : app.getSchedulerKeys()) {
      PendingAsk ask = app.getPendingAsk(key, ResourceRequest.ANY);
      if (ask.getCount() > 0) {
        return ask.getPerAllocationResource();
      }
    }
    return Resources.none();
  }
}

package io.heddle.rm.feature.ramp;

import io.heddle.rm.engine.Ask;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.placement.Reason;
import io.heddle.rm.placement.Wait;
import io.heddle.rm.queues.LimitsSource;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceUsage;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractCSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.ContainerRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.jspecify.annotations.Nullable;

/**
 * Holds growth beyond a guarantee to the pace of Hadoop's own loop, while the room could not be
 * taken back and someone below their guarantee may come to want it. That loop places a few
 * containers on each heartbeat, which is all that keeps its first asker from taking everything.
 */
final class StockPace {
  private static final long RETRY_MILLIS = 100;

  private final LimitsSource limits;
  private final Map<Partition, Heartbeats> partitions = new WeakHashMap<>();

  // What stock places on a heartbeat: containers on hosts that were asked for, and others.
  private double local;
  private double anywhere;

  private long intervalMillis;
  private boolean onlyObserves;

  StockPace(LimitsSource limits) {
    this.limits = limits;
  }

  void configure(CapacitySchedulerConfiguration conf) {
    intervalMillis =
        Math.max(
            1,
            conf.getLong(
                YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS,
                YarnConfiguration.DEFAULT_RM_NM_HEARTBEAT_INTERVAL_MS));
    onlyObserves = conf.getBoolean(CapacitySchedulerConfiguration.PREEMPTION_OBSERVE_ONLY, false);
    int most =
        conf.getBoolean(CapacitySchedulerConfiguration.ASSIGN_MULTIPLE_ENABLED, true)
            ? conf.getInt(
                CapacitySchedulerConfiguration.MAX_ASSIGN_PER_HEARTBEAT,
                CapacitySchedulerConfiguration.DEFAULT_MAX_ASSIGN_PER_HEARTBEAT)
            : 1;
    local = most < 0 ? Integer.MAX_VALUE : Math.max(1, most);
    anywhere = Math.min(local, conf.getOffSwitchPerHeartbeatLimit());
  }

  void heard(Partition partition) {
    of(partition).heard += anywhere;
  }

  /** Brings the allowances up to date before an ask's turn. */
  void advance(Ask ask, Partition partition, long now) {
    Heartbeats heartbeats = of(partition);
    double round = roundOf(partition);
    heartbeats.catchUp(round / (double) intervalMillis, now);
    double offered = heartbeats.offered;
    double heard = heartbeats.heard;
    heartbeats.ofAll.cover(partition.containers());
    heartbeats.ofAll.advance(partition.containers(), offered, heard, round);
    heartbeats.of(ask.app).advance(heldBy(ask.app, partition), offered, heard, round);
    heartbeats
        .of(ask.app.getQueue())
        .advance(heldByQueueOf(ask.app, partition), offered, heard, round);
  }

  /**
   * The application's own allowance, and its queue's, hold it until stock would have got as far.
   * The partition's makes those who grow together share the heartbeats, in the queues' order.
   */
  @Nullable Wait check(Ask ask, Partition partition, long now) {
    Heartbeats heartbeats = of(partition);
    double round = roundOf(partition);
    double offered = heartbeats.offered;
    double heard = heartbeats.heard;
    boolean ahead =
        !heartbeats.ofAll.allowsMore(partition.containers(), offered, heard, round)
            || !heartbeats
                .of(ask.app)
                .allowsMore(heldBy(ask.app, partition), offered, heard, round);
    if (ask.isMaster()
        || (!ahead
            && heartbeats
                .of(ask.app.getQueue())
                .allowsMore(heldByQueueOf(ask.app, partition), offered, heard, round))) {
      return null;
    }
    Rivals rivals = new Rivals(ask.app, limits.inHadoop(partition.name()), onlyObserves);
    if (!(ahead
        ? rivals.inOtherQueues() || rivals.inItsQueue()
        : rivals.inOtherQueues() && !rivals.goesFirstInItsQueue())) {
      return null;
    }
    return Wait.until(
        now + RETRY_MILLIS,
        Wait.Kind.HELD_BACK,
        partition,
        () ->
            new Reason(
                Ramps.CAUSE,
                "Beyond its guarantee it grows no faster than under stock, because others"
                    + " may yet want theirs, and preemption could not take the room back.",
                Ramps.KEY));
  }

  /** A container on a host that was asked for takes up less of a heartbeat. It has three places. */
  void granted(FiCaSchedulerApp app, Partition partition, RMContainer container) {
    ContainerRequest request = container.getContainerRequest();
    List<ResourceRequest> places = request == null ? null : request.getResourceRequests();
    double free = places != null && places.size() > 2 ? 1 - anywhere / local : 0;
    Heartbeats heartbeats = of(partition);
    heartbeats.ofAll.granted(partition.containers(), free);
    heartbeats.of(app).granted(heldBy(app, partition), free);
    heartbeats.of(app.getQueue()).granted(heldByQueueOf(app, partition), free);
  }

  private double roundOf(Partition partition) {
    return anywhere * partition.members().size();
  }

  private int heldBy(FiCaSchedulerApp app, Partition partition) {
    return partOf(app.getLiveContainersMap().size(), app.getAppAttemptResourceUsage(), partition);
  }

  private int heldByQueueOf(FiCaSchedulerApp app, Partition partition) {
    AbstractCSQueue queue = (AbstractCSQueue) app.getQueue();
    return partOf(queue.getNumContainers(), queue.getQueueResourceUsage(), partition);
  }

  /** Hadoop keeps amounts by partition, but not counts, so the containers are taken to be alike. */
  private int partOf(int containers, ResourceUsage usage, Partition partition) {
    if (partitions.size() == 1) {
      return containers;
    }
    double all = (double) Math.max(1, usage.getAllUsed().getMemorySize());
    return (int)
        Math.round(containers * (double) usage.getUsed(partition.name()).getMemorySize() / all);
  }

  private Heartbeats of(Partition partition) {
    return partitions.computeIfAbsent(partition, none -> new Heartbeats());
  }

  /** What one partition's heartbeats would have let stock place. */
  private static final class Heartbeats {
    final Allowance ofAll = new Allowance();

    /** By application or queue. */
    private final Map<Object, Allowance> byOwner = new WeakHashMap<>();

    double heard;
    double offered;
    private double due;
    private long countedAt = Long.MAX_VALUE;

    /** Heartbeats that were due count too: a replay leaves out those that would change nothing. */
    void catchUp(double perMilli, long now) {
      due += (double) (now - Math.min(countedAt, now)) * perMilli;
      countedAt = now;
      offered = Math.max(heard, due);
    }

    Allowance of(Object owner) {
      return byOwner.computeIfAbsent(owner, none -> new Allowance());
    }
  }
}

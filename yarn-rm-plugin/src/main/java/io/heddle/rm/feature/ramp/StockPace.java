package io.heddle.rm.feature.ramp;

import io.heddle.rm.engine.Ask;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.placement.Advice;
import io.heddle.rm.placement.Reason;
import io.heddle.rm.placement.Wait;
import io.heddle.rm.queues.LimitsSource;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.ObjIntConsumer;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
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

  private final NodeTable nodes;
  private final LimitsSource limits;
  private final Map<Partition, Allowances> partitions = new WeakHashMap<>();

  // What stock places on a heartbeat: containers on hosts that were asked for, and others.
  private double local;
  private double anywhere;

  private boolean onlyObserves;

  StockPace(NodeTable nodes, LimitsSource limits) {
    this.nodes = nodes;
    this.limits = limits;
  }

  void configure(CapacitySchedulerConfiguration conf) {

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
    of(partition).heartbeats.heard += anywhere;
  }

  /** Brings the allowances up to date before an ask's turn. */
  void advance(Ask ask, Partition partition, long now) {
    Allowances allowances = of(partition);
    allowances.heartbeats.catchUp(nodes.heartbeatMillis(), now);
    allowances.ofAll.cover(partition.containers());
    forEach(ask.app, partition, Allowance::advance);
  }

  /**
   * The application's own allowance, and its queue's, hold it until stock would have got as far.
   * The partition's makes those who grow together share the heartbeats, in the queues' order.
   */
  @Nullable Wait check(Ask ask, Partition partition, long now) {
    Allowances allowances = of(partition);
    boolean ahead =
        !allowances.ofAll.allowsMore(partition.containers())
            || !allowances.of(ask.app).allowsMore(heldBy(ask.app, partition));
    if (ask.isMaster()
        || (!ahead
            && allowances.of(ask.app.getQueue()).allowsMore(heldByQueueOf(ask.app, partition)))) {
      return null;
    }
    Rivals rivals =
        new Rivals(ask.app, limits.inHadoop(partition.name()), ask.isOrderedByWork(), onlyObserves);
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
                Advice.set(Ramps.KEY, 0)));
  }

  /** A container on a host that was asked for takes up less of a heartbeat. It has three places. */
  void granted(FiCaSchedulerApp app, Partition partition, RMContainer container) {
    ContainerRequest request = container.getContainerRequest();
    List<ResourceRequest> places = request == null ? null : request.getResourceRequests();
    double free = places != null && places.size() > 2 ? 1 - anywhere / local : 0;
    forEach(app, partition, (allowance, held) -> allowance.granted(held, free));
  }

  /** Hands over each allowance that binds an application, with what its owner holds. */
  private void forEach(
      FiCaSchedulerApp app, Partition partition, ObjIntConsumer<Allowance> action) {
    Allowances allowances = of(partition);
    action.accept(allowances.ofAll, partition.containers());
    action.accept(allowances.of(app), heldBy(app, partition));
    action.accept(allowances.of(app.getQueue()), heldByQueueOf(app, partition));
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

  private Allowances of(Partition partition) {
    Allowances allowances = partitions.computeIfAbsent(partition, none -> new Allowances());
    allowances.heartbeats.round = anywhere * partition.members().size();
    return allowances;
  }

  /** Those in one partition. */
  private static final class Allowances {
    final Heartbeats heartbeats = new Heartbeats();
    final Allowance ofAll = new Allowance(heartbeats);

    /** By application or queue. */
    private final Map<Object, Allowance> byOwner = new WeakHashMap<>();

    Allowance of(Object owner) {
      return byOwner.computeIfAbsent(owner, none -> new Allowance(heartbeats));
    }
  }
}

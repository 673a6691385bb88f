package io.heddle.rm.feature.ramp;

import io.heddle.rm.engine.Ask;
import io.heddle.rm.hadoop.QueueGetters;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.placement.Reason;
import io.heddle.rm.placement.Wait;
import io.heddle.rm.queues.Limits;
import io.heddle.rm.queues.LimitsSource;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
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

  // What stock places on a heartbeat: containers on hosts or racks that were asked for, and others.
  private double local;
  private double anywhere;

  StockPace(LimitsSource limits) {
    this.limits = limits;
  }

  void configure(CapacitySchedulerConfiguration conf) {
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
    of(partition).offered += anywhere;
  }

  /** Brings the allowances up to date before an ask's turn. */
  void advance(Ask ask, Partition partition) {
    Heartbeats heartbeats = of(partition);
    double round = roundOf(partition);
    heartbeats.ofAll.cover(partition.containers());
    heartbeats.ofAll.advance(partition.containers(), heartbeats.offered, round);
    heartbeats.of(ask.app).advance(heldBy(ask.app), heartbeats.offered, round);
  }

  /**
   * The application's own allowance holds it until stock would have got as far. The partition's
   * makes those who grow together share the heartbeats, in the queues' order.
   */
  @Nullable Wait check(Ask ask, Partition partition, long now) {
    Heartbeats heartbeats = of(partition);
    double round = roundOf(partition);
    if (ask.isMaster()
        || (heartbeats.ofAll.allowsMore(partition.containers(), heartbeats.offered, round)
            && heartbeats.of(ask.app).allowsMore(heldBy(ask.app), heartbeats.offered, round))
        || !takesFromOthers(ask.app, limits.inHadoop(partition.name()))) {
      return null;
    }
    return Wait.until(
        now + RETRY_MILLIS,
        Wait.Kind.HELD_BACK,
        partition,
        () ->
            new Reason(
                Ramps.CAUSE,
                "Beyond its guarantee it grows no faster than under stock, because another queue or"
                    + " user may yet want theirs, and preemption could not take the room back.",
                Ramps.KEY));
  }

  /** A container on a host or rack that was asked for takes up less of a heartbeat. */
  void granted(FiCaSchedulerApp app, Partition partition, RMContainer container) {
    ContainerRequest request = container.getContainerRequest();
    List<ResourceRequest> places = request == null ? null : request.getResourceRequests();
    double free = places != null && places.size() > 1 ? 1 - anywhere / local : 0;
    Heartbeats heartbeats = of(partition);
    heartbeats.ofAll.granted(partition.containers(), free);
    heartbeats.of(app).granted(heldBy(app), free);
  }

  private static boolean takesFromOthers(FiCaSchedulerApp app, Limits limits) {
    CSQueue leaf = (CSQueue) app.getQueue();
    if (leaf.getPreemptionDisabled() && !limits.isBelowGuarantee(leaf)) {
      CSQueue root = leaf;
      while (root.getParent() != null) {
        root = root.getParent();
      }
      if (hasLeafBelowGuarantee(root, limits)) {
        return true;
      }
    }
    if (!leaf.getIntraQueuePreemptionDisabled() || limits.isBelowUserShare(app)) {
      return false;
    }
    return QueueGetters.orderOf(leaf).getSchedulableEntities().stream()
        .anyMatch(
            other -> !other.getUser().equals(app.getUser()) && limits.isBelowUserShare(other));
  }

  /** Only leaves with an application count. */
  private static boolean hasLeafBelowGuarantee(CSQueue queue, Limits limits) {
    if (queue.getNumApplications() == 0) {
      return false;
    }
    List<CSQueue> children = queue.getChildQueues();
    return children == null
        ? limits.isBelowGuarantee(queue)
        : children.stream().anyMatch(child -> hasLeafBelowGuarantee(child, limits));
  }

  private double roundOf(Partition partition) {
    return anywhere * partition.members().size();
  }

  private static int heldBy(FiCaSchedulerApp app) {
    return app.getLiveContainersMap().size();
  }

  private Heartbeats of(Partition partition) {
    return partitions.computeIfAbsent(partition, none -> new Heartbeats());
  }

  /** What one partition's heartbeats would have let stock place. */
  private static final class Heartbeats {
    final Allowance ofAll = new Allowance();
    private final Map<FiCaSchedulerApp, Allowance> byApplication = new WeakHashMap<>();
    double offered;

    Allowance of(FiCaSchedulerApp app) {
      return byApplication.computeIfAbsent(app, none -> new Allowance());
    }
  }
}

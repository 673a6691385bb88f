package io.heddle.rm;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.hadoop.util.Time;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.util.resource.ResourceCalculator;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * The scheduler's nodes by id, host, rack and partition. It keeps the indexes true, one node at a
 * time. A node is open, and so can be offered, while it is running, reporting and not reserved.
 */
final class NodeTable {
  private static final int SILENCES_UNTIL_GONE = 3;

  private final ResourceCalculator calculator;
  private final Resource minimumAllocation;
  private final long silenceMillis;
  private final Runnable onChange;

  private final Map<NodeId, TrackedNode> byId = new ConcurrentHashMap<>();
  private final Queue<TrackedNode> dirty = new ConcurrentLinkedQueue<>();
  private final Map<String, List<FiCaSchedulerNode>> byHost = new HashMap<>();
  private final Map<String, List<FiCaSchedulerNode>> byRack = new HashMap<>();
  private final Map<String, Partition> partitions = new LinkedHashMap<>();
  private final Set<TrackedNode> reserved = new LinkedHashSet<>();
  private final Set<TrackedNode> reservedAndChanged = new LinkedHashSet<>();
  private Setup setup;

  /**
   * Creates an empty table.
   *
   * @param silenceMillis how long after its last heartbeat a node is taken for dead
   * @param onChange told when a heartbeat or an event has changed a node
   */
  NodeTable(
      ResourceCalculator calculator,
      Resource minimumAllocation,
      long silenceMillis,
      Setup setup,
      Runnable onChange) {
    this.calculator = calculator;
    this.minimumAllocation = minimumAllocation;
    this.silenceMillis = silenceMillis;
    this.setup = setup;
    this.onChange = onChange;
  }

  /** Needs no lock. */
  @Nullable TrackedNode get(NodeId id) {
    return byId.get(id);
  }

  /** Has the node read again before the next placement. Needs no lock. */
  void markDirty(NodeId id) {
    TrackedNode tracked = byId.get(id);
    if (tracked != null) {
      markDirty(tracked);
    }
  }

  void markDirty(TrackedNode tracked) {
    if (tracked.dirty.compareAndSet(false, true)) {
      dirty.add(tracked);
    }
  }

  /** Reads the dirty nodes again, and says whether any had changed. */
  boolean catchUp() {
    boolean changed = false;
    for (TrackedNode tracked = dirty.poll(); tracked != null; tracked = dirty.poll()) {
      if (tracked.dirty.getAndSet(false)) {
        changed |= read(tracked, true);
      }
    }
    return changed;
  }

  /** Brings the table in line with the scheduler, which has {@code node} under this id, or none. */
  void track(NodeId id, @Nullable FiCaSchedulerNode node) {
    TrackedNode tracked = byId.get(id);
    if (tracked != null && !tracked.node.equals(node)) {
      remove(tracked);
      tracked = null;
    }
    if (node == null) {
      return;
    }
    if (tracked == null) {
      tracked = new TrackedNode(node, join(node));
      byId.put(id, tracked);
      byHost.computeIfAbsent(node.getNodeName(), host -> new ArrayList<>(1)).add(node);
      byRack.computeIfAbsent(node.getRackName(), rack -> new ArrayList<>()).add(node);
    } else if (!tracked.partition.name.equals(node.getPartition())) {
      leave(tracked);
      tracked.partition = join(node);
    }
    refresh(tracked, Time.monotonicNow());
  }

  /** Reads a node again, after a heartbeat or an event. */
  void refresh(TrackedNode tracked, long now) {
    boolean live = isLive(tracked.node, now);
    boolean review =
        (tracked.dirty.get() && tracked.dirty.getAndSet(false)) || live != tracked.live;
    tracked.live = live;
    if (read(tracked, review) || review) {
      onChange.run();
    }
  }

  /**
   * Reads a node again, and says whether it changed.
   *
   * @param review whether its reservation needs looking at even if the node did not change
   */
  boolean read(TrackedNode tracked, boolean review) {
    FiCaSchedulerNode node = tracked.node;
    if (tracked.removed) {
      return false;
    }
    boolean isReserved = node.getReservedContainer() != null;
    boolean open = !isReserved && tracked.live;
    boolean changed = tracked.partition.update(node, open);
    count(tracked, open && hasRoom(node, minimumAllocation), hasKillable(node));
    if (isReserved) {
      reserved.add(tracked);
      if (changed || review) {
        reservedAndChanged.add(tracked);
      }
    } else if (!reserved.isEmpty()) {
      forgetReservation(tracked);
    }
    return changed;
  }

  void reindex(Setup next) {
    setup = next;
    partitions.values().forEach(partition -> partition.reindex(next));
  }

  /** Whether the node is running and has reported lately. */
  boolean isLive(FiCaSchedulerNode node, long now) {
    return now - node.getLastHeartbeatMonotonicTime() <= silenceMillis
        && node.getRMNode().getState() == NodeState.RUNNING;
  }

  /**
   * Whether the node is no longer worth waiting for. That takes a longer silence, since a pause of
   * the ResourceManager makes every node seem silent for a moment.
   */
  boolean isGone(FiCaSchedulerNode node, long now) {
    return !isLive(node, now - (SILENCES_UNTIL_GONE - 1) * silenceMillis);
  }

  /**
   * Like {@link #isLive}, but also closes a node that is not. No event tells the scheduler that a
   * node fell silent or began to decommission, so the first lookup to meet it does.
   */
  boolean confirmLive(FiCaSchedulerNode node, long now) {
    if (isLive(node, now)) {
      return true;
    }
    TrackedNode tracked = byId.get(node.getNodeID());
    if (tracked != null) {
      tracked.live = false;
      markDirty(tracked);
    }
    return false;
  }

  /** Whether the node has this much free or killable. */
  boolean hasRoom(FiCaSchedulerNode node, Resource size) {
    return hasFree(node, size)
        || (hasKillable(node)
            && Resources.fitsIn(
                calculator,
                size,
                Resources.add(node.getUnallocatedResource(), node.getTotalKillableResources())));
  }

  boolean hasFree(FiCaSchedulerNode node, Resource size) {
    return Resources.fitsIn(calculator, size, node.getUnallocatedResource());
  }

  boolean isLargeEnough(FiCaSchedulerNode node, Resource size) {
    return Resources.fitsIn(calculator, size, node.getTotalResource());
  }

  static boolean hasKillable(FiCaSchedulerNode node) {
    return node.getTotalKillableResources().getMemorySize() > 0;
  }

  Resource minimumAllocation() {
    return minimumAllocation;
  }

  List<FiCaSchedulerNode> onHost(String name) {
    return byHost.getOrDefault(name, Collections.emptyList());
  }

  List<FiCaSchedulerNode> inRack(String name) {
    return byRack.getOrDefault(name, Collections.emptyList());
  }

  @Nullable Partition partition(String name) {
    return partitions.get(name);
  }

  /** The partitions that have nodes. */
  Collection<Partition> partitions() {
    return partitions.values();
  }

  Set<TrackedNode> reserved() {
    return reserved;
  }

  /** Whether some node's reservation needs looking at. */
  boolean hasReservedAndChanged() {
    return !reservedAndChanged.isEmpty();
  }

  TrackedNode takeReservedAndChanged() {
    TrackedNode next = reservedAndChanged.iterator().next();
    reservedAndChanged.remove(next);
    return next;
  }

  private void remove(TrackedNode tracked) {
    FiCaSchedulerNode node = tracked.node;
    tracked.removed = true;
    leave(tracked);
    forgetReservation(tracked);
    byId.remove(node.getNodeID());
    removeFrom(byHost, node.getNodeName(), node);
    removeFrom(byRack, node.getRackName(), node);
  }

  private void forgetReservation(TrackedNode tracked) {
    if (reserved.remove(tracked)) {
      reservedAndChanged.remove(tracked);
      tracked.patience = null;
    }
  }

  private Partition join(FiCaSchedulerNode node) {
    Partition partition =
        partitions.computeIfAbsent(
            node.getPartition(), name -> new Partition(name, calculator, this::isOpen, setup));
    partition.add(node);
    return partition;
  }

  private boolean isOpen(FiCaSchedulerNode node) {
    TrackedNode tracked = byId.get(node.getNodeID());
    return tracked != null && tracked.live && node.getReservedContainer() == null;
  }

  private void leave(TrackedNode tracked) {
    count(tracked, false, false);
    tracked.partition.remove(tracked.node);
    if (tracked.partition.nodes().isEmpty()) {
      partitions.remove(tracked.partition.name);
    }
  }

  private static void count(TrackedNode tracked, boolean roomy, boolean hasKillable) {
    tracked.partition.roomyNodes += Boolean.compare(roomy, tracked.roomy);
    tracked.partition.nodesWithKillable += Boolean.compare(hasKillable, tracked.hasKillable);
    tracked.roomy = roomy;
    tracked.hasKillable = hasKillable;
  }

  private static void removeFrom(
      Map<String, List<FiCaSchedulerNode>> groups, String name, FiCaSchedulerNode node) {
    List<FiCaSchedulerNode> group = groups.get(name);
    if (group != null && group.remove(node) && group.isEmpty()) {
      groups.remove(name);
    }
  }
}

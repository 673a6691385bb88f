package io.heddle.rm.nodes;

import io.heddle.rm.hadoop.PreemptionGuard;
import io.heddle.rm.placement.NodeHold;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.net.NodeBase;
import org.apache.hadoop.yarn.api.records.NodeAttribute;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.nodelabels.NodeAttributesManager;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeImpl;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.jspecify.annotations.Nullable;

/**
 * The scheduler's nodes by id, name, host, rack and partition. It keeps the indexes true, one node
 * at a time. A node is open, and so can be offered, while it is live and not reserved.
 */
@InterfaceAudience.Private
public final class NodeTable {
  /** Follows the table's readings of nodes, under the scheduler's lock. */
  public interface Listener {
    /**
     * The node is about to be read.
     *
     * @param announced whether someone reported a change. A container's exit, which comes with a
     *     heartbeat, is not reported.
     */
    default void beforeRead(TrackedNode node, boolean announced) {}

    /** The node has joined, has left, or was found changed. */
    default void nodeChanged(TrackedNode node) {}
  }

  public final Lifetimes lifetimes;

  final Clock clock;
  final long[] minimumAllocation;
  private final Liveness liveness;
  private final ChangeTracker changes;
  private final RMNodeLabelsManager labels;
  private final Listener listener;
  private final SchedulerLock lock;

  private final Map<NodeId, TrackedNode> byId = new ConcurrentHashMap<>();
  private final Group byName = new Group(TrackedNode::name);
  private final Group byHost = new Group(TrackedNode::host);
  private final Group byRack = new Group(TrackedNode::rack);
  private final Map<String, Partition> partitions = new LinkedHashMap<>();
  private final Set<TrackedNode> reserved = new LinkedHashSet<>();
  private final Set<TrackedNode> held = new LinkedHashSet<>();
  private final Set<String> seenAttributes = ConcurrentHashMap.newKeySet();
  private ActiveConfig config;

  /** Takes the minimum allocation in each of the resource types that count. */
  public NodeTable(
      long[] minimumAllocation,
      Liveness liveness,
      RMNodeLabelsManager labels,
      ActiveConfig config,
      ChangeTracker changes,
      Listener listener,
      SchedulerLock lock,
      Clock clock) {
    this.listener = listener;
    this.lock = lock;
    this.minimumAllocation = minimumAllocation;
    this.liveness = liveness;
    this.labels = labels;
    this.config = config;
    this.changes = changes;
    this.clock = clock;
    this.lifetimes = new Lifetimes(clock);
  }

  /** Needs no lock. */
  public @Nullable TrackedNode get(NodeId id) {
    return byId.get(id);
  }

  /** Whether nodes have joined, and none has ever had this attribute. Needs no lock. */
  public boolean hasNeverSeen(String attribute) {
    return !byId.isEmpty() && !seenAttributes.contains(attribute);
  }

  /** How many resource types count. */
  public int types() {
    return minimumAllocation.length;
  }

  public List<TrackedNode> onHost(String host) {
    return byHost.get(host);
  }

  public @Nullable Partition partition(String name) {
    return partitions.get(name);
  }

  /** The partitions that have nodes. */
  public Collection<Partition> partitions() {
    return partitions.values();
  }

  /** A partition, if it has nodes, and then the non-exclusive ones that its asks may use. */
  public List<Partition> poolsOf(String name) {
    List<Partition> pools = new ArrayList<>(1);
    for (Partition pool : partitions.values()) {
      if (pool.name().equals(name)) {
        pools.add(0, pool);
      } else if (name.isEmpty() && pool.isNonExclusive()) {
        pools.add(pool);
      }
    }
    return pools;
  }

  public Set<TrackedNode> reserved() {
    return reserved;
  }

  /** The nodes that have a hold. */
  public Set<TrackedNode> held() {
    return held;
  }

  /** Sets a node aside for an ask, until {@link #release} or the next container there. */
  public void hold(TrackedNode node, NodeHold hold) {
    release(node);
    node.setHold(hold);
    hold.ask.holds++;
    held.add(node);
  }

  public void release(TrackedNode node) {
    lock.assertHeld();
    NodeHold hold = node.hold();
    if (hold != null) {
      node.setHold(null);
      hold.ask.holds--;
      held.remove(node);
      // Those who were refused the node wait for it to gain room, so all of its room counts as new.
      node.home.freedNodes().remove(node.freed);
      changes.beginFilterEpoch();
      changes.nodeChanged(node);
    }
  }

  /** Has each of an application's reservations reviewed. Needs no lock. */
  public void reviewReservationsOf(FiCaSchedulerApp app) {
    app.getReservedContainers().forEach(one -> changes.readAgain(get(one.getReservedNode())));
  }

  /** Reads the dirty nodes again. */
  public void catchUp() {
    for (TrackedNode node = changes.takeDirty(); node != null; node = changes.takeDirty()) {
      read(node, true);
    }
  }

  /** Brings the table in line with the scheduler, which has {@code node} under this id, or none. */
  public void track(NodeId id, @Nullable FiCaSchedulerNode node) {
    TrackedNode tracked = byId.get(id);
    if (tracked != null && !tracked.node.equals(node)) {
      remove(tracked);
      tracked = null;
    }
    if (node == null) {
      return;
    }
    if (tracked == null) {
      tracked = new TrackedNode(node, partitionOf(node), liveness, changes);
      tracked.joinedAt = clock.millis();
      liveness.pauses.joined(tracked.joinedAt);
      byId.put(id, tracked);
      byName.add(tracked);
      byHost.add(tracked);
      byRack.add(tracked);
    } else if (!tracked.partition().equals(node.getPartition())) {
      leave(tracked);
      tracked.home = partitionOf(node);
    }
    tracked.home.add(tracked);
    tracked.readAttributes(config.filteredAttributes());
    seenAttributes.addAll(tracked.attributes().keySet());
    refresh(tracked, clock.millis());
  }

  /** An empty node that has not joined, to ask whether it would suit. The table forgets it. */
  public TrackedNode imagine(
      RMContext context,
      String partition,
      String rack,
      Resource size,
      Set<NodeAttribute> attributes) {
    String host = "new-host.invalid";
    RMNode reported =
        new RMNodeImpl(
            NodeId.newInstance(host, 0), context, host, 0, 0, new NodeBase(host, rack), size, "");
    FiCaSchedulerNode node =
        new FiCaSchedulerNode(reported, false, Collections.singleton(partition));
    node.updateNodeAttributes(attributes);
    Partition home = partitions.get(partition);
    TrackedNode tracked =
        new TrackedNode(
            node, home != null ? home : new Partition(partition, this), liveness, changes);
    tracked.isNew = false;
    tracked.readAttributes(config.filteredAttributes());
    return tracked;
  }

  /** Like {@link #track}, for a node that asks may now use and could not before, or the reverse. */
  public void trackAfresh(NodeId id, @Nullable FiCaSchedulerNode node) {
    TrackedNode before = byId.get(id);
    if (before != null) {
      changes.nodeReplaced(before);
      // All of its room counts as new.
      before.home.freedNodes().remove(before.freed);
    }
    track(id, node);
    TrackedNode after = byId.get(id);
    if (after != null) {
      changes.nodeReplaced(after);
    }
  }

  /** Reads a node again, after its heartbeat. */
  public void heard(TrackedNode tracked, long now) {
    liveness.heard(tracked.node, now);
    if (tracked.isNew
        && now - tracked.joinedAt >= config.settings.attributeWait.toMillis()
        && !awaitsAttributes(tracked)) {
      tracked.isNew = false;
      tracked.readAttributes(config.filteredAttributes());
    }
    refresh(tracked, now);
  }

  /** Whether the event that brings a node its attributes is still behind a backlog. */
  private static boolean awaitsAttributes(TrackedNode tracked) {
    NodeAttributesManager known =
        tracked.node.getRMNode().getRMContext().getNodeAttributesManager();
    return tracked.attributes().isEmpty()
        && known != null
        && !known.getAttributesForNode(tracked.host()).isEmpty();
  }

  private void refresh(TrackedNode tracked, long now) {
    boolean live = tracked.isLive(now);
    boolean review =
        (tracked.dirty.get() && tracked.dirty.getAndSet(false)) || live != tracked.live;
    tracked.live = live;
    if (read(tracked, review) || review) {
      changes.wake();
    }
  }

  /** Reads a node again, after a pass has changed it. */
  public void read(TrackedNode tracked) {
    read(tracked, false);
  }

  /** Says whether the node changed. Its reservation is reviewed if so, or if {@code review}. */
  private boolean read(TrackedNode tracked, boolean review) {
    if (tracked.removed) {
      return false;
    }
    lock.assertHeld();
    if (tracked.hasKillable()) {
      PreemptionGuard.unmarkEnded(tracked.node);
    }
    listener.beforeRead(tracked, review);
    boolean changed = tracked.home.update(tracked);
    if (changed || !tracked.isOpen()) {
      listener.nodeChanged(tracked);
    }
    if (review) {
      tracked.home.freedNodes().stir();
    }
    for (Iterator<RMContainer> ended = tracked.endedWithTags.iterator(); ended.hasNext(); ) {
      RMContainer container = ended.next();
      if (!tracked.node.isValidContainer(container.getContainerId())) {
        changes.tagsChanged(container.getAllocationTags());
        ended.remove();
      }
    }
    if (tracked.node.getReservedContainer() != null) {
      reserved.add(tracked);

      if (changed || review) {
        changes.review(tracked);
      }
    } else if (!reserved.isEmpty()) {
      forgetReservation(tracked);
    }
    return changed;
  }

  /** Follows a refresh of the configuration. */
  void reindex(ActiveConfig next) {
    boolean regroup = !next.filteredAttributes().equals(config.filteredAttributes());
    config = next;
    if (regroup) {
      for (TrackedNode tracked : byId.values()) {
        tracked.readAttributes(next.filteredAttributes());
        changes.readAgain(tracked);
      }
    }
    partitions.values().forEach(partition -> partition.reindex(next));
    reserved.forEach(changes::readAgain);
  }

  public ActiveConfig config() {
    return config;
  }

  List<TrackedNode> named(String name) {
    return byName.get(name);
  }

  public List<TrackedNode> inRack(String rack) {
    return byRack.get(rack);
  }

  boolean isNonExclusive(String partition) {
    try {
      return !partition.isEmpty() && !labels.isExclusiveNodeLabel(partition);
    } catch (IOException labelWasRemoved) {
      return false;
    }
  }

  private void remove(TrackedNode tracked) {
    tracked.removed = true;
    release(tracked);
    leave(tracked);
    listener.nodeChanged(tracked);
    forgetReservation(tracked);
    byId.remove(tracked.node.getNodeID());
    byName.remove(tracked);
    byHost.remove(tracked);
    byRack.remove(tracked);
  }

  private void forgetReservation(TrackedNode tracked) {
    if (reserved.remove(tracked)) {
      changes.cancelReview(tracked);
    }
  }

  private Partition partitionOf(FiCaSchedulerNode node) {
    return partitions.computeIfAbsent(node.getPartition(), name -> new Partition(name, this));
  }

  private void leave(TrackedNode tracked) {
    tracked.home.remove(tracked);
    if (tracked.home.nodes().isEmpty()) {
      partitions.remove(tracked.partition());
    }
  }

  /** Nodes by something that several may share, and that never changes. */
  private static final class Group {
    private final Function<TrackedNode, String> key;
    private final Map<String, List<TrackedNode>> members = new HashMap<>();

    Group(Function<TrackedNode, String> key) {
      this.key = key;
    }

    List<TrackedNode> get(String name) {
      return members.getOrDefault(name, Collections.emptyList());
    }

    void add(TrackedNode node) {
      members.computeIfAbsent(key.apply(node), name -> new ArrayList<>(1)).add(node);
    }

    void remove(TrackedNode node) {
      members.computeIfPresent(
          key.apply(node), (name, group) -> group.remove(node) && group.isEmpty() ? null : group);
    }
  }

  /** The longest that nodes are told to wait between heartbeats. */
  public long heartbeatMillis() {
    return liveness.intervalMillis();
  }
}

package io.heddle.rm.nodes;

import io.heddle.common.hadoop.DrainMark;
import io.heddle.common.measure.NodeUse;
import io.heddle.rm.index.NodeState;
import io.heddle.rm.placement.Candidate;
import io.heddle.rm.placement.Filter;
import io.heddle.rm.placement.FreedNodes;
import io.heddle.rm.placement.NodeHold;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.NodeAttribute;
import org.apache.hadoop.yarn.api.records.NodeAttributeKey;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.api.records.OpportunisticContainersStatus;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/** One of the scheduler's nodes, and what the {@link NodeTable} remembers of it. */
@InterfaceAudience.Private
public final class TrackedNode implements Candidate {
  /** A NodeManager that measures reports every few seconds. */
  private static final long STALE_REPORT_MILLIS = 30_000;

  public final FiCaSchedulerNode node;

  /** Whether the node is queued to be read again. Set without the lock. */
  final AtomicBoolean dirty = new AtomicBoolean();

  /** Set without the lock. */
  volatile long releasedAt = Long.MIN_VALUE;

  /**
   * Hadoop counts a container's tags until its NodeManager has stopped it. Added to without the
   * lock.
   */
  final Queue<RMContainer> endedWithTags = new ConcurrentLinkedQueue<>();

  final FreedNodes.Entry freed;
  Partition home;
  boolean removed;
  volatile long joinedAt;
  boolean isNew = true;

  boolean live;

  /** The memory of its killable containers, as its partition last counted it. */
  long countedKillable;

  int countedContainers;

  private @Nullable RMContainer sizedReservation;
  private long @Nullable [] reservedSize;

  /** The values of the attributes that filters read. */
  Object cohort = "";

  /** What {@link Lifetimes} made of its containers, and by what it tells that they have changed. */
  long busySince = NodeState.SOON_FREE;

  int datedContainers;
  long datedRelease = Long.MIN_VALUE;

  private final String host;
  private final String rack;
  private final Liveness liveness;
  private final ChangeTracker changes;
  private @Nullable NodeHold hold;
  private @Nullable Filter filter;

  /** Null while Hadoop's total for the node is its own size. */
  private volatile @Nullable Resource ownSize;

  private volatile @Nullable Supplier<NodeUse> use;
  private volatile long reportedAt;

  private volatile Map<String, String> attributes = Collections.emptyMap();
  private List<NodeAttribute> declared = Collections.emptyList();

  private volatile boolean marked;

  TrackedNode(FiCaSchedulerNode node, Partition home, Liveness liveness, ChangeTracker changes) {
    this.node = node;

    this.home = home;
    this.host = node.getNodeID().getHost();
    this.rack = node.getRackName();
    this.freed =
        new FreedNodes.Entry(
            node.getNodeName(), node.getRackName(), home.minimumAllocation().length);
    this.liveness = liveness;
    this.changes = changes;
  }

  public boolean isRemoved() {
    return removed;
  }

  public Partition home() {
    return home;
  }

  /** The size that its NodeManager or an admin gave the node. Needs no lock. */
  public Resource ownSize() {
    Resource known = ownSize;
    return known == null ? node.getTotalResource() : known;
  }

  /**
   * Sets Hadoop's total for the node to its own size plus {@code extra}, for containers that a
   * feature runs beyond that size. They must take up all of it, so that what is free is the node's
   * own.
   */
  public void raiseTotalBy(Resource extra) {
    Resource own = ownSize();
    ownSize = own;
    node.updateTotalResource(Resources.add(own, extra));
    if (!Amounts.isAnyAboveZero(extra)) {
      ownSize = null;
    }
  }

  Resource extra() {
    Resource known = ownSize;
    return known == null ? Resources.none() : Resources.subtract(node.getTotalResource(), known);
  }

  /**
   * Whether it was running and reporting at its last heartbeat, and no search has found otherwise.
   */
  public boolean seemsLive() {
    return live;
  }

  /** What its NodeManager last measured; null if that is unknown or stale. Needs no lock. */
  public @Nullable NodeUse use(long now) {
    Supplier<NodeUse> latest = use;
    return latest == null || now - reportedAt > STALE_REPORT_MILLIS ? null : latest.get();
  }

  /** Takes its NodeManager's report or, with null, forgets the last. Needs no lock. */
  public void reported(@Nullable Supplier<NodeUse> latest, long now) {
    use = latest;
    reportedAt = now;
  }

  /**
   * Whether an application may have left data here that it will read again, such as map output.
   * False only if a report says so that came after the node's last container ended. Needs no lock.
   */
  public boolean mayHoldDataOf(ApplicationId app, long now) {
    boolean outdated = reportedAt <= releasedAt;
    NodeUse latest = use(now);
    return outdated
        || latest == null
        || latest.applications.stream()
            .anyMatch(
                one ->
                    one.id == app.getId()
                        && one.clusterTimestamp == app.getClusterTimestamp()
                        && one.files.mayHoldData());
  }

  public String id() {
    return node.getNodeID().toString();
  }

  public Map<String, String> attributes() {
    return attributes;
  }

  @Override
  public @Nullable NodeHold hold() {
    return hold;
  }

  @Override
  public @Nullable Filter filter() {
    return filter;
  }

  public void setFilter(@Nullable Filter next) {
    filter = next;
  }

  void setHold(@Nullable NodeHold next) {
    hold = next;
  }

  @Override
  public boolean isNew() {
    return isNew;
  }

  /** The size of its reservation; null if it has none. */
  @SuppressWarnings("ReferenceEquality") // Hadoop's equals reads the ids, which is slow.
  public long @Nullable [] reservedSize() {
    RMContainer reservation = node.getReservedContainer();
    if (reservation != sizedReservation) {
      sizedReservation = reservation;
      reservedSize =
          reservation == null
              ? null
              : Amounts.toArray(reservation.getReservedResource(), home.minimumAllocation().length);
    }
    return reservedSize;
  }

  /** Whether the node may be offered. */
  boolean isOpen() {
    return live && node.getReservedContainer() == null;
  }

  /** Copies the attributes, which Hadoop changes before it tells the scheduler. */
  void readAttributes(Collection<String> filtered) {
    Set<NodeAttribute> current = node.getNodeAttributes();
    declared = current == null ? Collections.emptyList() : new ArrayList<>(current);
    marked = DrainMark.isOn(host, node.getRMNode().getRMContext().getNodeAttributesManager());
    Map<String, String> copy = new HashMap<>();
    for (NodeAttribute attribute : declared) {
      NodeAttributeKey key = attribute.getAttributeKey();
      String full = key.getAttributePrefix() + "/" + key.getAttributeName();
      String value = attribute.getAttributeValue();
      copy.put(full, value);
      copy.putIfAbsent(full.toLowerCase(Locale.ROOT), value);
      boolean central = NodeAttribute.PREFIX_CENTRALIZED.equals(key.getAttributePrefix());
      copy.merge(
          key.getAttributeName().toLowerCase(Locale.ROOT),
          value,
          (old, own) -> central ? own : old);
    }
    attributes = copy.isEmpty() ? Collections.emptyMap() : copy;
    cohort =
        filtered.isEmpty()
            ? ""
            : Arrays.asList(isNew, filtered.stream().map(copy::get).collect(Collectors.toList()));
  }

  @Override
  public String name() {
    return node.getNodeName();
  }

  @Override
  public String host() {
    return host;
  }

  @Override
  public String rack() {
    return rack;
  }

  @Override
  public String partition() {
    return home.name();
  }

  @Override
  public @Nullable String attribute(String name) {
    return attributes.get(name);
  }

  @Override
  public long total(String type) {
    return Amounts.of(ownSize(), type);
  }

  @Override
  public long free(String type) {
    return Math.max(0, Amounts.of(node.getUnallocatedResource(), type));
  }

  @Override
  public boolean hasFree(long[] size) {
    return Amounts.cover(size, node.getUnallocatedResource(), Resources.none());
  }

  @Override
  public boolean hasRoom(long[] size) {
    return Amounts.cover(size, node.getUnallocatedResource(), node.getTotalKillableResources());
  }

  @Override
  public boolean isLargeEnough(long[] size) {
    return Amounts.cover(size, ownSize(), Resources.none());
  }

  @Override
  public boolean hasKillable() {
    return node.getTotalKillableResources().getMemorySize() > 0;
  }

  @Override
  public boolean isNonExclusive() {
    return home.isNonExclusive();
  }

  @Override
  public boolean isLive(long now) {
    return !marked && reports(now);
  }

  /** Whether it would be live without its mark. Needs no lock. */
  public boolean reports(long now) {
    return liveness.isLive(node, now);
  }

  /** Whether its host has the {@link DrainMark}, so that it gets nothing new. Needs no lock. */
  public boolean isMarked() {
    return marked;
  }

  /** How many containers it has, with opportunistic ones. Needs no lock. */
  public int allContainers() {
    // The scheduler hears late of opportunistic containers that a NodeManager placed.
    OpportunisticContainersStatus status = node.getRMNode().getOpportunisticContainersStatus();
    int reported =
        status == null
            ? 0
            : status.getRunningOpportContainers() + status.getQueuedOpportContainers();
    return Math.max(
        node.getCopiedListOfRunningContainers().size(), node.getNumContainers() + reported);
  }

  public long joinedAt() {
    return joinedAt;
  }

  /** Its attributes as Hadoop has them. */
  public List<NodeAttribute> declaredAttributes() {
    return declared;
  }

  @Override
  public void close() {
    live = false;
    home.freedNodes().remove(freed);
    changes.readAgain(this);
  }

  @Override
  public boolean isGone(long now) {
    return marked || liveness.isGone(node, now);
  }

  @Override
  public long releasedAt() {
    return releasedAt;
  }
}

package io.heddle.rm.engine;

import io.heddle.rm.api.NodeView;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.AskState;
import io.heddle.rm.placement.Candidate;
import io.heddle.rm.placement.Fit;
import io.heddle.rm.placement.NodeHold;
import io.heddle.rm.placement.PlacementRules;
import io.heddle.rm.placement.Request;
import io.heddle.rm.placement.Rules;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.api.resource.PlacementConstraint;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.PendingAsk;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.jspecify.annotations.Nullable;

/**
 * One of an application's asks as it stands now: so many containers of one size, under one priority
 * and allocation request id.
 */
@InterfaceAudience.Private
public final class Ask extends WantedContainer implements Request {
  public final SchedulerRequestKey key;
  final AskHook hook;

  private final long[] size;
  private final int wanted;

  /** Live: the AM may change it at any time. */
  private final Map<String, ResourceRequest> byPlace;

  private @Nullable ConstraintCheck constraints;

  /** The node that it would have a hold on, if that is the question. */
  private final @Nullable TrackedNode holding;

  /** Holds do not count against a container that can start at once, which ends one of them. */
  private final boolean countsHolds;

  Ask(
      Asks asks,
      FiCaSchedulerApp app,
      AskHook hook,
      @Nullable RMContainer reservation,
      @Nullable TrackedNode holding) {
    this(asks, app, hook, hook.total(), reservation, holding);
  }

  private Ask(
      Asks asks,
      FiCaSchedulerApp app,
      AskHook hook,
      PendingAsk pending,
      @Nullable RMContainer reservation,
      @Nullable TrackedNode holding) {
    super(app, pending.getPerAllocationResource(), asks, reservation);
    this.hook = hook;
    this.key = hook.key();
    this.size = Amounts.toArray(resource, asks.nodes.types());
    this.wanted = pending.getCount();
    this.byPlace = hook.getResourceRequests();
    this.holding = holding;
    this.countsHolds = holding != null || reservation != null;
  }

  /** The same ask, read again; null if it is gone. */
  public @Nullable Ask readAgain() {
    return hook.equals(AskHook.of(app, key)) ? new Ask(asks, app, hook, null, null) : null;
  }

  /**
   * Whether the ask may have a hold on a node. Caps count its other holds, and not its
   * reservations, which give way to holds.
   */
  public Fit fitForHold(TrackedNode node, long now) {
    return new Ask(asks, app, hook, null, node).fit(node, now);
  }

  @Override
  boolean counts(RMContainer container) {
    return super.counts(container)
        && !(holding != null
            && container.getState() == RMContainerState.RESERVED
            && key.equals(container.getReservedSchedulerKey()));
  }

  /** Under a cap, a reservation could take the place of a node that is being cleared for it. */
  @Override
  public boolean mayReserve(int applicationLimit) {
    return Request.super.mayReserve(applicationLimit)
        && (hook.state.holds == 0 || !rules().check.hasFilters());
  }

  @Override
  public int containersOnHost(NodeView node) {
    return super.containersOnHost(node) + otherHolds(node, NodeView::host);
  }

  @Override
  public int containersInRack(NodeView node) {
    return super.containersInRack(node)
        + otherHolds(node, NodeView::rack)
        - reservationsGivingWayTo(node);
  }

  @Override
  public int mostInRack(NodeView node) {
    return asks.byPlace.mostInRack(app, node.rack()) + applicationReservations() + hook.state.holds;
  }

  /** Like holds, they give way to a container that can start at once, in any partition. */
  private int reservationsGivingWayTo(NodeView node) {
    return countsHolds
            || reservations() == 0
            || !asks.nodes.onHost(node.host()).stream().allMatch(one -> one.hasFree(size))
        ? 0
        : (int) reservedNodes().stream().filter(one -> one.rack().equals(node.rack())).count();
  }

  private int otherHolds(NodeView beside, Function<NodeView, String> placeOf) {
    if (!countsHolds || hook.state.holds == 0) {
      return 0;
    }
    String place = placeOf.apply(beside);
    return (int)
        asks.nodes.held().stream()
            .filter(
                node ->
                    holds(node)
                        && !node.equals(holding)
                        && (holding != null || !hasReserved(node))
                        && place.equals(placeOf.apply(node)))
            .count();
  }

  /** The rules that cap it. None does a master, or the update of a container. */
  Rules caps() {
    return isMaster() || isUpdate() ? Rules.NONE : rules().rules;
  }

  public boolean hasCaps() {
    return Math.min(
            caps().get(PlacementRules.MAX_PER_HOST), caps().get(PlacementRules.MAX_PER_RACK))
        != PlacementRules.NO_CAP;
  }

  public boolean hasRackCap() {
    return caps().get(PlacementRules.MAX_PER_RACK) != PlacementRules.NO_CAP;
  }

  /** When the ask was made, or last got a container. */
  public long waitingSince() {
    return hook.waitingSince;
  }

  /**
   * Puts a note in the application's diagnostics until the ask is served, cancelled, or given null.
   */
  public void note(@Nullable String text) {
    hook.note(text);
  }

  /** The placement constraint that came with the ask, if any. */
  public @Nullable PlacementConstraint constraint() {
    SchedulingRequest request = hook.getSchedulingRequest();
    return request == null ? null : request.getPlacementConstraint();
  }

  /** Whether nothing but its size and its application says where the ask may go. */
  public boolean isPlain() {
    return hook.isUnconstrained() && relaxesTo(ANYWHERE) && !isUpdate();
  }

  /** Whether any node, limit or feature would answer the two alike, as it does most of Flink's. */
  public boolean isLike(@Nullable Ask other) {
    return other != null && app.equals(other.app) && isLike(other.hook);
  }

  /** Likewise, for another ask of the same application. */
  boolean isLike(AskHook other) {
    AskShape shape = hook.shape;
    return shape != null && shape.matches(other.shape) && hasNoNode(hook) && hasNoNode(other);
  }

  private boolean hasNoNode(AskHook ask) {
    return ask.state.holds == 0 && app.getNumReservedContainers(ask.key()) == 0;
  }

  @Override
  public AskState state() {
    return hook.state;
  }

  public boolean hasReserved(TrackedNode node) {
    RMContainer reservation = node.node.getReservedContainer();
    return reservation != null
        && app.getApplicationAttemptId().equals(reservation.getApplicationAttemptId())
        && key.equals(reservation.getReservedSchedulerKey());
  }

  /**
   * Whether a node's free room would serve the application's most urgent ask, and that is another.
   */
  boolean isOutrankedOn(TrackedNode node, long now) {
    Iterator<SchedulerRequestKey> keys = app.getSchedulerKeys().iterator();
    SchedulerRequestKey first = keys.hasNext() ? keys.next() : key;
    Ask urgent =
        first.getPriority().getPriority() < key.getPriority().getPriority()
            ? asks.of(app, first)
            : null;
    return urgent != null
        && urgent.wanted > 0
        && node.hasFree(urgent.size)
        && urgent.fit(node, now).mayComeToSuit();
  }

  public List<TrackedNode> reservedNodes() {
    return app.getReservedContainers().stream()
        .map(reservation -> asks.nodes.get(reservation.getReservedNode()))
        .filter(node -> node != null && hasReserved(node))
        .collect(Collectors.toList());
  }

  /** An ask without a label may have some in other partitions, where they are charged. */
  public int reservationsIn(Partition partition) {
    return reservations() == 0 ? 0 : (int) reservedNodes().stream().filter(partition::has).count();
  }

  public boolean holds(TrackedNode node) {
    NodeHold hold = node.hold();
    return hold != null && hold.ask.equals(hook.state);
  }

  @Override
  public long[] size() {
    return size;
  }

  @Override
  public int wanted() {
    return wanted;
  }

  @Override
  public String partition() {
    return hook.getPrimaryRequestedNodePartition();
  }

  @Override
  public Collection<String> places() {
    return byPlace.keySet();
  }

  @Override
  public boolean wants(String place) {
    ResourceRequest request = byPlace.get(place);
    return request != null && request.getNumContainers() > 0;
  }

  @Override
  public boolean relaxesTo(String place) {
    ResourceRequest request = byPlace.get(place);
    return request == null || request.getRelaxLocality();
  }

  @Override
  public boolean hasBlacklisted(String place) {
    return app.isPlaceBlacklisted(place);
  }

  @Override
  public boolean isConstrained() {
    return !hook.isUnconstrained() && !hook.isCustom();
  }

  @Override
  public boolean meetsConstraints(Candidate node) {
    if (hook.isUnconstrained()) {
      return true;
    }
    if (hook.isCustom()) {
      return passesPrecheck((TrackedNode) node);
    }
    if (constraints == null) {
      constraints = new ConstraintCheck(hook, this::passesPrecheck);
    }
    return constraints.isMetBy((TrackedNode) node);
  }

  private boolean passesPrecheck(TrackedNode node) {
    SchedulingMode mode =
        partition().equals(node.partition())
            ? SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY
            : SchedulingMode.IGNORE_PARTITION_EXCLUSIVITY;
    return app.getAppSchedulingInfo().precheckNode(key, node.node, mode, Optional.empty());
  }

  @Override
  public boolean isUpdate() {
    return key.getContainerToUpdate() != null;
  }

  @Override
  @Nullable RMContainer updated() {
    return isUpdate() ? app.getRMContainer(key.getContainerToUpdate()) : null;
  }

  @Override
  public boolean runsElsewhere(Candidate node) {
    RMContainer container = updated();
    return container == null
        || !container.getNodeId().equals(((TrackedNode) node).node.getNodeID());
  }

  @Override
  public int reservations() {
    return app.getNumReservedContainers(key);
  }

  @Override
  public int applicationReservations() {
    return app.getReservedContainers().size();
  }

  @Override
  public String toString() {
    return app.getApplicationAttemptId() + " at priority " + key.getPriority();
  }
}

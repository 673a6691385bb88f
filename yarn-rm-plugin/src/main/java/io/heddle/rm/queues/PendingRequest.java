package io.heddle.rm.queues;

import io.heddle.rm.filter.Node;
import io.heddle.rm.filter.Request;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.QueueRules;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.select.RequestState;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.api.resource.PlacementConstraint;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.PendingAsk;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.jspecify.annotations.Nullable;

/** One of Hadoop's asks as it stands now. */
@InterfaceAudience.Private
public final class PendingRequest extends ApplicationRequest implements Request {
  public final SchedulerRequestKey key;
  final RequestHook hook;

  private final long[] size;
  private final int wanted;

  /** Live: the AM may change it at any time. */
  private final Map<String, ResourceRequest> byPlace;

  private @Nullable ConstraintCheck constraints;

  private PendingRequest(
      FiCaSchedulerApp app,
      RequestHook hook,
      PendingAsk pending,
      NodeTable nodes,
      @Nullable RMContainer reservation) {
    super(app, pending.getPerAllocationResource(), nodes, reservation);
    this.hook = hook;
    this.key = hook.key();
    this.size = Amounts.toArray(resource, nodes.types());
    this.wanted = pending.getCount();
    this.byPlace = hook.getResourceRequests();
  }

  static PendingRequest of(FiCaSchedulerApp app, RequestHook hook, NodeTable nodes) {
    return new PendingRequest(app, hook, hook.total(), nodes, null);
  }

  /** The ask that a reservation was made for, unless it is gone. */
  public static @Nullable PendingRequest of(
      FiCaSchedulerApp app, RMContainer reservation, NodeTable nodes) {
    RequestHook hook = RequestHook.of(app, reservation.getReservedSchedulerKey());
    return hook == null ? null : new PendingRequest(app, hook, hook.total(), nodes, reservation);
  }

  /** All of an application's asks, the most urgent first. */
  public static List<PendingRequest> allOf(FiCaSchedulerApp app, NodeTable nodes) {
    List<PendingRequest> all = new ArrayList<>();
    for (SchedulerRequestKey key : app.getSchedulerKeys()) {
      RequestHook hook = RequestHook.of(app, key);
      if (hook != null) {
        all.add(of(app, hook, nodes));
      }
    }
    return all;
  }

  /** The same ask, read again; null if it is gone. */
  public @Nullable PendingRequest now() {
    return hook.equals(RequestHook.of(app, key)) ? of(app, hook, nodes) : null;
  }

  /** This ask, as the container that one of its reservations stands for, if any. */
  public PendingRequest apartFrom(@Nullable RMContainer reservation) {
    return reservation == null
        ? this
        : new PendingRequest(app, hook, hook.total(), nodes, reservation);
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

  public RequestState state() {
    return hook.state;
  }

  public boolean made(RMContainer reservation) {
    return app.getApplicationAttemptId().equals(reservation.getApplicationAttemptId())
        && key.equals(reservation.getReservedSchedulerKey());
  }

  @Override
  public boolean isKeptFor(Node node) {
    return ((TrackedNode) node).isKeptFor(hook.state);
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
  public boolean meetsConstraints(Node node) {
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
  public boolean runsElsewhere(Node node) {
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

  /** Whether it may have lent room. No AM may, no update, and nothing that needs a device. */
  public boolean mayBorrow(QueueRules rules) {
    return rules.placement.usesLentRoom()
        && !isMaster()
        && !isUpdate()
        && !Amounts.hasDevices(resource);
  }
}

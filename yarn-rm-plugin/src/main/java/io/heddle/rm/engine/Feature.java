package io.heddle.rm.engine;

import io.heddle.common.measure.NodeUse;
import io.heddle.rm.config.SchedulerSettings;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.Pool;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.Cause;
import io.heddle.rm.placement.Reason;
import io.heddle.rm.placement.Wait;
import io.heddle.rm.queues.Ledger;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceOption;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * A part of the scheduler that the core does not know by name. Every method has a default that
 * changes nothing. Features are called in the order in which they were added, under the scheduler's
 * lock unless a method says otherwise. One feature learns of another only through {@link Features}.
 * While the {@link OffSwitch} is off, no ask has a turn but all other calls go on, and a feature
 * must leave placement to Hadoop.
 */
@InterfaceAudience.Private
public interface Feature extends NodeTable.Listener {
  /** Called before any other method, and after each refresh. */
  default void configure(SchedulerSettings settings) {}

  /** Without the lock. */
  default void start() {}

  /** Without the lock, and also if the start has failed. */
  default void stop() {}

  // Asks.

  /**
   * Why an ask may not look for a node; null if it may. This must change nothing that scheduling
   * depends on, since explanations and other features ask too.
   */
  default @Nullable Wait objection(Ask ask, Pool pool, long now) {
    return null;
  }

  /** The same question when the ask really has its turn, so the feature may act on it. */
  default @Nullable Wait admit(Ask ask, Pool pool, long now) {
    return objection(ask, pool, now);
  }

  /** Whether an ask that finds no room may reserve a node. */
  default boolean mayReserve(Ask ask, Pool pool, long now) {
    return true;
  }

  /** Whether such an ask may make, or keep, a reservation on this node. */
  default boolean mayReserveOn(Ask ask, TrackedNode node) {
    return true;
  }

  /** Whether an ask may have the containers killed that lazy preemption has marked on a node. */
  default boolean mayKillOn(Ask ask, TrackedNode node) {
    return true;
  }

  /** Whether the ask had better take another node that suits it as well, if one has room. */
  default boolean spares(Ask ask, TrackedNode node) {
    return false;
  }

  /**
   * Whether the ask should take any other node that suits it first, even an empty one. Of the node,
   * only the attributes that queues' rules read may count.
   */
  default boolean comesLast(Ask ask, TrackedNode node) {
    return false;
  }

  /** An application has been given a container on a node or, with null, a reservation or a hold. */
  default void took(
      FiCaSchedulerApp app, TrackedNode node, @Nullable RMContainer container, long now) {}

  /** A grant has had a container killed that lazy preemption had marked. */
  default void killedFor(FiCaSchedulerApp app, RMContainer victim) {}

  /** Hadoop's constraint processor is about to place a container, and will ask no feature. */
  default void bypassed(FiCaSchedulerApp app, TrackedNode node) {}

  /**
   * Whether the application must get all that it gets within this pass, and so waits for nothing.
   */
  default boolean placesAtOnce(FiCaSchedulerApp app) {
    return false;
  }

  /** Room for an ask is of no use unless its application gets this much in all. */
  default Resource neededTogether(Ask ask) {
    return Resources.none();
  }

  /** For how much longer room that is made for the ask would be kept for it. */
  default long keepsRoomMillis(Ask ask, long now) {
    return Long.MAX_VALUE;
  }

  /** How many of the application's containers lose their work when one of them is killed. */
  default int lostTogether(FiCaSchedulerApp app) {
    return 1;
  }

  /**
   * An ask wants so many containers more, or fewer, and not because it got one. This and the next
   * two come whoever schedules, under Hadoop's lock of the application or none, so be quick.
   */
  default void askChanged(AskHook ask, int more) {}

  /** An ask has been given the last container that it wanted. */
  default void askServed(AskHook ask) {}

  /** A guaranteed container has been granted, by Heddle or by Hadoop. */
  default void committed(FiCaSchedulerApp app, RMContainer container) {}

  // Passes.

  default void beforePass(long now) {}

  /**
   * Says whether the feature has freed room, so that another pass is needed.
   *
   * @param finished whether the queues have placed all that they can
   */
  default boolean afterPass(long now, boolean finished) {
    return false;
  }

  // An ApplicationMaster's calls.

  /** Whether the whole call must run under the scheduler's lock. Without the lock. */
  default boolean locksCall(FiCaSchedulerApp app, List<ContainerId> releases) {
    return false;
  }

  /**
   * Sees the normalised asks of a locked call, which it may change, and says whether the call must
   * leave the application's grants where they are.
   *
   * @param constrained whether the call also has asks with placement constraints
   */
  default boolean withholdsGrants(
      FiCaSchedulerApp app, List<ResourceRequest> asks, boolean constrained) {
    return false;
  }

  /**
   * Whether a call may take what its pass has granted. Without the lock, unless the call is locked.
   */
  default boolean mayDeliver(FiCaSchedulerApp app) {
    return true;
  }

  /** Sees the containers that a reply is about to grant. Without the lock. */
  default void granting(List<Container> containers) {}

  /** The headroom that the reply is to give. Without the lock. */
  default Resource headroom(FiCaSchedulerApp app, Resource told) {
    return told;
  }

  /** Follows each call of an application that resizes containers. */
  default void mayHaveResized(FiCaSchedulerApp app) {}

  // Hadoop's events.

  /**
   * Comes before the end of an opportunistic container, unless with its node's or attempt's.
   * Without the lock.
   */
  default void beforeOpportunisticEnd(RMContainer container) {}

  /**
   * A NodeManager has reported a guaranteed container's exit, or its master has released it.
   * Without the lock.
   */
  default void exited(RMContainer container, int exitStatus) {}

  /** A grant is being taken back before its master has heard of it. Without the lock. */
  default void takenBack(RMContainer grant) {}

  /**
   * A NodeManager has sent what it measured, as it does every few seconds. The scheduler has yet to
   * hear the rest of that heartbeat, and may not have the node at all. Without the lock, on the
   * ResourceManager's central dispatcher, so be quick.
   */
  default void useReported(NodeId node, NodeUse use) {}

  /** The node as Hadoop is to see it in a heartbeat. Without the lock. */
  default RMNode beforeHeartbeat(RMNode node) {
    return node;
  }

  /** After Hadoop and a pass have taken the heartbeat in. */
  default void afterHeartbeat(TrackedNode node) {}

  /** Before any other event, never under the lock: so it may take the preemption policy's. */
  default void beforeEvent(SchedulerEvent event) {}

  /** Passes such an event on to the next feature, and last to Hadoop, or drops it. */
  default void onEvent(SchedulerEvent event, Runnable next) {
    next.run();
  }

  /** Likewise for a node's new size. */
  default void onResize(NodeId node, ResourceOption size, Runnable next) {
    next.run();
  }

  /** An application has moved to another queue, or the reservation system has resized a queue. */
  default void queuesChanged() {}

  /** Says which application has moved. */
  default void moved(ApplicationId app) {}

  // Containers beyond the nodes' sizes. At most one feature may run such.

  /** The amounts without those containers; null if the feature never runs any. Without the lock. */
  default @Nullable Ledger ownRoom() {
    return null;
  }

  /** The cluster's total as Hadoop is to see it. Without the lock. */
  default Resource clusterTotal(Resource ofNodes) {
    return ofNodes;
  }

  // What operators see.

  /** A survey has found what each waiting application's oldest ask waits for. Without the lock. */
  default void surveyed(Map<ApplicationId, Cause> waiting) {}

  /** The causes that the feature's waits and holds give. Without the lock. */
  default List<Cause> causes() {
    return Collections.emptyList();
  }

  /**
   * Adds to the reason of an ask that finds no room why the feature does not help, if it might
   * have.
   */
  default Reason remark(Reason reason, Ask ask, Partition partition) {
    return reason;
  }

  /** The nodes that the feature keeps work from, and why. Without the lock. */
  default Map<TrackedNode, String> troubledNodes() {
    return Collections.emptyMap();
  }

  /** What operators should know of now, in sentences that anyone may read. Without the lock. */
  default List<String> notices() {
    return Collections.emptyList();
  }

  /** JSON that anyone may read, by its path under {@code /heddle}. All without the lock. */
  default Map<String, Supplier<?>> pages() {
    return Collections.emptyMap();
  }

  /** Further columns of the node map, by name. All without the lock. */
  default Map<String, Function<TrackedNode, Resource>> nodeAmounts() {
    return Collections.emptyMap();
  }
}

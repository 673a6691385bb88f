package io.heddle.rm.engine;

import io.heddle.rm.hadoop.NodeBatch;
import io.heddle.rm.hadoop.NodeBooks;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.ChangeTracker;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.queues.HadoopLedger;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeAttributesUpdateSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeLabelsUpdateSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeRemovedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeResourceUpdateSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * Decides which events go into a {@link NodeBatch}, and when that ends: once the events that were
 * waiting behind it have been handled, or sooner for whoever needs the queues' limits. Only a tiny
 * change of room waits longer, as one node of a large cluster is, or a container's end on a
 * draining node.
 */
@InterfaceAudience.Private
public final class NodeEvents {
  /** The longest that passes wait for a batch to grow. */
  private static final long LONGEST_BATCH_MILLIS = 250;

  /** Limits may be off by this share of themselves, for as long as the next says. */
  private static final double TINY_CHANGE = 0.001;

  private static final long TINY_CHANGE_MILLIS = 1000;

  private static final Set<SchedulerEventType> BATCHED =
      EnumSet.of(
          SchedulerEventType.NODE_ADDED,
          SchedulerEventType.NODE_REMOVED,
          SchedulerEventType.NODE_RESOURCE_UPDATE);

  private final CapacityScheduler scheduler;
  private final NodeBatch batch;
  private final ChangeTracker changes;
  private final Features features;
  private final Clock clock;
  private long openedAt;

  /** What the batch has added to each partition, less what it has taken. */
  private final Map<String, Resource> gains = new HashMap<>();

  /** The largest share of itself by which a partition has been off in this batch. */
  private double change;

  public NodeEvents(
      CapacityScheduler scheduler,
      NodeBatch batch,
      ChangeTracker changes,
      Features features,
      Clock clock) {
    this.scheduler = scheduler;
    this.batch = batch;
    this.changes = changes;
    this.features = features;
    this.clock = clock;
  }

  /**
   * Whether an event repeats what the scheduler knows. Hadoop restates a node's labels whenever it
   * joins, leaves or is resized, and 3.3 a draining node's size on each heartbeat.
   */
  boolean changesNothing(SchedulerEvent event) {
    if (event instanceof NodeLabelsUpdateSchedulerEvent) {
      return NodeBooks.relabelledBy((NodeLabelsUpdateSchedulerEvent) event, scheduler).isEmpty();
    } else if (!(event instanceof NodeResourceUpdateSchedulerEvent)) {
      return false;
    }
    NodeResourceUpdateSchedulerEvent resize = (NodeResourceUpdateSchedulerEvent) event;
    SchedulerNode node = scheduler.getSchedulerNode(resize.getRMNode().getNodeID());
    return node != null
        && resize.getRMNode().getState() == NodeState.DECOMMISSIONING
        && node.getTotalResource().equals(resize.getResourceOption().getResource());
  }

  /** Ends the batch for an event that may need the limits. */
  void before(SchedulerEvent event) {
    // A node's attributes follow it at once, and have no bearing on them.
    if (isInBatch()
        && !joinsBatch(event)
        && event.getClass() != NodeAttributesUpdateSchedulerEvent.class) {
      endBatch();
    }
  }

  /** Ends a batch that no pass waits for, once it has had its time. */
  void heartbeat(long now) {
    if (!isInBatch() && now - openedAt >= TINY_CHANGE_MILLIS) {
      endBatch();
    }
  }

  /** Has Hadoop handle any event but a heartbeat. */
  public void handle(SchedulerEvent event, Runnable handle) {
    if (joinsBatch(event)) {
      boolean wasTiny = !isInBatch();
      if (!batch.isOpen()) {
        gains.clear();
        change = 0;
      }
      change = Math.max(change, countIn(event));
      if (!batch.isOpen() || (wasTiny && isInBatch())) {
        openedAt = clock.millis();
      }
      batch.add(handle);
    } else {
      handle.run();
    }
  }

  /** The first node gives queues their guarantees, and Hadoop's own loop would not wait. */
  private boolean joinsBatch(SchedulerEvent event) {
    return BATCHED.contains(event.getType())
        && scheduler.getNumClusterNodes() > 0
        && features.offSwitch.isOn();
  }

  /** Returns the share of itself by which the event's partition will then be off. */
  private double countIn(SchedulerEvent event) {
    if (event instanceof NodeAddedSchedulerEvent) {
      RMNode added = ((NodeAddedSchedulerEvent) event).getAddedRMNode();
      Set<String> labels = added.getNodeLabels();
      return countIn(
          labels == null || labels.isEmpty() ? "" : labels.iterator().next(),
          added.getTotalCapability());
    }
    RMNode changed;
    Resource left;
    if (event instanceof NodeRemovedSchedulerEvent) {
      changed = ((NodeRemovedSchedulerEvent) event).getRemovedRMNode();
      left = Resources.none();
    } else {
      changed = ((NodeResourceUpdateSchedulerEvent) event).getRMNode();
      left = ((NodeResourceUpdateSchedulerEvent) event).getResourceOption().getResource();
    }
    SchedulerNode node = scheduler.getSchedulerNode(changed.getNodeID());
    return node == null
        ? 1
        : countIn(node.getPartition(), Resources.subtract(left, node.getTotalResource()));
  }

  private double countIn(String partition, Resource gain) {
    Resource net = gains.merge(partition, Resources.clone(gain), Resources::add);
    return Amounts.share(
        Resources.componentwiseMax(net, Resources.negate(net)),
        new HadoopLedger(scheduler).sizeOf(partition),
        Amounts.typesOf(scheduler.getResourceCalculator()));
  }

  /** Whether passes must wait for the limits. */
  boolean isInBatch() {
    return batch.isOpen() && change > TINY_CHANGE;
  }

  /** Says whether a pass may run, and ends the batch for it if that has had its time. */
  boolean allowPass(long now) {
    if (now - openedAt >= (isInBatch() ? LONGEST_BATCH_MILLIS : TINY_CHANGE_MILLIS)
        || !features.offSwitch.isOn()) {
      endBatch();
    }
    return !isInBatch();
  }

  private void endBatch() {
    if (batch.isOpen()) {
      batch.close(scheduler);
      features.forEach(Feature::queuesChanged);
      changes.queuesChanged();
      changes.wake();
    }
  }
}

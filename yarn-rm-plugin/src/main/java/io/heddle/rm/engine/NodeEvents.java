package io.heddle.rm.engine;

import io.heddle.rm.hadoop.NodeBatch;
import io.heddle.rm.hadoop.NodeBooks;
import io.heddle.rm.nodes.ChangeTracker;
import io.heddle.rm.nodes.Clock;
import java.util.EnumSet;
import java.util.Set;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeAttributesUpdateSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeLabelsUpdateSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeResourceUpdateSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;

/**
 * Decides which events go into a {@link NodeBatch}, and when that ends: once the events that were
 * waiting behind it have been handled, or sooner for whoever needs the queues' limits. No pass sees
 * limits that are out of date.
 */
@InterfaceAudience.Private
public final class NodeEvents {
  /** The longest that passes wait for a batch to grow. */
  private static final long LONGEST_BATCH_MILLIS = 250;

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
    if (!joinsBatch(event) && event.getClass() != NodeAttributesUpdateSchedulerEvent.class) {
      endBatch();
    }
  }

  /** Has Hadoop handle any event but a heartbeat. */
  public void handle(SchedulerEvent event, Runnable handle) {
    if (joinsBatch(event)) {
      openedAt = batch.isOpen() ? openedAt : clock.millis();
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

  boolean isInBatch() {
    return batch.isOpen();
  }

  /** Says whether a pass may run, and ends the batch for it if that has had its time. */
  boolean allowPass(long now) {
    if (now - openedAt >= LONGEST_BATCH_MILLIS || !features.offSwitch.isOn()) {
      endBatch();
    }
    return !batch.isOpen();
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

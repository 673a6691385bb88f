package io.heddle.rm;

import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.jspecify.annotations.Nullable;

/** What the {@link NodeTable} remembers of one node. */
final class TrackedNode {
  final FiCaSchedulerNode node;

  /** Whether the node is queued to be read again. Set without the lock. */
  final AtomicBoolean dirty = new AtomicBoolean();

  /** When a container last finished here. Set without the lock. */
  volatile long releasedAt = Long.MIN_VALUE;

  Partition partition;
  boolean removed;

  /** Running and reporting, as of its last heartbeat or the last lookup that met it. */
  boolean live;

  /** Open, and with room for the minimum allocation. */
  boolean roomy;

  boolean hasKillable;

  /** How long the node's reservation has waited, if it has one. */
  @Nullable Patience<FiCaSchedulerNode> patience;

  TrackedNode(FiCaSchedulerNode node, Partition partition) {
    this.node = node;
    this.partition = partition;
  }
}

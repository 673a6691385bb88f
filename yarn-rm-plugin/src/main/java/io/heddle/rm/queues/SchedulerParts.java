package io.heddle.rm.queues;

import io.heddle.rm.config.SchedulerSettings;
import io.heddle.rm.nodes.ChangeTracker;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.HeddleSortingManager;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.report.SchedulerMetrics;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;

/** The parts that live as long as the scheduler, and that every stage of a pass works with. */
@InterfaceAudience.Private
public final class SchedulerParts {
  public final CapacityScheduler scheduler;
  public final HeddleSortingManager manager;
  public final NodeTable nodes;
  public final ChangeTracker changes;
  public final SchedulerMetrics metrics;
  public final Clock clock;

  public SchedulerParts(
      CapacityScheduler scheduler,
      HeddleSortingManager manager,
      NodeTable nodes,
      ChangeTracker changes,
      SchedulerMetrics metrics,
      Clock clock) {
    this.scheduler = scheduler;
    this.manager = manager;
    this.nodes = nodes;
    this.changes = changes;
    this.metrics = metrics;
    this.clock = clock;
  }

  /** The settings in force. Needs no lock. */
  public SchedulerSettings settings() {
    return manager.config().settings;
  }

  /** After a restart, nothing is placed until the nodes have had time to report what they run. */
  public boolean isReady() {
    RMContext context = scheduler.getRMContext();
    return !context.isWorkPreservingRecoveryEnabled()
        || context.isSchedulerReadyForAllocatingContainers();
  }
}

package io.heddle.rm.walk;

import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.seam.QueueLimits;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSAssignment;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * One partition, for its own asks or for those that borrow it, and what walks there have learnt.
 */
@InterfaceAudience.Private
public final class Lane {
  public final Partition partition;
  public final SchedulingMode mode;
  public final Sleepers sleepers = new Sleepers();

  /** The headroom that the latest walk found queues saving up for large asks. */
  public Resource keptBack = Resources.none();

  final CapacityScheduler scheduler;

  final IdentityHashMap<Object, QueueNode> nodes = new IdentityHashMap<>();

  /** The applications that Hadoop's leaf has met, and so given a way to work out their headroom. */
  final Set<FiCaSchedulerApp> introduced = Collections.newSetFromMap(new IdentityHashMap<>());

  private final boolean looksBeyondReservations;
  private @Nullable QueueNode root;

  Lane(
      CapacityScheduler scheduler,
      Partition partition,
      SchedulingMode mode,
      boolean looksBeyondReservations) {
    this.scheduler = scheduler;
    this.partition = partition;
    this.mode = mode;
    this.looksBeyondReservations = looksBeyondReservations;
  }

  public boolean borrows() {
    return mode == SchedulingMode.IGNORE_PARTITION_EXCLUSIVITY;
  }

  /** The partition that an ask must name to be served here. */
  public String servedPartition() {
    return borrows() ? RMNodeLabelsManager.NO_LABEL : partition.name();
  }

  /** What the first application that can be served proposes; null if there is none. */
  public @Nullable CSAssignment propose(LaneWalk walk) {
    if (root == null) {
      root = QueueNode.of(this, scheduler.getRootQueue(), null, 0);
    }

    QueueLimits limits =
        new QueueLimits(
            scheduler.getResourceCalculator(),
            scheduler.getClusterResource(),
            looksBeyondReservations);
    Findings findings = new Findings(walk.newSleep(), limits, unused());
    CSAssignment proposal = root.visit(walk, findings);
    keptBack = findings.keptBack;
    return proposal;
  }

  /** Whether the partition can lend this much, and keep what its own asks are saving up. */
  public boolean canLend(Resource amount) {
    Resource pending =
        scheduler.getRootQueue().getQueueResourceUsage().getPending(partition.name());
    Resource needed = Amounts.isAnyAboveZero(pending) ? Resources.add(amount, keptBack) : amount;
    return partition.hasKillable() || scheduler.getResourceCalculator().fitsIn(needed, unused());
  }

  private Resource unused() {
    return QueueLimits.unusedIn(partition.name(), scheduler);
  }

  /** When the first sleep ends that time alone will end. */
  public long nextWaking() {
    return root == null ? Long.MAX_VALUE : root.sleepsUntil();
  }

  Resource size() {
    return QueueLimits.sizeOf(partition.name(), scheduler);
  }

  void applicationChanged(FiCaSchedulerApp app, boolean asksToo) {
    sleepers.wake(app, asksToo);
    if (asksToo && app.isStopped()) {
      introduced.remove(app);
    }
    QueueNode leaf = nodes.get(app.getQueue());
    if (leaf != null) {
      leaf.changed();
    } else {
      queuesChanged();
    }
  }

  void queuesChanged() {
    if (root != null) {
      root = null;
      nodes.clear();
    }
  }
}

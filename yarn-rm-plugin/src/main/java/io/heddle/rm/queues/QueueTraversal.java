package io.heddle.rm.queues;

import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.TrackedNode;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSAssignment;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * The queue tree as seen from one partition, with what walks through it have learnt. A
 * non-exclusive partition has two: one for its own asks, and one for those without a label.
 */
@InterfaceAudience.Private
public final class QueueTraversal {
  public final Partition partition;
  public final SchedulingMode mode;
  public final Sleepers sleepers = new Sleepers();

  /** The headroom that the latest walk found queues saving up for large asks. */
  public Resource keptBack = Resources.none();

  final CapacityScheduler scheduler;

  final IdentityHashMap<Object, QueueState> states = new IdentityHashMap<>();

  /** The applications that Hadoop's leaf has met, and so given a way to work out their headroom. */
  final Set<FiCaSchedulerApp> introduced = Collections.newSetFromMap(new IdentityHashMap<>());

  /** The leaves whose asks may have gone to sleep without a look at marked containers. */
  private final Set<CSQueue> barredFromKills = Collections.newSetFromMap(new IdentityHashMap<>());

  final LimitsSource limits;
  final ApplicationOrder order;

  /** Whether any leaf of the tree had applications that it had not admitted. */
  boolean anyAwaitsAdmission;

  private @Nullable QueueState root;

  QueueTraversal(
      CapacityScheduler scheduler,
      Partition partition,
      SchedulingMode mode,
      LimitsSource limits,
      ApplicationOrder order) {
    this.scheduler = scheduler;
    this.partition = partition;
    this.mode = mode;
    this.limits = limits;
    this.order = order;
  }

  public boolean servesUnlabelled() {
    return mode == SchedulingMode.IGNORE_PARTITION_EXCLUSIVITY;
  }

  /** The partition that an ask must name to be served here. */
  public String servedPartition() {
    return servesUnlabelled() ? RMNodeLabelsManager.NO_LABEL : partition.name();
  }

  /** What the first application that can be served proposes; null if there is none. */
  public @Nullable CSAssignment propose(QueueWalk walk) {
    if (root == null) {
      root = QueueState.of(this, scheduler.getRootQueue(), null, 0);
    }

    Limits now = limits();
    VisitResult result = new VisitResult(walk.newCondition(), now, now.unused());
    CSAssignment proposal = root.visit(walk, result);
    keptBack = result.keptBack;
    return proposal;
  }

  /**
   * Whether asks without a label may take this much, and leave what the partition's own are saving
   * up.
   */
  public boolean canShare(Resource amount) {

    Limits now = limits();
    return partition.hasKillable()
        || now.fits(now.isAskedFor() ? Resources.add(amount, keptBack) : amount, now.unused());
  }

  /** Whether lazy preemption has marked containers, and a leaf's asks may have them killed. */
  public boolean mayKill(CSQueue leaf) {
    boolean may = partition.hasKillable() && limits().mayKill(leaf);
    if (!may && partition.hasKillable()) {
      barredFromKills.add(leaf);
    }
    return may;
  }

  /** Comes before each walk, for the asks that sleep until there is headroom. */
  public void readHeadroom() {
    int types = partition.minimumAllocation().length;
    partition
        .freedNodes()
        .setHeadroom(
            partition.hasKillable() || partition.isNonExclusive()
                ? Amounts.toArray(limits().unused(), types)
                : null);
  }

  public Limits limits() {
    return limits.inHadoop(partition.name());
  }

  /** The earliest time at which some sleeper wakes, whatever happens. */
  public long nextWaking() {
    return root == null ? Long.MAX_VALUE : root.sleepsUntil();
  }

  void applicationChanged(FiCaSchedulerApp app, boolean asksToo) {
    sleepers.wake(app, asksToo);
    if (asksToo && app.isStopped()) {
      introduced.remove(app);
    }
    CSQueue queue = (CSQueue) app.getQueue();
    if (!barredFromKills.isEmpty() && barredFromKills.contains(queue) && limits().mayKill(queue)) {
      barredFromKills.remove(queue);
      QueueOrder.applicationsOf(queue, partition.name())
          .forEachRemaining(other -> sleepers.wake(other, true));
    }
    LeafQueueState leaf = (LeafQueueState) states.get(queue);
    if (leaf != null) {
      leaf.applicationChanged(app, asksToo);
    } else {
      queuesChanged();
    }
  }

  /** An application's end may let those of any other queue be admitted. */
  void applicationsChanged(CSQueue leaf) {
    LeafQueueState known = (LeafQueueState) states.get(leaf);
    if (known == null || anyAwaitsAdmission || known.hasUnadmitted()) {
      queuesChanged();
    } else {
      known.applicationsChanged();
    }
  }

  void nodesChanged(Set<TrackedNode> changed) {
    queuesChanged();
    sleepers.wakeIf(wait -> !wait.outlasts.test(changed));
  }

  void queuesChanged() {
    if (root != null) {
      root = null;
      anyAwaitsAdmission = false;
      states.clear();
    }
  }
}

package io.heddle.rm.feature.preempt;

import io.heddle.rm.hadoop.PreemptionPolicy;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.queues.Limits;
import io.heddle.rm.queues.LimitsSource;
import io.heddle.rm.queues.QueueOrder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.monitor.SchedulingMonitor;
import org.apache.hadoop.yarn.server.resourcemanager.monitor.capacity.TempQueuePerPartition;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * What Hadoop's preemption policy worked out in its latest round. Its orders name only a fraction
 * of what is owed, on whatever nodes, so the shares are read from the policy itself.
 */
final class PreemptionRound {
  /** Beyond the kill wait, how many rounds may pass with no order. */
  private static final int QUIET_ROUNDS = 4;

  /** And then, how long NodeManagers may take to stop the victims. */
  static final long STOPPING_MILLIS = 10_000;

  /** One leaf queue in one partition. */
  private static final class Planned {
    final String queue;
    final Resource due;
    final Resource instalment;

    /** What its parents are due, and the policy has given to none of their children. */
    final Resource spare;

    Planned(TempQueuePerPartition share, Resource spare) {
      this.spare = spare;
      Resource wanted = Resources.add(share.getUsed(), share.getPending());
      queue = share.getQueueName();
      due =
          Resources.componentwiseMax(
              share.getIdealAssigned(), Resources.componentwiseMin(wanted, share.getGuaranteed()));
      instalment = Resources.clone(share.getActuallyToBePreempted());
    }
  }

  final long killWaitMillis;
  final long intervalMillis;

  /** Whether Hadoop preempts beyond guarantees too, and the wait that it then gives. */
  final boolean balances;

  final long balancingWaitMillis;

  /** Whether Hadoop's order to kill only marks a container, which dies once its room is granted. */
  final boolean isLazy;

  /** Whether the operator wants no kills, only Hadoop's log of them. */
  final boolean observesOnly;

  /** The share by which a queue may pass its guarantee and lose nothing. */
  final double ignoredSurplus;

  /**
   * The share of the cluster that a round may take, and of that, what one debt's instalments come
   * to.
   */
  final double perRound;

  final double perInstalment;

  /** Hadoop's own victims, warned or ordered killed. */
  final Set<RMContainer> victims;

  private final PreemptionPolicy policy;
  private final long number;

  private final Map<String, List<Planned>> byPartition = new HashMap<>();

  private PreemptionRound(PreemptionPolicy policy) {
    this.policy = policy;
    number = policy.rounds();
    killWaitMillis = policy.getDefaultMaximumKillWaitTimeout();
    intervalMillis = policy.getMonitoringInterval();
    Configuration conf = policy.getScheduler().getConfiguration();
    balances =
        conf.getBoolean(
            CapacitySchedulerConfiguration.PREEMPTION_TO_BALANCE_QUEUES_BEYOND_GUARANTEED, false);
    balancingWaitMillis =
        conf.getLong(
            CapacitySchedulerConfiguration.MAX_WAIT_BEFORE_KILL_FOR_QUEUE_BALANCE_PREEMPTION,
            CapacitySchedulerConfiguration
                .DEFAULT_MAX_WAIT_BEFORE_KILL_FOR_QUEUE_BALANCE_PREEMPTION);
    isLazy = policy.getScheduler().getConfiguration().getLazyPreemptionEnabled();
    observesOnly = policy.isObserveOnly();
    ignoredSurplus = policy.getMaxIgnoreOverCapacity();
    perRound =
        conf.getFloat(
            CapacitySchedulerConfiguration.TOTAL_PREEMPTION_PER_ROUND,
            CapacitySchedulerConfiguration.DEFAULT_TOTAL_PREEMPTION_PER_ROUND);
    perInstalment = perRound * policy.getNaturalTerminationFactor();
    victims = policy.victims();
    for (String partition :
        policy.isWhole() ? policy.getAllPartitions() : Collections.<String>emptySet()) {
      List<Planned> leaves = new ArrayList<>();
      for (TempQueuePerPartition top :
          policy
              .getQueueByPartition(CapacitySchedulerConfiguration.ROOT, partition)
              .getChildren()) {
        addLeaves(top, Resources.none(), leaves);
      }
      byPartition.put(partition, leaves);
    }
  }

  private static void addLeaves(
      TempQueuePerPartition queue, Resource spareAbove, List<Planned> leaves) {
    if (queue.getChildren().isEmpty()) {
      leaves.add(new Planned(queue, spareAbove));
      return;
    }
    Resource spare = Resources.clone(queue.getIdealAssigned());
    queue.getChildren().forEach(child -> Resources.subtractFrom(spare, child.getIdealAssigned()));
    Resource below = Resources.add(spareAbove, Resources.componentwiseMax(spare, Resources.none()));
    queue.getChildren().forEach(child -> addLeaves(child, below, leaves));
  }

  /**
   * The latest round, which is {@code known} if there has been no other; null if Hadoop's policy
   * has run none. The caller must not hold the scheduler's lock, which a round may take.
   */
  static @Nullable PreemptionRound latest(
      CapacityScheduler scheduler, @Nullable PreemptionRound known) {
    SchedulingMonitor monitor =
        scheduler.getSchedulingMonitorManager().getAvailableSchedulingMonitor();
    if (monitor == null || !(monitor.getSchedulingEditPolicy() instanceof PreemptionPolicy)) {
      return null;
    }
    PreemptionPolicy policy = (PreemptionPolicy) monitor.getSchedulingEditPolicy();
    synchronized (policy) {
      if (known != null && known.policy.equals(policy) && known.number == policy.rounds()) {
        return known;
      }
      return policy.rounds() == 0 ? null : new PreemptionRound(policy);
    }
  }

  /** How long it may take from a warning to the grant that it is for. */
  long longestGrantMillis() {
    return killWaitMillis + QUIET_ROUNDS * intervalMillis + STOPPING_MILLIS;
  }

  /**
   * Joins the policy's figures with what the queues hold now. Those furthest below their guarantee
   * come first.
   */
  PreemptionBudget budgetOf(String partition, CapacityScheduler scheduler, LimitsSource limits) {
    int types = Amounts.typesOf(scheduler.getResourceCalculator());
    Limits own = limits.inOwnRoom(partition);

    Map<PreemptionBudget.Share, Float> usedCapacity = new LinkedHashMap<>();
    for (Planned planned : byPartition.getOrDefault(partition, Collections.emptyList())) {
      CSQueue queue = scheduler.getQueue(planned.queue);
      if (queue != null && queue.getChildQueues() == null) {
        PreemptionBudget.Share share = new PreemptionBudget.Share(planned.queue, types);
        share.used = Amounts.toArray(own.used(queue), types);
        share.reserved =
            Amounts.toArray(queue.getQueueResourceUsage().getReserved(partition), types);
        share.marked =
            Amounts.toArray(
                scheduler.getPreemptionManager().getKillableResource(planned.queue, partition),
                types);
        share.guarantee = Amounts.toArray(own.guarantee(queue), types);
        share.due = Amounts.toArray(planned.due, types);
        share.instalment = Amounts.toArray(planned.instalment, types);
        // Hadoop uses marks only for a queue that is below its guarantee.
        share.spare = Amounts.toArray(isLazy ? Resources.none() : planned.spare, types);
        share.exempt = queue.getPreemptionDisabled();
        share.balances = balances;
        share.hasAsks = QueueOrder.hasAsks(queue, partition);
        usedCapacity.put(share, queue.getQueueCapacities().getUsedCapacity(partition));
      }
    }
    List<PreemptionBudget.Share> shares = new ArrayList<>(usedCapacity.keySet());
    shares.sort(Comparator.comparing(usedCapacity::get));
    Resource extra = Resources.subtract(limits.inHadoop(partition).size(), own.size());
    return new PreemptionBudget(
        shares,
        Amounts.toArray(own.size(), types),
        Amounts.toArray(own.unused(), types),
        Amounts.toArray(extra, types));
  }
}

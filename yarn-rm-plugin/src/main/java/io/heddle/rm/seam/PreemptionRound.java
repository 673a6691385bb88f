package io.heddle.rm.seam;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.monitor.SchedulingMonitor;
import org.apache.hadoop.yarn.server.resourcemanager.monitor.capacity.ProportionalCapacityPreemptionPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.monitor.capacity.TempQueuePerPartition;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * What Hadoop's preemption policy worked out in its latest round. Its orders name only a fraction
 * of what is owed, on whatever nodes, so the shares are read from the policy itself.
 */
@InterfaceAudience.Private
public final class PreemptionRound {
  /** One leaf queue in one partition. */
  public static final class Share {
    public final String queue;

    /** What the policy would have it hold. */
    public final Resource due;

    public final Resource guarantee;

    /** Whether the policy takes from it. */
    public final boolean owes;

    /** What the policy takes from it in one go, at the pace that the operator has set. */
    public final Resource instalment;

    private Share(TempQueuePerPartition share) {
      queue = share.getQueueName();
      guarantee = Resources.clone(share.getGuaranteed());
      Resource wanted = Resources.add(share.getUsed(), share.getPending());
      due =
          Resources.componentwiseMax(
              share.getIdealAssigned(), Resources.componentwiseMin(wanted, guarantee));
      instalment = Resources.clone(share.getActuallyToBePreempted());
      owes = instalment.getMemorySize() > 0 || instalment.getVirtualCores() > 0;
    }
  }

  public final long killWaitMillis;
  public final long intervalMillis;

  /** The policy builds its tree of queues anew in each round. */
  private final Object root;

  private final Map<String, List<Share>> byPartition = new HashMap<>();

  private PreemptionRound(ProportionalCapacityPreemptionPolicy policy, Object root) {
    this.root = root;
    killWaitMillis = policy.getDefaultMaximumKillWaitTimeout();
    intervalMillis = policy.getMonitoringInterval();
    for (String leaf : policy.getLeafQueueNames()) {
      for (String partition : policy.getAllPartitions()) {
        byPartition
            .computeIfAbsent(partition, none -> new ArrayList<>())
            .add(new Share(policy.getQueueByPartition(leaf, partition)));
      }
    }
  }

  /**
   * The latest round, which is {@code known} if there has been no other; null if Hadoop's policy
   * has run none. The caller must not hold the scheduler's lock, which a round may take.
   */
  public static @Nullable PreemptionRound latest(
      CapacityScheduler scheduler, @Nullable PreemptionRound known) {
    SchedulingMonitor monitor =
        scheduler.getSchedulingMonitorManager().getAvailableSchedulingMonitor();
    if (monitor == null) {
      return null;
    }
    ProportionalCapacityPreemptionPolicy policy =
        (ProportionalCapacityPreemptionPolicy) monitor.getSchedulingEditPolicy();
    synchronized (policy) {
      if (policy.getLeafQueueNames().isEmpty()) {
        return null;
      }
      Object root = policy.getQueueByPartition(CapacitySchedulerConfiguration.ROOT, "");
      return known != null && known.root.equals(root) ? known : new PreemptionRound(policy, root);
    }
  }

  public List<Share> sharesIn(String partition) {
    return byPartition.getOrDefault(partition, Collections.emptyList());
  }
}

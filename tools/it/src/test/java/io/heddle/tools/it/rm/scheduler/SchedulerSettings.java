package io.heddle.tools.it.rm.scheduler;

import io.heddle.tools.cluster.sim.Metrics;
import io.heddle.tools.cluster.sim.SimCluster;
import java.util.Map;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** The clusters and keys of the scheduler's tests. Only memory is scarce. */
final class SchedulerSettings {
  static final String CAPACITY = "yarn.scheduler.capacity.";
  static final String PREEMPTION = "yarn.resourcemanager.monitor.capacity.preemption.";
  static final String POLICY = CAPACITY + "multi-node-sorting.policy";
  static final String SPREAD = "io.heddle.rm.policy.SpreadPolicy";
  static final String PACK = "io.heddle.rm.policy.PackPolicy";
  static final String LOCALITY_WAIT = "heddle.scheduler.locality-wait";
  static final String MAX_RESERVATIONS = "heddle.scheduler.reservations.max-per-application";

  private SchedulerSettings() {}

  /** HeddleScheduler, with no time limit that a slow machine could reach. */
  static SimCluster.Builder heddle() {
    return SimCluster.builder().heddle().set("heddle.scheduler.pass.max-time", "1m");
  }

  /** Queues {@code a} and {@code b}, each owed half of the cluster and free to use all of it. */
  static SimCluster.Builder twoQueues() {
    return heddle()
        .set(CAPACITY + "root.queues", "a,b")
        .set(CAPACITY + "root.a.capacity", 50)
        .set(CAPACITY + "root.b.capacity", 50)
        .set(CAPACITY + "root.a.user-limit-factor", 2)
        .set(CAPACITY + "root.b.user-limit-factor", 2);
  }

  /** Defines one policy and makes it the cluster's. */
  static Map<String, String> policy(String name, String className) {
    return Map.of(POLICY + ".names", name, POLICY + "." + name + ".class", className, POLICY, name);
  }

  static long metric(String name) {
    return Metrics.read("HeddleScheduler", name);
  }

  /** Preemption takes all that is owed at once, in the rounds that a test runs. */
  static SimCluster.Builder preempting(SimCluster.Builder builder) {
    return builder
        .set(YarnConfiguration.RM_SCHEDULER_ENABLE_MONITORS, true)
        .set(PREEMPTION + "monitoring_interval", 3_600_000)
        .set(PREEMPTION + "max_wait_before_kill", 0)
        .set(PREEMPTION + "total_preemption_per_round", 1)
        .set(PREEMPTION + "natural_termination_factor", 1);
  }
}

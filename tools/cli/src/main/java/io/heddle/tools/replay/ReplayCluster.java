package io.heddle.tools.replay;

import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.VirtualClock;
import java.time.Duration;
import java.util.List;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;

/** Starts a site's ResourceManager and nodes, on a virtual clock. */
final class ReplayCluster {
  /** All of a history's applications were admitted, so none is turned away now. */
  private static final int MOST_APPLICATIONS = 10_000_000;

  private ReplayCluster() {}

  static SimCluster start(Site site, Scheme scheme, VirtualClock clock) {
    List<String> types = site.capacity().types();
    SimCluster cluster;
    try {
      cluster =
          SimCluster.builder()
              .onClock(clock)
              // Heddle's default ramp goes by this interval. No node is ever silent for too long.
              .set(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, StockHeartbeats.INTERVAL_MILLIS)
              .set("yarn.scheduler.skip.node.multiplier", Integer.MAX_VALUE)
              .set(
                  YarnConfiguration.RESOURCE_TYPES,
                  String.join(",", types.subList(2, types.size())))
              // Hadoop's own default, whatever this JVM's other clusters start from.
              .set(
                  YarnConfiguration.RM_SCHEDULER_MINIMUM_ALLOCATION_MB,
                  YarnConfiguration.DEFAULT_RM_SCHEDULER_MINIMUM_ALLOCATION_MB)
              // Until this is over, asks are not cut down to the largest node that is up.
              .set(
                  YarnConfiguration.RM_WORK_PRESERVING_RECOVERY_SCHEDULING_WAIT_MS,
                  site.autoscaling().isPresent() ? Duration.ofDays(1).toMillis() : 0)
              .set(YarnConfiguration.RM_MAX_COMPLETED_APPLICATIONS, 1)
              .set(CapacitySchedulerConfiguration.MAXIMUM_SYSTEM_APPLICATIONS, MOST_APPLICATIONS)
              .set(CapacitySchedulerConfiguration.QUEUE_GLOBAL_MAX_APPLICATION, MOST_APPLICATIONS)
              .setAll(site.settingsUnder(scheme))
              .start();
    } catch (RuntimeException e) {
      throw new ClusterException(
          "the ResourceManager does not start: " + ExceptionUtils.getRootCause(e).getMessage(), e);
    }
    UnsignedTokens.install(cluster);
    site.nodes().forEach(node -> cluster.addNode(Simulation.resource(node.size())));
    return cluster;
  }
}

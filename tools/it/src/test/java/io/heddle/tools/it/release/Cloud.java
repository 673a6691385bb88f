package io.heddle.tools.it.release;

import java.util.Map;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator;

/** Settings that hosted clusters come with, where they differ from Hadoop's or from conf/. */
final class Cloud {
  private Cloud() {}

  /** Dataproc's minimum allocation is 1 MB, and EMR's 32 MB. */
  static Map<String, String> settings(int minimumMb) {
    return Map.of(
        YarnConfiguration.RM_SCHEDULER_MINIMUM_ALLOCATION_MB,
        Integer.toString(minimumMb),
        YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS,
        "250",
        CapacitySchedulerConfiguration.RESOURCE_CALCULATOR_CLASS,
        DefaultResourceCalculator.class.getName());
  }
}

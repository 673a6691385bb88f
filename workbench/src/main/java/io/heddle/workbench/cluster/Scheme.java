package io.heddle.workbench.cluster;

import io.heddle.rm.policy.PackPolicy;
import io.heddle.rm.policy.PolicySettings;
import io.heddle.rm.policy.SpreadPolicy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.ResourceUsageMultiNodeLookupPolicy;

/**
 * A way to schedule.
 *
 * @param settings what it changes in the stock configuration
 */
public record Scheme(String name, String description, Map<String, String> settings) {
  public static final Scheme STOCK =
      new Scheme("stock", "Hadoop's default: the next node to report", Map.of());

  /** Sorted anew for every request, which is its best. By default its order is a second old. */
  public static final Scheme STOCK_MULTI_NODE =
      new Scheme("stock-multi-node", "Hadoop's policy: least allocated first", Map.of())
          .withPolicy("default", ResourceUsageMultiNodeLookupPolicy.class)
          .with(CapacitySchedulerConfiguration.MULTI_NODE_PLACEMENT_ENABLED, "true")
          .with(PolicySettings.PREFIX + "default.sorting-interval.ms", "0");

  public static final Scheme SPREAD = heddle("spread", SpreadPolicy.class);
  public static final Scheme PACK = heddle("pack", PackPolicy.class);
  public static final List<Scheme> ALL = List.of(STOCK, STOCK_MULTI_NODE, SPREAD, PACK);

  public Scheme {
    settings = Map.copyOf(settings);
  }

  /** Returns this scheme with one more key of any of Hadoop's files. */
  public Scheme with(String key, String value) {
    Map<String, String> changed = new HashMap<>(settings);
    changed.put(key, value);
    return new Scheme(name, description, changed);
  }

  private static Scheme heddle(String name, Class<?> policy) {
    return new Scheme(name, "Heddle with " + policy.getSimpleName(), Map.of())
        .with(YarnConfiguration.RM_SCHEDULER, "io.heddle.rm.HeddleScheduler")
        .withPolicy(name, policy);
  }

  private Scheme withPolicy(String policyName, Class<?> policy) {
    return with(CapacitySchedulerConfiguration.MULTI_NODE_SORTING_POLICIES, policyName)
        .with(CapacitySchedulerConfiguration.MULTI_NODE_SORTING_POLICY_NAME, policyName)
        .with(PolicySettings.PREFIX + policyName + ".class", policy.getName());
  }
}

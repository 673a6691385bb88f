package io.heddle.tools.cluster;

import io.heddle.opportunistic.nm.OpportunisticInterceptor;
import io.heddle.opportunistic.rm.OpportunisticProcessor;
import io.heddle.rm.config.PolicySettings;
import io.heddle.rm.policy.PackPolicy;
import io.heddle.rm.policy.SpreadPolicy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.util.VersionInfo;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.nodemanager.amrmproxy.DefaultRequestInterceptor;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.ResourceUsageMultiNodeLookupPolicy;

/**
 * A way to schedule: Heddle, or one of its peers.
 *
 * @param name what flags and tables call it
 * @param settings what it changes in the stock configuration
 */
public record Scheme(String name, String description, Map<String, String> settings) {
  /** The length of every NodeManager's queue of containers, as in conf/yarn-site.xml. */
  public static final int QUEUE_CAPACITY = 10;

  public static final String OFF_SWITCH_PER_HEARTBEAT =
      CapacitySchedulerConfiguration.OFFSWITCH_PER_HEARTBEAT_LIMIT;

  private static final String ASYNCHRONOUS =
      CapacitySchedulerConfiguration.SCHEDULE_ASYNCHRONOUSLY_ENABLE;
  private static final String HEDDLE_SCHEDULER = "io.heddle.rm.HeddleScheduler";
  private static final int DEFAULT_NODES_USED =
      YarnConfiguration.DEFAULT_OPP_CONTAINER_ALLOCATION_NODES_NUMBER_USED;

  // Schedulers.

  public static final Scheme SINGLE = new Scheme("single", "stock single-node", Map.of());
  public static final Scheme SINGLE_TUNED = SINGLE.tuned();
  public static final Scheme SINGLE_ASYNC = SINGLE.asynchronous();
  public static final Scheme MULTI = stockMultiNode(1000);
  public static final Scheme MULTI_TUNED = MULTI.tuned();
  public static final Scheme MULTI_ASYNC = MULTI.asynchronous();
  public static final Scheme FAIR =
      new Scheme("fair", "the Fair Scheduler", Map.of())
          .with(YarnConfiguration.RM_SCHEDULER, FairScheduler.class.getName());
  public static final Scheme HEDDLE =
      new Scheme("heddle", "Heddle", Map.of(YarnConfiguration.RM_SCHEDULER, HEDDLE_SCHEDULER));

  /** How often the multi-node schemes of {@link #SCHEDULERS} sort their nodes. */
  public static final int QUICK_SORTING_MILLIS = 200;

  /** Every scheduler and mode that an ApplicationMaster may meet. */
  public static final List<Scheme> SCHEDULERS =
      List.of(
          SINGLE,
          SINGLE_ASYNC,
          stockMultiNode(QUICK_SORTING_MILLIS),
          stockMultiNode(QUICK_SORTING_MILLIS).asynchronous(),
          FAIR,
          HEDDLE);

  // Ways to choose a node.

  public static final Scheme STOCK =
      SINGLE.named("stock", "Hadoop's default: the next node to report");

  public static final Scheme STOCK_TUNED =
      SINGLE_TUNED.named("stock-tuned", "Hadoop with 100 assignments a heartbeat");

  /** Sorted anew for every request, which is its best. By default its order is a second old. */
  public static final Scheme STOCK_MULTI_NODE =
      stockMultiNode(0).named("stock-multi-node", "Hadoop's policy: least allocated first");

  public static final Scheme SPREAD = heddle("spread", SpreadPolicy.class);
  public static final Scheme PACK = heddle("pack", PackPolicy.class);
  public static final List<Scheme> POLICIES = List.of(STOCK, STOCK_MULTI_NODE, SPREAD, PACK);

  /** Tuning shows only where several containers wait at once. */
  public static final List<Scheme> REPLAYED =
      List.of(STOCK, STOCK_TUNED, STOCK_MULTI_NODE, SPREAD, PACK);

  // Allocators of opportunistic containers.

  public static final Scheme INTERCEPTOR =
      opportunistic("Heddle", true, false)
          .with(
              YarnConfiguration.RM_APPLICATION_MASTER_SERVICE_PROCESSORS,
              OpportunisticProcessor.class.getName())
          .with(
              YarnConfiguration.AMRM_PROXY_INTERCEPTOR_CLASS_PIPELINE,
              OpportunisticInterceptor.class.getName()
                  + ","
                  + DefaultRequestInterceptor.class.getName());
  public static final Scheme DISTRIBUTED = opportunistic("stock distributed", true, true);
  public static final Scheme CENTRALISED = opportunistic("stock centralised", false, false);
  public static final List<Scheme> OPPORTUNISTIC = List.of(INTERCEPTOR, DISTRIBUTED, CENTRALISED);

  public Scheme {
    settings = Map.copyOf(settings);
  }

  public Scheme named(String newName, String newDescription) {
    return new Scheme(newName, newDescription, settings);
  }

  /** Returns this scheme with one more key of any of Hadoop's files. */
  public Scheme with(String key, Object value) {
    Map<String, String> changed = new HashMap<>(settings);
    changed.put(key, value.toString());
    return new Scheme(name, description, changed);
  }

  /** Returns this scheme with one policy defined, as the cluster's. */
  public Scheme withPolicy(String policyName, Class<?> policy) {
    return with(CapacitySchedulerConfiguration.MULTI_NODE_SORTING_POLICIES, policyName)
        .with(CapacitySchedulerConfiguration.MULTI_NODE_SORTING_POLICY_NAME, policyName)
        .with(PolicySettings.PREFIX + policyName + ".class", policy.getName());
  }

  /** Switches multi-node placement on. Stock has no default policy, and gets Hadoop's own. */
  public Scheme multiNode(int sortingMillis) {
    Scheme on = with(CapacitySchedulerConfiguration.MULTI_NODE_PLACEMENT_ENABLED, true);
    return usesHeddleScheduler()
        ? on
        : on.withPolicy("usage", ResourceUsageMultiNodeLookupPolicy.class)
            .with(PolicySettings.PREFIX + "usage.sorting-interval.ms", sortingMillis);
  }

  public Scheme asynchronous() {
    return named(name + "-async", description + ", asynchronous").with(ASYNCHRONOUS, true);
  }

  /** Lets a stock opportunistic allocator choose among this many of the least loaded nodes. */
  public Scheme usingNodes(int count) {
    if (count == DEFAULT_NODES_USED) {
      return this;
    }
    Scheme tuned =
        named(name + ", tuned (" + count + " nodes)", description)
            .with(YarnConfiguration.OPP_CONTAINER_ALLOCATION_NODES_NUMBER_USED, count);
    return VersionInfo.getVersion().startsWith("3.3.")
        ? tuned
        : tuned.with(
            YarnConfiguration.NM_CONTAINER_QUEUING_LOAD_COMPARATOR, "QUEUE_LENGTH_THEN_RESOURCES");
  }

  public boolean usesHeddleScheduler() {
    return HEDDLE_SCHEDULER.equals(settings.get(YarnConfiguration.RM_SCHEDULER));
  }

  /** Whether it offers no node that has joined since its timer last sorted them. */
  public boolean sortsOnATimer() {
    return !usesHeddleScheduler()
        && isOn(CapacitySchedulerConfiguration.MULTI_NODE_PLACEMENT_ENABLED);
  }

  /** Whether it places on threads of its own, which no heartbeat waits for. */
  public boolean isAsynchronous() {
    return !usesHeddleScheduler() && isOn(ASYNCHRONOUS);
  }

  @Override
  public String toString() {
    return name;
  }

  private boolean isOn(String key) {
    return Boolean.parseBoolean(settings.get(key));
  }

  private Scheme tuned() {
    return named(name + "-tuned", description + ", 100 a heartbeat")
        .with(OFF_SWITCH_PER_HEARTBEAT, 100);
  }

  private static Scheme stockMultiNode(int sortingMillis) {
    return new Scheme("multi", "stock multi-node", Map.of()).multiNode(sortingMillis);
  }

  private static Scheme heddle(String name, Class<?> policy) {
    return HEDDLE.named(name, "Heddle with " + policy.getSimpleName()).withPolicy(name, policy);
  }

  private static Scheme opportunistic(String name, boolean proxy, boolean distributed) {
    return new Scheme(name, name, Map.of())
        .with(YarnConfiguration.OPPORTUNISTIC_CONTAINER_ALLOCATION_ENABLED, true)
        .with(YarnConfiguration.NM_OPPORTUNISTIC_CONTAINERS_MAX_QUEUE_LENGTH, QUEUE_CAPACITY)
        .with(YarnConfiguration.AMRM_PROXY_ENABLED, proxy)
        .with(YarnConfiguration.DIST_SCHEDULING_ENABLED, distributed);
  }
}

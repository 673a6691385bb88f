package io.heddle.tools.bench.soak;

import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration.PREFIX;

import io.heddle.rm.policy.PackPolicy;
import io.heddle.rm.policy.SpreadPolicy;
import io.heddle.tools.bench.stories.Dice;
import io.heddle.tools.cluster.sim.SimCluster;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** The soak's cluster. Times are short, so that everything happens often. */
final class Settings {
  static final String SWITCH = "heddle.scheduler.enabled";
  static final String RAMP = "heddle.scheduler.ramp";
  static final String SHARED_LABEL = "shared";
  static final String OWN_LABEL = "own";
  static final List<String> LEAVES = List.of("a", "b", "c");
  static final String CAPPED_LEAF = "c";
  static final int LEAF_CAP = 3;
  static final int ATTEMPTS = 3;
  static final double MEMORY_RATIO = 1.3;

  private static final String PREEMPTION = "yarn.resourcemanager.monitor.capacity.preemption.";
  private static final String LENDING = "heddle.scheduler.lending.";
  private static final String POLICY = PREFIX + "multi-node-sorting.policy";

  private Settings() {}

  static SimCluster.Builder cluster(Plan plan, Dice dice) {
    SimCluster.Builder builder =
        SimCluster.builder()
            .web()
            .machines(Resource.newInstance(Machines.NODE_MB, Machines.NODE_VCORES))
            .set(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, 2000)
            .set(YarnConfiguration.RM_CONTAINER_ALLOC_EXPIRY_INTERVAL_MS, 15_000)
            // Hadoop remembers ended applications, and its history must be full early.
            .set(YarnConfiguration.RM_MAX_COMPLETED_APPLICATIONS, 30)
            .set(YarnConfiguration.RM_AM_MAX_ATTEMPTS, ATTEMPTS)
            .set(YarnConfiguration.MAX_CLUSTER_LEVEL_APPLICATION_PRIORITY, 10)
            .set(YarnConfiguration.RM_AUTO_UPDATE_CONTAINERS, dice.chance(50))
            .set(YarnConfiguration.NODE_LABELS_ENABLED, true)
            .set(YarnConfiguration.RM_SCHEDULER_ENABLE_MONITORS, plan.has(Ingredient.PREEMPTION))
            .set(PREEMPTION + "monitoring_interval", 100)
            .set(PREEMPTION + "max_wait_before_kill", 200)
            .set(PREEMPTION + "total_preemption_per_round", 0.3)
            .set(PREEMPTION + "natural_termination_factor", 1)
            .set(PREEMPTION + "select_based_on_reserved_containers", true)
            .set(PREEMPTION + "intra-queue-preemption.enabled", true)
            .set(PREFIX + "root.queues", "a,p")
            .set(PREFIX + "root.p.queues", "b,c")
            .set(PREFIX + "root.a.minimum-user-limit-percent", 25)
            .setAll(share("root", 100))
            .setAll(changing(plan, dice));
    for (String leaf : List.of("root.a", "root.p.b", "root.p.c")) {
      builder.set(PREFIX + leaf + ".user-limit-factor", 100);
    }
    if (dice.chance(50)) {
      builder.dominantResources();
    }
    return plan.heddle() ? withHeddle(builder, plan) : builder;
  }

  /** What a refresh changes. */
  static Map<String, String> changing(Plan plan, Dice dice) {
    Map<String, String> keys = new HashMap<>();
    int first = dice.anyOf(30, 50, 70);
    int second = dice.anyOf(20, 50);
    keys.putAll(share("root.a", first));
    keys.putAll(share("root.p", 100 - first));
    keys.putAll(share("root.p.b", second));
    keys.putAll(share("root.p.c", 100 - second));
    keys.put(PREFIX + "root.p.maximum-capacity", dice.anyOf("75", "100"));
    keys.put(PREFIX + "root.p.b.ordering-policy", dice.anyOf("fair", "fifo"));
    keys.put(PREFIX + "lazy-preemption-enabled", String.valueOf(dice.chance(25)));
    if (plan.heddle()) {
      keys.put(POLICY, dice.anyOf("spread", "pack"));
      keys.put(RAMP, dice.anyOf("0", "stock", "1s"));
    }
    return keys;
  }

  private static SimCluster.Builder withHeddle(SimCluster.Builder builder, Plan plan) {
    if (plan.has(Ingredient.RULES)) {
      builder
          .set(PREFIX + "root.p." + CAPPED_LEAF + ".heddle.max-per-host", LEAF_CAP)
          .set(PREFIX + "root.heddle.am.nodes.prefer", "kind=firm");
    }
    return builder
        .heddle()
        .set(POLICY + ".names", "spread,pack")
        .set(POLICY + ".spread.class", SpreadPolicy.class.getName())
        .set(POLICY + ".pack.class", PackPolicy.class.getName())
        .set("heddle.scheduler.locality-wait", "100ms")
        .set("heddle.scheduler.reservations.patience", "500ms")
        .set(LENDING + "enabled", plan.has(Ingredient.LENDING))
        .set(LENDING + "window", "500ms")
        .set(LENDING + "warm-up", "0")
        .set(LENDING + "memory-ratio", MEMORY_RATIO)
        .set(PREFIX + "root.p.b.heddle.use-lent-room", true)
        .set(PREFIX + "root.heddle.gang.timeout", "1s");
  }

  /** A queue has the same share of every partition. */
  private static Map<String, String> share(String queue, int percent) {
    Map<String, String> keys = new HashMap<>();
    if (!queue.equals("root")) {
      keys.put(PREFIX + queue + ".capacity", String.valueOf(percent));
    }
    for (String label : List.of(SHARED_LABEL, OWN_LABEL)) {
      keys.put(
          PREFIX + queue + ".accessible-node-labels." + label + ".capacity",
          String.valueOf(percent));
    }
    return keys;
  }
}

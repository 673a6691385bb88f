package io.heddle.tools.check;

import static org.apache.hadoop.yarn.conf.YarnConfiguration.AMRM_PROXY_ENABLED;
import static org.apache.hadoop.yarn.conf.YarnConfiguration.AMRM_PROXY_INTERCEPTOR_CLASS_PIPELINE;
import static org.apache.hadoop.yarn.conf.YarnConfiguration.DIST_SCHEDULING_ENABLED;
import static org.apache.hadoop.yarn.conf.YarnConfiguration.NM_OPPORTUNISTIC_CONTAINERS_MAX_QUEUE_LENGTH;
import static org.apache.hadoop.yarn.conf.YarnConfiguration.OPPORTUNISTIC_CONTAINER_ALLOCATION_ENABLED;
import static org.apache.hadoop.yarn.conf.YarnConfiguration.RM_APPLICATION_MASTER_SERVICE_PROCESSORS;
import static org.apache.hadoop.yarn.conf.YarnConfiguration.RM_SCHEDULER;
import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration.MULTI_NODE_PLACEMENT_ENABLED;
import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration.MULTI_NODE_SORTING_POLICIES;
import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration.MULTI_NODE_SORTING_POLICY_NAME;

import io.heddle.opportunistic.nm.OpportunisticInterceptor;
import io.heddle.opportunistic.rm.OpportunisticProcessor;
import io.heddle.rm.HeddleScheduler;
import io.heddle.rm.HeddleSchema;
import io.heddle.rm.config.PolicyDefinition;
import io.heddle.rm.config.PolicyRule;
import io.heddle.rm.config.PolicySettings;
import io.heddle.rm.config.QueuePlacementRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.hadoop.yarn.server.nodemanager.amrmproxy.DefaultRequestInterceptor;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;

/** One step of a roll-out, as the changes of keys that make it and that take it back. */
enum Stage {
  SCHEDULER("yarn-rm-plugin", "the ResourceManager") {
    @Override
    void install(KeyChanges keys) {
      keys.set(RM_SCHEDULER, HEDDLE);
    }

    /** Takes all of yarn-rm-plugin out, so that its jar can go. */
    @Override
    void remove(KeyChanges keys) {
      if (keys.get(RM_SCHEDULER).equals(HEDDLE)) {
        keys.set(RM_SCHEDULER, CapacityScheduler.class.getName());
      }
      keys.removeAll(key -> key.startsWith(HeddleKeys.SCHEDULER));
      new QueuePlacementRules(keys.conf(), HeddleSchema.ALL, new ArrayList<>())
          .pathsByKey()
          .keySet()
          .forEach(keys::remove);
      POLICIES.remove(keys);
    }
  },

  POLICIES("yarn-rm-plugin", "the ResourceManager") {
    @Override
    void install(KeyChanges keys) {
      String spread = define(keys, "spread", PolicyDefinition.SPREAD_CLASS);
      define(keys, "pack", PolicyDefinition.PACK_CLASS);
      if (keys.get(MULTI_NODE_SORTING_POLICY_NAME).isEmpty()) {
        keys.set(MULTI_NODE_SORTING_POLICY_NAME, spread);
      }
      if (!keys.get(RM_SCHEDULER).equals(HEDDLE)) {
        keys.switchOn(MULTI_NODE_PLACEMENT_ENABLED);
      }
    }

    /** Returns the name of a policy of this class, and defines one if there is none. */
    private String define(KeyChanges keys, String usualName, String className) {
      for (String name : keys.list(MULTI_NODE_SORTING_POLICIES)) {
        if (keys.get(classKey(name)).equals(className)) {
          return name;
        }
      }
      String taken = keys.get(classKey(usualName));
      String name = taken.isEmpty() || taken.equals(className) ? usualName : "heddle-" + usualName;
      keys.append(MULTI_NODE_SORTING_POLICIES, name);
      keys.set(classKey(name), className);
      return name;
    }

    @Override
    void remove(KeyChanges keys) {
      List<String> names = new ArrayList<>();
      keys.conf()
          .getPropsWithPrefix(PolicySettings.PREFIX)
          .forEach(
              (key, value) -> {
                if (key.endsWith(".class") && value.trim().startsWith("io.heddle.rm.policy.")) {
                  names.add(key.substring(0, key.lastIndexOf('.')));
                }
              });
      for (String name : names) {
        keys.removeFromList(MULTI_NODE_SORTING_POLICIES, name);
        keys.removeAll(key -> key.startsWith(PolicySettings.PREFIX + name + "."));
        keys.removeAll(key -> PolicyRules.choosesPolicy(key) && keys.get(key).equals(name));
      }
      keys.removeAll(PolicyRule::isOwn);
      // Without a policy, the stock scheduler's multi-node placement stalls.
      if (keys.list(MULTI_NODE_SORTING_POLICIES).isEmpty()) {
        keys.switchOff(MULTI_NODE_PLACEMENT_ENABLED);
      }
    }
  },

  LISTENER("yarn-nm-interceptor", "each NodeManager") {
    @Override
    void install(KeyChanges keys) {
      keys.append(ListenerRules.KEY, ListenerRules.LISTENER);
    }

    @Override
    void remove(KeyChanges keys) {
      keys.removeFromList(ListenerRules.KEY, ListenerRules.LISTENER);
    }
  },

  PROCESSOR("yarn-nm-interceptor", "the ResourceManager") {
    @Override
    void install(KeyChanges keys) {
      keys.switchOn(OPPORTUNISTIC_CONTAINER_ALLOCATION_ENABLED);
      keys.append(RM_APPLICATION_MASTER_SERVICE_PROCESSORS, OpportunisticProcessor.class.getName());
    }

    /** Takes all of yarn-nm-interceptor out, since the interceptor needs the processor. */
    @Override
    void remove(KeyChanges keys) {
      INTERCEPTOR.remove(keys);
      keys.removeAll(key -> key.startsWith(HeddleKeys.OPPORTUNISTIC));
      boolean wasOn =
          keys.removeFromList(
              RM_APPLICATION_MASTER_SERVICE_PROCESSORS, OpportunisticProcessor.class.getName());
      // Nodes that still have a queue run Hadoop's own opportunistic containers.
      if (wasOn && !hasQueue(keys)) {
        keys.switchOff(OPPORTUNISTIC_CONTAINER_ALLOCATION_ENABLED);
      }
    }
  },

  INTERCEPTOR("yarn-nm-interceptor", "the ResourceManager, and then each NodeManager") {
    @Override
    void install(KeyChanges keys) {
      PROCESSOR.install(keys);
      if (!hasQueue(keys)) {
        keys.set(NM_OPPORTUNISTIC_CONTAINERS_MAX_QUEUE_LENGTH, "10");
      }
      LISTENER.install(keys);
      keys.switchOn(AMRM_PROXY_ENABLED);
      keys.prepend(PIPELINE, OpportunisticInterceptor.class.getName());
      keys.switchOff(DIST_SCHEDULING_ENABLED);
    }

    @Override
    void remove(KeyChanges keys) {
      if (keys.removeFromList(PIPELINE, OpportunisticInterceptor.class.getName())
          && keys.list(PIPELINE).equals(List.of(DefaultRequestInterceptor.class.getName()))) {
        keys.remove(PIPELINE);
        keys.switchOff(AMRM_PROXY_ENABLED);
      }
      // Without the listener, a queue holds guaranteed containers back.
      if (keys.removeFromList(ListenerRules.KEY, ListenerRules.LISTENER)) {
        keys.remove(NM_OPPORTUNISTIC_CONTAINERS_MAX_QUEUE_LENGTH);
      }
    }
  };

  private static final String HEDDLE = HeddleScheduler.class.getName();
  private static final String PIPELINE = AMRM_PROXY_INTERCEPTOR_CLASS_PIPELINE;

  final String jar;

  /** The daemons that need the jar, in the order of their restarts. */
  final String daemons;

  Stage(String jar, String daemons) {
    this.jar = jar;
    this.daemons = daemons;
  }

  abstract void install(KeyChanges keys);

  abstract void remove(KeyChanges keys);

  private static String classKey(String policy) {
    return PolicySettings.PREFIX + policy + ".class";
  }

  private static boolean hasQueue(KeyChanges keys) {
    return NumberUtils.toLong(keys.get(NM_OPPORTUNISTIC_CONTAINERS_MAX_QUEUE_LENGTH)) > 0;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}

package io.heddle.tools.check;

import static org.apache.hadoop.yarn.conf.YarnConfiguration.NM_OPPORTUNISTIC_CONTAINERS_MAX_QUEUE_LENGTH;

import io.heddle.opportunistic.nm.OpportunisticListener;
import java.util.List;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.nodemanager.ContainerStateTransitionListener;

/** Checks Heddle's listener, and what a NodeManager's queue does to jobs without it. */
final class ListenerRules {
  static final String KEY = YarnConfiguration.NM_CONTAINER_STATE_TRANSITION_LISTENERS;
  static final String LISTENER = OpportunisticListener.class.getName();
  static final String ADD = "Add " + LISTENER + " to " + KEY + ".";

  private static final ClassKey LISTENER_CLASS =
      new ClassKey(
          ContainerStateTransitionListener.class,
          List.of(OpportunisticListener.class),
          "The NodeManager does not start.");

  private ListenerRules() {}

  /** Checks the listeners' names, and returns them. */
  static List<String> listeners(Keys site) {
    return site.conf().getTrimmedStringCollection(KEY).stream()
        .map(name -> LISTENER_CLASS.check(site, KEY, name))
        .toList();
  }

  /** For NodeManagers that have a queue and no listener. */
  static void checkQueue(Keys site, boolean memoryOnly) {
    long containers =
        amount(site, YarnConfiguration.NM_PMEM_MB, YarnConfiguration.DEFAULT_NM_PMEM_MB)
            / amount(site, YarnConfiguration.RM_SCHEDULER_MINIMUM_ALLOCATION_MB, 1024);
    long vcores = amount(site, YarnConfiguration.NM_VCORES, YarnConfiguration.DEFAULT_NM_VCORES);
    boolean detected = site.isOn(YarnConfiguration.NM_ENABLE_HARDWARE_CAPABILITY_DETECTION);
    if (memoryOnly && !detected && containers > vcores) {
      site.error(
          NM_OPPORTUNISTIC_CONTAINERS_MAX_QUEUE_LENGTH,
          "With a queue, a NodeManager starts only %d vcores' worth of containers, but the scheduler counts memory alone and grants up to %d."
              .formatted(vcores, containers),
          "Guaranteed containers are held back.",
          ADD);
    }
    site.warn(
        NM_OPPORTUNISTIC_CONTAINERS_MAX_QUEUE_LENGTH,
        "NodeManagers have a queue, but not Heddle's listener.",
        "A restart of a full NodeManager strands its running containers.",
        ADD);
  }

  private static long amount(Keys site, String key, long usual) {
    long written = NumberUtils.toLong(site.trimmed(key));
    return written > 0 ? written : usual;
  }
}

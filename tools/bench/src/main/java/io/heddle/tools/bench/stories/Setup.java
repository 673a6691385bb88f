package io.heddle.tools.bench.stories;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;

/**
 * The keys of a story's cluster, as they are now. A story may write a key in full, or start it with
 * {@code preemption.}, or leave out {@code yarn.scheduler.capacity.}. It also has the switches
 * {@code preemption=true} and {@code dominant=true}, which brings GPUs too, and {@code
 * policy=pack}.
 */
final class Setup {
  static final String GPU = "yarn.io/gpu";
  static final String SWITCH = "heddle.scheduler.enabled";

  /** No job of a story runs out of attempts. */
  static final int ATTEMPTS = 100;

  private static final String CAPACITY = CapacitySchedulerConfiguration.PREFIX;
  private static final String PREEMPTION = "preemption.";
  private static final String POLICY = CAPACITY + "multi-node-sorting.policy";

  private final Map<String, String> keys = new LinkedHashMap<>();

  /** The queues that were not created on demand. */
  private final Set<String> declared = new HashSet<>();

  Setup(Story story) {
    keys.put(YarnConfiguration.MAX_CLUSTER_LEVEL_APPLICATION_PRIORITY, "10");
    keys.put(YarnConfiguration.RM_AM_MAX_ATTEMPTS, String.valueOf(ATTEMPTS));
    keys.put(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, "1000");
    for (Line label : story.all(Verb.LABEL)) {
      keys.put(YarnConfiguration.NODE_LABELS_ENABLED, "true");
      keys.put(labelCapacity("root", label), "100");
    }
    for (Line queue : story.all(Verb.QUEUE)) {
      String path = queue.subject();
      declared.add(path);
      if (!path.equals("root")) {
        keys.merge(
            CAPACITY + parentOf(path) + ".queues",
            path.substring(path.lastIndexOf('.') + 1),
            (earlier, name) -> earlier + "," + name);
        // A queue's share of a partition is that of the default one, unless it gives another.
        for (Line label : story.all(Verb.LABEL)) {
          keys.put(CAPACITY + path + ".accessible-node-labels", "*");
          keys.put(labelCapacity(path, label), queue.text("capacity", "0"));
        }
      }
      queue.options().forEach((key, value) -> keys.put(CAPACITY + path + "." + key, value));
    }
    story.all(Verb.SET).forEach(line -> keys.putAll(expand(line)));
    if (OtherPlugin.isInUse()) {
      // An earlier release refuses to start with these.
      keys.keySet()
          .removeIf(key -> key.equals(Autoscaler.HORIZON) || key.endsWith(".heddle.order"));
    }
  }

  /** The full keys that a line's options stand for. */
  static Map<String, String> expand(Line line) {
    Map<String, String> full = new LinkedHashMap<>();
    line.options()
        .forEach(
            (key, value) -> {
              if (key.equals("dominant")) {
                if (Boolean.parseBoolean(value)) {
                  full.put(YarnConfiguration.RESOURCE_TYPES, GPU);
                  full.put(
                      CAPACITY + "resource-calculator",
                      "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator");
                }
              } else if (key.equals("policy")) {
                full.put(POLICY, value);
                full.put(POLICY + ".names", "spread,pack");
                full.put(POLICY + ".spread.class", "io.heddle.rm.policy.SpreadPolicy");
                full.put(POLICY + ".pack.class", "io.heddle.rm.policy.PackPolicy");
              } else {
                full.put(fullKey(key), value);
              }
            });
    return full;
  }

  /** Empty for the root. */
  static String parentOf(String queue) {
    return queue.substring(0, Math.max(0, queue.lastIndexOf('.')));
  }

  Map<String, String> keys() {
    return keys;
  }

  String get(String key, String otherwise) {
    return keys.getOrDefault(fullKey(key), otherwise);
  }

  boolean isOn(String key) {
    return Boolean.parseBoolean(get(key, "false"));
  }

  boolean hasGpus() {
    return keys.containsKey(YarnConfiguration.RESOURCE_TYPES);
  }

  boolean preempts() {
    return isOn("preemption");
  }

  boolean preemptsWithinQueues() {
    return preempts() && isOn("preemption.intra-queue-preemption.enabled");
  }

  /** Whether Heddle answers for preemption's kills. An operator can leave them all to Hadoop. */
  boolean steers() {
    return isSwitchedOn() && Boolean.parseBoolean(get("heddle.scheduler.steer-preemption", "true"));
  }

  /** Whether the scheduler is left to place containers itself. */
  boolean isSwitchedOn() {
    return Boolean.parseBoolean(get(SWITCH, "true"));
  }

  boolean lends() {
    return isOn("heddle.scheduler.lending.enabled");
  }

  /** A key of a queue, which its template gives if it was created on demand. Empty if not set. */
  String ofQueue(String queue, boolean leaf, String key) {
    if (queue.equals("root") || declared.contains(queue)) {
      return get(queue + "." + key, "");
    }
    String parent = parentOf(queue);
    String flexible = parent + ".auto-queue-creation-v2.";
    String ofLeaves =
        get(
            flexible + "leaf-template." + key,
            get(flexible + "template." + key, get(parent + ".leaf-queue-template." + key, "")));
    return leaf ? ofLeaves : get(flexible + "parent-template." + key, ofLeaves);
  }

  private static String fullKey(String key) {
    if (key.equals("preemption")) {
      return YarnConfiguration.RM_SCHEDULER_ENABLE_MONITORS;
    }
    if (key.startsWith(PREEMPTION)) {
      return "yarn.resourcemanager.monitor.capacity." + key;
    }
    return key.startsWith("yarn.") || key.startsWith("heddle.") ? key : CAPACITY + key;
  }

  private static String labelCapacity(String queue, Line label) {
    return CAPACITY + queue + ".accessible-node-labels." + label.subject() + ".capacity";
  }
}

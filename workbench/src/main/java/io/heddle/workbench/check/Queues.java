package io.heddle.workbench.check;

import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration.MULTI_NODE_SORTING_POLICY_NAME;
import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration.PREFIX;

import io.heddle.rm.settings.Spelling;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * The tree of queues in capacity-scheduler.xml, as far as the choice of policies and rules depends
 * on it.
 */
final class Queues {
  private static final String POLICY = ".multi-node-sorting.policy";

  private static final String INHERIT = HeddleKeys.SCHEDULER + "inherit-policy";

  private final Keys keys;
  private final Set<String> paths = new LinkedHashSet<>();

  Queues(Keys keys) {
    this.keys = keys;
    Deque<String> pending = new ArrayDeque<>(List.of("root"));
    while (!pending.isEmpty()) {
      String path = pending.remove();
      if (paths.add(path)) {
        children(path).forEach(child -> pending.add(path + "." + child));
      }
    }
  }

  /** Whether a key chooses the policy of the cluster or of a queue. */
  static boolean choosesPolicy(String key) {
    return key.startsWith(PREFIX) && key.endsWith(POLICY);
  }

  /** Checks that a key which chooses a policy has an effect on its queue. */
  void checkChoice(String key) {
    if (key.equals(MULTI_NODE_SORTING_POLICY_NAME)) {
      return;
    }
    String path = key.substring(PREFIX.length(), key.length() - POLICY.length());
    if (path.endsWith(".leaf-queue-template") && HadoopRelease.isBefore34()) {
      keys.error(
          key,
          "Before Hadoop 3.4, a template cannot choose a policy.",
          "The ResourceManager exits when it creates such a queue, and HeddleScheduler refuses to start.",
          "Remove it, and choose with " + MULTI_NODE_SORTING_POLICY_NAME + ".");
    } else if (exists(key, path, "The choice has no effect.")
        && !inherits()
        && (!children(path).isEmpty() || createsChildren(path))) {
      keys.warn(
          key,
          path + " is a parent queue.",
          "The queues under it do not inherit its policy.",
          "Choose the policy for each leaf queue or template, or for the cluster, or set "
              + INHERIT
              + " to true.");
    }
  }

  /** Reports a key whose queue does not exist, and says whether it does. */
  boolean exists(String key, String path, String consequence) {
    if (paths.contains(path) || mayBeCreated(path)) {
      return true;
    }
    keys.error(
        key,
        "There is no queue " + path + ".",
        consequence,
        paths.stream()
            .filter(known -> known.endsWith("." + path))
            .findFirst()
            .or(() -> Spelling.closest(path, paths))
            .map(
                meant ->
                    "Did you mean "
                        + PREFIX
                        + meant
                        + key.substring(PREFIX.length() + path.length())
                        + "?")
            .orElse("Write the queue's full path, from root."));
    return false;
  }

  private boolean inherits() {
    return keys.conf().getBoolean(INHERIT, false);
  }

  List<String> leavesWithoutPolicy() {
    if (!keys.trimmed(MULTI_NODE_SORTING_POLICY_NAME).isEmpty()) {
      return List.of();
    }
    return paths.stream()
        .filter(path -> children(path).isEmpty() && !createsChildren(path))
        .filter(path -> keys.trimmed(PREFIX + path + POLICY).isEmpty())
        .toList();
  }

  /** Queues that are created on demand, and their templates, are in no list. */
  private boolean mayBeCreated(String path) {
    return path.contains("template")
        || paths.stream().anyMatch(known -> path.startsWith(known + ".") && createsChildren(known));
  }

  private boolean createsChildren(String path) {
    return keys.conf().getBoolean(PREFIX + path + ".auto-create-child-queue.enabled", false)
        || keys.conf().getBoolean(PREFIX + path + ".auto-queue-creation-v2.enabled", false);
  }

  private List<String> children(String path) {
    return Arrays.asList(keys.conf().getTrimmedStrings(PREFIX + path + ".queues"));
  }
}

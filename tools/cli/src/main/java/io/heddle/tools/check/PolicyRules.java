package io.heddle.tools.check;

import static io.heddle.rm.config.PolicySettings.PREFIX;
import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration.MULTI_NODE_PLACEMENT_ENABLED;
import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration.MULTI_NODE_SORTING_POLICIES;
import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration.MULTI_NODE_SORTING_POLICY_NAME;
import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration.RESOURCE_CALCULATOR_CLASS;

import io.heddle.rm.config.PolicyDefinition;
import io.heddle.rm.config.PolicyRule;
import io.heddle.rm.config.QueuePlacementRules;
import io.heddle.rm.config.QueuePolicies;
import io.heddle.rm.config.QueueTree;
import io.heddle.rm.nodes.Liveness;
import io.heddle.rm.policy.PackPolicy;
import io.heddle.rm.policy.SpreadPolicy;
import io.heddle.rm.settings.Problem;
import io.heddle.rm.settings.Spelling;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.lang3.ClassUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.MultiNodeLookupPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.ResourceUsageMultiNodeLookupPolicy;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;

/** Checks how policies are defined, and how queues choose them. */
final class PolicyRules {
  private static final String ONE_NODE =
      "Applications there are offered one arbitrary node, and stall once it is full.";
  private static final String CAPACITY = CapacitySchedulerConfiguration.PREFIX;
  private static final String POLICY = ".multi-node-sorting.policy";
  private static final ClassKey POLICY_CLASS =
      new ClassKey(
          MultiNodeLookupPolicy.class,
          List.of(SpreadPolicy.class, PackPolicy.class, ResourceUsageMultiNodeLookupPolicy.class),
          SchedulerRules.NO_START);

  private final Keys keys;
  private final boolean heddleScheduler;

  private final Set<String> types = new LinkedHashSet<>();
  private final List<Problem> problems = new ArrayList<>();
  private final Map<String, PolicyDefinition> listed;

  PolicyRules(Keys keys, boolean heddleScheduler) {
    this.keys = keys;
    this.heddleScheduler = heddleScheduler;

    types.addAll(List.of(ResourceInformation.MEMORY_URI, ResourceInformation.VCORES_URI));
    types.addAll(keys.conf().getTrimmedStringCollection(YarnConfiguration.RESOURCE_TYPES));
    this.listed = PolicyDefinition.readAll(keys.conf(), List.copyOf(types), problems);
  }

  /** Whether a key chooses the policy of the cluster or of a queue. */
  static boolean choosesPolicy(String key) {
    return key.startsWith(CAPACITY) && key.endsWith(POLICY);
  }

  /** Checks, and returns Heddle's policies that are in force. */
  List<String> check(QueuePlacementRules rules) {
    PolicyRule.checkWeights(rules, List.copyOf(types), problems);
    checkDefinitions();
    boolean multiNode = keys.isOn(MULTI_NODE_PLACEMENT_ENABLED);
    List<Problem> undefined = new ArrayList<>();
    QueuePolicies.read(keys.conf(), listed.keySet(), undefined);
    undefined.forEach(problem -> reportUndefined(problem.key(), problem.value().trim()));
    Set<String> chosen = new LinkedHashSet<>();
    for (String key : keys.inForce().keySet()) {
      if (choosesPolicy(key) && !keys.trimmed(key).isEmpty()) {
        checkChoice(key, keys.trimmed(key));
        chosen.add(keys.trimmed(key));
      }
    }
    List<PolicyDefinition> own =
        listed.values().stream().filter(PolicyDefinition::isIndexed).toList();
    if (!own.isEmpty() && chosen.isEmpty() && (heddleScheduler || !multiNode)) {
      keys.warn(
          MULTI_NODE_SORTING_POLICY_NAME,
          "Policies are defined, but none is chosen for the cluster or for a queue.",
          "Their classes and settings have no effect.",
          "Set this key to one of: " + String.join(", ", listed.keySet()) + ".");
    }
    if (!heddleScheduler) {
      own.forEach(policy -> checkUnderStock(policy, multiNode));
    }
    if (!heddleScheduler && multiNode) {
      checkEveryQueueHasOne();
    }
    if (!heddleScheduler && multiNode && !own.isEmpty()) {
      checkHeartbeats();
    }
    listed.values().forEach(this::checkLoadGuard);
    checkMeasurements();
    List<String> inForce = new ArrayList<>();
    for (PolicyDefinition policy : own) {
      if (chosen.contains(policy.name()) && (heddleScheduler || multiNode)) {
        inForce.add(policy.name() + " (" + ClassUtils.getShortClassName(policy.className()) + ")");
      }
    }
    if (heddleScheduler) {
      rules.pathsByKey().keySet().stream()
          .filter(key -> key.endsWith("." + QueuePolicies.RULE))
          .map(key -> PolicyRule.nameIn(keys.trimmed(key)))
          .filter(name -> !name.isEmpty())
          .distinct()
          .forEach(name -> inForce.add(name + " (by rule)"));
    }
    if (heddleScheduler && chosen.isEmpty() && inForce.isEmpty()) {
      inForce.add("none chosen, so it spreads");
    }
    if (!inForce.isEmpty()) {
      checkCalculator();
    }
    return inForce;
  }

  private void checkDefinitions() {
    Set<String> misnamed = new LinkedHashSet<>();
    for (PolicyDefinition policy : listed.values()) {
      String key = classKey(policy.name());
      String name = policy.className();
      if (!name.isEmpty() && !POLICY_CLASS.check(keys, key, name).equals(name)) {
        misnamed.add(key);
      }
    }
    for (Problem problem : problems) {
      if (!misnamed.contains(problem.key())) {
        boolean hadoopsKey = problem.key().matches("(?s).*\\.(class|sorting-interval\\.ms)");
        keys.error(
            problem,
            heddleScheduler || hadoopsKey
                ? SchedulerRules.NO_START_OR_REFRESH
                : "Heddle's policies log an error, and ignore all their settings.");
      }
    }
  }

  private void reportUndefined(String key, String name) {
    if (keys.isSet(classKey(name))) {
      keys.error(
          key,
          "The policy \"" + name + "\" has a class, but is not listed.",
          heddleScheduler ? SchedulerRules.NO_START_OR_REFRESH : ONE_NODE,
          "Add it to " + MULTI_NODE_SORTING_POLICIES + ".");
    } else {
      keys.error(
          key,
          "The policy \"" + name + "\" is not defined.",
          SchedulerRules.NO_START_OR_REFRESH,
          Spelling.closest(name, listed.keySet())
              .map(meant -> "Did you mean " + meant + "?")
              .orElse(
                  "Set "
                      + classKey(name)
                      + ", and add the name to "
                      + MULTI_NODE_SORTING_POLICIES
                      + "."));
    }
  }

  private void checkChoice(String key, String name) {
    PolicyDefinition policy = listed.get(name);
    if (policy != null && !keys.isSet(classKey(name)) && !policy.className().isEmpty()) {
      keys.error(
          key,
          "Hadoop assumes a class for the policy \""
              + name
              + "\" where it is listed, but not where it is chosen.",
          SchedulerRules.NO_START_OR_REFRESH,
          "Set " + classKey(name) + " to " + policy.className() + ".");
    }
    if (key.endsWith(".leaf-queue-template" + POLICY) && HadoopRelease.isBefore34()) {
      keys.error(
          key,
          "Before Hadoop 3.4, a template cannot choose a policy.",
          "The ResourceManager exits when it creates such a queue, and HeddleScheduler refuses to start.",
          "Remove it, and choose with " + MULTI_NODE_SORTING_POLICY_NAME + ".");
    }
  }

  private void checkUnderStock(PolicyDefinition policy, boolean multiNode) {
    if (!multiNode) {
      keys.error(
          MULTI_NODE_PLACEMENT_ENABLED,
          "Heddle's policies are defined, but multi-node placement is off.",
          "The stock scheduler never asks a policy.",
          "Set it to true, or use HeddleScheduler.");
    }
    PolicyDefinition first =
        listed.values().stream()
            .filter(other -> other.className().equals(policy.className()))
            .findFirst()
            .orElse(policy);
    if (!first.equals(policy)) {
      keys.warn(
          classKey(policy.name()),
          "The policies "
              + first.name()
              + " and "
              + policy.name()
              + " share a class, with different settings.",
          "The stock scheduler runs one policy per class, with the settings of "
              + first.name()
              + ".",
          "Use HeddleScheduler, which keeps them apart.");
    }
  }

  private void checkEveryQueueHasOne() {
    QueueTree tree = new QueueTree(keys.conf().getPropsWithPrefix(CAPACITY));
    List<String> without =
        tree.paths().stream()
            .filter(
                path -> !tree.isParent(path) && keys.trimmed(CAPACITY + path + POLICY).isEmpty())
            .toList();
    if (!without.isEmpty() && keys.trimmed(MULTI_NODE_SORTING_POLICY_NAME).isEmpty()) {
      keys.error(
          MULTI_NODE_SORTING_POLICY_NAME,
          "Multi-node placement is on, but no policy is chosen for "
              + String.join(", ", without)
              + ".",
          ONE_NODE,
          "Set this key, which chooses for every queue that has no choice of its own.");
    }
  }

  /** The stock scheduler offers a policy's node only if it has reported lately. */
  private void checkHeartbeats() {
    String key = Liveness.SKIP_NODE_MULTIPLIER;
    long interval =
        NumberUtils.toLong(
            keys.trimmed(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS),
            YarnConfiguration.DEFAULT_RM_NM_HEARTBEAT_INTERVAL_MS);
    long silence =
        interval * NumberUtils.toLong(keys.trimmed(key), Liveness.DEFAULT_SKIP_NODE_MULTIPLIER);
    if (!HadoopRelease.isBefore34() && interval > 0 && silence < Liveness.SHORTEST_SILENCE_MILLIS) {
      keys.warn(
          key,
          "The stock scheduler skips a node that has not reported for " + silence + " ms.",
          "A short pause of a healthy node keeps containers off it, whatever the policy.",
          "Set it to " + (Liveness.SHORTEST_SILENCE_MILLIS + interval - 1) / interval + ".");
    }
  }

  /** The keys that switch a load guard on, of those that pass a test. */
  private Stream<String> loadGuards(Predicate<String> among) {
    return keys.inForce().keySet().stream()
        .filter(among.and(key -> key.matches("(?s).*\\.load-guard\\.(cpu|memory)-threshold")))
        .filter(key -> !keys.trimmed(key).isEmpty() && !keys.trimmed(key).equalsIgnoreCase("off"));
  }

  private void checkLoadGuard(PolicyDefinition policy) {
    if (!heddleScheduler && !policy.isIndexed()) {
      loadGuards(key -> key.startsWith(PREFIX + policy.name() + "."))
          .findFirst()
          .ifPresent(
              key ->
                  keys.warn(
                      key,
                      "Under the stock scheduler, only Heddle's own policies have a load guard.",
                      "It has no effect.",
                      "Use HeddleScheduler, or one of Heddle's policies."));
    }
  }

  private void checkMeasurements() {
    String monitor = YarnConfiguration.NM_RESOURCE_MON_INTERVAL_MS;
    if (NumberUtils.toLong(keys.trimmed(monitor), 1) <= 0
        && loadGuards(PolicyRules::isSetting).findAny().isPresent()) {
      keys.warn(
          monitor,
          "NodeManagers do not measure their load, but a policy has a load guard.",
          "The guard sees no load beyond that of new containers.",
          "Set it above 0, or remove it.");
    }
  }

  private void checkCalculator() {
    boolean weighted =
        keys.inForce().keySet().stream()
            .anyMatch(key -> isSetting(key) && key.endsWith(".weights"));
    if (SchedulerRules.countsMemoryOnly(keys) && weighted) {
      keys.warn(
          RESOURCE_CALCULATOR_CLASS,
          "The calculator counts memory alone, but a policy has weights.",
          "Policies rank nodes by memory alone.",
          "Set it to " + DominantResourceCalculator.class.getName() + ".");
    }
  }

  /** Whether a key belongs to a policy, be that defined by class or chosen by rule. */
  private static boolean isSetting(String key) {
    return key.startsWith(PREFIX) || PolicyRule.isOwn(key);
  }

  private static String classKey(String policy) {
    return PREFIX + policy + ".class";
  }
}

package io.heddle.rm.config;

import io.heddle.common.settings.Setting;
import io.heddle.common.settings.Spelling;
import io.heddle.rm.placement.Rule;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;

/**
 * Finds the keys that are accepted and do nothing: misspelt ones, policies and rules for a queue
 * that does not exist, under the stock scheduler policies on a parent, and an order that preemption
 * would undo. The scheduler and {@code heddle check} both ask.
 */
@InterfaceAudience.Private
public final class IneffectiveKeys {
  private static final String PREFIX = QueueTree.PREFIX;
  private static final String SCHEDULER = "io.heddle.rm.HeddleScheduler";
  private static final String POLICY = QueuePolicies.POLICY;

  private static final LevenshteinDistance TYPO = new LevenshteinDistance(2);

  private final Configuration conf;
  private final Schema schema;
  private final QueueTree tree;
  private final List<ConfigWarning> warnings = new ArrayList<>();

  private IneffectiveKeys(Configuration conf, Schema schema) {
    this.schema = schema;
    this.conf = conf;
    this.tree = new QueueTree(conf.getPropsWithPrefix(PREFIX));
  }

  /** Searches a configuration, from which {@code rules} were read. */
  public static List<ConfigWarning> find(
      Configuration conf, Schema schema, QueuePlacementRules rules) {
    IneffectiveKeys search = new IneffectiveKeys(conf, schema);
    Set<String> keys = new TreeSet<>();
    conf.forEach(entry -> keys.add(entry.getKey()));
    for (String key : keys) {
      search.checkSpelling(key);
      search.checkChoice(key);
    }
    rules
        .pathsByKey()
        .forEach((key, path) -> search.checkQueue(key, path, "The rule has no effect."));
    search.checkOrder(rules);
    search.checkPolicySettings(rules);
    return Collections.unmodifiableList(search.warnings);
  }

  /** Whether a name is within two edits of the right one, without being it. */
  public static boolean isTypoOf(String written, String right) {
    return !written.equals(right) && TYPO.apply(written.toLowerCase(Locale.ROOT), right) >= 0;
  }

  private void checkSpelling(String key) {
    // The scheduler refuses what it does not know under its own prefix.
    if (key.startsWith(SchedulerSettings.PREFIX)) {
      return;
    }
    for (Setting<?> setting : schema.settings) {
      String right = SchedulerSettings.PREFIX + setting.key();
      if (key.endsWith("." + right) || isTypoOf(key, right)) {
        misspelt(key, "Heddle has no such setting.", right);
        return;
      }
    }
    if (key.startsWith("yarn.")) {
      withPolicyCorrected(key).ifPresent(right -> misspelt(key, "Hadoop has no such key.", right));
      withRuleCorrected(key).ifPresent(right -> misspelt(key, "Heddle has no such rule.", right));
    }
  }

  /** Corrects the two words of {@link #POLICY}, wherever in the key they stand. */
  private static Optional<String> withPolicyCorrected(String key) {
    String[] words = key.split("\\.", -1);
    for (int i = 1; i + 1 < words.length; i++) {
      String pair = words[i] + "." + words[i + 1];
      if (isTypoOf(pair, POLICY)) {
        return Optional.of(key.replace(pair, POLICY));
      }
    }
    return Optional.empty();
  }

  /** Corrects the word between a queue's path and a rule's name. */
  private Optional<String> withRuleCorrected(String key) {
    for (Rule<?> rule : schema.rules) {
      if (rule.isForQueues && key.startsWith(PREFIX) && key.endsWith("." + rule.name())) {
        String before = key.substring(0, key.length() - rule.name().length());
        int word = before.lastIndexOf('.', before.length() - 2) + 1;
        if (isTypoOf(before.substring(word), Rule.PREFIX)) {
          return Optional.of(before.substring(0, word) + Rule.PREFIX + rule.name());
        }
      }
    }
    return Optional.empty();
  }

  private void misspelt(String key, String problem, String right) {
    warnings.add(
        new ConfigWarning(
            key,
            problem,
            "Nothing reads it, so it has no effect.",
            "Did you mean " + right + "?",
            conf.getRaw(right) == null));
  }

  private void checkChoice(String key) {
    if (!key.startsWith(PREFIX)
        || !key.substring(PREFIX.length()).endsWith("." + POLICY)
        || conf.getTrimmed(key, "").isEmpty()) {
      return;
    }
    String path = key.substring(PREFIX.length(), key.length() - POLICY.length() - 1);
    checkQueue(key, path, "The choice has no effect.");
    if (tree.mayExist(path)
        && tree.isParent(path)
        && !SCHEDULER.equals(conf.getTrimmed(YarnConfiguration.RM_SCHEDULER))) {
      warnings.add(
          new ConfigWarning(
              key,
              path + " is a parent queue.",
              "Without HeddleScheduler, the queues under it do not inherit its policy.",
              "Choose the policy for each leaf queue or template, or for the cluster.",
              false));
    }
  }

  private void checkOrder(QueuePlacementRules rules) {
    String within = CapacitySchedulerConfiguration.INTRAQUEUE_PREEMPTION_ORDER_POLICY;
    if (!conf.getTrimmed(within, "").equalsIgnoreCase("priority_first")) {
      return;
    }
    rules
        .pathsByKey()
        .forEach(
            (key, path) -> {
              if (key.endsWith(Rule.PREFIX + OrderRule.LEAST_WORK.name())
                  && tree.mayExist(path)
                  && conf.getTrimmed(key, "").equalsIgnoreCase(OrderRule.LEAST_WORK_TEXT)) {
                warnings.add(
                    new ConfigWarning(
                        key,
                        "Under priority_first, Hadoop's preemption within a queue goes by priority and age.",
                        "Where that preemption is on, it can take a small job's containers for another user's older job, against this order.",
                        "Set " + within + " to userlimit_first.",
                        false));
              }
            });
  }

  /** A setting beside the rule {@code policy} needs a queue below it whose policy reads it. */
  private void checkPolicySettings(QueuePlacementRules rules) {
    Map<String, String> unread = new TreeMap<>(rules.pathsByKey());
    unread.keySet().removeIf(key -> !PolicyRule.isOwn(key) || key.endsWith(QueuePolicies.RULE));
    List<String> queues = tree.paths();
    // Queues that are created on demand may have policies of their own.
    unread.values().removeIf(path -> !queues.contains(path) || tree.createsQueuesBelow(path));
    if (unread.isEmpty()) {
      return;
    }
    QueuePolicies choices = QueuePolicies.read(conf, Collections.emptySet(), new ArrayList<>());
    for (String queue : queues) {
      if (!choices.isDefinedByClass(queue)) {
        PolicyRule.settingsFor(choices.of(queue), rules.inForce(queue))
            .values()
            .forEach(set -> unread.remove(set.getKey()));
      }
    }
    unread.forEach(
        (key, path) ->
            warnings.add(
                new ConfigWarning(
                    key,
                    "No queue from " + path + " down has a rule for a policy with this setting.",
                    "It has no effect.",
                    "Set "
                        + PREFIX
                        + path
                        + ".heddle.policy: pack has threshold, and spread has keep-room.",
                    false)));
  }

  /** Warns of a key whose queue neither exists nor can be created. */
  private void checkQueue(String key, String path, String consequence) {
    if (tree.mayExist(path)) {
      return;
    }
    List<String> paths = tree.paths();
    String meant =
        paths.stream()
            .filter(known -> known.endsWith("." + path))
            .findFirst()
            .orElseGet(() -> Spelling.closest(path, paths).orElse(""));
    String rest = key.substring(PREFIX.length() + path.length());
    warnings.add(
        new ConfigWarning(
            key,
            "There is no queue " + path + ".",
            consequence,
            meant.isEmpty()
                ? "Write the queue's full path, from root."
                : "Did you mean " + PREFIX + meant + rest + "?",
            true));
  }
}

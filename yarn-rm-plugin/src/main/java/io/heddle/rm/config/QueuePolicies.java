package io.heddle.rm.config;

import io.heddle.common.settings.Problem;
import io.heddle.common.settings.Spelling;
import io.heddle.rm.placement.Rule;
import java.util.AbstractMap.SimpleImmutableEntry;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.conf.Configuration;

/**
 * Which policy each queue names: by its own {@link PolicyRule} or Hadoop's key, or a template's if
 * it is created on demand, or else as the nearest queue above it does, or else by the cluster-wide
 * key. Where one queue has both, the rule counts.
 */
@InterfaceAudience.Private
public final class QueuePolicies {
  private static final String PREFIX = QueueTree.PREFIX;
  static final String POLICY = "multi-node-sorting.policy";

  public static final String RULE = Rule.PREFIX + PolicyRule.POLICY.name();

  /** By queue path or template path. An empty name stands for no policy. */
  private final Map<String, String> names = new TreeMap<>();

  /** Likewise for the rule. */
  private final Map<String, String> ruled = new TreeMap<>();

  private final QueueTree tree;
  private String clusterWide = "";

  private QueuePolicies(QueueTree tree) {
    this.tree = tree;
  }

  /** Reads the choices, and adds each that is not one of {@code defined} to {@code problems}. */
  public static QueuePolicies read(
      Configuration conf, Collection<String> defined, List<Problem> problems) {
    Map<String, String> values = new TreeMap<>(conf.getPropsWithPrefix(PREFIX));
    QueuePolicies policies = new QueuePolicies(new QueueTree(values));
    values.forEach(
        (key, value) -> {
          if (key.equals(POLICY)) {
            policies.clusterWide = checked(key, value, defined, problems);
          } else if (key.endsWith("." + POLICY)) {
            policies.names.put(without(key, "." + POLICY), checked(key, value, defined, problems));
          } else if (key.endsWith("." + RULE) && !value.trim().isEmpty()) {
            policies.ruled.put(without(key, "." + RULE), PolicyRule.nameIn(value));
          }
        });
    return policies;
  }

  /**
   * Reports each choice made in a {@code leaf-queue-template}, for a Hadoop that cannot bear one.
   */
  void rejectOldTemplates(List<Problem> problems) {
    names.forEach(
        (path, name) -> {
          if (path.endsWith(QueueTree.OLD_TEMPLATE) && !name.isEmpty()) {
            problems.add(
                new Problem(
                    PREFIX + path + "." + POLICY,
                    name,
                    "must be unset before Hadoop 3.4, whose ResourceManager would exit when it"
                        + " created such a queue; use the cluster-wide key"));
          }
        });
  }

  /** The name of a queue's policy; empty if it has none. */
  public String of(String queuePath) {
    return choiceOf(queuePath).getValue();
  }

  /** The key that {@link #of} reads. It is the cluster-wide one, set or not, if no other is set. */
  public String keyOf(String queuePath) {
    return PREFIX + choiceOf(queuePath).getKey();
  }

  /** Whether a queue's policy is one that Hadoop's keys define, and not one of the rule's. */
  public boolean isDefinedByClass(String queuePath) {
    Map.Entry<String, String> choice = choiceOf(queuePath);
    return !choice.getKey().endsWith(RULE) && !choice.getValue().isEmpty();
  }

  /** A rule of {@code none} lifts those above it, and leaves Hadoop's keys in force. */
  private Map.Entry<String, String> choiceOf(String queuePath) {
    boolean lifted = false;
    for (String source : tree.sourcesOf(queuePath)) {
      String byRule = lifted ? null : ruled.get(source);
      String byKey = names.get(source);
      if (byRule != null && !byRule.isEmpty()) {
        return new SimpleImmutableEntry<>(source + "." + RULE, byRule);
      } else if (byKey != null) {
        return new SimpleImmutableEntry<>(source + "." + POLICY, byKey);
      }
      lifted |= byRule != null;
    }
    return new SimpleImmutableEntry<>(POLICY, clusterWide);
  }

  private static String checked(
      String key, String value, Collection<String> defined, List<Problem> problems) {
    String name = value.trim();
    if (!name.isEmpty() && !defined.contains(name)) {
      String hint =
          Spelling.closest(name, new ArrayList<>(defined))
              .map(meant -> "; did you mean " + meant + "?")
              .orElse("");
      problems.add(
          new Problem(
              PREFIX + key,
              value,
              "must be one of the policies in " + PREFIX + POLICY + ".names " + defined + hint));
    }
    return name;
  }

  private static String without(String text, String suffix) {
    return text.substring(0, text.length() - suffix.length());
  }

  @Override
  public String toString() {
    return names.toString();
  }
}

package io.heddle.rm.config;

import io.heddle.common.settings.Problem;
import io.heddle.common.settings.Spelling;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.conf.Configuration;

/**
 * Which policy each queue names: by its own key, or a template's if it is created on demand, or
 * else as the nearest queue above it does, or else by the cluster-wide key.
 */
@InterfaceAudience.Private
public final class QueuePolicies {
  private static final String PREFIX = QueueTree.PREFIX;
  static final String POLICY = "multi-node-sorting.policy";

  /** By queue path or template path. An empty name stands for no policy. */
  private final Map<String, String> names = new TreeMap<>();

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

  /** The policy of the queues that name none; empty if there is no such choice. */
  public String clusterWide() {
    return clusterWide;
  }

  /** The name of a queue's policy; empty if it has none. */
  public String of(String queuePath) {
    return sourceOf(queuePath).map(names::get).orElse(clusterWide);
  }

  /** The key that {@link #of} reads. It is the cluster-wide one, set or not, if no other is set. */
  public String keyOf(String queuePath) {
    return PREFIX + sourceOf(queuePath).map(path -> path + ".").orElse("") + POLICY;
  }

  private Optional<String> sourceOf(String queuePath) {
    return tree.sourcesOf(queuePath).stream().filter(names::containsKey).findFirst();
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

package io.heddle.rm.config;

import io.heddle.rm.settings.Problem;
import io.heddle.rm.settings.Spelling;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.conf.Configuration;

/**
 * Which policy each queue names. As in Hadoop, that is the queue's own key, or a template's for a
 * queue created on demand, or else the cluster-wide key: a queue does not inherit its parent's.
 */
@InterfaceAudience.Private
public final class QueuePolicies {
  private static final String PREFIX = "yarn.scheduler.capacity.";
  private static final String POLICY = "multi-node-sorting.policy";
  private static final String CHILDREN = ".queues";
  private static final String OLD_TEMPLATE = ".leaf-queue-template";
  private static final List<String> TEMPLATES =
      Arrays.asList(
          OLD_TEMPLATE,
          ".auto-queue-creation-v2.leaf-template",
          ".auto-queue-creation-v2.template");

  /** By queue path or template path. An empty name stands for no policy. */
  private final Map<String, String> names = new TreeMap<>();

  private final Set<String> declaredQueues = new HashSet<>();
  private String clusterWide = "";

  private QueuePolicies() {}

  /** Reads the choices, and adds each that is not one of {@code defined} to {@code problems}. */
  public static QueuePolicies read(
      Configuration conf, Collection<String> defined, List<Problem> problems) {
    QueuePolicies policies = new QueuePolicies();
    new TreeMap<>(conf.getPropsWithPrefix(PREFIX))
        .forEach(
            (key, value) -> {
              if (key.equals(POLICY)) {
                policies.clusterWide = checked(key, value, defined, problems);
              } else if (key.endsWith("." + POLICY)) {
                policies.names.put(
                    without(key, "." + POLICY), checked(key, value, defined, problems));
              } else if (key.endsWith(CHILDREN)) {
                for (String child : value.split(",", -1)) {
                  policies.declaredQueues.add(without(key, CHILDREN) + "." + child.trim());
                }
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
          if (path.endsWith(OLD_TEMPLATE) && !name.isEmpty()) {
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
    String own = names.get(queuePath);
    if (own != null) {
      return own;
    }
    int dot = queuePath.lastIndexOf('.');
    return dot < 0 || declaredQueues.contains(queuePath)
        ? clusterWide
        : fromTemplate(queuePath.substring(0, dot));
  }

  /** Tries the parent's path, and then that path with ever more of its end as wildcards. */
  private String fromTemplate(String parentPath) {
    String[] parts = parentPath.split("\\.", -1);
    for (int last = parts.length - 1; last >= 0; last--) {
      for (String template : TEMPLATES) {
        String name = names.get(String.join(".", parts) + template);
        if (name != null) {
          return name;
        }
      }
      parts[last] = "*";
    }
    return clusterWide;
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

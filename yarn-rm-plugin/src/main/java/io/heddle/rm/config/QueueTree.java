package io.heddle.rm.config;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.util.StringUtils;

/** The queues that a configuration declares, and where a value for any queue is to be found. */
@InterfaceAudience.Private
public final class QueueTree {
  static final String PREFIX = "yarn.scheduler.capacity.";
  static final String OLD_TEMPLATE = ".leaf-queue-template";

  private static final String CHILDREN = ".queues";
  private static final List<String> TEMPLATES =
      Arrays.asList(
          OLD_TEMPLATE,
          ".auto-queue-creation-v2.leaf-template",
          ".auto-queue-creation-v2.template");

  private static final String PARENT_TEMPLATE = ".auto-queue-creation-v2.parent-template";

  private static final String ROOT = "root";
  private static final List<String> CREATION_SWITCHES =
      Arrays.asList(".auto-create-child-queue.enabled", ".auto-queue-creation-v2.enabled");

  private final Set<String> declared = new HashSet<>();
  private final Set<String> withChildren = new HashSet<>();
  private final Set<String> creatingChildren = new HashSet<>();

  /** Takes the values by key without the prefix. */
  public QueueTree(Map<String, String> values) {
    values.forEach(
        (key, value) -> {
          if (key.endsWith(CHILDREN)) {
            String parent = key.substring(0, key.length() - CHILDREN.length());
            for (String child : StringUtils.getTrimmedStrings(value)) {
              declared.add(parent + "." + child);
              withChildren.add(parent);
            }
          }
          for (String suffix : CREATION_SWITCHES) {
            if (key.endsWith(suffix) && Boolean.parseBoolean(value.trim())) {
              creatingChildren.add(key.substring(0, key.length() - suffix.length()));
            }
          }
        });
  }

  boolean declares(String path) {
    return declared.contains(path);
  }

  /** The queues that can be reached from root, in the order of their paths. */
  public List<String> paths() {
    return Stream.concat(Stream.of(ROOT), declared.stream())
        .filter(this::exists)
        .sorted()
        .collect(Collectors.toList());
  }

  public boolean isParent(String path) {
    return withChildren.contains(path) || creatingChildren.contains(path);
  }

  /** Whether a queue, or one below it, creates children on demand. */
  boolean createsQueuesBelow(String path) {
    return creatingChildren.stream().anyMatch(parent -> (parent + ".").startsWith(path + "."));
  }

  /** Queues that are created on demand, and their templates, are in no list. */
  boolean mayExist(String path) {
    return exists(path)
        || path.contains("template")
        || creatingChildren.stream()
            .anyMatch(parent -> path.startsWith(parent + ".") && exists(parent));
  }

  private boolean exists(String path) {
    return path.equals(ROOT)
        || (declares(path) && exists(path.substring(0, path.lastIndexOf('.'))));
  }

  /**
   * The paths under which a queue's value may be set, the strongest first: its own, its templates'
   * if it is created on demand, and then the same for each queue above it.
   */
  List<String> sourcesOf(String path) {
    return sourcesOf(path, false);
  }

  private List<String> sourcesOf(String path, boolean isParent) {
    List<String> sources = new ArrayList<>(Collections.singletonList(path));
    int dot = path.lastIndexOf('.');
    if (dot < 0) {
      return sources;
    }
    String parent = path.substring(0, dot);
    // The parent's path, and then that path with ever more of its end as wildcards.
    String[] parts = parent.split("\\.", -1);
    for (int last = parts.length - 1; last >= 0 && !declares(path); last--) {
      if (isParent) {
        sources.add(String.join(".", parts) + PARENT_TEMPLATE);
      }
      TEMPLATES.forEach(template -> sources.add(String.join(".", parts) + template));
      parts[last] = "*";
    }
    sources.addAll(sourcesOf(parent, true));
    return sources;
  }
}

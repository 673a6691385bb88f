package io.heddle.rm.config;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The queues that a configuration declares, and where a value for any queue is to be found. */
final class QueueTree {
  static final String PREFIX = "yarn.scheduler.capacity.";
  static final String OLD_TEMPLATE = ".leaf-queue-template";

  private static final String CHILDREN = ".queues";
  private static final List<String> TEMPLATES =
      Arrays.asList(
          OLD_TEMPLATE,
          ".auto-queue-creation-v2.leaf-template",
          ".auto-queue-creation-v2.template");

  private final Set<String> declared = new HashSet<>();

  /** Takes the values by key without the prefix. */
  QueueTree(Map<String, String> values) {
    values.forEach(
        (key, value) -> {
          if (key.endsWith(CHILDREN)) {
            for (String child : value.split(",", -1)) {
              declared.add(key.substring(0, key.length() - CHILDREN.length()) + "." + child.trim());
            }
          }
        });
  }

  boolean declares(String path) {
    return declared.contains(path);
  }

  /**
   * The paths under which a queue's value may be set, the strongest first: its own, its templates'
   * if it is created on demand, and with {@code inherits} the same for each queue above it.
   */
  List<String> sourcesOf(String path, boolean inherits) {
    List<String> sources = new ArrayList<>(Collections.singletonList(path));
    int dot = path.lastIndexOf('.');
    if (dot < 0) {
      return sources;
    }
    String parent = path.substring(0, dot);
    // The parent's path, and then that path with ever more of its end as wildcards.
    String[] parts = parent.split("\\.", -1);
    for (int last = parts.length - 1; last >= 0 && !declares(path); last--) {
      TEMPLATES.forEach(template -> sources.add(String.join(".", parts) + template));
      parts[last] = "*";
    }
    if (inherits) {
      sources.addAll(sourcesOf(parent, true));
    }
    return sources;
  }
}

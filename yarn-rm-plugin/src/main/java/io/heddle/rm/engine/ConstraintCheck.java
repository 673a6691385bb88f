package io.heddle.rm.engine;

import io.heddle.rm.nodes.TrackedNode;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One ask's constraints during one turn. Hadoop's check of a node visits every application, so it
 * is made once for all nodes that the constraints cannot tell apart.
 */
final class ConstraintCheck {
  private final AskHook hook;
  private final Predicate<TrackedNode> hadoops;
  private final Map<List<Object>, Boolean> byKind = new HashMap<>();

  /** Unknown until a node is refused: most searches end at the first. */
  private @Nullable Set<String> tags;

  ConstraintCheck(AskHook hook, Predicate<TrackedNode> hadoops) {
    this.hook = hook;
    this.hadoops = hadoops;
  }

  boolean isMetBy(TrackedNode node) {
    if (tags != null && !hook.hasAnyOn(node.node, tags)) {
      return byKind.computeIfAbsent(
          Arrays.asList(node.partition(), node.rack(), node.attributes()),
          kind -> hadoops.test(node));
    }
    boolean met = hadoops.test(node);
    if (!met && tags == null) {
      tags = hook.tags();
    }
    return met;
  }
}

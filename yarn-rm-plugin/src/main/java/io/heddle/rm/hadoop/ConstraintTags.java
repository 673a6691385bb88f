package io.heddle.rm.hadoop;

import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.api.resource.PlacementConstraint;
import org.apache.hadoop.yarn.api.resource.PlacementConstraintTransformations;
import org.apache.hadoop.yarn.api.resource.PlacementConstraints;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;

/** The allocation tags that a placement constraint counts. */
@InterfaceAudience.Private
public final class ConstraintTags {
  /** Stands for all tags, where a constraint is of a kind that is not known here. */
  public static final String ANY = "*";

  private ConstraintTags() {}

  /** Those of the request's own constraint, its application's and the cluster's. */
  public static Set<String> of(SchedulingRequest request, ApplicationId app, RMContext context) {
    Set<String> tags = new HashSet<>();
    PlacementConstraint all =
        context
            .getPlacementConstraintManager()
            .getMultilevelConstraint(
                app, request.getAllocationTags(), request.getPlacementConstraint());
    if (all != null) {
      collect(
          new PlacementConstraintTransformations.SingleConstraintTransformer(all)
              .transform()
              .getConstraintExpr(),
          tags);
    }
    return tags;
  }

  /** How many containers of a request its own anti-affinity or cardinality allows on a node. */
  public static int mostPerNode(SchedulingRequest request) {
    PlacementConstraint own = request.getPlacementConstraint();
    return own == null || request.getAllocationTags() == null
        ? Integer.MAX_VALUE
        : mostPerNode(
            new PlacementConstraintTransformations.SingleConstraintTransformer(own)
                .transform()
                .getConstraintExpr(),
            request.getAllocationTags());
  }

  private static int mostPerNode(Object constraint, Set<String> ownTags) {
    if (constraint instanceof PlacementConstraint.And) {
      return ((PlacementConstraint.And) constraint)
          .getChildren().stream()
              .mapToInt(child -> mostPerNode(child, ownTags))
              .min()
              .orElse(Integer.MAX_VALUE);
    } else if (!(constraint instanceof PlacementConstraint.SingleConstraint)) {
      return Integer.MAX_VALUE;
    }
    PlacementConstraint.SingleConstraint single = (PlacementConstraint.SingleConstraint) constraint;
    Set<String> counted = new HashSet<>();
    collect(single, counted);
    // The cardinality is that of the others, before a container is placed.
    return PlacementConstraints.NODE.equals(single.getScope())
            && !Collections.disjoint(counted, ownTags)
        ? (int) Math.min(Integer.MAX_VALUE, single.getMaxCardinality() + 1L)
        : Integer.MAX_VALUE;
  }

  /** Whether a container on the node has one of these tags. */
  public static boolean isAnyOn(SchedulerNode node, Set<String> tags, RMContext context) {
    Map<String, Long> present =
        context.getAllocationTagsManager().getAllocationTagsWithCount(node.getNodeID());
    return present != null && (tags.contains(ANY) || tags.stream().anyMatch(present::containsKey));
  }

  private static void collect(Object constraint, Set<String> tags) {
    if (constraint instanceof PlacementConstraint.CompositeConstraint) {
      ((PlacementConstraint.CompositeConstraint<?>) constraint)
          .getChildren()
          .forEach(child -> collect(child, tags));
    } else if (constraint instanceof PlacementConstraint.SingleConstraint) {
      for (PlacementConstraint.TargetExpression target :
          ((PlacementConstraint.SingleConstraint) constraint).getTargetExpressions()) {
        if (target.getTargetType()
            != PlacementConstraint.TargetExpression.TargetType.NODE_ATTRIBUTE) {
          // With no tag named, Hadoop counts all.
          tags.addAll(
              target.getTargetValues().isEmpty()
                  ? Collections.singleton(ANY)
                  : target.getTargetValues());
        }
      }
    } else {
      tags.add(ANY);
    }
  }
}

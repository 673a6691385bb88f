package io.heddle.am.internal.state;

import io.heddle.am.internal.model.Cluster;
import io.heddle.am.internal.model.Fit;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.jspecify.annotations.Nullable;

/**
 * The largest container that the RM lets this application ask for.
 *
 * <p>In each resource type that is the lower of a setting and the largest node, so it moves with
 * the cluster. The registration tells it only once, and not which of the two it was.
 */
final class MaximumAllocation {
  private final @Nullable Resource registered;
  private final NodeReportCache reports;

  MaximumAllocation(@Nullable Resource registered, NodeReportCache reports) {
    this.registered = registered;
    this.reports = reports;
  }

  /** Returns whether the RM must be asked for today's maximum before a size is sent. */
  boolean mustBeReadFor(Resource size) {
    return registered == null || (exceeds(size, registered) && lastingObjectionTo(size) == null);
  }

  boolean wasExceededBy(Resource size) {
    return exceeds(size, registered);
  }

  /** Returns whether the maximum could fall below a size, by the loss of some nodes. */
  boolean mayFallBelow(Resource size) {
    Cluster cluster = reports.lastWithNodes();
    return wasExceededBy(size) || (cluster != null && exceeds(size, cluster.smallest));
  }

  /** Says that a size is above a setting, which no node can cure; or returns null. */
  @Nullable String lastingObjectionTo(Resource size) {
    Resource nodes = reports.largestAtFirst();
    if (registered != null && nodes != null) {
      for (ResourceInformation need : size.getResources()) {
        if (Fit.amount(registered, need) < Math.min(need.getValue(), Fit.amount(nodes, need))) {
          return above(size, registered);
        }
      }
    }
    return null;
  }

  /** Says that the RM would refuse a size just now, or returns null. */
  @Nullable String objectionTo(Resource size) {
    Cluster cluster = reports.lastWithNodes();
    Resource latest = cluster != null && mustBeReadFor(size) ? cluster.maximum : null;
    Resource told = latest == null ? registered : latest;
    if (exceeds(size, told)) {
      return above(size, told);
    }
    return cluster != null && exceeds(size, cluster.largest)
        ? size + " is larger than every node; the most that any has is " + cluster.largest
        : null;
  }

  private static String above(Resource size, @Nullable Resource maximum) {
    return size + " is above the maximum allocation of " + maximum;
  }

  private static boolean exceeds(Resource size, @Nullable Resource limit) {
    return limit != null && Fit.ALL_TYPES.copies(size, limit, null) == 0;
  }
}

package io.heddle.rm.engine;

import io.heddle.rm.nodes.Amounts;
import java.util.Arrays;
import java.util.Objects;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.api.resource.PlacementConstraint;
import org.jspecify.annotations.Nullable;

/**
 * All that nodes, limits and features go by in an ask that names no place. It is copied when the
 * ask changes, so that comparing an application's many asks reads none of Hadoop's records.
 */
final class AskShape {
  private final int priority;
  private final long[] size;
  private final String partition;
  private final @Nullable PlacementConstraint constraint;

  /** They select the constraints that its application registered. */
  private final @Nullable Set<String> allocationTags;

  private AskShape(AskHook ask) {
    Resource resource = ask.total().getPerAllocationResource();
    SchedulingRequest request = ask.getSchedulingRequest();
    priority = ask.key().getPriority().getPriority();
    size = Amounts.toArray(resource, resource.getResources().length);
    partition = ask.getPrimaryRequestedNodePartition();
    constraint = request == null ? null : request.getPlacementConstraint();
    allocationTags = request == null ? null : request.getAllocationTags();
  }

  /** Null for an ask that wants nothing, or that is tied to some nodes. */
  static @Nullable AskShape of(AskHook ask) {
    if (ask.isCustom() || !ask.isForContainers() || ask.total().getCount() <= 0) {
      return null;
    }
    ResourceRequest anywhere = ask.getResourceRequests().get(ResourceRequest.ANY);
    return ask.getResourceRequests().size() > 1
            || (anywhere != null && !anywhere.getRelaxLocality())
        ? null
        : new AskShape(ask);
  }

  boolean matches(@Nullable AskShape other) {
    return other != null
        && priority == other.priority
        && Arrays.equals(size, other.size)
        && partition.equals(other.partition)
        && Objects.equals(constraint, other.constraint)
        && Objects.equals(allocationTags, other.allocationTags);
  }
}

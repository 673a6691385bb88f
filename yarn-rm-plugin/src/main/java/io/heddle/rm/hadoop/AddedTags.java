package io.heddle.rm.hadoop;

import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerImpl;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.ContainerRequest;
import org.jspecify.annotations.Nullable;

/**
 * Gives a container an allocation tag that its application did not ask for. That must be done by
 * the end of its commit: the master may pull it, and have its token signed, at any moment after.
 */
@InterfaceAudience.Private
public final class AddedTags {
  private AddedTags() {}

  /** Before the commit. */
  public static void add(RMContainer proposed, String tag) {
    ((RMContainerImpl) proposed).setAllocationTags(with(proposed.getAllocationTags(), tag));
  }

  /**
   * During the commit of a {@code SchedulingRequest}, which replaces the container's tags with
   * those of this copy of it.
   */
  public static void add(ContainerRequest served, String tag) {
    SchedulingRequest copy = served.getSchedulingRequest();
    if (copy != null) {
      copy.setAllocationTags(with(copy.getAllocationTags(), tag));
    }
  }

  /** Takes tags that only the scheduler may give out of an application's request. */
  public static void refuse(SchedulingRequest request, Predicate<String> reserved) {
    Set<String> tags = request.getAllocationTags();
    if (tags != null && tags.stream().anyMatch(reserved)) {
      request.setAllocationTags(
          tags.stream().filter(reserved.negate()).collect(Collectors.toSet()));
    }
  }

  private static Set<String> with(@Nullable Set<String> tags, String tag) {
    Set<String> all = tags == null ? new HashSet<>() : new HashSet<>(tags);
    all.add(tag);
    return all;
  }
}

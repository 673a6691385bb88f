package io.heddle.tools.bench.stories;

import io.heddle.tools.cluster.sim.SimNode;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.jspecify.annotations.Nullable;

/** Like containers that a job wants, as its master keeps count of them. */
final class Ask {
  final int id;
  final int priority;
  final Resource size;
  final String label;
  final @Nullable SimNode near;

  /** The oldest first. */
  final List<Container> held = new ArrayList<>();

  int wanted;

  /** Whether the ResourceManager has yet to hear what is missing now. */
  boolean changed;

  Ask(Line line, Resource size, @Nullable SimNode near) {
    this.id = line.number("id", 1);
    this.priority = line.number("priority", 1);
    this.size = size;
    this.label = line.text("label", "");
    this.near = near;
  }

  int missing() {
    return Math.max(0, wanted - held.size());
  }

  void want(int count) {
    wanted = count;
    changed = true;
  }

  List<ResourceRequest> requests() {
    List<String> places =
        near == null
            ? List.of(ResourceRequest.ANY)
            : List.of(near.host(), near.rack(), ResourceRequest.ANY);
    return places.stream()
        .map(
            place ->
                ResourceRequest.newBuilder()
                    .allocationRequestId(id)
                    .priority(Priority.newInstance(priority))
                    .resourceName(place)
                    .capability(Resource.newInstance(size))
                    .numContainers(missing())
                    .nodeLabelExpression(place.equals(ResourceRequest.ANY) ? label : null)
                    .build())
        .toList();
  }
}

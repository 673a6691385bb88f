package io.heddle.tools.bench.stories;

import io.heddle.tools.cluster.sim.SimNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.jspecify.annotations.Nullable;

/** Like containers that a job wants, as its master keeps count of them. */
final class Ask {
  /** Its multiples spread evenly between 0 and 1, in their fractions. */
  private static final double GOLDEN_RATIO = 0.6180339887;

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

  /** In seconds, on average; 0 if its containers do not end by themselves. */
  private final int life;

  private final Map<Container, Long> endsAt = new HashMap<>();
  private int started;

  Ask(Line line, Resource size, @Nullable SimNode near) {
    this.life = line.number("life", 0);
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

  boolean turnsOver() {
    return life > 0;
  }

  void started(Container container, long seconds) {
    if (turnsOver()) {
      endsAt.put(container, seconds + Math.round(life * (0.5 + ++started * GOLDEN_RATIO % 1)));
    }
  }

  /** Takes out the containers whose time is up. */
  List<Container> takeEnded(long seconds) {
    List<Container> ended =
        held.stream().filter(one -> endsAt.getOrDefault(one, Long.MAX_VALUE) <= seconds).toList();
    ended.forEach(endsAt::remove);
    changed |= held.removeAll(ended);
    return ended;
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

package io.heddle.tools.bench.busy;

import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.ExecutionTypeRequest;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.ResourceSizing;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.api.resource.PlacementConstraints;

/**
 * One application's tasks that wait for a container. As {@code AMRMClient} does, it counts them by
 * request id and place, and sends only the counts that have changed.
 */
final class Demand {
  static final int STANDING_TASKS = 30;

  private record Place(long id, String name) {}

  private record Task(Set<Place> places) {}

  private final BusyCase busy;
  private final List<SimNode> nodes;
  private final Random dice;
  private final int sizeGb;
  private final int mostTasks;
  private final List<Task> waiting = new ArrayList<>();
  private final Map<Place, Integer> counts = new HashMap<>();
  private final Set<Place> changed = new LinkedHashSet<>();
  private long lastId;
  private int running;

  Demand(BusyCase busy, Shape shape, List<SimNode> nodes, int number) {
    this.busy = busy;
    this.nodes = nodes;
    this.dice = new Random(new SplittableRandom(number).nextLong());
    this.sizeGb = busy.sizesGb().get(dice.nextInt(busy.sizesGb().size()));
    this.mostTasks = busy.mostTasks(shape);
  }

  /** Tops the waiting tasks up, and returns the request that says so. */
  AllocateRequest nextRequest() {
    while (waiting.size() < STANDING_TASKS && waiting.size() + running < mostTasks) {
      Task task = newTask();
      waiting.add(task);
      count(task, 1);
    }
    List<ResourceRequest> asks = new ArrayList<>(changed.size());
    for (Place place : changed) {
      ResourceRequest ask = SimApp.ask(1, size(), counts.getOrDefault(place, 0));
      ask.setResourceName(place.name());
      ask.setAllocationRequestId(place.id());
      asks.add(ask);
    }
    changed.clear();
    return AllocateRequest.newInstance(0, 0, asks, List.of(), null);
  }

  /** A request for containers beside one with a tag that nobody has. */
  AllocateRequest impossibleRequest() {
    SchedulingRequest ask =
        SchedulingRequest.newBuilder()
            .priority(Priority.newInstance(1))
            .executionType(ExecutionTypeRequest.newInstance(ExecutionType.GUARANTEED))
            .allocationTags(Set.of())
            .placementConstraintExpression(
                PlacementConstraints.targetIn(
                        PlacementConstraints.NODE,
                        PlacementConstraints.PlacementTargets.allocationTag("absent"))
                    .build())
            .resourceSizing(ResourceSizing.newInstance(STANDING_TASKS, size()))
            .build();
    return AllocateRequest.newBuilder().schedulingRequests(List.of(ask)).build();
  }

  /**
   * Gives a container to the task that it suits best, and notes how well. A grant that crossed with
   * a new count may find no task; it runs all the same.
   */
  void granted(Container container, SimNode node, Tally tally) {
    running++;
    tally.allocations.increment();
    long id = container.getAllocationRequestId();
    for (String name : List.of(node.host(), node.rack(), ResourceRequest.ANY)) {
      Place place = new Place(id, name);
      if (counts.containsKey(place)) {
        int index = 0;
        while (!waiting.get(index).places().contains(place)) {
          index++;
        }
        count(waiting.remove(index), -1);
        (name.equals(node.host()) ? tally.tasksOnTheirHost : tally.tasksElsewhere).increment();
        return;
      }
    }
  }

  void completed(int containers) {
    running -= containers;
  }

  private Task newTask() {
    long id = busy.hasIdPerTask() ? ++lastId : 0;
    Set<Place> places = new LinkedHashSet<>();
    for (int i = 0; i < busy.hostsPerTask(); i++) {
      SimNode node = nodes.get(dice.nextInt(nodes.size()));
      places.add(new Place(id, node.host()));
      places.add(new Place(id, node.rack()));
    }
    places.add(new Place(id, ResourceRequest.ANY));
    return new Task(places);
  }

  private void count(Task task, int change) {
    for (Place place : task.places()) {
      counts.merge(place, change, (old, more) -> old + more == 0 ? null : old + more);
      changed.add(place);
    }
  }

  private Resource size() {
    return Resource.newInstance(sizeGb * 1024, 1);
  }
}

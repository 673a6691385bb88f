package io.heddle.tools.bench.packing;

import io.heddle.tools.workload.Node;
import io.heddle.tools.workload.Request;
import io.heddle.tools.workload.Size;
import io.heddle.tools.workload.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** A cluster, and the requests to draw from. */
record Scenario(String name, List<Node> nodes, List<Request> mix) {
  /** Far more than the openb experiment draws, and few enough to place in minutes. */
  private static final int MOST_REQUESTS = 200_000;

  /** The type that is handed out until the cluster is full: GPUs, or vcores where it has none. */
  String measured() {
    return nodes.stream().anyMatch(node -> node.size().get(Size.GPU) > 0) ? Size.GPU : Size.VCORES;
  }

  /** Draws requests at random until they ask for as much of the measured type as there is. */
  Workload draw(long seed) {
    String type = measured();
    long capacity = nodes.stream().mapToLong(node -> node.size().get(type)).sum();
    Random random = new Random(seed);
    List<Request> drawn = new ArrayList<>();
    for (long demand = 0; demand < capacity; ) {
      if (drawn.size() == MOST_REQUESTS) {
        throw new IllegalArgumentException(
            "%s: %,d requests ask for only %,d of the cluster's %,d %s, and no more are drawn"
                .formatted(name, MOST_REQUESTS, demand, capacity, type));
      }
      Request request = mix.get(random.nextInt(mix.size()));
      drawn.add(request);
      demand += request.size().get(type);
    }
    return new Workload(nodes, drawn);
  }
}

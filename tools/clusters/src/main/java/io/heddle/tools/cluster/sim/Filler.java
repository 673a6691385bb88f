package io.heddle.tools.cluster.sim;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;

/** Somebody else's application, which takes up room on chosen hosts until it is closed. */
public final class Filler implements AutoCloseable {
  private final SimCluster cluster;
  private final SimApp app;

  /** Returns once a container of the size runs on each of the nodes. */
  public Filler(SimCluster cluster, List<SimNode> nodes, Resource size) {
    this.cluster = cluster;
    this.app = cluster.startApp("default");
    Map<String, Integer> racks = new LinkedHashMap<>();
    List<ResourceRequest> asks = new ArrayList<>();
    for (SimNode node : nodes) {
      racks.merge(node.rack(), 1, Integer::sum);
      asks.add(ask(node.host(), size, 1, true));
    }
    racks.forEach((rack, count) -> asks.add(ask(rack, size, count, false)));
    asks.add(ask(ResourceRequest.ANY, size, nodes.size(), false));
    app.await(nodes.size(), asks.toArray(ResourceRequest[]::new));
  }

  private static ResourceRequest ask(String place, Resource size, int count, boolean relax) {
    return ResourceRequest.newInstance(
        Priority.newInstance(1), place, Resource.newInstance(size), count, relax);
  }

  @Override
  public void close() {
    SimMaster.kill(cluster, app);
  }
}

package io.heddle.tools.replay;

import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.cluster.sim.VirtualClock;
import io.heddle.tools.workload.Node;
import io.heddle.tools.workload.Size;
import io.heddle.tools.workload.Workload;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * Places a workload's requests one at a time and for good, as one application's asks to a real
 * ResourceManager.
 *
 * <p>A request for which no node has room is refused without being sent, so it reserves nothing. A
 * request that is not granted in its own call gets heartbeats, from the nodes with room in their
 * turn. That is stock scheduling at its best: it wastes no reservation on a node that is too full.
 */
public final class Simulation {
  private static final int PRIORITY = 1;
  private static final int HEARTBEATS_PER_REQUEST = 3;

  private final SimCluster cluster;
  private final Rotation rotation;
  private final List<SimNode> nodes = new ArrayList<>();
  private final Map<NodeId, Integer> positions = new HashMap<>();
  private final SimApp app;

  private Simulation(SimCluster cluster, Workload workload) {
    this.cluster = cluster;
    this.rotation = new Rotation(workload);
    for (Node node : workload.nodes()) {
      SimNode added = cluster.addNode(resource(node.size()));
      positions.put(added.id(), nodes.size());
      nodes.add(added);
    }
    this.app = cluster.startApp("default");
  }

  /**
   * Runs a workload on a cluster of its own.
   *
   * @param progress is told how many requests are done, after each
   */
  public static Outcome run(Workload workload, Scheme scheme, IntConsumer progress) {
    try (SimCluster cluster =
        SimCluster.builder()
            .dominantResources(workload.types().stream().skip(2).toArray(String[]::new))
            .set(YarnConfiguration.RM_SCHEDULER_MINIMUM_ALLOCATION_MB, 1)
            .onClock(new VirtualClock())
            .setAll(scheme.settings())
            .start()) {
      Simulation simulation = new Simulation(cluster, workload);
      int[] placements = new int[workload.requests().size()];
      for (int i = 0; i < placements.length; i++) {
        placements[i] = simulation.place(workload.requests().get(i).size());
        progress.accept(i + 1);
      }
      cluster.drain();
      return new Outcome(scheme, workload, placements);
    }
  }

  private int place(Size size) {
    int reporter = rotation.nextWithRoom(size);
    if (reporter == Rotation.NONE) {
      return Outcome.REFUSED;
    }
    List<Container> grants = allocate(SimApp.ask(PRIORITY, resource(size), 1));
    for (int beat = 0; grants.isEmpty() && beat < HEARTBEATS_PER_REQUEST; beat++) {
      nodes.get(beat == 0 ? reporter : rotation.nextWithRoom(size)).heartbeat();
      cluster.drain();
      grants = allocate();
    }
    if (grants.isEmpty()) {
      grants = withdraw(size);
    }
    if (grants.isEmpty()) {
      return Outcome.REFUSED;
    }
    Integer node = positions.get(grants.get(0).getNodeId());
    if (node == null || grants.size() > 1 || !grants.get(0).getResource().equals(resource(size))) {
      throw new ClusterException("Asked for " + resource(size) + ", and got " + grants);
    }
    rotation.take(node, size);
    return node;
  }

  /** Gives up on an ask that the scheduler will not place. Returns a grant that crossed with it. */
  private List<Container> withdraw(Size size) {
    List<Container> grants = new ArrayList<>(allocate(SimApp.ask(PRIORITY, resource(size), 0)));
    for (SimNode node : nodes) {
      if (cluster.scheduler().getSchedulerNode(node.id()).getReservedContainer() != null) {
        node.heartbeat();
      }
    }
    cluster.drain();
    grants.addAll(allocate());
    return grants;
  }

  /** Grants are never launched: a node's heartbeat would grow with each of its containers. */
  private List<Container> allocate(ResourceRequest... asks) {
    return app.send(AllocateRequest.newInstance(0, 0, List.of(asks), List.of(), null))
        .getAllocatedContainers();
  }

  static Resource resource(Size size) {
    Resource resource = Resource.newInstance(0, 0);
    size.amounts().forEach(resource::setResourceValue);
    return resource;
  }

  static Size sizeOf(Resource resource) {
    Map<String, Long> amounts = new HashMap<>();
    for (ResourceInformation type : resource.getResources()) {
      amounts.put(type.getName(), type.getValue());
    }
    return new Size(amounts);
  }
}

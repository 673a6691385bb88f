package io.heddle.tools.replay;

import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.jspecify.annotations.Nullable;

/** A site's nodes in the simulated cluster, by their positions. Each may be up or down. */
final class Fleet {
  private final SimCluster cluster;
  private final List<SimNode> nodes;
  private final Map<String, Integer> positions = new HashMap<>();
  private final @Nullable SchedulerNode[] known;

  /** Takes a cluster on which all of them are up. */
  Fleet(SimCluster cluster) {
    this.cluster = cluster;
    this.nodes = new ArrayList<>(cluster.nodes());
    nodes.forEach(node -> positions.put(node.host(), positions.size()));
    this.known = nodes.stream().map(SimNode::inScheduler).toArray(SchedulerNode[]::new);
  }

  int size() {
    return nodes.size();
  }

  /** Each node has a simulated host to itself. */
  int positionOf(String host) {
    return Objects.requireNonNull(positions.get(host));
  }

  /** One that is down sends no heartbeat, even if it is told to. */
  SimNode at(int position) {
    return nodes.get(position);
  }

  boolean isUp(int position) {
    return known[position] != null;
  }

  IntStream up() {
    return IntStream.range(0, size()).filter(this::isUp);
  }

  /** Returns the scheduler's record of a node that is up. */
  SchedulerNode inScheduler(int position) {
    return Objects.requireNonNull(known[position]);
  }

  /**
   * Returns the ResourceManager's own list of the running applications that have used a node. Its
   * getter gives a copy.
   */
  @SuppressWarnings("unchecked")
  List<ApplicationId> applicationsOn(int position) {
    return (List<ApplicationId>)
        ClusterException.attempt(
            "read a node's applications",
            () ->
                FieldUtils.readField(
                    inScheduler(position).getRMNode(), "runningApplications", true));
  }

  void start(int position) {
    SimNode last = at(position);
    nodes.set(position, cluster.addNode(last.host(), last.id().getPort(), last.capacity()));
    known[position] = at(position).inScheduler();
  }

  void stop(int position) {
    cluster.remove(List.of(at(position)));
    known[position] = null;
  }
}

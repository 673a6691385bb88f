package io.heddle.tools.bench.allocator;

import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.sim.SimMaster;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;

/**
 * Alluxio's method, written from its description. Each round asks for all missing containers, each
 * naming every host still under the cap, with relaxed locality. It releases grants above the cap,
 * never removes a request, and gives up after 20 rounds.
 */
final class AlluxioMethod implements Method {
  private static final int MAX_ROUNDS = 20;

  private final SimMaster master;
  private final int count;
  private final Resource size;
  private final BooleanSupplier outOfTime;
  private final Map<String, Container> byHost = new LinkedHashMap<>();
  private int rounds;
  private int awaited;
  private boolean over;

  /** A round takes time in proportion to containers times hosts, so it heeds the time limit. */
  AlluxioMethod(SimMaster master, int count, Resource size, BooleanSupplier outOfTime) {
    this.master = master;
    this.count = count;
    this.size = size;
    this.outOfTime = outOfTime;
  }

  @Override
  public synchronized void start() {
    nextRound();
  }

  private void nextRound() {
    awaited = count - byHost.size();
    over = awaited == 0 || rounds == MAX_ROUNDS;
    if (over) {
      return;
    }
    rounds++;
    String[] hosts =
        ClusterException.attempt(
                "list nodes", () -> master.yarn().getNodeReports(NodeState.RUNNING))
            .stream()
            .map(report -> report.getNodeId().getHost())
            .filter(host -> !byHost.containsKey(host))
            .toArray(String[]::new);
    for (int i = 0; i < awaited && !outOfTime.getAsBoolean(); i++) {
      master
          .client()
          .addContainerRequest(new ContainerRequest(size, hosts, null, Priority.newInstance(101)));
    }
  }

  @Override
  public synchronized void onAllocated(List<Container> containers) {
    for (Container container : containers) {
      if (over
          || byHost.size() == count
          || byHost.putIfAbsent(container.getNodeId().getHost(), container) != null) {
        master.client().releaseAssignedContainer(container.getId());
      }
    }
    awaited -= containers.size();
    if (!over && (awaited <= 0 || byHost.size() == count)) {
      nextRound();
    }
  }

  @Override
  public synchronized boolean isOver() {
    return over;
  }

  @Override
  public synchronized List<Container> containers() {
    return List.copyOf(byHost.values());
  }

  @Override
  public synchronized int rounds() {
    return rounds;
  }

  @Override
  public synchronized void close() {
    over = true;
  }
}

package io.heddle.tools.bench.scheduler;

import io.heddle.tools.bench.shared.CpuClock;
import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;

/**
 * A cluster that is always asked for more than it has, in containers of mixed sizes. In each tick
 * some containers end, every node reports once and every AM calls once, under every scheme.
 */
final class Backlog {
  static final int NODES = 100;
  static final int LARGE_GB = 16;

  private static final int[] SIZES_GB = {2, 4, 8, 16, 32};
  private static final int APPS = 20;
  private static final int STANDING_ASK = 20;
  private static final int SHORTEST_TICKS = 5;
  private static final int LONGEST_TICKS = 45;
  private static final int WARM_UP_TICKS = 60;

  /**
   * The means over the measured ticks.
   *
   * @param full the share of the cluster's memory in running containers
   * @param large the share in containers of {@link #LARGE_GB} or more
   */
  record Result(double full, double large, double reservedNodes, double perCpuSecond) {}

  private final SimCluster cluster;
  private final List<SimApp> apps = new ArrayList<>();
  private final Map<Integer, List<Container>> endingAt = new HashMap<>();
  private final Random dice = new Random(1);
  private long largeMb;

  private Backlog(SimCluster cluster) {
    this.cluster = cluster;
    cluster.addNodes(NODES, Ballast.size(1, Ballast.SLOTS, Ballast.SLOTS, 0));
    for (int i = 0; i < APPS; i++) {
      apps.add(cluster.startApp(FourQueues.QUEUES.get(i % FourQueues.QUEUES.size()), "user" + i));
    }
  }

  static Result measure(Scheme scheme, int ticks) {
    try (SimCluster cluster = FourQueues.start(scheme, 1)) {
      // Under the default order, the first application of each queue would get everything.
      Map<String, String> fair = new HashMap<>();
      FourQueues.QUEUES.forEach(
          queue -> fair.put("yarn.scheduler.capacity.root." + queue + ".ordering-policy", "fair"));
      return ClusterException.attempt(
          "run a backlog",
          () -> {
            cluster.refreshQueues(fair);
            return new Backlog(cluster).run(ticks);
          });
    }
  }

  private Result run(int ticks) {
    for (int tick = 0; tick < WARM_UP_TICKS; tick++) {
      tick(tick);
    }
    QueueMetrics root = cluster.scheduler().getRootQueueMetrics();
    double totalMb = (double) cluster.scheduler().getClusterResource().getMemorySize();
    long allocatedBefore = root.getAggregateAllocatedContainers();
    CpuClock clock = new CpuClock();
    double full = 0;
    double large = 0;
    double reserved = 0;
    for (int tick = WARM_UP_TICKS; tick < WARM_UP_TICKS + ticks; tick++) {
      tick(tick);
      full += root.getAllocatedMB() / totalMb;
      large += largeMb / totalMb;
      reserved += root.getReservedContainers();
    }
    double rate = (root.getAggregateAllocatedContainers() - allocatedBefore) / clock.seconds();
    return new Result(full / ticks, large / ticks, reserved / ticks, rate);
  }

  private void tick(int tick) {
    for (Container ended : endingAt.getOrDefault(tick, List.of())) {
      cluster.node(ended.getNodeId()).finish(ended.getId(), 0);
      largeMb -= mbIfLarge(ended);
    }
    endingAt.remove(tick);
    cluster.heartbeatAll();
    for (int i = 0; i < APPS; i++) {
      Resource size = Resource.newInstance(SIZES_GB[i % SIZES_GB.length] * 1024, 1);
      for (Container granted : apps.get(i).allocate(SimApp.ask(1, size, STANDING_ASK))) {
        int end = tick + dice.nextInt(SHORTEST_TICKS, LONGEST_TICKS + 1);
        endingAt.computeIfAbsent(end, any -> new ArrayList<>()).add(granted);
        largeMb += mbIfLarge(granted);
      }
    }
    cluster.drain();
  }

  private static long mbIfLarge(Container container) {
    long mb = container.getResource().getMemorySize();
    return mb >= LARGE_GB * 1024 ? mb : 0;
  }
}

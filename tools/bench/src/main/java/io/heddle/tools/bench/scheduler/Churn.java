package io.heddle.tools.bench.scheduler;

import io.heddle.tools.bench.shared.CpuClock;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;

/**
 * Twenty applications that keep replacing their containers. In one cycle each makes one call, which
 * releases its oldest containers, asks for as many, and collects what it has been granted. Then
 * nodes report, in turn, until nothing is pending.
 */
final class Churn {
  private static final int APPS = 20;
  private static final int MOST_PER_CALL = 20;
  private static final int MOST_PER_HEARTBEAT = 100;

  /** A cycle gives up on the rest of its asks after this many heartbeats for each. */
  private static final int MOST_HEARTBEATS_PER_ASK = 20;

  /** What some cycles came to. */
  record Tally(long allocations, long heartbeats, double cpuSeconds) {
    double perCpuSecond() {
      return allocations / cpuSeconds;
    }

    double heartbeatsPerAllocation() {
      return (double) heartbeats / Math.max(1, allocations);
    }
  }

  private record Master(SimApp app, Resource size, Deque<ContainerId> held) {}

  private final SimCluster cluster;
  private final List<SimNode> nodes;
  private final List<Master> masters = new ArrayList<>();
  private final int perCall;
  private long heartbeats;

  // What heartbeats have been yielding, so that no batch of them is larger than is needed.
  private long placedByHeartbeats;
  private long heartbeatsThatPlaced;

  Churn(SimCluster cluster, int resources) {
    this.cluster = cluster;
    nodes = cluster.nodes();
    perCall = Math.max(1, Math.min(MOST_PER_CALL, nodes.size() * 3 / 100));
    for (int i = 0; i < APPS; i++) {
      String queue = FourQueues.QUEUES.get(i % FourQueues.QUEUES.size());
      Resource size = Ballast.size(resources, 1, 1, i < APPS / 4 ? 1 : 0);
      masters.add(new Master(cluster.startApp(queue, "user" + i), size, new ArrayDeque<>()));
    }
  }

  /** The share of the cluster that these applications hold: two calls' worth. */
  double share() {
    return 2.0 * perCall * APPS / (nodes.size() * Ballast.SLOTS);
  }

  /**
   * Runs whole cycles for at least {@code time}.
   *
   * @param leastHeartbeats heartbeats to send for each ask, whether or not the scheduler needs them
   */
  Tally run(Duration time, double leastHeartbeats) {
    long allocatedBefore = allocated();
    long heartbeatsBefore = heartbeats;
    placedByHeartbeats = MOST_PER_HEARTBEAT;
    heartbeatsThatPlaced = 1;
    CpuClock clock = new CpuClock();
    long end = System.nanoTime() + time.toNanos();
    do {
      cycle(leastHeartbeats);
    } while (System.nanoTime() < end);
    return new Tally(allocated() - allocatedBefore, heartbeats - heartbeatsBefore, clock.seconds());
  }

  /** Cancels every ask and gives every container back. */
  void clear() {
    for (int step = 0; step < 3; step++) {
      masters.forEach(master -> call(master, 0, master.held.size()));
      cluster.drain();
    }
    for (FiCaSchedulerNode node : cluster.scheduler().getAllNodes()) {
      if (node.getReservedContainer() != null) {
        cluster.scheduler().killReservedContainer(node.getReservedContainer());
      }
    }
  }

  private void cycle(double leastHeartbeats) {
    long start = heartbeats;
    for (Master master : masters) {
      int running =
          cluster
              .scheduler()
              .getApplicationAttempt(master.app.attemptId())
              .getLiveContainers()
              .size();
      call(master, perCall, Math.min(master.held.size(), running - perCall));
    }
    cluster.drain();
    long giveUp = start + (long) MOST_HEARTBEATS_PER_ASK * perCall * APPS;
    boolean asynchronous = cluster.scheduler().getNumAsyncSchedulerThreads() > 0;
    if (asynchronous) {
      awaitAsynchronousThread();
    }
    while (!asynchronous && pending() > 0 && heartbeats < giveUp) {
      long needed = pending();
      long batch = Math.max(1, needed * heartbeatsThatPlaced / placedByHeartbeats);
      report(batch);
      placedByHeartbeats += needed - pending();
      heartbeatsThatPlaced += batch;
    }
    report(start + Math.round(leastHeartbeats * perCall * APPS) - heartbeats);
  }

  /** It needs no heartbeats. It is left with work, so that its idling is not counted against it. */
  private void awaitAsynchronousThread() {
    long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(1);
    while (pending() > perCall && System.nanoTime() < end) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(2));
    }
  }

  private void call(Master master, int asks, int releases) {
    List<ContainerId> released = new ArrayList<>();
    while (released.size() < releases) {
      released.add(master.held.remove());
    }
    ResourceRequest ask = SimApp.ask(1, Resource.newInstance(master.size), asks);
    master
        .app
        .send(AllocateRequest.newInstance(0, 0, List.of(ask), released, null))
        .getAllocatedContainers()
        .forEach(container -> master.held.add(container.getId()));
  }

  private void report(long count) {
    for (long i = 0; i < count; i++) {
      nodes.get((int) (heartbeats++ % nodes.size())).heartbeat();
    }
    cluster.drain();
  }

  private long pending() {
    Resource pending = cluster.scheduler().getRootQueue().getQueueResourceUsage().getPending();
    return pending.getMemorySize() / Ballast.SLOT_MB;
  }

  private long allocated() {
    return cluster.scheduler().getRootQueueMetrics().getAggregateAllocatedContainers();
  }
}

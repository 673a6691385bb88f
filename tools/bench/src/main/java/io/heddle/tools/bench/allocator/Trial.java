package io.heddle.tools.bench.allocator;

import io.heddle.am.Allocator;
import io.heddle.am.NodeSource;
import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimMaster;
import io.heddle.tools.cluster.sim.SimNode;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;

/** Runs one method once, as a new application, and checks what it got. */
final class Trial {
  static final Resource SIZE = Resource.newInstance(1024, 1);
  static final int MASTER_INTERVAL_MILLIS = 250;
  static final int NODE_INTERVAL_MILLIS = 1000;

  private final SimCluster cluster;
  private final Scheme mode;
  private final int count;
  private final boolean heddle;
  private final Duration limit;
  private volatile long startedAt;

  Trial(SimCluster cluster, Scheme mode, int count, boolean heddle, Duration limit) {
    this.cluster = cluster;
    this.mode = mode;
    this.count = count;
    this.heddle = heddle;
    this.limit = limit;
  }

  /** Between two of the master's heartbeats, every node sends one. */
  TrialResult inStep() {
    try (SimMaster master = newMaster()) {
      RegisterApplicationMasterResponse registration = master.register();
      try (Method method =
          method(master, nodes -> Allocator.builder(master.client(), registration, nodes))) {
        start(method);
        while (!outOfTime()) {
          method.onResponse(master.heartbeat());
          if (method.isOver()) {
            break;
          }
          // Fair places nothing until it has summed demand, which it does twice in a real step.
          if (cluster.rm().getResourceScheduler() instanceof FairScheduler fair) {
            fair.update();
          }
          cluster.heartbeatAll();
          if (mode.isAsynchronous()) {
            awaitSchedulingThreads(master);
          }
        }
        return outcome(master, method, 0);
      }
    }
  }

  /** The asynchronous client heartbeats by itself, and the nodes' heartbeats are evenly spread. */
  TrialResult freeRunning() {
    try (SimMaster master = newMaster()) {
      CompletableFuture<Method> made = new CompletableFuture<>();
      master.registerAsync(
          MASTER_INTERVAL_MILLIS,
          async -> {
            made.complete(
                method(
                    master,
                    nodes -> Allocator.builder(async.client(), async.registration(), nodes)));
            return new SimMaster.Callbacks(made.join()::onAllocated, statuses -> {});
          });
      try (Method method = made.join()) {
        int before = master.client().heartbeats();
        start(method);
        List<SimNode> nodes = cluster.nodes();
        long origin = System.nanoTime();
        long gap = TimeUnit.MILLISECONDS.toNanos(NODE_INTERVAL_MILLIS) / nodes.size();
        for (long sent = 0; !method.isOver() && !outOfTime(); LockSupport.parkNanos(1_000_000)) {
          for (long due = (System.nanoTime() - origin) / gap; sent <= due; sent++) {
            nodes.get((int) (sent % nodes.size())).heartbeat();
          }
        }
        return outcome(master, method, before);
      }
    }
  }

  private SimMaster newMaster() {
    return new SimMaster(cluster, cluster.submit("user", submission -> {}));
  }

  private Method method(SimMaster master, Function<NodeSource, Allocator.Builder> builder) {
    return heddle
        ? new HeddleMethod(builder.apply(NodeSource.of(master.yarn())).build(), count, SIZE)
        : new AlluxioMethod(master, count, SIZE, this::outOfTime);
  }

  private void start(Method method) {
    startedAt = System.nanoTime();
    method.start();
  }

  private boolean outOfTime() {
    return System.nanoTime() - startedAt > limit.toNanos();
  }

  /** A step ends when nothing is pending, or nothing has been placed for a node's interval. */
  private void awaitSchedulingThreads(SimMaster master) {
    long quietSince = System.nanoTime();
    for (int pending = master.pending(); pending > 0 && !outOfTime(); ) {
      LockSupport.parkNanos(2_000_000);
      int before = pending;
      pending = master.pending();
      if (pending != before) {
        quietSince = System.nanoTime();
      } else if (System.nanoTime() - quietSince > NODE_INTERVAL_MILLIS * 1_000_000L) {
        break;
      }
    }
    // The last commit lowers the pending count a moment before its container can be pulled.
    LockSupport.parkNanos(20_000_000);
    cluster.drain();
  }

  private TrialResult outcome(SimMaster master, Method method, int earlierHeartbeats) {
    long millis = (System.nanoTime() - startedAt) / 1_000_000;
    List<Container> containers = method.containers();
    int hosts = (int) containers.stream().map(c -> c.getNodeId().getHost()).distinct().count();
    if (hosts != containers.size()) {
      throw new ClusterException(containers.size() + " containers are on only " + hosts + " hosts");
    }
    return new TrialResult(
        count,
        hosts,
        master.client().heartbeats() - earlierHeartbeats,
        method.rounds(),
        master.client().releases(),
        millis,
        !method.isOver());
  }
}

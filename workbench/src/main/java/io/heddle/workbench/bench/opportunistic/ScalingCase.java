package io.heddle.workbench.bench.opportunistic;

import io.heddle.workbench.cluster.ClusterException;
import io.heddle.workbench.cluster.Master;
import io.heddle.workbench.cluster.Scheme;
import io.heddle.workbench.cluster.proxy.DirectLink;
import io.heddle.workbench.cluster.proxy.QueueingNode;
import io.heddle.workbench.cluster.proxy.SimProxy;
import io.heddle.workbench.cluster.sim.SimApp;
import io.heddle.workbench.cluster.sim.SimCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Resource;

/** What one call for ten containers costs the ResourceManager, as the cluster grows. */
final class ScalingCase {
  private static final int CONTAINERS = 10;
  private static final int WARM_UP_CALLS = 2000;
  private static final int BATCHES = 9;
  private static final int CALLS_PER_BATCH = 60;

  /** The CPU time of the thread that serves the call, and the bytes both ways. */
  record Result(int nodes, double rmMicros, long bytes) {}

  private ScalingCase() {}

  static List<Result> run(Scheme scheme, List<Integer> sizes) throws InterruptedException {
    List<Result> results = new ArrayList<>();
    try (SimCluster cluster = SimCluster.builder(scheme).start()) {
      SimApp app = cluster.submit("user", submission -> {});
      DirectLink link = new DirectLink(cluster, app);
      // Each call is a second later, as an AM's would be.
      AtomicLong clock = new AtomicLong();
      Master master =
          new Master(new SimProxy(cluster, cluster.conf()).pipeline(app, clock::get, link));
      for (int size : sizes) {
        QueueingNode.addTo(cluster, size - cluster.nodes().size(), Resource.newInstance(8192, 8));
        // The stock allocators learn of nodes when they next sort them.
        Thread.sleep(1100);
        if (results.isEmpty()) {
          master.register();
        }
        calls(cluster, master, clock, results.isEmpty() ? WARM_UP_CALLS : CALLS_PER_BATCH);
        long bytesBefore = link.bytes();
        double[] micros = new double[BATCHES];
        for (int batch = 0; batch < BATCHES; batch++) {
          long before = link.rmCpuNanos();
          calls(cluster, master, clock, CALLS_PER_BATCH);
          micros[batch] = (link.rmCpuNanos() - before) / 1e3 / CALLS_PER_BATCH;
        }
        results.add(
            new Result(
                size,
                Percentiles.of(micros, 50),
                (link.bytes() - bytesBefore) / (BATCHES * CALLS_PER_BATCH)));
      }
    }
    return results;
  }

  private static void calls(SimCluster cluster, Master master, AtomicLong clock, int count) {
    List<Container> held = List.of();
    long granted = 0;
    for (int call = 0; call < count; call++) {
      clock.addAndGet(1000);
      held = master.release(held, Master.ask(1, 1024, CONTAINERS)).getAllocatedContainers();
      granted += held.size();
    }
    master.release(held, Master.ask(1, 1024, 0));
    cluster.drain();
    if (granted < 0.9 * count * CONTAINERS) {
      throw new ClusterException(
          "Only " + granted + " of " + count * CONTAINERS + " containers were granted");
    }
  }
}

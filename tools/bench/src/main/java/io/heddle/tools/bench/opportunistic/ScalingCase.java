package io.heddle.tools.bench.opportunistic;

import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.Master;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.proxy.DirectLink;
import io.heddle.tools.cluster.proxy.QueueingNode;
import io.heddle.tools.cluster.proxy.SimProxy;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * What one call for ten containers costs the ResourceManager, as the cluster grows. Heddle and
 * stock distributed take turns in one ResourceManager, so that the compiler's progress and the
 * machine's pace are the same for both.
 */
final class ScalingCase {
  private static final int CONTAINERS = 10;
  private static final int WARM_UP_BATCHES = 200;
  private static final int BATCHES = 15;
  private static final int CALLS_PER_BATCH = 60;

  /** The CPU time of the thread that serves a call, and the bytes both ways. */
  record Cost(double rmMicros, long bytes) {}

  record Result(int nodes, Cost heddle, Cost stock) {
    double ratio() {
      return heddle.rmMicros / stock.rmMicros;
    }
  }

  private ScalingCase() {}

  static List<Result> run(List<Integer> sizes) throws InterruptedException {
    List<Result> results = new ArrayList<>();
    try (SimCluster cluster = EvenApplicationsOnly.startCluster()) {
      // Stock centralised allocation stops granting without heartbeats, and this case sends few.
      Side stock = new Side(cluster, Scheme.DISTRIBUTED);
      Side heddle = new Side(cluster, Scheme.INTERCEPTOR);
      for (int size : sizes) {
        QueueingNode.addTo(cluster, size - cluster.nodes().size(), Resource.newInstance(8192, 8));
        // The stock allocators learn of nodes when they next sort them.
        Thread.sleep(1100);
        if (results.isEmpty()) {
          stock.master.register();
          heddle.master.register();
        }
        List<Cost> ours = new ArrayList<>();
        List<Cost> theirs = new ArrayList<>();
        for (int left = BATCHES + (results.isEmpty() ? WARM_UP_BATCHES : 1); left > 0; left--) {
          ours.add(heddle.batch());
          theirs.add(stock.batch());
        }
        results.add(new Result(size, medianOfLast(ours), medianOfLast(theirs)));
      }
    }
    return results;
  }

  private static Cost medianOfLast(List<Cost> batches) {
    return batches.subList(batches.size() - BATCHES, batches.size()).stream()
        .sorted(Comparator.comparingDouble(Cost::rmMicros))
        .toList()
        .get(BATCHES / 2);
  }

  /** An AM behind a proxy of its own. */
  private static final class Side {
    final Master master;
    private final SimCluster cluster;
    private final DirectLink link;
    private final AtomicLong clock = new AtomicLong();

    Side(SimCluster cluster, Scheme scheme) {
      SimApp app = cluster.submit("user", submission -> {});
      YarnConfiguration conf = cluster.conf();
      conf.unset(YarnConfiguration.AMRM_PROXY_INTERCEPTOR_CLASS_PIPELINE);
      scheme.settings().forEach(conf::set);
      this.cluster = cluster;
      this.link = new DirectLink(cluster, app);
      this.master = new Master(new SimProxy(cluster, conf).pipeline(app, clock::get, link));
    }

    /**
     * The processor counts a released container until its node has confirmed the end. Stock's nodes
     * confirm too, so that both sides' calls find the machine's caches in the same state.
     */
    private void reportEnds(List<Container> released) {
      for (Container container : released) {
        SimNode node = cluster.node(container.getNodeId());
        node.launch(container);
        node.finish(container.getId(), 0);
        node.heartbeat();
      }
      cluster.drain();
    }

    Cost batch() {
      long nanosBefore = link.rmCpuNanos();
      long bytesBefore = link.bytes();
      List<Container> held = List.of();
      long granted = 0;
      for (int call = 0; call < CALLS_PER_BATCH; call++) {
        // Each call is a second later, as an AM's would be.
        clock.addAndGet(1000);
        List<Container> ended = held;
        held = master.release(held, Master.ask(1, 1024, CONTAINERS)).getAllocatedContainers();
        granted += held.size();
        reportEnds(ended);
      }
      master.release(held, Master.ask(1, 1024, 0));
      reportEnds(held);
      cluster.drain();
      if (granted < 0.9 * CALLS_PER_BATCH * CONTAINERS) {
        throw new ClusterException(
            "Only %d of %d containers were granted"
                .formatted(granted, CALLS_PER_BATCH * CONTAINERS));
      }
      return new Cost(
          (link.rmCpuNanos() - nanosBefore) / 1e3 / CALLS_PER_BATCH,
          (link.bytes() - bytesBefore) / CALLS_PER_BATCH);
    }
  }
}

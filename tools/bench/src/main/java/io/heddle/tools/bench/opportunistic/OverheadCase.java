package io.heddle.tools.bench.opportunistic;

import io.heddle.tools.cluster.Master;
import io.heddle.tools.cluster.proxy.QueueingNode;
import io.heddle.tools.cluster.proxy.RpcProxy;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.nodemanager.amrmproxy.DefaultRequestInterceptor;

/**
 * The round trip of a call with only guaranteed asks, from an AM through Hadoop's proxy to the
 * ResourceManager over RPC, with both halves of Heddle and with neither, call by call in turn.
 */
final class OverheadCase {
  private static final int ASKS = 10;

  /** Median round trips. */
  record Result(double plainMicros, double heddleMicros) {}

  private OverheadCase() {}

  static Result run(int calls) throws IOException, YarnException {
    try (SimCluster cluster = EvenApplicationsOnly.startCluster()) {
      QueueingNode.addTo(cluster, 100, Resource.newInstance(8192, 8));
      YarnConfiguration plainConf = cluster.conf();
      plainConf.set(
          YarnConfiguration.AMRM_PROXY_INTERCEPTOR_CLASS_PIPELINE,
          DefaultRequestInterceptor.class.getName());
      try (RpcProxy plain =
              new RpcProxy(cluster, plainConf, cluster.submit("user", submission -> {}));
          RpcProxy heddle =
              new RpcProxy(cluster, cluster.conf(), cluster.submit("user", submission -> {}))) {
        List<Master> masters = List.of(plain.connect(), heddle.connect());
        masters.forEach(Master::register);
        double[][] micros = new double[2][calls];
        // The first pass warms up, and the second overwrites it.
        for (int call = 0; call < 2 * calls; call++) {
          for (int turn = 0; turn < 2; turn++) {
            int side = (call + turn) % 2;
            micros[side][call % calls] = time(masters.get(side), 1 + call % 2);
          }
        }
        return new Result(Percentiles.of(micros[0], 50), Percentiles.of(micros[1], 50));
      }
    }
  }

  private static double time(Master master, int count) {
    AllocateRequest request =
        Master.request(
            IntStream.range(0, ASKS)
                .mapToObj(priority -> SimApp.ask(priority, Resource.newInstance(1024, 1), count))
                .toArray(ResourceRequest[]::new));
    long start = System.nanoTime();
    master.send(request);
    return (System.nanoTime() - start) / 1e3;
  }
}

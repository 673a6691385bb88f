package io.heddle.tools.bench.busy;

import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.Master;
import io.heddle.tools.cluster.sim.SimApp;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Steps whose calls come from many threads at once, each AM on a connection of its own. */
final class RpcSteps extends Steps {
  static final int THREADS = 50;

  private final ExecutorService threads = Executors.newFixedThreadPool(THREADS);
  private final List<ApplicationMasterProtocol> proxies = new ArrayList<>();
  private final List<Master> masters = new ArrayList<>();

  RpcSteps(BusyCluster cluster) {
    super(cluster);
    YarnConfiguration conf = cluster.sim.conf();
    for (SimApp app : apps) {
      ApplicationMasterProtocol proxy =
          app.asMaster(() -> ClientRMProxy.createRMProxy(conf, ApplicationMasterProtocol.class));
      proxies.add(proxy);
      masters.add(new Master(proxy));
    }
  }

  /** Each call is preceded by its share of the heartbeats, which nobody waits for until the end. */
  @Override
  void exchange() {
    int calls = cluster.shape.calls();
    List<Callable<Object>> parts = new ArrayList<>();
    for (int i = 0; i < calls; i++) {
      int number = i;
      parts.add(
          Executors.callable(
              () -> {
                report(number, calls);
                call(number);
              }));
    }
    ClusterException.attempt(
        "call over RPC",
        () -> {
          for (Future<Object> part : threads.invokeAll(parts)) {
            part.get();
          }
          return parts;
        });
    cluster.sim.drain();
    tally.fullness.addValue(cluster.fullness());
  }

  @Override
  AllocateResponse send(int app, AllocateRequest request) {
    long start = System.nanoTime();
    AllocateResponse reply = masters.get(app).send(request);
    tally.callNanos.addValue((double) (System.nanoTime() - start));
    return reply;
  }

  @Override
  public void close() {
    threads.shutdownNow();
    proxies.forEach(RPC::stopProxy);
  }
}

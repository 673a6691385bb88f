package io.heddle.tools.it.opportunistic;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ResourceRequest;

/** Lets AMs call at the same moment. */
final class Together {
  private Together() {}

  static List<Container> allocate(List<ProxiedMaster> masters, Supplier<ResourceRequest> ask)
      throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(masters.size());
    try {
      CyclicBarrier start = new CyclicBarrier(masters.size());
      List<Callable<List<Container>>> calls = new ArrayList<>();
      for (ProxiedMaster master : masters) {
        calls.add(
            () -> {
              start.await();
              return master.allocate(ask.get());
            });
      }
      List<Container> granted = new ArrayList<>();
      for (Future<List<Container>> call : threads.invokeAll(calls)) {
        granted.addAll(call.get());
      }
      return granted;
    } finally {
      threads.shutdownNow();
    }
  }
}

package io.heddle.tools.bench.busy;

import io.heddle.tools.bench.shared.LiveHeap;
import io.heddle.tools.cluster.Reachable;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.SimApp;
import java.util.List;
import org.apache.hadoop.yarn.api.records.Resource;

/** The live heap, in bytes, of an application with its synthetic AM, and of an ask that waits. */
record HeapCost(double perApp, double perAsk) {
  /** Every node is full, and each ask is for one container under an id of its own. */
  static HeapCost measure(Scheme scheme, Shape shape) {
    try (BusyCluster cluster = new BusyCluster(scheme, BusyCase.IDS, shape)) {
      Resource wholeNode = Resource.newInstance(BusyCluster.NODE_GB * 1024, 1);
      cluster.sim.startApp("q0").await(shape.nodes(), SimApp.ask(1, wholeNode, shape.nodes()));
      double bare = settledHeap(cluster);

      List<SimApp> apps = cluster.startApps();
      apps.forEach(SimApp::allocate);
      double withApps = settledHeap(cluster);

      for (int i = 0; i < apps.size(); i++) {
        apps.get(i).send(new Demand(BusyCase.IDS, shape, List.of(), i).nextRequest());
      }
      // One node comes free, so that the scheduler builds what it keeps about those who wait.
      cluster.sim.finish(cluster.sim.nodes().get(0).containers().get(0));
      try {
        double ofAsks = settledHeap(cluster) - withApps;
        int asks = cluster.sim.scheduler().getRootQueueMetrics().getPendingContainers();
        return new HeapCost((withApps - bare) / apps.size(), ofAsks / asks);
      } finally {
        Reachable.untilHere(apps);
      }
    }
  }

  private static double settledHeap(BusyCluster cluster) {
    cluster.sim.heartbeatAll();
    cluster.sim.heartbeatAll();
    return (double) LiveHeap.bytes();
  }
}

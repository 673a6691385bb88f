package io.heddle.tools.bench.busy;

import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;

/** The {@link HardCase}s in which something happens to a busy cluster. */
final class EventCases {

  private static final int STEPS_PER_ROUND = 3;
  private static final int DRAINING_NODES = 10;
  private static final int CONTAINERS_PER_JOB = 10;
  private static final Resource NODE =
      Resource.newInstance(BusyCluster.NODE_GB * 1024, BusyCluster.NODE_GB);

  private EventCases() {}

  /** On half the nodes, half the queues hold everything when the others begin to ask. */
  static HardCase.Cost lazyPreemption(Scheme scheme, Shape shape, int steps) {
    Scheme lazy =
        scheme
            .with(CapacitySchedulerConfiguration.PREEMPTION_WAIT_TIME_BEFORE_KILL, 0)
            .with("yarn.scheduler.capacity.lazy-preemption-enabled", true);
    Shape half = new Shape(shape.nodes() / 2, shape.queues(), shape.apps(), shape.calls());
    try (BusyCluster cluster = new BusyCluster(lazy, BusyCase.FULL, half, BusyCluster::preempting);
        Steps play = new DirectSteps(cluster)) {
      // Applications take the queues in turn, and the number of queues is even.
      play.letOnlyAsk(app -> app % 2 == 0);
      play.fill();
      play.letOnlyAsk(app -> true);
      play.measure(1, new Tally());
      // This round only warns.
      cluster.sim.runPreemptionPolicy();
      return millisPerContainer(
          play,
          steps,
          step -> {
            if (step % STEPS_PER_ROUND == 0) {
              cluster.sim.runPreemptionPolicy();
            }
          });
    }
  }

  /** With three times the applications, the activities API records one walk in each step. */
  static HardCase.Cost activities(Scheme scheme, Shape shape, int steps) {
    int apps = 3 * shape.apps();
    return onAFullCluster(
        scheme,
        new Shape(shape.nodes(), shape.queues(), apps, apps),
        steps,
        cluster -> {},
        cluster -> cluster.scheduler().getActivitiesManager().recordNextNodeUpdateActivities(null));
  }

  static HardCase.Cost draining(Scheme scheme, Shape shape, int steps) {
    return onAFullCluster(
        scheme,
        shape,
        steps,
        cluster ->
            cluster.nodes().stream()
                .limit(Math.min(DRAINING_NODES, shape.nodes() / 10))
                .forEach(node -> cluster.admin().decommission(node.id())),
        cluster -> {});
  }

  /** Half the nodes register at once, beside four times the queues. */
  static HardCase.Cost joining(Scheme scheme, Shape shape) {
    Shape nearlyEmpty = new Shape(1, 4 * shape.queues(), shape.apps(), shape.calls());
    try (BusyCluster cluster = new BusyCluster(scheme, BusyCase.FULL, nearlyEmpty)) {
      cluster.startApps();
      CostMeter meter = new CostMeter(cluster.sim);
      cluster.sim.addNodes(shape.nodes() / 2, NODE);
      return meter.per(1);
    }
  }

  /** From the first node's registration with a new ResourceManager until the next grant. */
  static HardCase.Cost failover(Scheme scheme, Shape shape) {
    try (BusyCluster cluster =
        new BusyCluster(scheme, BusyCase.FULL, shape, SimCluster.Builder::recoverable)) {
      Resource size = Resource.newInstance(1024, 1);
      List<SimApp> apps = cluster.startApps();
      apps.forEach(app -> app.allocate(SimApp.ask(1, size, CONTAINERS_PER_JOB)));
      int all = CONTAINERS_PER_JOB * apps.size();
      cluster.sim.heartbeatUntil(
          "all containers to run",
          () -> {
            apps.forEach(SimApp::allocate);
            return cluster.sim.nodes().stream().mapToInt(node -> node.containers().size()).sum()
                >= all;
          });
      cluster.sim.restart(Map.of());

      CostMeter meter = new CostMeter(cluster.sim);
      cluster.sim.nodes().forEach(SimNode::register);
      cluster.sim.drain();
      apps.get(0).register();
      apps.get(0).await(1, SimApp.ask(2, size, 1));
      HardCase.Cost cost = meter.per(1);
      int recovered = cluster.sim.scheduler().getRootQueueMetrics().getAllocatedContainers() - 1;
      if (recovered < all) {
        throw new ClusterException(
            "Only " + recovered + " of " + all + " containers were recovered");
      }
      return cost;
    }
  }

  private static HardCase.Cost onAFullCluster(
      Scheme scheme,
      Shape shape,
      int steps,
      Consumer<SimCluster> once,
      Consumer<SimCluster> eachStep) {
    try (BusyCluster cluster = new BusyCluster(scheme, BusyCase.FULL, shape);
        Steps play = new DirectSteps(cluster)) {
      play.fill();
      play.warmUp(2);
      once.accept(cluster.sim);
      return millisPerContainer(play, steps, step -> eachStep.accept(cluster.sim));
    }
  }

  private static HardCase.Cost millisPerContainer(Steps play, int steps, IntConsumer beforeStep) {
    Tally tally = new Tally();
    CostMeter meter = new CostMeter(play.cluster.sim);
    for (int step = 0; step < steps; step++) {
      beforeStep.accept(step);
      play.measure(1, tally);
    }
    return meter.per(tally.allocations.sum());
  }
}

package io.heddle.tools.bench.allocator;

import io.heddle.am.Allocator;
import io.heddle.am.ContainerGroup;
import io.heddle.am.GroupSpec;
import io.heddle.am.GroupStatus.State;
import io.heddle.am.NodeSource;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimMaster;
import io.heddle.tools.cluster.sim.SimNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairSchedulerConfiguration;

/**
 * Has 10 applications ask at the same moment for 20 gangs of whole hosts, about five times what the
 * cluster holds, and measures the host time that the scheduler charges to gangs that are not
 * running.
 */
final class Gangs {
  static final int APPLICATIONS = 10;
  static final int GANGS = 20;
  static final int HOSTS = 50;
  static final int BEAT_MILLIS = 50;
  static final int RUN_BEATS = 30;
  static final double TARGET = 0.1;

  private static final int MOST_BEATS = 1000;

  /** The hosts take turns with the masters, so that no master's heartbeat has an advantage. */
  private static final int HOSTS_PER_TURN = HOSTS / APPLICATIONS;

  private static final Resource HOST = Resource.newInstance(8192, 4);

  private final SimCluster cluster;
  private final List<SimMaster> masters = new ArrayList<>();
  private final List<Allocator> allocators = new ArrayList<>();
  private final List<ContainerGroup> waiting = new ArrayList<>();
  private final List<Running> running = new ArrayList<>();
  private int ran;

  /** The shares are of all hosts' time, until the last gang has ended. */
  record Result(int ran, int beats, double working, double idle, int released) {}

  private record Running(List<Container> containers, int until) {}

  private Gangs(SimCluster cluster) {
    this.cluster = cluster;
  }

  static Result run(Scheme scheme, long seed) {
    // Fair sums demand twice in a heartbeat interval, as it does by default.
    try (SimCluster cluster =
        SimCluster.builder(scheme)
            .set(FairSchedulerConfiguration.UPDATE_INTERVAL_MS, BEAT_MILLIS / 2)
            .start()) {
      cluster.addNodes(HOSTS, HOST);
      Gangs gangs = new Gangs(cluster);
      try {
        gangs.start(new Random(seed));
        return gangs.measure();
      } finally {
        gangs.allocators.forEach(Allocator::close);
        gangs.masters.forEach(SimMaster::disconnect);
      }
    }
  }

  private void start(Random random) {
    for (int i = 0; i < APPLICATIONS; i++) {
      SimMaster master = new SimMaster(cluster, cluster.submit("user", submission -> {}));
      masters.add(master);
      allocators.add(
          Allocator.builder(master.client(), master.register(), NodeSource.of(master.yarn()))
              .heartbeatInterval(Duration.ofMillis(BEAT_MILLIS))
              .build());
    }
    cluster.heartbeatAll();
    for (int i = 0; i < GANGS; i++) {
      GroupSpec spec =
          GroupSpec.builder("gang-" + i, 2 + random.nextInt(HOSTS / 2 - 1), HOST)
              .allOrNothing()
              .build();
      waiting.add(allocators.get(i % APPLICATIONS).request(spec));
    }
  }

  private Result measure() {
    long working = 0;
    long charged = 0;
    int beat = 0;
    for (; beat < MOST_BEATS && !(waiting.isEmpty() && running.isEmpty()); beat++) {
      long next = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(BEAT_MILLIS);
      for (int turn = 0; turn < APPLICATIONS; turn++) {
        allocators.get(turn).onHeartbeat(masters.get(turn).heartbeat());
        launch(beat);
        cluster
            .nodes()
            .subList(turn * HOSTS_PER_TURN, (turn + 1) * HOSTS_PER_TURN)
            .forEach(SimNode::heartbeat);
        cluster.drain();
        working += running.stream().mapToInt(gang -> gang.containers().size()).sum();
        charged += masters.stream().mapToInt(m -> m.inScheduler().getLiveContainers().size()).sum();
      }
      finish(beat);
      LockSupport.parkNanos(next - System.nanoTime());
    }
    double all = (double) HOSTS * APPLICATIONS * beat;
    int released = masters.stream().mapToInt(master -> master.client().releases()).sum();
    return new Result(ran, beat, working / all, (charged - working) / all, released);
  }

  private void launch(int beat) {
    for (ContainerGroup gang : List.copyOf(waiting)) {
      State state = gang.status().state();
      if (state != State.WAITING) {
        waiting.remove(gang);
      }
      if (state == State.READY) {
        gang.containers().forEach(cluster::launch);
        running.add(new Running(gang.containers(), beat + RUN_BEATS));
      }
    }
  }

  private void finish(int beat) {
    while (!running.isEmpty() && running.get(0).until() <= beat) {
      running.remove(0).containers().forEach(c -> cluster.node(c.getNodeId()).finish(c.getId(), 0));
      ran++;
    }
  }
}

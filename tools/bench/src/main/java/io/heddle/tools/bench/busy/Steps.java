package io.heddle.tools.bench.busy;

import io.heddle.tools.bench.shared.CpuClock;
import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.Master;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimNode;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntPredicate;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;

/**
 * Plays simulated seconds back to back. In each, random containers finish, every node reports once
 * and the AMs call, evenly mixed. Subclasses say how the calls travel.
 */
abstract class Steps implements AutoCloseable {
  private static final int MOST_FILLING_STEPS = 100;

  /** A slow scheduler plays fewer steps: none of a warm-up half or a turn begins after this. */
  private static final long LONGEST_NANOS = Duration.ofSeconds(60).toNanos();

  private static final long QUIET_NANOS = Duration.ofMillis(25).toNanos();
  private static final long SECOND_NANOS = Duration.ofSeconds(1).toNanos();

  final BusyCluster cluster;
  final List<SimApp> apps;

  /** Where the steps are counted. */
  volatile Tally tally = new Tally();

  final LockMeter lock;

  private final List<SimNode> nodes;
  private final List<Demand> demands = new ArrayList<>();
  private final Map<NodeId, SimNode> nodesById = new HashMap<>();
  private final List<Container> running = new ArrayList<>();
  private final Random dice = new Random(1);

  /** The applications before this one have a constraint that no node meets. */
  private final int firstServable;

  private IntPredicate asking = app -> true;
  private int nextCaller;
  private int replaced;

  /** Belongs to the scheduler's thread. */
  private long cpuAtLastHeartbeat;

  Steps(BusyCluster cluster) {
    this.cluster = cluster;
    this.nodes = new ArrayList<>(cluster.sim.nodes());
    nodes.forEach(node -> nodesById.put(node.id(), node));
    this.lock = LockMeter.on(cluster.sim);
    this.apps = cluster.startApps();
    this.firstServable = cluster.busy.hasConstraints() ? apps.size() / 10 : 0;
    for (int i = 0; i < apps.size(); i++) {
      demands.add(new Demand(cluster.busy, cluster.shape, nodes, i));
    }
    cluster.sim.beforeEachHeartbeat(this::timeHeartbeat);
  }

  /** Sends the heartbeats and makes the calls of one step, and drains. */
  abstract void exchange();

  /** Makes one call, and notes its cost. */
  abstract AllocateResponse send(int app, AllocateRequest request);

  @Override
  public abstract void close();

  /**
   * Lets the applications take what they can, with nothing finishing. Impossible asks come last.
   */
  final void fill() {
    if (cluster.scheme.equals(BusyCluster.WITH_LENDING)) {
      fillLentRoom();
    }
    // An AM asks for more one call after a grant, which may come one call after it asked.
    int stepsToHearBack = 2 * (int) Math.ceil((double) apps.size() / cluster.shape.calls());
    double fullest = 0;
    for (int step = 0, idle = 0; step < MOST_FILLING_STEPS && idle < stepsToHearBack; step++) {
      step(0);
      idle = cluster.fullness() > fullest + 0.005 ? 0 : idle + 1;
      fullest = Math.max(fullest, cluster.fullness());
    }
    for (int app = 0; app < firstServable; app++) {
      send(app, demands.get(app).impossibleRequest());
    }
  }

  /** One application ends, and another of its queue and user takes its place. */
  final void replaceApplication(int app) {
    SimApp old = apps.get(app);
    old.finish();
    apps.set(app, cluster.sim.startApp(old.rmApp().getQueue(), old.rmApp().getUser()));
    demands.set(app, new Demand(cluster.busy, cluster.shape, nodes, apps.size() + replaced++));
    if (app < firstServable) {
      send(app, demands.get(app).impossibleRequest());
    }
  }

  final void replaceNode(SimNode old) {
    cluster.sim.remove(List.of(old));
    SimNode next = cluster.addNodeLike(old);
    nodes.set(nodes.indexOf(old), next);
    nodesById.remove(old.id());
    nodesById.put(next.id(), next);
  }

  /** From now on, only the applications with these numbers ask for more. */
  final void letOnlyAsk(IntPredicate apps) {
    asking = apps;
  }

  /** Nodes lend only once they have reported for a whole window, and then by rounds. */
  private void fillLentRoom() {
    long patience = BusyCluster.LENDING_WINDOW.plusSeconds(2).toNanos();
    double fullest = 0;
    for (long grew = System.nanoTime(); System.nanoTime() - grew < patience; ) {
      step(0);
      if (cluster.fullness() > fullest + 0.005) {
        fullest = cluster.fullness();
        grew = System.nanoTime();
      }
    }
  }

  /** Plays steps that do not count. Their pace then sets the length of a second. */
  final void warmUp(int steps) {
    for (int part : List.of(steps / 2, steps - steps / 2)) {
      Tally discarded = new Tally();
      measure(part, discarded);
      if (part > 0) {
        cluster.scaleWaitsTo(
            Duration.ofNanos((long) (discarded.seconds * SECOND_NANOS / discarded.steps)));
      }
    }
    // That was a refresh, which stock is spared, and after which Heddle reads every job anew.
    measure(1, new Tally());
  }

  final void measure(int steps, Tally into) {
    tally = into;
    long collecting = collectorMillis();
    double locked = lock.seconds();
    lock.takeLongestMillis();
    cluster.listenersNanos.reset();
    CpuClock clock = new CpuClock();
    long start = System.nanoTime();
    for (int step = 0; step < steps && System.nanoTime() - start < LONGEST_NANOS; step++) {
      step(cluster.shape.finishesPerStep());
      into.steps++;
    }
    into.seconds += (System.nanoTime() - start) / 1e9;
    into.cpuSeconds += clock.seconds() - cluster.listenersNanos.sum() / 1e9;
    into.collectorSeconds += (collectorMillis() - collecting) / 1e3;
    into.lockSeconds += lock.seconds() - locked;
    into.longestHoldMillis = Math.max(into.longestHoldMillis, lock.takeLongestMillis());
    cluster.requireAllNodes();
  }

  /** Sends the heartbeats of one of so many equal parts of a step. */
  final void report(int part, int parts) {
    nodes
        .subList(nodes.size() * part / parts, nodes.size() * (part + 1) / parts)
        .forEach(SimNode::heartbeat);
  }

  /** Makes one of the step's calls, and launches its grants. Different calls may run at once. */
  final void call(int number) {
    int app = (nextCaller + number) % apps.size();
    Demand demand = demands.get(app);
    AllocateResponse reply =
        send(
            app,
            app < firstServable || !asking.test(app) ? Master.request() : demand.nextRequest());
    demand.completed(reply.getCompletedContainersStatuses().size());
    for (Container container : reply.getAllocatedContainers()) {
      if (app < firstServable) {
        throw new ClusterException(container.getId() + " was granted against its constraint");
      }
      SimNode node = nodesById.get(container.getNodeId());
      if (node == null) {
        // It has left since the grant.
        continue;
      }
      node.launch(container);
      demand.granted(container, node, tally);
      synchronized (running) {
        running.add(container);
      }
    }
  }

  private void step(int finishes) {
    long start = System.nanoTime();
    synchronized (running) {
      for (int left = finishes; left > 0 && !running.isEmpty(); ) {
        Collections.swap(running, dice.nextInt(running.size()), running.size() - 1);
        Container ended = running.remove(running.size() - 1);
        SimNode node = nodesById.get(ended.getNodeId());
        // It may have ended with its application or its node, or by preemption.
        if (node != null && node.runs(ended.getId())) {
          node.finish(ended.getId(), 0);
          left--;
        }
      }
    }
    exchange();
    nextCaller = (nextCaller + cluster.shape.calls()) % apps.size();
    if (cluster.scheme.isAsynchronous()) {
      awaitSchedulingThreads(start + SECOND_NANOS);
    }
  }

  /** They get the rest of a real second while they place, and so are charged little for idling. */
  private void awaitSchedulingThreads(long deadline) {
    QueueMetrics root = cluster.sim.scheduler().getRootQueueMetrics();
    long placed = -1;
    while (placed != root.getAggregateAllocatedContainers() && deadline - System.nanoTime() > 0) {
      placed = root.getAggregateAllocatedContainers();
      LockSupport.parkNanos(QUIET_NANOS);
    }
    cluster.sim.drain();
  }

  private void timeHeartbeat() {
    long now = CpuClock.threadNanos();
    if (cpuAtLastHeartbeat != 0) {
      tally.heartbeatNanos.addValue((double) (now - cpuAtLastHeartbeat));
    }
    cpuAtLastHeartbeat = now;
  }

  private static long collectorMillis() {
    return ManagementFactory.getGarbageCollectorMXBeans().stream()
        .mapToLong(collector -> collector.getCollectionTime())
        .sum();
  }
}

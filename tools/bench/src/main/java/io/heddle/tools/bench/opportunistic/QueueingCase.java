package io.heddle.tools.bench.opportunistic;

import io.heddle.tools.bench.opportunistic.TaskArrivals.Task;
import io.heddle.tools.cluster.Master;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.proxy.DirectLink;
import io.heddle.tools.cluster.proxy.QueueingNode;
import io.heddle.tools.cluster.proxy.SimProxy;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * The time from a task being ready in its AM to its start, on a busy simulated cluster. The real
 * ResourceManager and allocators run in simulated time; AMs and nodes each call once a second.
 */
final class QueueingCase {
  private static final long HEARTBEAT_MILLIS = 1000;
  private static final int TICKS_PER_HEARTBEAT = 10;
  private static final long TICK_MILLIS = HEARTBEAT_MILLIS / TICKS_PER_HEARTBEAT;

  private final TaskArrivals workload;
  private final List<Run> measured = new ArrayList<>();
  private long now;
  private int killed;

  /** Delays in seconds, and the number of containers killed. */
  record Result(double median, double p99, int killed) {
    static Result of(double[] delays, int killed) {
      return new Result(Percentiles.of(delays, 50), Percentiles.of(delays, 99), killed);
    }
  }

  QueueingCase(TaskArrivals workload) {
    this.workload = workload;
  }

  /** A scheduler that hears of tasks at the same calls, but sees and fills every slot at once. */
  static Result ideal(TaskArrivals workload) {
    PriorityQueue<Long> freeAt =
        new PriorityQueue<>(Collections.nCopies(workload.nodes * TaskArrivals.SLOTS_PER_NODE, 0L));
    List<Double> delays = new ArrayList<>();
    for (Task task :
        workload.tasks.stream().sorted(Comparator.comparingLong(QueueingCase::askedAt)).toList()) {
      long start = Math.max(askedAt(task), freeAt.remove());
      freeAt.add(start + task.millis());
      if (workload.isMeasured(task)) {
        delays.add((start - task.readyAt()) / 1e3);
      }
    }
    return Result.of(delays.stream().mapToDouble(Double::doubleValue).toArray(), 0);
  }

  private static long askedAt(Task task) {
    long phase = task.master() % TICKS_PER_HEARTBEAT * TICK_MILLIS;
    return task.readyAt() + Math.floorMod(phase - task.readyAt(), HEARTBEAT_MILLIS);
  }

  Result run(Scheme scheme) {
    try (SimCluster cluster =
        SimCluster.builder(scheme)
            // Stock sorts nodes by the wall clock. This is several times a simulated second.
            .set(
                YarnConfiguration.NM_CONTAINER_QUEUING_SORTING_NODES_INTERVAL_MS,
                scheme.equals(Scheme.INTERCEPTOR) ? 1000 : 10)
            .start()) {
      Resource capacity =
          Resource.newInstance(TaskArrivals.SLOTS_PER_NODE * 1024, TaskArrivals.SLOTS_PER_NODE);
      Map<NodeId, QueueingNode> nodes = QueueingNode.addTo(cluster, workload.nodes, capacity);
      List<Framework> frameworks = new ArrayList<>();
      Configuration conf = cluster.conf();
      for (int i = 0; i < workload.masters; i++) {
        SimApp app = cluster.submit("user", submission -> {});
        SimProxy proxy = new SimProxy(cluster, conf);
        frameworks.add(
            new Framework(
                new Master(proxy.pipeline(app, () -> now, new DirectLink(cluster, app))), nodes));
      }
      simulate(cluster, new ArrayList<>(nodes.values()), frameworks);
    }
    return Result.of(
        measured.stream()
            .mapToDouble(run -> (Math.min(run.startedAt, workload.end) - run.task.readyAt()) / 1e3)
            .toArray(),
        killed);
  }

  private void simulate(SimCluster cluster, List<QueueingNode> nodes, List<Framework> frameworks) {
    int nextTask = 0;
    for (int tick = 0; now < workload.end && !isOver(); tick++, now += TICK_MILLIS) {
      for (;
          nextTask < workload.tasks.size() && workload.tasks.get(nextTask).readyAt() <= now;
          nextTask++) {
        Task task = workload.tasks.get(nextTask);
        Run run = new Run(task);
        frameworks.get(task.master()).waiting.add(run);
        if (workload.isMeasured(task)) {
          measured.add(run);
        }
      }
      for (int i = tick % TICKS_PER_HEARTBEAT; i < frameworks.size(); i += TICKS_PER_HEARTBEAT) {
        frameworks.get(i).heartbeat();
      }
      for (int i = tick % TICKS_PER_HEARTBEAT; i < nodes.size(); i += TICKS_PER_HEARTBEAT) {
        nodes.get(i).heartbeat(now);
      }
      cluster.drain();
    }
  }

  private boolean isOver() {
    return now > workload.measureUntil
        && measured.stream().allMatch(run -> run.startedAt != Long.MAX_VALUE);
  }

  /** One task's fate. */
  private final class Run implements QueueingNode.Work {
    final Task task;
    long startedAt = Long.MAX_VALUE;

    Run(Task task) {
      this.task = task;
    }

    @Override
    public long started(long at) {
      startedAt = at;
      return at + task.millis();
    }

    @Override
    public void killed() {
      killed++;
    }
  }

  /** An AM that asks for a container for each ready task, oldest first, and again after a kill. */
  private final class Framework {
    final PriorityQueue<Run> waiting =
        new PriorityQueue<>(Comparator.comparingLong(run -> run.task.readyAt()));
    private final Map<ContainerId, Run> launched = new HashMap<>();
    private final Master master;
    private final Map<NodeId, QueueingNode> nodes;

    Framework(Master master, Map<NodeId, QueueingNode> nodes) {
      this.master = master;
      this.nodes = nodes;
      master.register();
    }

    void heartbeat() {
      AllocateResponse response =
          master.send(
              waiting.isEmpty()
                  ? Master.request()
                  : Master.request(Master.ask(1, 1024, waiting.size())));
      for (Container container : response.getAllocatedContainers()) {
        Run run = waiting.remove();
        launched.put(container.getId(), run);
        Objects.requireNonNull(nodes.get(container.getNodeId())).launch(container, run, now);
      }
      for (ContainerStatus ended : response.getCompletedContainersStatuses()) {
        Run run = launched.remove(ended.getContainerId());
        if (run != null && ended.getExitStatus() != ContainerExitStatus.SUCCESS) {
          waiting.add(run);
        }
      }
    }
  }
}

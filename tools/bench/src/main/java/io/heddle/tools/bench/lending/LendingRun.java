package io.heddle.tools.bench.lending;

import static java.util.Objects.requireNonNull;

import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.Metrics;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.VirtualClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntConsumer;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * A backlog on a real ResourceManager with lending's defaults, in steps of the 3 s between a
 * NodeManager's samples. Two equal queues each have ten applications, which submit one job after
 * another, and only one queue may borrow. A job has 20 to 500 containers of 2, 4 or 8 GB.
 */
final class LendingRun {
  static final int STEP_SECONDS = 3;
  private static final int APPS_PER_QUEUE = 10;
  private static final double MB_SECONDS_PER_GB_HOUR = 1024 * 3600;
  private static final String ROOT = CapacitySchedulerConfiguration.PREFIX + "root.";

  /**
   * What came of a run. Work is in GB-hours of containers that ran to their end.
   *
   * @param otherWork the part of it in the queue that does not borrow
   * @param othersPreempted that queue's containers that were preempted
   * @param usedShare of the memory that containers held
   * @param peakShare the highest use of any machine's physical memory
   * @param ownersKilled containers outside lent room that the OOM killer ended
   */
  record Result(
      double work,
      double otherWork,
      double lostWork,
      long borrowed,
      long preempted,
      long othersPreempted,
      double usedShare,
      double peakShare,
      long overfullNodes,
      long ownersKilled) {}

  /** How the cluster is set up. */
  enum Mode {
    OFF,
    GUARDED,
    UNGUARDED
  }

  private final SimCluster cluster;
  private final VirtualClock clock;
  private final UseModel model;
  private final Map<NodeId, Machine> machines = new LinkedHashMap<>();
  private final Map<ContainerId, Machine> places = new HashMap<>();
  private final List<Submitter> submitters = new ArrayList<>();

  private double now;
  private double work;
  private double otherWork;
  private double lostWork;
  private long preempted;
  private long othersPreempted;
  private long ownersKilled;
  private double usedMb;
  private double allocatedMb;

  private LendingRun(
      SimCluster cluster, VirtualClock clock, UseModel model, Mode mode, int nodes, int seed) {
    this.cluster = cluster;
    this.clock = clock;
    this.model = model;
    cluster
        .addNodes(nodes, Resource.newInstance(Machine.NODE_MB, Machine.CORES))
        .forEach(node -> machines.put(node.id(), new Machine(node, clock, mode == Mode.GUARDED)));
    for (int i = 0; i < 2 * APPS_PER_QUEUE; i++) {
      submitters.add(new Submitter(i % 2 == 0, new SplittableRandom(1000L * seed + i)));
    }
  }

  /** {@code progress} hears of each step. */
  static Result play(
      UseModel model, Mode mode, int nodes, Duration length, int seed, IntConsumer progress) {
    boolean lends = mode != Mode.OFF;
    VirtualClock clock = new VirtualClock();
    SimCluster.Builder builder =
        SimCluster.builder(Scheme.HEDDLE)
            .onClock(clock)
            .machines(Resource.newInstance(Machine.PHYSICAL_MB, Machine.CORES))
            .set("heddle.scheduler.lending.enabled", lends)
            .set(CapacitySchedulerConfiguration.MAXIMUM_APPLICATION_MASTERS_RESOURCE_PERCENT, 1000)
            .set(ROOT + "queues", "borrows,other")
            .set(ROOT + "borrows.heddle.use-lent-room", true);
    for (String queue : List.of("borrows.", "other.")) {
      builder
          .set(ROOT + queue + "capacity", 50)
          .set(ROOT + queue + "user-limit-factor", 2)
          .set(ROOT + queue + "ordering-policy", "fair");
    }
    try (SimCluster cluster = builder.start()) {
      LendingRun run = new LendingRun(cluster, clock, model, mode, nodes, seed);
      for (int second = 0; second < length.toSeconds(); second += STEP_SECONDS) {
        run.step(second, lends);
        progress.accept(second);
      }
      return run.result();
    }
  }

  private void step(int second, boolean lends) {
    now = second;
    clock.moveTo(second * 1000L);
    // Without lending, a heartbeat with no news only tells the scheduler the time.
    boolean first = true;
    for (Machine machine : machines.values()) {
      machine.step(now, this::ended);
      usedMb += machine.containersMb;
      allocatedMb += (double) machine.allocatedMb;
      machine.report(lends || first);
      first = false;
      cluster.drain();
    }
    submitters.forEach(Submitter::call);
    cluster.drain();
  }

  private void ended(Machine.Running container) {
    places.remove(container.id);
    clock.ended(container.id);
    double done = (double) container.mb * (now - container.start) / MB_SECONDS_PER_GB_HOUR;
    ownersKilled += container.outOfMemory && !container.borrowed ? 1 : 0;
    if (container.preempted || container.outOfMemory) {
      lostWork += done;
    } else {
      work += done;
      otherWork += container.mayBorrow ? 0 : done;
    }
  }

  private Result result() {
    if (Metrics.read("HeddleScheduler", "PassFailures") > 0) {
      throw new ClusterException("The scheduler survived an exception; its log has the cause");
    }
    DoubleSummaryStatistics peaks =
        machines.values().stream().mapToDouble(machine -> machine.peakMb).summaryStatistics();
    return new Result(
        work,
        otherWork,
        lostWork,
        Metrics.read("HeddleScheduler", "BorrowedContainers"),
        preempted,
        othersPreempted,
        usedMb / allocatedMb,
        peaks.getMax() / Machine.PHYSICAL_MB,
        machines.values().stream().filter(machine -> machine.peakMb > Machine.PHYSICAL_MB).count(),
        ownersKilled);
  }

  /** An application that asks for its next job once the last has all its containers. */
  private final class Submitter {
    private final boolean mayBorrow;
    private final SplittableRandom dice;
    private final SimApp app;
    private UseModel.@Nullable Job job;
    private int waiting;

    Submitter(boolean mayBorrow, SplittableRandom dice) {
      this.mayBorrow = mayBorrow;
      this.dice = dice;
      this.app = cluster.startApp(mayBorrow ? "borrows" : "other");
    }

    void call() {
      List<ResourceRequest> asks = List.of();
      if (waiting == 0) {
        job = model.newJob(dice.split(), now);
        waiting = dice.nextInt(20, 501);
        asks = List.of(SimApp.ask(1, Resource.newInstance(2048L << dice.nextInt(3), 1), waiting));
      }
      AllocateResponse reply = app.allocate(asks, List.of());
      for (Container container : reply.getAllocatedContainers()) {
        Machine machine = requireNonNull(machines.get(container.getNodeId()));
        machine.start(
            new Machine.Running(container, mayBorrow, now, requireNonNull(job).start(now)));
        places.put(container.getId(), machine);
        clock.started(container.getId());
        waiting--;
      }
      for (ContainerStatus status : reply.getCompletedContainersStatuses()) {
        if (status.getExitStatus() == ContainerExitStatus.PREEMPTED) {
          takenBack(status.getContainerId());
        }
      }
    }

    /** One that was taken before this AM had it is granted again. */
    private void takenBack(ContainerId container) {
      preempted++;
      othersPreempted += mayBorrow ? 0 : 1;
      Machine machine = places.get(container);
      if (machine != null) {
        machine.preempt(container);
      }
    }
  }
}

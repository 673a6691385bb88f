package io.heddle.tools.bench.lending;

import static java.util.Objects.requireNonNull;

import io.heddle.opportunistic.borrow.BorrowedTag;
import io.heddle.opportunistic.guard.MemoryGuard;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.cluster.sim.SimUse;
import io.heddle.tools.cluster.sim.VirtualClock;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ResourceUtilization;
import org.jspecify.annotations.Nullable;

/**
 * A node of 64 GB on a machine of 72, of which 4 are used outside YARN. Use changes evenly from one
 * step to the next. If the machine runs out, its OOM killer ends the container that uses most. A
 * guarded node runs the listener's real {@link MemoryGuard}.
 */
final class Machine {
  static final int NODE_MB = 64 * 1024;
  static final int PHYSICAL_MB = 72 * 1024;
  static final int CORES = 16;
  private static final int OUTSIDE_MB = 4 * 1024;
  private static final int STEP_MILLIS = 1000 * LendingRun.STEP_SECONDS;

  /** From the guard's decision until the victim's memory is free. Until then it goes on growing. */
  private static final int KILL_MILLIS = 200;

  /** Below this, with a step's rise added, neither the guard nor the OOM killer can act. */
  private static final int CALM_MB = NODE_MB - 1024;

  /** Reports are costly to simulate, so a calm node sends one only before the last goes stale. */
  private static final int REPORT_SECONDS = 27;

  private static final int KILLED_BY_SIGNAL = 137;

  /** Processors follow memory: 45% busy where half of the node's memory is used. */
  private static final double CPU_PER_MEMORY = 0.9;

  /** A container on the machine. */
  static final class Running implements MemoryGuard.Measured {
    final ContainerId id;
    final long mb;
    final boolean mayBorrow;
    final boolean borrowed;
    final double start;
    final UseModel.Task task;
    boolean preempted;
    boolean outOfMemory;

    // Its use at the last step, at the next, and at the moment that is being played.
    private double fromMb;
    private double toMb;
    private double nowMb;

    private long goneAtMillis = Long.MAX_VALUE;

    Running(Container container, boolean mayBorrow, double start, UseModel.Task task) {
      this.id = container.getId();
      this.mb = container.getResource().getMemorySize();
      this.mayBorrow = mayBorrow;
      this.borrowed =
          mayBorrow
              && BorrowedTag.isAmong(requireNonNull(SimNode.tokenOf(container)).getAllcationTags());
      this.start = start;
      this.task = task;
    }

    @Override
    public long usedMb() {
      return (long) nowMb;
    }

    @Override
    public int applicationPriority() {
      return 0;
    }

    @Override
    public int priority() {
      return 0;
    }

    /** Only the order of ages counts. */
    @Override
    public long ageMillis() {
      return (long) (-1000 * start);
    }

    @Override
    public boolean isRunning() {
      return true;
    }
  }

  /** At the latest step. */
  double containersMb;

  long allocatedMb;
  double peakMb;

  private final SimNode node;
  private final @Nullable MemoryGuard<Running> guard;
  private final Map<ContainerId, Running> running = new LinkedHashMap<>();
  private boolean hasNews;
  private double reportedAt = Double.NEGATIVE_INFINITY;

  Machine(SimNode node, VirtualClock clock, boolean guarded) {
    this.node = node;
    this.guard = guarded ? new MemoryGuard<>() : null;
    node.report(
        status -> {
          status.setNodeUtilization(use(OUTSIDE_MB));
          status.setContainersUtilization(use(0));
        });
    if (guarded) {
      SimUse.on(node, clock::getTime, one -> requireNonNull(running.get(one.getId())).usedMb())
          .guarded(true);
    }
  }

  void start(Running container) {
    running.put(container.id, container);
    hasNews = true;
  }

  /**
   * Plays the time since the last step, and then ends what is done or was preempted. So a victim of
   * the ResourceManager uses memory for a step more.
   */
  void step(double now, Consumer<Running> ended) {
    long endMillis = (long) (1000 * now);
    double fromMb = 0;
    double toMb = 0;
    boolean dying = false;
    for (Running one : running.values()) {
      one.fromMb = one.toMb;
      one.toMb = (double) one.mb * one.task.share().applyAsDouble(now);
      fromMb += one.fromMb;
      toMb += one.toMb;
      dying |= one.goneAtMillis != Long.MAX_VALUE;
    }
    boolean calm = !dying && toMb + Math.abs(toMb - fromMb) < CALM_MB;
    for (int left = calm ? 0 : STEP_MILLIS - MemoryGuard.POLL_MILLIS;
        left >= 0;
        left -= MemoryGuard.POLL_MILLIS) {
      play(endMillis - left, 1 - (double) left / STEP_MILLIS);
    }

    allocatedMb = 0;
    for (Running one : List.copyOf(running.values())) {
      allocatedMb += one.mb;
      boolean gone = one.goneAtMillis <= endMillis;
      if (gone || one.preempted || now - one.start >= one.task.seconds()) {
        one.preempted |= gone && !one.outOfMemory;
        running.remove(one.id);
        node.finish(
            one.id, one.outOfMemory ? KILLED_BY_SIGNAL : gone ? ContainerExitStatus.PREEMPTED : 0);
        ended.accept(one);
        hasNews = true;
      }
    }
    if (guard != null && (hasNews || !calm || now - reportedAt >= REPORT_SECONDS)) {
      hasNews = true;
      reportedAt = now;
    }
  }

  /** One moment, which lies this {@code part} of the way through a step. */
  private void play(long millis, double part) {
    containersMb = 0;
    List<Running> borrowed = new ArrayList<>(0);
    for (Running one : running.values()) {
      boolean gone = one.goneAtMillis <= millis;
      one.nowMb = gone ? 0 : one.fromMb + part * (one.toMb - one.fromMb);
      containersMb += one.nowMb;
      if (one.borrowed && !gone) {
        borrowed.add(one);
      }
    }
    peakMb = Math.max(peakMb, containersMb + OUTSIDE_MB);
    while (containersMb + OUTSIDE_MB > PHYSICAL_MB) {
      Running largest =
          running.values().stream().max(Comparator.comparingDouble(one -> one.nowMb)).orElseThrow();
      containersMb -= largest.nowMb;
      largest.nowMb = 0;
      largest.outOfMemory = true;
      largest.goneAtMillis = millis;
    }
    if (guard != null) {
      guard.observe(PHYSICAL_MB, (long) containersMb + OUTSIDE_MB, millis);
      for (Running victim : guard.choose(NODE_MB, (long) containersMb, borrowed, millis)) {
        victim.goneAtMillis = Math.min(victim.goneAtMillis, millis + KILL_MILLIS);
      }
    }
  }

  void report(boolean evenWithoutNews) {
    if (hasNews) {
      node.heartbeat();
    } else if (evenWithoutNews) {
      node.reportUse(use(OUTSIDE_MB), use(0));
    }
    hasNews = false;
  }

  void preempt(ContainerId container) {
    Running victim = running.get(container);
    if (victim != null) {
      victim.preempted = true;
    }
  }

  private ResourceUtilization use(int moreMb) {
    double busy = Math.min(1, CPU_PER_MEMORY * containersMb / NODE_MB);
    return ResourceUtilization.newInstance((int) containersMb + moreMb, 0, (float) (busy * CORES));
  }
}

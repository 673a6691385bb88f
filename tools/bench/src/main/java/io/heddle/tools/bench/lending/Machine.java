package io.heddle.tools.bench.lending;

import io.heddle.tools.cluster.sim.SimNode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ResourceUtilization;

/** A node of 64 GB on a machine of 72, of which 4 are used outside YARN. */
final class Machine {
  static final int NODE_MB = 64 * 1024;
  static final int PHYSICAL_MB = 72 * 1024;
  static final int CORES = 16;
  private static final int OUTSIDE_MB = 4 * 1024;

  /** Processors follow memory: 45% busy where half of the node's memory is used. */
  private static final double CPU_PER_MEMORY = 0.9;

  /** A container on the machine. */
  static final class Running {
    final ContainerId id;
    final long mb;
    final boolean mayBorrow;
    final double start;
    final UseModel.Task task;
    boolean preempted;

    Running(Container container, boolean mayBorrow, double start, UseModel.Task task) {
      this.id = container.getId();
      this.mb = container.getResource().getMemorySize();
      this.mayBorrow = mayBorrow;
      this.start = start;
      this.task = task;
    }
  }

  /** At the latest step. */
  double containersMb;

  long allocatedMb;
  double peakMb;

  private final SimNode node;
  private final List<Running> running = new ArrayList<>();
  private boolean hasNews;

  Machine(SimNode node) {
    this.node = node;
    node.report(
        status -> {
          status.setNodeUtilization(use(OUTSIDE_MB));
          status.setContainersUtilization(use(0));
        });
  }

  void start(Running container) {
    running.add(container);
    hasNews = true;
  }

  /**
   * Measures, and then ends what is done or was preempted. So a victim uses memory for a step more.
   */
  void step(double now, Consumer<Running> ended) {
    containersMb = 0;
    allocatedMb = 0;
    for (int i = running.size() - 1; i >= 0; i--) {
      Running one = running.get(i);
      containersMb += (double) one.mb * one.task.share().applyAsDouble(now);
      allocatedMb += one.mb;
      if (one.preempted || now - one.start >= one.task.seconds()) {
        running.remove(i);
        node.finish(one.id, 0);
        ended.accept(one);
        hasNews = true;
      }
    }
    peakMb = Math.max(peakMb, containersMb + OUTSIDE_MB);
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
    running.stream().filter(one -> one.id.equals(container)).forEach(one -> one.preempted = true);
  }

  private ResourceUtilization use(int moreMb) {
    double busy = Math.min(1, CPU_PER_MEMORY * containersMb / NODE_MB);
    return ResourceUtilization.newInstance((int) containersMb + moreMb, 0, (float) (busy * CORES));
  }
}

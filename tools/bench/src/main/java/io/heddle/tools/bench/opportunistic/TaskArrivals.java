package io.heddle.tools.bench.opportunistic;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Jobs of 1 to 20 tasks that arrive at random, each task taking an exponential time, at a rate that
 * keeps the cluster's slots busy to a given share.
 */
final class TaskArrivals {
  static final int SLOTS_PER_NODE = 4;
  static final long MEAN_TASK_MILLIS = 10_000;
  private static final int LARGEST_JOB = 20;

  /** One task: the AM that has it, when it is ready and how long it runs. */
  record Task(int master, long readyAt, long millis) {}

  final int nodes;
  final int masters;
  final List<Task> tasks = new ArrayList<>();

  /** Tasks that are ready between these times are measured; earlier ones fill the cluster. */
  final long measureFrom = 3 * MEAN_TASK_MILLIS;

  final long measureUntil;

  /** Arrivals go on until this time, at which a task that has not started counts as starting. */
  final long end;

  TaskArrivals(int nodes, int masters, double load, int measuredSeconds, long seed) {
    this.nodes = nodes;
    this.masters = masters;
    this.measureUntil = measureFrom + measuredSeconds * 1000L;
    this.end = measureUntil + 3 * MEAN_TASK_MILLIS;
    double jobsPerMilli =
        load * nodes * SLOTS_PER_NODE / MEAN_TASK_MILLIS / ((1 + LARGEST_JOB) / 2.0);
    Random random = new Random(seed);
    for (double at = 0; at < end; at += random.nextExponential() / jobsPerMilli) {
      int master = random.nextInt(masters);
      for (int left = 1 + random.nextInt(LARGEST_JOB); left > 0; left--) {
        tasks.add(
            new Task(master, (long) at, 1 + (long) (random.nextExponential() * MEAN_TASK_MILLIS)));
      }
    }
  }

  boolean isMeasured(Task task) {
    return task.readyAt >= measureFrom && task.readyAt < measureUntil;
  }
}

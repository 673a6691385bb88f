package io.heddle.rm.queues;

/**
 * What one application has run so far, and from that how much work it has left. It is told what the
 * application holds whenever that changes, and needs nothing else. Immutable.
 *
 * <p>A <i>size</i> is in megabytes, with any other type counted as the memory that is as large a
 * share of the cluster. <i>Work</i> is a size times milliseconds.
 */
final class JobWork {
  private final long at;
  private final long memory;
  private final double size;

  /** When the job was first seen. */
  final long since;

  /** The memory of all the containers that it has started, and that times their time so far. */
  private final double started;

  private final double lived;
  private final double done;

  private JobWork(
      long at, long memory, double size, long since, double started, double lived, double done) {
    this.at = at;
    this.memory = memory;
    this.size = size;
    this.since = since;
    this.started = started;
    this.lived = lived;
    this.done = done;
  }

  /** Of an application that is first seen now, with containers of this mean age. */
  static JobWork begun(long now, long memory, double size, double ageMillis) {
    return new JobWork(
        now, memory, size, now, (double) memory, memory * ageMillis, size * ageMillis);
  }

  /** It has held the same until now, and from now on holds this. */
  JobWork holding(long now, long newMemory, double newSize) {
    double elapsed = Math.max(0, now - at);
    return new JobWork(
        now,
        newMemory,
        newSize,
        since,
        started + Math.max(0, newMemory - memory),
        lived + memory * elapsed,
        done + size * elapsed);
  }

  /**
   * The mean life of its containers, weighted by memory. One that still runs counts as its age plus
   * the queue's typical life, and so does the next, whose age is 0.
   */
  double lifeMillis(long typicalMillis, long nextMemory) {
    double next = Math.max(1, nextMemory);
    return (lived + typicalMillis * (memory + next)) / (started + next);
  }

  /**
   * One life of all that it holds and waits for. That would flatter a job that asks for a little at
   * a time, so it is never less than the work that the job has had.
   */
  double left(double waitingSize, double lifeMillis) {
    return Math.max((size + waitingSize) * lifeMillis, done);
  }

  /** The size that it holds beyond as much as it has seen end. That may run for ever. */
  double untried() {
    return memory == 0 ? 0 : size * Math.max(0, 2.0 * memory - started) / memory;
  }
}

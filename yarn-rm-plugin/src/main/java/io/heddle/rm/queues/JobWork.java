package io.heddle.rm.queues;

/**
 * What one application has run so far, and from that how much work it has left. It is told what the
 * application holds whenever that changes, and needs nothing else. Immutable.
 *
 * <p>A <i>size</i> is in megabytes, with any other type counted as the memory that is as large a
 * share of the cluster. <i>Work</i> is a size times milliseconds.
 */
final class JobWork {
  /** A job is taken to need at least this much of what it has had, whatever it asks for now. */
  private static final double STILL_TO_COME = 0.5;

  private final long at;
  private final long memory;
  private final double size;
  private final boolean waits;

  /** When it last gained or lost a container, or began to wait. */
  private final long unchangedSince;

  /** The memory of all the containers that it has started, and that times their time so far. */
  private final double started;

  private final double lived;
  private final double done;

  private JobWork(
      long at,
      long memory,
      double size,
      boolean waits,
      long unchangedSince,
      double started,
      double lived,
      double done) {
    this.at = at;
    this.memory = memory;
    this.size = size;
    this.waits = waits;
    this.unchangedSince = unchangedSince;
    this.started = started;
    this.lived = lived;
    this.done = done;
  }

  /** Of an application that is first seen now, with containers of this mean age. */
  static JobWork begun(long now, long memory, double size, double ageMillis, boolean waits) {
    return new JobWork(
        now, memory, size, waits, now, (double) memory, memory * ageMillis, size * ageMillis);
  }

  /** It has held the same until now, and from now on holds this. */
  JobWork holding(long now, long newMemory, double newSize, boolean nowWaits) {
    double elapsed = Math.max(0, now - at);
    return new JobWork(
        now,
        newMemory,
        newSize,
        nowWaits,
        waits && newMemory == memory ? unchangedSince : now,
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
   * a time, so it is never less than a part of the work that the job has had.
   */
  double left(double waitingSize, double lifeMillis) {
    return Math.max((size + waitingSize) * lifeMillis, STILL_TO_COME * done);
  }

  long unchangedMillis() {
    return at - unchangedSince;
  }
}

package io.heddle.rm.queues;

/**
 * An application's place in the order by least work: by priority, then by its {@link Standing},
 * then by work left, and last by age. Immutable.
 */
final class JobRank implements Comparable<JobRank> {
  /** In the order of service. */
  enum Standing {
    LACKS_SHARE,
    BY_WORK,
    /** It holds so much that may never end that it must not get more before others. */
    UNTRIED
  }

  /** Of a queue's room, what containers that may never end can take ahead of other jobs. */
  private static final double MOST_UNTRIED = 0.5;

  /** Of a queue's room, for its oldest waiting application. The nth has 1/n of that. */
  private static final double LEAST_SHARE = 0.05;

  private final int priority;
  private final Standing standing;
  private final double workLeft;
  private final int position;

  /** {@code position} is the application's among those of its queue, the oldest first. */
  JobRank(int priority, Standing standing, double workLeft, int position) {
    this.priority = priority;
    this.standing = standing;
    this.workLeft = workLeft;
    this.position = position;
  }

  /**
   * What no number of later applications can take from one that waits beside so many older ones.
   */
  static double leastShare(double queueRoom, int olderWaiting) {
    return LEAST_SHARE * queueRoom / (olderWaiting + 1);
  }

  /**
   * Whether an application must have its next container for the sake of its least share. If that
   * share is less than the container, it first waits until it has missed as much work as a typical
   * life of the container would be: with a quarter of one, for four such lives.
   */
  static boolean lacksShare(
      double share, double held, double nextSize, long waitedMillis, long typicalMillis) {
    return nextSize > 0
        && held < share
        && (share >= nextSize || (share - held) * waitedMillis >= nextSize * typicalMillis);
  }

  /**
   * A new job's estimate is a guess, and room that goes to executors never comes back. So beyond a
   * part of the queue for all such containers, a job gets no more of them than fair order would
   * give.
   */
  static boolean holdsTooMuchUntried(double own, double ofAll, double queueRoom, int waiting) {
    return ofAll >= MOST_UNTRIED * queueRoom && own >= queueRoom / Math.max(1, waiting);
  }

  @Override
  public int compareTo(JobRank other) {
    if (priority != other.priority) {
      return Integer.compare(other.priority, priority);
    } else if (standing != other.standing) {
      return standing.compareTo(other.standing);
    }
    int byWork = standing == Standing.LACKS_SHARE ? 0 : Double.compare(workLeft, other.workLeft);
    return byWork != 0 ? byWork : Integer.compare(position, other.position);
  }
}

package io.heddle.rm.queues;

/**
 * An application's place in the order by least work: by priority, then those that lack their least
 * share, then by work left, and last by age. Immutable.
 */
final class JobRank implements Comparable<JobRank> {
  /** Of a queue's room, for its oldest waiting application. The nth has 1/n of that. */
  private static final double LEAST_SHARE = 0.05;

  private final int priority;
  private final boolean lacksShare;
  private final double workLeft;
  private final int position;

  /** {@code position} is the application's among those of its queue, the oldest first. */
  JobRank(int priority, boolean lacksShare, double workLeft, int position) {
    this.priority = priority;
    this.lacksShare = lacksShare;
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

  @Override
  public int compareTo(JobRank other) {
    if (priority != other.priority) {
      return Integer.compare(other.priority, priority);
    } else if (lacksShare != other.lacksShare) {
      return lacksShare ? -1 : 1;
    }
    int byWork = lacksShare ? 0 : Double.compare(workLeft, other.workLeft);
    return byWork != 0 ? byWork : Integer.compare(position, other.position);
  }
}

package io.heddle.opportunistic.rm;

import io.heddle.opportunistic.placement.AskBook;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;

/** What the processor keeps of an attempt. Hadoop makes one attempt's calls one at a time. */
final class Attempt {
  /** Heddle's ids count up from here within an epoch, far above the ResourceManager's own. */
  static final long FIRST_ID = 1L << 39;

  final ApplicationAttemptId id;
  final String user;

  /** Whether an interceptor serves the attempt's opportunistic asks. */
  volatile boolean intercepted;

  /** Whether the processor itself places the opportunistic asks that no interceptor serves. */
  boolean placedHere;

  /** The most containers that recent calls have wanted; older calls count for ever less. */
  double recentDemand;

  /**
   * The totals that wait in the interceptor, kept for the day that it is gone; or all the asks that
   * wait for the processor's own placement.
   */
  volatile AskBook waiting = AskBook.EMPTY;

  /** Ids are recorded in rising order, so none can be recorded twice. */
  long nextContainerId;

  Attempt(ApplicationAttemptId id, String user, long epoch) {
    this.id = id;
    this.user = user;
    this.nextContainerId = (epoch << ResourceManager.EPOCH_BIT_SHIFT) + FIRST_ID + 1;
  }
}

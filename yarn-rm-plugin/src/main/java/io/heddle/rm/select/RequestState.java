package io.heddle.rm.select;

import io.heddle.rm.index.Refusals;
import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/**
 * What searches remember of one request from one to the next. Within an era, room only shrinks and
 * refusals stand, so a search that found nothing need not be repeated in it.
 */
@InterfaceAudience.Private
public final class RequestState {
  /** A fruitless search rests one millisecond for this many nodes that it had to refuse. */
  private static final int REFUSALS_PER_MILLI = 100;

  private static final int REFUSALS_BEFORE_RESTING = 256;

  /** A policy that throws this often in a row for one request is passed over for one container. */
  private static final int FAILURES_BEFORE_SPREADING = 2;

  final LocalityWait localityWait = new LocalityWait();

  private int policyFailures;

  // What holds for one partition in one era.
  private long era = -1;
  private String partition = "";
  private boolean fruitless;
  private @Nullable Refusals refused;
  private @Nullable Refusals refusedOutright;

  /** After a long search for nothing, the request sits out until this time. */
  private volatile long restUntil = Long.MIN_VALUE;

  private volatile boolean changed;

  /** The application has changed the request. Needs no lock. */
  public void requestChanged() {
    restUntil = Long.MIN_VALUE;
    changed = true;
  }

  /** Begins the request's turn, and says whether a search is worth making. */
  public boolean beginTurn(long era, String partition, long now) {
    if (changed || era != this.era || !partition.equals(this.partition)) {
      changed = false;
      this.era = era;
      this.partition = partition;
      fruitless = false;
      refused = null;
      refusedOutright = null;
    }
    return !fruitless && now >= restUntil;
  }

  /** The latest turn came to nothing, and so would any other in its era and partition. */
  public void foundNothing() {
    fruitless = true;
  }

  public void placed(int stillWanted) {
    localityWait.placed(stillWanted);
    policyFailures = 0;
  }

  /** When the request stops holding out for its hosts or racks; in the past if it is not. */
  public long holdsOutUntil(long waitMillis) {
    return localityWait.isWaiting() ? localityWait.deadline(waitMillis) : Long.MIN_VALUE;
  }

  public void policyFailed() {
    policyFailures++;
  }

  /**
   * False if the next container is to be spread, because the request's own policy keeps failing.
   */
  public boolean trustsPolicy() {
    return policyFailures < FAILURES_BEFORE_SPREADING;
  }

  void restAfter(int refusals, long now) {
    if (refusals > REFUSALS_BEFORE_RESTING) {
      restUntil = now + refusals / REFUSALS_PER_MILLI;
    }
  }

  boolean hasRefusals() {
    return refused != null && !refused.isEmpty();
  }

  /** The refusals of searches that take avoided nodes, or of those that do not. */
  Refusals refusals(boolean takesAvoided) {
    if (refused == null || refusedOutright == null) {
      refused = new Refusals();
      refusedOutright = new Refusals();
    }
    return takesAvoided ? refusedOutright : refused;
  }
}

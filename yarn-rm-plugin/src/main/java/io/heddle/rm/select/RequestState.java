package io.heddle.rm.select;

import io.heddle.rm.index.Refusals;
import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/** What searches remember of one request from one to the next. */
@InterfaceAudience.Private
public final class RequestState {
  /** A policy that throws this often in a row for one request is passed over for one container. */
  private static final int FAILURES_BEFORE_SPREADING = 2;

  final LocalityWait localityWait = new LocalityWait();

  /** Whether the wait in progress is for hosts, and not for racks. */
  boolean waitsForHosts;

  private int policyFailures;

  // Within an era, refusals stand.
  private long era = -1;
  private @Nullable Refusals refused;
  private @Nullable Refusals refusedOutright;
  private volatile boolean changed;

  /** The application has changed the request. Needs no lock. */
  public void requestChanged() {
    changed = true;
  }

  /** To be called before each search. */
  public void enter(long era) {
    if (era != this.era || changed) {
      changed = false;
      this.era = era;
      refused = null;
      refusedOutright = null;
    }
  }

  public void placed(int stillWanted) {
    localityWait.placed(stillWanted);
    policyFailures = 0;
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

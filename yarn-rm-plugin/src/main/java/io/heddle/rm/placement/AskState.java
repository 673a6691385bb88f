package io.heddle.rm.placement;

import io.heddle.rm.index.Refusals;
import java.util.EnumMap;
import java.util.Map;
import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/** What searches remember of one ask from one to the next. */
@InterfaceAudience.Private
public final class AskState {
  /** A policy that throws this often in a row for one request is passed over for one container. */
  private static final int FAILURES_BEFORE_SPREADING = 2;

  final LocalityWait localityWait = new LocalityWait();

  /** Whether the wait in progress is for hosts, and not for racks. */
  boolean waitsForHosts;

  /** A node that was found to suit the ask, room apart. It spares the next such search. */
  @Nullable Candidate suitable;

  /** How many nodes have a {@link NodeHold} for the ask. */
  public int holds;

  /** Whether no amount of room would serve its job, as last found. Needs no lock. */
  public volatile boolean heldBack;

  /** Whether a rule or a plugin made one of the refusals that still stand. */
  boolean filtered;

  private int policyFailures;

  // Within one filter epoch, searches pass over the nodes that earlier ones were refused.
  private long filterEpoch = -1;
  private @Nullable Map<FilterScreen.Tolerance, Refusals> refused;
  private volatile boolean changed;

  /** The application has changed the ask. Needs no lock. */
  public void askChanged() {
    changed = true;
  }

  /** To be called before each search. */
  public void enter(long filterEpoch) {
    if (filterEpoch != this.filterEpoch || changed) {
      changed = false;
      this.filterEpoch = filterEpoch;
      refused = null;
    }
  }

  public void placed(int stillWanted) {
    localityWait.placed(stillWanted);
    policyFailures = 0;
  }

  /** Room has been made for so many of its containers, which must not wait for other hosts. */
  public void stopHoldingOut(int wanted) {
    localityWait.end(wanted);
  }

  /** When it stops holding out for its hosts or racks; in the past if it is not doing so. */
  public long holdsOutUntil(long waitMillis) {
    return localityWait.isWaiting() ? localityWait.deadline(waitMillis) : Long.MIN_VALUE;
  }

  public void policyFailed() {
    policyFailures++;
  }

  /** False if the next container is to be spread, because the ask's own policy keeps failing. */
  public boolean trustsPolicy() {
    return policyFailures < FAILURES_BEFORE_SPREADING;
  }

  /** Whether searches of this epoch are passing over nodes that were refused. */
  public boolean hasRefusals() {
    Refusals first = refused == null ? null : refused.get(FilterScreen.Tolerance.NONE);
    return first != null && !first.isEmpty();
  }

  Refusals refusals(FilterScreen.Tolerance tolerance) {
    if (refused == null) {
      refused = new EnumMap<>(FilterScreen.Tolerance.class);
    }
    return refused.computeIfAbsent(tolerance, none -> new Refusals());
  }
}

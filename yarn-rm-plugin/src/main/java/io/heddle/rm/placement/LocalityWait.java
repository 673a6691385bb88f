package io.heddle.rm.placement;

/**
 * How long one ask has held out for its hosts or racks.
 *
 * <p>The wait begins when the ask first has its turn and finds them busy. When it ends, every
 * container wanted at that moment may go elsewhere; those asked for later wait anew. Placements
 * never extend a wait, so no container holds out for longer than one.
 */
final class LocalityWait {
  private static final long NOT_WAITING = Long.MIN_VALUE;

  private long since = NOT_WAITING;

  /** How many containers have done their waiting. */
  private int released;

  /** Records that the wanted places are busy, and says whether to go on holding out. */
  boolean missed(long now, long waitMillis, int wanted) {
    released = Math.min(released, wanted);
    if (released > 0) {
      return false;
    }
    if (since == NOT_WAITING) {
      since = now;
    }
    if (now - since < waitMillis) {
      return true;
    }
    end(wanted);
    return false;
  }

  /** Lets so many containers go anywhere. */
  void end(int wanted) {
    since = NOT_WAITING;
    released = wanted;
  }

  /** Whether the next container has done its waiting. */
  boolean isOver() {
    return released > 0;
  }

  boolean isWaiting() {
    return since != NOT_WAITING;
  }

  /** When the wait in progress ends. */
  long deadline(long waitMillis) {
    return since + waitMillis;
  }

  /** Records a placement, anywhere, that leaves {@code wanted} containers to go. */
  void placed(int wanted) {
    released = Math.max(0, Math.min(released - 1, wanted));
    if (wanted == 0) {
      since = NOT_WAITING;
    }
  }
}

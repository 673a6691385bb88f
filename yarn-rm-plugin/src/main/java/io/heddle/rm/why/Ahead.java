package io.heddle.rm.why;

import io.heddle.rm.queues.PendingRequest;
import org.jspecify.annotations.Nullable;

/** The applications that come before one, in the queues' present order, and want the same room. */
final class Ahead {
  static final Ahead NOBODY = new Ahead(0, 0, null, null);

  final int inQueue;
  final int elsewhere;

  /** The first ask that may have headroom saved up for it, in the same queue and in any. */
  final @Nullable PendingRequest saverInQueue;

  final @Nullable PendingRequest saver;

  private Ahead(
      int inQueue,
      int elsewhere,
      @Nullable PendingRequest saverInQueue,
      @Nullable PendingRequest saver) {
    this.inQueue = inQueue;
    this.elsewhere = elsewhere;
    this.saverInQueue = saverInQueue;
    this.saver = saver;
  }

  /** For the next application of the same queue, given such an ask of this one. */
  Ahead behind(PendingRequest request, boolean competes) {
    return new Ahead(
        inQueue + (competes ? 1 : 0),
        elsewhere,
        saverInQueue == null ? request : saverInQueue,
        saver == null ? request : saver);
  }

  /** For the first application of the next queue. */
  Ahead inNextQueue() {
    return new Ahead(0, elsewhere + inQueue, null, saver);
  }
}

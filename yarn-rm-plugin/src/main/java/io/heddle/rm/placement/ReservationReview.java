package io.heddle.rm.placement;

import io.heddle.rm.index.NodeOrder;
import io.heddle.rm.index.Screen;
import java.util.function.Supplier;
import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/**
 * What should become of one reservation.
 *
 * @param <N> the type of node
 */
@InterfaceAudience.Private
public final class ReservationReview<N extends Candidate> {
  /** Which limit a reservation is over. */
  public enum Surplus {
    NONE,
    /** The request has more reservations than it wants containers. */
    OF_REQUEST,
    OF_APPLICATION
  }

  private final Request request;
  private final FitCheck check;
  private final N node;
  private final long now;
  private final Fit fit;

  public ReservationReview(Request request, FitCheck check, N node, long now) {
    this.request = request;
    this.check = check;
    this.node = node;
    this.now = now;
    this.fit = check.fit(request, node, now);
  }

  /** Whether the ask is still there and may yet run on the reserved node. */
  public boolean isStillUseful() {
    return request.wanted() > 0 && fit.suits();
  }

  /**
   * Whether Hadoop should be asked to fulfil it. Unless Hadoop looks beyond reservations, it lets a
   * request be placed elsewhere only if its reservation has been renewed, which that does too.
   */
  public boolean isWorthTrying(boolean looksBeyondReservations) {
    return fit.isUsable() && (node.hasRoom(request.size()) || !looksBeyondReservations);
  }

  public Surplus surplus(int applicationLimit) {
    if (request.reservations() > request.wanted()) {
      return Surplus.OF_REQUEST;
    }
    return request.applicationReservations() > applicationLimit
        ? Surplus.OF_APPLICATION
        : Surplus.NONE;
  }

  /**
   * The node to move to, if any. A reservation beside containers that never end would wait for
   * ever, while small requests take each bit of room elsewhere. So once it has stalled, it moves to
   * a node where something has finished in the meantime.
   */
  public @Nullable N livelierNode(
      ReservationStall<N> stall, Supplier<NodeOrder<N>> order, long allowanceMillis) {
    if (!stall.isExhausted(now, node.releasedAt(), allowanceMillis)) {
      return null;
    }
    long stalledSince = stall.lastProgress(node.releasedAt());
    FilterScreen<N> screen = new FilterScreen<>(request, check, now);
    Screen<N> lively =
        screen.and(other -> other.releasedAt() > stalledSince && !stall.hasTried(other), null);
    N target = null;
    try {
      target =
          screen.avoidedLast(
              () ->
                  order
                      .get()
                      .closestToFitting(request.size(), new long[request.size().length], lively));
      return target;
    } finally {
      if (target == null) {
        stall.foundNowhere(now, allowanceMillis);
      }
    }
  }
}

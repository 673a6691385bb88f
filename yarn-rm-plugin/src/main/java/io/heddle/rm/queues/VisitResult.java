package io.heddle.rm.queues;

import io.heddle.rm.placement.WakeCondition;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * What a visit to a queue has found so far. If it ends with nothing, the next visit is skipped for
 * as long as this result holds.
 */
final class VisitResult {
  final WakeCondition wake;
  final Limits limits;

  /** What the next child, or application, may take. */
  Resource available;

  /** The headroom that leaves are saving up, which the queues after them may not have. */
  Resource keptBack = Resources.none();

  /**
   * The least offer for which {@link #keptBack} stays true. With less, an ask here would lack
   * headroom and start to save up.
   */
  Resource needed = Resources.none();

  /** Whether a larger offer might have led to a container. */
  boolean limited;

  /**
   * Whether only part of the headroom is kept back, here or above, for an ask that lacks devices.
   */
  boolean keepsDevices;

  VisitResult(WakeCondition wake, Limits limits, Resource available) {
    this.wake = wake;
    this.limits = limits;
    this.available = available;
  }

  /** Adds a turn that came to nothing. */
  void include(Turn turn) {
    wake.include(turn.wake);
    limited |= turn.limited;
    need(turn.largest);
  }

  private void need(Resource amount) {
    if (!limits.fits(amount, needed)) {
      needed = Resources.componentwiseMax(needed, amount);
    }
  }

  /** Adds a child's result. */
  @SuppressWarnings("ReferenceEquality") // Most queues need nothing and keep nothing back.
  void include(VisitResult child) {
    wake.include(child.wake);
    limited |= child.limited;
    keepsDevices |= child.keepsDevices;
    if (child.needed != Resources.none()) {
      need(keptBack == Resources.none() ? child.needed : Resources.add(keptBack, child.needed));
    }
    if (child.keptBack != Resources.none()) {
      keptBack = Resources.add(keptBack, child.keptBack);
      available = Resources.subtract(available, child.keptBack);
    }
  }
}

package io.heddle.rm.walk;

import io.heddle.rm.seam.QueueLimits;
import io.heddle.rm.sleep.Sleep;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * What a visit to a queue has found so far. If it ends with nothing, the next visit is skipped for
 * as long as these findings hold.
 */
final class Findings {
  final Sleep sleep;
  final QueueLimits limits;

  /** What the next child, or application, may take. */
  Resource available;

  /** The headroom that leaves are saving up, which the queues after them may not have. */
  Resource keptBack = Resources.none();

  /** With less than this to begin with, some leaf might keep back another amount. */
  Resource needed = Resources.none();

  /** Whether more to begin with might have led to a container. */
  boolean limited;

  Findings(Sleep sleep, QueueLimits limits, Resource available) {
    this.sleep = sleep;
    this.limits = limits;
    this.available = available;
  }

  void need(Resource amount) {
    if (!limits.fits(amount, needed)) {
      needed = Resources.componentwiseMax(needed, amount);
    }
  }

  /** Adds a child's findings. */
  @SuppressWarnings("ReferenceEquality") // Most queues need nothing and keep nothing back.
  void include(Findings child) {
    sleep.include(child.sleep);
    limited |= child.limited;
    if (child.needed != Resources.none()) {
      need(keptBack == Resources.none() ? child.needed : Resources.add(keptBack, child.needed));
    }
    if (child.keptBack != Resources.none()) {
      keptBack = Resources.add(keptBack, child.keptBack);
      available = Resources.subtract(available, child.keptBack);
    }
  }
}

package io.heddle.rm.index;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One search, by branch and bound, for the node that is closest to fitting a request.
 *
 * <p>A node's shortfall is the sum over the types of {@code missing amount / requested amount}. No
 * node of a subtree falls shorter than the subtree's largest amounts do.
 */
final class ClosestSearch<N> {
  /**
   * How many entries to look at in each cohort once there is a candidate. With one resource the
   * best node is found in far fewer; with several, on a large cluster, this settles for a near one.
   */
  static final int BUDGET = 256;

  private final long[] request;
  private final long[] least;
  private final Screen<? super N> screen;
  private @Nullable Entry<N> best;
  private double bestShortfall = Double.POSITIVE_INFINITY;
  private int budget;
  private boolean cohortRefused;

  ClosestSearch(long[] request, long[] least, Screen<? super N> screen) {
    this.least = least;
    this.request = request;
    this.screen = screen;
  }

  @Nullable N run(List<Cohort<N>> cohorts) {
    for (Cohort<N> cohort : cohorts) {
      budget = BUDGET;
      cohortRefused = false;
      search(cohort.tree.root(), bound(cohort.tree.root()));
    }
    return best == null ? null : best.node;
  }

  private void search(@Nullable Entry<N> top, double bound) {
    if (top == null || cohortRefused || bound >= bestShortfall || (best != null && --budget < 0)) {
      return;
    }
    double shortfall = shortfall(top.own);
    if (shortfall < bestShortfall
        && top.holds(Measure.TOTAL, request)
        && top.holds(Measure.ROOM, least)) {
      if (screen.admits(top.node)) {
        best = top;
        bestShortfall = shortfall;
      } else {
        cohortRefused = top.cohort.isRefusedBy(screen);
      }
    }
    double left = bound(top.left);
    double right = bound(top.right);
    if (left <= right) {
      search(top.left, left);
      search(top.right, right);
    } else {
      search(top.right, right);
      search(top.left, left);
    }
  }

  private double bound(@Nullable Entry<N> top) {
    return top == null
            || !top.subtreeMayHold(Measure.TOTAL, request)
            || !top.subtreeMayHold(Measure.ROOM, least)
        ? Double.POSITIVE_INFINITY
        : shortfall(top.largest);
  }

  private double shortfall(long[] amounts) {
    int offset = Measure.ROOM.offset(request.length);
    double sum = 0;
    for (int type = 0; type < request.length; type++) {
      long missing = request[type] - amounts[offset + type];
      if (missing > 0) {
        sum += (double) missing / request[type];
      }
    }
    return sum;
  }
}

package io.heddle.rm.index;

import java.util.Collection;
import java.util.Iterator;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/**
 * An order without some of its nodes.
 *
 * @param <N> the caller's handle on a node
 */
@InterfaceAudience.Private
public final class NarrowedOrder<N> implements NodeOrder<N> {
  private final NodeOrder<N> whole;
  private final Predicate<N> leftOut;
  private final boolean byCohort;

  /** With {@code byCohort}, the nodes of one cohort are all left out, or none is. */
  public NarrowedOrder(NodeOrder<N> whole, Predicate<N> leftOut, boolean byCohort) {
    this.whole = whole;
    this.leftOut = leftOut;
    this.byCohort = byCohort;
  }

  @Override
  public boolean fits(N node, long[] request) {
    return !leftOut.test(node) && whole.fits(node, request);
  }

  @Override
  public Iterator<N> fitting(long[] request, Screen<? super N> screen) {
    return whole.fitting(request, narrowed(screen));
  }

  @Override
  public Iterator<N> fittingAmong(Collection<? extends N> nodes, long[] request) {
    return whole.fittingAmong(
        nodes.stream().filter(leftOut.negate()).collect(Collectors.toList()), request);
  }

  @Override
  public @Nullable N closestToFitting(long[] request, long[] least, Screen<? super N> screen) {
    return whole.closestToFitting(request, least, narrowed(screen));
  }

  private Screen<N> narrowed(Screen<? super N> screen) {
    return new Screen<N>() {
      private boolean wasLeftOut;

      @Override
      public boolean admits(N node) {
        wasLeftOut = leftOut.test(node);
        return !wasLeftOut && screen.admits(node);
      }

      @Override
      public boolean refusedCohort() {
        return wasLeftOut ? byCohort : screen.refusedCohort();
      }
    };
  }
}

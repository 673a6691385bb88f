package io.heddle.rm.select;

import io.heddle.rm.api.Verdict;
import io.heddle.rm.filter.FilterChain;
import io.heddle.rm.filter.Request;
import io.heddle.rm.index.Refusals;
import io.heddle.rm.index.Screen;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Puts one request's filters to a search, and has avoided nodes come after all others. */
final class FilterScreen<N extends Candidate> {
  /** Which avoided nodes a search takes. */
  enum Tolerance {
    NONE,
    AGAINST_THE_WISH,
    ALL
  }

  private final Request request;
  final FilterChain filters;
  private final long now;
  private Tolerance tolerance = Tolerance.NONE;
  private int refusals;

  FilterScreen(Request request, FilterChain filters, long now) {
    this.request = request;
    this.filters = filters;
    this.now = now;
  }

  /** Runs a search without the avoided nodes and, if it finds none, with them. */
  @Nullable N avoidedLast(Supplier<@Nullable N> search) {
    return avoidedLast(search, () -> false);
  }

  /** Likewise, but it goes no further once the request would rather {@code wait}. */
  @Nullable N avoidedLast(Supplier<@Nullable N> search, BooleanSupplier wait) {
    tolerance = Tolerance.NONE;
    N node = search.get();
    if (node == null && filters.hasWish() && !wait.getAsBoolean()) {
      tolerance = Tolerance.AGAINST_THE_WISH;
      node = search.get();
    }
    if (node == null && filters.mayAvoid() && !wait.getAsBoolean()) {
      tolerance = Tolerance.ALL;
      node = search.get();
    }
    return node;
  }

  boolean hasPlugins() {
    return filters.hasPlugins();
  }

  Tolerance tolerance() {
    return tolerance;
  }

  /** Whether the search takes the node that the filters have just avoided. */
  private boolean takesAvoided() {
    return tolerance == Tolerance.ALL
        || (tolerance == Tolerance.AGAINST_THE_WISH && filters.onlyWished());
  }

  /** How many nodes the filters have refused, which is what makes a search expensive. */
  int refusals() {
    return refusals;
  }

  /** Whether the request may have the node now. */
  boolean admits(N node) {
    return passes(node) && node.confirmLive(now);
  }

  /** Whether the filters may come to admit the node. */
  boolean isWorthWaitingFor(N node) {
    Verdict.Kind kind = filters.filter(request, node, tolerance == Tolerance.NONE).kind();
    return kind != Verdict.Kind.NEVER && (kind != Verdict.Kind.AVOID || takesAvoided());
  }

  /** Admits the nodes that meet a condition as well, and keeps its refusals in {@code kept}. */
  Screen<N> and(Predicate<N> condition, @Nullable Refusals kept) {
    return new Screen<N>() {
      private boolean refusedCohort;

      @Override
      public boolean admits(N node) {
        refusedCohort = false;
        if (!condition.test(node)) {
          return false;
        }
        if (!passes(node)) {
          refusedCohort = filters.coversCohort();
          return false;
        }
        return node.confirmLive(now);
      }

      @Override
      public boolean refusedCohort() {
        return refusedCohort;
      }

      @Override
      public @Nullable Refusals refusals() {
        return kept;
      }
    };
  }

  private boolean passes(N node) {
    Verdict.Kind kind = filters.filter(request, node, tolerance == Tolerance.NONE).kind();
    boolean passes = kind == Verdict.Kind.ALLOW || (kind == Verdict.Kind.AVOID && takesAvoided());
    refusals += passes ? 0 : 1;
    return passes;
  }
}

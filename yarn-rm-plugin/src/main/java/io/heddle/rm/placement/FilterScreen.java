package io.heddle.rm.placement;

import io.heddle.rm.index.Refusals;
import io.heddle.rm.index.Screen;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Puts one ask's {@link FitCheck} to a search, and has avoided nodes come after all others. */
final class FilterScreen<N extends Candidate> {
  /** Which avoided nodes a search takes. */
  enum Tolerance {
    NONE,
    AGAINST_THE_WISH,
    ALL
  }

  private final Request request;
  private final FitCheck check;
  private final long now;
  private Tolerance tolerance = Tolerance.NONE;
  private int refusals;
  private int finalRefusals;
  private boolean refusedByFilter;

  /** Whether a node's own filter may have kept the search from it. */
  private boolean mayHaveAvoided;

  FilterScreen(Request request, FitCheck check, long now) {
    this.request = request;
    this.check = check;
    this.now = now;
  }

  /** Runs a search without the avoided nodes and, if it finds none, with them. */
  @Nullable N avoidedLast(Supplier<@Nullable N> search) {
    return avoidedLast(search, () -> false);
  }

  /** Likewise, but it goes no further once the ask would rather {@code wait}. */
  @Nullable N avoidedLast(Supplier<@Nullable N> search, BooleanSupplier wait) {
    tolerance = Tolerance.NONE;
    N node = search.get();
    if (node == null && check.has(Filter.Role.WISH) && !wait.getAsBoolean()) {
      tolerance = Tolerance.AGAINST_THE_WISH;
      node = search.get();
    }
    if (node == null
        && (mayHaveAvoided || check.has(Filter.Role.PREFERENCE) || check.has(Filter.Role.PLUGIN))
        && !wait.getAsBoolean()) {
      tolerance = Tolerance.ALL;
      node = search.get();
    }
    return node;
  }

  boolean hasFilters() {
    return check.hasFilters();
  }

  boolean requiresAttributes() {
    return check.requiresAttributes(request);
  }

  Tolerance tolerance() {
    return tolerance;
  }

  /** How many nodes have been refused, which is what makes a search expensive. */
  int refusals() {
    return refusals;
  }

  /** How many of those a rule has refused until their attributes change, which is announced. */
  int finalRefusals() {
    return finalRefusals;
  }

  /** A plugin may change its mind at any time. */
  boolean hasPlugins() {
    return check.has(Filter.Role.PLUGIN);
  }

  /** Whether a rule or a plugin has refused one. */
  boolean refusedByFilter() {
    return refusedByFilter;
  }

  /** The whole answer for a node, whatever the search in progress tolerates. */
  Fit fit(Candidate node) {
    return noted(check.fit(request, node, now));
  }

  /** Whether the ask may have the node now. */
  boolean admits(N node) {
    return admits(node, fitForSearch(node));
  }

  boolean isWorthWaitingFor(N node) {
    Fit fit = fitForSearch(node);
    return fit.kind == Fit.Kind.NOT_NOW || takes(fit);
  }

  /** Admits the nodes that meet a condition as well, and keeps its refusals in {@code kept}. */
  Screen<N> and(Predicate<N> condition, @Nullable Refusals kept) {
    // The search will pass over those nodes without asking why.
    mayHaveAvoided |= kept != null && !kept.isEmpty();
    return new Screen<N>() {
      private boolean refusedCohort;

      @Override
      public boolean admits(N node) {
        refusedCohort = false;
        if (!condition.test(node)) {
          return false;
        }
        Fit fit = fitForSearch(node);
        boolean admitted = FilterScreen.this.admits(node, fit);
        refusedCohort = !admitted && fit.coversCohort;
        return admitted;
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

  private boolean admits(N node, Fit fit) {
    if (takes(fit)) {
      return true;
    } else if (fit.hurdle == Fit.Hurdle.LIVENESS) {
      node.close();
    } else {
      refusals++;
      finalRefusals += fit.kind == Fit.Kind.NEVER && fit.hurdle == Fit.Hurdle.RULE ? 1 : 0;
    }
    return false;
  }

  private Fit fitForSearch(N node) {
    return noted(check.fit(request, node, now, tolerance == Tolerance.NONE));
  }

  private Fit noted(Fit fit) {
    refusedByFilter |= fit.filter != null && !fit.isUsable();
    mayHaveAvoided |= fit.kind == Fit.Kind.AVOID && fit.hurdle == Fit.Hurdle.HEALTH;
    return fit;
  }

  private boolean takes(Fit fit) {
    if (fit.kind != Fit.Kind.AVOID) {
      return fit.kind == Fit.Kind.FITS;
    }
    return tolerance == Tolerance.ALL
        || (tolerance == Tolerance.AGAINST_THE_WISH
            && fit.filter != null
            && fit.filter.role == Filter.Role.WISH);
  }
}

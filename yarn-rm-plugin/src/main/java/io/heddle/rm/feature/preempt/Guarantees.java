package io.heddle.rm.feature.preempt;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/**
 * Who must give room to an ask within its queue's guarantee. Hadoop's policy sees no debt while
 * enough lies idle, even if that is scattered, or on nodes that the ask may not use.
 */
final class Guarantees {
  private final double ignoredSurplus;

  // By path, parents first. Amounts have one number for each resource type.
  private final Map<String, long[]> used = new LinkedHashMap<>();
  private final Map<String, long[]> guarantees = new HashMap<>();
  private final Set<String> exempt = new HashSet<>();
  private final Set<String> withoutMargin = new HashSet<>();

  /** Takes the share by which a queue may pass its guarantee and lose nothing. */
  Guarantees(double ignoredSurplus) {
    this.ignoredSurplus = ignoredSurplus;
  }

  /** Adds a queue, after its parent. */
  void add(String path, long[] holds, long[] guarantee, boolean isExempt) {
    used.put(path, holds);
    guarantees.put(path, guarantee);
    if (isExempt) {
      exempt.add(path);
    }
  }

  /** A leaf that Hadoop takes from in any case has no margin, nor have the queues above it. */
  void waiveMarginOf(String leaf) {
    for (String path = leaf; !path.isEmpty(); path = parentOf(path)) {
      withoutMargin.add(path);
    }
  }

  /**
   * The budget of a leaf that needs so much more. Its siblings owe if it would stay within its
   * guarantee, its parent's siblings if the parent would too, and so on up. Of those, and below
   * them, only queues that are beyond their own guarantees do.
   */
  PreemptionBudget budgetOf(String leaf, long[] needed, long[] pace) {
    Set<String> parents = new HashSet<>();
    long[] credit = creditOf(leaf);
    for (String path = leaf;
        !parentOf(path).isEmpty() && PreemptionBudget.covers(creditOf(path), needed);
        path = parentOf(path)) {
      parents.add(parentOf(path));
      credit = PreemptionBudget.each(credit, creditOf(path), Math::min);
    }
    Map<String, long[]> debts = new HashMap<>();
    for (String path : used.keySet()) {
      if ((parents.contains(parentOf(path)) || debts.containsKey(parentOf(path)))
          && !exempt.contains(path)
          && !(leaf + ".").startsWith(path + ".")
          && PreemptionBudget.isAnyLeft(debtOf(path))) {
        debts.put(path, debtOf(path));
      }
    }
    return new PreemptionBudget(debts, leaf, credit, pace);
  }

  /** Empty for the root. */
  static String parentOf(String path) {
    return path.substring(0, Math.max(0, path.lastIndexOf('.')));
  }

  private long[] creditOf(String path) {
    return PreemptionBudget.minus(
        requireNonNull(guarantees.get(path)), requireNonNull(used.get(path)));
  }

  private long[] debtOf(String path) {
    double margin = withoutMargin.contains(path) ? 0 : ignoredSurplus;
    return PreemptionBudget.each(
        requireNonNull(used.get(path)),
        requireNonNull(guarantees.get(path)),
        (holds, guarantee) -> holds > guarantee * (1 + margin) ? holds - guarantee : 0);
  }
}

package io.heddle.rm.feature.preempt;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongBinaryOperator;
import java.util.stream.IntStream;

/**
 * What the leaf queues of one partition owe and are owed in one round, less what has been planned.
 * Amounts have one number for each resource type, and are of the nodes' own room.
 */
final class PreemptionBudget {
  /** One leaf queue. */
  static final class Share {
    final String queue;

    /** Reservations and marked containers included. */
    long[] used;

    long[] reserved;

    /** What lazy preemption has marked already. */
    long[] marked;

    long[] guarantee;

    /** What Hadoop's policy would have it hold. */
    long[] due;

    /** What the policy takes from it in one go, at the pace that the operator has set. */
    long[] instalment;

    /** What its parents are due beyond their children's guarantees, and so any child may gain. */
    long[] spare;

    boolean exempt;
    boolean hasAsks;

    /** Whether the operator has Hadoop preempt for it beyond its guarantee too. */
    boolean balances;

    Share(String queue, int types) {
      this.queue = queue;
      used = reserved = marked = guarantee = due = instalment = spare = new long[types];
    }
  }

  /** What each debtor may still lose. */
  final Map<String, long[]> owed = new HashMap<>();

  /** What each creditor may still gain, in the order of the shares. */
  final Map<String, long[]> credits = new LinkedHashMap<>();

  /** How much more may be under warning at once. */
  final long[] pace;

  /** Whether Hadoop's policy counts containers that run beyond the nodes' sizes. */
  final boolean countsExtra;

  /**
   * Works the budget out.
   *
   * @param idle Hadoop counts on this room, which is of no use to an ask while it is scattered. A
   *     debtor that loses so much more can have it back there.
   * @param extra what runs beyond the nodes' sizes. Hadoop shares that out too, though no kill
   *     would give it to anyone else.
   */
  PreemptionBudget(List<Share> shares, long[] size, long[] idle, long[] extra) {
    pace = new long[size.length];
    countsExtra = isAnyLeft(extra);
    for (Share share : shares) {
      long[] guaranteed = each(share.due, share.guarantee, Math::min);
      long[] due = each(minus(share.due, extra), guaranteed, Math::max);
      boolean takenFrom = isAnyLeft(share.instalment);
      boolean owes =
          countsExtra ? largestShare(share.used, size) > largestShare(due, size) : takenFrom;
      if (takenFrom && !share.exempt) {
        Arrays.setAll(pace, type -> pace[type] + share.instalment[type]);
        owed.put(share.queue, new long[size.length]);
      }
      if (owes && !share.exempt) {
        long[] least = each(minus(due, idle), guaranteed, Math::max);
        // Hadoop drops a debtor's reservations first, so no running container pays for one.
        owed.put(share.queue, minus(minus(minus(share.used, share.reserved), share.marked), least));
      } else if (share.hasAsks) {
        // With several types, Hadoop can find a queue due more, by chance of what else it asks for.
        long[] most =
            share.balances
                ? due
                : each(due, share.guarantee, (all, own) -> own > 0 ? Math.min(all, own) : all);
        credits.put(
            share.queue,
            each(
                minus(most, minus(share.used, share.reserved)),
                minus(share.spare, extra),
                Long::sum));
      }
    }
  }

  /** A budget with one creditor. */
  PreemptionBudget(Map<String, long[]> debts, String creditor, long[] credit, long[] pace) {
    owed.putAll(debts);
    credits.put(creditor, credit);
    this.pace = pace;
    countsExtra = false;
  }

  /** One with the same debts, to try kills on. */
  PreemptionBudget copy() {
    Map<String, long[]> debts = new HashMap<>(owed);
    debts.replaceAll((queue, debt) -> debt.clone());
    return new PreemptionBudget(debts, "", new long[pace.length], pace.clone());
  }

  void take(VictimChoice<?> choice) {
    for (VictimChoice.Victim<?> victim : choice.victims) {
      for (String debtor : VictimChoice.debtorsOf(victim, owed)) {
        VictimChoice.subtract(requireNonNull(owed.get(debtor)), victim.size);
      }
      if (!victim.marked) {
        VictimChoice.subtract(pace, victim.size);
      }
    }
  }

  /** Whether any pace is left in the type of which a container takes the largest share. */
  boolean hasPaceFor(long[] container, long[] size) {
    int dominant = 0;
    for (int type = 1; type < size.length; type++) {
      if ((double) container[type] / Math.max(1, size[type])
          > (double) container[dominant] / Math.max(1, size[dominant])) {
        dominant = type;
      }
    }
    return pace[dominant] > 0;
  }

  static boolean isAnyLeft(long[] amount) {
    return Arrays.stream(amount).anyMatch(one -> one > 0);
  }

  static boolean covers(long[] credit, long[] size) {
    return !isAnyLeft(minus(size, credit));
  }

  /** How many containers of a size it takes to use a credit up, in every type that they have. */
  static long toUseUp(long[] credit, long[] size) {
    return IntStream.range(0, size.length)
        .filter(type -> size[type] > 0)
        .mapToLong(type -> (credit[type] + size[type] - 1) / size[type])
        .max()
        .orElse(0);
  }

  /** Never below 0. */
  static long[] minus(long[] one, long[] other) {
    return each(one, other, (first, second) -> Math.max(0, first - second));
  }

  static long[] each(long[] one, long[] other, LongBinaryOperator operator) {
    return IntStream.range(0, one.length)
        .mapToLong(type -> operator.applyAsLong(one[type], other[type]))
        .toArray();
  }

  private static double largestShare(long[] amount, long[] size) {
    return IntStream.range(0, size.length)
        .mapToDouble(type -> (double) amount[type] / Math.max(1, size[type]))
        .max()
        .orElse(0);
  }
}

package io.heddle.rm.feature.preempt;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The containers to kill on one node so that an ask fits there, and the work that is lost.
 *
 * @param <C> the caller's handle on a container
 */
final class VictimChoice<C> {
  /**
   * A container that preemption may take.
   *
   * @param <C> the caller's handle on it
   */
  static final class Victim<C> {
    final C container;
    final String queue;
    final long[] size;

    /**
     * What its end gives of each thing that is lacking. That is its size, unless more than room is.
     */
    long[] frees;

    /** Whether it is on another node, and so dies only for what the node's own cannot give. */
    boolean elsewhere;

    /** Whether lazy preemption has marked it, so that no queue's debt counts it any more. */
    boolean marked;

    /** Of its application. As in Hadoop, the less urgent lose first. */
    final int priority;

    /** In a queue that goes by work, how many jobs it serves later. Those lose first. */
    int jobsBehind;

    /** The milliseconds of running that its end throws away. */
    final double lostMillis;

    Victim(C container, String queue, long[] size, int priority, double lostMillis) {
      this.priority = priority;
      this.container = container;
      this.queue = queue;
      this.size = size;
      this.frees = size;
      this.lostMillis = lostMillis;
    }
  }

  static final Comparator<VictimChoice<?>> LEAST_HARM =
      Comparator.<VictimChoice<?>>comparingInt(choice -> choice.highestPriority)
          .thenComparingInt(choice -> choice.mostJobsBehind)
          .thenComparingDouble(choice -> choice.lostWork);

  final List<Victim<C>> victims;
  private final int highestPriority;
  private final int mostJobsBehind;

  /** In megabyte-milliseconds. */
  final double lostWork;

  private VictimChoice(List<Victim<C>> victims) {
    this.victims = victims;
    this.highestPriority =
        victims.stream().mapToInt(one -> one.priority).max().orElse(Integer.MIN_VALUE);
    this.mostJobsBehind = victims.stream().mapToInt(one -> one.jobsBehind).max().orElse(0);
    this.lostWork =
        victims.stream().mapToDouble(one -> one.lostMillis * (double) one.size[0]).sum();
  }

  List<C> containers() {
    return victims.stream().map(one -> one.container).collect(Collectors.toList());
  }

  /**
   * Takes the least urgent first, then those of the last job, then the youngest, and then spares
   * whom it can. Null if the node cannot be cleared.
   *
   * @param lacking what the node lacks of each type; 0 or less where it has enough
   * @param debts what each queue may lose, and where a parent has one, all below it together. As in
   *     Hadoop, its last victim may be larger than that.
   */
  static <C> @Nullable VictimChoice<C> of(
      long[] lacking, List<Victim<C>> candidates, Map<String, long[]> debts) {
    List<Victim<C>> inOrder = new ArrayList<>(candidates);
    inOrder.sort(
        Comparator.<Victim<C>, Boolean>comparing(one -> one.elsewhere)
            .thenComparing(one -> !one.marked)
            .thenComparingInt(one -> one.priority)
            .thenComparingInt(one -> one.jobsBehind)
            .thenComparingDouble(one -> one.lostMillis));
    long[] left = lacking.clone();
    Map<String, long[]> owed = new HashMap<>();
    List<Victim<C>> taken = new ArrayList<>();
    for (Victim<C> one : inOrder) {
      if ((one.marked || debts.containsKey(one.queue)) && reduces(one.frees, left)) {
        List<long[]> own = new ArrayList<>();
        for (String queue : debtorsOf(one, debts)) {
          own.add(owed.computeIfAbsent(queue, path -> requireNonNull(debts.get(path)).clone()));
        }
        if (own.stream().allMatch(debt -> reduces(one.size, debt))) {
          own.forEach(debt -> subtract(debt, one.size));
          subtract(left, one.frees);
          taken.add(one);
        }
      }
    }
    if (Arrays.stream(left).anyMatch(amount -> amount > 0)) {
      return null;
    }
    for (int i = taken.size() - 1; i >= 0; i--) {
      long[] size = taken.get(i).frees;
      if (IntStream.range(0, left.length).allMatch(type -> left[type] + size[type] <= 0)) {
        Arrays.setAll(left, type -> left[type] + size[type]);
        taken.remove(i);
      }
    }
    return new VictimChoice<>(taken);
  }

  /** Whose debts a victim pays: its queue's and those above it, for as long as they have any. */
  static List<String> debtorsOf(Victim<?> victim, Map<String, long[]> debts) {
    List<String> paths = new ArrayList<>(2);
    for (String path = victim.queue;
        !victim.marked && debts.containsKey(path);
        path = Guarantees.parentOf(path)) {
      paths.add(path);
    }
    return paths;
  }

  /** Whether a size has some of a type of which an amount is left. */
  static boolean reduces(long[] size, long[] left) {
    for (int type = 0; type < size.length; type++) {
      if (size[type] > 0 && left[type] > 0) {
        return true;
      }
    }
    return false;
  }

  static void subtract(long[] from, long[] size) {
    Arrays.setAll(from, type -> from[type] - size[type]);
  }
}
